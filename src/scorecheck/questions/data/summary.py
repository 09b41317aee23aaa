"""The ``data`` key: which rows were judged, and what they stand for."""

from dataclasses import replace

from scorecheck.design import design_of
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.questions.data.selection import describe_selection
from scorecheck.questions.data.shape import Cases, Data, Population, Rows
from scorecheck.questions.horizons import summary as horizons


async def describe(view: View) -> Rows:
    design = design_of(view.everyone)
    totals, recorded, clusters, horizon = await gather(
        view.totals(), view.everyone.totals(), design.concentration(), horizons.describe(view)
    )
    events, nonevents = totals.events, totals.nonevents
    times = (recorded.first_time, recorded.last_time)
    return Rows(
        rows=recorded.rows,
        events=events.rows,
        # A row is dropped before its group is known, so only the whole has any.
        dropped=0 if view.segment else view.dataset.intake.counts["dropped"],
        event_rate=totals.event_rate,
        unverified_share=totals.unverified / totals.sum_w,
        population=None
        if design.unweighted
        else Population(
            totals.sum_w, events.sum_w, events.effective_rows, nonevents.effective_rows
        ),
        clusters=clusters,
        horizon=horizon,
        undefined=await view.absent_class(),
        days=tuple(str(each.astype("datetime64[D]")) for each in times if each is not None),
    )


def with_input(rows: Rows, view: View) -> Data:
    """With what holds for the input as a whole."""
    dataset, counts, options = view.dataset, view.dataset.intake.counts, view.options
    return Data(
        **vars(replace(rows, dropped=counts["dropped"])),
        **vars(describe_selection(dataset)),
        cases=Cases(options.case, dataset.rows, options.case_period) if options.case else None,
        source=dataset.source.description,
        label=dataset.layout.label,
        positive=dataset.label_spelling(event=True),
        dropped_events=counts["dropped_events"],
        dropped_unlabeled=counts["dropped_unlabeled"],
        zero_weight=counts["weightless"],
        fingerprint=f"{(dataset.stack or dataset).fingerprint:016x}",
    )

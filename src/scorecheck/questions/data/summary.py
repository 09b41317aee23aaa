"""The ``data`` key: which rows were judged, and what they stand for."""

from typing import Any

from scorecheck.design import design_of
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.questions.data.selection import describe_selection
from scorecheck.questions.horizons import summary as horizons


async def describe(view: View) -> dict[str, Any]:
    design = design_of(view.everyone)
    totals, recorded, clusters, horizon = await gather(
        view.totals(), view.everyone.totals(), design.concentration(), horizons.describe(view)
    )
    counts = view.dataset.intake.counts
    described = {
        "rows": recorded.rows,
        "events": totals.events.rows,
        # A row is dropped before its group is known, so only the whole has any.
        "dropped": 0 if view.segment else counts["dropped"],
        "event_rate": totals.event_rate,
        "unverified_share": totals.unverified / totals.sum_w,
        "population": None,
        "clusters": clusters,
        "horizon": horizon,
        "undefined": await view.absent_class(),
    }
    if not design.unweighted:
        described["population"] = {
            "rows": totals.sum_w,
            "events": totals.events.sum_w,
            "effective_events": totals.events.effective_rows,
            "effective_nonevents": totals.nonevents.effective_rows,
        }
    return described


def describe_input(view: View) -> dict[str, Any]:
    """What holds for the input as a whole."""
    dataset, counts = view.dataset, view.dataset.intake.counts
    options = view.options
    cases = {"column": options.case, "rows": dataset.rows, "period": options.case_period}
    return {
        "cases": cases if options.case else None,
        "source": dataset.source.description,
        "label": dataset.layout.label,
        "positive": dataset.label_spelling(event=True),
        "dropped": counts["dropped"],
        "dropped_events": counts["dropped_events"],
        "dropped_unlabeled": counts["dropped_unlabeled"],
        "zero_weight": counts["weightless"],
        "fingerprint": f"{(dataset.stack or dataset).fingerprint:016x}",
        **describe_selection(dataset),
    }

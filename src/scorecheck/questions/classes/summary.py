"""The keys that speak of all classes together."""

from collections.abc import Mapping
from dataclasses import fields, replace

from scorecheck.engine.planner import gather, gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import CATALOGUE
from scorecheck.measures.macro import Classes, macro, macro_paired
from scorecheck.measures.measure import Measure
from scorecheck.measures.shape import Comparison
from scorecheck.measures.verdict import adjust
from scorecheck.questions.classes import mistakes
from scorecheck.questions.classes.shape import Compared, Macro, Model, Shared
from scorecheck.questions.data.selection import describe_selected, events_of
from scorecheck.questions.shape import Summary
from scorecheck.questions.verification.selective import label_doubt
from scorecheck.reduce.batch import Selected
from scorecheck.reduce.classes import share_a_label

_AVERAGED = (CATALOGUE["auc"], CATALOGUE["average_precision"])


async def describe_model(classes: Classes, model: str) -> Model:
    means, (rules, confused) = await gather(
        gather_all(macro(classes, each, model) for each in _AVERAGED),
        mistakes.describe(classes, model),
    )
    place = classes.models.index(model)
    columns = {own.name: own.scores[place][1] for own in classes.views}
    return Model(columns, Macro(*means), rules, confused)


async def compare_means(classes: Classes) -> list[Compared]:
    baseline, *challengers = classes.models
    compared = await gather_all(
        gather_all(compare(classes, measure, each, baseline) for each in challengers)
        for measure in _AVERAGED
    )
    return [_entry(None, each) for several in compared for each in adjust(several)]


async def compare(classes: Classes, measure: Measure, model: str, baseline: str) -> Comparison:
    found, doubts = await gather(
        macro_paired(classes, measure, model, baseline),
        gather_by(
            {e.name: label_doubt(view, model, baseline) for e, view in classes.views.items()}
        ),
    )
    for name, doubt in doubts.items():
        if doubt:
            return replace(found, verdict="cannot_tell", reason=f"in {name}, {doubt}")
    return found


def by_class(summaries: Mapping[str, Summary]) -> list[Compared]:
    """Each class's comparisons, with Holm's adjustment over all classes and challengers."""
    found = [(name, each) for name, summary in summaries.items() for each in summary.comparisons]
    own = [replace(each, p_value=each.p_value_unadjusted) for _, each in found]
    adjusted = {
        measure: iter(adjust([each for each in own if each.measure == measure]))
        for measure in {each.measure for each in own}
    }
    return [_entry(name, next(adjusted[each.measure])) for name, each in found]


def _entry(name: str | None, compared: Comparison) -> Compared:
    return Compared(name, *(getattr(compared, each.name) for each in fields(Compared)[1:]))


async def describe_data(whole: View) -> Shared:
    dataset, totals = whole.dataset, await whole.everyone.totals()
    layout, source = dataset.layout, dataset.source
    unnamed = [e for label, e in dataset.intake.labels.items() if label not in layout.competing]
    selected = describe_selected(
        source if isinstance(source, Selected) else None, events_of(layout)
    )
    return Shared(
        source=source.description,
        label=layout.label if share_a_label(layout.classes) else None,
        rows=totals.rows,
        dropped=dataset.intake.counts["dropped"],
        unnamed={each.spelling: each.rows for each in sorted(unnamed, key=lambda e: -e.rows)},
        filtered=selected.filtered,
        join=selected.join,
        fingerprint=f"{(dataset.stack or dataset).fingerprint:016x}",
    )

"""The keys that speak of all classes together."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import cast

from scorecheck.engine.planner import gather, gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import AUC, CATALOGUE
from scorecheck.measures.macro import Classes, macro, macro_paired
from scorecheck.measures.measure import Measure
from scorecheck.measures.micro import micro
from scorecheck.measures.ranking import RankingMeasure
from scorecheck.measures.shape import Comparison
from scorecheck.measures.verdict import adjust
from scorecheck.questions.classes import highest, mistakes
from scorecheck.questions.classes.shape import Average, Compared, Model, Shared
from scorecheck.questions.data.selection import describe_selected, events_of
from scorecheck.questions.shape import Summary
from scorecheck.questions.verification.selective import label_doubt
from scorecheck.reduce.batch import Selected
from scorecheck.reduce.classes import share_a_label

AVERAGED = (AUC, cast(RankingMeasure, CATALOGUE["average_precision"]))


async def describe_model(classes: Classes, model: str) -> Model:
    plain, pooled, weighted, matrix, (rules, confused) = await gather(
        gather_all(macro(classes, each, model) for each in AVERAGED),
        gather_all(micro(classes, each, model) for each in AVERAGED),
        gather_all(macro(classes, each, model, weighted=True) for each in AVERAGED),
        highest.confusion(classes, model),
        mistakes.describe(classes, model),
    )
    place = classes.models.index(model)
    columns = {own.name: own.scores[place][1] for own in classes.views}
    return Model(
        columns, Average(*plain), Average(*pooled), Average(*weighted), *matrix, rules, confused
    )


async def compare_means(classes: Classes) -> list[Compared]:
    baseline, *challengers = classes.models
    compared = await gather_all(
        gather_all(compare(classes, measure, each, baseline) for each in challengers)
        for measure in AVERAGED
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

"""The keys that speak of all classes together."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from scorecheck.core.error_rate import holm
from scorecheck.core.plain import plain
from scorecheck.engine.planner import gather, gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import CATALOGUE
from scorecheck.measures.macro import Classes, macro, macro_paired
from scorecheck.measures.measure import Measure
from scorecheck.measures.shape import Comparison
from scorecheck.measures.verdict import adjust
from scorecheck.questions.classes import mistakes
from scorecheck.questions.data.selection import describe_selected, events_of
from scorecheck.questions.verification.selective import label_doubt
from scorecheck.reduce.batch import Selected
from scorecheck.reduce.classes import share_a_label

_AVERAGED = (CATALOGUE["auc"], CATALOGUE["average_precision"])
_KEPT = ("score", "baseline", "measure", "difference", "p_value", "p_value_unadjusted", "verdict")


async def describe_overall(classes: Classes) -> dict[str, Any]:
    baseline, *challengers = classes.models

    async def of_model(model: str) -> dict[str, Any]:
        means = gather_by({each.key: macro(classes, each, model) for each in _AVERAGED})
        found, confused = await gather(means, mistakes.describe(classes, model))
        place = classes.models.index(model)
        columns = {own.name: own.scores[place][1] for own in classes.views}
        return {"columns": columns, "macro": found, **confused}

    models, compared = await gather(
        gather_by({each: of_model(each) for each in classes.models}),
        gather_all(
            gather_all(compare(classes, measure, each, baseline) for each in challengers)
            for measure in _AVERAGED
        ),
    )
    comparisons = [_entry(None, plain(e)) for several in compared for e in adjust(several)]
    return {"macro": models[baseline]["macro"], "models": models, "comparisons": comparisons}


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


def by_class(compared: Mapping[str, Sequence[Mapping[str, Any]]], level: float) -> list[Any]:
    """Each class's comparisons, with Holm's adjustment over all classes and challengers."""
    entries = [_entry(name, each) for name, several in compared.items() for each in several]
    for measure in {each["measure"] for each in entries}:
        family = [each for each in entries if each["measure"] == measure]
        tests = [math.nan if (p := e["p_value_unadjusted"]) is None else p for e in family]
        for each, p_value in zip(family, holm(tests), strict=True):
            each["p_value"] = plain(p_value)
            if each["verdict"] in ("better", "worse") and p_value >= 1 - level:
                each["verdict"] = "cannot_tell"
    return entries


def _entry(name: str | None, compared: Mapping[str, Any]) -> dict[str, Any]:
    return {"class": name} | {key: compared[key] for key in (*_KEPT, "reason")}


async def describe_data(whole: View) -> dict[str, Any]:
    dataset, totals = whole.dataset, await whole.everyone.totals()
    layout, source = dataset.layout, dataset.source
    unnamed = [e for label, e in dataset.intake.labels.items() if label not in layout.competing]
    selected = describe_selected(
        source if isinstance(source, Selected) else None, events_of(layout)
    )
    return {
        "source": source.description,
        "label": layout.label if share_a_label(layout.classes) else None,
        "rows": totals.rows,
        "dropped": dataset.intake.counts["dropped"],
        "unnamed": {each.spelling: each.rows for each in sorted(unnamed, key=lambda e: -e.rows)},
        "filtered": selected.filtered,
        "join": selected.join,
        "fingerprint": f"{(dataset.stack or dataset).fingerprint:016x}",
    }

"""The ``periods``, ``drift``, ``maturity`` and ``split`` keys."""

import math
from collections.abc import Mapping
from typing import Any

from scorecheck.core.plain import entries, plain
from scorecheck.engine.planner import gather, gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.questions import scores
from scorecheck.questions.data import summary as data
from scorecheck.questions.periods import drift
from scorecheck.questions.periods.alerts import alerts, all_periods, event_rate, mature_periods
from scorecheck.questions.periods.maturity import (
    Completeness,
    Maturity,
    judged_rows,
    maturity,
    period_length,
)
from scorecheck.questions.periods.score_drift import ScoreDrift, largest_move, score_drift
from scorecheck.questions.periods.split import out_of_time, sides

_UNKNOWN = Completeness(math.nan, math.nan, mature=True)


async def describe_overall(whole: View, judged: View) -> dict[str, Any]:
    periods, changes, found, split = await gather(
        describe_periods(whole), _describe_drift(whole), maturity(whole), _describe_split(judged)
    )
    return {
        "periods": periods,
        "drift": changes,
        "split": split,
        "maturity": _describe_maturity(whole, found, periods) if found else None,
    }


async def describe_periods(whole: View) -> dict[str, Any]:
    parts, judged, found = await gather(all_periods(whole), judged_rows(whole), maturity(whole))
    results, moved = await gather(
        gather_by({name: _describe_period(judged, each) for name, each in parts.items()}),
        _score_drifts(whole),
    )
    for name, period in results.items():
        labels = found.periods[name] if found else _UNKNOWN
        period |= plain(labels)
        for score, each in period["scores"].items():
            each["psi"] = plain(moved[score].periods[name])
        if not labels.mature:
            _withhold_verdicts(list(period["scores"].values()))
    return results


def _withhold_verdicts(described: Any) -> None:
    if isinstance(described, dict):
        if "verdict" in described:
            described["verdict"] = "cannot_tell"
        if "verdict_reason" in described:
            described |= {"verdict_reason": "the period's labels are incomplete", "gaps": []}
        described = list(described.values())
    for each in described if isinstance(described, list) else ():
        _withhold_verdicts(each)


async def _describe_period(judged: View, period: View) -> dict[str, Any]:
    (rows, results), rate, flagged = await gather(
        scores.describe(period, drawn=False),
        event_rate(period),
        gather_by({each: alerts(judged, period, each) for each in period.scores}),
    )
    own = {score: entries(each) | {"alerts": flagged[score]} for score, each in results.items()}
    described: dict[str, Any] = plain({"data": rows, "scores": own, "event_rate": rate})
    return described


async def _describe_split(judged: View) -> dict[str, Any] | None:
    if judged.options.split is None:
        return None
    before, after = await sides(judged)
    earlier, later, totals, results = await gather(
        data.describe(before),
        data.describe(after),
        judged.totals(),
        gather_by({each: out_of_time(judged, each) for each in judged.scores}),
    )
    return {
        "date": judged.options.split,
        "before": earlier,
        "after": later,
        "unverified": totals.unverified > 0,
        "scores": results,
    }


async def _describe_drift(whole: View) -> dict[str, Any] | None:
    parts, mature = await gather(all_periods(whole), mature_periods(whole))
    if not parts:
        return None
    rate, ranking, calibration, moved = await gather(
        drift.event_rate_drift(mature),
        gather_by({each: drift.ranking_drift(mature, each) for each in whole.scores}),
        gather_by({each: drift.calibration_drift(mature, each) for each in whole.scores}),
        _score_drifts(whole),
    )
    return {
        "every": period_length(whole.options),
        "unverified": any(
            each.unverified for each in await gather_all(v.totals() for v in mature.values())
        ),
        "event_rate": rate,
        "scores": {
            each: {
                "auc": ranking[each],
                "observed_over_expected": calibration[each],
                "psi": largest_move(whole, moved[each]),
            }
            for each in whole.scores
        },
    }


async def _score_drifts(whole: View) -> dict[str, ScoreDrift]:
    period = period_length(whole.options)
    if period is None:
        return {}
    return await gather_by({each: score_drift(whole, period, each) for each in whole.scores})


def _describe_maturity(whole: View, found: Maturity, periods: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "as_of": whole.options.as_of,
        "method": found.method,
        "required": found.required,
        "history_too_short": found.history_too_short,
        "immature": found.immature,
        "rows_left_out": sum(periods[name]["data"]["rows"] for name in found.immature),
        "events_left_out": sum(periods[name]["data"]["events"] for name in found.immature),
    }

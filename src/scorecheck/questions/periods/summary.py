"""The ``periods``, ``drift``, ``maturity`` and ``split`` keys."""

import math
from functools import partial
from typing import Any

from scorecheck.core.result import Result
from scorecheck.engine.backlog import Backlog
from scorecheck.engine.planner import Plan, gather, gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import EVENT_RATE
from scorecheck.measures.measure import Subject
from scorecheck.questions import scores
from scorecheck.questions.alerts import alerts_in, once_shown
from scorecheck.questions.data import summary as data
from scorecheck.questions.periods import drift
from scorecheck.questions.periods.maturity import (
    Completeness,
    all_periods,
    judged_rows,
    mature_periods,
    maturity,
    period_length,
)
from scorecheck.questions.periods.score_drift import PsiByPeriod, largest_move, score_drift
from scorecheck.questions.periods.shape import Drift, Maturity, ScoreDrift, Split, Stability
from scorecheck.questions.periods.split import out_of_time, sides
from scorecheck.questions.policies.followed import Followed, followed_in_parts
from scorecheck.questions.shape import Period, PeriodScore
from scorecheck.questions.thresholds.shape import Alerts

_UNKNOWN = Completeness(math.nan, math.nan, mature=True)
_WITHHELD = {
    "verdict": "cannot_tell",
    "verdict_reason": "the period's labels are incomplete",
    "gaps": (),
}


async def describe_overall(
    whole: View, judged: View, backlog: Backlog
) -> tuple[dict[str, Period], Drift | None, Split | None, Maturity | None]:
    periods, changes, split, found = await gather(
        describe_periods(whole, backlog),
        _describe_drift(whole),
        _describe_split(judged),
        maturity(whole),
    )
    if found is None:
        return periods, changes, split, None
    left_out = [periods[name].data for name in found.immature]
    labels = Maturity(
        str(whole.options.as_of),
        found.method,
        found.required,
        found.history_too_short,
        found.immature,
        sum(each.rows for each in left_out),
        sum(each.events for each in left_out),
    )
    return periods, changes, split, labels


async def describe_periods(whole: View, backlog: Backlog) -> dict[str, Period]:
    parts, judged, found = await gather(all_periods(whole), judged_rows(whole), maturity(whole))
    if parts:
        backlog.expect(whole, len(parts), f"periods of one {period_length(whole.options)}")

    async def describe(name: str, period: View) -> Period:
        labels = found.periods[name] if found else _UNKNOWN

        def of_score(score: str) -> Plan[PeriodScore]:
            return scores.in_part(
                period,
                score,
                backlog,
                "periods",
                PeriodScore,
                dict if labels.mature else _fields_without_verdicts,
                alerts=_alerts(judged, judged if labels.mature else whole, period, score, backlog),
                psi=_psi(whole, name, score),
            )

        rows, results, rate = await gather(
            data.describe(period),
            gather_by({each: of_score(each) for each in period.scores}),
            EVENT_RATE.interval(period, Subject(period.scores[0])),
        )
        return Period(rows, results, rate, **vars(labels))

    return await gather_by({name: describe(name, each) for name, each in parts.items()})


async def _psi(whole: View, name: str, score: str) -> Stability:
    period = period_length(whole.options)
    assert period is not None
    return (await score_drift(whole, period, score)).periods[name]


async def _alerts(
    judged: View, queued: View, period: View, score: str, backlog: Backlog
) -> list[Alerts]:
    """A period has its part in a budget that spans the ``queued`` rows. "top" gives it one of its
    own."""
    every = period_length(period.options)
    found: list[tuple[Followed, View | None]] = []
    for each in await followed_in_parts(judged, score):
        per = each.policy.per
        spans = each.policy.kind == "budget" and not (
            per in (every, "day") or (per == "month" and every in ("quarter", "year"))
        )
        if spans and each.rule == "top":
            found += [(each, None), (each._replace(rule="queue"), queued)]
        else:
            found.append((each, queued if spans else None))
    found.sort(key=lambda each: each[0].rule == "queue")
    return await gather_all(
        once_shown(
            period, each, partial(alerts_in, period, each, queue), backlog, "periods", Alerts
        )
        for each, queue in found
    )


def _without_verdicts(result: Any) -> Any:
    if isinstance(result, list):
        return list(map(_without_verdicts, result))
    if not isinstance(result, Result):
        return result
    return type(result)(**_fields_without_verdicts(vars(result)))


def _fields_without_verdicts(held: dict[str, Any]) -> dict[str, Any]:
    return {name: _WITHHELD.get(name, _without_verdicts(each)) for name, each in held.items()}


async def _describe_split(judged: View) -> Split | None:
    if judged.options.split is None:
        return None
    before, after = await sides(judged)
    earlier, later, totals, results = await gather(
        data.describe(before),
        data.describe(after),
        judged.totals(),
        gather_by({each: out_of_time(judged, each) for each in judged.scores}),
    )
    return Split(judged.options.split, earlier, later, totals.unverified > 0, results)


async def _describe_drift(whole: View) -> Drift | None:
    parts, mature = await gather(all_periods(whole), mature_periods(whole))
    if not parts:
        return None
    rate, ranking, calibration, moved = await gather(
        drift.event_rate_drift(mature),
        gather_by({each: drift.ranking_drift(mature, each) for each in whole.scores}),
        gather_by({each: drift.calibration_drift(mature, each) for each in whole.scores}),
        _score_drifts(whole),
    )
    all_totals = await gather_all(each.totals() for each in mature.values())
    return Drift(
        str(period_length(whole.options)),
        any(each.unverified for each in all_totals),
        rate,
        {
            each: ScoreDrift(ranking[each], calibration[each], largest_move(whole, moved[each]))
            for each in whole.scores
        },
    )


async def _score_drifts(whole: View) -> dict[str, PsiByPeriod]:
    period = period_length(whole.options)
    if period is None:
        return {}
    return await gather_by({each: score_drift(whole, period, each) for each in whole.scores})

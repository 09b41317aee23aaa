"""What to expect of each policy on as many new rows, and which of two is the better."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate, undefined
from scorecheck.design.intervals import (
    NO_VARIATION,
    TOO_FEW_UNITS,
    critical_value,
    two_sided_p,
    wald,
    widened,
)
from scorecheck.design.proportions import wilson_limits
from scorecheck.measures.shape import Comparison, Verdict
from scorecheck.measures.verdict import judge
from scorecheck.questions.policies.choosing import Choice, Contest, Trial
from scorecheck.questions.policies.sample import VALUE, Sample, loss_of
from scorecheck.reduce.tally import EVENT, NONEVENT

METHOD = "half-sampling"
_TOO_FEW = "a range needs at least 10 events and 10 non-events"
_NO_COSTS = "no costs were given"
# Which sums make the numerator of each rate.
_EVENTS, _NONEVENTS, _ROWS = np.array([[0.0, 1, 0], [1, 0, 0], [1, 1, 0]])


@dataclass(frozen=True)
class Outlook:
    """``saving`` and ``verdict`` are against the baseline. Without costs the saving is in alerts
    under a floor on recall, and else in events. ``chances`` gives, for each limit, how likely it is
    that the policy's long-run figure keeps to it. ``within_limits`` is of these rows."""

    alerts: Estimate
    recall: Estimate
    precision: Estimate
    false_positive_rate: Estimate
    cost: Estimate
    saving: Estimate
    verdict: Verdict
    within_limits: bool
    chances: Mapping[str, float]


def outlook(
    choice: Choice,
    index: int,
    level: float,
    limits: Mapping[str, float] | None = None,
    variance: float | None = None,
) -> Outlook:
    """The chances are of the goal's limits, or of other ``limits``. ``variance`` is the saving's,
    where it is known better than the pools know it."""
    contest, trial = choice.contest, choice.trials[index]
    sample, goal = contest.sample, contest.goal
    rates = {
        "recall": _Rate.of(sample, trial, _EVENTS),
        "precision": _Rate.of(sample, trial, _EVENTS, among_flagged=True),
        "fpr": _Rate.of(sample, trial, _NONEVENTS),
        "alerts": _Rate.of(sample, trial, _ROWS),
    }
    rows = float(sample.whole @ _ROWS)
    chances = {}
    for name, limit in (limits or goal.limits).items():
        is_floor = name in ("recall", "precision")
        chances[name] = rates[name].chance(limit / rows if name == "alerts" else limit, is_floor)
    cost, unseen = undefined(_NO_COSTS), contest.unseen_misses(level)
    if goal.costs:
        residuals = loss_of(goal, sample.residuals(trial.by_pool), sample.residuals(sample.totals))
        cost = _skewed(max(contest.loss(trial), 0), residuals, sample, level)
        if cost.reason == NO_VARIATION:
            cost = Estimate(cost.value, cost.value, cost.value, 0.0, level, METHOD)
        most = cost.value if trial.is_blanket else cost.value + unseen
        cost = replace(cost, low=max(cost.low, 0.0), high=max(cost.high, most))
    baseline = choice.trials[choice.baseline]
    gain = contest.loss(baseline) - contest.loss(trial)
    if np.allclose(trial.expected, baseline.expected, rtol=1e-10, atol=0):
        saving = Estimate(0.0, reason="it gives the same alerts as the baseline")
    else:
        residuals = contest.gain_residuals(trial, baseline)
        if variance and (pooled := contest.gain_variance(trial, baseline)):
            residuals = residuals * math.sqrt(variance / pooled)
        saving = _skewed(gain, residuals, sample, level)
        if trial.may_drop_alerts_of(baseline):
            saving = replace(saving, low=min(saving.low, gain - unseen))
    if sample.is_small:
        cost, saving = (Estimate(e.value, reason=e.reason or _TOO_FEW) for e in (cost, saving))
    return Outlook(
        rates["alerts"].estimate(level, rows),
        rates["recall"].estimate(level),
        rates["precision"].estimate(level),
        rates["fpr"].estimate(level),
        cost,
        saving,
        judge(saving),
        contest.within_limits(trial),
        chances,
    )


def compare(choice: Choice, index: int, baseline: int, level: float) -> Comparison:
    """A paired test of two candidates in the goal's loss. Neither is charged for having won, as
    the test is of both; ``measures.verdict.adjust`` allows for several."""
    contest = choice.contest
    ours, theirs = (replace(choice.trials[e], luck=np.zeros(3)) for e in (index, baseline))
    df = contest.sample.df
    variance = (
        contest.contrast_variance(ours, theirs) if df and not contest.sample.is_small else math.nan
    )
    found = wald(contest.loss(ours) - contest.loss(theirs), variance, level, df=df, method=METHOD)
    statistic = math.nan if found.level is None else found.value / found.se
    p_value = math.nan if found.level is None else two_sided_p(statistic, df)
    verdict, reason = judge(found, lower_is_better=True), found.reason
    if contest.sample.is_small:
        found, reason = Estimate(found.value, reason=_TOO_FEW), _TOO_FEW
    if not (contest.within_limits(ours) and contest.within_limits(theirs)):
        verdict, p_value, reason = "cannot_tell", math.nan, "they do not both keep to the limits"
    names = (each.candidate.score or each.candidate.kind for each in (ours, theirs))
    measure = _measure(contest)
    return Comparison(
        next(names), next(names), measure, found, p_value, verdict, 0.0, statistic, p_value, reason
    )


def _measure(contest: Contest) -> str:
    if contest.goal.costs:
        return "cost"
    return "fn" if contest.goal.recall is None else "alerts"


def _skewed(value: float, residuals: Floats, sample: Sample, level: float) -> Estimate:
    """Student's limits, with the one on the side of the long tail moved out by the first term of
    the Cornish-Fisher expansion (Johnson 1978). A few large amounts make such a tail."""
    variance = float(np.square(residuals).sum()) if sample.df else math.nan
    found = wald(value, variance, level, df=sample.df, method=METHOD)
    if found.level is None:
        return found
    skew = float(((residuals / found.se) ** 3).sum())
    extra = found.se * skew * (2 * critical_value(level, sample.df) ** 2 + 1) / 6
    return replace(found, low=found.low + min(extra, 0), high=found.high + max(extra, 0))


@dataclass(frozen=True)
class _Rate:
    """A share, and the number of independent rows that would pin it as well: infinite where the
    policy fixes it, and NaN where the rows lie in one cluster."""

    value: float
    rows: float
    df: float

    @staticmethod
    def of(
        sample: Sample, trial: Trial, counted: Floats, *, among_flagged: bool = False
    ) -> "_Rate":
        expected = trial.expected.clip(0, sample.whole)
        base, by_pool = sample.whole * counted, sample.totals * counted
        if among_flagged:
            base, by_pool = expected * _ROWS, trial.by_pool * _ROWS
        if not (total := base.sum()) or not by_pool.any():
            return _Rate(math.nan, math.nan, sample.df)
        value = float(expected @ counted / total)
        if trial.is_blanket and not among_flagged:
            return _Rate(round(value), math.inf, sample.df)
        if not sample.df:
            return _Rate(value, math.nan, 0)
        weights = sample.row_weights
        rows = total**2 / (base[:VALUE] @ weights)
        if among_flagged:
            rows = total / (value * weights[NONEVENT] + (1 - value) * weights[EVENT])
        if not sample.clustered and (weights == 1).all() and not sample.fixed_prevalence:
            return _Rate(value, rows, math.inf)
        seen = trial.seen[0] @ counted / by_pool.sum()
        residuals = sample.residuals(trial.by_pool * counted - seen * by_pool).sum(axis=1)
        if (variance := np.square(residuals).sum() / by_pool.sum() ** 2) > 1e-24:
            rows = min(rows, seen * (1 - seen) / variance)
        elif sample.clustered:
            rows = min(rows, sample.df + 1)
        return _Rate(value, float(rows), sample.df)

    def estimate(self, level: float, scale: float = 1.0) -> Estimate:
        value = self.value * scale
        if math.isnan(value):
            return undefined("nothing is flagged")
        if math.isnan(self.rows):
            return Estimate(value, reason=TOO_FEW_UNITS)
        if math.isinf(self.rows):
            return Estimate(value, value, value, 0.0, level, METHOD)
        low, high = wilson_limits(self.value, 1 / widened(1 / self.rows, self.df, level), level)
        se = math.sqrt(self.value * (1 - self.value) / self.rows)
        return Estimate(value, low * scale, high * scale, se * scale, level, METHOD)

    def chance(self, limit: float, is_floor: bool) -> float:
        """The level of the one-sided Wilson limit that just reaches the limit."""
        room = self.value - limit if is_floor else limit - self.value
        if math.isnan(self.rows):
            return math.nan
        if math.isinf(self.rows) or not 0 < limit < 1:
            is_sure = math.isinf(self.rows) or (limit <= 0 if is_floor else limit >= 1)
            return float(is_sure and room >= 0)
        tail = two_sided_p(room / math.sqrt(limit * (1 - limit) / self.rows), self.df) / 2
        return 1 - tail if room > 0 else tail

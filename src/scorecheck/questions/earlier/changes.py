"""One score now, against the same score in an earlier sample."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scorecheck.core.error_rate import Share
from scorecheck.core.estimate import Estimate, undefined
from scorecheck.design.intervals import two_sided_p, welch_df
from scorecheck.design.inversion import p_beyond
from scorecheck.engine.planner import gather, given
from scorecheck.engine.view import View
from scorecheck.measures.paired import NO_GAP, tested
from scorecheck.measures.parts import Parts
from scorecheck.options.calibration import unwaived
from scorecheck.questions.data import summary as data
from scorecheck.questions.earlier.sample import (
    Asked,
    Earlier,
    Figure,
    Scored,
    everything_asked,
    figures,
    sum_of_weights,
)
from scorecheck.questions.earlier.shape import FixedTest, Moved, SampleChange
from scorecheck.questions.earlier.shares import Shares, moved, shares_like
from scorecheck.questions.periods.checks import check_rules
from scorecheck.questions.periods.shape import RATIO_THAT_MATTERS, Thresholds

# Half of the error rate of `worse-than-before` goes to the AUC, and these share the other half.
_ALSO_WATCHED = ("average_precision", "recall_at_fpr", "observed_over_expected", "slope")
_FOLLOW_THE_RATE = ("average_precision", "brier", "log_loss", "precision", "cost_per_row")
_SAME_ROWS = "the data is the same"

Described = Mapping[str, Any]


@dataclass(frozen=True)
class Since:
    changes: list[SampleChange]
    psi: Moved
    fixed_auc_test: FixedTest
    thresholds: Thresholds
    same_rows: bool


async def since(view: View, score: str, earlier: Earlier) -> Since:
    old = earlier.scores[score]
    probability = not view.axis(score).not_probability
    asked = everything_asked(view.options, old.rules, probability=probability)
    joined = any(each.by_cluster for each in old.figures.values())
    now, shares, rows = await gather(
        figures(view, score, asked if earlier.labeled else (), joined=joined),
        given(None) if isinstance(old.shares, str) else shares_like(view, score, old.shares),
        data.describe(view),
    )
    psi = Moved(reason=str(old.shares))
    if shares and isinstance(old.shares, Shares):
        psi = moved(view, score, old.shares, shares)
    if not earlier.labeled:
        reason = old.unmet
        return Since(
            [], psi, FixedTest(reason=reason), Thresholds("cannot_tell", reason, []), False
        )
    described = data.with_input(rows, view).to_dict()
    same = earlier.data["fingerprint"] == described["fingerprint"] or (
        all(earlier.data[key] == described[key] for key in ("rows", "events"))
        and _all_alike(old, now, psi)
    )
    pair = Pair(view, score, old, now, earlier.data, described, same)
    changes = {each: pair.change(each) for each in asked}
    auc = Asked("auc")
    fixed = _fixed_test(changes[auc], now[auc].estimate)
    return Since(list(changes.values()), psi, fixed, pair.thresholds(changes), same)


def _all_alike(old: Scored, now: Mapping[Asked, Figure], psi: Moved) -> bool:
    """The fingerprint covers every column in use, so it misses rows that only gained one."""
    pairs = [(old.figures[e].estimate.value, now[e].estimate.value) for e in now if not e.rule]
    pairs = [each for each in pairs if not np.isnan(each).any()]
    shares = [(each.before, each.now) for each in psi.bands]
    return bool(pairs) and all(math.isclose(*each) for each in pairs + shares)


def _fixed_test(change: SampleChange, now: Estimate) -> FixedTest:
    if math.isnan(change.difference.value):
        return FixedTest(reason=change.reason)
    if not now.se > 0:
        return FixedTest(reason=now.reason or "the AUC shows no variation in this data")
    statistic = (change.before - change.now) / now.se
    tail = two_sided_p(statistic) / 2
    return FixedTest(statistic, tail if statistic > 0 else 1 - tail)


@dataclass(frozen=True)
class Pair:
    """One score's figures in two samples."""

    view: View
    score: str
    old: Scored
    now: Mapping[Asked, Figure]
    old_data: Described
    data: Described
    same_rows: bool

    @property
    def unverified(self) -> bool:
        return bool(self.old_data["unverified_share"] or self.data["unverified_share"])

    @property
    def rate_ratio(self) -> float:
        before = self.old_data["event_rate"]
        return float(self.data["event_rate"] / before) if before else math.inf

    def change(self, asked: Asked, gap: Estimate | None = None) -> SampleChange:
        """``gap`` is the difference, where the two estimates alone do not give it."""
        view, measure = self.view, asked.measure
        before, now = self.old.figures[asked].estimate, self.now[asked].estimate
        if not isinstance(measure.best, str):
            view = view.with_options(margin=RATIO_THAT_MATTERS)
            measure = replace(measure, relative=True)
        elif asked.key == "gini":  # so that its verdict is the AUC's
            view = view.with_options(margin=min(2 * view.options.margin, 0.999))
        gap = gap or self._gap(asked)
        found = tested(view, measure, ("", ""), gap, self._df(now, before), (now, before))
        verdict, reason = found.verdict, found.reason
        if gap.method == _SAME_ROWS:
            verdict, reason = "equivalent", _SAME_ROWS
        elif verdict == "equivalent" and self.unverified:
            verdict, reason = "cannot_tell", "unverified outcomes could hide a change"
        elif verdict in ("better", "worse") and asked.key in _FOLLOW_THE_RATE:
            steady = abs(self.rate_ratio - 1) < min(abs(gap.value / (before.value or 1)) / 2, 0.1)
            reason = None if steady else "it follows the event rate, which moved too"
        of_loss = self._p_of_loss(asked, before, now, gap) if verdict == "worse" else 1.0
        loss = of_loss < 1 - view.level, of_loss
        rule, threshold = asked.rule.name if asked.rule else (None, None)
        what = self.score, asked.key, rule, threshold, before.value, now.value
        return SampleChange(*what, gap, found.p_value, verdict, found.margin, *loss, reason)

    def _gap(self, asked: Asked) -> Estimate:
        (before, theirs), (now, ours) = self.old.figures[asked], self.now[asked]
        if reason := self.old.barred.get(asked.key):
            return undefined(reason)
        if math.isnan(before.value):
            return undefined(f"in the earlier sample, {before.reason}")
        if math.isnan(now.value):
            return undefined(str(now.reason))
        if self.same_rows and math.isclose(before.value, now.value):
            return replace(NO_GAP, level=self.view.level, method=_SAME_ROWS)
        correlation = ours.correlation(theirs) if ours and theirs else 0.0
        covariance = np.array([[1, correlation], [correlation, 1]])
        return Parts(asked.measure, (now, before), covariance).difference(self.view)

    def _df(self, now: Estimate, before: Estimate) -> float:
        """Welch's, from the rows or else the clusters."""
        units = [
            each["clusters"]["count"] if each["clusters"] else each["rows"]
            for each in (self.data, self.old_data)
        ]
        if not math.hypot(now.se, before.se) > 0 or min(units) < 2:
            return math.inf
        parts = zip((now, before), units, strict=True)
        return welch_df((each.se**2, count - 1) for each, count in parts)

    @property
    def _share(self) -> Share:
        return Share(self.view.level).among(len(self.view.scores))

    def _p_of_loss(self, asked: Asked, before: Estimate, now: Estimate, gap: Estimate) -> float:
        mark = 0.0
        if asked.key not in _ALSO_WATCHED:
            return self._share.adjusted(p_beyond(gap, mark, -1)) if asked.key == "auc" else 1.0
        if asked.key == "average_precision":  # which falls, at most, in step with the event rate
            mark = before.value * (min(self.rate_ratio, 1) - 1)
        tolerated = unwaived(now.value, self.view.options.tolerate) == 1
        if asked.key == "observed_over_expected" and tolerated:
            return 1.0
        p_value = p_beyond(gap, mark, 1 if gap.value > 0 else -1)
        return self._share.among(len(_ALSO_WATCHED)).adjusted(p_value)

    def thresholds(self, changes: Mapping[Asked, SampleChange]) -> Thresholds:
        found = {
            (e.rule, e.key): (self.old.figures[e].estimate, self.now[e].estimate, change.difference)
            for e, change in changes.items()
            if e.rule
        }
        rows = sum_of_weights(self.old_data)
        rules, unmet = self.old.rules, self.old.unmet
        return check_rules(self.view, rules, unmet, rows, found, unverified=self.unverified)

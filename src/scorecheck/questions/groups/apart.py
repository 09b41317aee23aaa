"""The few groups that stand apart from the rest of their column, whichever is the baseline.

A gap between a group and the baseline has two sides, and the fault may be the baseline's. So where
gaps were found, the blame is settled afresh, by setting each group against all the others. Where
none was, the same contrast is a search of its own, and gets a small part of the error rate.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import get_args

import numpy as np

from scorecheck.core.arrays import Bools, Floats
from scorecheck.core.error_rate import LEVEL_OF_BLAME, SEARCHES, Share
from scorecheck.core.estimate import Estimate
from scorecheck.design.intervals import critical_value, widened
from scorecheck.design.inversion import at_any_level
from scorecheck.design.proportions import wilson_limits
from scorecheck.measures.catalogue import AUC
from scorecheck.measures.parts import Parts
from scorecheck.options import Options
from scorecheck.questions.groups.differences import RATES_BY_GRAVITY, badness, far_apart, outliers
from scorecheck.questions.groups.shape import (
    Apart,
    GroupAlerts,
    GroupDifference,
    GroupGap,
    Kind,
    too_small,
)
from scorecheck.questions.shape import Group
from scorecheck.questions.thresholds.shape import Rule, is_shown

_ORDER = ("auc", "observed_over_expected", *RATES_BY_GRAVITY)


@dataclass(frozen=True)
class _Measured:
    """One measure of one score, in the groups of a column in which it is defined."""

    options: Options
    column: str
    score: str
    key: str
    under: GroupAlerts | None
    groups: Mapping[str, Group]
    estimates: Mapping[str, Estimate]
    sizes: Mapping[str, float]

    def apart(self, group: str, others: float, against: str | None = None) -> Apart:
        own, (rule, threshold) = self.estimates[group], _policy(self.under)
        values = np.array([own.value, others])
        if len(self.estimates) == 2:
            (against,) = self.estimates.keys() - {group}
        return Apart(
            *(self.column, group, self.score, rule, threshold, self.key, own, others, against),
            among=len(self.estimates),
            worse=bool(np.diff(badness(self.options, self.key, values))[0] < 0),
            kind="fault" if far_apart(self.options, self.key, *values) else "slight",
        )

    def search(self, share: Share, *, slight: bool, material: bool) -> list[Apart]:
        names = [name for name, each in self.estimates.items() if each.high > each.low]
        each_share = share.among(len(names))
        parts = Parts(AUC, [self._at(name, each_share.strict_level) for name in names])
        sizes, found = np.array([self.sizes[each] for each in names]), []

        def sought(own: Floats, others: Floats) -> Bools:
            return np.where(far_apart(self.options, self.key, own, others), material, slight)

        how_bad = partial(badness, self.options, self.key)
        for place, others, p_value in outliers(parts, parts, sizes, sought, how_bad):
            if not each_share.rejects(p_value):
                break
            found.append(self.apart(names[place], others))
        return found

    def _at(self, group: str, level: float) -> Estimate:
        """The group's estimate with its limits at another level."""
        own, clusters = self.estimates[group], self.groups[group].data.clusters
        value, stated, df = own.value, own.level or level, math.inf
        if clusters:
            df = max(clusters.count - 1, 1)
        if self.under is None:
            return at_any_level(own, df)(level)
        # Wilson's limits, for as many rows as would give the wider side.
        limit = own.high if value < 0.5 else own.low
        rows = limit * (1 - limit) * (critical_value(stated) / (limit - value)) ** 2
        rows *= widened(1, df, stated) / widened(1, df, level)
        low, high = wilson_limits(value, rows, level)
        return replace(own, low=low, high=high, level=level)

    def the_few(self, found: Sequence[Apart]) -> Sequence[Apart]:
        """Each against the groups that were not named. But where most are better than those, it is
        those that stand apart."""
        named = [each.group for each in found]
        rest = [each for each in self.estimates if each not in named and self.sizes[each] > 0]
        if len(found) < 2 or not rest:
            return found
        judged = [each for each in rest if not too_small(self.groups[each].data)]
        if not any(each.worse for each in found) and 0 < len(judged) < len(named):
            few = [e for e in self._against(judged, named) if e.worse and e.kind == found[0].kind]
            if few:
                return few
        again = zip(self._against(named, rest), found, strict=True)
        return [e for e, was in again if (e.worse, e.kind) == (was.worse, was.kind)] or found

    def _against(self, groups: Sequence[str], others: Sequence[str]) -> list[Apart]:
        mean = fmean([self.estimates[e].value for e in others], [self.sizes[e] for e in others])
        return [self.apart(each, mean) for each in groups]


def stand_apart(
    options: Options,
    columns: Mapping[str, Mapping[str, Group]],
    differences: Sequence[GroupDifference],
    gaps: Sequence[GroupGap],
) -> list[Apart]:
    """The gravest first."""
    every = [e for name, groups in columns.items() for e in _measured(options, name, groups)]
    slight = Share(options.confidence_level, SEARCHES["group-gap"].claim)
    tested: dict[object, list[GroupGap]] = {}
    for gap in gaps:
        if is_shown(options, gap.rule) and (gap.found or slight.rejects(gap.p_value)):
            tested.setdefault((gap.column, gap.score, gap.measure, _policy(gap)), []).append(gap)
    found, pairs = list[Apart](), list[Apart]()
    for each in every:
        place = each.column, each.score, each.key
        clear = tested.get((*place, _policy(each.under)), [])
        if own := [e for e in differences if (e.column, e.score, e.measure) == place]:
            found += each.the_few(
                [replace(each.apart(e.group, e.others), kind="fault") for e in own]
            )
        elif wide := [gap for gap in clear if gap.found]:
            found += _blamed(each, wide)
            gap = min(wide, key=lambda e: (e.explained, e.p_value_unadjusted))
            pair = each.apart(gap.group, gap.baseline_rate, gap.baseline)
            pairs.append(replace(pair, kind="risk" if gap.explained else "fault"))
        elif each.key != "pass_rate":  # that is the alert rate's test over again
            searched = each.search(slight.among(len(every)), slight=True, material=bool(each.under))
            searched = searched or [
                each.apart(e.group, e.baseline_rate, e.baseline) for e in clear[:1]
            ]
            found += [_judged(e, []) for e in each.the_few(searched)]
    for pair in sorted(pairs, key=_gravity):  # a gap that was found is never left without a name
        whose = pair.column, pair.score
        kinds = {each.kind for each in found if each.rule and (each.column, each.score) == whose}
        if not kinds & {"fault", pair.kind}:
            found.append(pair)
    return sorted(found, key=_gravity)


def _policy(under: GroupAlerts | GroupGap | None) -> tuple[Rule | None, float | None]:
    return (under.rule, under.threshold) if under else (None, None)


def _blamed(measured: _Measured, gaps: Sequence[GroupGap]) -> list[Apart]:
    share = Share(LEVEL_OF_BLAME).among(len(RATES_BY_GRAVITY))
    few = measured.the_few(measured.search(share, slight=False, material=True))
    baseline = gaps[0].baseline
    side = next((each.worse for each in few if each.group == baseline), None)
    # One that is like the baseline has no gap to it, and is judged as the baseline is.
    return [_judged(e, _of(e.group, gaps) or (gaps if e.worse == side else [])) for e in few]


def _of(group: str, gaps: Sequence[GroupGap]) -> list[GroupGap]:
    return [each for each in gaps if group in (each.group, each.baseline)]


def _judged(found: Apart, gaps: Sequence[GroupGap]) -> Apart:
    """A gap in alerts is a fault only if most of the tested gaps behind it are."""
    shown = found.kind == "slight" or (gaps and fmean(each.explained for each in gaps) <= 0.5)
    return found if shown else replace(found, kind="risk")


def _gravity(found: Apart) -> tuple[int, bool, int, float]:
    """Last by the gap that the interval vouches for."""
    least = np.fmax(max(found.own.low - found.others, found.others - found.own.high), 0)
    return get_args(Kind).index(found.kind), not found.worse, _ORDER.index(found.measure), -least


def _measured(options: Options, column: str, groups: Mapping[str, Group]) -> Iterator[_Measured]:
    counts = {name: each.data.population or each.data for name, each in groups.items()}
    rows: dict[str, float] = {name: each.rows for name, each in counts.items()}
    events: dict[str, float] = {name: each.events for name, each in counts.items()}
    nonevents = {name: rows[name] - events[name] for name in groups}

    def of(
        score: str,
        key: str,
        under: GroupAlerts | None,
        found: Mapping[str, Estimate],
        sizes: Mapping[str, float],
    ) -> Iterator[_Measured]:
        known = {n: e for n, e in found.items() if not math.isnan(e.value)}
        if len(known) > 1:
            yield _Measured(options, column, score, key, under, groups, known, sizes)

    for score, first in next(iter(groups.values())).scores.items() if groups else ():
        own = {name: each.scores[score] for name, each in groups.items()}
        yield from of(score, "auc", None, {n: e.ranking.auc for n, e in own.items()}, events)
        ratios = {n: e.calibration.observed_over_expected for n, e in own.items() if e.calibration}
        yield from of(score, "observed_over_expected", None, ratios, rows)
        for place, under in enumerate(first.alerts):
            if not is_shown(options, under.rule):
                continue
            alerts = {name: each.alerts[place] for name, each in own.items()}
            flagged = {name: each.alerts for name, each in alerts.items()}
            bases = events, nonevents, rows, flagged, rows
            for key, sizes in zip(RATES_BY_GRAVITY, bases, strict=True):
                rates = {name: getattr(each, key) for name, each in alerts.items()}
                yield from of(score, key, under, rates, sizes)

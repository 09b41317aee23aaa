"""What is added up in a slice, and the tests that are made of those sums.

A slice whose events are rarer has lower scores and a lower recall, though the model is right. So
each row also gets the event rate of all rows with about its score, and three tests ask whether the
slice's events depart from that. This needs no probabilities, and a fault of all rows is no slice's.
But a slice with scores of its own sets that rate itself, so two more take probabilities as given.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scorecheck.core.arrays import Array, Floats
from scorecheck.design import design_of
from scorecheck.design.two_by_two import LEAST_RATIO
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.kernels.sums import sum_by
from scorecheck.questions.calibration.isotonic import fit_isotonic
from scorecheck.questions.policies.flagging import flags_of
from scorecheck.questions.policies.followed import Followed, leading_policy
from scorecheck.questions.thresholds.flags import Flags
from scorecheck.questions.thresholds.shape import is_shown
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.rows import Rows

# High scores are those from Youden's threshold up, where a share of events tells most.
AMOUNTS = 8
NONEVENTS, FALSE_ALARMS, EVENTS, CAUGHT, HIGH_EVENTS, EXPECTED, HIGH_EXPECTED, PREDICTED = range(8)
# The tests of a slice's number of events: whether it is too large, and against which amount.
OF_EVENTS = {
    "scores_too_low": (True, EXPECTED),
    "scores_too_high": (False, EXPECTED),
    "scores_too_low as given": (True, PREDICTED),
    "scores_too_high as given": (False, PREDICTED),
}
RATES = ("recall", "false_positive_rate")
TESTS = ("poor_ranking", *OF_EVENTS, *RATES)
_BANDS_OF_A_CLASS = 100
_EXACT = 1e-4  # the weight of an expected event, where it has no sampling error


def table(test: str, inside: Array, rest: Array) -> tuple[Array, Array, Array, Array]:
    """From sums by amount: a, b, c and d, where a fault makes a / (a + b) above c / (c + d)."""
    if test in OF_EVENTS:
        more, base = OF_EVENTS[test]
        first, second = (inside, rest) if more else (rest, inside)
        return first[EVENTS], second[EVENTS], first[base], second[base]
    if test == "false_positive_rate":
        own, other = (_divided(each, NONEVENTS, FALSE_ALARMS)[::-1] for each in (inside, rest))
    elif test == "recall":
        own, other = (_divided(each, EVENTS, CAUGHT) for each in (inside, rest))
    else:
        own, other = (
            _divided(inside, EVENTS, HIGH_EVENTS),
            _divided(inside, EXPECTED, HIGH_EXPECTED),
        )
    return own[0], own[1], other[0], other[1]


def _divided(sums: Array, whole: int, part: int) -> tuple[Array, Array]:
    return np.maximum(sums[whole] - sums[part], 0), sums[part]


@dataclass(frozen=True, eq=False)
class Scoring:
    """One score's bands with their event ``rates``, of which those from ``line`` are high, and the
    rule that flags. ``steps`` has the weight of a typical row in each amount, in ``Rows.unit``."""

    score: str
    starts: Cuts
    rates: Floats
    line: int
    youden: Followed
    rule: Followed
    flags: Flags
    steps: Floats
    unweighted: bool
    is_probability: bool

    @staticmethod
    async def of(view: View, score: str) -> "Scoring":
        """It needs both classes."""
        tally, rule = await gather(view.tally(score), leading_policy(view, score))
        below = np.round(
            (tally.sum_w.cumsum(axis=1) - tally.sum_w) / tally.sum_w.sum(1)[:, None], 9
        )
        line = int(np.round(below[0] - below[1], 8).argmax())
        rises = np.diff(np.floor(below * _BANDS_OF_A_CLASS), prepend=-1).any(axis=0)
        rises[line] = True
        band = np.cumsum(rises) - 1
        sum_w, square = (
            np.array([sum_by(band, side, band[-1] + 1) for side in each], np.float64)
            for each in (tally.sum_w / view.unit, tally.square)
        )
        rates, unweighted = fit_isotonic(sum_w).fitted, design_of(view).unweighted
        nonevent, event = square.sum(axis=1) / sum_w.sum(axis=1)
        expected = _EXACT if unweighted else square.sum(axis=0) @ np.square(rates) / sum_w[1].sum()
        youden = Followed.at("youden", score, view.axis(score).shown(tally.lowest[line]))
        rule = rule if rule and is_shown(view.options, rule.rule) else youden
        return Scoring(
            score,
            Cuts(tally.lowest[rises]),
            rates,
            int(band[line]),
            youden,
            rule,
            await flags_of(view, rule.policy),
            np.repeat([nonevent, event, expected], [2, 3, 3]),
            unweighted,
            not view.axis(score).not_probability,
        )

    def bands(self, rows: Rows) -> Array:
        return rows.steps(self.score, self.starts)

    def amounts(self, rows: Rows) -> list[Array]:
        """Of each row, before its weight."""

        def find() -> list[Array]:
            band, flagged, event = self.bands(rows), self.flags(rows), rows.event
            high, rate = band >= self.line, self.rates.take(band)
            given = rows.probability(self.score) if self.is_probability else np.zeros(len(rows))
            counted = [~event, flagged * ~event, event, flagged * event, high & event]
            return [*counted, rate, rate * high, given]

        return rows.once(self, find)

    def steps_in(self, test: str) -> tuple[Any, Any]:
        """The weight of a typical row on each side of a test's table."""
        own = self.steps[NONEVENTS if test == "false_positive_rate" else EVENTS]
        return own, own if test in RATES else self.steps[EXPECTED]


def is_material(test: str, cells: tuple[Array, ...], tolerance: float) -> Any:
    a, b, c, d = cells
    if test in OF_EVENTS:
        more, base = OF_EVENTS[test]
        apart = a * d > tolerance * b * c
        if base == EXPECTED:
            return apart
        # As given, the slice must be wrong where the rest is right.
        wrong, events, predicted = (a > tolerance * c, b, d) if more else (d > tolerance * b, a, c)
        return apart & wrong & (events < tolerance * predicted) & (predicted < tolerance * events)
    if test == "false_positive_rate":
        return LEAST_RATIO * a * (c + d) > c * (a + b)
    return b * (c + d) < LEAST_RATIO * d * (a + b)

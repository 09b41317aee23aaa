"""Fit a calibrator to all rows, and again without each fold. Each method is one pass."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from scorecheck.design import design_of
from scorecheck.design.folds import FOLDS, Folds, WholeFolds
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View, shared
from scorecheck.errors import spell_option
from scorecheck.questions.calibration.grid import Points, SumOnGrid
from scorecheck.questions.calibration.isotonic import fit_isotonic
from scorecheck.questions.calibration.regression import fit_logistic
from scorecheck.questions.recalibration import maps
from scorecheck.questions.recalibration.amounts import Forecast
from scorecheck.questions.recalibration.maps import BrokenLine, Curve, Map, Method, Reading
from scorecheck.reduce.axis import Axis
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.passes import Bins, Pass
from scorecheck.reduce.rows import Rows

Sums: TypeAlias = tuple[Bins, ...]

_MANY_ROWS = 2500  # with fewer, a grid is kept sparse


class Fitting(Pass[Sums]):
    @abstractmethod
    def fit(self, sums: Sums) -> Map | str:
        """The calibrator, or why these rows give none."""

    def run_in(self, folds: Folds, rows: Rows) -> list[Sums | None]:
        return [None if part is None else self.run(part) for part in folds.parts(rows)]


@dataclass(frozen=True)
class InFolds(Pass[list[Sums | None]]):
    """A fitting's sums for each fold, or None for a fold without rows."""

    work: Fitting
    folds: Folds

    def run(self, rows: Rows) -> list[Sums | None]:
        return self.work.run_in(self.folds, rows)

    def merge(self, parts: Sequence[list[Sums | None]]) -> list[Sums | None]:
        return [self._joined(of_fold) for of_fold in zip(*parts, strict=True)]

    def without_each(self, results: list[Sums | None]) -> list[Sums | None]:
        """For each fold, the sums of all the others."""
        return [self._joined(results[:fold] + results[fold + 1 :]) for fold in range(FOLDS)]

    def _joined(self, results: Sequence[Sums | None]) -> Sums | None:
        present = [each for each in results if each is not None]
        return self.work.merge(present) if present else None

    @property
    def size(self) -> int:
        return FOLDS * self.work.size


@dataclass(frozen=True)
class CurveFitting(Fitting):
    method: Method
    reading: Reading
    summing: SumOnGrid

    def run(self, rows: Rows) -> Sums:
        return self.summing.run(rows)

    def run_in(self, folds: Folds, rows: Rows) -> list[Sums | None]:
        """As five weightings of the same rows, which are then laid on the grid only once."""
        if isinstance(folds, WholeFolds) and len(rows) >= _MANY_ROWS:
            return [*self.summing.in_parts(rows, folds.fold_of(rows), FOLDS)]
        sums = self.summing.summed(rows, map(rows.weighed, folds.shares_of(rows)))
        return [sums[3 * fold : 3 * fold + 3] for fold in range(FOLDS)]

    def fit(self, sums: Sums) -> Curve | str:
        grid = self.summing.grid(sums)
        points = grid.points
        if grid.certain.any() and (points.event.all() or not points.event.any()):
            return (
                "probabilities of exactly 0 or 1 take no part in the fit, and the other rows lack "
                f"a class; use the isotonic method, or {spell_option('clip', 0.001)}"
            )
        if points.event.all() or not points.event.any():
            return _lacking(bool(points.event.any()))
        found = _FITS[self.method](points)
        if found is None:
            return (
                "the likelihood has no single maximum, since the score separates the classes "
                "perfectly or takes too few values; use the odds-shift or isotonic method"
            )
        return Curve(self.method, self.reading, *found)


def _lacking(has_events: bool) -> str:
    return f"there are no {'non-events' if has_events else 'events'}"


def _coefficients(points: Points, *terms: np.ndarray, offset: bool = False) -> list[float] | None:
    design = np.column_stack([np.ones(len(points)), *terms])
    found = fit_logistic(design, points.event, points.sum_w, points.log_odds if offset else 0.0)
    return None if found is None else [float(each) for each in found.coefficients]


def _odds_shift(points: Points) -> list[float] | None:
    return _coefficients(points, offset=True)


def _logistic(points: Points) -> list[float] | None:
    found = _coefficients(points, points.log_odds)
    return found and [*found, found[1]]


def _beta(points: Points) -> list[float] | None:
    """The best fit with a, b >= 0: the free one, or else the best on the boundary."""
    terms = np.stack(maps.beta_terms(points.log_odds))
    free = _coefficients(points, *terms)
    if free is None or min(free[1:]) >= 0:
        return free
    only_a, only_b, level = (_coefficients(points, *terms[used]) for used in _BOUNDARY)
    candidates = (
        only_a and [*only_a, 0.0],
        only_b and [only_b[0], 0.0, only_b[1]],
        level and [*level, 0.0, 0.0],
    )

    def loss(each: list[float]) -> float:
        log_odds = each[0] + np.array(each[1:]) @ terms
        return float(points.sum_w @ np.logaddexp(0, np.where(points.event, -log_odds, log_odds)))

    return min((each for each in candidates if each and min(each[1:]) >= 0), key=loss, default=None)


_BOUNDARY = (slice(0, 1), slice(1, 2), slice(0, 0))
_FITS = {"odds-shift": _odds_shift, "logistic": _logistic, "beta": _beta}


@dataclass(frozen=True)
class PlattFitting(Fitting):
    """Logistic scaling of a raw score, laid on the grid by a first guess at its log-odds."""

    score: str
    axis: Axis
    guess: Curve

    @property
    def _on_grid(self) -> CurveFitting:
        any_log_odds = replace(self.axis, scale="logit", least=-15.0, most=15.0)
        return CurveFitting(
            "logistic", self.guess.reading, SumOnGrid.over(self.score, any_log_odds)
        )

    def run(self, rows: Rows) -> Sums:
        log_odds = self.guess.log_odds(self.axis.user_scores(rows.scores[self.score]))
        return self._on_grid.run(replace(rows, scores={self.score: log_odds}, scale="logit"))

    def fit(self, sums: Sums) -> Curve | str:
        found = self._on_grid.fit(sums)
        if isinstance(found, str):
            return found.replace("odds-shift or ", "")
        slope = found.a * self.guess.a
        intercept = found.intercept + found.a * self.guess.intercept
        return replace(found, intercept=intercept, a=slope, b=slope)


@dataclass(frozen=True)
class IsotonicFitting(Fitting):
    """``starts`` are those of the ranking tally, within whose cells the fit is level."""

    score: str
    axis: Axis
    reading: Reading
    starts: Cuts
    clip: float | None  # keeps the levels this far from 0 and 1

    @property
    def size(self) -> int:
        return len(self.starts.values)

    def run(self, rows: Rows) -> Sums:
        cells = rows.steps(self.score, self.starts)
        scores = maps.bounded(self.axis.user_scores(rows.scores[self.score]))
        return (
            Bins.of(cells + rows.event * self.size, rows.sum_w, 2 * self.size),
            *(Bins.of(cells, each, self.size, least=True) for each in (scores, -scores)),
        )

    def fit(self, sums: Sums) -> BrokenLine | str:
        sum_w = sums[0].dense().reshape(2, -1)
        if not sum_w.any(axis=1).all():
            return _lacking(bool(sum_w[1].any()))
        blocks = fit_isotonic(sum_w)
        least, negated = (np.minimum.reduceat(e.dense(), blocks.first_cells) for e in sums[1:])
        order = slice(None, None, -1 if self.axis.reversed else 1)
        ends = np.column_stack([least, -negated])[order].ravel() + 0.0
        kept = np.diff(ends, prepend=-np.inf) > 0
        rates = np.repeat(blocks.rates[order], 2)
        if self.clip:
            rates = rates.clip(self.clip, 1 - self.clip)
        return BrokenLine(self.reading, tuple(ends[kept].tolist()), tuple(rates[kept].tolist()))


@dataclass(frozen=True)
class CrossFit:
    whole: Map
    held_out: Forecast | str  # or why some fold has no fit


def reading_of(axis: Axis, clip: float | None = None) -> Reading:
    if axis.not_probability:
        return Reading("raw", axis.reversed)
    return Reading(axis.scale or "probability", clip=clip)


async def fit(view: View, score: str, method: Method = "logistic") -> Map | str:
    """A calibrator for this view's rows, or why there is none."""
    fitting = await _fitting(view, score, method)
    return fitting if isinstance(fitting, str) else await _fit(view, fitting)


async def cross_fit(view: View, score: str, method: Method) -> CrossFit | str:
    fitting, folds = await gather(_fitting(view, score, method), _folds(view, score))
    if isinstance(fitting, str):
        return fitting
    whole, held_out = await gather(_fit(view, fitting), _fit_without_each(view, fitting, folds))
    if isinstance(whole, str):
        return whole
    if isinstance(held_out, str):
        units = f"{design_of(view).unit_name}s"
        return CrossFit(
            whole, f"the {units} are too few to cross-fit: without one fold, {held_out}"
        )
    return CrossFit(whole, Forecast(score, view.axis(score), held_out, folds))


async def _fit(view: View, fitting: Fitting) -> Map | str:
    return fitting.fit(await view.run_unshared(fitting))


async def _fit_without_each(view: View, fitting: Fitting, folds: Folds) -> list[Map] | str:
    in_folds, fitted = InFolds(fitting, folds), []
    for sums in in_folds.without_each(await view.run_unshared(in_folds)):
        found = "no row is left" if sums is None else fitting.fit(sums)
        if isinstance(found, str):
            return found
        fitted.append(found)
    return fitted


@shared
async def _folds(view: View, score: str) -> Folds:
    return await design_of(view).folds(score)


async def _fitting(view: View, score: str, method: Method) -> Fitting | str:
    axis, clip = view.axis(score), view.options.clip
    if absent := await view.absent_class():
        return absent
    if method == "isotonic":
        starts = (await view.tally(score)).starts
        return IsotonicFitting(score, axis, reading_of(axis), starts, clip)
    if not axis.not_probability:
        return CurveFitting(method, reading_of(axis, clip), SumOnGrid.over(score, axis, clip))
    if method != "logistic":
        return (
            f"it needs probabilities, but {axis.not_probability}. The logistic and isotonic "
            "methods take any score"
        )
    first = await _standardized(view, score)
    rough = await _fit(view, PlattFitting(score, axis, first))
    if isinstance(rough, str):
        return rough
    assert isinstance(rough, Curve)
    # A fit that is nearly level would squeeze all rows into one cell of the grid.
    return PlattFitting(score, axis, rough if abs(rough.a) > first.a else first)


async def _standardized(view: View, score: str) -> Curve:
    """A line that takes a raw score's middle half to a width of 1, whatever its outliers."""
    axis = view.axis(score)
    reading = reading_of(axis)
    scores = reading.log_odds(axis.user_scores((await view.tally(score)).lowest))
    finite = scores[np.isfinite(scores)]
    low, middle, high = np.quantile(finite, (0.25, 0.5, 0.75)) if len(finite) else (0, 0, 0)
    slope = float(1 / (high - low)) if high - low > 1e-300 else 1.0
    return Curve("logistic", reading, float(-middle * slope), slope, slope)

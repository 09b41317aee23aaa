"""An evaluation's methods about calibration and its repair."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from scorecheck.core.estimate import Estimate
from scorecheck.core.result import Result
from scorecheck.design.folds import FOLDS
from scorecheck.engine.planner import Plan, gather
from scorecheck.errors import InputError
from scorecheck.evaluation.base import Questions, for_each_score
from scorecheck.evaluation.calibrator import Calibrator
from scorecheck.evaluation.frames import cells, frame, of_arrays, with_limits
from scorecheck.evaluation.reporting import T
from scorecheck.options.checks import check_choice
from scorecheck.questions.calibration import fits
from scorecheck.questions.calibration.bands import band_table
from scorecheck.questions.calibration.shape import Calibration
from scorecheck.questions.calibration.summary import describe
from scorecheck.questions.calibration.survey import ranges_shown
from scorecheck.questions.recalibration import judging
from scorecheck.questions.recalibration.cross_fit import cross_fit
from scorecheck.questions.recalibration.maps import METHODS, Method
from scorecheck.questions.recalibration.notes import notes_on, origin_of
from scorecheck.questions.recalibration.shape import Judgment
from scorecheck.reduce.axis import to_probability

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

_BANDS = (
    *("low", "high", "rows", "events", "expected", "predicted"),
    *with_limits("observed", "ratio"),
    *("chance_low", "chance_high", "p_value", "adjusted_p_value", "jeffreys_p_value"),
    *("verified_share", "lower_bound"),
)


@dataclass(frozen=True)
class Recalibration(Judgment, Result, shown=("calibrator", "verdict", "judged_by")):
    """A calibrator, and how the probabilities fare without and with it.

    Attributes
    ----------
    calibrator
        Fitted to all rows.
    before, after
        Each holds the estimates ``observed_over_expected``, ``brier`` and ``log_loss``.
    gain
        The fall in ``brier`` and in ``log_loss``.
    verdict, judged_by
        "better", "worse" or "cannot_tell", and the gain from whose interval that is read.
    folds
        The number used in cross-fitting, or None for a calibrator made elsewhere.
    notes
        What to know before using it.
    """

    calibrator: Calibrator
    folds: int | None
    notes: tuple[str, ...]


class CalibrationQuestions(Questions):
    def observed_over_expected(self, score: str | None = None) -> Estimate:
        """Events over the sum of the probabilities. Above 1, the probabilities are too low.

        Returns
        -------
        Estimate
            Undefined for a score that is no probability.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> evaluate([1, 1, 0, 0], [0.5, 0.25, 0.125, 0.125]).observed_over_expected().value
        2.0
        """
        return self._estimate("observed_over_expected", score)

    def brier(self, score: str | None = None) -> Estimate:
        """The mean of (outcome - probability)^2 (Brier 1950). Lower is better.

        Returns
        -------
        Estimate
            Undefined for a score that is no probability.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> evaluate([1, 0, 1, 0], [0.0, 0.0, 1.0, 0.5]).brier().value
        0.3125
        """
        return self._estimate("brier", score)

    def log_loss(self, score: str | None = None, *, clip: float | None = None) -> Estimate:
        """The mean of -ln(the probability given to what happened). Lower is better.

        Parameters
        ----------
        clip
            Keep the probabilities this far from 0 and 1.

        Returns
        -------
        Estimate
            Infinite if a row is certain and wrong. Undefined for a score that is no probability.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> evaluate([1, 0, 1, 0], [0.0, 0.0, 1.0, 0.5]).log_loss().reason
        '1 row had a probability of 0 for what happened, the first at position 0'
        """
        view = self._view.with_options(clip=clip)
        return self._estimate("log_loss", score, view)

    def calibration_intercept(self, score: str | None = None) -> Estimate:
        """The a in logit(rate) = a + logit(probability), with the slope held at 1 (Cox 1958).

        Multiplying the odds by exp(a) matches the total. Probabilities of 0 or 1 are left out.

        Returns
        -------
        Estimate
            Undefined for a score that is no probability.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> round(evaluate([1, 0, 1, 0], [0.2] * 4).calibration_intercept().value, 3)  # ln 4
        1.386
        """
        return self._estimate("intercept", score)

    def calibration_slope(self, score: str | None = None) -> Estimate:
        """The b in logit(rate) = a + b logit(probability) (Cox 1958).

        Below 1, the probabilities are too extreme. Probabilities of 0 or 1 are left out, and a
        score that separates the classes has no slope.

        Returns
        -------
        Estimate
            Undefined for a score that is no probability.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> labels, scores = [1, 0, 0, 0, 1, 1, 1, 0], [0.1] * 4 + [0.9] * 4
        >>> round(evaluate(labels, scores).calibration_slope().value, 3)
        0.5
        """
        return self._estimate("slope", score)

    def calibration(
        self,
        score: str | None = None,
        *,
        tolerance: float | None = None,
        tolerate: Literal["too-high", "too-low"] | None = None,
    ) -> Calibration:
        """The verdict on the probabilities, with its measures, bands and tests.

        Parameters
        ----------
        tolerance
            The factor by which observed and predicted rates may differ and still count as
            calibrated. By default, what ``evaluate`` was given.
        tolerate
            The direction in which any error is acceptable.

        Returns
        -------
        Calibration
            A score that is no probability has none, and raises ``InputError``.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> evaluate([1, 0, 0, 0], [0.4, 0.3, 0.2, 0.1]).calibration().verdict
        'cannot_tell'
        """
        view = self._view.with_options(tolerance=tolerance, tolerate=tolerate)
        return self._answer(describe(view, self._chances(score), drawn=True))

    @for_each_score
    def bands(
        self,
        score: str | None = None,
        *,
        bands: int | Sequence[float] | None = None,
        binning: Literal["equal-width", "equal-count"] | None = None,
    ) -> "pl.DataFrame":
        """Predicted against observed rates in bands of probability, with intervals and tests.

        Parameters
        ----------
        bands
            Their number, or their edges.
        binning
            How a number of bands is placed.

        Returns
        -------
        polars.DataFrame
            A row for each band, whose edges are the probabilities ``low`` (excluded) and ``high``.
            It has its ``rows``, ``events`` and ``expected`` events, and its ``predicted`` and
            ``observed`` rates and their ``ratio``; the last two have ``_low`` and ``_high``. A
            calibrated model would give from ``chance_low`` to ``chance_high`` events. ``p_value``
            (exact, two-sided) and ``jeffreys_p_value`` (one-sided) are of this band alone, and
            ``adjusted_p_value`` is the first with Holm's allowance for all bands. An empty band is
            kept, with null for its rates. Where ``verified_share`` is under half, ``lower_bound``
            says that the rate is only that.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> evaluate([0, 1, 1, 1], [0.05, 0.15, 0.85, 0.95]).bands(bands=5)["rows"].to_list()
        [2.0, 0.0, 0.0, 0.0, 2.0]
        """
        view = self._view
        if bands is not None or binning is not None:
            options = view.options
            if bands is None and isinstance(options.bands, int):
                bands = options.bands
            if binning is None and isinstance(bands, int):
                binning = options.binning
            view = replace(view, options=replace(options, bands=bands, binning=binning))
        table = band_table(self._answer(ranges_shown(view, self._chances(score))))
        return frame(map(cells, table), _BANDS)

    @for_each_score
    def reliability_curve(self, score: str | None = None) -> "pl.DataFrame":
        """The isotonic (CORP) fit of the event rate (Dimitriadis, Gneiting and Jordan 2021).

        Returns
        -------
        polars.DataFrame
            A row for each step, which runs from the probability ``low`` up to the next
            step's, with its ``rows``, ``events`` and ``observed`` rate.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> evaluate([0, 1, 0, 1], [0.1, 0.2, 0.3, 0.4]).reliability_curve()["observed"].to_list()
        [0.0, 0.5, 1.0]
        """
        name = self._chances(score)
        fit = self._answer(fits.isotonic(self._view, name))
        lowest = self._answer(self._view.tally(name)).lowest[fit.first_cells]
        return of_arrays(
            {
                "low": to_probability(lowest, self._view.options.scale),
                "rows": fit.sum_w.sum(axis=0),
                "events": fit.sum_w[1],
                "observed": fit.rates,
            }
        )

    def plot_calibration(self, score: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw each band's observed rate, with its interval, against its predicted rate.

        Returns
        -------
        matplotlib.axes.Axes
        """
        self._need_chances(score)
        return self._draw("calibration.bands", score, ax)

    def plot_reliability(self, score: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the isotonic curve with the range of a calibrated model's, and the smooth curve.

        Returns
        -------
        matplotlib.axes.Axes
        """
        self._need_chances(score)
        return self._draw("calibration.curves", score, ax)

    def plot_smooth_calibration(self, score: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the smooth curve with its confidence band, under a histogram of the risks.

        Parameters
        ----------
        score
            The name of a score. It may be left out where there is only one.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return self._draw("calibration.smooth", self._chances(score), ax)

    def _chances(self, score: str | None) -> str:
        """As ``_score``, for a score that must be a probability."""
        name = self._score(score)
        if reason := self._view.axis(name).not_probability:
            raise InputError(f"Calibration needs probabilities, and {name!r} is not one: {reason}.")
        return name

    def _need_chances(self, score: str | None) -> None:
        """A chart of all scores leaves out those that are not probabilities, if any is one."""
        names = self._scores(score)
        self._chances(min(names, key=lambda name: bool(self._view.axis(name).not_probability)))


class RecalibrationQuestions(Questions):
    def recalibrate(
        self, method: Method | Calibrator = "logistic", score: str | None = None
    ) -> Recalibration:
        """Fit a calibrator to all rows, and measure its gain on rows that it was not fitted to.

        Each row is recalibrated by a fit to the other four of five folds, with clusters kept whole.

        Parameters
        ----------
        method
            One of those of :meth:`Calibrator.fit`. Or a ``Calibrator`` that was made from other
            data, which is judged here as it is.

        Returns
        -------
        Recalibration

        Examples
        --------
        >>> import scorecheck
        >>> label, score, count = [1, 0, 1, 0], [0.4, 0.4, 0.1, 0.1], [8, 32, 2, 58]
        >>> evaluation = scorecheck.evaluate(label, score, count=count)
        >>> found = evaluation.recalibrate("isotonic")
        >>> found.calibrator.predict([0.4]).tolist()
        [0.2]
        >>> round(found.before.observed_over_expected.value, 3)
        0.455
        """
        name = self._score(score)
        if isinstance(method, Calibrator):
            return self._judge_calibrator(method, name)
        fitted, origin = self._fitted(cross_fit, method, name)
        judged, notes = self._answer(
            gather(
                judging.judge_cross_fit(self._view, name, fitted),
                notes_on(self._view, name, fitted.whole, fitted_here=True),
            )
        )
        calibrator = Calibrator(fitted.whole, name, origin, self._inputs)
        return Recalibration(**vars(judged), calibrator=calibrator, folds=FOLDS, notes=notes)

    def plot_miscalibration_cost(
        self, score: str | None = None, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw where the cost rule cuts, as given and recalibrated. It needs costs.

        Returns
        -------
        matplotlib.axes.Axes
        """
        names = self._scores(score)
        described = [self._summary.scores[name] for name in names]
        if not any(each.miscalibration_cost for each in described):
            reason = described[0].miscalibration_cost_reason or "give cost_fp= and cost_fn="
            raise InputError(f"There is no cost of miscalibration to draw: {reason}.")
        return self._draw("recalibration.cost_rule", score, ax)

    def _fitted(
        self, fitting: Callable[..., Plan[T | str]], method: Method, score: str
    ) -> tuple[T, Any]:
        """A fit, and the origin of its rows."""
        check_choice("method", method or "", METHODS)
        view = self._view
        found, origin = self._answer(gather(fitting(view, score, method), origin_of(view, score)))
        if isinstance(found, str):
            raise InputError(f"Cannot fit the {method} calibrator to {score!r}: {found}.")
        return found, origin

    def _judge_calibrator(self, calibrator: Calibrator, score: str) -> Recalibration:
        judged, origin, notes = self._answer(
            gather(
                judging.judge(self._view, score, calibrator._map),
                origin_of(self._view, score),
                notes_on(self._view, score, calibrator._map, fitted_here=False),
            )
        )
        if origin["fingerprint"] == calibrator.origin.get("fingerprint"):
            raise InputError(
                "These are the rows that the calibrator was fitted to, which would flatter it. "
                "Judge it on other rows, or name only a method to have it cross-fitted."
            )
        return Recalibration(**vars(judged), calibrator=calibrator, folds=None, notes=notes)

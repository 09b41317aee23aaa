"""An evaluation's methods about periods and earlier samples."""

from datetime import date
from itertools import product
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from scorecheck.engine.backlog import Backlog
from scorecheck.engine.planner import gather_by
from scorecheck.engine.view import View
from scorecheck.errors import InputError, spell_option
from scorecheck.evaluation.base import Questions, for_each_score
from scorecheck.evaluation.frames import cells, frame, limits, with_limits
from scorecheck.questions.earlier.history import read_name
from scorecheck.questions.earlier.shape import SampleChange, matched
from scorecheck.questions.periods.drift import calibration_drift, event_rate_drift, ranking_drift
from scorecheck.questions.periods.maturity import mature_periods, period_length
from scorecheck.questions.periods.shape import Change, NoChange, OutOfTime
from scorecheck.questions.periods.split import out_of_time
from scorecheck.questions.periods.summary import describe_periods
from scorecheck.questions.shape import Period as Described
from scorecheck.reduce.partitions import Period

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

_PERIODS = (
    *("period", "mature", "completeness", "rows", "events"),
    *with_limits("event_rate", "auc", "observed_over_expected", "precision", "recall"),
    *("alerts", "psi", "psi_chance"),
)
_HISTORY = (
    *("run", "source", "rows", "events", "score", "measure", "rule", "threshold", "digest"),
    *("value", "low", "high"),
)
_DIFFERENCE = ("difference", "low", "high", "p_value")
_DRIFT = (
    *("measure", "verdict", "first", "last", "inside", "outside", *_DIFFERENCE),
    *("detectable", "reason", "steady"),
)
_CHANGES = (
    *("against", "score", "measure", "rule", "threshold", "before", "now", *_DIFFERENCE),
    *("verdict", "reason"),
)


class PeriodQuestions(Questions):
    @for_each_score
    def periods(self, score: str | None = None, *, every: Period | None = None) -> "pl.DataFrame":
        """A row for each period of ``time`` that holds any rows, immature ones included.

        PSI is the sum of (q - p) ln(q / p) over the first period's ties and the tenths of its other
        scores. If nothing moved, it stays below ``psi_chance`` at the confidence level; for
        independent rows that is (1/n + 1/m) times a chi-square quantile (Yurdakul and Naranjo,
        2020).

        Returns
        -------
        polars.DataFrame
            The columns are ``period``, ``mature``, ``completeness``, ``rows``, ``events``; then
            ``event_rate``, ``auc``, ``observed_over_expected``, ``precision`` and ``recall``, each
            with ``_low`` and ``_high``; then ``alerts``, ``psi`` and ``psi_chance``. What is
            undefined is null. Alerts are those of ``top``, or else of the first ``threshold``, or
            else of the threshold chosen on all judged rows.

        Examples
        --------
        >>> import numpy as np, scorecheck
        >>> days = np.repeat(np.array(["2025-01-31", "2025-02-01"], "datetime64[D]"), 2)
        >>> evaluation = scorecheck.evaluate([1, 0, 1, 0], [0.9, 0.2, 0.3, 0.4], time=days)
        >>> evaluation.periods(every="month").select("period", "events", "auc").rows()
        [('2025-01', 1, 1.0), ('2025-02', 1, 0.0)]
        """
        name, view = self._score(score), self._by_period(every)
        backlog = Backlog(view.dataset.planner, ["periods", "recall"])
        periods = self._answer(describe_periods(view, backlog))
        rows = [{"period": period} | _period_row(each, name) for period, each in periods.items()]
        return frame(rows, _PERIODS, rows=int, events=int)

    @for_each_score
    def drift(self, score: str | None = None, *, every: Period | None = None) -> "pl.DataFrame":
        """When ``auc``, ``observed_over_expected`` and ``event_rate`` differed most: a row each.

        Returns
        -------
        polars.DataFrame
            Every tail of the mature periods, and shorter runs in between, is compared with the
            other periods. The stretch from ``first`` to ``last`` has the value ``inside``, and the
            others ``outside``. A straight line is tried too: where it fits best, ``steady`` is
            true, and it runs from ``outside`` in the first period to ``inside`` in the last.
            ``low``, ``high`` and ``p_value`` belong to their ``difference``, and allow for the
            search and for the number of scores. ``verdict`` is "fell", "rose", "no_change_found",
            or "cannot_tell" with a ``reason``. ``detectable`` is about the lasting fall, halfway
            through, that would be found 9 times in 10.

        Examples
        --------
        >>> import scorecheck
        >>> from scorecheck.simulation import surveillance
        >>> trades = surveillance(event_rate=0.03, drift_months=[9], auc_drop=0.15)
        >>> evaluation = scorecheck.evaluate("abuse", "champion", data=trades, time="date")
        >>> evaluation.drift(every="month").select("measure", "verdict", "first", "last").row(0)
        ('auc', 'fell', '2025-09', '2025-09')
        """
        name, view = self._score(score), self._by_period(every)
        parts = self._answer(mature_periods(view))
        plans = {
            "auc": ranking_drift(parts, name),
            "observed_over_expected": calibration_drift(parts, name),
            "event_rate": event_rate_drift(parts),
        }
        refusal = {"verdict": "cannot_tell", "reason": view.axis(name).not_probability}
        rows = [
            {"measure": measure} | (_change_row(change) if change else refusal)
            for measure, change in self._answer(gather_by(plans)).items()
        ]
        return frame(rows, _DRIFT)

    def out_of_time(
        self, score: str | None = None, *, split: str | date | None = None
    ) -> OutOfTime:
        """Choose the threshold and fit a calibrator before ``split``, and judge them from it on.

        The threshold is the one that the costs or limits ask for, or else ``top``, the first
        ``threshold``, or Youden's. Immature periods are left out.

        Parameters
        ----------
        split
            The first date of the later rows. By default, what ``evaluate`` was given.

        Returns
        -------
        OutOfTime

        Examples
        --------
        >>> import numpy as np, scorecheck
        >>> days = np.repeat(np.array(["2025-06-30", "2025-07-01"], "datetime64[D]"), 3)
        >>> events, scores = [1, 0, 0, 1, 1, 0], [0.6, 0.3, 0.2, 0.7, 0.5, 0.1]
        >>> test = scorecheck.evaluate(events, scores, time=days).out_of_time(split="2025-07-01")
        >>> test.threshold, test.after.confusion.recall.value
        (0.6, 0.5)
        """
        return self._answer(out_of_time(self._view.with_options(split=split), self._score(score)))

    def changes(self, score: str | None = None) -> "pl.DataFrame":
        """A row for each main measure of one score, or of all, against ``reference`` or
        ``previous``, which the column ``against`` names. From the third run of a history on, it
        also has rows against the "good_level".

        Returns
        -------
        polars.DataFrame
            ``difference``, with the confidence limits ``low`` and ``high``, is ``now`` minus
            ``before``. They and ``p_value`` are of this measure alone; against the good level they
            allow for the search over runs. ``verdict`` is "better", "worse", "equivalent" or
            "cannot_tell", and ``reason`` qualifies it. A measure at a threshold has its ``rule``
            and ``threshold``; a chosen one was chosen on the earlier sample. The row "psi" has only
            ``now`` and ``p_value``.

        Examples
        --------
        >>> import scorecheck
        >>> from scorecheck.simulation import surveillance
        >>> worse = surveillance(event_rate=0.02, drift_months=range(1, 13), auc_drop=0.1, seed=1)
        >>> evaluation = scorecheck.evaluate(
        ...     "abuse", "champion", data=worse, reference=surveillance(event_rate=0.02)
        ... )
        >>> evaluation.changes().select("against", "measure", "verdict").row(0)
        ('reference', 'auc', 'worse')
        """
        if not self._earlier:
            raise InputError(
                f"Changes need {spell_option('reference')} or {spell_option('previous')}, and are "
                "of the whole sample, not of a group."
            )
        rows = []
        for kind, name in product(self._earlier, self._scores(score)):
            found = getattr(self._summary, kind)
            own = [_change_row(each) for each in found.changes if each.score == name]
            moved = found.psi[name]
            own.append(vars(moved) | {"score": name, "measure": "psi", "now": moved.value})
            rows += [each | {"against": kind} for each in own]
            levels = (
                (e for e in found.good_level.changes if e.score == name) if found.good_level else ()
            )
            rows += [_change_row(each) | {"against": "good_level"} for each in levels]
        return frame(rows, _CHANGES)

    def history(self, score: str | None = None) -> "pl.DataFrame":
        """A row for each figure of each run that ``previous`` leads back to, with this run last.

        Returns
        -------
        polars.DataFrame
            ``run`` counts from 1, and ``source``, ``rows`` and ``events`` are of its data.
            ``value`` is the ``measure``, with the 95% confidence limits ``low`` and ``high``. A
            rate has its ``rule``: "given" with a ``threshold``, "top" for the budget, or "in_force"
            with the ``digest`` of any other policy. A run that has no figure of a score has one row
            of nulls.

        Examples
        --------
        >>> import scorecheck
        >>> first = scorecheck.evaluate([1, 0, 1, 0, 0], [9, 8, 7, 4, 1]).to_dict()
        >>> second = scorecheck.evaluate([1, 1, 0, 0], [9, 8, 7, 4], previous=first)
        >>> second.history().filter(measure="auc").select("run", "value").rows()
        [(1, 0.833333), (2, 1.0)]
        """
        rows, wanted = [], self._scores(score)
        for number, run, names in matched(self._summary.history, self._view.scores):
            for name in wanted:
                place = {**run.data, "run": number, "source": run.source, "score": name}
                figures = run.scores[names[name]] if name in names else {}
                own = [read_name(key) | vars(each) for key, each in figures.items()]
                rows += [place | each for each in own or [{}]]
        return frame(rows, _HISTORY, run=int, source=str, digest=str)

    def plot_history(self, score: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the AUC of each run in the ``history``, with its interval.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return self._draw("earlier.auc", score, ax)

    def plot_periods(self, score: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw each period's AUC with its interval. Needs ``every`` in ``evaluate``.

        Returns
        -------
        matplotlib.axes.Axes
        """
        self._by_period(None)
        return self._draw("periods.auc", score, ax)

    def _by_period(self, every: Period | None) -> View:
        view = self._whole.with_options(every=every)
        if period_length(view.options) is None:
            raise InputError(f"Periods need {spell_option('time')} and {spell_option('every')}.")
        return view


def _period_row(period: Described, score: str) -> dict[str, Any]:
    found = period.scores[score]
    ratio = found.calibration and found.calibration.observed_over_expected
    shown = SimpleNamespace(auc=found.ranking.auc, observed_over_expected=ratio)
    parts = (*found.alerts[:1], shown, period.data, period)
    row = {name: cell for each in parts for name, cell in cells(each).items()}
    return row | {"psi": found.psi.value, "psi_chance": found.psi.chance}


def _change_row(change: Change | NoChange | SampleChange) -> dict[str, Any]:
    return {"reason": change.difference.reason} | cells(change) | limits(change.difference)

"""An evaluation's methods about ranking."""

from dataclasses import fields
from typing import TYPE_CHECKING, Literal

from scorecheck.core.estimate import Estimate
from scorecheck.evaluation.base import Questions, for_each_score
from scorecheck.evaluation.frames import frame, of_arrays
from scorecheck.measures.auc import count_pairs
from scorecheck.measures.curves import sweep
from scorecheck.measures.shape import Pairs
from scorecheck.questions.ranking import curves
from scorecheck.questions.ranking.shape import RocBand

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes


class RankingQuestions(Questions):
    def auc(
        self,
        score: str | None = None,
        *,
        method: Literal["pseudo-event", "delong", "bootstrap"] | None = None,
        resamples: int | None = None,
    ) -> Estimate:
        """The chance that an event outscores a non-event: (correct + tied / 2) / all pairs.

        Parameters
        ----------
        method
            Of the interval. The default, "pseudo-event", holds with few events. "delong" is the
            classical one (DeLong, DeLong and Clarke-Pearson 1988; with clusters, Obuchowski 1997),
            and "bootstrap" a seeded percentile interval.
        resamples
            The number of the bootstrap's draws.

        Returns
        -------
        Estimate
            Its ``se`` is DeLong's or Obuchowski's under every method.

        Examples
        --------
        >>> import scorecheck
        >>> scorecheck.evaluate([1, 0, 1, 0], [0.8, 0.6, 0.4, 0.2]).auc().value
        0.75
        """
        return self._estimate("auc", score, self._view.with_interval(method, resamples))

    def pairs(self, score: str | None = None) -> Pairs:
        """The event and non-event pairs in the ``correct`` order, ``tied`` and ``wrong``.

        Returns
        -------
        Pairs
        """
        return count_pairs(self._answer(self._view.tally(self._score(score))))

    def gini(self, score: str | None = None) -> Estimate:
        """2 AUC - 1, also called the accuracy ratio or Somers' D.

        Returns
        -------
        Estimate
        """
        return self._estimate("gini", score)

    def partial_auc(
        self, score: str | None = None, *, max_fpr: float | None = None, standardized: bool = False
    ) -> Estimate:
        """The area under the ROC curve up to a false positive rate (default 0.1).

        Parameters
        ----------
        standardized
            Put chance at 1/2 and a perfect score at 1 (McClish 1989).

        Returns
        -------
        Estimate
        """
        key = "partial_auc_standardized" if standardized else "partial_auc"
        return self._estimate(key, score, self._view.with_options(max_fpr=max_fpr))

    def average_precision(self, score: str | None = None) -> Estimate:
        """The mean, over events, of the precision at each event's score. Never interpolated.

        Returns
        -------
        Estimate
        """
        return self._estimate("average_precision", score)

    def ks(self, score: str | None = None) -> Estimate:
        """Kolmogorov and Smirnov's largest gap between recall and false positive rate.

        Returns
        -------
        Estimate
        """
        return self._estimate("ks", score)

    @for_each_score
    def roc_curve(self, score: str | None = None) -> "pl.DataFrame":
        """The ROC curve, at every distinct score.

        Returns
        -------
        polars.DataFrame
            ``threshold``, ``false_positive_rate`` and ``recall``. The first row flags nobody, and
            its threshold is null.
        """
        return self._curve(score, "false_positive_rate", "recall")

    @for_each_score
    def precision_recall_curve(self, score: str | None = None) -> "pl.DataFrame":
        """Precision against recall, at every distinct score.

        Returns
        -------
        polars.DataFrame
            ``threshold``, ``recall`` and ``precision``, in the rows of :meth:`roc_curve`.
        """
        return self._curve(score, "recall", "precision")

    @for_each_score
    def gain_curve(self, score: str | None = None) -> "pl.DataFrame":
        """The share of events caught against the share of rows flagged.

        Returns
        -------
        polars.DataFrame
            ``threshold``, ``flagged_share``, ``recall`` and ``lift``, which is their ratio.
        """
        return self._curve(score, "flagged_share", "recall", "lift")

    @for_each_score
    def roc_band(self, score: str | None = None) -> "pl.DataFrame":
        """Limits of the ROC curve. Each holds at its own rate, not all at once.

        Returns
        -------
        polars.DataFrame
            ``false_positive_rate``, and the ``recall`` there with its confidence limits ``low`` and
            ``high``. It has no rows unless there are both events and non-events.
        """
        name = self._score(score)
        if self._answer(self._view.absent_class()):
            return frame([], [each.name for each in fields(RocBand)])
        return of_arrays(vars(self._answer(curves.roc_band(self._view, name))))

    @for_each_score
    def score_distribution(self, score: str | None = None) -> "pl.DataFrame":
        """A histogram of the score among events and among non-events.

        Returns
        -------
        polars.DataFrame
            The ``events`` and ``nonevents`` in each bin, whose edges are the scores ``low`` and
            ``high``. The first and last rows also hold whatever lies beyond them.
        """
        found = self._answer(curves.distribution(self._view, self._score(score)))
        bins = {"low": found.edges[:-1], "high": found.edges[1:]}
        return of_arrays(bins | {"events": found.events, "nonevents": found.nonevents})

    def plot_roc(
        self, score: str | None = None, ax: "Axes | None" = None, *, log: bool = False
    ) -> "Axes":
        """The ROC curve with its pointwise band.

        Parameters
        ----------
        log
            Spread out the low false positive rates on a logarithmic axis.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return self._draw("ranking.roc_log" if log else "ranking.roc", score, ax)

    def plot_precision_recall(self, score: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Precision against recall.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return self._draw("ranking.precision_recall", score, ax)

    def plot_gain(self, score: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """The share of events caught against the share of rows flagged.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return self._draw("ranking.gain", score, ax)

    def plot_scores(self, score: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """One score's distribution among events and among non-events.

        Parameters
        ----------
        score
            The name of a score. It may be left out where there is only one.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return self._draw("ranking.distribution", self._score(score), ax)

    def _curve(self, score: str | None, *rates: str) -> "pl.DataFrame":
        name = self._score(score)
        curve = sweep(self._every_score(name))
        thresholds = self._threshold_column(name, curve.thresholds)
        return of_arrays({"threshold": thresholds} | {key: getattr(curve, key) for key in rates})

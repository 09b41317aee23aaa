"""An evaluation's methods about which rows to flag: by a threshold, or by a budget of alerts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from scorecheck.core.estimate import Estimate
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.errors import InputError
from scorecheck.evaluation.base import Questions, check_threshold, for_each_score
from scorecheck.evaluation.frames import cells, frame, of_arrays, with_limits
from scorecheck.measures.curves import ratio, sweep
from scorecheck.measures.measure import Subject, estimate
from scorecheck.options import AIMS
from scorecheck.questions.budgets.catch import catch, loss_rule
from scorecheck.questions.budgets.contents import budget_rule
from scorecheck.questions.budgets.shape import Budget, QueueComparison
from scorecheck.questions.comparison.scores import compare_queues
from scorecheck.questions.thresholds import confusion, net_benefit
from scorecheck.questions.thresholds.choice import confusion_of, search
from scorecheck.questions.thresholds.confusion import COST, cost_at
from scorecheck.questions.thresholds.optimism import optimism_of
from scorecheck.questions.thresholds.shape import Confusion, Optimism

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

Per = Literal["day", "week", "month"]


@dataclass(frozen=True)
class ChosenThreshold(Confusion, shown=("cost",)):
    """The ``Confusion`` at a threshold that was chosen on the same rows.

    Attributes
    ----------
    tied
        The thresholds that do equally well, if there are several.
    tie_at_limit
        The score whose rows did not fit in ``alerts_at_most``, and their number.
    cost
        None without costs.
    optimism
        The ``apparent`` performance, and that ``corrected`` for the choosing.
    approximate
        The reason, if not every threshold could be tried.
    """

    tied: tuple[float | None, ...]
    tie_at_limit: dict[str, float] | None
    cost: Estimate | None
    optimism: Optimism
    approximate: str | None


class DecisionQuestions(Questions):
    def at_threshold(self, threshold: float | None, score: str | None = None) -> Confusion:
        """The confusion matrix when rows with ``score >= threshold`` are flagged.

        Returns
        -------
        Confusion
            The counts, and an estimate of each measure of them, such as ``recall`` and ``f1``.

        Examples
        --------
        >>> import scorecheck
        >>> at = scorecheck.evaluate([1, 1, 0, 1, 0], [0.9, 0.8, 0.7, 0.4, 0.1]).at_threshold(0.7)
        >>> at.tp, at.fp, at.tn, at.fn
        (2, 1, 1, 1)
        """
        check_threshold(threshold)
        return self._answer(confusion.at_threshold(self._view, self._score(score), threshold))

    @for_each_score
    def threshold_table(self, score: str | None = None) -> "pl.DataFrame":
        """The confusion matrix at every distinct score, in a table as large as the data.

        Returns
        -------
        polars.DataFrame
            ``threshold``, ``tp``, ``fp``, ``tn``, ``fn``, ``recall``, ``specificity``,
            ``false_positive_rate``, ``precision``, ``negative_predictive_value`` and ``accuracy``.
            The first row flags nobody, and its threshold is null.

        Examples
        --------
        >>> import scorecheck
        >>> table = scorecheck.evaluate([0, 1, 0, 1], [1.0, 1.0, 0.5, 0.25]).threshold_table()
        >>> table.select("threshold", "tp", "fp").rows()
        [(None, 0, 0), (1.0, 1, 1), (0.5, 1, 2), (0.25, 2, 2)]
        """
        name = self._score(score)
        tally = self._every_score(name)
        curve = sweep(tally)
        tp, fp = curve.tp, curve.fp
        tn, fn = (np.append(0, np.cumsum(each))[::-1] for each in tally.sum_w)
        counts = {"tp": tp, "fp": fp, "tn": tn, "fn": fn}
        return of_arrays(
            {
                "threshold": self._threshold_column(name, curve.thresholds),
                **{k: v.astype(np.int64) if tally.whole else v for k, v in counts.items()},
                "recall": curve.recall,
                "specificity": ratio(tn, tn + fp),
                "false_positive_rate": curve.false_positive_rate,
                "precision": curve.precision,
                "negative_predictive_value": ratio(tn, tn + fn),
                "accuracy": ratio(tp + tn, (tp + tn) + (fp + fn)),
            }
        )

    def cost(self, threshold: float | None, score: str | None = None) -> Estimate:
        """The total cost at a threshold, at the costs given to ``evaluate``.

        Returns
        -------
        Estimate

        Examples
        --------
        >>> import scorecheck
        >>> priced = scorecheck.evaluate([1, 0, 1], [0.9, 0.7, 0.4], cost_fp=1, cost_fn=10)
        >>> priced.cost(0.5).value
        11.0
        """
        self._need_costs()
        check_threshold(threshold)
        return self._answer(estimate(self._view, COST, Subject(self._score(score), threshold)))

    def choose_threshold(
        self,
        score: str | None = None,
        *,
        cost_fp: float | None = None,
        cost_fn: float | None = None,
        cost_per_alert: float | None = None,
        loss_rate: float | None = None,
        recall_at_least: float | None = None,
        precision_at_least: float | None = None,
        fpr_at_most: float | None = None,
        alerts_at_most: int | None = None,
        guarantee_recall: float | None = None,
        guarantee_precision: float | None = None,
    ) -> ChosenThreshold:
        """The best of every observed score and flagging nobody, and what to expect on new rows.

        With costs it is the least of cost_fp FP + cost_per_alert (TP + FP) + cost_fn FN +
        loss_rate (value of the misses), within any limits. With limits alone it is the fewest
        alerts that reach a recall, or else the most events. With neither it is the greatest
        recall - false positive rate (Youden, 1950). Of tied thresholds, the fewest alerts win.

        Any argument replaces all those given to ``evaluate``. A target that cannot be met raises
        ``InputError``, which names the best that can.

        Parameters
        ----------
        cost_fp, cost_fn
            The cost of a false alarm, and of a miss.
        cost_per_alert
            The cost of working any alert.
        loss_rate
            The share of a missed event's ``value`` that is lost.
        recall_at_least, precision_at_least, fpr_at_most, alerts_at_most
            Limits that must hold on these rows.
        guarantee_recall, guarantee_precision
            A level that must hold on new rows, at the confidence level.

        Returns
        -------
        ChosenThreshold

        Examples
        --------
        >>> import scorecheck
        >>> bags = scorecheck.evaluate(
        ...     [1, 1, 1, 1, 0, 0, 0, 0], [0.95, 0.85, 0.6, 0.4, 0.7, 0.5, 0.3, 0.1]
        ... )
        >>> chosen = bags.choose_threshold(cost_fp=1, cost_fn=10)
        >>> chosen.threshold, chosen.cost.value
        (0.4, 2.0)
        """
        goal = {name: each for name, each in locals().items() if name in AIMS}
        view = self._view
        if any(each is not None for each in goal.values()):
            view = replace(view, options=replace(view.options, **goal))
        return self._answer(_choose(view, self._score(score)))

    @for_each_score
    def net_benefit(
        self, thresholds: float | Sequence[float] | None = None, score: str | None = None
    ) -> "pl.DataFrame":
        """The decision curve: TP / n - FP / n * t / (1 - t) (Vickers and Elkin, 2006).

        A score that is no probability is refused.

        Parameters
        ----------
        thresholds
            One or several, from 0 to below 1. By default they span ``decision_range``, or else suit
            the event rate, and include those given to ``evaluate``.

        Returns
        -------
        polars.DataFrame
            ``threshold``, ``probability``, ``flag_all``, and each of ``model``, ``standardized``
            (per event) and ``investigations_avoided`` (per row) with its ``_low`` and ``_high``.

        Examples
        --------
        >>> import scorecheck
        >>> found = scorecheck.evaluate([1, 0, 1, 0, 0], [1.0, 1.0, 0.5, 0.25, 0.0])
        >>> found.net_benefit([0, 0.5])["model"].to_list()
        [0.4, 0.2]
        """
        view, name = self._view, self._score(score)
        net_benefit.check(view, name)
        if thresholds is None:
            usable = [t for t in view.options.threshold if not net_benefit.out_of_range(view, t)]
            wanted = sorted({*usable, *self._answer(net_benefit.suitable_thresholds(view, name))})
        else:
            wanted = list(view.with_options(threshold=thresholds).options.threshold)
        net_benefit.check(view, name, wanted)
        curve = self._answer(net_benefit.decision_curve(view, name, wanted))
        estimates = with_limits("model", "standardized", "investigations_avoided")
        return frame(map(cells, curve), ["threshold", "probability", "flag_all", *estimates])

    def plot_cost(self, score: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Total cost against alerts, beside flagging nobody and everybody. Needs costs.

        Returns
        -------
        matplotlib.axes.Axes
        """
        self._need_costs()
        return self._draw("thresholds.cost", score, ax)

    def plot_cost_ratio(self, score: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """How the least-cost threshold moves with the cost of a miss. Needs costs.

        Returns
        -------
        matplotlib.axes.Axes
        """
        self._need_costs()
        return self._draw("thresholds.cost_ratio", score, ax)

    def plot_net_benefit(self, score: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """The decision curve with its intervals, beside flagging everybody and nobody.

        Returns
        -------
        matplotlib.axes.Axes
        """
        names = self._scores(score)
        if all(self._view.axis(each).not_probability for each in names):
            self.net_benefit(score=names[0])  # refuses, with the reason
        return self._draw("thresholds.net_benefit", score, ax)

    def at_budget(
        self,
        top: int | None = None,
        score: str | None = None,
        *,
        per: Per | None = None,
        by_expected_loss: bool = False,
    ) -> Budget:
        """What the ``top`` highest scores catch, overall or ``per`` period of ``time``.

        The catch is the sum of weight x event x the chance of being in the queue, which is 1 above
        the cutoff and places / rows within a tie at it. Intervals allow for the cutoff having been
        set by these rows.

        Parameters
        ----------
        by_expected_loss
            Rank by probability x ``value`` instead.

        Returns
        -------
        Budget

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> budget = evaluate([0, 1, 0, 1, 0], [0.9, 0.6, 0.6, 0.6, 0.1]).at_budget(2)
        >>> budget.threshold, round(budget.caught.value, 3), budget.tie.worst, budget.tie.best
        (0.9, 0.667, 0, 1)
        """
        view, name = self._view.with_options(top=top, per=per), self._score(score)
        rule = (loss_rule if by_expected_loss else budget_rule)(view, name)
        return self._answer(catch(view, rule))

    def compare_at_budget(
        self, score: str, baseline: str, top: int | None = None, *, per: Per | None = None
    ) -> QueueComparison:
        """The extra events and value that ``score`` catches with as many alerts as ``baseline``.

        Only the alerts on which the two queues differ count, so the interval is paired. The verdict
        is ``"cannot_tell"`` where events among unverified alerts could overturn it.

        Parameters
        ----------
        score
            The name of the challenger.

        Returns
        -------
        QueueComparison

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> scores = {"old": [4, 1, 3, 2], "new": [4, 3, 2, 1]}
        >>> found = evaluate([1, 1, 0, 0], scores).compare_at_budget("new", "old", top=2)
        >>> found.difference.value, found.overlap, found.verdict
        (1.0, 0.5, 'cannot_tell')
        """
        view = self._view.with_options(top=top, per=per)
        return self._answer(compare_queues(view, *self._two_scores(score, baseline)))

    def plot_budget(self, score: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the events caught against the number of alerts, up to twice ``top``.

        Returns
        -------
        matplotlib.axes.Axes
        """
        budget_rule(self._view, self._view.scores[0])
        return self._draw("budgets.catch", score, ax)


async def _choose(view: View, score: str) -> ChosenThreshold:
    found = await search(view, score)
    choice = found.choice
    if choice.reason:
        raise InputError(f"No threshold can be chosen for {score!r}: {choice.reason}.")
    at, cost, optimism = await gather(
        confusion_of(view, found),
        cost_at(view, score, choice.threshold),
        optimism_of(view, found),
    )
    return ChosenThreshold(
        **vars(at),
        tied=choice.tied,
        tie_at_limit=choice.tie_at_limit.to_dict() if choice.tie_at_limit else None,
        cost=cost,
        optimism=optimism,
        approximate=choice.approximate,
    )

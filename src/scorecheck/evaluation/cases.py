"""Questions about offenders in time."""

from typing import TYPE_CHECKING

from scorecheck.errors import InputError, spell_option
from scorecheck.evaluation.base import Questions, check_threshold
from scorecheck.questions.budgets.rules import AlertRule
from scorecheck.questions.cases.first_catch import first_catch, rules_to_follow
from scorecheck.questions.cases.shape import FirstCatch

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class CaseQuestions(Questions):
    def first_catch(self, threshold: float | None = None, score: str | None = None) -> FirstCatch:
        """How many offenders get an alert at or after their first event, how soon, and what is lost
        before it.

        Parameters
        ----------
        threshold
            By default it follows the first rule of the report.

        Returns
        -------
        FirstCatch

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> days = ["2025-01-01", "2025-01-04", "2025-01-02", "2025-01-02"]
        >>> cards = evaluate([1, 1, 1, 0], [0.2, 0.9, 0.3, 0.1], case=list("aabc"), time=days)
        >>> found = cards.first_catch(0.5)
        >>> found.offenders, found.caught.value, found.median_days, found.events_before
        (2, 0.5, 3.0, 2)
        """
        self._need_offenders()
        check_threshold(threshold)
        name, rules = self._score(score), [AlertRule("given", threshold)]
        if threshold is None and not (rules := self._answer(rules_to_follow(self._view, name))):
            raise InputError(f"No threshold can be chosen for {name!r}, so give one.")
        return self._answer(first_catch(self._view, name, rules[0]))

    def plot_first_catch(self, score: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the share of offenders caught against the days since their first event.

        Returns
        -------
        matplotlib.axes.Axes
        """
        self._need_offenders()
        return self._draw("cases.first_catch", score, ax)

    def _need_offenders(self) -> None:
        if not (self._view.options.case and self._view.options.time):
            raise InputError(
                f"Following offenders needs their ids and the times of their rows: "
                f"{spell_option('case')} and {spell_option('time')}."
            )

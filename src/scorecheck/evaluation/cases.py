"""Questions about offenders in time."""

from typing import TYPE_CHECKING

from scorecheck.errors import InputError, spell_option
from scorecheck.evaluation.base import Questions, check_threshold
from scorecheck.questions.cases.first_catch import first_catch
from scorecheck.questions.cases.shape import FirstCatch
from scorecheck.questions.policies.followed import Followed, leading_policy

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class CaseQuestions(Questions):
    def first_catch(self, threshold: float | None = None, score: str | None = None) -> FirstCatch:
        """How many offenders get an alert at or after their first event, how soon, and what is lost
        before it.

        Parameters
        ----------
        threshold
            By default it follows the policy in force, or else the first that was given.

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
        name = self._score(score)
        under: Followed | None = Followed.at("given", name, threshold)
        if threshold is None:
            under = self._answer(leading_policy(self._view, name))
        if under is None:
            raise InputError(f"No threshold can be chosen for {name!r}, so give one.")
        return self._answer(first_catch(self._view, under))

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

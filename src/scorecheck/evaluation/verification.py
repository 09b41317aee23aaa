"""An evaluation's methods about labels that nobody verified, and the worklists that settle them."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from scorecheck.errors import InputError
from scorecheck.evaluation.base import Questions
from scorecheck.evaluation.worklist_file import OUTCOME, PROBABILITY, QUEUES, ROW, read_returned
from scorecheck.measures.shape import Comparison
from scorecheck.options.checks import check_choice
from scorecheck.questions.budgets.gain import judged
from scorecheck.questions.comparison import worklist
from scorecheck.questions.comparison.dispute import rivals
from scorecheck.questions.comparison.outcomes import settled, settled_saving
from scorecheck.questions.policies.lead import IN_EVENTS, money_or_events
from scorecheck.questions.verification.audit import audit
from scorecheck.questions.verification.shape import Audit

if TYPE_CHECKING:
    import polars as pl

TODAY = "today's rules"


class VerificationQuestions(Questions):
    def missed_events(self) -> Audit:
        """The events that investigations missed, and their true recall, from the random ``audit``.

        With x events confirmed at the sampling rate f, the estimate is x / f. Its exact limits are
        the totals M for which x is not in a tail of Binomial(M, f), and are never below x.

        Returns
        -------
        Audit

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> found = evaluate(
        ...     [1, 1, 0, 0, None, None], [6, 5, 4, 3, 2, 1],
        ...     audit=[0, 1, 1, 0, 0, 0], unlabeled="negative",
        ... ).missed_events()
        >>> found.rate, found.missed.value, found.missed.low, found.missed.high
        (0.5, 2.0, 1.0, 3.0)
        """
        return self._answer(audit(self._view))

    def worklist(self, budget: int) -> "pl.DataFrame":
        """A random sample of at most ``budget`` unverified rows on which the queues disagree.

        Parameters
        ----------
        budget
            The most rows that can be investigated.

        Returns
        -------
        polars.DataFrame
            The columns are ``worklist_row`` (the position in the data, from 0),
            ``worklist_probability`` (the chance with which it was drawn), ``worklist_queues`` (the
            scores that raise it) and an empty ``worklist_outcome``, to be filled with 1 or 0 for
            :meth:`compare_with_worklist`. The queues hold ``top`` alerts, or else as many as were
            investigated. With ``current``, today's rules are set against the policy in force or,
            if that uses no score, against as many alerts by the best score.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> scores = {"old": [4, 3, 2, 1], "new": [4, 1, 3, 2]}
        >>> evaluation = evaluate([1, 0, None, None], scores, unlabeled="negative", top=2)
        >>> evaluation.worklist(10).rows()
        [(2, 1.0, 'new', None)]
        """
        import polars as pl

        rows, probabilities = self._answer(worklist.worklist(self._view, budget))
        names = np.array(self._contenders(), dtype=object)
        return pl.DataFrame(
            {
                ROW: rows.position,
                PROBABILITY: probabilities,
                QUEUES: [", ".join(names[each > 0]) for each in rows.membership.T],
            }
        ).with_columns(pl.lit(None, pl.Int8).alias(OUTCOME))

    def _contenders(self) -> list[str]:
        if not self._view.options.current:
            return self._view.scores
        return [str(self._answer(rivals(self._view))[0].score), TODAY]

    def compare_with_worklist(
        self,
        returned: Any,
        score: str | None = None,
        baseline: str | None = None,
        *,
        measure: Literal["events", "saving"] = "events",
    ) -> Comparison:
        """The extra events or the saving of ``score``, free of the bias of unverified labels.

        The estimate is the recorded difference plus each outcome over its probability, counted for
        the queue that holds it (Horvitz and Thompson, 1952).

        Parameters
        ----------
        returned
            This evaluation's whole worklist with its outcomes, as a table or a path.
        score
            The challenger. Leave it out with ``current``: the worklist was drawn for one policy
            and today's rules.
        baseline
            Its rival, likewise.
        measure
            ``"saving"`` is in money, and needs costs.

        Returns
        -------
        Comparison

        Examples
        --------
        >>> import polars as pl
        >>> from scorecheck import evaluate
        >>> scores = {"old": [4, 3, 2, 1], "new": [4, 1, 3, 2]}
        >>> evaluation = evaluate([1, 0, None, None], scores, unlabeled="negative", top=2)
        >>> returned = evaluation.worklist(10).with_columns(worklist_outcome=pl.lit(1))
        >>> evaluation.compare_with_worklist(returned, "new", "old").difference.value
        1.0
        """
        view, names = self._view, self._contenders()
        check_choice("measure", measure, ("events", "saving"))
        if measure == "saving":
            self._need_costs()
        if view.options.current:
            if score or baseline:
                raise InputError(
                    "This worklist sets one policy against today's rules. Name no score."
                )
            score, baseline = names
        elif score is None or baseline is None:
            raise InputError("Name the two scores to compare, as score and baseline.")
        else:
            score, baseline = self._two_scores(score, baseline)
        outcomes = read_returned(returned, view.options.encoding)
        if measure == "events" and not view.options.current:
            return judged(
                score, baseline, "top", *self._answer(settled(view, outcomes, score, baseline))
            )
        costs = money_or_events(view) if measure == "saving" else IN_EVENTS
        found = settled_saving(view, outcomes, names.index(score), names.index(baseline), costs)
        return judged(score, baseline, measure, self._answer(found), 0.0)

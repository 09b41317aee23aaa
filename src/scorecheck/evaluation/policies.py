"""An evaluation's table of the policies that it priced."""

from typing import TYPE_CHECKING

from scorecheck.errors import InputError, spell_option
from scorecheck.evaluation.base import Questions
from scorecheck.evaluation.frames import cells, frame, with_limits
from scorecheck.questions.comparison.rules import worth_of_rules
from scorecheck.questions.verification.hidden import with_ranges

if TYPE_CHECKING:
    import polars as pl

_MARKS = dict.fromkeys(("in_force", "advised", "given", "within_limits"), bool)


class PolicyTable(Questions):
    def policies(self) -> "pl.DataFrame":
        """Every candidate policy, priced at the costs and limits given to ``evaluate``.

        ``alerts`` and ``caught`` are counted on these rows. The estimates are what to expect on as
        many new rows, and allow for the choice of score and cut. Without costs, ``saving`` is in
        alerts under a floor on recall, and otherwise in events.

        Returns
        -------
        polars.DataFrame
            ``kind``, ``score``, ``threshold``; ``value_column``, which names the amounts that it
            weighs; ``by``, ``alerts``, ``caught``; each of ``recall``, ``precision``, ``cost`` and
            ``saving`` with its ``_low`` and ``_high``; ``against``, ``verdict``, ``in_force``,
            ``advised``, ``given``, ``within_limits`` and ``since``.

        Examples
        --------
        >>> import scorecheck
        >>> found = scorecheck.evaluate([1, 0, 1, 0], [0.9, 0.7, 0.4, 0.1], cost_fp=1, cost_fn=10)
        >>> found.policies().select("kind", "alerts", "in_force").rows()
        [('nobody', 0.0, False), ('everybody', 4.0, False), ('threshold', 3.0, True)]
        """
        columns = ["kind", "score", "threshold", "value_column", "by", "alerts", "caught"]
        columns += with_limits("recall", "precision", "cost", "saving")
        columns += ["against", "verdict", *_MARKS, "since"]
        found = self._answer(with_ranges(self._view))
        rows = (cells(each) | {"value_column": each.value} for each in found)
        return frame(rows, columns, value_column=str, by=str, since=str, **_MARKS)

    def rules(self) -> "pl.DataFrame":
        """What each rule in ``current`` adds to the other rules and to the policy in force.

        If that policy uses a score, a last row gives what it adds to all the rules.

        Returns
        -------
        polars.DataFrame
            ``rule`` or ``score``; its own ``alerts`` and the events ``caught``; ``added_alerts``;
            each of ``added_events``, ``added_value`` and ``saving`` with its ``_low`` and
            ``_high``; and the saving's ``verdict``.

        Examples
        --------
        >>> import scorecheck
        >>> today = {"large": [1, 1, 0, 0], "abroad": [0, 1, 1, 0]}
        >>> found = scorecheck.evaluate([1, 0, 0, 1], [4, 3, 2, 1], current=today)
        >>> found.rules().select("rule", "added_alerts", "added_events").rows()
        [('large', 1.0, 1.0), ('abroad', 1.0, 0.0)]
        """
        if not self._view.options.current:
            raise InputError(f"Say what is flagged today, with {spell_option('current')}.")
        columns = ["rule", "score", "alerts", "caught", "added_alerts"]
        columns += [*with_limits("added_events", "added_value", "saving"), "verdict"]
        return frame(map(cells, self._answer(worth_of_rules(self._view))), columns)

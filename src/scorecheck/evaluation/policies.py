"""An evaluation's table of the policies that it priced."""

from typing import TYPE_CHECKING

from scorecheck.evaluation.base import Questions
from scorecheck.evaluation.frames import cells, frame, with_limits
from scorecheck.questions.policies.summary import priced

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
            ``kind``, ``score``, ``threshold``, ``value``, ``by``, ``alerts``, ``caught``; each of
            ``recall``, ``precision``, ``cost`` and ``saving`` with its ``_low`` and ``_high``;
            ``against``, ``verdict``, ``in_force``, ``advised``, ``given``, ``within_limits`` and
            ``since``.

        Examples
        --------
        >>> import scorecheck
        >>> found = scorecheck.evaluate([1, 0, 1, 0], [0.9, 0.7, 0.4, 0.1], cost_fp=1, cost_fn=10)
        >>> found.policies().select("kind", "alerts", "in_force").rows()
        [('nobody', 0.0, False), ('everybody', 4.0, False), ('threshold', 3.0, True)]
        """
        columns = ["kind", "score", "threshold", "value", "by", "alerts", "caught"]
        columns += with_limits("recall", "precision", "cost", "saving")
        columns += ["against", "verdict", *_MARKS, "since"]
        rows = (cells(each.price) for each in self._answer(priced(self._view)))
        return frame(rows, columns, value=str, by=str, since=str, **_MARKS)

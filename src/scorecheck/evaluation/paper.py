"""An evaluation's table for a paper."""

from typing import TYPE_CHECKING

from scorecheck.evaluation.base import Questions
from scorecheck.evaluation.frames import frame

if TYPE_CHECKING:
    import polars as pl


class PaperTable(Questions):
    def paper_table(self) -> "pl.DataFrame":
        """The table of performance that a paper reports, as the Word file has it.

        Its rows are the AUC, observed over expected, the calibration intercept and slope, the ICI,
        the Brier score, and net benefit at each ``threshold``, or else at the ends of
        ``decision_range``. For the same figures as numbers, use ``measures``.

        Returns
        -------
        polars.DataFrame
            ``measure``, and a column for each score, of text such as "0.812 (0.740 to 0.871)".

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> risks = {"old": [0.6, 0.4, 0.3, 0.2], "new": [0.7, 0.2, 0.6, 0.1]}
        >>> table = evaluate([1, 0, 1, 0], risks, threshold=0.25).paper_table()
        >>> table.columns, table["measure"][-1]
        (['measure', 'old', 'new'], 'Net benefit at 0.25')
        """
        from scorecheck.report.paper.words import table

        columns = ["measure", *self._view.scores]
        while columns.count(columns[0]) > 1:
            columns[0] += "_"
        rows = (dict(zip(columns, row, strict=True)) for row in table(self._summary).rows)
        return frame(rows, columns, **dict.fromkeys(columns, str))

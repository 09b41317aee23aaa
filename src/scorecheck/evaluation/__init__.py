"""``evaluate`` and the evaluation that it returns."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from scorecheck.engine.dataset import Dataset
from scorecheck.engine.view import View
from scorecheck.errors import InputError
from scorecheck.evaluation.arguments import (
    UNNAMED,
    Arguments,
    OnlyScore,
    name_arrays,
    with_every_option,
)
from scorecheck.evaluation.calibration import CalibrationQuestions, RecalibrationQuestions
from scorecheck.evaluation.cases import CaseQuestions
from scorecheck.evaluation.decisions import DecisionQuestions
from scorecheck.evaluation.earlier import open_earlier
from scorecheck.evaluation.grades import GradeQuestions
from scorecheck.evaluation.groups import GroupQuestions
from scorecheck.evaluation.measures import MeasureQuestions
from scorecheck.evaluation.periods import PeriodQuestions
from scorecheck.evaluation.ranking import RankingQuestions
from scorecheck.evaluation.verification import VerificationQuestions
from scorecheck.options import make_options
from scorecheck.options.checks import as_tuple
from scorecheck.options.command import flags_of, report_command
from scorecheck.reduce.layout import Layout
from scorecheck.report.finding import Finding
from scorecheck.sources import fetched, files_of, open_source
from scorecheck.summary.gates import require
from scorecheck.system.output import saved_text


class Evaluation(
    MeasureQuestions,
    RankingQuestions,
    CalibrationQuestions,
    RecalibrationQuestions,
    GradeQuestions,
    DecisionQuestions,
    GroupQuestions,
    PeriodQuestions,
    VerificationQuestions,
    CaseQuestions,
):
    """Checked data that answers questions. Each reads the rows only for what is not yet known.

    Make one with :func:`evaluate`. ``score`` may be left out of any method when there is one.
    """

    def to_dict(self) -> dict[str, Any]:
        """The whole report as strict JSON values."""
        whole = self._summary.to_dict()
        if self._alias:
            parts = [whole, *whole["periods"].values()]
            parts += [each for groups in whole["groups"].values() for each in groups.values()]
            for part in parts:
                part["scores"] = OnlyScore(part["scores"])
        return whole

    def to_metrics(self) -> dict[str, float]:
        """The figures under flat, stable names, for MLflow or another tracker.

        What is undefined or infinite is left out.

        >>> from scorecheck import evaluate
        >>> metrics = evaluate([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], threshold=0.5).to_metrics()
        >>> metrics["score.auc"], metrics["score.given.recall"], "score.auc.low" in metrics
        (0.75, 0.5, True)
        """
        from scorecheck.summary.tracking import flat_metrics

        return flat_metrics(self._summary.to_dict())

    @property
    def findings(self) -> list[Finding]:
        """What should worry a reviewer, the gravest first."""
        return [Finding(**vars(each)) for each in self._summary.findings]

    def require(self, *conditions: str) -> None:
        """Raise ``GateFailed``, which names each failure, unless all the conditions hold.

        >>> from scorecheck import evaluate
        >>> evaluate([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1]).require("auc >= 0.8")
        Traceback (most recent call last):
        scorecheck.errors.GateFailed: auc >= 0.8: auc of score is 0.75
        """
        require(self._summary.to_dict(), conditions)

    def to_html(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        command: str | None = None,
        note: str | None = None,
    ) -> str:
        """The whole report as one offline page, which is also written to ``path`` if given.

        ``command`` is recorded among the methods, in place of the one that repeats a run on files.
        ``note`` is a line under the title.

        >>> from scorecheck import evaluate
        >>> evaluate([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1]).to_html()[:15]
        '<!DOCTYPE html>'
        """
        from scorecheck.report.page import page

        def make() -> str:
            recorded = command or report_command(self._flags, self._summary.to_dict())
            return page(self._summary, command=recorded, note=note)

        return saved_text(make, path, self._inputs)

    def save_figures(
        self, folder: str | os.PathLike[str], format: Literal["png", "svg", "pdf"] = "png"
    ) -> list[Path]:
        """Save each chart of the report in ``folder``, made if need be, and return the paths."""
        from scorecheck.report.figures import save_figures

        return save_figures(self._summary, Path(folder), format, self._inputs)

    def save_tables(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Save each table as CSV in ``folder``, made if need be, and return the paths.

        Numbers are at full precision, and columns are named for the JSON's keys. Text that a
        spreadsheet would run as a formula gets an apostrophe before it.
        """
        from scorecheck.report.tables import save_tables

        return save_tables(self._summary.to_dict(), Path(folder), self._inputs)

    def __repr__(self) -> str:
        """Reads no rows, so that a debugger or a log does not start the whole report."""
        label = self._whole.dataset.layout.label
        return f"<Evaluation of {', '.join(map(repr, self._view.scores))} against {label!r}>"

    def __str__(self) -> str:
        """The findings and plain answers."""
        from scorecheck.report.terminal import overview_text

        return overview_text(self._summary)

    def _repr_html_(self) -> str:
        from scorecheck.report.page import notebook

        return notebook(self._summary)


@with_every_option(Arguments)
def evaluate(label: Any, score: Any, *, data: Any = None, **options: Any) -> Evaluation:
    """Check outcomes and scores, and return an evaluation that answers questions about them.

    With ``data`` (a path or glob, a database with ``query``, a mapping of arrays, or a pandas,
    Polars, Arrow, DuckDB, Dask or Spark table), ``label`` names a column and ``score`` one or
    several; the first is the baseline of comparisons. Without it they are arrays, several scores
    are a frame or a mapping of names to arrays, and options such as ``weight`` are arrays too.

    The options, listed below, are the flags of ``scorecheck report`` with underscores.

    >>> evaluate([1, 1, 0, 1, 0], [0.9, 0.8, 0.7, 0.4, 0.1]).auc().value
    0.8333333333333334
    """
    is_lone_array = data is None and not isinstance(score, Mapping)
    if data is None:
        label, score, data = name_arrays(label, score, options)
    names = as_tuple(score)
    if not names or not all(isinstance(each, str) for each in (label, *names)):
        raise InputError("With data=, label is a column's name, and score is one name or several.")
    if repeated := [name for name in names if names.count(name) > 1 or name == label]:
        raise InputError(f"{repeated[0]!r} is given twice among the label and the scores.")
    checked = make_options(options)
    layout = Layout(label, names, checked)
    reading = replace(checked, batch_rows=checked.rows_at_once)
    rows = fetched(data, checked)
    dataset = Dataset(open_source(rows, layout.fields, reading), layout)
    dataset.check_time_zone()
    alias = UNNAMED if is_lone_array and len(names) == 1 and UNNAMED not in names else None
    view = View(dataset, checked)
    earlier, inputs = open_earlier(view), (checked.join, checked.reference, checked.previous)
    flags = flags_of(data, {"label": label, "score": names}, checked)
    return Evaluation(view, files_of(data, rows, *inputs), alias, earlier, flags)

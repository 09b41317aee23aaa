"""The methods for the whole report, which are the same for one event and for several classes."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from inspect import isfunction
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from scorecheck.core.answer import Answer
from scorecheck.engine.backlog import Backlog
from scorecheck.engine.planner import Plan
from scorecheck.engine.view import View
from scorecheck.evaluation.documenting import add_shared_parameters
from scorecheck.options.command import report_command
from scorecheck.report.finding import Finding
from scorecheck.summary.gate_names import words_in
from scorecheck.summary.gates import require
from scorecheck.system.output import is_workbook, save, saved_text

if TYPE_CHECKING:
    from scorecheck.questions.classes.shape import ClassSummary
    from scorecheck.questions.shape import Summary

T = TypeVar("T")


class Reporting(ABC):
    _whole: View
    _inputs: list[Path]  # the files that were read, which no output may replace
    _flags: Mapping[str, Any] | None  # of the command that repeats it, if one can

    @property
    @abstractmethod
    def _summary(self) -> "Summary | ClassSummary": ...

    def __init_subclass__(cls) -> None:
        for name, member in vars(cls).items():
            if isfunction(member) and not name.startswith("_"):
                add_shared_parameters(member)

    @cached_property
    def _backlog(self) -> Backlog:
        options = self._whole.options
        return Backlog(self._whole.dataset.planner, *words_in([*options.require, *options.warn]))

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the rows, and makes its own summary."""
        return {k: each for k, each in vars(self).items() if k not in ("_summary", "_backlog")}

    def _answer(self, plan: Plan[T]) -> T:
        return self._whole.dataset.planner.answer(plan)

    def to_dict(self) -> dict[str, Any]:
        """The whole report as strict JSON values.

        Returns
        -------
        dict
            What ``--json`` writes.
        """
        self._backlog.want_all()
        return self._summary.to_dict()

    def to_metrics(self) -> dict[str, float]:
        """The figures under flat, stable names, for MLflow or another tracker.

        Returns
        -------
        dict
            A number under each name, without what is undefined or infinite. A class's names start
            with ``classes.NAME``.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> metrics = evaluate([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], threshold=0.5).to_metrics()
        >>> metrics["score.auc"], metrics["score.given.recall"], "score.auc.low" in metrics
        (0.75, 0.5, True)
        """
        from scorecheck.summary.tracking import OF_PARTS, flat_metrics

        self._backlog.want(*OF_PARTS)
        return flat_metrics(self._summary)

    @property
    def answers(self) -> list[Answer]:
        """The report's first screen.

        Returns
        -------
        list of Answer
            One for each question that was asked, in the order shown.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> [each.topic for each in evaluate([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1]).answers]
        ['model', 'calibration', 'policy']
        """
        return list(self._summary.answers)

    @property
    def findings(self) -> list[Finding]:
        """What should worry a reviewer, the gravest first.

        Returns
        -------
        list of Finding
            Of several classes, those that stand after allowing for their number.
        """
        return [Finding(**vars(each)) for each in self._summary.findings]

    def require(self, *conditions: str) -> None:
        """Raise ``GateFailed``, which names each failure, unless all the conditions hold.

        Parameters
        ----------
        *conditions
            Each a figure, a comparison and a bound, such as ``"auc.low >= 0.75"``. Of several
            classes, that must hold in every one, unless it is ``"macro.auc.low >= 0.75"`` or
            ``"classes.spam.auc.low >= 0.75"``.

        Returns
        -------
        None

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> evaluate([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1]).require("auc >= 0.8")
        Traceback (most recent call last):
        scorecheck.errors.GateFailed: auc >= 0.8: auc of score is 0.75
        """
        self._backlog.want(*words_in(conditions))
        require(self._summary, conditions)

    def to_html(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        command: str | None = None,
        note: str | None = None,
    ) -> str:
        """The whole report as one offline page.

        Parameters
        ----------
        path
            A file to write it to.
        command
            Recorded among the methods, in place of the one that repeats a run on files.
        note
            A line under the title.

        Returns
        -------
        str
            The page.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> evaluate([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1]).to_html()[:15]
        '<!DOCTYPE html>'
        """
        from scorecheck.report.page import page

        def make() -> str:
            typed, cores = command or self._command(), self._whole.options.thread_count
            return page(self._summary, command=typed, note=note, cores=cores)

        return saved_text(make, path, self._inputs)

    def to_docx(
        self, path: str | os.PathLike[str], *, command: str | None = None, note: str | None = None
    ) -> Path:
        """The whole report as a Word file, with a cover and lines to sign.

        Parameters
        ----------
        path
            The file to write.
        command
            Recorded among the methods, in place of the one that repeats a run on files.
        note
            A line under the title.

        Returns
        -------
        pathlib.Path
            The file that was written.
        """
        from scorecheck.report.word import word_file

        def make() -> bytes:
            return word_file(self._summary, command=command or self._command(), note=note)

        return save(make, path, "a Word file", self._inputs)

    def to_markdown(
        self, path: str | os.PathLike[str] | None = None, *, note: str | None = None
    ) -> str:
        """The limits, answers, findings and main tables, short enough for a pull request.

        Parameters
        ----------
        path
            A file to write it to.
        note
            A line above the answers.

        Returns
        -------
        str
            The Markdown.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> review = evaluate([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], about={"title": "Week 1"})
        >>> review.to_markdown().splitlines()[0]
        '# Week 1'
        """
        from scorecheck.report.markdown import markdown

        return saved_text(
            lambda: markdown(self._summary, note=note), path, self._inputs, "Markdown"
        )

    def _command(self) -> str | None:
        return report_command(self._flags, self._summary)

    def save_figures(
        self, folder: str | os.PathLike[str], format: Literal["png", "svg", "pdf"] = "png"
    ) -> list[Path]:
        """Save each chart of the report.

        Parameters
        ----------
        folder
            Made if need be.
        format
            "png", "svg" or "pdf".

        Returns
        -------
        list of pathlib.Path
            The files that were written.
        """
        from scorecheck.report.figures import save_figures

        return save_figures(self._summary, Path(folder), format, self._inputs)

    def save_tables(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Save each table as CSV, or all as one Excel workbook.

        Numbers are at full precision, and columns are named for the JSON's keys. Text that a
        spreadsheet would run as a formula stays text: in CSV, by an apostrophe before it.

        Parameters
        ----------
        folder
            Made if need be. A name that ends in .xlsx is the workbook's.

        Returns
        -------
        list of pathlib.Path
            The files that were written.
        """
        from scorecheck.report.tables import save_tables

        self._backlog.want_all()
        if is_workbook(folder):
            from scorecheck.report.workbook import workbook

            return [save(lambda: workbook(self._summary), folder, "a workbook", self._inputs)]
        return save_tables(self._summary, Path(folder), self._inputs)

    def __str__(self) -> str:
        """The findings and plain answers."""
        from scorecheck.report.terminal import overview_text

        return overview_text(self._summary)

    def _repr_html_(self) -> str:
        from scorecheck.report.page import notebook

        return notebook(self._summary)

"""``evaluate`` and the evaluation that it returns."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from scorecheck.engine.dataset import Dataset
from scorecheck.engine.view import View
from scorecheck.errors import InputError
from scorecheck.evaluation.arguments import Arguments, name_arrays, with_every_option
from scorecheck.evaluation.calibration import CalibrationQuestions, RecalibrationQuestions
from scorecheck.evaluation.cases import CaseQuestions
from scorecheck.evaluation.decisions import DecisionQuestions
from scorecheck.evaluation.earlier import open_earlier
from scorecheck.evaluation.grades import GradeQuestions
from scorecheck.evaluation.groups import GroupQuestions
from scorecheck.evaluation.measure_table import MeasureTable
from scorecheck.evaluation.measures import MeasureQuestions
from scorecheck.evaluation.new_rows import check_score, options_to_judge, scores_to_judge
from scorecheck.evaluation.paper import PaperTable
from scorecheck.evaluation.periods import PeriodQuestions
from scorecheck.evaluation.policies import PolicyTable
from scorecheck.evaluation.policy import PolicyQuestions, loaded
from scorecheck.evaluation.ranking import RankingQuestions
from scorecheck.evaluation.verification import VerificationQuestions
from scorecheck.options import INPUTS, make_options
from scorecheck.options.checks import as_tuple
from scorecheck.options.command import flags_of
from scorecheck.reduce.layout import Layout
from scorecheck.sources import fetched, files_of, open_source


class Evaluation(
    MeasureTable,
    PaperTable,
    MeasureQuestions,
    RankingQuestions,
    CalibrationQuestions,
    RecalibrationQuestions,
    GradeQuestions,
    DecisionQuestions,
    PolicyTable,
    PolicyQuestions,
    GroupQuestions,
    PeriodQuestions,
    VerificationQuestions,
    CaseQuestions,
):
    """Checked data that answers questions. Each reads the rows only for what is not yet known.

    Make one with :func:`evaluate`. Ask :meth:`measure` for a number, :meth:`compare` for a
    difference, and :meth:`measures` for a table.

    Where there are several scores, a number needs ``score``, and a table or a chart covers all
    without it. What is undefined is NaN with a ``reason`` in an estimate, and null in a table.
    """

    def __repr__(self) -> str:
        """Reads no rows, so that a debugger or a log does not start the whole report."""
        label = self._whole.dataset.layout.label
        return f"<Evaluation of {', '.join(map(repr, self._view.scores))} against {label!r}>"


@with_every_option(Arguments)
def evaluate(label: Any, score: Any = None, *, data: Any = None, **options: Any) -> Evaluation:
    """Check outcomes and scores, and return an evaluation that answers questions about them.

    The options, listed below, are the flags of ``scorecheck report`` with underscores.

    Parameters
    ----------
    label
        The outcomes: an array or, with ``data``, a column's name.
    score
        An array, or for several a frame or a mapping of names to arrays. With ``data``, one
        column's name or several. The first is the baseline of comparisons. A ``policy`` brings
        its own.
    data
        A path or glob, a database with ``query``, a mapping of arrays, or a pandas, Polars, Arrow,
        DuckDB, Dask or Spark table. Without it, options such as ``weight`` are arrays.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> evaluate([1, 1, 0, 1, 0], [0.9, 0.8, 0.7, 0.4, 0.1]).auc().value
    0.8333333333333334
    """
    if saved := loaded(options.get("policy")):
        if data is None:
            raise InputError("A policy names its columns, so it needs a table in data=.")
        options = options_to_judge(saved.policy, options) | {"policy": saved}
    elif score is None:
        raise InputError("Give the scores, as an array or with data= as a column's name.")
    if data is None:
        label, score, data = name_arrays(label, score, options)
    names = scores_to_judge(saved.policy, as_tuple(score)) if saved else as_tuple(score)
    if not names or not all(isinstance(each, str) for each in (label, *names)):
        raise InputError("With data=, label is a column's name, and score is one name or several.")
    if repeated := [name for name in names if names.count(name) > 1 or name == label]:
        raise InputError(f"{repeated[0]!r} is given twice among the label and the scores.")
    checked = make_options(options)
    whole, inputs = open_rows(data, Layout(label, names, checked))
    if saved:
        check_score(saved.policy, whole)
    flags = flags_of(data, {"label": label, "score": names}, checked)
    return Evaluation(whole, inputs, open_earlier(whole, [whole])[0], flags, is_gated=True)


def open_rows(data: Any, layout: Layout) -> tuple[View, list[Path]]:
    """The checked rows, and the files that the evaluation reads."""
    options = layout.options
    reading = replace(options, batch_rows=options.rows_at_once)
    rows = fetched(data, options)
    dataset = Dataset.opened(partial(open_source, rows, options=reading), layout)
    dataset.check_time_zone()
    inputs = files_of(data, rows, *(getattr(options, each) for each in INPUTS))
    return View(dataset, options), inputs

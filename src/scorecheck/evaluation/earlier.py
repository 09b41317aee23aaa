"""Opening the earlier samples that the options name."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, TypeAlias, cast

from scorecheck.engine.classes import ClassDataset
from scorecheck.engine.dataset import Dataset
from scorecheck.engine.planner import gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.errors import InputError, spell_option
from scorecheck.evaluation.new_rows import options_to_flag
from scorecheck.evaluation.saved_results import open_results
from scorecheck.options import OPTIONS, Options
from scorecheck.options.horizons import HorizonOptions
from scorecheck.options.policy import LoadedPolicy
from scorecheck.options.selection import as_given
from scorecheck.questions.budgets.scaling import BudgetRows, rows_per_budget
from scorecheck.questions.earlier.history import DAMAGED_HISTORY, comparable_points
from scorecheck.questions.earlier.sample import Earlier, from_rows
from scorecheck.questions.earlier.saved import from_saved, refusing_damage
from scorecheck.questions.migration.summary import migration
from scorecheck.questions.periods.maturity import judged_rows
from scorecheck.questions.policies.followed import is_advised
from scorecheck.questions.policies.in_force import in_force
from scorecheck.reduce.batch import Field
from scorecheck.reduce.layout import Layout
from scorecheck.sources import fetched, files_of, open_source
from scorecheck.sources.databases import database_kind
from scorecheck.sources.unlabeled import WithoutEvents, holds_any


@dataclass(frozen=True)
class Reference:
    """Checked at once, and measured when a comparison is asked for."""

    name: str
    view: View
    labeled: bool
    later: View
    later_rows: BudgetRows
    inputs: list[Path]  # its files, or those that a query read for it


Opened: TypeAlias = dict[str, Reference | Earlier]


def open_earlier(whole: View, views: Sequence[View]) -> list[Opened]:
    """The earlier samples of each of ``views``: those of the classes, or else ``whole`` alone."""
    options, answer = whole.options, whole.dataset.planner.answer
    found: list[Opened] = [{} for _ in views]
    if options.reference is None and options.previous is None:
        return found
    judged = answer(gather_all(map(judged_rows, views)))
    sizes = answer(gather_all(map(rows_per_budget, judged)))
    if options.reference is not None:
        name = str(options.reference)
        with _naming(name):
            data = _fetched(options)
            dataset, labeled = _open(data, whole.dataset)
        parts: list[Dataset] = [ClassDataset(dataset, each) for each in dataset.layout.classes]
        for own, part, rows in zip(found, parts or [dataset], sizes, strict=True):
            view = View(part, part.layout.options)
            own["reference"] = Reference(name, view, labeled, whole, rows, files_of(data))
    if options.previous is not None:
        classes = [each.name for each in whole.dataset.layout.classes]
        name, results, histories = open_results(options.previous, classes)
        for own, saved, runs, view, rows in zip(
            found, results, histories, judged, sizes, strict=True
        ):
            policy = None if is_advised(view) else answer(in_force(view))
            with refusing_damage(name):
                last = from_saved(name, saved, view, rows, policy)
            with refusing_damage(name, DAMAGED_HISTORY):
                points = comparable_points(runs, view, rows)
            own["previous"] = replace(last, history=runs, points=points)
    return found


def measured(opened: Sequence[Opened]) -> list[dict[str, Earlier]]:
    """Several classes share their readings of the reference."""

    async def plan(each: Reference | Earlier) -> Earlier:
        if not isinstance(each, Reference):
            return each
        found = await from_rows(each.name, each.view, each.later_rows, labeled=each.labeled)
        return replace(found, migration=moves)

    if not isinstance(first := opened[0].get("reference"), Reference):
        return cast(list[dict[str, Earlier]], opened)
    moves = migration(first.view, first.later)
    plans = [gather_by({kind: plan(each) for kind, each in own.items()}) for own in opened]
    with _naming(first.name):
        return first.view.dataset.planner.answer(gather_all(plans))


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In the reference, {name}: {error}") from error


def _fetched(options: Options) -> Any:
    data = as_given(options.reference)
    return fetched(data, options) if database_kind(data) else data


def _open(data: Any, later: Dataset) -> tuple[Dataset, bool]:
    """With whether it has labels."""
    from scorecheck.sources.selection.reading import fitted_to

    current, familiar = later.layout, frozenset(later.intake.labels)
    options = fitted_to(data, _for_reference(current.options))
    if current.options.id and current.grade_columns:
        named = replace(options, id=current.options.id)
        options = named if _holds(data, Field(str(named.id), "key"), named) else options
    layout = Layout(
        current.label, current.scores, options, familiar=familiar, classes=current.classes
    )
    reading, label = replace(options, batch_rows=options.rows_at_once), layout.label_field
    no_outcomes: dict[str, Any] = {each.name: each.default for each in fields(HorizonOptions)}
    bare = replace(layout, options=replace(options, positive=None, others="error", **no_outcomes))
    absent = tuple(replace(each, column=layout.label, label=1) for each in layout.classes)
    bare = replace(bare, classes=absent)
    try:
        source = open_source(data, layout.fields, reading)
    except InputError:  # which comes again, unless it is about the outcome's columns
        source = open_source(data, [each for each in bare.fields if each != label], reading)
        if options.horizon and _holds(data, label, reading):
            raise
    else:
        try:
            return Dataset(source, layout), True
        except InputError:
            if holds_any(source, label):
                raise
    if options.prevalence:
        raise InputError(f"It has no labels, so {spell_option('prevalence')} cannot reweight it.")
    return Dataset(WithoutEvents(source, label), bare), False


def _holds(data: Any, column: Field, reading: Options) -> bool:
    """Whether it has this column, with any value in it."""
    try:
        return holds_any(open_source(data, [column], reading), column)
    except InputError:
        return False


def _for_reference(options: Options) -> Options:
    """Only whole samples are compared, so it need not have the columns that divide the rows."""
    unused = {name for name, each in OPTIONS.items() if not each.in_reference}
    if options.per or options.case_period:
        unused -= {"time_zone", "every"} if options.case else {"time_zone"}
    else:
        unused |= {"time"} if options.where or options.current else {"time", "date_format"}
    if options.where or options.join or options.current:
        unused -= {"time_zone"}
    if not options.value_lost:
        unused |= {"value", "loss_rate"} if options.cost_fn is not None else {"value"}
    if isinstance(options.policy, LoadedPolicy):
        unused -= options_to_flag(options.policy.policy).keys()
    return replace(options, **{name: getattr(Options, name) for name in unused})

"""An evaluation's methods about groups."""

import warnings
from datetime import datetime
from typing import TYPE_CHECKING, Self

from scorecheck.core.estimate import Estimate
from scorecheck.core.values import ByName
from scorecheck.core.wording import with_commas
from scorecheck.engine.backlog import Backlog
from scorecheck.engine.cases import spellings
from scorecheck.engine.planner import gather_by
from scorecheck.engine.view import View
from scorecheck.errors import InputError, spell_option, suggest
from scorecheck.evaluation.base import Questions
from scorecheck.evaluation.frames import cells, frame, limits, with_limits
from scorecheck.measures.counts import OfCounts
from scorecheck.measures.measure import Measure, Subject, estimate
from scorecheck.options.checks import check_whole
from scorecheck.questions.alerts import RATES
from scorecheck.questions.catalogue import MEASURES, key_of
from scorecheck.questions.errors.worst import SHOWN, worst
from scorecheck.questions.groups.parts import groups_of
from scorecheck.questions.groups.pooled import LEAST_GROUPS, pooled
from scorecheck.questions.groups.summary import every_gap
from scorecheck.questions.policies.counting import matrix_of
from scorecheck.questions.policies.followed import leading_policy
from scorecheck.questions.slices import summary as slices
from scorecheck.reduce.partitions import by_columns

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

_DRAWN = {key: each for key, each in MEASURES.items() if key != "cost"} | RATES
_GAPS = (
    *("column", "group", "baseline", "score", "rule", "threshold", "measure"),
    *("group_rate", "baseline_rate", *with_limits("difference", "ratio")),
    *("p_value", "found", "explained"),
)
_POOLED = (
    *("column", "score", "measure", "groups", *with_limits("mean")),
    *("spread", "new_group_low", "new_group_high"),
)
_SLICES = (
    *("conditions", "score", "cause", "measure", "rule", "threshold", "rows", "events"),
    *("value", "low", "high", "rest", "relative_rate", "p_value"),
)


class GroupQuestions(Questions):
    def groups(self, column: str | None = None) -> dict[str, Self]:
        """An evaluation of each group.

        Each stands alone, and chooses its own threshold. :meth:`gaps` holds them to a common one.

        Parameters
        ----------
        column
            One of the ``by`` columns. It may be left out where there is only one.

        Returns
        -------
        dict
            An ``Evaluation`` under each group's name.
        """
        columns = self._groupings()
        if column not in columns and (column is not None or len(columns) > 1):
            raise InputError(f"Name one of the by columns. {suggest(column or '', columns)}")
        whole, grouping = self._whole, column or columns[0]
        parts = self._answer(groups_of(whole, grouping))
        whole.dataset.expect_in_turn(whole.segment, by_columns(whole.options.groupings[grouping]))
        return ByName({n: type(self)(e, self._inputs) for n, e in parts.items()})

    def gaps(self, score: str | None = None) -> "pl.DataFrame":
        """Each group against its column's baseline, at the thresholds of all rows together.

        Returns
        -------
        polars.DataFrame
            There is a row for each ``rule`` and ``measure``: ``alert_rate``, ``pass_rate``,
            ``recall``, ``false_positive_rate`` and ``precision``. ``difference`` is ``group_rate``
            minus ``baseline_rate`` and ``ratio`` is the one over the other, each with ``_low`` and
            ``_high``. ``p_value`` allows for all the gaps of all scores. ``found`` says that a gap
            is beyond chance, with a ratio outside 0.8 to 1.25, and ``explained`` that a difference
            in risk can account for it.

        Examples
        --------
        >>> import scorecheck
        >>> events, scores = [1, 1, 0, 0, 1, 1, 0], [0.9, 0.8, 0.6, 0.1, 0.7, 0.3, 0.2]
        >>> evaluation = scorecheck.evaluate(events, scores, by=list("aaaabbb"), threshold=0.5)
        >>> evaluation.gaps().select("group", "baseline", "measure", "ratio", "found").row(2)
        ('b', 'a', 'recall', 0.5, False)
        """
        self._groupings()
        names = self._scores(score)
        found = self._answer(
            every_gap(self._view, Backlog(self._view.dataset.planner, ["gaps", "found"]))
        )
        return frame([cells(each) for each in found if each.score in names], _GAPS)

    def pooled(self, score: str | None = None) -> "pl.DataFrame":
        """The groups as a sample of their kind, for each ``by`` column that has five or more.

        Returns
        -------
        polars.DataFrame
            A row for ``auc`` and for ``observed_over_expected``: the random-effects ``mean`` with
            ``mean_low`` and ``mean_high``; the ``spread``, a standard deviation on the logit or the
            log; and ``new_group_low`` and ``new_group_high``, between which a new group's true
            value would fall.

        Examples
        --------
        >>> import scorecheck
        >>> from scorecheck.simulation import surveillance
        >>> trades = surveillance(traders=8, event_rate=0.02)
        >>> evaluation = scorecheck.evaluate("abuse", "champion", data=trades, by="trader")
        >>> evaluation.pooled()["measure"].to_list()
        ['auc', 'observed_over_expected']
        """
        self._groupings()
        if not (found := self._answer(pooled(self._view))):
            raise InputError(
                f"Pooling needs a column in {spell_option('by')} with {LEAST_GROUPS} or more "
                "groups that hold both events and non-events."
            )
        names = self._scores(score)
        return frame([cells(e) for e in found if e.score in names], _POOLED, groups=int)

    def slices(self, score: str | None = None, *, explained: bool = False) -> "pl.DataFrame":
        """The weak slices of the columns in ``slices``, the clearest of each score first.

        Parameters
        ----------
        explained
            Add slices whose alerts differ with no fault of the model shown, under the cause
            ``base_rate``.

        Returns
        -------
        polars.DataFrame
            ``value`` is the ``measure`` in the slice, with the confidence limits ``low`` and
            ``high``, and ``rest`` is that in all other rows. ``cause`` is ``poor_ranking``,
            ``scores_too_low`` or ``scores_too_high``, and ``p_value`` allows for the search. A rate
            has its ``rule`` and ``threshold``. ``relative_rate`` is the slice's events over those
            of the same scores elsewhere.

        Examples
        --------
        >>> import scorecheck
        >>> events, desks = ([1] * 2 + [0] * 18) * 100 + [1, 0] * 100, ["a"] * 2000 + ["b"] * 200
        >>> evaluation = scorecheck.evaluate(events, [0.1] * 2200, slices={"desk": desks})
        >>> evaluation.slices().select("conditions", "measure", "cause").row(0)
        ('desk: b', 'observed_over_expected', 'scores_too_low')
        """
        if not self._view.options.slices:
            raise InputError(f"Name the columns to search in {spell_option('slices')}.")
        weak, search = self._answer(slices.describe_overall(self._view))
        names = self._scores(score)
        listed = [*weak, *(search.explained if search and explained else ())]
        rows = [
            cells(each)
            | limits(each.value)
            | {"conditions": "; ".join(map(": ".join, each.conditions.items()))}
            for each in listed
            if each.score in names
        ]
        return frame(rows, _SLICES, rows=int, events=int)

    def errors(self, score: str | None = None, *, rows: int = 100) -> "pl.DataFrame":
        """The worst misses and then the worst false alarms of each score, up to ``rows`` of each.

        Returns
        -------
        polars.DataFrame
            The ``kind`` "miss" is an event that is not flagged, and the lowest score has ``rank``
            1. ``id`` is the text of the column ``id``, and ``scored`` the score as given. The row's
            own ``time``, amount (``value``) and ``count`` follow if they were given. A score for
            which no threshold could be chosen has no rows, and draws a warning.

        Examples
        --------
        >>> import scorecheck
        >>> events, scores = [1, 1, 0, 0], [0.9, 0.2, 0.8, 0.1]
        >>> scorecheck.evaluate(events, scores, id=list("abcd"), threshold=0.5).errors().rows()
        [('score', 'miss', 1, 'b', 0.2), ('score', 'false_alarm', 1, 'c', 0.8)]
        """
        return warned(*self._errors(score, rows))

    def _errors(self, score: str | None = None, rows: int = 100) -> tuple["pl.DataFrame", str]:
        """With a sentence on the scores that have no list, if any."""
        view, options = self._view, self._view.options
        if options.id is None:
            raise InputError(f"A list of errors needs {spell_option('id')}, to name the rows.")
        check_whole("rows", rows, 1)
        scores = self._scores(score)
        found = self._answer(gather_by({each: worst(view, each, rows) for each in scores}))
        listed = [
            (name, kind, rank, each)
            for name, kinds in found.items()
            for kind, several in kinds.items()
            for rank, each in enumerate(several, 1)
        ]
        given = [each for each in SHOWN if getattr(options, each)]
        ids = [each.id for *_, each in listed]
        spelled = spellings(view.dataset.source, options.id, ids) if options.case else {}
        table = [
            {"score": name, "kind": kind, "rank": rank, "id": spelled.get(e.id, e.id) or None}
            | {"scored": view.axis(name).shown(e.score), **dict(zip(given, e.shown, strict=True))}
            for name, kind, rank, e in listed
        ]
        scored = int if all(view.axis(each).dtype.kind == "i" for each in scores) else float
        columns = ["score", "kind", "rank", "id", "scored", *given]
        errors = frame(table, columns, rank=int, scored=scored, time=datetime, count=int)
        unlisted = with_commas([repr(name) for name, kinds in found.items() if not kinds])
        return errors, unlisted and (
            f"No errors are listed for {unlisted}, since no threshold could be chosen. "
            f"Give {spell_option('threshold')}."
        )

    def plot_groups(
        self, score: str | None = None, ax: "Axes | None" = None, *, measure: str = "auc"
    ) -> "Axes":
        """Any measure in each group, with its interval, as a forest plot with the worst first.

        A measure of alerts is at the threshold, or within the queue, of all rows together.

        Parameters
        ----------
        measure
            A measure's key in the JSON, or the name of its method.

        Returns
        -------
        matplotlib.axes.Axes
        """
        measure = key_of(measure, _DRAWN)
        view, chosen, scores = self._view, _DRAWN[measure], self._scores(score)
        parts: dict[tuple[str, str] | None, View] = {None: view}
        for column in self._groupings():
            parts |= {(column, n): e for n, e in self._answer(groups_of(view, column)).items()}
        plans = {
            name: gather_by({key: _in(view, part, chosen, name) for key, part in parts.items()})
            for name in scores
        }
        found = self._answer(gather_by(plans))
        given = {"found": found, "key": measure, "title": chosen.title, "best": chosen.best}
        return self._draw("groups.forest_of", score, ax, **given)

    def _groupings(self) -> list[str]:
        if not self._view.options.by:
            raise InputError(f"There are no groups without {spell_option('by')}.")
        return list(self._view.options.groupings)


def warned(errors: "pl.DataFrame", unlisted: str) -> "pl.DataFrame":
    if unlisted:
        warnings.warn(unlisted, stacklevel=3)
    return errors


async def _in(whole: View, part: View, measure: Measure, score: str) -> Estimate:
    if not (measure.needs_threshold and isinstance(measure, OfCounts)):
        return await estimate(part, measure, Subject(score))
    if (under := await leading_policy(whole, score)) is None:
        raise InputError(f"{measure.title} needs a threshold: pass threshold= to evaluate.")
    return await measure.of(part, await matrix_of(part, under.policy, whole))

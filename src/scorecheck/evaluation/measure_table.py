"""A table of the measures that are asked for, in all rows or in each group and period."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from scorecheck.core.estimate import Estimate, undefined
from scorecheck.engine.planner import gather, gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.errors import InputError, spell_option
from scorecheck.evaluation.base import Questions
from scorecheck.evaluation.frames import frame
from scorecheck.measures.measure import Subject, estimate
from scorecheck.options.checks import as_tuple
from scorecheck.questions.catalogue import KEYS, MEASURES, key_of
from scorecheck.questions.groups.parts import groups_of
from scorecheck.questions.periods.maturity import maturity
from scorecheck.questions.thresholds import net_benefit
from scorecheck.questions.thresholds.choice import choose
from scorecheck.reduce.partitions import ByColumn, ByPeriod, Period

if TYPE_CHECKING:
    import polars as pl

_COLUMNS = ("score", "measure", "threshold", "value", "low", "high", "reason")


class _Asked(NamedTuple):
    key: str
    subject: Subject
    refusal: str | None = None


class _Part(NamedTuple):
    names: tuple[str | None, ...]
    view: View | None  # None if no row of it reaches the horizon
    caveat: str | None = None


class MeasureTable:
    def measures(
        self: Any,
        keys: str | Sequence[str] | None = None,
        by: str | None = None,
        every: Period | None = None,
    ) -> "pl.DataFrame":
        """A table of measures, for every score. Only those asked for are computed.

        Measures of the counts are at each threshold that was given, and at the one that the
        options choose; with neither, at Youden's. It is chosen on all rows, not in each part.

        Parameters
        ----------
        keys
            One measure or several, named as in ``measure``. By default all, with net benefit
            where thresholds were given.
        by
            A column of the data, to measure each of its groups. The data is read again for one
            that ``evaluate`` was not given.
        every
            "day", "week", "month", "quarter" or "year", to measure each period of ``time``.

        Returns
        -------
        polars.DataFrame
            ``score``, ``measure`` and ``threshold``; the estimate's ``value``, with the confidence
            limits ``low`` and ``high``; and ``reason``, which says why a value is null or in doubt.
            Before them come ``class``, the ``by`` column and ``period``, where they apply.

        Examples
        --------
        >>> import scorecheck
        >>> rows = {"y": [1, 0, 1, 0], "p": [0.9, 0.2, 0.3, 0.4], "desk": ["a", "a", "b", "b"]}
        >>> table = scorecheck.evaluate("y", "p", data=rows).measures("auc", by="desk")
        >>> table.select("desk", "value").rows()
        [('a', 1.0), ('b', 0.0)]
        """
        of_classes = isinstance(self, Mapping)
        each = {(name,): e for name, e in self.items()} if of_classes else {(): self}
        chosen = _keys(next(iter(each.values())), keys)
        if not isinstance(by, str | None):
            raise InputError(
                "by= is the name of one column. Give an array to evaluate, as in "
                "by={'desk': desks}, and then its name here. To combine columns, give them to "
                "evaluate with cross=True, and then a name such as 'desk & site' here."
            )
        wholes = {name: _divisible(e._whole, by, every) for name, e in each.items()}
        asked = self._answer(gather_by({n: _asked(e._view, chosen) for n, e in each.items()}))
        plans = (_rows(n, wholes[n], e._view, asked[n], by, every) for n, e in each.items())
        found = next(iter(wholes.values())).dataset.planner.answer(gather_all(plans))
        own = [*(["class"] if of_classes else []), *(["period"] if every else [])]
        if by is not None:
            own.insert(of_classes, f"by_{by}" if by in (*own, *_COLUMNS) else by)
        columns = [*own, *_COLUMNS]
        listed = (dict(zip(columns, row, strict=True)) for rows in found for row in rows)
        return frame(listed, columns, **dict.fromkeys(own, str))


def _keys(evaluation: Questions, given: str | Sequence[str] | None) -> list[str]:
    if given is None:
        options = evaluation._view.options
        asked = {"cost": options.has_costs, "net_benefit": options.threshold}
        return [key for key in KEYS if asked.get(key, True)]
    if not (keys := list(dict.fromkeys(map(key_of, as_tuple(given))))):
        raise InputError("Name at least one measure, or leave keys out for all.")
    if "cost" in keys:
        evaluation._need_costs()
    return keys


def _divisible(whole: View, by: str | None, every: Period | None) -> View:
    if every is not None and whole.options.time is None:
        raise InputError(f"Periods need {spell_option('time')}: give it to evaluate.")
    whole = whole.with_options(every=every)
    if by is None or by in (*whole.options.groupings, *whole.dataset.layout.dividers):
        return whole
    return replace(whole, dataset=whole.dataset.with_groups(by))


async def _asked(judged: View, keys: list[str]) -> list[_Asked]:
    placed = [key for key in keys if key not in MEASURES or MEASURES[key].needs_threshold]

    async def of_score(score: str) -> list[_Asked]:
        asked = [_Asked(key, Subject(score)) for key in keys if key not in placed]
        if not placed:
            return asked
        choice = await choose(judged, score)
        thresholds: dict[float | None, str | None] = dict.fromkeys(judged.options.threshold)
        if choice.rule != "youden" or not thresholds:
            thresholds.setdefault(None if choice.reason else choice.threshold, choice.reason)
        return asked + [
            _Asked(key, Subject(score, threshold), refusal)
            for threshold, refusal in thresholds.items()
            for key in placed
        ]

    return [each for found in await gather_all(map(of_score, judged.scores)) for each in found]


async def _rows(
    names: tuple[str, ...],
    whole: View,
    judged: View,
    asked: list[_Asked],
    by: str | None,
    every: Period | None,
) -> list[tuple[Any, ...]]:
    """Periods are all listed, as in the report. Groups alone leave out the immature ones."""
    parts = [_Part(names, whole if every else replace(judged, dataset=whole.dataset))]
    if by is not None:
        parts = await _groups(parts[0], by)
    if every is not None:
        dividing = gather_all(_periods(each, every) for each in parts)
        found, divided = await gather(maturity(whole), dividing)
        late = found.immature if found else ()
        parts = [
            e._replace(caveat="the period's labels are incomplete") if e.names[-1] in late else e
            for periods in divided
            for e in periods
        ]
    cells = [(part, each) for part in parts for each in asked]
    estimates = await gather_all(_estimate(part.view, each) for part, each in cells)
    return [
        (*part.names, score, key, threshold, e.value, e.low, e.high, e.reason or part.caveat)
        for (part, (key, (score, threshold), _)), e in zip(cells, estimates, strict=True)
    ]


async def _groups(part: _Part, by: str) -> list[_Part]:
    assert part.view is not None
    listed, reached = await gather_all(
        groups_of(each, by) if by in each.options.groupings else each.parts(ByColumn(by))
        for each in (part.view.everyone, part.view)
    )
    return [_Part((*part.names, name), reached.get(name)) for name in listed]


async def _periods(part: _Part, every: Period) -> list[_Part]:
    if part.view is None:
        return [_Part((*part.names, None), None)]
    periods = ByPeriod(every)
    listed, reached = await gather(part.view.everyone.parts(periods), part.view.parts(periods))
    return [_Part((*part.names, name), reached.get(name)) for name in listed]


async def _estimate(view: View | None, asked: _Asked) -> Estimate:
    key, subject, refusal = asked
    if view is None or refusal:
        return undefined(refusal or "no row reaches the horizon")
    if key in MEASURES:
        return await estimate(view, MEASURES[key], subject)
    if subject.threshold is None:
        return undefined("nothing is flagged, so no threshold sets the prices")
    try:
        net_benefit.check(view, subject.score, [subject.threshold])
    except InputError as error:
        return undefined(str(error))
    return await estimate(view, net_benefit.benefit_at(view, subject.threshold), subject)

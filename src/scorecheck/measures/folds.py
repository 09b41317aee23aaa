"""A measure as its mean over the folds of a cross-validation, whose models need share no scale."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, variance
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.design.influence import Influence
from scorecheck.engine.planner import gather_by
from scorecheck.engine.view import View, shared
from scorecheck.measures.measure import Linearization, Measure, Subject
from scorecheck.reduce.partitions import ByColumn, ByPeriod
from scorecheck.reduce.rows import Rows


class Fold(NamedTuple):
    repeat: str | None
    name: str


def by_folds(view: View) -> bool:
    """A period pools its folds. Their scales bear on all periods alike, and its events are few."""
    in_period = any(isinstance(partition, ByPeriod) for partition, _ in view.segment)
    return view.options.fold is not None and not in_period


@shared
async def folds_of(view: View) -> dict[Fold, View]:
    """The view's rows in each fold of every repeat, though the view itself holds only the first."""
    fold, repeat = view.options.fold, view.options.repeat
    assert fold is not None
    plain = replace(view, options=replace(view.options, fold=None, repeat=None))

    async def of_repeat(name: str | None) -> dict[str, View]:
        rows: View | None = plain
        if repeat is not None and name is not None:
            rows = await replace(plain, segment=((ByColumn(repeat), name),)).within(view.segment)
        return await rows.parts(ByColumn(fold)) if rows else {}

    names: Sequence[str | None] = view.dataset.repeats
    found = await gather_by({name: of_repeat(name) for name in names or [None]})
    return {Fold(of, name): each for of, parts in found.items() for name, each in parts.items()}


async def ranked_apart(view: View) -> list[View]:
    """The view, or the folds of its own rows that hold both classes."""
    if not by_folds(view):
        return [view]
    shown = view.dataset.layout.only_repeat
    folds = [each for fold, each in (await folds_of(view)).items() if fold.repeat == shown]
    return [each for each in folds if not await each.absent_class()]


@dataclass(frozen=True, eq=False)
class _FoldInfluence(Influence):
    """On a mean of the folds' values."""

    partition: ByColumn
    parts: Mapping[str, Influence]

    def of(self, rows: Rows) -> Floats:
        values = np.zeros(len(rows))
        for name, members in self.partition.members(rows).items():
            if name in self.parts:
                values[members] = self.parts[name].of(rows.take(members))
        return values / len(self.parts)


@dataclass(frozen=True)
class OverFolds:
    """``values`` are of the folds in which the measure is defined, and ``mean`` is their mean or
    why there is none. Its influence is that of one repeat, since more repeats are no more rows."""

    values: dict[Fold, float]
    mean: Linearization | str


@shared
async def over_folds(view: View, measure: Measure, subject: Subject) -> OverFolds:
    folds = await folds_of(view)
    found = await gather_by(
        {fold: measure.linearize(each, subject) for fold, each in folds.items()}
    )
    defined = {fold: each for fold, each in found.items() if not isinstance(each, str)}
    values, shown = {fold: e.value for fold, e in defined.items()}, view.dataset.layout.only_repeat
    if not (first := {fold.name: e for fold, e in defined.items() if fold.repeat == shown}):
        reason = next(iter(found.values()))
        return OverFolds(values, f"no fold can be judged on its own; in the first, {reason}")
    value, partition = fmean(values.values()), ByColumn(str(view.options.fold))
    shift = fmean(each.value for each in first.values()) - value

    def about(mean: float) -> Influence:
        return _FoldInfluence(partition, {name: e.about(mean + shift) for name, e in first.items()})

    nonevents, events = np.mean([each.at_stake for each in first.values()], axis=0).tolist()
    size = sum(each.size for each in first.values())
    return OverFolds(values, Linearization(value, about, size, (nonevents, events)))


def corrected_variance(values: Sequence[float], repeats: int) -> float:
    """Of a mean over J folds, k to a repeat, as a measure of the learner: (1 / J + 1 / (k - 1)) s^2
    (Nadeau and Bengio 2003). The second term is for the overlap of the training sets, and no number
    of repeats removes it. NaN unless k > 1."""
    if len(values) <= repeats:
        return math.nan
    return (1 / len(values) + repeats / (len(values) - repeats)) * variance(values)


async def overlap_factor(view: View) -> float:
    """What that correction multiplies the variance of one repeat by."""
    if view.options.fold is None:
        return 1.0
    folds = len(await replace(view, segment=()).parts(ByColumn(view.options.fold)))
    return 1 + folds / (folds - 1)

"""What the first reading of a dataset asks, and what it settles or refuses."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from scorecheck.engine.planner import Planner
from scorecheck.errors import InputError, spell_option
from scorecheck.options import Options
from scorecheck.reduce.axis import Axis, reverse, to_probability
from scorecheck.reduce.censoring import CENSORED, Endings, ListEndings
from scorecheck.reduce.landmarks import SampleScores
from scorecheck.reduce.layout import Layout
from scorecheck.reduce.partitions import (
    ByPeriod,
    ListParts,
    by_columns,
)
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.shuffle import CountKeys
from scorecheck.reduce.totals import ClassTotals, ListFewValues, ListScores, SumClassTotals


def opening_passes(layout: Layout) -> list[Pass[Any]]:
    options, scores = layout.options, () if layout.classes else layout.scores
    alone = ((name,) for name in layout.dividers)
    divisions = dict.fromkeys([*alone, *options.groupings.values()])
    period = options.every if options.time and not options.case else None
    return [
        SumClassTotals(),
        *(ListScores(name, options.max_items, options.round_digits) for name in scores),
        *map(SampleScores, scores),
        *map(ListFewValues, scores),
        *(ListParts(by_columns(each), options.max_groups) for each in divisions),
        *([ListParts(ByPeriod(period))] if period else []),
        *([CountKeys("cluster")] if options.cluster else []),
        *([CountKeys("case")] if options.case else []),
        *([ListEndings(options.horizon_length)] if options.horizon_length else []),
    ]


def axis_of(layout: Layout, totals: ClassTotals, score: str) -> Axis:
    is_reversed, scale = layout.is_reversed(score), layout.scale(score)
    extremes = totals.extremes[score]
    given = reverse(extremes) if is_reversed else extremes
    axis = Axis(extremes.dtype, is_reversed, scale, given.min().item(), given.max().item())
    is_rule = sorted(to_probability(given, scale).tolist()) == [0, 1]
    axis = replace(axis, rating=layout.is_rating(score), is_rule=is_rule)
    if scale and axis.not_probability:
        raise InputError(
            f"{score!r} was declared with {spell_option('scale', scale)}, but "
            f"{axis.not_probability}."
        )
    return axis


def any_censored(planner: Planner, options: Options) -> bool:
    """If none is, the outcomes at the horizon are ordinary labels."""
    if options.horizon_length is None:
        return False
    found: Endings = planner.known(((), ListEndings(options.horizon_length)))
    if not found.rows[-1]:
        raise InputError(
            f"No row reaches {spell_option('horizon', options.horizon)}: the longest follow-up "
            f"in {options.follow_up!r} is {found.times[-1] * (found.step or 1):g}. Give a "
            "shorter horizon, in the same unit."
        )
    return bool(found.rows[CENSORED])


def need_a_probability(option: str, axes: dict[str, Axis]) -> None:
    if all(each.not_probability for each in axes.values()):
        name, axis = next(iter(axes.items()))
        raise InputError(
            f"{spell_option(option)} needs a score that is a probability, and {name!r} is not: "
            f"{axis.not_probability}."
        )


def only_0_and_1(totals: ClassTotals) -> bool:
    return all(np.isin(each, (0, 1)).all() for each in totals.extremes.values())


def weighed(layout: Layout, totals: ClassTotals) -> Layout:
    """Settle the reweighting to a stated prevalence, and the unit of squared weights."""
    options, factor = layout.options, None
    if not math.isfinite(totals.sum_w):
        raise InputError("The weights add up to more than a number can hold. Scale them down.")
    if options.count and totals.rows > 2**53:
        raise InputError(f"The counts in {options.count!r} add up to more than 2^53 rows.")
    sum_w = totals.sum_w
    if options.prevalence:
        if not (totals.events.rows and totals.nonevents.rows):
            raise InputError(f"{spell_option('prevalence')} needs both events and non-events.")
        sum_w = totals.events.sum_w / options.prevalence
        factor = sum_w * (1 - options.prevalence) / totals.nonevents.sum_w
    elif not options.weight:
        return layout
    unit = math.ldexp(1.0, math.frexp(sum_w / totals.rows)[1] - 1)  # a power of two divides exactly
    return replace(layout, unit=unit, nonevent_factor=factor)

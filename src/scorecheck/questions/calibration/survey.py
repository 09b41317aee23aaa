"""Bands, the verdict and the isotonic curve. For independent rows, one reading serves them all."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scorecheck.engine.planner import gather
from scorecheck.engine.view import View, shared
from scorecheck.measures.band_range import BandRange, BandsUnderDesign, under_design
from scorecheck.measures.band_sums import Banding, BandSums, SumBands, edges_from_scores
from scorecheck.measures.probabilities import banded
from scorecheck.questions.calibration import verdict
from scorecheck.questions.calibration.consistency import reliability_curve, thinned
from scorecheck.questions.calibration.edges import (
    default_edges,
    edges_of_cells,
    equal_width,
    ladder,
    with_ties_apart,
)
from scorecheck.questions.calibration.quantiles import equal_count
from scorecheck.questions.calibration.shape import Isotonic
from scorecheck.questions.calibration.spans import Spans, choose_spans
from scorecheck.questions.calibration.tolerance import Tolerance
from scorecheck.questions.calibration.values import few_values
from scorecheck.reduce.axis import to_probability

_BANDS = 10
_MOST_VALUES_APART = 25  # the longest rating scales; more make a table that nobody reads


@dataclass(frozen=True, eq=False)
class Survey:
    """The default bands and the verdict's ranges, which no option changes."""

    fine: BandSums
    banded: BandsUnderDesign
    edges: tuple[float, ...]
    spans: Spans


@shared
async def fine_sums(view: View, score: str) -> BandSums:
    totals, values = await gather(view.totals(), few_values(view, score))
    axis = view.axis(score)
    edges = ladder(*to_probability(totals.extremes[score][[0, -1]], axis.scale).tolist())
    if values is not None:
        edges = tuple(sorted({*edges, *edges_from_scores(values[:-1], axis)}))
    summing = SumBands(Banding(score, edges, axis))
    return summing.sums(await view.run_unshared(summing), view.unit)


@shared
async def survey(view: View, score: str) -> Survey:
    fine, totals, values = await gather(
        fine_sums(view, score), view.totals(), few_values(view, score)
    )
    rarer = totals.events if totals.event_rate <= 0.5 + 1e-9 else totals.nonevents
    weight = rarer.sum_w / rarer.rows if rarer.rows else totals.sum_w / totals.rows
    if values is not None and len(values) <= _MOST_VALUES_APART:
        edges = edges_of_cells(fine)
    else:
        edges = with_ties_apart(fine, default_edges(fine, weight))
    spans = choose_spans(fine, edges, few_valued=values is not None)
    needed = tuple(sorted({*edges, *spans.edges}))
    finish = await under_design(view, Banding(score, needed, view.axis(score)))
    return Survey(fine, finish(fine.merged(needed)), edges, spans)


@shared
async def judge(view: View, score: str) -> verdict.Judgment:
    found = await survey(view, score)
    if view.axis(score).is_rule:
        return verdict.Judgment("cannot_tell", "rule")
    return verdict.judge(found.banded, found.spans, tolerance_of(view))


def tolerance_of(view: View) -> Tolerance:
    return Tolerance(view.options.tolerance, view.options.tolerate)


def binning(view: View) -> str:
    bands = view.options.bands
    if isinstance(bands, tuple):
        return "given"
    return view.options.binning or ("default" if bands is None else "equal-width")


@shared
async def ranges_shown(view: View, score: str) -> list[BandRange]:
    if binning(view) == "default":
        found = await survey(view, score)
        return [found.banded.between(*span) for span in pairwise(found.edges)]
    edges = await _edges(view, score)
    chosen = await banded(view, score, edges)
    return [chosen.between(*span) for span in pairwise(edges)]


async def _edges(view: View, score: str) -> tuple[float, ...]:
    asked = view.options.bands or _BANDS
    if not isinstance(asked, int):
        return tuple(asked)
    if binning(view) == "equal-width" or asked == 1:
        return equal_width(asked)
    return await equal_count(view.everyone, score, asked)


async def reliability(view: View, score: str) -> Isotonic:
    found = await survey(view, score)
    drawn = thinned(found.fine)
    sum_w = drawn.sum_w.sum(axis=0)
    # Each point has the effective rows for its weight that the default band around it has.
    around = [found.banded.between(*span) for span in pairwise(found.edges)]
    density = np.array([max(1.0, each.rows) / (each.sum_w or 1) for each in around])
    held = found.fine.edges[np.flatnonzero(found.fine.sum_w.sum(axis=0))]
    starts = held[held.searchsorted(drawn.edges[:-1])]
    rows = sum_w * density[np.searchsorted(found.edges, starts, side="right") - 1]
    return reliability_curve(drawn, rows, view.level, view.options.seed)

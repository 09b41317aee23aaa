"""Whether the scores have moved, which needs no labels."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Bools
from scorecheck.core.error_rate import Share
from scorecheck.design import design_of
from scorecheck.design.influence import CellInfluence, Influence
from scorecheck.engine.planner import gather, gather_all, gather_by
from scorecheck.engine.view import View, shared
from scorecheck.questions.periods.maturity import among_periods
from scorecheck.questions.periods.score_bands import ScoreBands, banded_tally
from scorecheck.questions.periods.shape import PSI_THAT_MATTERS, Move, Stability
from scorecheck.questions.periods.stability import BandWeights, stability
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.landmarks import SampleScores
from scorecheck.reduce.partitions import ByPeriod, Period
from scorecheck.reduce.tally import Tally

_LEAST_REFERENCE_ROWS = 200
# All periods meet the same reference, so its own luck would lift all their values together.
_REFERENCE_PERIODS = {"day": 28, "week": 13}


@dataclass(frozen=True)
class PsiByPeriod:
    """Each period's PSI against the ``reference`` periods, in bands that start at ``edges``.
    Each of ``ties`` has a band to itself."""

    reference: list[str]
    edges: list[float]
    ties: list[float]
    periods: dict[str, Stability]


@shared
async def score_drift(whole: View, period: Period, score: str) -> PsiByPeriod:
    """The reference is the first period, and the next few if it is short or small."""
    parts = {name: e.everyone for name, e in (await whole.parts(ByPeriod(period))).items()}
    names = list(parts)
    # The first period is nearly always enough, so its sample is taken in the same reading.
    all_totals, _ = await gather(
        gather_all(each.totals() for each in parts.values()),
        parts[names[0]].run(SampleScores(score)),
    )
    count = _reference_length([each.rows for each in all_totals], period)
    reference = parts[names[0]] if count == 1 else among_periods(whole, period, names[:count])
    bands, found = await compare_scores(reference, {n: parts[n] for n in names[count:]}, score)
    itself = Stability(reason="this is the reference that later periods are compared with")
    lowest = min(each.extremes[score][0] for each in all_totals[:count])
    edges, ties = (
        [whole.axis(score).shown(each) for each in inner]
        for inner in (bands.starts[bands.starts > lowest], bands.ties)
    )
    return PsiByPeriod(names[:count], edges, ties, dict.fromkeys(names[:count], itself) | found)


def _reference_length(rows: Sequence[float], period: Period) -> int:
    """Enough periods to hold the rows of so many usual ones, to the nearest; at most half."""
    usual = min(_REFERENCE_PERIODS.get(period, 1), max(len(rows) // 4, 1))
    wanted = max(_LEAST_REFERENCE_ROWS, (usual - 0.5) * float(np.median(rows)))
    return min(int(np.cumsum(rows).searchsorted(wanted)) + 1, max(len(rows) // 2, 1))


async def compare_scores(
    reference: View, others: Mapping[str, View], score: str
) -> tuple[ScoreBands, dict[str, Stability]]:
    """The reference's bands, and the PSI of each other view."""
    reference, others = reference.everyone, {name: e.everyone for name, e in others.items()}
    bands, _ = await banded_tally(reference, score)
    cuts = Cuts(bands.starts)
    moved = {name: _moved((reference, each), score, bands, cuts) for name, each in others.items()}
    return bands, await gather_by(moved)


async def _moved(views: tuple[View, View], score: str, bands: ScoreBands, cuts: Cuts) -> Stability:
    tallies, dfs = await gather(
        gather_all(each.tally_at(score, cuts) for each in views),
        gather_all(design_of(each).df() for each in views),
    )
    members = [bands.members(each.lowest) for each in tallies]
    used = members[0].any(axis=1) | members[1].any(axis=1)
    members = [each[used] for each in members]
    sides = list(map(BandWeights.of, tallies, members))
    covariance, count = None, int(used.sum())
    if math.isfinite(min(dfs)) or any(each.uneven for each in sides):
        parts = list(zip(views, map(on_shares, tallies, members, dfs, (-1, 1)), strict=True))
        products = await design_of(views[0]).covariance(parts)
        covariance = products.reshape(2, count, 2, count).sum(axis=(0, 2))
    return stability(sides[0], sides[1], views[0].level, covariance, min(dfs))


def on_shares(tally: Tally, members: Bools, df: float, sign: int = 1) -> list[Influence]:
    """The influence on each band's share, enlarged for the degree of freedom that it took."""
    sum_w = tally.sum_w.sum(axis=0)
    residuals = members - (members @ sum_w / sum_w.sum())[:, None]
    residuals *= sign * math.sqrt(1 + 1 / (df or 1)) / sum_w.sum()
    return [CellInfluence(tally, np.tile(each, (2, 1))) for each in residuals]


def largest_move(whole: View, moved: PsiByPeriod) -> Move:
    """Of the periods beyond chance, or else of all. "moved" needs a PSI that matters."""
    tested = {name: each for name, each in moved.periods.items() if not math.isnan(each.p_value)}
    share = Share(whole.level).among(len(whole.scores), len(tested))
    beyond = [name for name, each in tested.items() if share.rejects(each.p_value)]
    matters = any(tested[name].value >= PSI_THAT_MATTERS for name in beyond)
    return Move(
        "moved" if matters else "no_change_found" if tested else "cannot_tell",
        beyond,
        max(beyond or tested, key=lambda name: tested[name].value, default=None),
        moved.reference,
        moved.edges,
        moved.ties,
    )

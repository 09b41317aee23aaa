"""The share of a sample in each band of its scores, and another sample's PSI in the same bands."""

import math
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats
from scorecheck.core.values import counterparts, name_of
from scorecheck.design import design_of
from scorecheck.design.pools import PoolSums, pooled
from scorecheck.engine.view import View
from scorecheck.questions.earlier.shape import Band, Bands, Moved
from scorecheck.questions.grades.scale import rating_scale
from scorecheck.questions.periods.score_bands import ScoreBands, banded_tally
from scorecheck.questions.periods.score_drift import on_shares
from scorecheck.questions.periods.stability import BandWeights, stability
from scorecheck.reduce.axis import Axis
from scorecheck.reduce.tally import Tally


@dataclass(frozen=True, eq=False)
class Shares:
    """In the bands of ``ScoreBands``, whose ``edges`` and ``ties`` are here in the user's terms;
    or else in ``grades``."""

    edges: list[float]
    ties: list[float]
    banded: BandWeights
    df: float = math.inf
    by_cluster: PoolSums | None = None
    grades: tuple[str, ...] = ()

    def saved(self) -> Bands:
        sum_w, square = self.banded.sum_w, self.banded.square
        rows = sum_w * np.divide(sum_w, square, out=0.0 * sum_w, where=square > 0)
        return Bands(self.edges, self.ties, self.banded.shares, rows, grades=self.grades)

    @staticmethod
    def load(saved: dict[str, Any], df: float) -> "Shares":
        edges, ties = (
            [e if isinstance(e, int) else float(e) for e in saved[key]] for key in ("edges", "ties")
        )
        shares, rows = (np.array(saved[key], float) for key in ("shares", "effective_rows"))
        grades = tuple(map(str, saved.get("grades", ())))
        bands = len(grades) or len(edges) + len(ties) + 1
        if not shares.shape == rows.shape == (bands,) or not shares.sum() > 0:
            raise ValueError("the bands do not match their edges")
        square = shares * np.divide(shares, rows, out=0 * shares, where=rows > 0)
        return Shares(edges, ties, BandWeights(shares, square), df, grades=grades)

    def in_grades(self, grades: tuple[str, ...]) -> "Shares":
        """On a scale that may have more grades, in another order."""
        members = np.array(grades, object)[:, None] == np.array(self.grades, object)
        banded = BandWeights(members @ self.banded.sum_w, members @ self.banded.square)
        pools = self.by_cluster and replace(self.by_cluster, sums=members @ self.by_cluster.sums)
        return Shares([], [], banded, self.df, pools, grades)


async def own_shares(view: View, score: str, *, joined: bool) -> Shares:
    """``joined`` adds what it takes to compare them with other rows of the same clusters."""
    view = view.everyone
    bands, tally = await banded_tally(view, score)
    edges, ties = (list(map(view.axis(score).shown, each)) for each in (bands.starts, bands.ties))
    return await _shares(view, edges, ties, tally, bands.members(tally.lowest), joined)


async def grade_shares(view: View, score: str, *, joined: bool) -> Shares | None:
    if view.dataset.layout.grade_of(score) is None:
        return None
    view, scale = view.everyone, await rating_scale(view, score)
    members = np.eye(len(scale.names), dtype=bool)
    found = await _shares(view, [], [], await scale.tally(view), members, joined)
    return replace(found, grades=scale.names)


async def shares_like(view: View, score: str, earlier: Shares) -> Shares:
    """The two samples may store the score in different types, so they meet as plain numbers."""
    if earlier.grades and (by_grade := await grade_shares(view, score, joined=True)):
        return by_grade
    axis, edges, ties = view.axis(score), earlier.edges, earlier.ties
    view, aliases = view.everyone, _aliases(axis, earlier)
    tally = await view.tally_at(score, axis.cuts([*edges, *aliases]))
    lowest = [aliases.get(each, each) for each in map(axis.shown, tally.lowest)]
    members = ScoreBands(_rising(axis, edges), _rising(axis, ties)).members(_rising(axis, lowest))
    return await _shares(view, edges, ties, tally, members, joined=True)


def _aliases(axis: Axis, earlier: Shares) -> dict[float, float]:
    """A tie is the same grade after it has passed through single precision."""
    if axis.dtype.kind != "f":
        return {}
    with np.errstate(over="ignore"):
        forms = {
            form: tie
            for tie in earlier.ties
            for form in (float(np.float32(tie)), axis.shown(axis.cut(tie)))
        }
    return {form: tie for form, tie in forms.items() if form not in earlier.edges}


def _rising(axis: Axis, scores: list[float]) -> Array:
    return np.array([-each if axis.reversed else each for each in scores], dtype=object)


async def _shares(
    view: View, edges: list[float], ties: list[float], tally: Tally, members: Bools, joined: bool
) -> Shares:
    if not joined:
        return Shares(edges, ties, BandWeights.of(tally, members))
    df = await design_of(view).df()
    by_cluster = await pooled(view, on_shares(tally, members, df))
    return Shares(edges, ties, BandWeights.of(tally, members), df, by_cluster)


def moved(view: View, score: str, before: Shares, now: Shares) -> Moved:
    axis, df = view.axis(score), min(before.df, now.df)
    same = counterparts(before.grades, now.grades)
    before = replace(before, grades=tuple(same.get(e, name_of(e)) for e in before.grades))
    if grades := tuple(dict.fromkeys(now.grades + before.grades)):
        before, now = before.in_grades(grades), now.in_grades(grades)
    covariance = None if design_of(view.everyone).simple else _covariance(before, now)
    found = stability(before.banded, now.banded, view.level, covariance, df)
    starts = sorted([*before.edges, *before.ties], reverse=axis.reversed)
    bounds = [None, *starts, None]
    then, today = before.banded.shares.tolist(), now.banded.shares.tolist()
    if grades:
        bands = map(Band, repeat(None), repeat(None), then, today, grades)
    else:
        if axis.reversed:
            bounds, then, today = bounds[::-1], then[::-1], today[::-1]
        bands = map(Band, bounds, bounds[1:], then, today)
    return Moved(**vars(found), bands=[each for each in bands if each.before or each.now])


def _covariance(before: Shares, now: Shares) -> Floats:
    """Of the difference in shares."""
    if now.by_cluster is None:
        return _of_rows(before.banded) + _of_rows(now.banded)
    own = now.by_cluster.products(now.by_cluster)
    if before.by_cluster is None:
        # A saved result holds no clusters. Its own are taken to be as uneven as these.
        fewer = now.banded.effective_rows / before.banded.effective_rows
        return own * (1 + max(fewer, (now.df + 1) / (before.df + 1)))
    shared = now.by_cluster.products(before.by_cluster)
    return own + before.by_cluster.products(before.by_cluster) - shared - shared.T


def _of_rows(banded: BandWeights) -> Floats:
    residuals = np.eye(len(banded.sum_w)) - banded.shares[:, None]
    covariance: Floats = residuals * banded.square @ residuals.T / banded.sum_w.sum() ** 2
    return covariance

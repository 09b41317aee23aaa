"""Whether an audit's scores could be those of a random sample of the rows that it stands for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats
from scorecheck.core.error_rate import Share
from scorecheck.design import design_of
from scorecheck.design.influence import Influence
from scorecheck.engine.planner import gather_all
from scorecheck.engine.view import View, shared
from scorecheck.kernels.sums import sum_by
from scorecheck.questions.budgets.contents import completed_audits
from scorecheck.questions.verification.audit import audited_zones, is_stratified
from scorecheck.questions.verification.shape import Departure
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

_MOST_CUTS = 200
# Plainly not random: beyond this chance, over all cuts and scores, and by more than this factor.
_RISK = Share(0.999)
_TOLERANCE = 1.25


async def is_random(view: View) -> bool:
    """With one chance for all rows, which an audit by zone need not have."""
    return not await is_stratified(view) and await departure(view) is None


@shared
async def departure(view: View) -> Departure | None:
    """The range of scores in which the audit differs most plainly from its pool, if any does."""
    if view.options.audit is None:
        return None
    if await is_stratified(view):
        within = await gather_all(map(departure, (await audited_zones(view)).values()))
        return next((replace(each, within_zone=True) for each in within if each), None)
    found = await gather_all(_of_score(view, each) for each in view.scores)
    p_value, worst = min(found, key=lambda each: each[0])
    return worst if _RISK.among(len(found)).rejects(p_value) else None


async def _of_score(view: View, score: str) -> tuple[float, Departure | None]:
    if not len(values := await view.run(_AuditedScores(score))):
        return 1.0, None
    cuts, stated = Cuts(np.sort(values)), view.options.audit_rate
    audited, square, pool = await view.run_unshared(_SumPool(score, cuts))
    rows = (audited.sum() / view.unit) ** 2 / square.sum()
    # A stated rate may say that only a part of these rows could have been audited, but not which.
    eligible = min(audited.sum() / stated / pool.sum(), 1.0) if stated else 1.0
    # The shares in the cells below each boundary, and then in those above it.
    seen, expected = (
        np.concatenate([each.cumsum()[:-1], each[::-1].cumsum()[::-1][1:]]) / each.sum()
        for each in (audited, pool)
    )
    p_values = _p_values(seen, expected, rows, eligible)
    # Of ranges that are as plain, one that holds too much of the audit is the easiest to see.
    worst = int(np.lexsort((expected - seen, p_values))[0])
    above, boundary = divmod(worst, len(pool) - 1)
    p_value, share = p_values[worst], _RISK.among(len(seen))
    if share.rejects(p_value):
        inside = _InRange(score, cuts, boundary, bool(above), float(seen[worst]))
        # A few whole clusters can all lie in one range, and then show no variance there.
        drawn = _Drawn(float(audited.sum() / pool.sum()))
        rows /= max(await gather_all(map(design_of(view).design_effect, (inside, drawn))))
        p_value = _p_values(seen, expected, rows, eligible)[worst]
    return share.adjusted(float(p_value)), Departure(
        score=score,
        side="above" if above != view.axis(score).reversed else "below",
        threshold=view.axis(score).shown(cuts.values[boundary // 2]),
        inclusive=boundary % 2 != above,
        audited_share=float(seen[worst]),
        pool_share=float(expected[worst]),
        within_zone=False,
    )


def _p_values(seen: Floats, expected: Floats, rows: float, eligible: float) -> Floats:
    """Binomial tests that a range holds too much of the audit, or too little."""
    from scipy.special import betainc

    hits, misses = seen.clip(0, 1) * rows, (1 - seen).clip(0, 1) * rows
    most = np.minimum(expected / eligible * _TOLERANCE, 1)
    least = np.maximum(1 - (1 - expected) / eligible, 0) / _TOLERANCE
    too_much = np.where(seen > most, betainc(hits + 1e-12, misses + 1, most), 1)
    too_little = np.where(seen < least, betainc(misses + 1e-12, hits + 1, 1 - least), 1)
    p_values: Floats = np.minimum(2 * np.minimum(too_much, too_little), 1)
    return p_values


def _audited(rows: Rows) -> Bools:
    marks = completed_audits(rows)
    assert marks is not None
    return marks


def _pool(rows: Rows) -> Bools:
    """Where unverified rows were recorded as 0, any non-event may be one."""
    return _audited(rows) | (~rows.event if rows.unverified is None else rows.unverified)


@dataclass(frozen=True)
class _Drawn(Influence):
    """On the share of the pool that was audited."""

    rate: float

    def of(self, rows: Rows) -> Floats:
        values: Floats = _audited(rows) - self.rate * _pool(rows)
        return values


@dataclass(frozen=True)
class _AuditedScores(Pass[Array]):
    """The highest and the lowest, and others picked by a hash, so that row order never decides."""

    score: str

    def run(self, rows: Rows) -> Array:
        return self.merge([rows.scores[self.score][_audited(rows)]])

    def merge(self, parts: Sequence[Array]) -> Array:
        values = np.unique(np.concatenate(parts))
        if len(values) <= _MOST_CUTS:
            return values
        bits = (values.astype(np.float64) + 0.0).view(np.uint64)
        hashes = (bits ^ bits >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
        picked = np.argsort(hashes, kind="stable")[:_MOST_CUTS]
        return values[np.union1d(picked, [0, len(values) - 1])]


@dataclass(frozen=True, eq=False)
class _SumPool(Pass[Floats]):
    """In each cell of the cuts: the audit's weight and squared weights, and the pool's weight."""

    score: str
    cuts: Cuts

    def run(self, rows: Rows) -> Floats:
        audited, pool = _audited(rows), _pool(rows)
        squares = audited if rows.square is None else audited * rows.square
        cells, size = rows.cells(self.score, self.cuts), self.cuts.cell_count
        amounts = (rows.weighed(audited), squares, rows.weighed(pool))
        return np.stack([sum_by(cells, each.astype(np.float64), size) for each in amounts])


@dataclass(frozen=True, eq=False)
class _InRange(Influence):
    """On the share of the audit that lies to one side of a boundary between cells."""

    score: str
    cuts: Cuts
    boundary: int
    above: bool
    share: float

    def of(self, rows: Rows) -> Floats:
        inside = (rows.cells(self.score, self.cuts) > self.boundary) == self.above
        values: Floats = _audited(rows) * (inside - self.share)
        return values

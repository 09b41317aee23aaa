"""Which policy to advise, and how much better it looks for having been chosen on these rows.

Every choice is made again on random halves of the pools. What it gains there, over what the same
choice gains on all rows, is its optimism (Efron 1983), and is taken off.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.core.error_rate import Share
from scorecheck.design.intervals import critical_value, two_sided_p
from scorecheck.questions.policies.cut import cuts_of, shortfall_of
from scorecheck.questions.policies.sample import VALUE, Candidate, Sample, loss_of
from scorecheck.questions.policies.spline import normal_scores
from scorecheck.questions.thresholds.goal import Goal
from scorecheck.reduce.tally import EVENT, NONEVENT

HALVES = 100
_SHOWN = 0.9  # the two-sided level at which one policy is shown to beat another: 5% on one side
_RANKS = 0.04  # the chance that some score is taken to rank, if none does
_WORTH_FORESEEING = 0.01  # of the cost
# Among equals, a half's winner owes only half of its variance to the half, so resampling finds
# 1 / sqrt(2) of the winner's luck. Where one is clearly the best there is none to find.
_WINNERS_LUCK = math.sqrt(2)


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate at its best cuts. Each stack of sums (1 + halves, 3) starts with all rows.

    ``seen`` is what each half's own choice flags in that half, scaled to all rows, and ``tested``
    what it flags in all rows. ``luck`` is the optimism of having won among other candidates.
    """

    candidate: Candidate
    positions: Ints
    by_pool: Floats
    seen: Floats
    tested: Floats
    luck: Floats

    @property
    def is_blanket(self) -> bool:
        """Whether it flags nobody or everybody, as a threshold on a useless score may."""
        cells = self.candidate.cells
        if cells is None:
            return self.candidate.kind in ("nobody", "everybody")
        flags_nobody = (self.positions == cells.shape[-1]).all() and not self.candidate.fixed.any()
        return bool(flags_nobody or not self.positions.any())

    def may_drop_alerts_of(self, other: "Trial") -> bool:
        keeps_all = self.candidate.kind in ("everybody", "current_or_threshold")
        return other.candidate.kind in ("everybody", "current") and not keeps_all

    @cached_property
    def optimism(self) -> Floats:
        if self.is_blanket:
            return np.zeros(3)
        found: Floats = (self.seen - self.tested)[1:].mean(axis=0)
        return found

    @property
    def expected(self) -> Floats:
        """The sums that it would flag in as many new rows."""
        found: Floats = self.seen[0] - self.optimism - self.luck
        return found


@dataclass(frozen=True, eq=False)
class Choice:
    """``advised`` and ``baseline`` are positions in ``trials``; ``advised`` is None if nothing is
    within the limits. ``ranking`` holds the scores that are shown to rank events above the rest."""

    contest: "Contest"
    trials: Sequence[Trial]
    advised: int | None
    baseline: int
    ranking: frozenset[str]


@dataclass(frozen=True, eq=False)
class Contest:
    """The rows, the goal, and the ``weights`` that make halves of the pools."""

    sample: Sample
    goal: Goal
    weights: Floats

    @cached_property
    def totals(self) -> Floats:
        return self.weights @ self.sample.totals

    def trial(self, candidate: Candidate) -> Trial:
        positions = cuts_of(candidate, self.sample, self.goal, self.weights)
        flagged = candidate.flagged(positions)
        seen = (self.weights[:, None] @ flagged)[:, 0]
        return Trial(candidate, positions[0], flagged[0], seen, flagged.sum(axis=1), np.zeros(3))

    @cached_property
    def prices(self) -> Floats:
        """What each flagged sum adds to the loss."""
        return loss_of(self.goal, np.eye(3), np.zeros(3))

    def loss(self, trial: Trial) -> float:
        """On as many new rows."""
        return float(loss_of(self.goal, trial.expected, self.sample.whole))

    def shortfall(self, trial: Trial) -> float:
        return float(shortfall_of(self.goal, trial.seen[0], self.sample.whole))

    def within_limits(self, trial: Trial) -> bool:
        return not self.shortfall(trial)

    def unseen_misses(self, level: float) -> float:
        """The loss from Poisson's upper limit on misses, among rows that showed none."""
        events = float(self.sample.whole[EVENT:] @ self.prices[EVENT:])
        one = max(-events, 0) / self.sample.effective_rows[EVENT]
        return float(-math.log((1 - level) / 2) * one)

    def gain_residuals(self, trial: Trial, other: Trial) -> Floats:
        return self.sample.residuals(other.by_pool - trial.by_pool) @ self.prices

    def gain_variance(self, trial: Trial, other: Trial) -> float:
        """Of the difference in loss, between the policies at their cuts."""
        return float(np.square(self.gain_residuals(trial, other)).sum())

    def contrast_variance(self, trial: Trial, other: Trial) -> float:
        """The same between two ways of choosing. A cut of least cost can move without changing
        the cost much, but one that a limit holds in place cannot."""
        fixed = self.gain_variance(trial, other)
        if not self.goal.limits:
            return fixed
        return max(fixed, float(np.var((other.seen - trial.seen)[1:] @ self.prices)))


def choose(candidates: Sequence[Candidate], sample: Sample, goal: Goal, seed: int = 0) -> Choice:
    """The candidates include nobody and everybody, and a threshold on each score that any uses.
    The goal has costs or limits, and the sample has both classes."""
    contest = Contest(sample, goal, sample.halves(HALVES, seed))
    trials = [contest.trial(each) for each in candidates]
    ranking = _ranking_scores(candidates, sample)
    leaders = [_lead(contest, trials, each) for each in _families(candidates)]
    free = [each for each in leaders if candidates[each].kind != "by_group"]
    advised = _advise(contest, trials, free, ranking)
    return Choice(contest, trials, advised, _baseline(contest, trials), ranking)


def _baseline(contest: Contest, trials: Sequence[Trial]) -> int:
    """Today's rules, or else the cheaper of nobody and everybody. Without costs, it is the one that
    a threshold improves on."""
    found = {e.candidate.kind: i for i, e in enumerate(trials) if not e.candidate.given}
    if "current" in found:
        return found["current"]
    if contest.goal.costs:
        return min(found["nobody"], found["everybody"], key=lambda i: contest.loss(trials[i]))
    return found["nobody" if contest.goal.recall is None else "everybody"]


def _families(candidates: Sequence[Candidate]) -> list[list[int]]:
    """Candidates that are equally elaborate, from the simplest. What runs today comes first, since
    any change must earn its place, and expected loss on amounts alone comes before a score's."""
    order = ("current", "nobody", "threshold", "current_or_threshold", "expected_loss", "by_group")
    found: dict[tuple[int, bool], list[int]] = {}
    for index, each in enumerate(candidates):
        kind = "nobody" if each.kind == "everybody" else each.kind
        if kind in order and not each.given:
            found.setdefault((order.index(kind), each.score is not None), []).append(index)
    return [found[key] for key in sorted(found)]


def _lead(contest: Contest, trials: list[Trial], family: Sequence[int]) -> int:
    """Find the best of a family, and charge it for its luck. No other is left looking better."""
    members = [trials[each] for each in family]
    seen, tested = np.array([e.seen for e in members]), np.array([e.tested for e in members])
    own = np.array([each.optimism for each in members])
    shortfall = shortfall_of(contest.goal, seen, contest.totals)
    losses = (seen if contest.sample.is_small else seen - own[:, None]) @ contest.prices
    best = np.where(shortfall <= shortfall.min(axis=0), losses, np.inf).argmin(axis=0)
    halves = np.arange(len(best))
    # Measured from the family's mean, so that what all share in a half cancels.
    excess = seen - tested - own[:, None]
    luck = _WINNERS_LUCK * (excess[best, halves] - excess.mean(axis=0))[1:].mean(axis=0)
    charge = -float(luck @ contest.prices)
    if members[0].candidate.score is None or charge <= 0:
        luck, charge = np.zeros(3), 0.0
    for index, lead in zip(family, losses[:, 0] - losses[best[0], 0], strict=True):
        if 0 <= lead < charge and not trials[index].is_blanket:
            trials[index] = replace(trials[index], luck=luck * (1 - lead / charge))
    return family[int(best[0])]


def _advise(
    contest: Contest, trials: Sequence[Trial], leaders: Sequence[int], ranking: frozenset[str]
) -> int | None:
    """Go from the simplest to the most elaborate, and move on only to one that earns it."""
    allowed = [each for each in leaders if contest.within_limits(trials[each])]
    if not allowed:
        return None
    if contest.sample.is_small:
        # Nothing can be shown, so the rows at hand decide among the plainest policies. Of equals,
        # the one with the fewest alerts wins.
        plain = [each for each in allowed if trials[each].candidate.kind != "expected_loss"]
        seen = {each: trials[each].seen[0] for each in plain or allowed}
        return min(
            seen,
            key=lambda e: (np.float32(seen[e] @ contest.prices), np.float32(sum(seen[e][:VALUE]))),
        )
    advised = allowed[0]
    for rank, index in enumerate(allowed[1:], 1):
        trial, held = trials[index], trials[advised]
        if all(
            _beats(contest, trial, trials[each], ranking, is_held=trials[each] is held)
            for each in allowed[:rank]
        ):
            advised = index
    return advised


def _beats(
    contest: Contest, trial: Trial, simpler: Trial, ranking: frozenset[str], *, is_held: bool
) -> bool:
    """A policy must be expected to beat every simpler one, and be shown to beat the best so far.

    A test of the saving alone would turn down many that save a good deal, as costs are noisy. So
    two stronger kinds of evidence count too: that the score ranks, against policies that ignore
    it; and that its probabilities foresee a gain from weighing the amounts.
    """
    ours, theirs = trial.candidate, simpler.candidate
    gain = contest.loss(simpler) - contest.loss(trial)
    if gain <= 1e-9 * abs(contest.loss(simpler)):
        return False
    level = _SHOWN
    if ours.score is not None and ours.score not in ranking:
        level = 1 - (1 - _SHOWN) / 2
    elif not is_held:
        return True
    elif ours.score is not None and theirs.kind != "current":
        foreseen = ours.foreseen > _WORTH_FORESEEING * contest.loss(simpler)
        if theirs.score is None or foreseen:
            return True
    if not (df := contest.sample.df):
        return False
    drops_rules = theirs.kind == "current" and trial.may_drop_alerts_of(simpler)
    if drops_rules and gain <= contest.unseen_misses(level):
        return False
    return gain > critical_value(level, df) * math.sqrt(contest.contrast_variance(trial, simpler))


def _ranking_scores(candidates: Sequence[Candidate], sample: Sample) -> frozenset[str]:
    """By a one-sided test of van der Waerden's kind, with Bonferroni's allowance for the scores."""
    tested = {
        each.score: _ranking_p_value(each.cells[:, 0], sample)
        for each in candidates
        if each.kind == "threshold" and each.cells is not None and each.score is not None
    }
    share = Share(1 - _RANKS).among(len(tested))
    return frozenset(score for score, p in tested.items() if share.rejects(p))


def _ranking_p_value(cells: Floats, sample: Sample) -> float:
    rows = cells[:, :VALUE].sum(axis=(0, 1))
    scores = normal_scores(rows)
    scores -= np.average(scores, weights=rows)
    shares = cells[:, :VALUE] / sample.whole[:VALUE, None]
    by_pool = (shares[:, EVENT] - shares[:, NONEVENT]) @ scores
    variance = np.average(scores**2, weights=rows) * (1 / sample.effective_rows).sum()
    df = math.inf
    if sample.clustered:
        variance, df = max(variance, len(by_pool) * by_pool.var(ddof=int(sample.df > 0))), sample.df
    if not (df and variance > 1e-18 and by_pool.sum() > 0):
        return 1.0
    return two_sided_p(by_pool.sum() / math.sqrt(variance), df) / 2

"""Every candidate for the options' goal as a ``Policy``, with the one that is advised."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scorecheck.engine.planner import gather, gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.options import Options
from scorecheck.questions.policies.candidates import Entry, Given, amounts_are_known, candidates_for
from scorecheck.questions.policies.choosing import Choice, Trial, choose
from scorecheck.questions.policies.counting import merged_flags
from scorecheck.questions.policies.expected_loss import risk_of
from scorecheck.questions.policies.flagging import sure_flags
from scorecheck.questions.policies.given import at_threshold, given_policies, todays_rules
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.policies.since import Since
from scorecheck.questions.thresholds.choice import Search, search
from scorecheck.questions.thresholds.goal import Goal
from scorecheck.reduce.partitions import by_columns

_BASELINES = ("nobody", "everybody", "current")


@dataclass(frozen=True, eq=False)
class Running:
    """``policies`` and ``choice.trials`` are in one order, and the other fields index them.

    ``listed`` are those worth showing, and ``given`` the user's. The best of those that are
    ``stated`` is in force.
    """

    choice: Choice
    policies: Sequence[Policy]
    listed: Sequence[int]
    given: Sequence[int]
    stated: Sequence[int]
    advised: int | None
    reason: str | None  # why none is advised

    def best(self, among: Sequence[int]) -> int | None:
        """The least expected loss, among those nearest to the limits."""
        contest, trials = self.choice.contest, self.choice.trials
        return min(
            among,
            key=lambda e: (contest.shortfall(trials[e]), contest.loss(trials[e])),
            default=None,
        )

    @property
    def in_force(self) -> int | None:
        return self.best(self.stated) if self.stated else self.advised


async def run(whole: View, since: Since | None = None) -> Running:
    """Choose on all rows, or on those since a change. They hold both classes."""
    rows, today = _at_their_share(since) if since else whole, todays_rules(whole)
    # Waiting for the searches costs readings of the data, so only a goal that needs them does.
    searches = await _searches(rows) if _is_searched(rows.options) else []
    goal, settled = _goal(rows, searches), _settled(rows, searches)
    stated, others = given_policies(whole)
    fixed = [*stated, *others, *await _budgets_by_loss(rows, goal, stated), *(settled or ())]
    current = sure_flags(rows, today) if today else None
    given, groups = await gather(
        gather_all(_given(rows, each) for each in fixed),
        gather_by({name: _groups(whole, name) for name in whole.options.groupings}),
    )
    sample, entries = await candidates_for(rows, goal, current=current, groups=groups, given=given)
    choice = choose([each.candidate for each in entries], sample, goal, rows.options.seed)
    first = len(entries) - len(fixed)
    chosen = map(_policy, [rows] * first, entries, choice.trials)
    policies = [*chosen, *fixed]
    found = Running(
        choice,
        policies,
        listed=range(len(policies)),
        given=range(first, first + len(stated) + len(others)),
        stated=range(first, first + len(stated)),
        advised=choice.advised,
        reason=None,
    )
    if whole.options.policy:  # a saved policy is monitored, and no other is advised
        listed = [i for i in found.listed if i in found.given or policies[i].kind in _BASELINES]
        return replace(found, listed=listed, advised=None)
    if settled is not None:
        found = _among_settled(found, first, len(settled))
    if found.advised is None:
        return replace(found, reason=_why_none(await _searches(rows)))
    return found


def _is_searched(options: Options) -> bool:
    return bool(
        options.guarantee_recall or options.guarantee_precision or Goal.of(options).fills_capacity
    )


async def _searches(rows: View) -> list[Search]:
    return await gather_all(search(rows, each) for each in rows.scores)


def _at_their_share(since: Since) -> View:
    """A number of alerts that was given for all rows is cut to the share that these are."""
    rows, options, share = since.rows, since.rows.options, 1 / since.factor
    if options.alerts_at_most:
        rows = rows.with_options(alerts_at_most=max(int(options.alerts_at_most * share), 1))
    return rows if options.per else replace(rows, budget_factor=rows.budget_factor * share)


def _goal(rows: View, searches: Sequence[Search]) -> Goal:
    """With the recall that a guarantee takes on these rows."""
    goal = stated_goal(rows.options)
    floors = [
        each.recall for each in (goal, *(e.goal for e in searches)) if each.recall is not None
    ]
    return replace(goal, recall=max(floors, default=None))


def stated_goal(options: Options) -> Goal:
    """With what is guaranteed among its floors."""
    goal = Goal.of(options)
    promised = {"recall": options.guarantee_recall, "precision": options.guarantee_precision}
    floors = {k: max(each, goal.limits.get(k, 0)) for k, each in promised.items() if each}
    return replace(
        goal,
        recall=floors.get("recall", goal.recall),
        precision=floors.get("precision", goal.precision),
    )


def _settled(rows: View, searches: Sequence[Search]) -> list[Policy] | None:
    """Each score's threshold, where the goal leaves no other: a guarantee holds only where it was
    proven, and a number of alerts is a capacity to fill. None where the cut is free."""
    options = rows.options
    if not _is_searched(options):
        return None
    met = [each for each in searches if not each.choice.reason]
    if met and options.guarantee_recall and not options.guarantee_precision:
        return None
    return [at_threshold(rows, each.tally.score, each.choice.short_threshold) for each in met]


def _among_settled(found: Running, first: int, count: int) -> Running:
    """Cuts that were chosen freely are neither advised nor listed."""
    size, contest = len(found.policies), found.choice.contest
    listed = [i for i, each in enumerate(found.policies) if i >= first or each.score is None]
    allowed = list(range(size - count, size))
    baseline = found.choice.baseline
    if found.policies[baseline].kind == "current" and contest.goal.fills_capacity:
        allowed.insert(0, baseline)
    return replace(found, listed=listed, advised=found.best(allowed) if count else None)


def _why_none(searches: Sequence[Search]) -> str:
    """As for the score that comes closest."""
    unmet = [each for each in searches if each.choice.reason]
    if not unmet:
        return "no round threshold keeps to all of the limits"
    nearest = max(
        unmet, key=lambda e: e.choice.best_reachable.value if e.choice.best_reachable else 0
    )
    whose = f"on {nearest.tally.score}, " if len(searches) > 1 else ""
    return f"{whose}{nearest.choice.reason}"


async def _budgets_by_loss(rows: View, goal: Goal, stated: Sequence[Policy]) -> list[Policy]:
    budgets = [each for each in stated if each.kind == "budget" and each.value is None]
    budgets = [each for each in budgets if not rows.axis(str(each.score)).is_rule]
    if not (budgets and await amounts_are_known(rows, goal.costs)):
        return []
    tallies = await gather_all(rows.tally(str(each.score)) for each in budgets)
    amounts = rows.options.value
    return [
        replace(each, value=amounts, costs=goal.costs, risk=risk_of(tally, rows.axis(tally.score)))
        for each, tally in zip(budgets, tallies, strict=True)
    ]


async def _given(rows: View, policy: Policy) -> Given:
    flags = await merged_flags(rows, policy)
    return Given(policy.kind, policy.score, flags.cells, tuple(flags.chances))


async def _groups(whole: View, name: str) -> list[str]:
    return list(await whole.everyone.parts(by_columns(whole.options.groupings[name])))


def _policy(view: View, entry: Entry, trial: Trial) -> Policy:
    kind, score, today = entry.candidate.kind, entry.candidate.score, todays_rules(view)
    found = Policy(kind, score, lower_is_positive=bool(score and view.axis(score).reversed))
    if today and kind in ("current", "current_or_threshold"):
        found = replace(found, current=today.current)
    if kind == "expected_loss":
        costs = Goal.of(view.options).costs
        return replace(found, value=view.options.value, costs=costs, risk=entry.risk)
    if score is None:
        return found
    cuts = [entry.threshold(view.axis(score), each) for each in trial.positions]
    if kind == "by_group":
        return replace(found, by=entry.by, thresholds=tuple(zip(entry.groups, cuts, strict=True)))
    return replace(found, threshold=cuts[0])

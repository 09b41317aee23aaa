"""The policies that are followed through groups, periods and other samples.

One that was chosen is held fixed, since choosing afresh in each part would hide how they differ.
"""

import math
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from scorecheck.core.estimate import Estimate
from scorecheck.design.counts import Matrix
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import CATALOGUE
from scorecheck.measures.counts import Proportion
from scorecheck.measures.measure import Linearization, Measure, Subject
from scorecheck.options import Options
from scorecheck.questions.policies import stored
from scorecheck.questions.policies.counting import matrix_of
from scorecheck.questions.policies.given import given_policies
from scorecheck.questions.policies.in_force import in_force
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.thresholds.choice import choose, choose_rule
from scorecheck.questions.thresholds.confusion import cost_per_row
from scorecheck.questions.thresholds.shape import Choice, Rule, is_shown


class Followed(NamedTuple):
    """A policy, and where it came from."""

    rule: Rule
    policy: Policy
    in_force: bool = False

    @staticmethod
    def at(rule: Rule, score: str, threshold: float | None) -> "Followed":
        return Followed(rule, Policy("threshold", score, threshold))

    @property
    def threshold(self) -> float | None:
        """Only where that is all of the policy."""
        return self.policy.threshold if self.policy.kind == "threshold" else None

    @property
    def name(self) -> tuple[Rule, float | None]:
        """As in the summary."""
        return self.rule, self.threshold

    @property
    def digest(self) -> str:
        return stored.digest(self.policy)

    def measure(self, key: str) -> Measure:
        """To be asked with a subject at this threshold."""
        if key == "cost_per_row":
            return _CostPerRow(
                key,
                "Cost per row",
                bounds=(0, math.inf),
                best="lowest",
                relative=True,
                policy=self.policy,
            )
        return _Share(**vars(CATALOGUE[key]), policy=self.policy)


def filed_under(view: View, policy: Policy) -> str:
    """The score among whose results a policy's are listed, though it may use none."""
    return policy.score or view.scores[0]


def is_advised(view: View) -> bool:
    """Whether the policy in force is chosen on the rows."""
    stated, _ = given_policies(view)
    return choose_rule(view.options) != "youden" and not stated


def policies_of(
    view: View, score: str, choice: Choice, policy: Policy | None, *, earlier: bool = False
) -> list[Followed]:
    """The ``choice``, the budget and the given thresholds; Youden's only for want of those. The
    ``policy`` in force is one of them, or comes last. Both may be of ``earlier`` rows."""
    options = view.options
    found = [Followed.at("given", score, each) for each in dict.fromkeys(options.threshold)]
    if options.top:
        found.insert(0, Followed("top", Policy("budget", score, top=options.top, per=options.per)))
    found = [each._replace(in_force=_flag_alike(each.policy, policy)) for each in found]
    if not (choice.reason or (choice.rule == "youden" and found)):
        found.insert(0, Followed.at(choice.rule, score, choice.threshold))
    if policy and filed_under(view, policy) == score and not any(each.in_force for each in found):
        rule: Rule = "advised" if earlier and is_advised(view) else "in_force"
        found.append(Followed(rule, policy, in_force=True))
    return found


def _flag_alike(bare: Policy, other: Policy | None) -> bool:
    """The options settle how the columns are read."""
    deciding = attrgetter("kind", "score", "threshold", "top", "per", "value")
    return other is not None and deciding(bare) == deciding(other)


async def followed(judged: View, score: str, *, earlier: bool = False) -> list[Followed]:
    choice, policy = await gather(choose(judged, score), in_force(judged))
    return policies_of(judged, score, choice, policy, earlier=earlier)


async def followed_in_parts(judged: View, score: str) -> list[Followed]:
    """In the order in which a group or a period lists them."""
    return sorted(await followed(judged, score), key=lambda e: e.rule not in ("top", "given"))


def leading(options: Options, several: list[Followed]) -> Followed | None:
    """Where only one can be used: the one in force, or else one that the report speaks of."""
    return min(several, key=lambda e: (not e.in_force, not is_shown(options, e.rule)), default=None)


async def leading_policy(judged: View, score: str) -> Followed | None:
    return leading(judged.options, await followed(judged, score))


@dataclass(frozen=True, kw_only=True)
class _Share(Proportion):
    policy: Policy

    async def matrix(self, view: View, subject: Subject) -> Matrix:
        return await matrix_of(view, self.policy)


@dataclass(frozen=True, kw_only=True)
class _CostPerRow(Measure):
    policy: Policy

    needs_threshold = True

    async def linearize(self, view: View, subject: Subject) -> Linearization:
        found, influence = await cost_per_row(view, await matrix_of(view, self.policy))
        return Linearization(found.value, lambda _: influence, (await view.totals()).sum_w)

    async def interval(self, view: View, subject: Subject) -> Estimate:
        return (await cost_per_row(view, await matrix_of(view, self.policy)))[0]

"""What a policy flags in some rows, as the summary holds it."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

from scorecheck.design.counts import FN, FP, TN, TP
from scorecheck.engine.backlog import Backlog
from scorecheck.engine.planner import Plan, gather
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import OF_COUNTS, PRECISION, RECALL
from scorecheck.measures.counts import Proportion
from scorecheck.questions.policies.counting import cost_of, matrix_of, verified_share
from scorecheck.questions.policies.followed import Followed, followed
from scorecheck.questions.thresholds.confusion import confusion, counts_of
from scorecheck.questions.thresholds.shape import Alerts, AtPolicy, Rate, is_shown

A = TypeVar("A", bound=Alerts)

PASS_RATE = Proportion("pass_rate", "Pass rate", (FN, TN), (TP, FP), relative=True)
_SHARES = {each.key: each for each in (*OF_COUNTS, PASS_RATE) if isinstance(each, Proportion)}
RATES: dict[Rate, Proportion] = {key: _SHARES[key] for key in get_args(Rate)}


async def alerts_in(part: View, under: Followed, whole: View | None = None) -> Alerts:
    """A budget applies to the part in full, unless it shares the queue of a ``whole``."""
    matrix, verified = await gather(
        matrix_of(part, under.policy, whole), verified_share(part, under.policy, whole)
    )
    tp, fp, *_ = counts_of(matrix)
    precision, recall = await gather(PRECISION.of(part, matrix), RECALL.of(part, matrix))
    return Alerts(*under.name, tp + fp, tp, precision, recall, verified)


def once_shown(
    part: View,
    under: Followed,
    count: Callable[[], Plan[A]],
    backlog: Backlog,
    key: str,
    kind: type[A],
) -> Plan[A]:
    """Alerts under a rule that no report speaks of wait in the backlog."""

    async def rest() -> dict[str, Any]:
        return vars(await count())

    if is_shown(part.options, under.rule):
        return count()
    return backlog.result(key, kind, rest, {"rule": under.rule, "threshold": under.threshold})


async def at_policy(judged: View, score: str) -> AtPolicy | None:
    """None unless the policy in force is filed under this score."""
    under = next((each for each in await followed(judged, score) if each.in_force), None)
    if under is None:
        return None
    policy = under.policy
    matrix, cost, verified = await gather(
        matrix_of(judged, policy), cost_of(judged, policy), verified_share(judged, policy)
    )
    counted = await confusion(judged, matrix, under.threshold, under.rule)
    return AtPolicy(**vars(counted), cost=cost, verified_share=verified, digest=under.digest)

"""The full result for each group, and how the groups differ."""

from scorecheck.engine.planner import gather, gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.questions import scores
from scorecheck.questions.alerts import RATES, alerts_in
from scorecheck.questions.comparison import summary as comparisons
from scorecheck.questions.groups.differences import differing_groups
from scorecheck.questions.groups.equal_risk import judged_gaps
from scorecheck.questions.groups.parts import groups_of
from scorecheck.questions.groups.pooled import pooled
from scorecheck.questions.groups.shape import GroupAlerts, GroupDifference, GroupGap, PooledEstimate
from scorecheck.questions.policies.counting import matrix_of
from scorecheck.questions.policies.followed import Followed, followed_in_parts
from scorecheck.questions.shape import Group, GroupScore
from scorecheck.questions.thresholds.shape import Rate


async def describe_overall(
    view: View,
) -> tuple[
    dict[str, dict[str, Group]], list[GroupDifference], list[GroupGap], list[PooledEstimate]
]:
    columns = gather_by({each: _of_column(view, each) for each in view.options.groupings})
    return await gather(columns, differing_groups(view), judged_gaps(view), pooled(view))


async def _of_column(view: View, column: str) -> dict[str, Group]:
    groups = await groups_of(view, column)
    return await gather_by({name: _of_group(view, group) for name, group in groups.items()})


async def _of_group(whole: View, group: View) -> Group:
    (rows, results), compared, flagged = await gather(
        scores.describe(group, drawn=False),
        comparisons.describe_overall(group, with_best=False),
        gather_by({each: _alerts(whole, group, each) for each in group.scores}),
    )
    own = {name: GroupScore(**vars(each), alerts=flagged[name]) for name, each in results.items()}
    return Group(rows, own, compared)


async def _alerts(whole: View, group: View, score: str) -> list[GroupAlerts]:
    async def under(each: Followed) -> GroupAlerts:
        matrix = await matrix_of(group, each.policy, whole)
        others: tuple[Rate, ...] = ("alert_rate", "pass_rate", "false_positive_rate")
        found, (flagged, passed, false) = await gather(
            alerts_in(group, each, whole),
            gather_all(RATES[key].of(group, matrix) for key in others),
        )
        return GroupAlerts(
            **vars(found), alert_rate=flagged, pass_rate=passed, false_positive_rate=false
        )

    return await gather_all(map(under, await followed_in_parts(whole, score)))

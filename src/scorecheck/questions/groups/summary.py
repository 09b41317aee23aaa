"""The full result for each group, and how the groups differ."""

from functools import partial
from typing import Any

from scorecheck.engine.backlog import Backlog
from scorecheck.engine.planner import Plan, gather, gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.questions import scores
from scorecheck.questions.alerts import RATES, alerts_in, once_shown
from scorecheck.questions.comparison import summary as comparisons
from scorecheck.questions.data import summary as data
from scorecheck.questions.groups.differences import differing_groups
from scorecheck.questions.groups.equal_risk import judged_gaps
from scorecheck.questions.groups.gaps import Place, places
from scorecheck.questions.groups.parts import groups_of
from scorecheck.questions.groups.pooled import pooled
from scorecheck.questions.groups.shape import GroupAlerts, GroupDifference, GroupGap, PooledEstimate
from scorecheck.questions.policies.counting import matrix_of
from scorecheck.questions.policies.followed import Followed, followed_in_parts
from scorecheck.questions.shape import Group, GroupScore
from scorecheck.questions.thresholds.shape import Rate, is_shown


async def describe_overall(
    view: View, backlog: Backlog
) -> tuple[
    dict[str, dict[str, Group]], list[GroupDifference], list[GroupGap], list[PooledEstimate]
]:
    columns = gather_by({each: _of_column(view, each, backlog) for each in view.options.groupings})
    return await gather(columns, differing_groups(view), every_gap(view, backlog), pooled(view))


async def _of_column(view: View, column: str, backlog: Backlog) -> dict[str, Group]:
    groups = await groups_of(view, column)
    backlog.expect(view, len(groups), f"groups in {column!r}")
    return await gather_by({name: _of_group(view, each, backlog) for name, each in groups.items()})


def _of_group(whole: View, group: View, backlog: Backlog) -> Plan[Group]:
    async def compared() -> dict[str, Any]:
        return {"comparisons": await comparisons.describe_overall(group, with_best=False)}

    def of_score(name: str) -> Plan[GroupScore]:
        alerts = _alerts(whole, group, name, backlog)
        return scores.in_part(group, name, backlog, "groups", GroupScore, alerts=alerts)

    results = gather_by({each: of_score(each) for each in group.scores})
    return backlog.result("groups", Group, compared, {}, data=data.describe(group), scores=results)


async def _alerts(whole: View, group: View, score: str, backlog: Backlog) -> list[GroupAlerts]:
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

    return await gather_all(
        once_shown(group, each, partial(under, each), backlog, "groups", GroupAlerts)
        for each in await followed_in_parts(whole, score)
    )


async def every_gap(view: View, backlog: Backlog) -> list[GroupGap]:
    """Those under a rule that no report speaks of wait in the backlog."""

    async def rest(place: Place) -> dict[str, Any]:
        return vars((await judged_gaps(view, shown=False))[place])

    async def at(place: Place) -> GroupGap:
        if is_shown(view.options, place.rule):
            return (await judged_gaps(view, shown=True))[place]
        return await backlog.result("gaps", GroupGap, partial(rest, place), place._asdict())

    return await gather_all(map(at, await places(view)))

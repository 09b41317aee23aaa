"""The full result for each group, and how the groups differ."""

from typing import Any

from scorecheck.engine.planner import gather, gather_by
from scorecheck.engine.view import View
from scorecheck.questions import scores
from scorecheck.questions.comparison import summary as comparisons
from scorecheck.questions.groups.alerts import describe_alerts
from scorecheck.questions.groups.differences import differing_groups
from scorecheck.questions.groups.equal_risk import judged_gaps
from scorecheck.questions.groups.parts import groups_of
from scorecheck.questions.groups.pooled import pooled


async def describe_overall(view: View) -> dict[str, Any]:
    plans: dict[str, Any] = {
        "groups": gather_by({each: _of_column(view, each) for each in view.options.groupings}),
        "group_differences": differing_groups(view),
        "gaps": judged_gaps(view),
        "pooled": pooled(view),
    }
    return await gather_by(plans)


async def _of_column(view: View, column: str) -> dict[str, Any]:
    groups = await groups_of(view, column)
    return await gather_by({name: _of_group(view, group) for name, group in groups.items()})


async def _of_group(whole: View, group: View) -> dict[str, Any]:
    (rows, results), compared, flagged = await gather(
        scores.describe(group, drawn=False),
        comparisons.describe_overall(group, with_best=False),
        gather_by({each: describe_alerts(whole, group, each) for each in group.scores}),
    )
    own = {score: vars(each) | {"alerts": flagged[score]} for score, each in results.items()}
    return {"data": rows, "scores": own, "comparisons": compared}

"""The groups of a column, and the one that the others are set against."""

from dataclasses import replace

from scorecheck.core.values import counterparts, name_of
from scorecheck.engine.planner import gather_by
from scorecheck.engine.view import View, shared
from scorecheck.errors import InputError, spell_option, suggest
from scorecheck.measures.measure import Measure, Subject
from scorecheck.measures.parts import Across, across
from scorecheck.options.groups import CROSSED
from scorecheck.reduce.partitions import by_columns, crossed_name
from scorecheck.reduce.ranges import range_names


async def groups_of(view: View, grouping: str) -> dict[str, View]:
    """Ranges of a number stand in rising order."""
    groups = await view.parts(by_columns(view.options.groupings[grouping]))
    edges = view.options.edges.get(grouping)
    return {n: groups[n] for n in range_names(edges) if n in groups} if edges else groups


@shared
async def across_groups(view: View, grouping: str, measure: Measure, score: str) -> Across:
    return await across(await groups_of(view, grouping), measure, Subject(score))


async def baseline_of(view: View, grouping: str) -> str:
    """The one that was named; for crossed columns the combination of theirs; or the largest."""
    groups, named = await groups_of(view, grouping), view.options.baselines
    columns = view.options.groupings[grouping]
    if (wanted := named.get(grouping)) is not None:
        whole = replace(view, segment=())
        everyone = await groups_of(whole.everyone, grouping)
        if len(columns) > 1:
            wanted = CROSSED.join(map(name_of, wanted.split(CROSSED)))
        wanted = counterparts([wanted], everyone).get(wanted, wanted)
        if wanted not in (known := await groups_of(whole, grouping)):
            if wanted in everyone:
                raise InputError(
                    f"No row of {wanted!r} reaches the horizon, so it cannot be the "
                    f"{spell_option('baseline_group')}."
                )
            raise InputError(
                f"{spell_option('baseline_group')} names {wanted!r}, which is no group of "
                f"{grouping!r}. {suggest(wanted, known)}"
            )
    elif named.keys() & set(columns):
        wanted = crossed_name([await baseline_of(view, each) for each in columns])
    if wanted is not None and wanted in groups:
        return wanted
    all_totals = await gather_by({name: each.totals() for name, each in groups.items()})
    total = sum(each.sum_w for each in all_totals.values())
    return max(groups, key=lambda name: round(all_totals[name].sum_w / total, 9))

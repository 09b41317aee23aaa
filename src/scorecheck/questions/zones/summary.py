"""A score's ``zones``."""

import math

from scorecheck.core.estimate import undefined
from scorecheck.design import design_of
from scorecheck.engine.planner import gather, given
from scorecheck.engine.view import View
from scorecheck.measures.strata import Strata, shares_of
from scorecheck.questions.verification.audit import by_zone, strata
from scorecheck.questions.zones.shape import Zone


async def in_zones(view: View, score: str) -> list[Zone]:
    """An audit was drawn in the zones of the first score, and is no sample of another's."""
    partition = by_zone(view, score)
    cut, audited = (
        Strata(partition, partition.names),
        view.options.audit and score == view.scores[0],
    )
    axis = view.axis(score)
    predicts = not (axis.not_probability or axis.is_rule)
    (_, ranges), values, in_events, audits = await gather(
        cut.ranges(view, score if predicts else None),
        cut.exposure(view),
        cut.event_values(view),
        strata(view) if audited else given(None),
    )
    amount, edges = design_of(view).amount, [None, *partition.edges, None]
    of_rows, of_events = (shares_of([getattr(e, k) for e in ranges]) for k in ("sum_w", "events"))
    of_value = shares_of(values)
    return [
        Zone(
            edges[i],
            edges[i + 1],
            amount(each.sum_w),
            amount(each.events),
            each.observed() if each.sum_w else undefined("this zone is empty"),
            each.predicted if predicts else math.nan,
            of_rows[i],
            of_events[i],
            float(values[i]),
            float(in_events[i]),
            of_value[i],
            audits[i] if audits else None,
        )
        for i, each in enumerate(ranges)
    ]

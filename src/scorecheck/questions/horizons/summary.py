"""The ``data.horizon`` key: how the rows' follow-up ended, and the risk by the horizon."""

from dataclasses import replace

from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import EVENT_RATE
from scorecheck.measures.measure import Subject
from scorecheck.questions.horizons.evenness import evenness
from scorecheck.questions.horizons.shape import Horizon, Unreached
from scorecheck.reduce.censoring import CENSORED, COMPETED, HAD_EVENT
from scorecheck.reduce.partitions import ByPeriod, Partition, by_columns


async def describe(view: View) -> Horizon | None:
    if (length := view.options.horizon_length) is None:
        return None
    pooled = view.options.censoring == "pooled"
    tested = view.scores if pooled and view.censored and not view.segment else []
    endings, curve, risk, (unreached, even) = await gather(
        view.endings(),
        view.censoring(),
        EVENT_RATE.interval(view, Subject(view.scores[0])),
        gather(_unreached(view), gather_all(evenness(view, each) for each in tested)),
    )
    found = Horizon(
        horizon=length,
        censored=int(endings.rows[CENSORED]),
        competing=int(endings.rows[COMPETED]),
        reached=int(endings.rows[-1]),
        still_followed=1 / curve.at_horizon,
        unmatched_share=curve.unmatched,
        observed_risk=risk,
        time_step=curve.step or None,
    )
    if view.segment:
        return found
    return replace(found, unreached=unreached, evenness=list(filter(None, even)))


async def _unreached(view: View) -> list[Unreached]:
    async def among(column: str | None, partition: Partition) -> list[Unreached]:
        parts = await view.everyone.parts(partition)
        found = zip(parts, await gather_all(e.endings() for e in parts.values()), strict=True)
        return [
            Unreached(
                column=column, part=name, rows=int(e.rows[:-1].sum()), events=int(e.rows[HAD_EVENT])
            )
            for name, e in found
            if e.unreached
        ]

    if view.segment:
        return []
    fold = view.options.fold
    groupings = view.options.groupings | ({fold: (fold,)} if fold else {})
    asked = [among(name, by_columns(columns)) for name, columns in groupings.items()]
    if period := view.options.every:
        asked.append(among(None, ByPeriod(period)))
    return [each for several in await gather_all(asked) for each in several]

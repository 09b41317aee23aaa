"""The full result for some rows: ``data`` and ``scores``."""

from typing import Any

from scorecheck.core.plain import joined
from scorecheck.engine.planner import gather, gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.questions.budgets import summary as budgets
from scorecheck.questions.calibration import summary as calibration
from scorecheck.questions.cases import summary as cases
from scorecheck.questions.data import summary as data
from scorecheck.questions.grades import summary as grades
from scorecheck.questions.ranking import summary as ranking
from scorecheck.questions.recalibration import summary as recalibration
from scorecheck.questions.thresholds import summary as decisions
from scorecheck.questions.verification import summary as verification
from scorecheck.questions.zones import summary as zones

_TOPICS = (
    ranking,
    calibration,
    recalibration,
    decisions,
    budgets,
    cases,
    verification,
    grades,
    zones,
)


async def describe(view: View, *, drawn: bool) -> dict[str, Any]:
    """``drawn`` adds what only charts need, which groups go without."""

    async def of_score(score: str) -> dict[str, Any]:
        return joined(await gather_all(each.describe(view, score, drawn=drawn) for each in _TOPICS))

    rows, scores = await gather(
        data.describe(view), gather_by({each: of_score(each) for each in view.scores})
    )
    return {"data": rows, "scores": scores}

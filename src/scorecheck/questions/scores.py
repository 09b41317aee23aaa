"""The full result for some rows: ``data`` and ``scores``."""

from scorecheck.engine.planner import gather, gather_by, given
from scorecheck.engine.view import View
from scorecheck.questions.alerts import at_policy
from scorecheck.questions.budgets import summary as budgets
from scorecheck.questions.calibration import summary as calibration
from scorecheck.questions.cases import summary as cases
from scorecheck.questions.data import summary as data
from scorecheck.questions.data.shape import Rows
from scorecheck.questions.grades import summary as grades
from scorecheck.questions.ranking import summary as ranking
from scorecheck.questions.recalibration import summary as recalibration
from scorecheck.questions.shape import Score
from scorecheck.questions.thresholds import summary as decisions
from scorecheck.questions.verification import summary as verification
from scorecheck.questions.zones import summary as zones


async def describe(view: View, *, drawn: bool) -> tuple[Rows, dict[str, Score]]:
    """``drawn`` adds what only charts need, which groups go without."""
    scores = gather_by({each: describe_score(view, each, drawn=drawn) for each in view.scores})
    return await gather(data.describe(view), scores)


async def describe_score(view: View, score: str, *, drawn: bool) -> Score:
    options, reason = view.options, view.axis(score).not_probability
    has_top, is_graded = options.top is not None, view.dataset.layout.grade_of(score)
    (
        (ranked, calibrated, repair),
        (entries, choice, benefit, flagged),
        (budget, within, first),
        others,
    ) = await gather(
        gather(
            ranking.describe(view, score, drawn=drawn),
            given(None) if reason else calibration.describe(view, score, drawn=drawn),
            recalibration.miscalibration_cost(view, score) if options.has_costs else given(None),
        ),
        gather(
            decisions.at_thresholds(view, score),
            decisions.describe_choice(view, score, drawn=drawn),
            decisions.net_benefits(view, score, drawn=drawn),
            at_policy(view, score) if drawn else given(None),
        ),
        gather(
            budgets.describe(view, score, drawn=drawn) if has_top else given(None),
            budgets.at_budget(view, score) if has_top else given(None),
            cases.describe(view, score) if drawn else given(None),
        ),
        gather(
            verification.describe(view, score, drawn=drawn),
            grades.back_test(view, score) if is_graded else given(None),
            zones.in_zones(view, score) if options.zones else given(None),
        ),
    )
    verified, graded, zoned = others
    return Score(
        ranking=ranked,
        calibration=calibrated,
        not_probability=reason or None,
        miscalibration_cost=None if isinstance(repair, str) else repair,
        miscalibration_cost_reason=repair if isinstance(repair, str) else None,
        thresholds=[*entries, within] if within else entries,
        choice=choice,
        in_force=flagged,
        net_benefit=benefit,
        net_benefit_reason=reason or None,
        budget=budget,
        first_catch=first,
        verification=verified,
        grades=graded,
        zones=zoned,
    )

"""The full result for some rows: ``data`` and ``scores``."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from scorecheck.engine.backlog import Backlog
from scorecheck.engine.planner import Plan, gather, gather_by, given
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import AUC, OBSERVED_OVER_EXPECTED
from scorecheck.measures.measure import Subject, estimate
from scorecheck.measures.probabilities import in_total
from scorecheck.questions.alerts import at_policy
from scorecheck.questions.budgets import summary as budgets
from scorecheck.questions.calibration import summary as calibration
from scorecheck.questions.calibration.shape import Calibration
from scorecheck.questions.cases import summary as cases
from scorecheck.questions.data import summary as data
from scorecheck.questions.data.shape import Rows
from scorecheck.questions.grades import summary as grades
from scorecheck.questions.ranking import summary as ranking
from scorecheck.questions.ranking.shape import Ranking
from scorecheck.questions.recalibration import summary as recalibration
from scorecheck.questions.shape import Score
from scorecheck.questions.thresholds import summary as decisions
from scorecheck.questions.verification import summary as verification
from scorecheck.questions.zones import summary as zones

S = TypeVar("S", bound=Score)

_ONLY_OF_THE_WHOLE = dict.fromkeys(("in_force", "first_catch", "score_bands"))


async def describe(view: View) -> tuple[Rows, dict[str, Score]]:
    scores = gather_by({each: _describe_score(view, each) for each in view.scores})
    return await gather(data.describe(view), scores)


async def _describe_score(view: View, score: str) -> Score:
    reason = view.axis(score).not_probability or None
    ranked, calibrated, others = await gather(
        ranking.describe(view, score, drawn=True),
        given(None) if reason else calibration.describe(view, score, drawn=True),
        _others(view, score, drawn=True),
    )
    return Score(ranking=ranked, calibration=calibrated, not_probability=reason, **others)


def in_part(
    part: View,
    score: str,
    backlog: Backlog,
    key: str,
    kind: type[S],
    amend: Callable[[dict[str, Any]], dict[str, Any]] = dict,
    **own: Plan[Any],
) -> Plan[S]:
    """A report shows a part's AUC, its observed and expected events, and its ``own`` fields. The
    others wait in the backlog, under this ``key`` of the summary, and pass through ``amend``."""
    reason, subject = part.axis(score).not_probability or None, Subject(score)

    async def rest(describe: Callable[..., Plan[object]]) -> dict[str, Any]:
        found = await describe(part, score, drawn=False)
        return amend(found if isinstance(found, dict) else vars(found))

    async def expected() -> float:
        return (await in_total(part, score)).expected

    own["ranking"] = backlog.result(
        key, Ranking, partial(rest, ranking.describe), {}, auc=estimate(part, AUC, subject)
    )
    known = _ONLY_OF_THE_WHOLE | {"not_probability": reason}
    if reason:
        known["calibration"] = None
    else:
        own["calibration"] = backlog.result(
            key,
            Calibration,
            partial(rest, calibration.describe),
            {},
            observed_over_expected=estimate(part, OBSERVED_OVER_EXPECTED, subject),
            expected=expected(),
        )
    return backlog.result(key, kind, partial(rest, _others), known, **own)


async def _others(view: View, score: str, *, drawn: bool) -> dict[str, Any]:
    """The fields after ranking and calibration. ``drawn`` adds what parts go without."""
    options, reason = view.options, view.axis(score).not_probability
    has_top, is_graded = options.top is not None, view.dataset.layout.grade_of(score)
    repair, (entries, choice, benefit, flagged), (budget, within, first), others = await gather(
        recalibration.miscalibration_cost(view, score) if options.has_costs else given(None),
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
    return {
        "miscalibration_cost": None if isinstance(repair, str) else repair,
        "miscalibration_cost_reason": repair if isinstance(repair, str) else None,
        "thresholds": [*entries, within] if within else entries,
        "choice": choice,
        "in_force": flagged,
        "net_benefit": benefit,
        "net_benefit_reason": reason or None,
        "budget": budget,
        "first_catch": first,
        "verification": verified,
        "grades": graded,
        "zones": zoned,
    }

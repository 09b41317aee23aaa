"""The likely cause of miscalibration, and its remedy."""

from scorecheck.core.answer import NextStep
from scorecheck.errors import spell_option
from scorecheck.questions.calibration.shape import Calibration, MiscalibratedRange
from scorecheck.questions.shape import Summary
from scorecheck.report.calibration.gaps import is_whole
from scorecheck.report.policies.withheld import recalibrates
from scorecheck.report.ranking.answer import USELESS, turn_round
from scorecheck.report.recalibration.step import recalibrate

_REPAIR = "Recalibrate them before you use them as chances."
_SLOPES_NEAR_ONE = 0.85, 1.15
_FAR_TOO_MANY = 2  # times as many events predicted as seen


def diagnosis(
    summary: Summary, score: str, calibration: Calibration, gap: MiscalibratedRange
) -> tuple[str, NextStep]:
    terms, slope = summary.terms, calibration.slope
    repair = recalibrate(summary, score, _REPAIR)
    if recalibrates(summary, score):
        repair = recalibrate(summary, score, f"{_REPAIR} The policy in force already does.")
    ranking = summary.scores[score].ranking
    if ranking.auc.high < 0.5:
        return "They may be the chances of the other outcome.", turn_round(summary, score)
    if ranking.auc.high < USELESS and ranking.distinct_scores != 1:
        cause = "The cause is that the score hardly ranks, which recalibration cannot mend."
        return cause, NextStep(f"Check that each score is beside the right {terms.row}'s label.")
    if takes_highest(summary) and gap.direction == "too_low":
        return (
            "A case takes its highest score, which understates its chance of any event.",
            NextStep("Judge the rows one by one, since they may still be right."),
        )
    if looks_sampled(summary, calibration):
        cause = "The likely cause is that only a sample of the non-events is in this data."
        return cause, NextStep(f"{if_sampled()} If not, recalibrate.")
    if is_whole(gap) and gap.ratio.value * _FAR_TOO_MANY < 1:
        return "The likely cause is training on sampled non-events, or with class weights.", repair
    if any(
        each.code in ("drift", "worse-than-before")
        and (each.score, each.severity) == (score, "warning")
        for each in summary.findings
    ):
        return "The likely cause is whatever changed its results over time.", repair
    if calibration.verified_share == 1 and slope.high < 1 and slope.value < _SLOPES_NEAR_ONE[0]:
        return "The probabilities are too extreme, and the likely cause is overfitting.", repair
    if calibration.verified_share == 1 and slope.low > 1 and slope.value > _SLOPES_NEAR_ONE[1]:
        cause = "The probabilities are too timid, likely from strong regularization or averaging."
        return cause, repair
    if is_whole(gap):
        return "The likely cause is a shift in the event rate since the model was fitted.", repair
    cause = f"The likely cause is something about these {terms.rows} that the model leaves out."
    return cause, recalibrate(summary, score, repair.text, method="isotonic")


def takes_highest(summary: Summary) -> bool:
    cases = summary.data.cases
    return bool(cases and cases.rows > summary.data.rows)


def looks_sampled(summary: Summary, calibration: Calibration) -> bool:
    explained = summary.options.weight or summary.options.prevalence or takes_highest(summary)
    return calibration.as_if_one_kept_in is not None and not explained


def if_sampled() -> str:
    return (
        f"If the data was sampled, give the true event rate as {spell_option('prevalence')}, or "
        f"the sampling weights as {spell_option('weight')}."
    )

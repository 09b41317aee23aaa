"""The advice in plain words: what the first screen of the page and of the terminal says."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scorecheck.core.wording import capital, mentions
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import AtThreshold
from scorecheck.report.budgets import words as budgets
from scorecheck.report.cases.nouns import rewording
from scorecheck.report.comparison import words as comparison
from scorecheck.report.comparison.standing import standing, which_model
from scorecheck.report.document import Section
from scorecheck.report.policies import words as policies
from scorecheck.report.ranking import words as ranking
from scorecheck.report.recalibration import words as recalibration
from scorecheck.report.sections import all_sections
from scorecheck.report.thresholds import words as thresholds
from scorecheck.report.thresholds.rule import at_policy, has_aim

_NO_AIM = (
    "No threshold is advised, because that takes the price of a false alarm and of a miss, a "
    "limit on recall or precision, or the number of alerts that can be worked."
)
_HOW_TO_AIM = "Give --cost-fp and --cost-fn, a limit such as --recall-at-least, or --top."


@dataclass(frozen=True)
class Line:
    """One answer. ``question`` is that of the section which holds its evidence.

    ``hint`` names the flags that would supply what is missing; only a terminal shows it.
    """

    question: str
    text: str
    hint: str = ""


@dataclass(frozen=True)
class Advice:
    """Every line is about ``score``. ``at`` is what the policy in force flags, if any.

    ``contenders`` are the scores that cannot be told from the best, which comes first.
    ``further`` has a line for each other question that was asked.
    """

    score: str
    contenders: Sequence[str]
    at: AtThreshold | None
    model: Line
    probabilities: Line
    rule: Line
    further: Sequence[Line]

    @property
    def lines(self) -> list[Line]:
        return [self.model, self.probabilities, self.rule, *self.further]


def advise(summary: Summary, sections: Sequence[Section] | None = None) -> Advice:
    """``sections`` saves wording the report again, for a caller that has it."""
    sections = all_sections(summary) if sections is None else sections
    found = standing(summary)
    score = found.advised
    lines = {each.question: _line(summary, each, score) for each in sections if each.answers}
    model = lines.pop(ranking.QUESTION)
    if lines.pop(comparison.QUESTION, None):
        recorded = " That is on recorded labels." if summary.data.unverified_share else ""
        model = Line(comparison.QUESTION, which_model(summary, found) + recorded)
    calibration = next(each for each in sections if each.title == "Calibration")
    probabilities = lines.pop(calibration.question)
    filed, rule = at_policy(summary), _rule(summary)
    at = filed[1] if filed else None
    model, rule = (replace(each, text=rewording(summary)(each.text)) for each in (model, rule))
    lines.pop(rule.question, None)
    if at and at.rule == "top" and (budget := summary.scores[score].budget):
        lines.pop(budgets.question(budget), None)
    elif at and at.rule == "given" and len(set(summary.options.threshold)) == 1:
        lines.pop(thresholds.QUESTION, None)
    repair = summary.scores[score].miscalibration_cost
    is_used = summary.policy is None or summary.policy.score == score
    if not (repair and repair.verdict == "better" and is_used):  # costs bring this question unasked
        lines.pop(recalibration.QUESTION, None)
    return Advice(score, found.contenders, at, model, probabilities, rule, [*lines.values()])


def _line(summary: Summary, section: Section, score: str) -> Line:
    """A section's headline, or its answers less those that are only about other scores."""

    def subject(answer: str) -> str | None:
        named = [each for each in summary.scores if mentions(answer, each)]
        led = [each for each in summary.scores if answer.startswith(f"{each}: ")]
        return led[0] if led else score if score in named else next(iter(named), None)

    kept = [each for each in section.answers if subject(each) in (score, None)]
    said = (_without_name(each, score) for each in kept or section.answers[:1])
    return Line(section.question, section.headline or " ".join(said))


def _without_name(answer: str, score: str) -> str:
    rest = answer.removeprefix(f"{score}: ")
    return answer if rest == answer else capital(rest)


def _rule(summary: Summary) -> Line:
    question = policies.question(summary)
    if reason := summary.data.undefined:
        return Line(question, f"No threshold can be advised: {reason}.")
    policy = summary.policy
    if not has_aim(summary.options):
        if policy is None:
            return Line(question, _NO_AIM, _HOW_TO_AIM)
        budget = summary.scores[policy.score].budget if policy.score else None
        if policy.kind == "threshold":
            question = thresholds.QUESTION
        elif policy.kind == "budget" and budget:
            question = budgets.question(budget)
    return Line(question, policies.answer(summary))

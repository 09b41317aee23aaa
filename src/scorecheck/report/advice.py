"""The advice in plain words: what the first screen of the page and of the terminal says."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import capital, count, mentions, percent, plural
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import AtThreshold
from scorecheck.report.budgets import words as budgets
from scorecheck.report.cases.nouns import rewording
from scorecheck.report.comparison import words as comparison
from scorecheck.report.comparison.standing import standing, which_model
from scorecheck.report.document import Section
from scorecheck.report.ranking import words as ranking
from scorecheck.report.recalibration import words as recalibration
from scorecheck.report.sections import all_sections
from scorecheck.report.thresholds import choice as decisions
from scorecheck.report.thresholds import words as thresholds
from scorecheck.report.thresholds.rule import aim, chosen, event_noun, flagged_from, price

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
    """Every line is about ``score``. ``at`` is the rule's row of its ``thresholds``, if any.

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
    at = rule_in_force(summary, score)
    rule = _rule(summary, score, at)
    model, rule = (replace(each, text=rewording(summary)(each.text)) for each in (model, rule))
    lines.pop(rule.question, None)
    if not summary.options.threshold:  # Youden's is there unasked
        lines.pop(thresholds.QUESTION, None)
    repair = summary.scores[score].miscalibration_cost
    if not (repair and repair.verdict == "better"):  # costs bring this question unasked
        lines.pop(recalibration.QUESTION, None)
    return Advice(score, found.contenders, at, model, probabilities, rule, [*lines.values()])


def rule_in_force(summary: Summary, score: str) -> AtThreshold | None:
    """The threshold chosen for an aim; or else the alert budget, or the only one given."""
    result = summary.scores[score]
    if summary.data.undefined:
        return None
    if result.choice.rule != "youden":
        return None if result.choice.reason else chosen(result)
    asked = [at for rule in ("top", "given") for at in result.thresholds if at.rule == rule]
    return asked[0] if result.budget or len(asked) == 1 else None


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


def _rule(summary: Summary, score: str, at: AtThreshold | None) -> Line:
    result = summary.scores[score]
    if at is None:
        if reason := summary.data.undefined or result.choice.reason:
            return Line(decisions.QUESTION, f"No threshold can be advised: {reason}.")
        return Line(decisions.QUESTION, _NO_AIM, _HOW_TO_AIM)
    if at.rule == "top" and (budget := result.budget):
        return Line(budgets.question(budget), budgets.rule_sentence(summary, score, budget))
    if at.rule == "given":
        return Line(thresholds.QUESTION, f"{_action(summary, score, at)} You gave this threshold.")
    said = [_action(summary, score, at), f"The aim is {aim(summary.options, at.rule)}."]
    return Line(decisions.QUESTION, " ".join([*said, *_outlook(summary, score, at)]))


def _action(summary: Summary, score: str, at: AtThreshold) -> str:
    days, alerts = summary.scores[score].choice.days, at.tp + at.fp
    events = plural(at.tp + at.fn, event_noun(summary))
    span = f" in {plural(days, 'day')}" if days else ""
    if at.threshold is None:
        return f"Flag nobody on {score}, which misses {events}{span}."
    work = plural(alerts, "alert")
    if days and alerts:
        daily = round(alerts / days) if alerts >= 10 * days else float(f"{alerts / days:.2g}")
        work = f"about {price(daily)} alert{'s' if daily != 1 else ''} a day"
    return (
        f"Flag rows where {score} is {flagged_from(summary, score, at.threshold)}: {work}, "
        f"catching {count(at.tp)} of {events}{span}, or {with_interval(at.recall, percent)}."
    )


def _outlook(summary: Summary, score: str, at: AtThreshold) -> list[str]:
    """What the rule costs, and what to expect of it on rows that did not choose it."""
    choice = summary.scores[score].choice
    expected = choice.optimism.corrected if choice.optimism else None
    if not (costs := choice.costs):
        if not expected or at.threshold is None:
            return []
        return [
            f"On new rows, expect it to catch {percent(expected.recall)} of the events, with "
            f"events in {percent(expected.precision)} of the alerts."
        ]
    said = f"It costs {count(costs.least)}"
    if at.threshold is None:
        return [f"{said}."]
    if expected:
        said += f" (expect {count(expected.cost)} on new data)"
    return [f"{said}, against {count(costs.flag_nobody)} for flagging nobody."]

"""The first screen: which answers open a report, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass

from scorecheck.core.answer import Answer
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import AtThreshold
from scorecheck.report.comparison.standing import standing
from scorecheck.report.document import Section, Table
from scorecheck.report.policies.menu import menu
from scorecheck.report.policies.withheld import is_withheld
from scorecheck.report.sections import all_sections
from scorecheck.report.thresholds.rule import at_policy

_MAIN_TOPICS = ("model", "calibration", "policy")


@dataclass(frozen=True)
class Advice:
    """Every answer is about ``score``. ``at`` is what the policy in force flags, if any.

    ``contenders`` are the scores that cannot be told from the best, which comes first.
    ``further`` answers each other question that was asked. Where no policy is in force, ``menu``
    has a few workloads to choose from, and every layout shows it under the ``policy`` answer.
    """

    score: str
    contenders: Sequence[str]
    at: AtThreshold | None
    model: Answer
    calibration: Answer
    policy: Answer
    further: Sequence[Answer]
    menu: Table | None = None

    @property
    def answers(self) -> list[Answer]:
        return [self.model, self.calibration, self.policy, *self.further]


def advise(summary: Summary, sections: Sequence[Section] | None = None) -> Advice:
    """``sections`` saves wording the report again, for a caller that has it."""
    sections = all_sections(summary) if sections is None else sections
    found, filed = standing(summary), at_policy(summary)
    shown = [
        each
        for section in sections
        for each in section.answers
        if each.first_screen and each.score in (found.advised, None)
    ]
    model, calibration, policy = (
        next(each for each in shown if each.topic == topic) for topic in _MAIN_TOPICS
    )
    further = [each for each in shown if each.topic not in _MAIN_TOPICS]
    at = filed[1] if filed and not is_withheld(summary) else None
    return Advice(
        found.advised, found.contenders, at, model, calibration, policy, further, menu(summary)
    )

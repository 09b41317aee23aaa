"""All that a report says, for a terminal, a page or a folder of charts to lay out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scorecheck.core.answer import Answer
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.questions.shape import Summary
from scorecheck.report import findings, overview
from scorecheck.report.advice import Advice, advise
from scorecheck.report.classes import findings as class_findings
from scorecheck.report.classes import overview as class_overview
from scorecheck.report.classes import words as classes
from scorecheck.report.cover import cover, own_title
from scorecheck.report.document import Section, Table
from scorecheck.report.finding import Worry
from scorecheck.report.gates import Limits, in_full, limits
from scorecheck.report.sections import all_sections


@dataclass(frozen=True)
class Contents:
    """Every report opens with its ``answers``. One on classes has no ``advice`` to draw."""

    summary: Summary  # that the charts are drawn from
    title: str
    scope: str
    answers: Sequence[Answer]
    worries: Sequence[Worry]
    sections: Sequence[Section]
    record: Summary  # that the methods describe,
    compared: Sequence[object]  # with the results outside its scores that have intervals
    cover: Table  # a name and a value in each row
    gates: Limits | None
    advice: Advice | None = None
    leading: Table | None = None

    def headline(self, answer: Answer) -> str:
        """With the name of its score, where that could be any of several."""
        is_named = answer.score is not None and len(self.summary.scores) > 1
        return f"{answer.score}: {answer.headline}" if is_named else answer.headline

    def menu_after(self, answer: Answer) -> Table | None:
        return self.advice.menu if self.advice and answer is self.advice.policy else None


def contents(summary: Summary | ClassSummary) -> Contents:
    if isinstance(summary, ClassSummary):
        return _of_classes(summary)
    sections = all_sections(summary)
    advice = advise(summary, sections)
    return Contents(
        summary,
        own_title(summary) or overview.title(summary),
        overview.scope(summary),
        advice.answers,
        findings.worries(summary),
        _with_limits(sections, summary),
        record=summary,
        compared=summary.comparisons,
        cover=cover(summary),
        gates=limits(summary.gates, summary.options.fail_on),
        advice=advice,
    )


def _with_limits(sections: Sequence[Section], summary: Summary | ClassSummary) -> list[Section]:
    return [*sections, *filter(None, [in_full(summary.gates)])]


def _of_classes(summary: ClassSummary) -> Contents:
    frame, sections = class_overview.as_one(summary), classes.sections(summary)
    averages = {
        f"{kind}_{key}": each
        for kind in ("macro", "weighted", "micro")
        for key, each in vars(getattr(summary, kind)).items()
    }
    by_column = {
        model.columns[name]: result
        for name, each in summary.classes.items()
        for model, result in zip(summary.models.values(), each.scores.values(), strict=True)
    }
    return Contents(
        frame,
        own_title(frame) or class_overview.title(summary),
        class_overview.scope(summary),
        summary.answers,
        class_findings.worries(summary),
        _with_limits(sections, summary),
        record=replace(frame, scores=by_column),
        compared=[*summary.comparisons, averages],
        cover=cover(frame),
        gates=limits(summary.gates, summary.options.fail_on),
        leading=next(each for each in sections[0].blocks if isinstance(each, Table)),
    )

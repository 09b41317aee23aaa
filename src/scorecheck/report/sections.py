"""Each topic's ``section(summary)``: what the report says of it, or None if nothing."""

from dataclasses import replace

from scorecheck.core.answer import Answer
from scorecheck.questions.shape import Summary
from scorecheck.report.budgets import words as budgets
from scorecheck.report.calibration import words as calibration
from scorecheck.report.cases import words as cases
from scorecheck.report.comparison import words as comparisons
from scorecheck.report.data import words as data
from scorecheck.report.document import Block, Paragraph, Section
from scorecheck.report.earlier import words as earlier
from scorecheck.report.folds import words as folds
from scorecheck.report.grades import words as grades
from scorecheck.report.groups import words as groups
from scorecheck.report.migration import words as migration
from scorecheck.report.overview import on_recorded_labels
from scorecheck.report.paper import words as paper
from scorecheck.report.periods import words as periods
from scorecheck.report.policies import words as policies
from scorecheck.report.ranking import words as ranking
from scorecheck.report.recalibration import words as recalibration
from scorecheck.report.rules import words as rules
from scorecheck.report.slices import words as slices
from scorecheck.report.thresholds import choice as decisions
from scorecheck.report.thresholds import net_benefit
from scorecheck.report.thresholds import words as thresholds
from scorecheck.report.verification import words as verification
from scorecheck.report.zones import words as zones

_TOPICS = (
    data,
    paper,
    ranking,
    calibration,
    grades,
    zones,
    policies,
    rules,
    thresholds,
    decisions,
    net_benefit,
    recalibration,
    budgets,
    cases,
    comparisons,
    folds,
    verification,
    groups,
    slices,
    periods,
    earlier,
    migration,
)


def all_sections(summary: Summary) -> list[Section]:
    sections = [section for topic in _TOPICS if (section := topic.section(summary))]
    return list(map(as_recorded, sections)) if on_recorded_labels(summary) else sections


def as_recorded(section: Section) -> Section:
    """Say of every answer, table and chart that it rests on recorded labels."""

    def titled(block: Block) -> Block:
        if isinstance(block, Paragraph) or block.qualified:
            return block
        return replace(block, title=f"{block.title} (recorded labels)")

    answers = list(map(recorded, section.answers))
    return replace(section, blocks=list(map(titled, section.blocks)), answers=answers)


def recorded(answer: Answer) -> Answer:
    if answer.qualified:
        return answer
    return replace(answer, detail=f"{answer.detail} That is on recorded labels.".strip())

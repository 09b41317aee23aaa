"""The worklist that would settle what unverified labels leave open, and what it then says."""

from collections.abc import Sequence
from dataclasses import replace

from scorecheck.core.answer import Answer, NextStep, State
from scorecheck.core.estimate import rounded
from scorecheck.core.wording import brief, p_value, plural
from scorecheck.measures.shape import Comparison
from scorecheck.questions.shape import Summary
from scorecheck.questions.verification.shape import PROBABLY, WorklistPlan
from scorecheck.report.budgets.words import comparison_answer, extra_events
from scorecheck.report.document import Paragraph, Section, Table
from scorecheck.report.more_events import more_events
from scorecheck.report.steps import step, unused_name

_SAVES: dict[str, tuple[State, str]] = {
    "better": ("yes", "Yes. {} saves money against {}."),
    "worse": ("no", "No. {} costs more than {}."),
    "equivalent": ("roughly", "Roughly the same. {} costs as much as {}."),
    "cannot_tell": ("cannot_tell", "Cannot tell whether {} saves money against {}."),
}
_LARGER = "Draw a larger worklist, which narrows the range."


def worklist_advice(plan: WorklistPlan, where: str = "the scores disagree") -> str:
    alerts = f"{plural(plan.disputed, 'unverified alert')} on which {where}"
    if plan.size < plan.disputed:
        return f"Investigating a random {plan.size:,} of the {alerts} would probably settle it."
    advice = f"Investigate the {alerts}: that tells as much as complete labels would"
    if plan.chance < PROBABLY:
        return f"{advice}, though even they may leave it open."
    return f"{advice}, and would probably settle it."


def _plan(summary: Summary) -> WorklistPlan | None:
    source = summary.dispute or summary.verification
    return source.worklist if source else None


def worklist_step(summary: Summary) -> NextStep | None:
    if not (plan := _plan(summary)):
        return None
    what = "the score beats today's rules" if summary.dispute else "one score catches more"
    text = f"To settle whether {what}, investigate a worklist of {plural(plan.size, 'alert')}."
    return _worklist(summary, text, budget=plan.size, output=unused_name("worklist.csv"))


def _worklist(summary: Summary, text: str, **options: object) -> NextStep:
    if "class" in (summary.flags or ()):  # a worklist is of one label
        return NextStep(text)
    return step(summary, text, "worklist", **options)


def paragraphs(summary: Summary) -> list[Paragraph]:
    """The worklist's prospects, and what to do once it is back."""
    if not (plan := _plan(summary)):
        return []
    advice = worklist_advice(plan)
    if summary.dispute:
        advice = worklist_advice(plan, "the score and today's rules disagree")
    said = (
        f"{advice} If any plausible hit rate among them is as likely as another, the chance of a "
        f"verdict is about {min(max(plan.chance, 0.01), 0.99):.0%}."
    )
    text = "When the worklist is drawn, put 1 or 0 in each line's worklist_outcome, and judge it."
    if summary.flags is None:
        return [Paragraph(f"{said} {text}")]
    return [Paragraph(said, step=_worklist(summary, text, outcomes=unused_name("worklist.csv")))]


def worklist_section(
    comparisons: Sequence[Comparison],
    savings: Sequence[Comparison],
    events: float,
    *,
    complete: bool,
) -> Section:
    """The comparisons that a worklist's outcomes give. A ``complete`` one left no row out."""
    note = (
        "Each outcome counts for all the unverified alerts that it was drawn from, and is added to "
        "the difference on recorded labels. A larger worklist narrows the interval."
    )
    if complete:
        note = (
            "Every unverified alert in dispute was investigated, so this is the "
            "difference that complete labels would give. Only more data narrows the interval."
        )
    rows = [
        [each.score, extra_events(each.difference), p_value(each.p_value)] for each in comparisons
    ]
    of_scores = comparisons[0].measure == "top"
    title = f"Against {comparisons[0].baseline}" + (" at equal workload" if of_scores else "")
    table = Table(title, ["Score", "Extra events", "p"], rows, note)
    question = "Does the challenger catch more?" if of_scores else "Does it beat today's rules?"
    answers = [comparison_answer(each, events, question) for each in comparisons]
    answers += [_settled_saving(each, events, question) for each in savings]
    if not complete:
        answers = [replace(e, next_step=NextStep(_LARGER)) if e.next_step else e for e in answers]
    return Section("Worklist", [table], question, answers)


def _settled_saving(found: Comparison, events: float, question: str) -> Answer:
    state, said = _SAVES[found.verdict]
    return Answer(
        "policy",
        question,
        state,
        said.format(brief(found.score), brief(found.baseline)),
        f"The saving is {rounded(found.difference)} over as much data.",
        NextStep(more_events(found.difference, events)) if state == "cannot_tell" else None,
    )

"""What the report says of migration between grades."""

import math
from functools import partial

from scorecheck.core.answer import Answer, NextStep
from scorecheck.core.wording import brief, count, decimal, number, p_value, percent, plural
from scorecheck.questions.earlier.shape import Earlier
from scorecheck.questions.migration.shape import Migration
from scorecheck.questions.shape import Summary
from scorecheck.report.document import Block, Chart, Section, Table, Toned

_QUESTION = "How did borrowers move between grades?"
_answer = partial(Answer, "migration", _QUESTION, qualified=True)


def section(summary: Summary) -> Section | None:
    if not (reference := summary.reference):
        return None
    if not (found := reference.migration):
        if not (reason := reference.migration_reason):
            return None
        remedy = NextStep("Give two samples with one row and one id for each borrower.")
        said = _answer(
            "cannot_tell", "Cannot tell who moved.", f"That is because {reason}.", remedy
        )
        return Section("Migration", [], _QUESTION, [said])
    caption = "Each line adds up to 100% of a grade in the reference. Darker is a larger share."
    blocks: list[Block] = [_matrix(summary, found)]
    if any(map(any, found.counts)):
        title, scores = "Migration between grades", list(summary.scores)
        chart = Chart("migration.heat_map", title, caption, scores, qualified=True)
        blocks += [chart, _bandwidths(found), *_tests(summary, found)]
    return Section("Migration", blocks, _QUESTION, [_said(found, _dropped(summary, reference))])


def _dropped(summary: Summary, reference: Earlier) -> str:
    """A borrower whose row is dropped from one sample cannot be told from one who is not there."""
    samples = (
        ("left", summary.data.dropped, "today's data"),
        ("joined", reference.data["dropped"], "the reference"),
    )
    return "".join(
        f" Those who {did} include any of the {plural(rows, 'row')} dropped from {sample}."
        for did, rows, sample in samples
        if rows
    )


def _said(found: Migration, dropped: str) -> Answer:
    if not (both := sum(map(sum, found.counts))):
        remedy = NextStep(f"Check that {found.id} is written alike in both.")
        return _answer("cannot_tell", "Cannot tell, because no id is in both samples.", "", remedy)
    riskier = sum(sum(row[at + 1 :]) for at, row in enumerate(found.counts))
    safer = sum(sum(row[:at]) for at, row in enumerate(found.counts))
    kept = sum(row[at] for at, row in enumerate(found.counts))
    moves = (
        f"{percent(kept / both)} kept their grade, {percent(riskier / both)} moved to a riskier "
        f"one and {percent(safer / both)} to a safer one."
    )
    if failed := [each for each in found.stability if each.fails]:
        worst = min(failed, key=lambda each: each.statistic)
        start, end, near = (brief(str(each)) for each in (worst.grade, worst.to, worst.nearer))
        other = "stayed" if worst.nearer == worst.grade else f"to {near}, which is nearer"
        headline = f"Possibly unstable. More moved from grade {start} to {end} than {other}."
        remedy = NextStep("Look for a change in how these borrowers were rated.")
        return _answer("doubtful", headline, moves + dropped, remedy)
    turnover = (
        f"That is of {plural(both, 'borrower')} in both samples; {count(sum(found.left))} left "
        f"and {count(sum(found.joined))} joined. No long move is clearly commoner than a short one."
    )
    return _answer("advice", moves, turnover + dropped)


def _matrix(summary: Summary, found: Migration) -> Table:
    rows = [
        [grade, *map(count, row), count(left)]
        for grade, row, left in zip(found.grades, found.counts, found.left, strict=True)
    ]
    rows.append(["(joined)", *map(count, found.joined), ""])
    notes = [f"A line is a grade of {found.column} in the reference, and a column one today."]
    if summary.options.weight or summary.options.prevalence:
        notes.append("A borrower has the reference's weight, or today's on joining.")
    if found.without_id:
        notes.append(f"Left out: {plural(found.without_id, 'row')} with no {found.id}.")
    header = ["From", *found.grades, "(left)"]
    return Table("Migration matrix", header, rows, " ".join(notes), qualified=True)


def _bandwidths(found: Migration) -> Table:
    rows = [
        [name, "nobody moved" if math.isnan(each) else decimal(each)]
        for name, each in (
            ("Upper: to riskier grades", found.upper_bandwidth),
            ("Lower: to safer grades", found.lower_bandwidth),
        )
    ]
    note = "How far those who moved went, as a share of the farthest that the scale allows."
    return Table("The ECB's weighted bandwidths", ["", "Bandwidth"], rows, note, qualified=True)


def _tests(summary: Summary, found: Migration) -> list[Table]:
    made = [each for each in found.stability if not math.isnan(each.statistic)]
    rows = [
        [
            *(each.grade, each.to, each.nearer),
            *(number(each.statistic), p_value(each.p_value), p_value(each.adjusted_p_value)),
            Toned("jumps", "bad") if each.fails else Toned("holds", "good"),
        ]
        for each in made
    ]
    notes = [
        "A small p says that more borrowers moved to a grade than to the one nearer their own. "
        "The adjusted p (Holm's) and the verdict allow for all these tests."
    ]
    if untested := len(found.stability) - len(made):
        notes.append(f"No test is defined for {plural(untested, 'move')}, as where nobody went.")
    if summary.options.cluster not in (None, found.id):
        notes.append("As the ECB prescribes, borrowers count as independent, and not by cluster.")
    table = Table(
        "The ECB's tests of stability",
        ["From", "To", "Nearer grade", "z", "p", "Adjusted p", "Verdict"],
        rows,
        " ".join(notes),
        text_columns=3,
        detail=True,
        urgency=[each.statistic for each in made],
        urgent="the least stable",
        qualified=True,
    )
    return [table] if rows else []

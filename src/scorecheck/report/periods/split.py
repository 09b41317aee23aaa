"""What the report says of the out-of-time test."""

import math
from collections.abc import Callable, Iterable, Iterator

from scorecheck.core import wording
from scorecheck.core.estimate import Estimate, with_interval
from scorecheck.core.wording import capital, decimal, number, percent
from scorecheck.questions.periods.shape import OutOfTime, Split, SplitPolicy
from scorecheck.questions.shape import Summary
from scorecheck.report.document import Block, Paragraph, Table
from scorecheck.report.periods import checks
from scorecheck.report.thresholds.rule import NO_POLICY, POLICY, at_policy

_RECALIBRATION = {
    "better": "improves the later probabilities",
    "worse": "makes the later probabilities worse",
    "cannot_tell": "makes no clear difference later",
}
_UNVERIFIED = (
    "What is unverified counts as a non-event, so observed over expected is only a lower bound, "
    "and these labels cannot show whether a calibrator helps."
)


def blocks(summary: Summary, split: Split) -> Iterator[Block]:
    for score, result in split.scores.items():
        yield _table(summary, split, score, result)
        if shown := checks.shown(summary, result.checks):
            yield checks.table(summary, score, shown)
        calibrator = _UNVERIFIED if split.unverified else _calibrator(result, summary.terms.rows)
        yield Paragraph(f"{_ranking(result)} {calibrator} {_scores(result)}".strip(), score=score)


def _table(summary: Summary, split: Split, score: str, result: OutOfTime) -> Table:
    sides, unverified, terms = (result.before, result.after), split.unverified, summary.terms

    def row(name: str, found: Iterable[Estimate], write: Callable[[float], str]) -> list[str]:
        return [name, *(with_interval(each, write) for each in found)]

    rows = [
        [capital(terms.rows), wording.count(split.before.rows), wording.count(split.after.rows)],
        ["Events", wording.count(split.before.events), wording.count(split.after.events)],
    ]
    rows.append(row("AUC", (each.auc for each in sides), decimal))
    ratios = [each.observed_over_expected for each in sides]
    if any(not math.isnan(each.value) for each in ratios):
        rows.append(row("Observed / expected", ratios, number))
    if (judged := result.recalibration) and not unverified:
        ratio = with_interval(judged.after.observed_over_expected)
        rows.append(["The same, recalibrated", "", ratio])
    note = _untested(summary, split, result)
    if tested := result.policy:
        sides = tested.before, tested.after
        flagged = [each.confusion for each in sides if each.confusion]
        rows += [
            ["Alerts", *(wording.count(at.tp + at.fp) for at in flagged)],
            row(capital(terms.precision), (at.precision for at in flagged), percent),
            row(capital(terms.recall), (at.recall for at in flagged), percent),
            row("Specificity", (at.specificity for at in flagged), percent)
            if terms.clinical
            else row("False positive rate", (at.false_positive_rate for at in flagged), percent),
        ]
        if costs := [each.cost_per_row for each in sides if each.cost_per_row]:
            rows.append(row(f"Cost per {terms.row}", costs, number))
        if unverified:
            rows.append(["Alerts verified", *(percent(each.verified_share) for each in sides)])
        note = _rule(summary, tested)
    header = ["", f"Before {split.date}", "From then on"]
    return Table(f"{score} out of time", header, rows, note, score=score)


def _untested(summary: Summary, split: Split, result: OutOfTime) -> str:
    if result.threshold_reason and result.rule != "youden":
        return f"No threshold could be chosen: {result.threshold_reason}."
    if at_policy(summary) or any(each.policy for each in split.scores.values()):
        return ""
    return f"No alerts are tested, as {NO_POLICY}."


def _rule(summary: Summary, tested: SplitPolicy) -> str:
    name = checks.named(summary, tested.rule, tested.threshold)
    if tested.rule not in checks.CHOSEN:
        return f"Each side is under {name}."
    said = f"This tests {name}, so only the later figures are a fair test."
    if tested.rule == "advised":
        said += (
            f" It stands in for {POLICY}, which was chosen on the later {summary.terms.rows} too."
        )
    return said


def _ranking(result: OutOfTime) -> str:
    change = result.auc_difference
    if math.isnan(change.value):
        return ""
    return f"The AUC changed by {with_interval(change, wording.signed)}."


def _calibrator(result: OutOfTime, rows: str) -> str:
    judged = result.recalibration
    if judged is None:
        return f"No calibrator could be fitted to the earlier {rows}: {result.calibrator_reason}."
    start = f"A logistic calibrator fitted to the earlier {rows}"
    gain = judged.gain.log_loss if judged.judged_by == "log_loss" else judged.gain.brier
    if math.isnan(gain.value):
        return f"{start} gives a later Brier score of {with_interval(judged.after.brier)}."
    measure = "log loss" if judged.judged_by == "log_loss" else "Brier score"
    return (
        f"{start} {_RECALIBRATION[judged.verdict]}: the gain in {measure} is "
        f"{with_interval(gain, wording.signed)}."
    )


def _scores(result: OutOfTime) -> str:
    psi = result.psi
    if math.isnan(psi.chance):
        return ""
    value, chance = wording.apart(psi.value, psi.chance, number)
    return f"The scores' PSI is {value}, where chance gives up to {chance}."

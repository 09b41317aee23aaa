"""What the report says of challengers."""

from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import p_is, p_value, signed
from scorecheck.measures.shape import Comparison
from scorecheck.questions.shape import Summary
from scorecheck.report.comparison.standing import in_the_aim
from scorecheck.report.document import Section, Table

QUESTION = "Which model should be used?"
_TITLES = {
    "auc": "AUC",
    "average_precision": "Average precision",
    "recall_at_fpr": "Recall at {fpr:g}% FPR",
    "brier": "Brier score",
    "log_loss": "Log loss",
}


def section(summary: Summary) -> Section | None:
    found = [each for each in summary.comparisons if each.measure in _TITLES]
    if not found:
        return None
    challengers = dict.fromkeys(each.score for each in found)
    tables = [
        _table(summary, [each for each in found if each.score == name], len(challengers))
        for name in challengers
    ]
    answers = [_answer(each) for each in found if each.measure == "auc"]
    if said_first := in_the_aim(summary):
        answers.insert(0, said_first)
    return Section("Comparison", tables, QUESTION, answers)


def _answer(found: Comparison) -> str:
    score, baseline = found.score, found.baseline
    verdict = {
        "better": f"{score} ranks better than {baseline}",
        "worse": f"{score} ranks worse than {baseline}",
        "equivalent": f"{score} ranks as well as {baseline}, within {found.margin:g}",
        "cannot_tell": f"Cannot tell whether {score} or {baseline} ranks better",
    }[found.verdict]
    reason = found.reason or despite_its_interval(found)
    why = f"; {reason.rstrip('.')}" if reason else ""
    return f"{verdict}: AUC difference {with_interval(found.difference, signed)}{why}."


def despite_its_interval(found: Comparison) -> str:
    """Why there is no verdict though the interval leaves out zero; empty in any other case."""
    low, high = found.difference.low, found.difference.high
    if found.verdict != "cannot_tell" or found.reason or not (low > 0 or high < 0):
        return ""
    return f"that could be chance ({p_is(found.p_value)}) once every challenger is allowed for"


def _table(summary: Summary, found: list[Comparison], challengers: int) -> Table:
    fpr = summary.options.max_fpr * 100
    titles = {measure: title.format(fpr=fpr) for measure, title in _TITLES.items()}
    tests = ["p", "Adjusted p"] if challengers > 1 else ["p"]
    rows = [
        [
            titles[each.measure],
            with_interval(each.difference, signed),
            *map(p_value, (each.p_value_unadjusted, each.p_value)[: len(tests)]),
            each.verdict.replace("_", " "),
        ]
        for each in found
    ]
    notes = []
    if any(each.measure == "brier" for each in found):
        notes.append("For the Brier score and log loss, lower is better.")
    if challengers > 1:
        notes.append(
            "Each range and p is for this comparison alone. The adjusted p (Holm's) and the "
            f"verdict allow for {challengers} challengers."
        )
    if any(each.verdict == "cannot_tell" for each in found):
        notes.append("Cannot tell does not mean that they are alike.")
    reasons = dict.fromkeys(each.reason for each in found)
    reasons.pop(found[0].reason)  # the first screen gives it
    for reason in filter(None, reasons):
        named = ", ".join(titles[each.measure] for each in found if each.reason == reason)
        notes.append(f"{named}: {reason.rstrip('.')}.")
    title = f"{found[0].score} minus {found[0].baseline}, on the same rows"
    return Table(title, ["Measure", "Difference", *tests, "Verdict"], rows, " ".join(notes))

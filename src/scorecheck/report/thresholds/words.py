"""What the report says of the policy in force and of each given threshold: its section."""

from collections.abc import Sequence

from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import count, percent, plural
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import AtThreshold
from scorecheck.report.document import Paragraph, Section, Table
from scorecheck.report.thresholds.rule import (
    event_noun,
    flagged_from,
    is_more_than_a_threshold,
    short,
    shortened,
    shown_thresholds,
)

QUESTION = "What happens at the threshold?"
_MOST_ANSWERS = 2

_RULES = {
    "given": "Given",
    "youden": "Youden's",
    "in_force": "In force",
    "top": "Alert budget",
}
_COUNTS: dict[str, str] = {
    "tp": "Events caught (TP)",
    "fn": "Events missed (FN)",
    "fp": "False alarms (FP)",
    "tn": "Rightly passed (TN)",
}
_RATES: dict[str, str] = {
    "recall": "Recall",
    "precision": "Precision",
    "false_positive_rate": "False positive rate",
    "specificity": "Specificity",
    "negative_predictive_value": "Neg. predictive value",
    "accuracy": "Accuracy",
}


def section(summary: Summary) -> Section | None:
    scores = {score: shown_thresholds(summary, score) for score in summary.scores}.items()
    blocks = [_table(summary, score, each) for score, each in scores if each]
    answers = [_answer(summary, score, at) for score, each in scores for at in _telling(each)]
    if not blocks:
        return None
    explained = Paragraph(_explanation(summary))
    return Section("Thresholds", [*blocks, explained], QUESTION, answers)


def _telling(entries: Sequence[AtThreshold]) -> list[AtThreshold]:
    """The thresholds for the first screen: those asked for that differ in what they flag."""
    distinct: dict[object, AtThreshold] = {}
    for at in entries:
        if at.rule in ("given", "youden"):
            distinct.setdefault((at.tp, at.fp), at)
    return sorted(distinct.values(), key=lambda at: not at.tp)[:_MOST_ANSWERS]


def _answer(summary: Summary, score: str, at: AtThreshold) -> str:
    start = f"{flagged_from(summary, score, at.threshold, 'At')}, {score}"
    if at.rule == "youden":
        if at.threshold is None:
            return f"No threshold of {score} does better than chance."
        start = f"At Youden's threshold, {flagged_from(summary, score, at.threshold)}, {score}"
    events = plural(at.tp + at.fn, event_noun(summary))
    if not at.tp + at.fp:
        return f"{start} flags nobody, and misses {events}."
    wasted = "false or unverified alert" if summary.data.unverified_share else "false alarm"
    return (
        f"{start} catches {count(at.tp)} of {events} with {plural(at.fp, wasted)}: "
        f"recall {with_interval(at.recall, percent)}, "
        f"precision {with_interval(at.precision, percent)}."
    )


def _table(summary: Summary, score: str, entries: Sequence[AtThreshold]) -> Table:
    alone = all(map(is_more_than_a_threshold, entries))
    rows = [] if alone else [["Threshold", *(_threshold(summary, score, at) for at in entries)]]
    rows += [
        [label, *(count(getattr(at, key)) for at in entries)] for key, label in _COUNTS.items()
    ]
    rows += [
        [label, *(with_interval(getattr(at, key), percent) for at in entries)]
        for key, label in _RATES.items()
    ]
    nobody = (percent(at.accuracy_flagging_nobody) for at in entries)
    rows.append(["Accuracy, flag nobody", *nobody])
    if any(at.cost for at in entries):
        costs = (with_interval(at.cost, count) if at.cost else "" for at in entries)
        rows.append(["Total cost", *costs])
    header = ["", *(_RULES[at.rule] for at in entries)]
    title = "Under the policy in force" if alone else f"At each threshold: {score}"
    return Table(title, header, rows, _reasons(entries))


def _threshold(summary: Summary, score: str, at: AtThreshold) -> str:
    if at.rule == "top" and (budget := summary.scores[score].budget):
        if budget.per:
            return f"each {budget.per}'s own"
        return "within a tie" if budget.tie else shortened(summary, score, budget.threshold)
    return "no single one" if is_more_than_a_threshold(at) else short(at)


def _reasons(entries: Sequence[AtThreshold]) -> str:
    affected: dict[str, dict[str, None]] = {}
    for key, label in _RATES.items():
        for reason in filter(None, (getattr(at, key).reason for at in entries)):
            affected.setdefault(reason, {})[label.lower()] = None
    return " ".join(
        f"{', '.join(labels).capitalize()}: {reason}." for reason, labels in affected.items()
    )


def _explanation(summary: Summary) -> str:
    level = summary.options.confidence_level
    methods = (at.accuracy.method for each in summary.scores.values() for at in each.thresholds)
    method = next((f" ({each})" for each in methods if each), "")
    population = " Counts are of the weighted population." if summary.data.population else ""
    if summary.data.unverified_share:
        population += " Unverified rows count as non-events, so true recall may be far lower."
    return (
        "Recall is the share of events flagged, and precision the share of alerts that are events. "
        "The false positive rate is the share of non-events flagged, and specificity the rest. "
        f"Negative predictive value is the share of passed rows that are non-events.{population}"
        f" The {level * 100:g}% intervals{method} take the threshold as fixed."
    )

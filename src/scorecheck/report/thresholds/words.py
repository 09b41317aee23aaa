"""What the report says of the policy in force and of each given threshold: its section."""

from collections.abc import Mapping, Sequence

from scorecheck.core.answer import Answer, State
from scorecheck.core.estimate import rounded, with_interval
from scorecheck.core.terms import Terms
from scorecheck.core.wording import capital, count, percent, plural
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import AtThreshold
from scorecheck.report.document import Paragraph, Section, Table
from scorecheck.report.policies.withheld import is_withheld
from scorecheck.report.thresholds.rule import (
    event_noun,
    flagged_from,
    has_aim,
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
_NOT_A_THRESHOLD = {
    "expected_loss": "varies with the amount",
    "by_group": "each group's own",
    "current": "none: today's rules",
    "current_or_threshold": "with today's rules",
    "budget": "set by the budget",
}
_COUNTS: dict[str, str] = {
    "tp": "Events caught (TP)",
    "fn": "Events missed (FN)",
    "fp": "False alarms (FP)",
    "tn": "Rightly passed (TN)",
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
    """Youden's threshold, and the first given ones that differ in what they flag."""
    distinct: dict[object, AtThreshold] = {}
    for at in entries:
        if at.rule == "given":
            distinct.setdefault((at.tp, at.fp), at)
    given = sorted(distinct.values(), key=lambda at: not at.tp)[:_MOST_ANSWERS]
    return [at for at in entries if at.rule == "youden"] + given


def _is_news(summary: Summary, score: str, at: AtThreshold) -> bool:
    """One answer at most, and none that the policy's answer or its menu has given."""
    untold = _telling(shown_thresholds(summary, score))
    in_menu = summary.policy is None and not has_aim(summary.options)
    untold = [
        each
        for each in untold
        if each.rule == "youden" or not (in_menu or each is summary.scores[score].in_force)
    ]
    return bool(untold) and at is untold[0] and not summary.data.undefined


def _answer(summary: Summary, score: str, at: AtThreshold) -> Answer:
    where, noun = flagged_from(summary, score, at.threshold, "At"), event_noun(summary)
    question = "What happens at Youden's threshold?" if at.rule == "youden" else QUESTION
    state: State = "advice"
    wasted = "false or unverified alert" if summary.data.unverified_share else "false alarm"
    headline = (
        f"{where}, it catches {count(at.tp)} of {plural(at.tp + at.fn, noun)} with "
        f"{plural(at.fp, wasted)}."
    )
    terms = summary.terms
    detail = f"Its {terms.precision} is {rounded(at.precision, share=True)}."
    if at.tp + at.fn and not terms.clinical:
        detail = (
            f"That is {rounded(at.recall, share=True)} of the {noun}s. Of the alerts, "
            f"{rounded(at.precision, share=True)} are {noun}s."
        )
    elif at.tp + at.fn:
        detail = (
            f"Its {terms.recall} is {rounded(at.recall, share=True)}, and its {terms.precision} "
            f"{rounded(at.precision, share=True)}."
        )
    if at.rule == "youden" and at.threshold is None:
        headline, detail, state = "No threshold does better than chance.", "", "no"
    elif not at.tp + at.fp:
        headline, detail = f"{where}, it flags nobody, and misses {plural(at.fn, noun)}.", ""
    return Answer(
        "thresholds",
        question,
        state,
        headline,
        detail,
        score=score,
        first_screen=_is_news(summary, score, at),
        qualified=True,
    )


def _rates(terms: Terms) -> dict[str, str]:
    rates = {
        "recall": terms.recall,
        "precision": terms.precision,
        "false_positive_rate": terms.false_positive_rate,
        "specificity": "specificity",
        "negative_predictive_value": "negative predictive value",
        "accuracy": "accuracy",
    }
    if terms.clinical:  # as clinicians pair them
        pairs = ("recall", "specificity", "precision", "negative_predictive_value", "accuracy")
        return {key: rates[key] for key in pairs}
    return rates


def _table(summary: Summary, score: str, entries: Sequence[AtThreshold]) -> Table:
    alone, rates = all(map(is_more_than_a_threshold, entries)), _rates(summary.terms)
    rows = [] if alone else [["Threshold", *(_threshold(summary, score, at) for at in entries)]]
    rows += [
        [label, *(count(getattr(at, key)) for at in entries)] for key, label in _COUNTS.items()
    ]
    rows += [
        [capital(label), *(with_interval(getattr(at, key), percent) for at in entries)]
        for key, label in rates.items()
    ]
    nobody = (percent(at.accuracy_flagging_nobody) for at in entries)
    rows.append(["Accuracy, flag nobody", *nobody])
    if any(at.cost for at in entries):
        costs = (with_interval(at.cost, count) if at.cost else "" for at in entries)
        rows.append(["Total cost", *costs])
    rules = _RULES | ({"in_force": "Best here"} if is_withheld(summary) else {})
    header = ["", *(rules[at.rule] for at in entries)]
    title = "Under the policy in force" if alone else f"At each threshold: {score}"
    return Table(title, header, rows, _reasons(entries, rates), score=None if alone else score)


def _threshold(summary: Summary, score: str, at: AtThreshold) -> str:
    if at.rule == "top" and (budget := summary.scores[score].budget):
        if budget.per:
            return f"each {budget.per}'s own"
        return "within a tie" if budget.tie else shortened(summary, score, budget.threshold)
    if not is_more_than_a_threshold(at):
        return short(at)
    kind = summary.policy.kind if summary.policy else ""
    return _NOT_A_THRESHOLD.get(kind, "none: no score is used")


def _reasons(entries: Sequence[AtThreshold], rates: Mapping[str, str]) -> str:
    affected: dict[str, dict[str, None]] = {}
    for key, label in rates.items():
        for reason in filter(None, (getattr(at, key).reason for at in entries)):
            affected.setdefault(reason, {})[label] = None
    return " ".join(
        f"{capital(', '.join(labels))}: {reason}." for reason, labels in affected.items()
    )


def _explanation(summary: Summary) -> str:
    level = summary.options.confidence_level
    methods = (at.accuracy.method for each in summary.scores.values() for at in each.thresholds)
    method = next((f" ({each})" for each in methods if each), "")
    population = " Counts are of the weighted population." if summary.data.population else ""
    terms = summary.terms
    if summary.data.unverified_share:
        population += f" Unverified {terms.rows} count as non-events, so true {terms.recall} may "
        population += "be far lower."
    passed = "The false positive rate is the share of non-events flagged, and specificity the rest."
    if terms.clinical:
        passed = "Specificity is the share of non-events that are not flagged."
    return (
        f"{capital(terms.recall)} is the share of events flagged, and {terms.precision} the share "
        f"of alerts that are events. {passed} Negative predictive value is the share of passed "
        f"{terms.rows} that are non-events.{population} The {level * 100:g}% intervals{method} "
        "take the threshold as fixed."
    )

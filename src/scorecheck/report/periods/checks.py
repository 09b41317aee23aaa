"""What the report says of whether a threshold, limit or budget held on later rows."""

import math
from collections.abc import Sequence
from itertools import groupby

from scorecheck.core import wording
from scorecheck.core.answer import Answer, NextStep, State
from scorecheck.core.estimate import interval, rounded, with_interval
from scorecheck.core.growth import Growth
from scorecheck.core.wording import Writer, apart, capital, number, percent
from scorecheck.questions.periods.shape import Check
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import is_shown
from scorecheck.report.document import Table, Toned
from scorecheck.report.more_events import MOST_GROWTH, WOULD_SETTLE, about_more
from scorecheck.report.thresholds.rule import POLICY, is_more_than_a_threshold

CHOSEN = ("advised", "youden")  # on the earlier rows
VERDICTS = {
    "held": Toned("held", "good"),
    "cannot_tell": Toned("cannot tell", "doubtful"),
    "failed": Toned("failed", "bad"),
}
_FLOORS = ("recall", "precision")
# For each measure: what it is, what a loss in it is, and what a missed limit is.
_PLAIN = {
    "recall": ("It catches {} of events", "catches fewer events", "catches too few events"),
    "precision": (
        "Of its alerts, {} are events",
        "has a larger share of false alarms",
        "has too large a share of false alarms",
    ),
    "false_positive_rate": (
        "It flags {} of non-events",
        "raises more false alarms",
        "raises too many false alarms",
    ),
    "alert_rate": ("It flags {} of {row}s", "raises more alerts", "raises too many alerts"),
    "cost_per_row": ("It costs {} a {row}", "costs more", "costs too much"),
}
_SHARES = {
    "recall": "events caught",
    "precision": "alerts that are events",
    "false_positive_rate": "non-events flagged",
}
_LOOSELY_SET = "They may have been too few to place the threshold. Leave more room to the limit."


def measure_name(summary: Summary, measure: str) -> str:
    """In the reader's terms."""
    terms = summary.terms
    return {
        "auc": "AUC",
        "recall": terms.recall,
        "precision": terms.precision,
        "false_positive_rate": terms.false_positive_rate,
        "cost_per_row": f"cost per {terms.row}",
    }.get(measure, measure.replace("_", " "))


def plain_name(summary: Summary, measure: str) -> str:
    """For a finding, whose reader may not know the term. Clinicians know theirs."""
    name = measure_name(summary, measure)
    if summary.terms.clinical or measure not in _SHARES:
        return name
    return f"the share of {_SHARES[measure]} ({name})"


def named(summary: Summary, rule: str, threshold: float | None) -> str:
    options, rows = summary.options, summary.terms.rows
    if rule == "top":
        per = f" a {options.per}" if options.per else ""
        return f"the budget of {wording.plural(options.top, 'alert')}{per}"
    if rule == "youden":
        return f"Youden's threshold of the earlier {rows}"
    what = "policy" if threshold is None else f"threshold {wording.threshold(threshold)}"
    if rule == "advised":
        return f"the {what} advised on the earlier {rows}"
    return POLICY if threshold is None else f"the {what}"


def shown(summary: Summary, found: Sequence[Check]) -> list[Check]:
    return [each for each in found if is_shown(summary.options, each.rule)]


def demanded(summary: Summary, found: Sequence[Check]) -> list[Check]:
    """Youden's threshold is nobody's demand, so it cannot let anybody down."""
    return [each for each in shown(summary, found) if each.rule != "youden"]


def failed(summary: Summary, found: Sequence[Check]) -> list[Check]:
    return [each for each in demanded(summary, found) if each.verdict == "failed"]


def failure(summary: Summary, found: Sequence[Check], since: str) -> tuple[bool, str]:
    """Whether anything changed beyond chance, and the sentences for some failed checks."""
    said = [
        f"{capital(named(summary, *rule))} failed {since}: {_clauses(summary, own)}."
        for rule, own in _by_rule(found)
    ]
    if not (changed := any(each.worsened for each in found)):
        said.append(f"The change from the earlier {summary.terms.rows} is within chance.")
        said += [_LOOSELY_SET] if any(each.rule in CHOSEN for each in found) else []
    return changed, " ".join(said)


def event_rates(found: Sequence[Check], before: float, after: float) -> str:
    """Cost and precision follow the event rate, which may be all that moved."""
    measures = {each.measure for each in found}
    more = after > 1.1 * before and measures & {"cost_per_row", "alert_rate"}
    if more or (after < before / 1.1 and "precision" in measures):
        return f" The event rate went from {percent(before)} to {percent(after)}."
    return ""


def held(
    summary: Summary,
    found: Sequence[Check],
    *,
    topic: str,
    question: str,
    score: str,
    events: float,
    unverified: bool,
) -> Answer:
    """By the gravest of at least one check. ``events`` are those of the later rows."""
    check = min(found, key=lambda e: (-list(VERDICTS).index(e.verdict), -_loss(e)))
    check = found[0] if check.verdict == "held" else check  # what it catches
    name, (_, worse, missed) = named(summary, check.rule, check.threshold), _PLAIN[check.measure]
    detail, fault = _figures(summary, check), missed
    if check.limit is None:
        fault = f"{worse} than before"
    if unverified:
        detail += " That is on recorded labels."

    def said(state: State, headline: str, todo: str = "") -> Answer:
        step = NextStep(todo) if todo else None
        return Answer(topic, question, state, headline, detail, step, score=score, qualified=True)

    if check.verdict == "held":
        return said("yes", f"Yes. {capital(name)} held.")
    if check.verdict == "failed":
        todo = f"Find out what changed, then set it anew on the later {summary.terms.rows}."
        todo = todo if check.worsened else "Leave more room to the limit."
        return said("no", f"No. {capital(name)} failed: it {fault}.", todo)
    start = f"Cannot tell whether {name} held:"
    if unverified:
        todo = f"Verify a random sample of the unverified {summary.terms.rows}."
        return said("cannot_tell", f"{start} unverified labels could hide a failure.", todo)
    why = "a large loss cannot be ruled out with so few events"
    if check.limit is not None:
        why = "too few events to show which side of the limit it is on"
    if math.isnan(check.after.value + check.before.value):
        why = "there is too little to measure it by"
    return said("cannot_tell", f"{start} {why}.", to_settle(summary, events, check.growth))


def _loss(check: Check) -> float:
    return -math.inf if math.isnan(check.loss) else check.loss


def _figures(summary: Summary, check: Check) -> str:
    after, share = check.after, check.measure != "cost_per_row"
    if math.isnan(after.value):
        return f"{capital(_clause(summary, check))}."
    said = _PLAIN[check.measure][0].format(rounded(after, share=share), row=summary.terms.row)
    if check.limit is not None:
        return f"{said}, and the limit is {check.limit * 100:.3g}%."
    if math.isnan(check.before.value):
        return f"{said}, and there is no figure from before."
    return f"{said}, against {rounded(check.before, share=share)} before."


def to_settle(summary: Summary, events: float, needed: Growth) -> str:
    growth = needed.factor
    if math.isnan(growth):
        return f"Run it again when both sets of {summary.terms.rows} hold more events and alerts."
    if growth > MOST_GROWTH:
        return "It lies too near the line for more data to settle. Decide by the range."
    if needed.both:
        return f"About {math.ceil(growth)} times the events, both before and after, {WOULD_SETTLE}"
    return f"{about_more(events, growth)} in the later {summary.terms.rows} {WOULD_SETTLE}"


def _by_rule(found: Sequence[Check]) -> list[tuple[tuple[str, float | None], list[Check]]]:
    rules = groupby(found, lambda each: (each.rule, each.threshold))
    return [(rule, list(own)) for rule, own in rules]


def _clauses(summary: Summary, found: Sequence[Check]) -> str:
    return "; ".join(_clause(summary, each) for each in found)


def _clause(summary: Summary, check: Check) -> str:
    name, after, write = plain_name(summary, check.measure), check.after, writer(check.measure)
    if math.isnan(after.value):
        return f"{name} is undefined, as {after.reason}"
    mark = check.before.value if check.limit is None else check.limit
    value, other = apart(after.value, mark, write)
    said = f"{name} is {value} ({interval(after, write)})"
    if check.limit is not None:
        return f"{said}, where the limit is {other}"
    if math.isnan(mark):
        return f"{said}, and was undefined before"
    return f"{said}, against {other} before" + (
        f" at the same share of {summary.terms.rows}" if _shared(summary, check) else ""
    )


def _shared(summary: Summary, check: Check) -> bool:
    return check.rule == "top" and not summary.options.per


def writer(measure: str) -> Writer:
    return number if measure == "cost_per_row" else percent


def in_points(value: float) -> str:
    """A difference between shares, with its sign."""
    return ("+" if value > 0 else "") + ("-" if value < 0 else "") + percent(abs(value))


def suffix(rule: str, threshold: float | None) -> str:
    """Tells a measure under this rule from the same under another."""
    return {"top": ", budget", "given": f" at {wording.threshold(threshold)}"}.get(rule, ", policy")


def table(summary: Summary, score: str, found: Sequence[Check]) -> Table:
    rules, rows = _by_rule(found), []
    for each in found:
        write, name = writer(each.measure), capital(measure_name(summary, each.measure))
        if each.limit is not None:
            name += f" at {'least' if each.measure in _FLOORS else 'most'} {write(each.limit)}"
        if len(rules) > 1:
            name += suffix(each.rule, each.threshold)
        rows.append(
            [
                name,
                write(each.before.value),
                with_interval(each.after, write),
                with_interval(each.difference, in_points if write is percent else wording.signed),
                VERDICTS[each.verdict],
            ]
        )
    note = (
        "Failed is a limit missed, or a loss that matters, beyond chance and allowing for the "
        "number of checks. Held rules out a large loss, not every loss."
    )
    if any(_shared(summary, each) for each in found):
        note += f" Before, the budget is the same share of the {summary.terms.rows} as it is after."
    if any(each.measure == "alert_rate" for each in found):
        note += f" The limit on alerts is taken as a share of the earlier {summary.terms.rows}."
    what = named(summary, *rules[0][0]) if len(rules) == 1 else "the thresholds"
    header = ["Check", "Before", "After", "Change", "Verdict"]
    whose = "Did" if all(map(is_more_than_a_threshold, found)) else f"{score}: did"
    return Table(f"{whose} {what} hold?", header, rows, note, score=score)

"""What the report says of whether a threshold, limit or budget held on later rows."""

import math
from collections.abc import Sequence
from itertools import groupby

from scorecheck.core import wording
from scorecheck.core.estimate import interval, with_interval
from scorecheck.core.wording import Writer, apart, capital, number, percent
from scorecheck.questions.periods.shape import Check
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import is_shown
from scorecheck.report.document import Table
from scorecheck.report.thresholds.rule import POLICY, is_more_than_a_threshold

CHOSEN = ("advised", "youden")  # on the earlier rows
_FLOORS = ("recall", "precision")
_WITHIN_CHANCE = " The change from the earlier rows is within chance"
_LOOSELY_SET = (
    ", so they may only have been too few to place the threshold. Leave more room to the limit."
)


def named(summary: Summary, rule: str, threshold: float | None) -> str:
    options = summary.options
    if rule == "top":
        per = f" a {options.per}" if options.per else ""
        return f"the budget of {wording.plural(options.top, 'alert')}{per}"
    if rule == "youden":
        return "Youden's threshold of the earlier rows"
    what = "policy" if threshold is None else f"threshold {wording.threshold(threshold)}"
    if rule == "advised":
        return f"the {what} advised on the earlier rows"
    return POLICY if threshold is None else f"the {what}"


def shown(summary: Summary, found: Sequence[Check]) -> list[Check]:
    return [each for each in found if is_shown(summary.options, each.rule)]


def demanded(summary: Summary, found: Sequence[Check]) -> list[Check]:
    """Youden's threshold is nobody's demand, so it cannot let anybody down."""
    return [each for each in shown(summary, found) if each.rule != "youden"]


def failed(summary: Summary, found: Sequence[Check]) -> list[Check]:
    return [each for each in demanded(summary, found) if each.verdict == "failed"]


def failure(summary: Summary, score: str, found: Sequence[Check], since: str) -> tuple[bool, str]:
    """Whether anything changed beyond chance, and the sentences for some failed checks."""
    said = " ".join(
        capital(
            f"{'' if is_more_than_a_threshold(own[0]) else f'for {score}, '}"
            f"{named(summary, *rule)} failed {since}: {_clauses(summary, own)}."
        )
        for rule, own in _by_rule(found)
    )
    changed = any(each.worsened for each in found)
    if changed:
        return True, said
    tuned = any(each.rule in CHOSEN for each in found)
    return False, said + _WITHIN_CHANCE + (_LOOSELY_SET if tuned else ".")


def event_rates(found: Sequence[Check], before: float, after: float) -> str:
    """Cost and precision follow the event rate, which may be all that moved."""
    measures = {each.measure for each in found}
    more = after > 1.1 * before and measures & {"cost_per_row", "alert_rate"}
    if more or (after < before / 1.1 and "precision" in measures):
        return f" The event rate went from {percent(before)} to {percent(after)}."
    return ""


def answer(summary: Summary, found: Sequence[Check], unverified: bool) -> str:
    """Of the rule that did worst, by the measures that decided."""
    if not found:
        return ""
    verdict = next(
        each
        for each in ("failed", "cannot_tell", "held")
        if any(check.verdict == each for check in found)
    )
    rule, own = _by_rule([each for each in found if each.verdict == verdict])[0]
    name = named(summary, *rule)
    start = f"{capital(name)} {verdict}"
    if verdict == "cannot_tell":
        start = f"Cannot tell whether {name} held"
    return f"{start}: {_clauses(summary, own)}{', on the recorded labels' if unverified else ''}."


def _by_rule(found: Sequence[Check]) -> list[tuple[tuple[str, float | None], list[Check]]]:
    rules = groupby(found, lambda each: (each.rule, each.threshold))
    return [(rule, list(own)) for rule, own in rules]


def _clauses(summary: Summary, found: Sequence[Check]) -> str:
    return "; ".join(_clause(summary, each) for each in found)


def _clause(summary: Summary, check: Check) -> str:
    name, after, write = check.measure.replace("_", " "), check.after, _writer(check)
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
        " at the same share of rows" if _shared(summary, check) else ""
    )


def _shared(summary: Summary, check: Check) -> bool:
    return check.rule == "top" and not summary.options.per


def _writer(check: Check) -> Writer:
    return number if check.measure == "cost_per_row" else percent


def in_points(value: float) -> str:
    """A difference between shares, with its sign."""
    return ("+" if value > 0 else "") + ("-" if value < 0 else "") + percent(abs(value))


def suffix(rule: str, threshold: float | None) -> str:
    """Tells a measure under this rule from the same under another."""
    return {"top": ", budget", "given": f" at {wording.threshold(threshold)}"}.get(rule, ", policy")


def table(summary: Summary, score: str, found: Sequence[Check]) -> Table:
    rules, rows = _by_rule(found), []
    for each in found:
        write, name = _writer(each), each.measure.replace("_", " ").capitalize()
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
                each.verdict.replace("_", " "),
            ]
        )
    note = (
        "Failed is a limit missed, or a loss that matters, beyond chance and allowing for the "
        "number of checks. Held rules out a large loss, not every loss."
    )
    if any(_shared(summary, each) for each in found):
        note += " Before, the budget is the same share of the rows as it is after."
    if any(each.measure == "alert_rate" for each in found):
        note += " The limit on alerts is taken as a share of the earlier rows."
    what = named(summary, *rules[0][0]) if len(rules) == 1 else "the thresholds"
    header = ["Check", "Before", "After", "Change", "Verdict"]
    whose = "Did" if all(map(is_more_than_a_threshold, found)) else f"{score}: did"
    return Table(f"{whose} {what} hold?", header, rows, note)

"""Does it work alike in every group? One answer for all the columns, led by the gravest gap."""

import math
from collections.abc import Sequence
from functools import partial

from scorecheck.core.answer import Answer, NextStep
from scorecheck.core.estimate import rounded
from scorecheck.core.wording import apart, capital, factor, listing, plural, some
from scorecheck.questions.groups.shape import Apart, events_to_judge
from scorecheck.questions.shape import Summary
from scorecheck.report.data.words import FEW, rarer_outcome, too_little_evidence
from scorecheck.report.groups import standing
from scorecheck.report.steps import step

QUESTION = "Does it work alike in every group?"
_MOST_NAMED, _MOST_WORDS = 3, 6
_FLAGGING = ("false_positive_rate", "pass_rate", "alert_rate")
_FROM_THE_OTHER_END = ("recall", "precision", "pass_rate")  # said as misses, false alarms or alerts
_REMEDIES = {
    "auc": "Find out what the model lacks there: no threshold mends a poor ranking.",
    "observed_over_expected": "Recalibrate it within each group, or give the model what it lacks.",
}
_ONE_RULE = "Check that a score means the same in every group, before one rule serves them all."


def answer(summary: Summary, score: str) -> Answer:
    if not (found := [each for each in summary.apart if each.score == score]):
        return _none_apart(summary, score)
    said, lead = partial(Answer, "groups", QUESTION, score=score), found[0]
    alike = [each for each in found if each.kind == lead.kind]
    if lead.kind != "fault" and too_little_evidence(summary.data):
        noun = rarer_outcome(summary.data)[0]
        more = NextStep(f"Gather at least {FEW} {noun}s in each group.")
        return said("cannot_tell", f"Too few {noun}s to say.", "No fault is shown.", more)
    claim, detail = _claim(summary, alike), _figures(summary, found)
    if columns := list(dict.fromkeys(e.column for e in alike if e.column != lead.column)):
        detail += f" Groups of {some(columns, _MOST_NAMED)} differ too."
    if lead.kind == "slight":
        detail += " That is beyond chance, but too little to count as a fault."
        return said("roughly", f"Roughly. The gap is real but small: {claim}.", detail)
    if lead.kind == "risk":
        whose = lead.column, lead.score, lead.rule
        tested = any(e.found for e in summary.gaps if (e.column, e.score, e.rule) == whose)
        if not tested and summary.options.baseline_group:
            detail += " Against this baseline, it cannot be told whether their risk explains that."
            largest = step(summary, "Compare with the largest group.", baseline_group=None)
            return said("doubtful", f"Possibly not. {capital(claim)}.", detail, largest)
        detail += f" A difference in risk {'can' if tested else 'may'} explain that."
        return said("roughly", f"Roughly. No fault is shown, but {claim}.", detail)
    if any(
        (each.score, each.severity) == (score, "warning")
        for each in summary.findings
        if each.code in ("group-differs", "group-gap")
    ):
        remedy = NextStep(_REMEDIES.get(lead.measure, _ONE_RULE)) if lead.worse else None
        return said("no", f"No. {capital(claim)}.", detail, remedy)
    detail += " Among all of this report's searches, that could be chance."
    check = NextStep(f"Check it on new {summary.terms.rows} before you act.")
    return said("doubtful", f"Possibly not. {capital(claim)}.", detail, check)


def how(summary: Summary, found: Apart) -> str:
    """Such as "events are missed more often"."""
    more, less = ("more", "less") if found.worse else ("less", "more")
    return {
        "auc": f"it ranks {'worse' if found.worse else 'better'}",
        "observed_over_expected": f"the probabilities are {less} accurate",
        "recall": f"events are missed {more} often",
        "false_positive_rate": f"non-events are flagged {more} often",
        "precision": f"alerts are false {more} often",
    }.get(found.measure, f"{summary.terms.rows} are flagged {more} often")


def _claim(summary: Summary, found: Sequence[Apart]) -> str:
    """Of the groups on the same side as the first, in its column."""
    lead = found[0]
    side = [each for each in found if (each.column, each.worse) == (lead.column, lead.worse)]
    names = list(dict.fromkeys(each.group for each in side if each.measure == lead.measure))
    overall = lead.measure == "auc"
    every = list(dict.fromkeys(each.group for each in side))
    if lead.kind == "fault" and len(names) < len(every) < lead.among / 2:
        names, overall = every, True
    rest = f"the other {lead.among - len(names):,}"
    rest = {1: "the other one", 2: "the other two"}.get(lead.among - len(names), rest)
    if one := lead.against if len(names) == 1 else None:
        ways = standing.named(summary, lead.column, one), one, "another group"
        rest = next(each for each in ways if len(each.split()) <= _MOST_WORDS // 2)
    who = _few(summary, lead.column, names)
    does = f"it does {'worse' if lead.worse else 'better'}" if overall else how(summary, lead)
    return f"{does} for {who} than for {rest}"


def _few(summary: Summary, column: str, names: Sequence[str]) -> str:
    """In a few words, however long the names are."""
    counted = plural(len(names), "group")
    ways = [f"{counted} of {column}", counted]
    if len(names) <= _MOST_NAMED:
        ways = [standing.named(summary, column, *names), listing(names), *ways]
    return next(each for each in ways if len(each.split()) <= _MOST_WORDS)


def _figures(summary: Summary, found: Sequence[Apart]) -> str:
    """Those of the first gap; and who is missed more and flagged more, in its column."""
    lead = found[0]
    own = [
        each
        for each in found
        if each.column == lead.column
        and (each.kind == lead.kind or each.group in (lead.group, lead.against))
    ]
    missed = [each for each in own if each.measure == "recall"]
    flagged = [each for each in own if each.measure in _FLAGGING]
    told = list(dict.fromkeys([own[0], *missed[:1], *flagged[:1]]))
    counted = next((each for each in told if each.rule), told[0])
    said = [
        _counted(summary, e, but=e.worse and e.group == lead.against and lead.worse)
        if e is counted
        else f"{capital(how(summary, e))} for {standing.named(summary, e.column, e.group)}."
        for e in told
    ]
    if counted is not told[0]:  # the headline has named them
        said[:1] = [f"{capital(how(summary, lead))} there."] if lead.measure == "auc" else []
    return " ".join(said)


def _counted(summary: Summary, found: Apart, *, but: bool) -> str:
    values = found.own.value, found.others
    if found.measure in _FROM_THE_OTHER_END:
        values = 1 - values[0], 1 - values[1]
    is_ratio = found.measure == "observed_over_expected"
    own, others = apart(*values, factor if is_ratio else standing.short_percent)
    said = {
        "auc": f"it puts an event above a non-event in {own} of pairs",
        "observed_over_expected": f"events are {own} times those predicted",
        "recall": f"it misses {own} of events",
        "false_positive_rate": f"it flags {own} of non-events",
        "precision": f"{own} of alerts are false",
    }.get(found.measure, f"it flags {own} of {summary.terms.rows}")
    who, times = standing.named(summary, found.column, found.group), " times" if is_ratio else ""
    start = "Yet for" if but else "For"
    return f"{start} {who}, {said}, against {others}{times} {standing.elsewhere(summary, found)}."


def _none_apart(summary: Summary, score: str) -> Answer:
    said, rows = partial(Answer, "groups", QUESTION, score=score), summary.terms.rows
    groups = {
        k: e for k, e in standing.every_group(summary).items() if len(summary.groups[k[0]]) > 1
    }
    if not groups:
        other = NextStep("Group them by a column that has several values.")
        return said("cannot_tell", f"Cannot tell: all {rows} are in one group.", "", other)
    needed = events_to_judge(summary.scores[score].ranking.auc, summary.data)
    thin = [
        k for k, e in groups.items() if min(e.data.events, e.data.rows - e.data.events) < needed
    ]
    detail = _lowest(summary, score, [key for key in groups if key not in thin])
    if not thin:
        none = "Neither group" if len(groups) == 2 else f"None of the {len(groups):,} groups"
        return said("yes", f"Yes. {none} stands apart.", detail)
    more = NextStep(
        f"To rule out a large gap, a group needs about {needed:,} events and as many non-events. "
        f"Merge small groups, or gather more {rows}."
    )
    if len(thin) == len(groups):
        headline = "Too few events to say. No group stands apart, but each is too small to judge."
        return said("cannot_tell", headline, "", more)
    small = f"{len(thin):,} of the {len(groups):,} {'are' if thin[1:] else 'is'} too small to judge"
    if len(thin) < len(groups) / 2:
        return said("roughly", f"Roughly. No group stands apart, but {small}.", detail, more)
    return said("cannot_tell", f"Cannot tell. No group stands apart, but {small}.", detail, more)


def _lowest(summary: Summary, score: str, judged: Sequence[standing.Key]) -> str:
    groups = standing.every_group(summary)
    aucs = {key: groups[key].scores[score].ranking.auc for key in judged}
    known = [key for key, each in aucs.items() if not math.isnan(each.value)]
    if len(known) < 2:
        return ""
    lowest = min(known, key=lambda each: aucs[each].value)
    return (
        f"It ranks least well for {standing.named(summary, *lowest)}, where it puts an event above "
        f"a non-event in {rounded(aucs[lowest], share=True)} of pairs. The gap could be chance."
    )

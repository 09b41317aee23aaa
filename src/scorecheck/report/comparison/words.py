"""What the report says of challengers."""

import math
from dataclasses import replace
from typing import cast

from scorecheck.core.answer import Answer, State
from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import brief, capital, p_is, p_value, signed
from scorecheck.measures.shape import Comparison, Verdict
from scorecheck.questions.shape import Summary
from scorecheck.report.comparison.answer import MEASURES, QUESTION, settle, which_model
from scorecheck.report.document import Section, Table, Tone, Toned
from scorecheck.report.ranking.answer import both_outcomes
from scorecheck.report.ranking.words import recall_at_fpr

_MOST_OPEN = 3
_TONES: dict[Verdict, Tone] = {"better": "good", "worse": "bad", "cannot_tell": "doubtful"}


def section(summary: Summary) -> Section | None:
    if len(summary.scores) < 2:
        return None
    found = [each for each in summary.comparisons if each.measure in MEASURES]
    challengers = dict.fromkeys(each.score for each in found)
    tables = [
        _table(summary, [each for each in found if each.score == name], len(challengers))
        for name in challengers
    ]
    pairs = [_answer(summary, each) for each in found if each.measure == "auc"]
    if len(challengers) > _MOST_OPEN:  # a page folds away all but one score's
        tables = [replace(e, score=name) for name, e in zip(challengers, tables, strict=True)]
        pairs = [replace(e, score=name) for name, e in zip(challengers, pairs, strict=True)]
    return Section("Comparison", tables, QUESTION, [which_model(summary), *pairs])


def _answer(summary: Summary, found: Comparison) -> Answer:
    score, baseline = brief(found.score), brief(found.baseline)
    state, headline = {
        "better": ("yes", f"Yes, {score} ranks better than {baseline}."),
        "worse": ("no", f"No, {score} ranks worse than {baseline}."),
        "equivalent": ("advice", f"{score} ranks as well as {baseline}, within {found.margin:g}."),
        "cannot_tell": ("cannot_tell", f"Cannot tell whether {score} or {baseline} ranks better."),
    }[found.verdict]
    reason = found.reason or despite_its_interval(found)
    why = f"; {reason}" if reason else ""
    detail, step = f"The AUC difference is {with_interval(found.difference, signed)}{why}.", None
    if math.isnan(found.difference.value) or found.reason:  # its table has the difference
        detail = f"{capital(reason)}." if reason else ""
    if state == "cannot_tell":
        step = both_outcomes(summary) if summary.data.undefined else settle(summary, found)
    return Answer(
        "ranking",
        f"Does {score} rank better than {baseline}?",
        cast(State, state),
        headline,
        detail,
        step,
        first_screen=False,
    )


def verdict_cell(verdict: Verdict) -> str:
    words, tone = verdict.replace("_", " "), _TONES.get(verdict)
    return Toned(words, tone) if tone else words


def despite_its_interval(found: Comparison) -> str:
    """Why there is no verdict though the interval leaves out zero; empty in any other case."""
    low, high = found.difference.low, found.difference.high
    if found.verdict != "cannot_tell" or found.reason or not (low > 0 or high < 0):
        return ""
    return f"that could be chance ({p_is(found.p_value)}) once every challenger is allowed for"


def _table(summary: Summary, found: list[Comparison], challengers: int) -> Table:
    names = ("AUC", "Average precision", recall_at_fpr(summary), "Brier score", "Log loss")
    titles = dict(zip(MEASURES, names, strict=True))
    tests = ["p", "Adjusted p"] if challengers > 1 else ["p"]
    rows = [
        [
            titles[each.measure],
            with_interval(each.difference, signed),
            *map(p_value, (each.p_value_unadjusted, each.p_value)[: len(tests)]),
            verdict_cell(each.verdict),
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
    reasons.pop(found[0].reason)  # the answer gives it
    for reason in filter(None, reasons):
        named = ", ".join(titles[each.measure] for each in found if each.reason == reason)
        notes.append(f"{named}: {reason}.")
    title = f"{found[0].score} minus {found[0].baseline}, on the same {summary.terms.rows}"
    return Table(title, ["Measure", "Difference", *tests, "Verdict"], rows, " ".join(notes))

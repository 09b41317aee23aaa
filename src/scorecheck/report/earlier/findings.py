"""Findings about changes since an earlier sample."""

import math
from collections.abc import Iterator, Sequence

from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import Writer, apart, decimal, listing, number, percent, signed
from scorecheck.questions.earlier.shape import Earlier, SampleChange
from scorecheck.questions.shape import Summary
from scorecheck.report.finding import Finding
from scorecheck.report.periods import checks

_MEASURES: dict[str, tuple[str, Writer]] = {
    "auc": ("AUC", decimal),
    "gini": ("Gini", decimal),
    "average_precision": ("average precision", number),
    "recall_at_fpr": ("recall at {fpr:g}% FPR", percent),
    "observed_over_expected": ("observed over expected", number),
    "slope": ("calibration slope", number),
    "brier": ("Brier score", number),
    "log_loss": ("log loss", number),
    "cost_per_row": ("cost per row", number),
}
AS_SHARES = ("brier", "log_loss")  # whose changes are too small to read otherwise
_RECORDED = " These are recorded labels: a change in what was investigated would look the same."


def samples(summary: Summary) -> list[tuple[str, Earlier]]:
    """Each with the words that the report calls it by."""
    named = ("the reference", summary.reference), ("the previous result", summary.previous)
    return [(name, each) for name, each in named if each]


def title(summary: Summary, measure: str) -> str:
    words = _MEASURES[measure][0] if measure in _MEASURES else measure.replace("_", " ")
    return words.format(fpr=summary.options.max_fpr * 100)


def writer(measure: str) -> Writer:
    return _MEASURES[measure][1] if measure in _MEASURES else percent


def gap(change: SampleChange) -> str:
    if change.measure in AS_SHARES and 0 < (before := change.before) < math.inf:
        return with_interval(change.difference, lambda x: checks.in_points(x / before))
    in_percent = writer(change.measure) is percent
    return with_interval(change.difference, checks.in_points if in_percent else signed)


def movement(summary: Summary, change: SampleChange) -> str:
    before, now = apart(change.before, change.now, writer(change.measure))
    name = title(summary, change.measure)
    return f"{name} went from {before} to {now}, a change of {gap(change)}"


def unverified(summary: Summary, earlier: Earlier) -> bool:
    return bool(summary.data.unverified_share or earlier.data["unverified_share"])


def findings(summary: Summary) -> Iterator[Finding]:
    for name, earlier in samples(summary):
        yield from _not_comparable(name, earlier)
        remark = _RECORDED * unverified(summary, earlier)
        for score in summary.scores:
            if lost := [e for e in earlier.changes if e.score == score and e.worsened]:
                yield _worse(summary, name, lost, remark)
            if failed := checks.failed(summary, earlier.thresholds[score].checks):
                grave, message = checks.failure(summary, failed, f"since {name}")
                before = earlier.data["event_rate"]
                rates = math.nan if before is None else before, summary.data.event_rate
                message += checks.event_rates(failed, *rates) + remark
                least = min(each.p_value for each in failed)
                yield Finding(
                    "threshold-failed",
                    "warning" if grave else "note",
                    score,
                    message,
                    p_value=least,
                )
        if same := earlier.same_rows:
            yield Finding(
                "same-rows",
                "note",
                None,
                f"For {listing(same)}, these are the same rows and scores as in {name}, so they "
                "say nothing new. If they should be newer, check the input.",
            )


def _worse(summary: Summary, name: str, lost: Sequence[SampleChange], remark: str) -> Finding:
    score = lost[0].score
    matters = any(abs(e.difference.value) >= e.margin for e in lost)
    ranking = [e for e in lost if e.measure not in ("observed_over_expected", "slope")]
    # The measures of ranking tell one story, so the first stands for them.
    said = "; ".join(movement(summary, e) for e in lost if e not in ranking[1:])
    advice = (
        "Find out what changed; recalibrating cannot restore a ranking."
        if ranking
        else "Recalibrating may restore the probabilities."
    )
    message = f"{score} is worse than in {name}: {said}.{remark}" + (
        f" {advice}" if matters else ""
    )
    least = min(each.worsened_p_value for each in lost)
    return Finding(
        "worse-than-before", "warning" if matters else "note", score, message, p_value=least
    )


def _not_comparable(name: str, earlier: Earlier) -> Iterator[Finding]:
    if barring := [each for each in earlier.unlike if each.figures]:
        whole = any("auc" in each.figures for each in barring)
        yield Finding(
            "not-comparable",
            "warning" if whole else "note",
            None,
            f"{'Little or nothing' if whole else 'Not every figure'} can be compared with {name}, "
            f"since {'; '.join(each.reason for each in barring)}. Use the same options, or give "
            "the earlier rows as --reference.",
        )

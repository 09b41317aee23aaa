"""Measures, samples, options and findings in words."""

import math
from collections.abc import Sequence

from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import Writer, decimal, listing, number, percent, signed
from scorecheck.questions.earlier.shape import Earlier, LevelChange, SampleChange, Unlike
from scorecheck.questions.shape import Summary
from scorecheck.report.periods import checks

_MEASURES: dict[str, tuple[str, Writer]] = {
    "auc": ("AUC", decimal),
    "gini": ("Gini", decimal),
    "average_precision": ("average precision", number),
    "observed_over_expected": ("observed over expected", number),
    "slope": ("calibration slope", number),
    "brier": ("Brier score", number),
    "log_loss": ("log loss", number),
}
_MEANINGS = {
    "auc": "the ranking",
    "average_precision": "the share of alerts that are events",
    "recall_at_fpr": "the share of events caught",
    "observed_over_expected": "the events seen for each one predicted",
    "slope": "the fit of low and high probabilities",
}
AS_SHARES = ("brier", "log_loss")  # whose changes are too small to read otherwise
OF_CALIBRATION = ("observed_over_expected", "slope")
GOOD_LEVEL = "its last good level"

_FINDINGS = {
    "few-events": "too few events",
    "dropped-rows": "rows left out",
    "clustered-events": "events that come from a few clusters",
    "heavy-censoring": "short follow-up",
    "uneven-censoring": "follow-up that depends on the score",
    "reversed-score": "a score that ranks backwards",
    "constant-score": "a score with one value",
    "hard-predictions": "a score with two values",
    "rounded-scores": "rounded scores",
    "too-good": "a score that is too good to be true",
    "not-probabilities": "scores that are not probabilities",
    "miscalibrated": "probabilities that are off",
    "looks-sampled": "far more events than predicted",
    "grade-fails": "a grade with too many events",
    "grades-inverted": "grades out of order",
    "accuracy-misleads": "misleading accuracy",
    "low-precision": "mostly false alerts",
    "optimistic-threshold": "a threshold that looks better than it is",
    "unreachable-target": "a limit that cannot be met",
    "tie-at-cutoff": "a budget that ends in a tie",
    "one-class-fold": "a fold with one class",
    "fold-scales-differ": "folds on different scales",
    "repeats-differ": "repeats of different sizes",
    "group-differs": "a group that stands apart",
    "group-gap": "a gap between groups",
    "weak-slice": "a weak slice",
    "similar-names": "names that look alike",
    "drift": "a change over time",
    "immature-period": "incomplete labels",
    "threshold-failed": "a threshold that failed",
    "worse-than-before": "worse results than before",
    "not-comparable": "options that prevent a comparison",
    "same-rows": "the same data as before",
    "selective-labels": "labels that depend on what was investigated",
    "threshold-follows-labels": "a threshold that follows the investigations",
    "audit-not-random": "an audit that is not random",
}


def samples(summary: Summary) -> list[tuple[str, Earlier]]:
    """Each with the words that the report calls it by."""
    named = ("the reference", summary.reference), ("the previous result", summary.previous)
    return [(name, each) for name, each in named if each]


def unverified(summary: Summary, earlier: Earlier) -> bool:
    return bool(summary.data.unverified_share or earlier.data["unverified_share"])


def title(summary: Summary, measure: str) -> str:
    if measure == "recall_at_fpr":
        terms, rate = summary.terms, summary.options.max_fpr * 100
        at = f"{100 - rate:g}% specificity" if terms.clinical else f"{rate:g}% {terms.fpr}"
        return f"{terms.recall} at {at}"
    return _MEASURES[measure][0] if measure in _MEASURES else checks.measure_name(summary, measure)


def plain_title(summary: Summary, measure: str) -> str:
    """For a finding, whose reader may not know the term."""
    return f"{_MEANINGS[measure]} ({title(summary, measure)})"


def short_title(summary: Summary, measure: str) -> str:
    """For a table."""
    is_ratio = measure == "observed_over_expected"
    return "observed / expected" if is_ratio else title(summary, measure)


def writer(measure: str) -> Writer:
    return _MEASURES[measure][1] if measure in _MEASURES else checks.writer(measure)


def gap(change: SampleChange) -> str:
    if change.measure in AS_SHARES and 0 < (before := change.before) < math.inf:
        return with_interval(change.difference, lambda x: checks.in_points(x / before))
    in_percent = writer(change.measure) is percent
    return with_interval(change.difference, checks.in_points if in_percent else signed)


def good_runs(change: LevelChange) -> str:
    first, last = change.first_good, change.last_good
    return f"run {last:,}" if first == last else f"runs {first:,} to {last:,}"


def option_names(differences: Sequence[Unlike]) -> list[str]:
    return list(dict.fromkeys(each.option.replace("_", "-") for each in differences))


def finding_names(codes: Sequence[str]) -> str:
    return listing([_FINDINGS.get(each, each.replace("-", " ")) for each in codes])

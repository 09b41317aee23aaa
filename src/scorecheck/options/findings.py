"""Options for findings."""

from typing import Any

from scorecheck.errors import InputError, spell_option, suggest
from scorecheck.options.checks import as_tuple
from scorecheck.options.declared import Several, option, options_class

# Every finding's code. A mistyped waiver would otherwise waive nothing, unnoticed.
CODES = (
    *("few-events", "dropped-rows", "clustered-events", "heavy-censoring", "uneven-censoring"),
    *("reversed-score", "constant-score", "hard-predictions", "rounded-scores", "too-good"),
    *("not-probabilities", "miscalibrated", "looks-sampled", "grade-fails", "grades-inverted"),
    *("accuracy-misleads", "low-precision", "optimistic-threshold", "unreachable-target"),
    "tie-at-cutoff",
    *("one-class-fold", "fold-scales-differ", "repeats-differ"),
    *("group-differs", "group-gap", "weak-slice", "similar-names"),
    *("drift", "immature-period", "threshold-failed"),
    *("worse-than-before", "not-comparable", "same-rows"),
    *("selective-labels", "threshold-follows-labels", "audit-not-random"),
)


def _checked_codes(name: str, given: Any) -> tuple[str, ...]:
    for code in (codes := as_tuple(given)):
        if code not in CODES:
            raise InputError(
                f"{spell_option(name)} is {code!r}, which is no finding's code. "
                + suggest(str(code), CODES)
            )
    return tuple(dict.fromkeys(codes))


@options_class
class FindingOptions:
    """Which findings are known and accepted?"""

    ignore: Several = option(
        "The code of a finding that fails no gate. The report shows it as waived. Repeatable.",
        (),
        check=_checked_codes,
    )

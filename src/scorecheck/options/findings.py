"""Options for findings."""

from collections.abc import Sequence
from dataclasses import dataclass

from scorecheck.errors import InputError, spell_option, suggest
from scorecheck.options.checks import as_tuple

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


@dataclass(frozen=True, kw_only=True)
class FindingOptions:
    """Which findings are known and accepted?"""

    ignore: Sequence[str] = ()
    """The code of a finding that fails no gate. The report shows it as waived. Repeatable."""

    def check(self) -> None:
        for code in (codes := as_tuple(self.ignore)):
            if code not in CODES:
                raise InputError(
                    f"{spell_option('ignore')} is {code!r}, which is no finding's code. "
                    + suggest(str(code), CODES)
                )
        object.__setattr__(self, "ignore", tuple(dict.fromkeys(codes)))

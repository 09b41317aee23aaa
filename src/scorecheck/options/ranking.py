"""Options for ranking, comparison and their intervals."""

from typing import Literal

from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import (
    between,
    whole,
)
from scorecheck.options.declared import Idle, option, options_class


@options_class
class RankingOptions:
    """Does it rank, and is the challenger better?"""

    max_fpr: float = option(
        "The false positive rate that ends the partial AUC, and at which recalls are compared.",
        0.1,
        check=between(0, 1, "(]"),
        changes=("recall_at_fpr",),
    )
    margin: float = option(
        "The largest difference that counts as equivalent: in AUC and recall as it stands, in "
        "average precision, Brier score and log loss as a share of the baseline's.",
        0.01,
        check=between(0, 1, "[)"),
        idle=Idle(
            "several_scores by cut reference previous",
            "something to compare: a second --score, --by, --reference or --previous",
        ),
    )


@options_class
class IntervalOptions:
    """How sure is it?"""

    confidence_level: float = option(
        "The level of every interval.", 0.95, check=between(0.5, 1, "[)")
    )
    method: Literal["pseudo-event", "delong", "bootstrap"] = option(
        "The AUC's interval. The default holds with few events; delong matches published work.",
        "pseudo-event",
    )
    proportion_method: Literal["wilson", "exact"] = option(
        "The limits of recall, precision and other proportions.", "wilson"
    )
    resamples: int | None = option(
        "Bootstrap draws for the AUC. Default: 1,000.", check=whole(20, 1_000_000)
    )
    seed: int = option("The seed of every resample and fold.", 0, check=whole(0))

    def check(self) -> None:
        if self.resamples is not None and self.method != "bootstrap":
            raise InputError(
                f"{spell_option('resamples')} needs {spell_option('method', 'bootstrap')}."
            )

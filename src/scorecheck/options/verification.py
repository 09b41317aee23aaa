"""Options for labels that nobody verified."""

from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import (
    between,
)
from scorecheck.options.declared import Column, option, options_class


@options_class
class VerificationOptions:
    """What about events that nobody looked for?"""

    audit: Column = option(
        "Column that is 1 for the rows of a random audit of unflagged rows, otherwise 0 or empty.",
        column="label",
        role="optional",
        in_reference=False,
    )
    audit_rate: float | None = option(
        "The chance that an unflagged row was audited. Default: the audit's share of the audited "
        "and unverified rows.",
        check=between(0, 1, "(]"),
        needs=("audit",),
        in_reference=False,
    )

    def check(self) -> None:
        if self.audit is None:
            return
        unlabeled = getattr(self, "unlabeled", None)
        if unlabeled == "drop":
            raise InputError(
                f"An audit stands for the unlabeled rows, so {spell_option('audit')} cannot be "
                f"combined with dropping them. Use {spell_option('unlabeled', 'negative')}."
            )
        if self.audit_rate is None and unlabeled != "negative":
            raise InputError(
                f"{spell_option('audit')} needs {spell_option('unlabeled', 'negative')} or "
                f"{spell_option('audit_rate')}, to know how many rows the audit stands for."
            )
        if getattr(self, "prevalence", None) is not None:
            raise InputError(
                f"{spell_option('audit')} estimates how many events there are, and "
                f"{spell_option('prevalence')} states it. Give only one."
            )

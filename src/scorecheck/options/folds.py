"""Options for the out-of-fold scores of a cross-validation."""

from typing import Any

from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import as_tuple
from scorecheck.options.declared import Column, option, options_class


@options_class
class FoldOptions:
    """Do the scores come from a cross-validation?"""

    fold: Column = option(
        "Column of the fold in which a row was held out. Ranking is then averaged over the folds.",
        column="key",
        role="divider",
        changes=("ranking",),
    )
    repeat: Column = option(
        "Column that tells the repeats of a cross-validation apart, each of which holds every row.",
        column="key",
        role="divider",
    )

    def check(self: Any) -> None:
        if self.repeat is not None and self.fold in (None, self.repeat):
            raise InputError(
                f"{spell_option('repeat')} needs {spell_option('fold')}, as another column."
            )
        if self.repeat in as_tuple(self.by):
            raise InputError(
                f"The repeats hold the same rows, so they are no groups. Leave {self.repeat!r} out "
                f"of {spell_option('by')}: the table of folds gives each repeat."
            )
        if self.fold is not None and self.method != "pseudo-event":
            raise InputError(
                f"{spell_option('method', self.method)} is for one model's scores. The mean over "
                f"{spell_option('fold')} has its own interval and test, so leave the method out."
            )

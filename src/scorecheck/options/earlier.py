"""Options that name an earlier sample to compare with."""

import os
from dataclasses import dataclass

from scorecheck.errors import InputError, spell_option
from scorecheck.options.selection import Recorded, as_given, record
from scorecheck.system.output import local_path


@dataclass(frozen=True, kw_only=True)
class EarlierOptions:
    """Has it changed since an earlier sample?"""

    reference: str | None = None
    """An earlier sample with the same columns, such as the development sample."""
    previous: str | None = None
    """An earlier result, as --json saved it."""

    def check(self) -> None:
        for name in ("reference", "previous"):
            record(self, name, "a saved result" if name == "previous" else "a table")
            if isinstance(given := as_given(getattr(self, name)), str) and given.strip() in "-":
                raise InputError(f"{spell_option(name)} needs the path of a file.")
        saved = self.previous
        if isinstance(saved, Recorded) and isinstance(saved.given, str | os.PathLike):
            saved.given = local_path(saved.given)

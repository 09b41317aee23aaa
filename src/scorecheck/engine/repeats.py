"""Names of folds that show a row to be held out more than once."""

import re
from collections.abc import Sequence

from scorecheck.errors import InputError, spell_option
from scorecheck.options import Options

# As in caret's Fold3.Rep07, or repeat_2-fold_1.
_REPEAT = re.compile(r"(?<![a-z])(?:r|rep[a-z]*|run|iter[a-z]*|seed|trial)[\W_]*\d+", re.IGNORECASE)
# What caret and rsample call bootstrap and Monte Carlo draws.
_DRAW = re.compile(r"(?:resample|bootstrap)[\W_]*\d+", re.IGNORECASE)


def check_folds(names: Sequence[str], options: Options) -> None:
    """``names`` are the folds of one repeat, which must hold each row once."""
    fold = options.fold
    if len(names) < 2:
        where = " in the first repeat" if options.repeat else ""
        raise InputError(
            f"{fold!r} holds one fold{where}, but a cross-validation has at least 2. For the "
            f"scores of one model, leave out {spell_option('fold')}."
        )
    if all(map(_DRAW.fullmatch, names)) and not options.cluster:
        raise InputError(
            f"{fold!r} holds random draws such as {names[0]!r}, so a row can be held out many "
            f"times and would count each time. Name the column of the rows' ids in "
            f"{spell_option('cluster')}; caret calls it rowIndex."
        )
    repeats: dict[str, list[str]] = {}
    for name in names:
        if (found := _REPEAT.search(name)) and len(re.findall(r"\d+", name)) > 1:
            repeats.setdefault(found[0], []).append(name)
    if len(repeats) > 1 and all(len(each) > 1 for each in repeats.values()):
        first = ", ".join(_quoted(each, "'") for each in next(iter(repeats.values())))
        condition = _quoted(str(fold), '"') + f" IN ({first})"
        raise InputError(
            f"{fold!r} holds {len(repeats):,} repeats of a cross-validation, as in {names[0]!r}, "
            f"so each row would count {len(repeats):,} times. Put the repeat in a column of its "
            f"own and name that in {spell_option('repeat')}, or judge one repeat with "
            f"{spell_option('where', condition)}."
        )


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, 2 * mark) + mark

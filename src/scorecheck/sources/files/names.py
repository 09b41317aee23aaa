"""Find the columns that the user named among those of a file."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import polars as pl

from scorecheck.errors import InputError, spell_option, suggest
from scorecheck.sources.tables import MissingColumn, repeated_name

MAX_COLUMNS = 50_000
HEADER_ROWS = 200  # how far down the header may lie

_TOTALS = re.compile(r"((grand |sub-?)?totals?|sum|average|mean):?", re.IGNORECASE)
_STAND_IN = re.compile(r"^\(unnamed column \d+\)$| \(again in column \d+\)$")
_NUMBER = re.compile(r"[+-]?(\d+|\d*[.,]\d+)([eE][+-]?\d+)?")


def folded(name: str) -> str:
    """A name without regard to letter case, stray spaces or how its accents are composed."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def likeness(cells: Sequence[str], names: Sequence[str]) -> tuple[int, int]:
    """How much a row looks like the header: the names it holds, then the words it holds."""
    held = set(map(folded, cells[: MAX_COLUMNS + 1]))
    words = sum(bool(re.search(r"^[^\W\d_]|[^\W\d_]{3}", each)) for each in held)
    return sum(folded(name) in held for name in names), words


def find_columns(header: Sequence[str], names: Sequence[str], where: str) -> dict[str, int]:
    """Each name's one position in the header."""
    matches = find_copies(header, names, where)
    for name, positions in matches.items():
        if len(positions) > 1:
            raise repeated_name(name, positions, where)
    return {name: positions[0] for name, positions in matches.items()}


def find_copies(header: Sequence[str], names: Sequence[str], where: str) -> dict[str, list[int]]:
    """Each name's positions in the header. An exact match wins over one in another case."""
    if len(header) > MAX_COLUMNS:
        raise InputError(
            f"{where} has {len(header):,} columns, above the limit of {MAX_COLUMNS:,}. "
            "Save only the columns that are needed."
        )
    exact, loose = defaultdict(list), defaultdict(list)
    for position, cell in enumerate(header):
        if cell.strip():
            exact[cell.strip()].append(position)
            loose[folded(cell)].append(position)
    matches = {name: exact.get(name.strip()) or loose.get(folded(name), []) for name in names}
    for name, positions in matches.items():
        if not positions:
            advice = suggest(name, exact) if exact else "It names no columns."
            raise MissingColumn(f"{where} has no column {name!r}. {advice}", header)
    return matches


def agreed_columns(
    copies: dict[str, list[int]], column_at: Callable[[int], pl.Series], where: str
) -> pl.DataFrame:
    """A column for each name. Its copies must be equal, as a key's are after a join."""
    columns = {}
    for name, positions in copies.items():
        columns[name], *others = map(column_at, positions)
        if not all(map(columns[name].equals, others)):
            raise repeated_name(name, positions, where)
    return pl.DataFrame(columns)


def numbered_names(count: int) -> list[str]:
    return [str(position) for position in range(1, count + 1)]


def refuse_data_as_header(cells: Sequence[str], names: Sequence[str], row: int, where: str) -> None:
    """Columns may be named by numbers, as pandas does it, but only in the first row."""
    cells = cells[: MAX_COLUMNS + 1]  # more are refused anyway, and millions would take seconds
    numbers = [cell.strip() for cell in cells if _NUMBER.fullmatch(cell.strip())]
    held = set(map(folded, cells))
    found = [name for name in names if folded(name) in held]
    if not numbers or not all(map(_NUMBER.fullmatch, found)):
        return
    counts_up = len(numbers) > 1 and numbers == [str(each) for each in range(len(numbers))]
    if row == 0 and all(map(str.isdecimal, numbers)) and (counts_up or len(found) == len(names)):
        return
    raise InputError(
        f"There is no header in {where}: its rows hold values such as {numbers[-1][:40]}, and none "
        f"holds the names. Add {spell_option('no_header', True)}, and name the columns 1, 2 and "
        "so on."
    )


def frame_names(header: Sequence[str]) -> list[str]:
    """The header with stand-ins for empty and repeated names, which a frame cannot hold."""
    names, seen = [], Counter[str]()
    for position, cell in enumerate(header, 1):
        seen[cell] += 1
        name = cell if seen[cell] == 1 else f"{cell} (again in column {position})"
        names.append(name if cell.strip() else f"(unnamed column {position})")
    return names


def header_name(frame_name: str) -> str:
    return _STAND_IN.sub("", frame_name)


def totals_word(cells: Sequence[str | None]) -> str | None:
    """The word with which a row announces totals, if it does."""
    first = next((cell.strip() for cell in cells if cell and cell.strip()), "")
    return first if _TOTALS.fullmatch(first) else None


def totals_error(word: str, where: str) -> InputError:
    return InputError(
        f"The last row, {where}, begins with {word!r} and looks like a row of totals. "
        "Remove it, or move it up if it is an ordinary row."
    )

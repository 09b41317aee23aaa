"""Which stored types a column may have, and the errors for the others. For arrays and series."""

from uuid import UUID

from scorecheck.errors import InputError, spell_option
from scorecheck.options import Options
from scorecheck.reduce.batch import Field

_SPANS = ("day", "week", "month", "quarter", "year")
PANDAS_SPANS = {"W": "week", "M": "month", "Q": "quarter", "Y": "year", "A": "year"}


def takes_durations(field: Field, options: Options) -> bool:
    return field == (options.follow_up, "number")


def check_span(field: Field, span: str | None, options: Options) -> None:
    """A quarter is read as its first day, which by month would put all its rows in January."""
    shorter = _SPANS[: _SPANS.index(span or "day")]
    if options.every in shorter and field.name == options.time:
        raise InputError(
            f"{field.name!r} holds whole {span}s, which do not tell a row's {options.every}. "
            f"Use {spell_option('every', span)}, or a column of dates."
        )


def wrong_type(field: Field, dtype: object) -> InputError:
    wanted = {"time": "dates or times", "label": "labels", "key": "numbers or text"}
    wanted["feature"] = "numbers, dates or text"
    found = f"{field.name!r} holds {dtype}, but must hold {wanted.get(field.kind, 'numbers')}."
    if str(dtype).lower().startswith(("struct", "list", "array", "map")):
        found += f" {one_part(field.name)}"
    return InputError(found)


def one_part(name: str) -> str:
    return f"Name one part of it: a field as {name}.p, or a list's second item as {name}[1]."


def bytes_as_text(value: bytes) -> str:
    """The text that the bytes spell, or else a UUID or hexadecimal digits."""
    text = value.decode(errors="surrogateescape")
    if not value or (text.isprintable() and text.strip()):
        return text
    return str(UUID(bytes=value)) if len(value) == 16 else f"0x{value.hex()}"

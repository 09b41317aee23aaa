"""Read numbers from text exactly, or say which text is not one."""

import re
from collections.abc import Callable
from typing import Literal, TypeAlias

import polars as pl

from scorecheck.errors import InputError, spell_option
from scorecheck.reduce.batch import Column, Field

NumberType: TypeAlias = Literal["float", "signed", "unsigned", "boolean"]

# How R, SQL, Python and Stata write a missing number. Spreadsheet errors are not among them.
_MISSING = ("", "na", "n/a", "nan", "null", "none", "<na>", "\\n", ".")
_WHOLE: dict[NumberType, type[pl.DataType]] = {"signed": pl.Int64, "unsigned": pl.UInt64}
_LAST_EXACT_FLOAT = 2**53

_SPACES = "[ '\u2019\u00a0\u202f]"
_TWO_READINGS = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_DECIMAL_COMMA = rf"^[+-]?([0-9]*|[0-9]{{1,3}}((\.|{_SPACES})[0-9]{{3}})+),[0-9]+([eE][+-]?\d+)?$"


class NumberSurvey:
    """Learns how a column writes numbers, from as few of its leading rows as will settle it.

    What it learns holds for the whole column, so it cannot depend on where batches are cut.
    """

    def __init__(self, *, expect_comma: bool = False) -> None:
        self.settled = False
        self.decimal_comma = False
        self._expect_comma = expect_comma
        self._types: list[NumberType] = ["boolean", "signed", "unsigned"]
        self._too_large_for_floats = False
        self._has_unmarked = self._has_point = False

    @property
    def points_in_doubt(self) -> bool:
        """Whether 1.234 stands beside 987 where decimal commas are expected, and nothing tells."""
        return self._has_point and self._has_unmarked and not self.settled

    @property
    def number_type(self) -> NumberType:
        """Floats, unless the column is all booleans, or all integers that floats would merge."""
        if self._types == ["boolean"] or (self._types and self._too_large_for_floats):
            return self._types[0]
        return "float"

    def see(self, texts: pl.Series) -> None:
        for part in (texts[:100], texts[100:]):
            if not self.settled and len(given := _tidy(part).drop_nulls()):
                self._narrow_types(given)
                self._find_mark(given.str.strip_chars_end("% \u00a0"))

    def _narrow_types(self, given: pl.Series) -> None:
        read = {each: _cast(given, each) for each in self._types}
        self._types = [each for each in self._types if not read[each].has_nulls()]
        if self._types and self._types[0] in _WHOLE:
            sizes = read[self._types[0]].cast(pl.Float64).abs()
            self._too_large_for_floats |= bool((sizes >= _LAST_EXACT_FLOAT).any())

    def _find_mark(self, given: pl.Series) -> None:
        marked = given.clear() if self._types else given.filter(given.str.contains("[.,]"))
        self._has_unmarked |= len(marked) < len(given)
        telling = marked.filter(~marked.str.contains(_TWO_READINGS))
        if len(telling):
            self.settled = True
            self.decimal_comma = bool(re.match(_DECIMAL_COMMA, telling[0]))
        elif self._expect_comma:
            self.decimal_comma |= bool(marked.str.contains(",").any())
            self._has_point |= bool(marked.str.contains(".", literal=True).any())


def numbers_from_text(
    texts: pl.Series,
    field: Field,
    place: Callable[[int], str],
    *,
    decimal_comma: bool = False,
    number_type: NumberType | None = None,
) -> Column:
    """Read text as Python's ``float`` would. Without a type, these texts alone decide it."""
    texts = texts.cast(pl.String)
    if number_type is None:
        survey = NumberSurvey()
        survey.see(texts)
        number_type = survey.number_type
    numbers = None if decimal_comma else _cast(texts, number_type)
    if numbers is None or numbers.null_count() > texts.null_count():
        given = _tidy(texts)
        bare = given.str.replace(r"([0-9])\s*%$", "${1}") if field.kind == "percent" else given
        numbers = _cast(_plain(bare, decimal_comma), number_type)
        if len(bad := (numbers.is_null() & given.is_not_null()).arg_true()):
            text = given[bad[0]]
            shown = repr(text if len(text) <= 40 else text[:40] + "...")
            raise InputError(
                f"{field.name!r} holds {shown} at {place(bad[0])}, "
                f"{_why_not(text, field, decimal_comma)}"
            )
    missing = numbers.is_null().to_numpy() if numbers.has_nulls() else None
    return Column(numbers.fill_null(strategy="zero").to_numpy(), missing)


def _tidy(texts: pl.Series) -> pl.Series:
    """Without surrounding spaces, and null where the number is missing."""
    stripped = texts.str.strip_chars().str.replace("\u2212", "-", literal=True)
    return stripped.set(stripped.str.to_lowercase().is_in(_MISSING), None)


def _plain(texts: pl.Series, decimal_comma: bool) -> pl.Series:
    """With a decimal point, and without thousands separators that can be nothing else."""
    mark, group = (",", r"\.") if decimal_comma else (r"\.", ",")
    grouped = rf"^[+-]?[1-9][0-9]{{0,2}}(({group}|{_SPACES})[0-9]{{3}})+({mark}[0-9]*)?$"
    if (is_grouped := texts.str.contains(grouped)).any():
        is_grouped &= ~texts.str.contains(_TWO_READINGS)
        texts = texts.str.replace_all(f"{group}|{_SPACES}", "").zip_with(is_grouped, texts)
    # Swapping the marks leaves a point among decimal commas unreadable, as it should be.
    return texts.str.replace_many([",", "."], [".", ","]) if decimal_comma else texts


def _cast(texts: pl.Series, number_type: NumberType) -> pl.Series:
    if number_type == "boolean":
        return texts.str.to_lowercase().replace_strict(
            {"true": True, "false": False}, default=None, return_dtype=pl.Boolean
        )
    return texts.cast(_WHOLE.get(number_type, pl.Float64), strict=False)


def _why_not(text: str, field: Field, decimal_comma: bool) -> str:
    if text.startswith("#"):
        return "which is a spreadsheet error. Correct the formula, or leave the cell empty."
    if field.kind != "percent" and re.fullmatch(r"[-+0-9.,\s]+%", text):
        return (
            "which has a percent sign. If the scores are percentages, make the report or the "
            f"calibrator with {spell_option('scale', 'percent')}; otherwise write plain numbers."
        )
    if found := re.match(r"([A-Za-z][\w.]*)\(.*\d", text):
        return (
            f"which is a printed Python object ({found[1]}), not a plain number. Save "
            "float(score) or score.item() in its place."
        )
    if re.match(r"[\[({].*\d.*[\])}]$", text) and not re.fullmatch(r"\([\d.,]+\)", text):
        return "which is a printed list, not one number. Save the event's score in a column alone."
    if re.match(_TWO_READINGS, text):
        return (
            "which could have a decimal mark or a thousands separator. "
            "Save the numbers without thousands separators and with one decimal mark."
        )
    if re.fullmatch(rf"[-+]?[0-9]*[{'.' if decimal_comma else ','}][0-9]+", text):
        expected = "comma" if decimal_comma else "point"
        return f"but numbers are read with a decimal {expected}. Write them all with a point."
    return (
        "which is not a number. Correct it or leave it empty; "
        "if the row holds units, totals, notes or a second header, remove the row."
    )

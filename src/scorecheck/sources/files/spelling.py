"""How the columns that are stored as text are to be read, settled once for all batches."""

from collections.abc import Callable, Iterable, Sequence

import polars as pl

from scorecheck.options import Options
from scorecheck.reduce.batch import Column, Field
from scorecheck.sources.files.table import Piece
from scorecheck.sources.series import column_from_series, feature_from_text
from scorecheck.sources.text import (
    DateSurvey,
    NumberSurvey,
    numbers_from_text,
    span_of,
    times_from_text,
)


class Spelling:
    """Reads leading pieces until each column's decimal mark, type or date format is known."""

    def __init__(
        self,
        text_fields: Sequence[Field],
        pieces: Iterable[Piece],
        options: Options,
        *,
        expect_comma: bool,
    ) -> None:
        self._options = options
        self._numbers = {
            field: NumberSurvey(expect_comma=expect_comma)
            for field in text_fields
            if field.kind in ("number", "percent")
        }
        times = [field for field in text_fields if field.kind == "time"]
        self._dates = {field: DateSurvey(field, options) for field in times}
        remaining = iter(pieces)
        while not self._settled() and (piece := next(remaining, None)):
            self._see(piece)
        self.date_formats = {field: each.date_format() for field, each in self._dates.items()}
        surveys = self._numbers.values()
        # With no evidence for a decimal point, reading for commas refuses the doubtful value.
        self.decimal_comma = any(each.decimal_comma for each in surveys) or (
            any(each.points_in_doubt for each in surveys)
            and not any(each.settled for each in surveys)
        )

    @property
    def details(self) -> list[str]:
        formats = dict.fromkeys(self.date_formats.values())
        dates = [f"dates as {each}" for each in formats if not each.startswith("%Y")]
        if any(span_of(each) != "day" for each in formats):
            dates.append("each period as its first day")
        return (["decimal commas"] if self.decimal_comma else []) + dates

    def is_plain_float(self, field: Field) -> bool:
        survey = self._numbers.get(field)
        return survey is not None and survey.number_type == "float" and not self.decimal_comma

    def column(self, piece: Piece, field: Field) -> Column:
        series, place = piece.column(field.name), _place_in(piece, field)
        if field in self.date_formats and holds_text(series.dtype, field):
            return times_from_text(series, field, place, self._options, self.date_formats[field])
        if field in self._numbers and holds_text(series.dtype, field):
            number_type = self._numbers[field].number_type
            return numbers_from_text(
                series, field, place, decimal_comma=self.decimal_comma, number_type=number_type
            )
        if field.kind == "feature" and series.dtype == pl.String:
            return feature_from_text(series, decimal_comma=self.decimal_comma)
        return column_from_series(series, field, place, self._options)

    def _settled(self) -> bool:
        return all(each.settled for each in (self._numbers | self._dates).values())

    def _see(self, piece: Piece) -> None:
        for field, survey in (self._numbers | self._dates).items():
            if not holds_text((series := piece.column(field.name)).dtype, field):
                continue
            if isinstance(survey, DateSurvey):
                survey.see(series, _place_in(piece, field))
            else:
                survey.see(series.cast(pl.String))


def holds_text(dtype: pl.DataType, field: Field) -> bool:
    """Whether a column is read as text. A date stored as the number 20250131 is."""
    is_text = dtype in (pl.String, pl.Categorical, pl.Enum)
    return is_text or (field.kind == "time" and dtype.is_numeric())


def _place_in(piece: Piece, field: Field) -> Callable[[int], str]:
    return lambda row: piece.place(row, field.name)

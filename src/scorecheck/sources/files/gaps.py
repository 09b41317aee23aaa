"""Whether NA and its kin, in a text file's labels or keys, are missing or are values.

Among numbers they are missing. Among words they may be Namibia, so they stay, unless they would be
a third label. The column is surveyed only once such a word turns up.
"""

from collections.abc import Callable, Iterable
from threading import Lock

import numpy as np
import polars as pl

from scorecheck.core.values import label_of
from scorecheck.reduce.batch import Column, Field
from scorecheck.sources.files.table import Piece
from scorecheck.sources.series import GAP_WORDS


class Gaps:
    def __init__(self, pieces: Callable[[], Iterable[Piece]], positive: object) -> None:
        self._pieces, self._positive = pieces, positive
        self._are_missing: dict[Field, bool] = {}
        self._lock = Lock()

    def marked(self, column: Column, field: Field) -> Column:
        if column.texts is None or not (words := self._words(field).intersection(column.texts)):
            return column
        with self._lock:
            if field not in self._are_missing:
                self._are_missing[field] = self._survey(field)
        if not self._are_missing[field]:
            return column
        gaps = np.isin(column.values, [column.texts.index(word) for word in words])
        missing = gaps if column.missing is None else gaps | column.missing
        return Column(column.values, missing, column.texts)

    def _words(self, field: Field) -> set[str]:
        is_event = field.kind == "label" and self._positive is not None
        return {
            word
            for word in GAP_WORDS
            if not (is_event and label_of(word) == label_of(self._positive))
        }

    def _survey(self, field: Field) -> bool:
        has_words, labels = False, set()
        for piece in self._pieces():
            texts = piece.column(field.name).cast(pl.String).drop_nulls().unique()
            texts = texts.filter(~texts.is_in(["", *self._words(field)]))
            words = texts.filter(texts.cast(pl.Float64, strict=False).is_null())
            has_words |= not words.str.to_lowercase().is_in(["true", "false"]).all()
            if has_words and field.kind != "label":
                return False
            labels |= set(map(label_of, texts[:100])) if field.kind == "label" else set()
            if len(labels) > 1:
                return True
        return not has_words

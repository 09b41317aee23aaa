"""A glance at a column's first rows saves time, and decides nothing about the rest."""

import numpy as np
import polars as pl
import pytest

from scorecheck.reduce.zones import zones_of
from scorecheck.sources.series import coded_text


@pytest.mark.parametrize("last", ["west", "north", " ", None])
def test_a_text_that_comes_late_keeps_its_name(last):
    texts = ["east", "west", None] * 1000 + [last]
    column = coded_text(pl.Series(texts))
    found = [
        None if gap else column.texts[code]
        for code, gap in zip(column.values, column.missing, strict=True)
    ]
    assert found == [each if each and each.strip() else None for each in texts]


@pytest.mark.parametrize(
    ("last", "zone"), [("1969-03-02", "day"), ("NaT", "day"), ("1969-03-02T00:00:01", "naive")]
)
def test_a_time_of_day_that_comes_late_is_seen(last, zone):
    assert zones_of(np.array(["NaT", "2025-01-01"] * 100 + [last], "datetime64[us]")) == {zone}

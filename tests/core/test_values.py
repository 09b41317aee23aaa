from datetime import date, datetime
from decimal import Decimal

import numpy as np
import polars as pl
import pytest

from scorecheck.core.values import counterparts, label_of, name_of
from scorecheck.sources.values import names_in

SAME = {
    "1": [1, 1.0, "1.0", " 1 ", np.float32(1), np.int8(1), Decimal("1.00"), "1.000000e+00"],
    "0": [-0.0, "-0.0", "0.0", Decimal("0.00")],
    "0.1": [0.1, np.float32(0.1), Decimal("0.10"), "1.000000000000000056e-01"],
    "100000": [1e5, "1e+05", Decimal("100000")],
    "true": [True, np.True_, "True", "TRUE"],
    "caf\u00e9 noir": ["cafe\u0301 noir", "caf\u00e9\u00a0noir "],
    "2025-01-31": [date(2025, 1, 31), datetime(2025, 1, 31), "2025-01-31T00:00:00.000"],
    "2025-01-31 10:00:00.5": [datetime(2025, 1, 31, 10, 0, 0, 500_000), "2025-01-31T10:00:00.50"],
}
CODES = ["117", "0117", "0117.0", "1.1", "1.10", "250", "250.00", "1e5", "1E5", "100000", "1_0"]


@pytest.mark.parametrize("name", SAME)
def test_a_value_has_one_name_however_it_is_stored(name):
    for value in [name, *SAME[name]]:
        assert name_of(value) == name
        assert (
            names_in(pl.Series(np.array([value]) if isinstance(value, np.generic) else [value]))[0]
            == name
        )


def test_codes_stay_as_written():
    assert list(map(name_of, CODES)) == names_in(pl.Series(CODES)).to_list() == CODES
    assert len(set(map(label_of, CODES))) == len(CODES) - 1  # a label has no letter case


def test_missing_values_have_no_name():
    assert names_in(pl.Series([" ", None, "a"])).to_list() == [None, None, "a"]
    assert names_in(pl.Series([np.nan, None, 2.0])).to_list() == [None, None, "2"]


def test_the_usual_labels_may_be_padded():
    assert {label_of(each) for each in ("+1", "1.00", "1.", "tRue", "1.00E+00")} == {1}


@pytest.mark.parametrize(
    ("names", "known", "found"),
    [
        (["1.0", "True", "x"], ["1", "true"], {"1.0": "1", "True": "true"}),
        (["0.50", "1.00", "NR"], ["0.5", "1", "NR"], {"0.50": "0.5", "1.00": "1", "NR": "NR"}),
        (["1"], ["1.00", "2.00"], {"1": "1.00"}),
        (["1.10", "1.2"], ["1.1", "1.2"], {"1.2": "1.2"}),
        (["1.1", "1.10"], ["1.1"], {"1.1": "1.1"}),
        (["117"], ["0117"], {}),
    ],
)
def test_names_from_elsewhere_find_their_counterparts(names, known, found):
    assert counterparts(names, known) == found

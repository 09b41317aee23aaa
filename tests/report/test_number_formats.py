import math

import pytest

from scorecheck.core.estimate import Estimate, with_interval
from scorecheck.core.wording import decimal, number, p_is, percent, some, with_commas


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (number, 0.004123, "0.00412"),
        (number, 0.99999, "1.00"),
        (number, 12345.6, "12,346"),
        (number, -math.inf, "-infinite"),
        (number, None, "undefined"),
        (number, math.nan, "undefined"),
        (decimal, 0.99996, "0.99996"),
        (percent, 0.99996, "99.996%"),
        (percent, 0.000012, "0.0012%"),
        (percent, 1, "100%"),
        (percent, 0.01 - 1e-17, "1.0%"),
    ],
)
def test_rounding_never_claims_none_or_all(write, value, text):
    assert write(value) == text


def test_a_narrow_interval_keeps_two_different_ends():
    estimate = Estimate(0.9961, 0.9959, 0.9963)
    assert with_interval(estimate, percent) == "99.61% (99.59% to 99.63%)"


def test_a_list_counts_what_it_leaves_out():
    assert some(list("abc"), 2) == "a, b and c"
    assert some(list("abcd"), 2) == "a, b and 2 more"
    assert with_commas(list("ab"), 2) == "a, b"
    assert with_commas(list("abc"), 2) == "a, b and 1 more"


def test_a_tiny_p_value_takes_no_equals_sign():
    assert [p_is(0.0004), p_is(0.001)] == ["p < 0.001", "p = 0.001"]

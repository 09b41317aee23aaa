"""The data that is said to settle a question does so four times in five. It is simulated."""

import numpy as np
import pytest

from scorecheck import Estimate
from scorecheck.core.growth import POWER, growth_to_show, growth_until
from scorecheck.report.more_events import more_events

Z = 1.959964


def shown(truth, se):
    return np.mean(np.random.default_rng(0).normal(truth, se, 100_000) > Z * se)


def lead(value):
    return Estimate(value, value - Z, value + Z, 1.0, 0.95)


@pytest.mark.parametrize("value", [0.3, -1.5])
def test_a_lead_is_shown_with_the_power_of_a_plan(value):
    se = growth_to_show(lead(value)) ** -0.5
    assert shown(abs(value), se) == pytest.approx(POWER, abs=0.005)


@pytest.mark.parametrize(("before", "both"), [(0.3, False), (1.0, True)])
def test_an_earlier_sample_grows_only_where_it_must(before, both):
    found = growth_until(Z * np.hypot(before, 1), 1.5, 0.95, before, 1.0)
    se = np.sqrt(before**2 / (found.factor if both else 1) + 1 / found.factor)
    assert found.both == both
    assert shown(1.5, se) == pytest.approx(POWER, abs=0.005)


def test_the_words_give_the_events_that_are_lacking():
    assert more_events(lead(1.0), 100).startswith("About 700 more events")  # (1.96 + 0.84)^2 - 1
    assert all("too small" in more_events(lead(each), 100) for each in (0.0, 1e-200, 0.1))
    assert more_events(Estimate(1.0), 100) == "Run it again on more events."

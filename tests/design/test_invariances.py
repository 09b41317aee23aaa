"""The whole report, limits included, under random small data and random options."""

import re
from functools import cache

import numpy as np
import polars as pl
import pytest
from trees import ORIGIN, differences

from scorecheck import InputError, evaluate

SEEDS = range(30)
# One choice from each line. Half of the draws take nothing from it.
CHOICES = (
    [{"weight": "w"}, {"prevalence": 0.05}, {"weight": "w", "prevalence": 0.2}],
    [{"cluster": "c"}],
    [{"threshold": [0.0, 0.3]}, {"threshold": 0.55}],
    [{"cost_fp": 0.1, "cost_fn": 1}, {"cost_per_alert": 2, "value": "v"}, {"recall_at_least": 0.6}],
    [{"top": 5}, {"top": 2, "per": "month", "time": "day"}],
    [{"every": "month", "time": "day"}, {"split": "2025-02-10", "time": "day"}],
    [{"method": "bootstrap", "resamples": 40}, {"method": "delong"}, {"round_digits": 2}],
    [{"bands": 3, "binning": "equal-count"}, {"proportion_method": "exact"}, {"clip": 0.01}],
    [{"label": "recorded", "unlabeled": "negative", "audit": "audit"}],
)


def draw(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([12, 30, 120]))
    y = rng.random(rows) < rng.choice([0.1, 0.4])
    y[:2] = True, False
    digits = rng.choice([1, 6])
    a, b = (np.round(1 / (1 + np.exp(1 - y - rng.normal(size=rows))), digits) for _ in "ab")
    audit = (a < 0.4) & (rng.random(rows) < 0.4)
    frame = pl.DataFrame(
        {
            "y": y,
            "recorded": np.where((a >= 0.4) | audit, y, np.nan),
            "audit": audit,
            "a": a,
            "b": b,
            "w": rng.choice([0.3, 1.0, 7.0], rows),
            "n": rng.integers(1, 4, rows),
            "c": rng.integers(rng.choice([2, 4, 20]), size=rows),
            "g": np.where(y & (rng.random() < 0.3), 0, rng.integers(2, size=rows)),
            "v": rng.integers(1, 99, rows),
            "day": np.datetime64("2025-01-01") + rng.integers(85, size=rows),
        }
    )
    options = {"label": "y", "score": ["a", "b"]}
    for choices in CHOICES:
        options |= choices[rng.integers(len(choices))] if rng.random() < 0.5 else {}
    return rng, frame, options


def report(frame, options, **more):
    """A refusal must be invariant too."""
    try:
        return evaluate(data=frame, **options, **more).to_dict()
    except InputError as error:
        return str(error)


def compare(found, wanted, ignore=ORIGIN):
    def without_places(node):
        """Words that point to a row depend on the order."""
        if isinstance(node, dict):
            return {key: without_places(each) for key, each in node.items()}
        if isinstance(node, list):
            return [without_places(each) for each in node]
        return node.split("the first at")[0] if isinstance(node, str) else node

    return differences(without_places(found), without_places(wanted), ignore=ignore, tolerance=1e-6)


@cache
def as_drawn(seed):
    return report(*draw(seed)[1:])


@pytest.mark.parametrize("seed", SEEDS)
def test_row_order_and_batch_size_change_nothing(seed):
    rng, frame, options = draw(seed)
    shuffled = frame[rng.permutation(len(frame))]
    found = report(shuffled, options, batch_rows=len(frame) // int(rng.integers(1, 4)))
    assert compare(found, as_drawn(seed)) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_counts_equal_repeated_rows(seed):
    _, frame, options = draw(seed + 1000)
    repeated = frame[np.repeat(np.arange(len(frame)), frame["n"])]
    found, wanted = report(frame, options, count="n"), report(repeated, options)
    # No worklist is drawn from counted rows, so none is planned or advised.
    for whole in (e for e in (found, wanted) if isinstance(e, dict)):  # or else a refusal
        for each in whole["findings"]:
            each["message"] = re.split(" Investigat| To settle it", each["message"])[0]
    assert compare(found, wanted, (*ORIGIN, "options", "worklist", "answers")) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_a_group_equals_its_rows_alone(seed):
    _, frame, options = draw(seed + 2000)
    # A prevalence is that of all rows, and groups have no periods.
    options = {k: v for k, v in options.items() if k not in ("prevalence", "every", "split")}
    for name, group in report(frame, options, by="g")["groups"]["g"].items():
        alone = report(frame.filter(pl.col("g") == int(name)), options)
        for each in group["scores"].values():
            del each["alerts"]  # which are at the thresholds of all rows
        assert compare(group, trimmed(alone, group)) == []


def trimmed(whole, like):
    """Without what groups go without: charts, and what describes the input."""
    if isinstance(whole, dict) and isinstance(like, dict):
        spared = {"optimism": None, "stopped_at": None}
        kept = {key: trimmed(whole.get(key), each) for key, each in like.items()} | spared
        if "net_benefit" in like:
            shown = [each["threshold"] for each in like["net_benefit"]]
            kept["net_benefit"] = [e for e in whole["net_benefit"] if e["threshold"] in shown]
        return {key: kept[key] for key in like}
    return whole


def test_the_draws_are_mostly_judged_and_not_refused():
    assert sum(isinstance(as_drawn(seed), dict) for seed in range(5)) >= 4

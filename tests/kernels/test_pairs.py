"""The compiled short cuts to the AUC, against a sort."""

import math

import numpy as np
import pytest
from kernels.test_locate import any_values

from scorecheck.kernels import pairs, screen, threads
from scorecheck.kernels.keys import as_bits
from scorecheck.kernels.locate import CellCounter, Locator
from scorecheck.kernels.switch import forced
from scorecheck.metrics import roc_auc_score

SHAPES = {
    "even": lambda u: u,
    "signed": lambda u: np.log(u / (1 - u)),
    "float32": lambda u: (u - 0.5).astype(np.float32),
    "ties": lambda u: u.round(2),
    "small ties": lambda u: u.round(4),
    "constant": lambda u: u * 0,
    "sorted": np.sort,
    "near zero": lambda u: u**40,
    "a few up to zero": lambda u: np.where(u < 0.1, (u - 0.09).round(2), u),
    "clumps": lambda u: np.round(u, 2) + u * 1e-13,
    "infinite": lambda u: np.where(u < 0.01, np.inf, np.where(u > 0.99, -np.inf, u)),
    "top integers": lambda u: 2**63 - 1 - (u**0.5 * 9000).astype(np.int64),
    "all integers": lambda u: any_values("u8", np.random.default_rng(0), len(u) - 6),
}


@pytest.fixture(autouse=True)
def small_cells_and_three_threads(monkeypatch):
    monkeypatch.setattr(pairs, "ROWS_PER_CUT", 2000)
    monkeypatch.setattr(threads, "ROWS_PER_THREAD", 5000)
    monkeypatch.setenv("SCORECHECK_THREADS", "3")


def by_sorting(event, scores):
    others = np.sort(scores[~event])
    return sum(int(others.searchsorted(scores[event], side).sum()) for side in ("left", "right"))


@pytest.mark.parametrize("shape", SHAPES)
def test_pairs_match_a_sort(shape):
    rng = np.random.default_rng(0)
    for rows in (7, 900, 40_001):
        for rate in (0.03, 0.5, 0.97):
            event, scores = rng.random(rows) < rate, SHAPES[shape](rng.random(rows))
            assert pairs.count_half_pairs(event, scores) == by_sorting(event, scores)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_sieve_matches_a_binary_search(shape):
    from scorecheck.kernels.compiled.lookup import write_keys

    rng = np.random.default_rng(1)
    scores, skip = SHAPES[shape](rng.random(40_003)), rng.random(40_003) < 0.1
    for size in (1, 40, 1900):
        cuts = np.unique(rng.choice(scores, size))
        write_keys(*as_bits(cuts), keys := np.empty(len(cuts), np.int64))
        with forced(compiled=False):
            cells = Locator(cuts).cells(scores[~skip])
        with forced(compiled=True):
            assert np.array_equal(Locator(cuts).cells(scores[~skip]), cells)
        found = CellCounter(keys, len(scores)).count(*as_bits(scores), skip, None)
        assert found.tolist() == np.bincount(cells, minlength=2 * len(cuts) + 1).tolist()


@pytest.mark.parametrize("rate", [0.001, 0.01, 0.5])
def test_a_large_auc_has_the_same_bits_on_both_paths(rate):
    rng = np.random.default_rng(2)
    y = (rng.random(330_000) < rate).astype(int)
    scores = np.exp(rng.normal(size=len(y)) + y)
    expected = by_sorting(y == 1, scores) / (2 * int(y.sum()) * int((y == 0).sum()))
    for compiled in (False, True):
        with forced(compiled=compiled):
            assert roc_auc_score(y, scores) == expected


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    ("label", "score"), [(2, 0.5), (-1, 0.5), (0.5, 0.5), (math.nan, 0.5), (1, math.nan)]
)
def test_the_screen_finds_one_fault_among_many_rows(label, score, compiled):
    labels = (np.arange(screen.FEWEST_ROWS + 3) % 2).astype(type(label))
    scores, event = np.full(len(labels), np.inf), np.empty(len(labels), bool)
    with forced(compiled=compiled):
        assert screen.mark_events(labels, scores, event) == labels.sum()
        assert (event == labels).all()
        for row in (0, 777, -1):
            faulty = labels.copy(), scores.copy()
            faulty[0][row], faulty[1][row] = label, score
            assert math.isnan(screen.mark_events(*faulty, event))

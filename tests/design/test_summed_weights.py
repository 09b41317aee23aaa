"""The last digits of a sum of weights decide nothing."""

import numpy as np
import pytest
from trees import ORIGIN, differences

from scorecheck import evaluate


def few_rows(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(4, 9))
    y = rng.random(rows) < 0.5
    y[:4] = 1, 1, 0, 0
    a, b = (rng.integers(1, 5, rows) / 5 for _ in "ab")
    w, n, c = rng.choice([0.3, 1, 7], rows), rng.integers(1, 4, rows), rng.integers(4, size=rows)
    return {"y": y, "a": a, "b": b, "w": w, "n": n, "c": c}


def counted_and_written_out(seed, **options):
    data = few_rows(seed)
    repeated = {name: np.repeat(each, data["n"]) for name, each in data.items()}
    options |= {"weight": "w", "cluster": "c", "prevalence": None if seed % 3 else 0.05}
    return (
        evaluate("y", ["a", "b"], data=data, count="n", **options),
        evaluate("y", ["a", "b"], data=repeated, **options),
    )


# In the later ones, both scores treat a whole class alike.
@pytest.mark.parametrize("seed", [*range(8), 26, 29, 66, 165, 355])
def test_a_few_counted_rows_give_the_report_of_those_rows_written_out(seed):
    found, wanted = (each.to_dict() for each in counted_and_written_out(seed, threshold=0.5))
    assert differences(found, wanted, ignore=(*ORIGIN, "options"), tolerance=1e-6) == []


@pytest.mark.parametrize(("seed", "measure"), [(72, "recall"), (216, "recall"), (367, "precision")])
def test_so_do_their_comparisons_at_a_threshold(seed, measure):
    found, wanted = (
        each.compare("b", "a", measure=measure, threshold=0.5).difference
        for each in counted_and_written_out(seed)
    )
    assert (found.low, found.high) == pytest.approx((wanted.low, wanted.high))


@pytest.mark.parametrize("weight", [0.1, 0.3, 0.7, 1.1])
@pytest.mark.parametrize("batch_rows", [2, 5, 100])
def test_equal_weights_give_the_bands_and_bounds_of_plain_rows(weight, batch_rows):
    p = np.repeat([0.2, 0.5, 0.8], 9)
    y = np.concatenate([np.arange(9) < events for events in (2, 0, 9)])

    def figures(unit, **options):
        found = evaluate(y, p, bands=[0, 0.3, 0.6, 1], **options).to_dict()
        found = found["scores"]["score"]["calibration"]
        bands = [
            [e["p_value"], e["chance_low"] / unit, e["chance_high"] / unit] for e in found["bands"]
        ]
        return np.array(bands), found["shown_within"]["everywhere"]

    bands, bound = figures(weight, weight=np.full(27, weight), batch_rows=batch_rows)
    assert bands == pytest.approx(figures(1)[0])
    assert bound is None  # a third without any event, or without any other row, bounds nothing


def test_a_sliver_of_an_event_bounds_no_factor():
    y, weight = np.arange(30) % 10 == 0, np.where(np.arange(30) % 10 == 0, 0.01, 1)
    found = evaluate(y, np.repeat([0.2, 0.5, 0.8], 10), weight=weight).to_dict()
    assert found["scores"]["score"]["calibration"]["shown_within"]["everywhere"] is None

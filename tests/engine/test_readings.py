"""How many times each kind of report reads the data."""

import os

import numpy as np
import pytest
from promises import released

from scorecheck import InputError, evaluate
from scorecheck.options import Options
from scorecheck.reduce.partitions import ByPeriod
from scorecheck.sources.memory import MemorySource

TIMED = released.TIMED
READINGS = {
    "default": ({"score": "new"}, 2),
    "given thresholds": ({"score": "new", "threshold": [0.05, 0.2]}, 2),
    "weights": ({"score": "new", "weight": "w"}, 2),
    "two scores": ({}, 3),
    "clusters": ({"score": "new", "cluster": "trader"}, 3),
    "groups": ({"score": "new", "by": "desk"}, 3),
    "budget": ({"score": "new", "top": 100}, 4),
    "costs": ({"score": "new", **released.COSTS}, 6),
    "periods": ({"score": "new", **TIMED}, 4),
    "everything": ({"cluster": "trader", "by": "desk", "top": 100, **TIMED, **released.COSTS}, 8),
}


@pytest.mark.parametrize(("options", "most"), READINGS.values(), ids=READINGS)
def test_a_report_shares_its_readings(options, most, monkeypatch):
    readings, fold = [], MemorySource.fold
    monkeypatch.setattr(MemorySource, "fold", lambda *given: readings.append(1) or fold(*given))
    released.evaluation(options).to_dict()
    assert 2 <= len(readings) <= most


def test_ten_years_of_days_are_within_the_default_limits():
    def days_in(count, **options):
        rows, time = np.arange(count), np.datetime64("2015-01-01") + np.arange(count)
        view = evaluate(rows % 2, rows, time=time, **options)._whole
        return len(view.dataset.planner.answer(view.parts(ByPeriod("day"))))

    assert days_in(3653) == 3653
    assert days_in(4001, max_groups=4001) == 4001
    with pytest.raises(InputError, match=r"more than 4,000 periods of one day.*--max-groups"):
        days_in(4001)
    assert days_in(11, max_groups=11, every="day") == 11
    two = {"time": ["2025-01-01", "2025-01-02"], "every": "day", "max_groups": 1}
    assert evaluate([0, 1], [0, 1], **two).auc().value == 1
    with pytest.raises(InputError, match="more than 10 periods"):
        days_in(11, max_groups=10, every="day")


def test_many_cores_hold_no_more_batches_than_the_memory_limit_allows(monkeypatch):
    monkeypatch.delenv("SCORECHECK_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    counts = [Options(memory_limit=each).thread_count for each in (0.01, 0.4, 4, 64)]
    assert counts == [2, 8, 9, 64]
    assert Options(threads=64).thread_count == 64

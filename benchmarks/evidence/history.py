"""False alarms and power of the comparison with the last good level, over a chain of runs."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from evidence.harness import Run, Table, percent
from evidence.over_time import Setting
from scorecheck.core.error_rate import Share
from scorecheck.design.intervals import critical_value
from scorecheck.questions.earlier.levels import Series

LEVEL = 0.95
_Z = critical_value(LEVEL)
_OF_HISTORY = ("worse-than-before", "threshold-failed")


def falls(values: np.ndarray) -> tuple[bool, bool]:
    """Whether the last of these estimates, whose standard error is 1, draws a warning with a
    history, and against the last run alone."""
    last, share = (values[-2] - values[-1]) / np.sqrt(2), Share(LEVEL)
    if len(values) == 2:
        return last > _Z, last > _Z
    series = Series(values[:, None] + [0, -_Z, _Z], np.ones(len(values)), np.negative)
    found = series.level(LEVEL)
    ours = found.fell and share.of("good level").rejects(found.p_value)
    return ours or last > critical_value(share.of("last run").strict_level), last > _Z


def _step(good: int, bad: int, size: float, mended: int = 0) -> np.ndarray:
    return np.repeat([0, -size, 0], [good, bad, mended])


PATHS = {
    "No change, run 3": np.zeros(3),
    "No change, run 10": np.zeros(10),
    "No change, run 50": np.zeros(50),
    "No change, run 500": np.zeros(500),
    "1 good run, then a fall of 4: its first run": _step(1, 1, 4),
    "The same, its second run": _step(1, 2, 4),
    "The same, its 50th run": _step(1, 50, 4),
    "10 good runs, then a fall of 3: its first run": _step(10, 1, 3),
    "The same, its second": _step(10, 2, 3),
    "The same, its 40th": _step(10, 40, 3),
    "10 good runs, then a fall of 1.5: its tenth run": _step(10, 10, 1.5),
    "A slide of 0.25 a run: run 12": -0.25 * np.arange(12),
    "The same, run 20": -0.25 * np.arange(20),
    "A slide of 0.05 a run: run 50": -0.05 * np.arange(50),
    "A fall of 6 for 5 runs, mended: the first run after": _step(10, 5, 6, 1),
    "A fall of 3 for 5 runs, mended: the first run after": _step(10, 5, 3, 1),
    "The same, the third run after": _step(10, 5, 3, 3),
    "The same, the 20th run after": _step(10, 5, 3, 20),
}


def one_measure(run: Run) -> Table:
    draws, rows = run.draws(2000), []
    for name, truth in PATHS.items():
        noise = run.rng(name).normal(size=(draws, len(truth)))
        rows.append([name, *map(percent, np.mean([falls(truth + e) for e in noise], axis=0))])
    for runs in (20, 50):
        name = f"No change in a window of 4 periods that moves by 1, run {runs}"
        noise = run.rng(name).normal(size=(draws, runs + 3))
        found = [falls(np.convolve(each, np.full(4, 0.5), "valid")) for each in noise]
        rows.append([name, *map(percent, np.mean(found, axis=0))])
    return Table(["The truth", "With a history", "Last run alone"], rows, draws)


def chance_alarms(run: Run) -> Table:
    draws, rng, lengths = run.draws(300), run.rng("chance alarms"), []
    for values in rng.normal(size=(draws, 60)):
        raised = [falls(values[:end])[0] for end in range(2, len(values) + 1)]
        lengths += [len(list(own)) for is_raised, own in groupby(raised) if is_raised]
    shares = (percent(np.mean(np.array(lengths) <= most)) for most in (1, 3, 10))
    headings = ["Chance alarms in 60 runs", "Last 1 run", "At most 3", "At most 10"]
    return Table(headings, [[f"{len(lengths) / draws:.2f}", *shares]], draws)


def whole_reports(run: Run) -> Table:
    """Each draw takes its earlier runs from a pool of results, since they are exchangeable."""
    draws, rows = run.draws(150), []
    for setting in (Setting("30 events", 30), Setting("300 events", 300)):
        rng = run.rng(setting.name, "history")

        def result(setting: Setting = setting, rng: np.random.Generator = rng, **more) -> dict:
            return setting.evaluate(setting.rows(rng), threshold=0.2, **more).to_dict()

        pool = [result() for _ in range(60)]
        for runs in (3, 50):
            seen = Counter[str]()
            for _ in range(draws):
                earlier = [pool[each] for each in rng.choice(len(pool), runs - 1, replace=False)]
                history = [each["history"][-1] for each in earlier]
                found = result(previous=earlier[-1] | {"history": history})
                seen.update(set(_warnings(found)))
                first = found["history"][-1] | {"options": history[0]["options"]}
                pool[rng.integers(len(pool))] = found | {"history": [first]}
            rates = (percent(seen[each] / draws) for each in (*_OF_HISTORY, "either"))
            rows.append([setting.name, runs, *rates])
    return Table(["Each run holds", "Run", *(f"`{e}`" for e in _OF_HISTORY), "Either"], rows, draws)


def _warnings(result: dict) -> Iterator[str]:
    for each in result["findings"]:
        if each["code"] in _OF_HISTORY and each["severity"] == "warning":
            yield from (each["code"], "either")


TABLES = (one_measure, chance_alarms, whole_reports)

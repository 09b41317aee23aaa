"""The AUC, its comparison and its gaps between groups under clusters, beside Student's interval."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.stats import t as student

import scorecheck
from evidence.harness import Figures, Table, percent
from evidence.worlds import World
from scorecheck.questions.groups.differences import differing_groups

WORLDS = {
    "10 clusters": World(clusters=10),
    "10 clusters that do not matter": World(clusters=10, matter=False),
    "The same, 2,000 events": World(2000, 10, matter=False, gain=0.06),
    "30 clusters": World(clusters=30),
    "30 clusters, five grades": World(clusters=30, graded=True),
    "30 clusters, sampled": World(clusters=30, weights="sampled"),
    "30 clusters, nearly the same model": World(clusters=30, own=0.3, gain=0.05),
    "30 clusters, 40 events": World(40, 30, gain=0.4),
    "30 clusters, AUC 0.93": World(clusters=30, shift=2.0),
    "30 clusters, both models blind in 8%": World(clusters=30, blind=("old", "new")),
    "The same, 1,000 events": World(1000, 30, blind=("old", "new"), gain=0.12),
    "30 clusters, the new model blind in 8%": World(clusters=30, blind=("new",), gain=0.4),
    "100 clusters": World(clusters=100),
    "300 clusters": World(clusters=300),
    "300 clusters, nearly the same model": World(clusters=300, own=0.3, gain=0.05),
}


def with_students(found, clusters):
    half_width = student.ppf(0.975, clusters - 1) * found.se
    return (found.value, found.low, found.high), (
        found.value,
        found.value - half_width,
        found.value + half_width,
    )


@cache
def figures(run, world, draws):
    """Ours and Student's, of the new model's AUC and of its gain."""
    rng, found = run.rng(world), []
    for _ in range(draws):
        sample = world.sample(rng)
        pair = sample.compare("new", "old").difference, sample.auc("new")
        found.append([with_students(each, world.clusters) for each in pair[::-1]])
    new, old = (world.population().auc(each).value for each in ("new", "old"))
    by_figure = np.moveaxis(found, 0, 2)
    return [
        [Figures.of(each, truth) for each in methods]
        for methods, truth in zip(by_figure, (new, new - old), strict=True)
    ]


def single(run):
    draws = run.draws(1000)
    rows = [
        [
            name,
            *(
                e
                for f in figures(run, w, draws)[0]
                for e in (percent(f.coverage), f"{f.width:.2f}")
            ),
        ]
        for name, w in WORLDS.items()
    ]
    return Table(["AUC", "Coverage", "Width", "Student's coverage", "Its width"], rows, draws)


def paired(run):
    draws, rows = run.draws(1000), []
    for name, world in WORLDS.items():
        both = figures(run, world, draws)[1]
        cells = [(percent(e.coverage), f"{e.width:.2f}", percent(e.power)) for e in both]
        rows.append([name, *cells[0], *cells[1]])
    headings = ["Gain in AUC", "Coverage", "Width", "Power"]
    return Table([*headings, "Student's coverage", "Its width", "Its power"], rows, draws)


def differs(rng, worlds):
    """Whether we, and Student's test with Bonferroni's correction, find a gap in the AUC."""
    parts = [each.rows(rng) for each in worlds]
    data = {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}
    data["group"] = np.repeat(np.arange(len(parts)), [len(each["event"]) for each in parts])
    data["cluster"] = data["cluster"] + 1000 * data["group"]
    data["new"] = 100 * data["new"] - 1  # no probability, so that only the AUC is tested
    sample = scorecheck.evaluate("event", "new", data=data, cluster="cluster", by="group")
    ours = bool(sample._answer(differing_groups(sample._view)))
    value, se = np.array([(e.auc().value, e.auc().se) for e in sample.groups().values()]).T
    count = len(value)
    gaps = value - (value.sum() - value) / (count - 1)
    errors = np.sqrt(se**2 + ((se**2).sum() - se**2) / (count - 1) ** 2)
    level = 1 - 0.025 / (count - (count == 2))
    return ours, (np.abs(gaps) > student.ppf(level, 2 * worlds[0].clusters - 2) * errors).any()


def groups(run):
    draws, rows = run.draws(500), []
    for count, clusters in ((2, 10), (2, 25), (2, 100), (5, 25)):
        good = World(150, clusters, shift=1.55)
        row = [count, clusters]
        for last in (good, replace(good, shift=1.0)):
            rng, worlds = run.rng(count, last), [good] * (count - 1) + [last]
            row += map(percent, np.mean([differs(rng, worlds) for _ in range(draws)], axis=0))
        rows.append(row)
    headings = ["Groups", "Clusters in each", "False alarms", "Student's", "Power", "Student's"]
    return Table(headings, rows, draws)


TABLES = (single, paired, groups)

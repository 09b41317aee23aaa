"""Every measure of the catalogue, alone and compared, under every design."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import ndtri

import scorecheck
from evidence.clusters import with_students
from evidence.harness import Figures, Table, percent
from evidence.worlds import THRESHOLD, World
from scorecheck.engine.planner import gather, gather_all
from scorecheck.measures.curves import sweep
from scorecheck.measures.measure import Subject, estimate
from scorecheck.measures.paired import paired
from scorecheck.questions.catalogue import MEASURES
from scorecheck.questions.ranking.curves import roc_band

DESIGNS = {
    "Independent": World(),
    "Sampled": World(weights="sampled"),
    "3% heavy": World(weights="heavy"),
    "10 clusters": World(clusters=10),
    "30": World(clusters=30),
    "300": World(clusters=300),
    "30, blind": World(clusters=30, blind=("old", "new")),
}
# The others are these on another scale, or are not the model's.
_LEFT_OUT = ("gini", "partial_auc_standardized", "specificity", "joint_intercept", "event_rate")
JUDGED = [each for key, each in MEASURES.items() if key not in _LEFT_OUT]
COSTS = {"cost_fp": 1, "cost_fn": 4}
NEW, OLD = Subject("new", THRESHOLD), Subject("old", THRESHOLD)
DRAWS = 250


@cache
def _values(whole):
    view = whole._view.with_options(**COSTS)
    asked = (estimate(view, measure, each) for measure in JUDGED for each in (NEW, OLD))
    return np.reshape([each.value for each in whole._answer(gather_all(asked))], (-1, 2))


def truths(world):
    """Of the new model, and of its gain. A cost is that of as many rows as a sample stands for."""
    found = []
    for measure, (new, old) in zip(JUDGED, _values(world.population()), strict=True):
        size = world.events / 200_000 * (2.47 if world.weights == "heavy" else 1)
        found.append(np.array([new, new - old]) * (size if measure.key == "cost" else 1))
    return np.array(found)


@cache
def figures(run, world):
    """Shape (measures, alone or compared, ours or Student's)."""
    rng, draws = run.rng(world), []
    for _ in range(run.draws(DRAWS)):
        sample = world.sample(rng, **COSTS)
        view = sample._view
        found = sample._answer(
            gather_all(gather(estimate(view, e, NEW), paired(view, e, NEW, OLD)) for e in JUDGED)
        )
        units = world.clusters or 10_000
        draws.append(
            [[with_students(e, units) for e in (one, two.difference)] for one, two in found]
        )
    by_figure, wanted = np.moveaxis(np.array(draws), 0, 3), truths(world)
    table = np.empty(by_figure.shape[:3], object)
    for index in np.ndindex(table.shape):
        # Where there is no interval, the report says why, and claims nothing.
        given = by_figure[index][np.isfinite(by_figure[index[:2]][0]).all(axis=1)]
        table[index] = Figures.of(given, wanted[index[:2]]) if len(given) > 1 else None
    return table


def _table(run, events, compared, cell):
    rows = []
    for position, measure in enumerate(JUDGED):
        cells = []
        for design in DESIGNS.values():
            worlds = [replace(design, events=events, graded=each) for each in (False, True)]
            found = [figures(run, each)[position, compared] for each in worlds]
            means = [
                np.mean([[e[i].coverage, e[i].width, e[i].power] for e in found], axis=0)
                for i in (0, 1)
                if all(each[i] for each in found)
            ]
            cells.append(cell(*means) if means else "none")
        rows.append([measure.title, *cells])
    return Table(["Measure", *DESIGNS], rows, 2 * run.draws(DRAWS))


def _alone(ours, students):
    return f"{percent(ours[0])} ({students[0]:.0%}), {ours[1]:.2f}"


def _compared(ours, students):
    return f"{_alone(ours, students)}, {ours[2]:.0%} ({students[2]:.0%})"


def alone_with_many_events(run):
    return _table(run, 200, 0, _alone)


def alone_with_few_events(run):
    return _table(run, 20, 0, _alone)


def compared_with_many_events(run):
    return _table(run, 200, 1, _compared)


def compared_with_few_events(run):
    return _table(run, 20, 1, _compared)


def _of_world(world, keys, gain=False):
    """Each figure's truth, and how to draw it with Student's interval."""
    measures = [MEASURES[each] for each in keys]

    def judged(sample):
        view = sample._view.with_options(**COSTS)
        found = sample._answer(gather_all(estimate(view, each, NEW) for each in measures))
        return found + ([sample.compare("new", "old").difference] if gain else [])

    truth = np.array([each.value for each in judged(world.population())])
    scale = world.events / 200_000 if keys == ["cost"] else 1
    units = world.clusters or 10_000
    return truth * scale, lambda rng: [with_students(e, units) for e in judged(world.sample(rng))]


def _of_audit(one_in, recall):
    """Every alert is kept, with 100 events and 600 others among them, and so few of the rest."""

    def draw(rng):
        events = ndtri(recall) + rng.standard_normal(rng.poisson(100 / recall))
        events = events[(events > 0) | (rng.random(len(events)) < 1 / one_in)]
        alerts, rest = rng.random(rng.poisson(600)), -rng.random(rng.poisson(26_000 / one_in)) * 4
        score = np.concatenate([events, alerts, rest])
        label, weight = np.arange(len(score)) < len(events), np.where(score > 0, 1, one_in)
        sample = scorecheck.evaluate(label, score, weight=weight, threads=1)
        return [with_students(sample.measure("recall", threshold=0), 10_000)]

    return [recall], draw


def _of_band(world, rates):
    whole = world.population()
    curve = sweep(whole._answer(whole._view.tally("new")))

    def draw(rng):
        sample = world.sample(rng)
        band = vars(sample._answer(roc_band(sample._view, "new")))
        at = band["false_positive_rate"].searchsorted(rates)
        points = zip(*(band[each][at] for each in ("recall", "low", "high")), strict=True)
        return [(each, (np.nan,) * 3) for each in points]

    return np.interp(rates, curve.false_positive_rate, curve.recall), draw


def _hard_cases():
    for events, graded in ((100, False), (200, True), (400, False)):
        world = World(events, weights="heavy", graded=graded)
        setting = f"3% heavy, {events} events{', five grades' if graded else ''}"
        yield (
            setting,
            ["Average precision", "Calibration slope"],
            _of_world(world, ["average_precision", "slope"]),
        )
    for events in (20, 100):
        yield (
            f"Sampled, {events} events",
            ["Total cost"],
            _of_world(World(events, weights="sampled"), ["cost"]),
        )
    for one_in, recall in ((20, 0.9), (100, 0.9), (100, 0.6)):
        yield (
            f"All alerts, and 1 in {one_in} of the rest",
            [f"Recall of {recall:.0%}"],
            _of_audit(one_in, recall),
        )
    names = ["ROC band at 80%", "ROC band at 95%"]
    yield "50 clusters, 100 events", names, _of_band(World(100, 50), [0.8, 0.95])
    for events in (100, 1000):
        world = World(events, 50, blind=("new",), gain=0.4)
        yield (
            f"50 clusters, blind in 8%, {events:,} events",
            ["AUC", "Gain in AUC"],
            _of_world(world, ["auc"], gain=True),
        )


def hard_cases(run):
    draws, rows = run.draws(1000), []
    for setting, names, (truth, draw) in _hard_cases():
        rng = run.rng(setting)
        by_figure = np.moveaxis([draw(rng) for _ in range(draws)], 0, 2)
        for name, methods, wanted in zip(names, by_figure, truth, strict=True):
            rows.append([setting, name, *(e for each in methods for e in _three(each, wanted))])
    headings = ["Coverage", "Width", "Power", "Student's coverage", "Its width", "Its power"]
    return Table(["Sample", "Measure", *headings], rows, draws)


def _three(draws, truth):
    """Power is that of ruling out a value three standard deviations to either side of the truth."""
    value, low, high = draws.T
    if np.isnan(value).all():
        return ["none"] * 3
    found, wrong = Figures.of(draws, truth), truth + 3 * value.std() * np.array([[-1], [1]])
    return (
        percent(found.coverage),
        f"{found.width:.2f}",
        f"{((wrong < low) | (wrong > high)).mean():.0%}",
    )


TABLES = (
    hard_cases,
    alone_with_many_events,
    alone_with_few_events,
    compared_with_many_events,
    compared_with_few_events,
)

"""Choosing a threshold: its optimism, the recall guarantee, and intervals of cost and benefit."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

import scorecheck
from evidence.harness import Figures, Table, percent
from scorecheck.questions.thresholds.choice import choose

EVENT_RATE = 0.02
COSTS = {"cost_fp": 1, "cost_fn": 20}
DESIGNS = ("independent", "weighted", "clustered")


@dataclass(frozen=True)
class World:
    """Normal scores, shifted for events, and given to scorecheck as true probabilities.

    Weighted: a fifth of the non-events, and half of the events that score below their median, are
    sampled. Clustered: each class comes in clusters of about 4 rows, correlated 0.5.
    """

    events: int
    auc: float
    design: str

    @property
    def shift(self):
        return np.sqrt(2) * ndtri(self.auc)

    @property
    def rows(self):
        return round(self.events / EVENT_RATE)

    def probability(self, normal):
        return expit(logit(EVENT_RATE) + self.shift * (normal - self.shift / 2))

    def rates(self, threshold):
        """The true recall and false positive rate."""
        if threshold is None:
            return 0.0, 0.0
        normal = (logit(threshold) - logit(EVENT_RATE)) / self.shift + self.shift / 2
        return ndtr(self.shift - normal), ndtr(-normal)

    def draw(self, rng, **options):
        noise = rng.normal(size=self.rows)
        event = rng.random(self.rows) < EVENT_RATE
        kept = np.ones(self.rows, bool)
        if self.design == "clustered":
            cluster = rng.integers(self.rows // 4, size=self.rows)
            event = (rng.random(self.rows // 4) < EVENT_RATE)[cluster]
            noise = (noise + rng.normal(size=self.rows // 4)[cluster]) / np.sqrt(2)
            options["cluster"] = cluster
        if self.design == "weighted":
            weight = np.where(event, np.where(noise < 0, 2.0, 1.0), 5.0)
            kept = rng.random(self.rows) < 1 / weight
            options["weight"] = weight[kept]
        score = self.probability(noise + self.shift * event)
        return scorecheck.evaluate(event[kept], score[kept], threads=1, **options)


def gain(world, rule, recall, fpr):
    """Youden's J, or minus the cost for each row."""
    if rule == "Youden's J":
        return recall - fpr
    return -COSTS["cost_fn"] * EVENT_RATE * (1 - recall) - COSTS["cost_fp"] * (1 - EVENT_RATE) * fpr


def optimism(world, rule, runs, rng):
    """Each run's apparent and corrected error.

    The error at the truly best threshold has mean zero, and is subtracted to cut the noise.
    """
    is_cost = rule == "cost"
    ideal = COSTS["cost_fp"] / sum(COSTS.values()) if is_cost else EVENT_RATE
    errors = []
    while len(errors) < runs:
        evaluation = world.draw(rng, seed=len(errors))
        fixed = evaluation.at_threshold(ideal)
        if not fixed.tp + fixed.fn:
            continue
        chosen = evaluation.choose_threshold(**(COSTS if is_cost else {}))
        estimates = chosen.optimism.apparent, chosen.optimism.corrected or chosen.optimism.apparent
        if is_cost:
            claimed = np.array([-each.cost / world.rows for each in estimates])
            seen = -(COSTS["cost_fp"] * fixed.fp + COSTS["cost_fn"] * fixed.fn) / world.rows
        else:
            claimed = np.array([each.youden for each in estimates])
            seen = fixed.recall.value - fixed.false_positive_rate.value
        luck = seen - gain(world, rule, *world.rates(ideal))
        errors.append(claimed - gain(world, rule, *world.rates(chosen.threshold)) - luck)
    return np.array(errors)


def coverage(world, runs, rng):
    """Whether each guarantee of 80% recall held, and how often the intervals of net benefit at 5%
    and 30% and of the cost at 5% cover the truth."""
    thresholds, held, covered = (0.05, 0.3), [], []
    recall, fpr = np.array([world.rates(each) for each in thresholds]).T
    odds = np.array(thresholds) / (1 - np.array(thresholds))
    benefit = EVENT_RATE * recall - (1 - EVENT_RATE) * fpr * odds
    cost = -gain(world, "cost", recall[0], fpr[0]) * world.rows
    for _ in range(runs):
        evaluation = world.draw(rng, **COSTS)
        curve = evaluation.net_benefit(thresholds)
        low, high = curve["model_low"].to_numpy(), curve["model_high"].to_numpy()
        found = evaluation.cost(thresholds[0])
        covered.append([*((low <= benefit) & (benefit <= high)), found.low <= cost <= found.high])
        if not (choice := chosen(evaluation, guarantee_recall=0.8)).reason:
            held.append(world.rates(choice.threshold)[0] >= 0.8)
    return held, np.mean(covered, axis=0)


def chosen(evaluation, **goal):
    """What choose_threshold would choose, without its cross-validation."""
    view = evaluation._view
    options = replace(view.options, cost_fp=None, cost_fn=None, **goal)
    return evaluation._answer(choose(replace(view, options=options), "score"))


def tuning(run):
    draws, rows = run.draws(300), []
    settings = [("independent", 0.75), *((design, 0.9) for design in DESIGNS)]
    for rule, (design, auc), events in product(("Youden's J", "cost"), settings, (20, 100)):
        errors = optimism(World(events, auc, design), rule, draws, run.rng(design, auc, events))
        (before, after), noise = errors.mean(axis=0), errors[:, 1].std() / np.sqrt(draws)
        left, removed = f"{after:+.4f} ± {noise:.4f}", f"{1 - abs(after) / before:.0%}"
        rows.append([rule, design, auc, events, f"{before:.4f}", left, removed])
    return Table(["Rule", "Rows", "AUC", "Events", "Optimism", "Left", "Removed"], rows, draws)


def recall_and_intervals(run):
    draws, rows = run.draws(1000), []
    for design, events in product(DESIGNS, (20, 100)):
        held, covered = coverage(World(events, 0.9, design), draws, run.rng(design, events))
        rows.append(
            [design, events, percent(len(held) / draws), among(held), *map(percent, covered)]
        )
    headings = ["Rows", "Events", "Guarantee given", "It then holds", "Net benefit at 5%", "At 30%"]
    return Table([*headings, "Cost"], rows, draws)


def among(held):
    return percent(np.mean(held)) if len(held) >= 100 else f"{sum(held)} of {len(held)}"


def value_coverage(events, skew, runs, rng):
    """An alert costs 20, and a miss loses a lognormal value of mean 1,000."""
    world, draws = World(events, 0.9, "independent"), []
    recall, fpr = world.rates(0.05)
    alerts = EVENT_RATE * recall + (1 - EVENT_RATE) * fpr
    truth = world.rows * (20 * alerts + 1000 * EVENT_RATE * (1 - recall))
    for _ in range(runs):
        value = 1000 * rng.lognormal(-(skew**2) / 2, skew, world.rows)
        found = world.draw(rng, value=value, cost_per_alert=20).cost(0.05)
        draws.append((found.value, found.low, found.high))
    found = Figures.of(draws, truth)
    return f"{percent(found.coverage)}, {found.width:.2f}"


def skewed_values(run):
    draws, spreads = run.draws(1000), (0.5, 1, 1.5, 2)
    rows = [
        [events, *(value_coverage(events, s, draws, run.rng(events, s)) for s in spreads)]
        for events in (20, 100)
    ]
    return Table(["Events", *(f"Spread {each}" for each in spreads)], rows, draws)


TABLES = (tuning, recall_and_intervals, skewed_values)

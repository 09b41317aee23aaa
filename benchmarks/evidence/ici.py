"""How the interval of the integrated calibration index covers."""

from itertools import product

import numpy as np
from scipy.special import expit

import scorecheck
from evidence.harness import Figures, Table, percent

# The true log-odds, from the predicted ones.
TRUTHS = {
    "true": lambda x: x,
    "odds 1.3 times": lambda x: x + np.log(1.3),
    "odds halved": lambda x: x - np.log(2),
    "slope 0.6": lambda x: -3 + 0.6 * (x + 3),
}
DESIGNS = {"plain": 6000, "small": 600, "few values": 2000, "30 clusters": 4000, "weights": 6000}


def log_odds(rng, rows, design):
    drawn = rng.normal(-3.5, 1.1, rows)
    return drawn.round() if design == "few values" else drawn


def draw(rng, design, truth):
    predicted = log_odds(rng, DESIGNS[design], design)
    risk, cluster = expit(truth(predicted)), None
    if design == "30 clusters":
        cluster = np.arange(len(risk)) % 30
        risk = risk * rng.gamma(5, 0.2, 30)[cluster]
    event = rng.random(len(risk)) < risk
    if design != "weights":
        return scorecheck.evaluate(event, expit(predicted), cluster=cluster)
    kept = event | (rng.random(len(risk)) < 0.1)
    weight = np.where(event, 1, 10)[kept]
    return scorecheck.evaluate(event[kept], expit(predicted[kept]), weight=weight)


def coverage(run):
    draws, rows = run.draws(300), []
    for design, name in product(DESIGNS, TRUTHS):
        rng, truth = run.rng("ici", design, name), TRUTHS[name]
        population = log_odds(rng, 1_000_000, design)
        true_ici = np.abs(expit(truth(population)) - expit(population)).mean()
        found = [draw(rng, design, truth).measure("ici") for _ in range(draws)]
        ours = Figures.of([(each.value, each.low, each.high) for each in found], true_ici)
        values = np.array([each.value for each in found])
        wald = np.mean(np.abs(values - true_ici) <= 1.96 * values.std())
        figures = percent(ours.coverage), f"{ours.width:.2f}", percent(ours.power), percent(wald)
        rows.append([design, name, *figures])
    return Table(["Design", "Truth", "Covers", "Width", "Above 0", "Wald covers"], rows, draws)


TABLES = (coverage,)

"""How often a whole report warns of a sound model, and how often of a planted fault."""

from dataclasses import dataclass, replace
from unittest.mock import patch

import numpy as np
from scipy.special import expit

import scorecheck
from evidence.harness import Table, percent
from scorecheck.core.error_rate import within_chance
from scorecheck.report import findings

ASKED = {
    "by": ["channel", "region", "product"],
    "slices": ["amount", "age", "device"],
    "time": "day",
    "every": "month",
    "cost_fp": 1,
    "cost_fn": 20,
}


@dataclass(frozen=True)
class Setting:
    """True probabilities for a year of rows, of which 3% are events. One channel is riskier, and
    the model knows it."""

    name: str
    events: int = 600
    models: int = 1
    weighted: bool = False  # one non-event in five is kept
    clusters: int = 0
    graded: bool = False
    reference: bool = False

    def rows(self, rng, fault=None):
        size = round(self.events / 0.03)
        rows = {
            "channel": rng.integers(2, size=size),
            "region": rng.integers(4, size=size),
            "product": rng.integers(6, size=size),
            "device": rng.integers(3, size=size),
            "amount": rng.lognormal(size=size),
            "age": rng.integers(18, 80, size=size),
            "day": np.datetime64("2025-01-01") + rng.integers(365, size=size),
            "cluster": rng.integers(self.clusters or 1, size=size),
        }
        signal, unknown = rng.normal(size=size), 1.0
        if self.clusters:
            shared, own = rng.normal(size=(2, self.clusters))[:, rows["cluster"]]
            signal, unknown = 0.96 * signal + 0.28 * shared, np.exp(0.3 * own - 0.045)
        odds = -4.45 + 0.4 * rows["channel"] + 1.3 * signal
        blind, factor = FAULTS[fault][1](rows) if fault else (0, 1)
        rows["event"] = rng.random(size) < expit(odds) * unknown * factor
        odds = np.where(rng.random(size) < blind, rng.permutation(odds), odds)
        rows["grade"] = np.digitize(odds, np.arange(-6, -1, 0.7))
        rows["model 1"] = expit(odds)
        for each in range(2, self.models + 1):  # these see a noisy copy, and allow for that
            seen = 0.9 * signal + np.sqrt(0.19) * rng.normal(size=size)
            rows[f"model {each}"] = expit(-4.31 + 0.4 * rows["channel"] + 1.14 * seen)
        rows["weight"] = np.where(rows["event"] | (not self.weighted), 1.0, 5.0)
        kept = rng.random(size) * rows["weight"] < 1
        return {name: each[kept] for name, each in rows.items()}

    def summary(self, rng, fault=None):
        used = {"weight": self.weighted, "cluster": self.clusters, "grade": self.graded}
        options = ASKED | {name: name for name, each in used.items() if each}
        rows, models = self.rows(rng, fault), [f"model {e + 1}" for e in range(self.models)]
        if self.reference:
            options["reference"] = self.rows(rng)
        return scorecheck.evaluate("event", models, data=rows, threads=1, **options)._summary


def _late(rows):
    return rows["day"] >= np.datetime64("2025-07-01")


def _in_the_slice(rows):
    return (rows["device"] == 1) & (rows["age"] >= 50)


# The findings that show each fault, and its share of scores that are shuffled and factor of risk.
FAULTS = {
    "A region is partly blind": (
        {"group-differs", "group-gap"},
        lambda rows: (0.27 * (rows["region"] == 1), 1),
    ),
    "A region has more events": (
        {"group-differs", "group-gap"},
        lambda rows: (0, 1 + 0.33 * (rows["region"] == 1)),
    ),
    "Ranking falls in July": ({"drift"}, lambda rows: (0.14 * _late(rows), 1)),
    "A slice is partly blind": ({"weak-slice"}, lambda rows: (0.65 * _in_the_slice(rows), 1)),
    "All rows have more events": ({"miscalibrated"}, lambda _: (0, 1.36)),
}
PLAIN = Setting("600 events")
SETTINGS = [
    PLAIN,
    replace(PLAIN, name="100 events", events=100),
    replace(PLAIN, name="3 scores", models=3),
    replace(PLAIN, name="Weights", weighted=True),
    replace(PLAIN, name="100 clusters", clusters=100),
    replace(PLAIN, name="Grades", graded=True),
    replace(PLAIN, name="A reference", reference=True),
]


def drawn(run, setting, fault, draw):
    """The searches that one report made, and the least p-value behind each code that could warn.
    It is 0 for a warning that is no search's."""
    summary = setting.summary(run.rng("reports", setting.name, fault, draw), fault)
    with patch.object(findings, "_sifted", lambda _, found: found):
        found = [each for each in findings.find_all(summary) if each.severity != "note"]
    found.sort(key=lambda each: -(each.p_value or 0))
    return findings._searches(summary), {each.code: each.p_value or 0 for each in found}


def _warned(run, draws, setting, fault=None):
    """The codes of each report's warnings; and the same if each search had the whole error rate."""
    shared, alone = [], []
    for made, least in (drawn(run, setting, fault, each) for each in range(draws)):
        limits = within_chance(0.95, made, least)
        shared.append({code for code, p_value in least.items() if p_value < limits.get(code, 1)})
        alone.append(set(least))
    return shared, alone


def false_warnings(run):
    draws = run.draws(200)
    rates = {
        each.name: [np.mean(list(map(bool, e))) for e in _warned(run, draws, each)]
        for each in SETTINGS
    }
    rates["Mean of these"] = np.mean(list(rates.values()), axis=0)
    rows = [[name, *map(percent, each)] for name, each in rates.items()]
    return Table(["A sound model with", "Any warning", "Each search alone"], rows, draws)


def power(run):
    draws, rows = run.draws(100), []
    for fault, (codes, _) in FAULTS.items():
        found = _warned(run, draws, PLAIN, fault)
        rows.append([fault, *(percent(np.mean([bool(codes & e) for e in own])) for own in found)])
    return Table(["Fault", "Its warning", "Each search alone"], rows, draws)


TABLES = (false_warnings, power)

"""Coverage, width and false alarms at a horizon, with half of the rows censored."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import brentq

import scorecheck
from evidence.harness import Figures, Run, Table, percent
from scorecheck.measures.catalogue import EVENT_RATE
from scorecheck.measures.measure import Subject
from scorecheck.questions.calibration.survey import judge

POPULATION = 2_000_000
_WAYS = {
    "One score": (("new",), "by-score"),
    "Two scores": (("old", "new"), "by-score"),
    "Pooled": (("old", "new"), "pooled"),
}


@dataclass(frozen=True)
class Setting:
    """Constant hazards, and a horizon of 1. ``old`` is the true risk seen through noise."""

    name: str
    rows: int
    hazard: float
    competing: float = 0.0
    staggered: bool = False  # rows enter evenly, where otherwise they leave at a constant rate
    clusters: int = 0
    weighted: bool = False  # one in three of the rows below the median risk is kept
    grades: float = 0  # the log hazard is rounded to this, and times to twelfths
    sooner: float = 1.0  # censoring grows by this factor with each standard deviation of the score

    def draw(self, rng: np.random.Generator, count: int, leaving: float) -> dict[str, np.ndarray]:
        signal, cluster = rng.normal(size=count), np.arange(count) * self.clusters // self.rows
        frailty = np.ones(count)
        if self.clusters:
            signal = 0.9 * signal + np.sqrt(0.19) * rng.normal(size=cluster[-1] + 1)[cluster]
            frailty = rng.gamma(10, 0.1, cluster[-1] + 1)[cluster]
        if self.grades:
            signal = np.round(signal / self.grades) * self.grades
        event = rng.exponential(size=count) / (self.hazard * np.exp(signal) * frailty)
        other = rng.exponential(size=count) / (self.competing or 1e-12)
        left = (rng.random(count) if self.staggered else rng.exponential(size=count)) / leaving
        left /= self.sooner**signal
        if self.grades:
            event, other, left = (np.ceil(each * 12) / 12 for each in (event, other, left))
        time = np.minimum.reduce([event, other, left])
        return {
            "status": np.select([event == time, other == time], [1, 2]),
            "time": time,
            "new": self.risk(signal),
            "old": self.risk(0.8 * signal + 0.4 * rng.normal(size=count)),
            "cluster": cluster,
            "weight": np.where(self.weighted & (signal < 0), 3.0, 1.0),
        }

    def risk(self, signal: np.ndarray) -> np.ndarray:
        hazard = self.hazard * np.exp(signal)
        total = hazard + self.competing
        # A cluster's frailty is gamma, so the true risk over all clusters has a closed form.
        ended = 1 - (1 + total / 10) ** -10 if self.clusters else -np.expm1(-total)
        return np.minimum(hazard / total * ended, 1 - 1e-9)

    def evaluate(
        self, rng: np.random.Generator, scores: Sequence[str] = ("old", "new"), **options: str
    ) -> scorecheck.Evaluation:
        rows = self.draw(rng, self.rows, _leaving(self))
        kept = rng.random(self.rows) * rows["weight"] < 1
        design = {"cluster": self.clusters, "weight": self.weighted}
        return scorecheck.evaluate(
            "status",
            scores,
            data={name: each[kept] for name, each in rows.items()},
            follow_up="time",
            horizon=1,
            competing=2,
            threads=1,
            **options,
            **{name: name for name, used in design.items() if used},
        )


SETTINGS = [
    Setting("500 rows, risk 35%", 500, 0.35),
    Setting("500 rows, risk 65%", 500, 1.2),
    Setting("1,000 rows, risk 5%", 1000, 0.032),
    Setting("5,000 rows, risk 10%, staggered entry", 5000, 0.07, staggered=True),
    Setting("1,000 rows, risk 15%, competing", 1000, 0.14, competing=0.5),
    Setting("1,000 rows, 7 grades, monthly", 1000, 0.14, grades=1),
    Setting("1,500 rows, weighted", 1500, 0.14, weighted=True),
    Setting("1,500 rows, 50 clusters", 1500, 0.14, clusters=50),
]
_COMMON, _RARE = SETTINGS[0], Setting("2,000 rows, risk 10%", 2000, 0.07)
UNEVEN = [
    *(replace(each, sooner=factor) for each in (_COMMON, _RARE) for factor in (1, 1.3, 1.65)),
    replace(_RARE, name="20,000 rows, risk 10%", rows=20_000, sooner=1.65),
    Setting("150 rows, risk 35%", 150, 0.35, sooner=1.65),
    *(replace(each, sooner=1.65) for each in SETTINGS[4:]),
]


@cache
def _leaving(setting: Setting) -> float:
    """The rate at which half of the rows are censored before the horizon."""

    def excess(rate: float) -> float:
        rows = setting.draw(np.random.default_rng(0), 100_000, rate)
        return ((rows["status"] == 0) & (rows["time"] < 1)).mean() - 0.5

    return brentq(excess, 0.1, 5, xtol=1e-3)


def _estimates(found: scorecheck.Evaluation, cut: float, top: int) -> dict:
    at = found.at_threshold(cut, score="new")
    return {
        "Risk": found._answer(EVENT_RATE.interval(found._view, Subject("new"))),
        "AUC": found.auc("new"),
        "AUC difference": found.compare("new", "old").difference,
        "Average precision": found.average_precision("new"),
        "Observed / expected": found.observed_over_expected("new"),
        "Slope": found.calibration_slope("new"),
        "Brier score": found.brier("new"),
        "Recall": at.recall,
        "Precision": at.precision,
        "False positive rate": at.false_positive_rate,
        "Net benefit": found.measure("net_benefit", score="new", threshold=cut),
        "Precision of the top 5%": found.at_budget(top, score="new").precision,
    }


def _population(run: Run, setting: Setting) -> tuple[scorecheck.Evaluation, float]:
    """Rows that nobody left, and the threshold that flags a fifth of them."""
    rows = setting.draw(run.rng(setting.name, "truth"), POPULATION, 1e-12)
    label = (rows["status"] == 1) & (rows["time"] <= 1)
    complete = scorecheck.evaluate(label, {name: rows[name] for name in ("old", "new")})
    return complete, float(np.quantile(rows["new"], 0.8, method="lower"))


@cache
def _study(run: Run, setting: Setting) -> tuple[dict[str, Figures], float]:
    """Each measure's figures, and how often the true risks were found to depart."""
    complete, cut = _population(run, setting)
    truth = _estimates(complete, cut, POPULATION // 20)
    rng, seen, departed = run.rng(setting.name), defaultdict(list), []
    for _ in range(run.draws(300)):
        found = setting.evaluate(rng)
        for name, each in _estimates(found, cut, setting.rows // 20).items():
            seen[name].append((each.value, each.low, each.high))
        departed.append(bool(found._answer(judge(found._view, "new")).departures))
    return {name: Figures.of(seen[name], truth[name].value) for name in truth}, np.mean(departed)


def _table(run: Run, measures: slice) -> Table:
    found = {each.name: list(_study(run, each)[0].items())[measures] for each in SETTINGS}
    rows = [
        [name, *(f"{percent(e.coverage)}, {e.width:.2f}" for _, e in figures)]
        for name, figures in found.items()
    ]
    return Table(["", *(name for name, _ in found[SETTINGS[0].name])], rows, run.draws(300))


def ranking(run: Run) -> Table:
    return _table(run, slice(4))


def calibration(run: Run) -> Table:
    table = _table(run, slice(4, 7))
    rows = [[*row, percent(_study(run, e)[1])] for row, e in zip(table.rows, SETTINGS, strict=True)]
    return Table([*table.headings, "A departure is found"], rows, table.draws)


def decisions(run: Run) -> Table:
    return _table(run, slice(7, None))


@cache
def _beside_pooled(run: Run, setting: Setting) -> dict[tuple[str, str], tuple[Figures, float]]:
    """With the mean width, by measure and way of weighting, on the same draws. Observed over
    expected is that of a model whose risks are too low by a factor of 1.2, less 1."""
    complete, _ = _population(run, setting)
    truth = {"auc": complete.auc("new").value, "ratio": 0.2}
    truth["difference"] = truth["auc"] - complete.auc("old").value
    seen = defaultdict(list)
    for seed in run.rng(setting.name, setting.sooner).integers(2**63, size=run.draws(300)):
        for way, (scores, censoring) in _WAYS.items():
            found = setting.evaluate(np.random.default_rng(seed), scores, censoring=censoring)
            auc, ratio = found.auc("new"), found.observed_over_expected("new")
            seen["auc", way].append((auc.value, auc.low, auc.high))
            seen["ratio", way].append([1.2 * e - 1 for e in (ratio.value, ratio.low, ratio.high)])
            if len(scores) > 1:
                gap = found.compare("new", "old").difference
                seen["difference", way].append((gap.value, gap.low, gap.high))
    return {
        key: (Figures.of(each, truth[key[0]]), np.nanmean(np.array(each) @ [0, -1, 1]))
        for key, each in seen.items()
    }


def _uneven(run: Run, measure: str, *, power: bool) -> Table:
    ways = [way for name, way in _beside_pooled(run, UNEVEN[0]) if name == measure]
    rows = []
    for setting in UNEVEN:
        found = [_beside_pooled(run, setting)[measure, way] for way in ways]
        cells = [
            [percent(e.coverage), f"{width:.3f}", *([percent(e.power)] if power else [])]
            for e, width in found
        ]
        rows.append([setting.name, setting.sooner, *map(", ".join, cells)])
    return Table(["", "Censoring grows by", *ways], rows, run.draws(300))


def uneven_ratio(run: Run) -> Table:
    return _uneven(run, "ratio", power=True)


def uneven_auc(run: Run) -> Table:
    return _uneven(run, "auc", power=False)


def uneven_difference(run: Run) -> Table:
    return _uneven(run, "difference", power=True)


TABLES = (uneven_ratio, uneven_auc, uneven_difference, ranking, calibration, decisions)

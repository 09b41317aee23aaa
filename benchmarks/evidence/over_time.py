"""False alarms and power of the verdicts over time, beside the textbook's tests."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.special import expit, logit, ndtri

import scorecheck
from evidence.harness import Run, Table, percent
from scorecheck.engine.planner import gather
from scorecheck.questions.periods.drift import calibration_drift, ranking_drift
from scorecheck.questions.periods.maturity import all_periods
from scorecheck.questions.periods.score_drift import compare_scores
from scorecheck.questions.periods.split import sides, threshold_checks

RATE, AUC = 0.1, 0.85
MONTHS = np.arange(12)
STEADY = np.full(12, AUC)
SLIDE = np.linspace(0.88, 0.78, 12)
STEP = AUC - 0.08 * (MONTHS >= 6)
BAD_MONTH = AUC - 0.08 * (MONTHS == 8)
JULY = "2025-07-01"


@dataclass(frozen=True)
class Setting:
    """A simulated year. Clusters recur all year, and differ in their event rates and scores."""

    name: str
    events: int
    clusters: int = 0
    weighted: bool = False  # one non-event in five is kept
    steps: float = 0  # the signal is rounded to this many standard deviations
    floor: float = -np.inf  # and all below this is one value

    def rows(self, rng: np.random.Generator, auc=STEADY, shift=0.0) -> dict[str, np.ndarray]:
        """``auc`` and ``shift``, which moves the signal of both classes, are by month."""
        count = round(self.events / RATE)
        month, noise, rate = rng.integers(12, size=count), rng.normal(size=count), RATE
        cluster = rng.integers(self.clusters or 1, size=count)
        if self.clusters:
            rate = RATE * np.exp(rng.normal(-0.08, 0.4, self.clusters))[cluster]
            noise = 0.95 * noise + np.sqrt(1 - 0.95**2) * rng.normal(size=self.clusters)[cluster]
        event, gap = rng.random(count) < rate, np.sqrt(2) * ndtri(AUC)
        signal = noise + event * np.sqrt(2) * ndtri(auc)[month] + (shift + 0 * MONTHS)[month]
        if self.steps:
            signal = np.round(signal / self.steps) * self.steps
        rows = {
            "event": event,
            "score": expit(logit(RATE) + gap * np.maximum(signal, self.floor) - gap**2 / 2),
            "month": month,
            "day": (np.datetime64("2025-01") + month).astype("datetime64[D]"),
            "cluster": cluster,
            "weight": np.where(event | (not self.weighted), 1.0, 5.0),
        }
        kept = rng.random(count) * rows["weight"] < 1
        return {name: column[kept] for name, column in rows.items()}

    def evaluate(self, rows: dict[str, np.ndarray], **options) -> scorecheck.Evaluation:
        design = {"cluster": self.clusters, "weight": self.weighted}
        options |= {name: name for name, used in design.items() if used}
        return scorecheck.evaluate("event", "score", data=rows, threads=1, **options)

    def rates(self, run: Run, draws: int, draw: Callable, *case: object) -> Counter:
        """The share of draws in which each name that ``draw(rng)`` yields came up."""
        rng = run.rng(self.name, *case)
        seen = Counter(name for _ in range(draws) for name in set(draw(rng)))
        return Counter({name: count / draws for name, count in seen.items()})


PLAIN = Setting("300 events", 300)
MANY = Setting("3,600 events", 3600)
WEIGHTED = Setting("300 events, weighted", 300, weighted=True)
GRADED = Setting("300 events, about 8 grades", 300, steps=1)
CLUSTERED = [Setting(f"600 events, {each} clusters", 600, each) for each in (10, 30, 300)]
SETTINGS = [Setting("60 events", 60), PLAIN, MANY, WEIGHTED, GRADED, *CLUSTERED]


def pair(rates: Counter) -> str:
    return f"{percent(rates['ours'])} ({percent(rates['standard'])})"


def trend_falls(rows: dict[str, np.ndarray], clustered: bool) -> bool:
    """A one-sided test at 5% of the slope of the monthly AUCs, with a sandwich variance."""
    event, month = rows["event"], rows["month"]
    placement, counts = np.zeros(len(event)), np.zeros((2, 12))
    for each in MONTHS:
        members = [np.flatnonzero((month == each) & (event == side)) for side in (0, 1)]
        counts[:, each] = list(map(len, members))
        for side in (0, 1) if counts[:, each].all() else ():
            own, others = rows["score"][members[side]], np.sort(rows["score"][members[1 - side]])
            below = (others.searchsorted(own) + others.searchsorted(own, "right")) / 2 / len(others)
            placement[members[side]] = below if side else 1 - below
    events = counts[1] * counts.all(axis=0)
    areas = np.bincount(month, placement * event, 12) / np.maximum(events, 1)
    contrast = events * (MONTHS - np.average(MONTHS, weights=events))
    parts = (placement - np.average(areas, weights=events)) * contrast[month]
    parts /= counts[event * 1, month]
    units = np.bincount(rows["cluster"], parts) if clustered else parts
    error = np.sqrt(np.square(units).sum() * len(units) / (len(units) - 1))
    return bool(contrast @ areas < stats.t.ppf(0.05, len(units) - 1) * error)


def _drift(run: Run, draws: int, setting: Setting, shape: str) -> Counter:
    auc = {"none": STEADY, "slide": SLIDE, "step": STEP, "month": BAD_MONTH}[shape]

    def draw(rng: np.random.Generator) -> Iterator[str]:
        rows = setting.rows(rng, auc)
        evaluation = setting.evaluate(rows, time="day", every="month")
        parts = evaluation._answer(all_periods(evaluation._view))
        plans = [ranking_drift, calibration_drift] if shape == "none" else [ranking_drift]
        found = evaluation._answer(gather(*(each(parts, "score") for each in plans)))
        wanted = ("fell", "rose") if shape == "none" else ("fell",)
        if any(each.verdict in wanted for each in found):
            yield from ("ours", "steady" if found[0].steady else "dated")
        if trend_falls(rows, bool(setting.clusters)):
            yield "standard"

    return setting.rates(run, draws, draw, shape, draws)


def drift(run: Run) -> Table:
    draws, shapes = run.draws(200), ("none", "slide", "step")
    rows = [[e.name, *(pair(_drift(run, draws, e, shape)) for shape in shapes)] for e in SETTINGS]
    headings = ["A year of", "No change", "Slide", "Step in July"]
    return Table(headings, rows, draws)


def closer(run: Run) -> Table:
    """The figures that decide how the error rate is shared, with more draws."""
    cases = [
        ("Slide", PLAIN, "slide", 2000),
        ("No change", MANY, "none", 1000),
        ("One bad month", MANY, "month", 100),
    ]
    rows = []
    for name, setting, shape, draws in cases:
        found = _drift(run, run.draws(draws), setting, shape)
        figures = (percent(found[each]) for each in ("ours", "steady", "standard"))
        rows.append([f"{name}, {setting.name}", f"{run.draws(draws):,}", *figures])
    headings = ["", "Draws", "`drift` fires", "with `steady` for the AUC", "Trend test"]
    return Table(headings, rows, run.draws(1000))


def chi_square_moves(rows: dict[str, np.ndarray]) -> bool:
    """Pearson's test at 5% in the earlier half's tenths, as if the rows were independent."""
    later = rows["month"] >= 6
    edges = np.unique(np.quantile(rows["score"][~later], np.arange(1, 10) / 10, method="higher"))
    band = edges.searchsorted(rows["score"], "right")
    table = np.array([np.bincount(band[each], minlength=10) for each in (~later, later)])
    return bool(stats.chi2_contingency(table[:, table.any(axis=0)]).pvalue < 0.05)


def psi(run: Run) -> Table:
    draws = run.draws(300)
    settings = [
        Setting("200 rows", 40),
        Setting("2,000 rows", 400),
        Setting("2,000 rows before sampling, weighted", 400, weighted=True),
        Setting("2,000 rows, about 8 grades", 400, steps=1),
        Setting("200 rows, about 25 values", 40, steps=0.25),
        Setting("2,000 rows, about 35 values", 400, steps=0.2),
        Setting("2,000 rows, 90% at the lowest value", 400, floor=1.6),
        *(Setting(f"2,000 rows, {each} clusters", 400, each) for each in (10, 30, 300)),
    ]

    def rates(setting: Setting, errors: float) -> Counter:
        def draw(rng: np.random.Generator) -> Iterator[str]:
            rows = setting.rows(rng, shift=errors * np.sqrt(0.4 / setting.events) * (MONTHS >= 6))
            evaluation = setting.evaluate(rows, time="day", split=JULY)
            before, after = evaluation._answer(sides(evaluation._view))
            found = evaluation._answer(compare_scores(before, {"": after}, "score"))[1][""]
            yield from ["ours"] * (found.p_value < 0.05) + ["over"] * (found.value > found.chance)
            yield from ["standard"] * chi_square_moves(rows)

        return setting.rates(run, draws, draw, errors)

    rows = []
    for setting in settings:
        quiet = rates(setting, 0)
        rows.append([setting.name, pair(quiet), percent(quiet["over"]), pair(rates(setting, 4))])
    return Table(
        ["Each side has", "No move", "No move, PSI above `chance`", "A shift"], rows, draws
    )


RULES = {
    "`--threshold 0.2`": {"threshold": 0.2},
    "costs of 1 and 5": {"cost_fp": 1, "cost_fn": 5},
    "`--recall-at-least 0.7`": {"recall_at_least": 0.7},
    "`--precision-at-least 0.4`": {"precision_at_least": 0.4},
    "`--top 400`": {"top": 400},
}


def recall_falls(rows: dict[str, np.ndarray], threshold: float | None) -> bool:
    """A one-sided test at 5% of two proportions, as if the events were independent."""
    caught, later = rows["score"][rows["event"]] >= threshold, rows["month"][rows["event"]] >= 6
    error = np.sqrt(caught.var() * (1 / later.sum() + 1 / (~later).sum()))
    return bool(caught[later].mean() - caught[~later].mean() < -1.645 * error)


def split(run: Run) -> Table:
    draws, middling = run.draws(200), Setting("600 events", 600)
    given, priced, *others = RULES
    cases = [(middling, each) for each in RULES]
    cases += [(Setting("100 events", 100), priced), (MANY, priced), (MANY, others[0])]
    cases += [(WEIGHTED, priced), (GRADED, priced), *((each, given) for each in CLUSTERED)]

    def rates(setting: Setting, rule: str, auc: np.ndarray) -> Counter:
        def draw(rng: np.random.Generator) -> Iterator[str]:
            rows = setting.rows(rng, auc)
            evaluation = setting.evaluate(rows, time="day", split=JULY, **RULES[rule])
            before, after = evaluation._answer(sides(evaluation._view))
            checked = evaluation._answer(threshold_checks(before, after, "score"))
            found = checked.checks
            yield checked.verdict
            yield from ["ours"] * any(e.verdict == "failed" and e.worsened for e in found)
            if found and found[0].threshold is not None:
                yield from ["standard"] * recall_falls(rows, found[0].threshold)

        return setting.rates(run, draws, draw, rule, auc[-1])

    rows = []
    for setting, rule in cases:
        quiet, fallen = (rates(setting, rule, each) for each in (STEADY, STEP))
        warned = [percent(e["ours"]) if "top" in rule else pair(e) for e in (quiet, fallen)]
        stable = (percent(quiet[each]) for each in ("failed", "held"))
        rows.append([setting.name, rule, warned[0], *stable, warned[1], percent(fallen["held"])])
    headings = ["No change: warning", "`failed`", "`held`", "Step: warning", "`held`"]
    return Table(["A year of", "Rule", *headings], rows, draws)


TABLES = (drift, closer, psi, split)

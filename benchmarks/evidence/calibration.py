"""How often the calibration verdict is right, what it shows, and how its intervals cover.

A book's rows are drawn as counts, so that a million cost no more than a thousand.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaincinv, chdtrc, expit, logit, ndtri, stdtrit

import scorecheck
from evidence.harness import Figures, Table, percent
from scorecheck.questions.calibration.plain_verdict import plain_verdict
from scorecheck.questions.calibration.survey import judge, survey, tolerance_of

TOLERANCE = 1.25
# The number of values. With 100, the score is treated as continuous.
SCORES = {"continuous": 100, "7 grades": 7}
# The clusters, and the share of the non-events that is kept.
DESIGNS = {
    "plain": (None, 1.0),
    "weights": (None, 0.1),
    "10 clusters": (10, 1.0),
    "30 clusters": (30, 1.0),
    "30 clusters, weights": (30, 0.1),
    "300 clusters": (300, 1.0),
}
# By AUC, the mean and standard deviation of the log-odds.
MODELS = {"0.80": (-5.3, 1.2), "0.97": (-8.3, 3.0)}


def normal_quantiles(count):
    return ndtri((np.arange(count) + 0.5) / count)


def with_mean(log_odds, mean):
    return expit(brentq(lambda a: expit(a + log_odds).mean() - mean, -40, 40) + log_odds)


def with_odds(rates, factor):
    return expit(logit(rates) + np.log(factor))


@cache
def true_rates(values, event_rate=0.02):
    return with_mean(normal_quantiles(values), event_rate)


@cache
def cluster_rates(rates):
    """The rates of 500 kinds of cluster, each at one quantile for all its scores."""
    rates = np.array(rates)
    kinds = betaincinv(2 / (1 - rates), 2 / rates, (np.arange(500)[:, None] + 0.5) / 500)
    return (kinds + (rates - kinds.mean(axis=0))).clip(0, 1)


@dataclass(frozen=True)
class Book:
    """``counts`` is indexed by label, cluster and value."""

    counts: np.ndarray
    keep: float

    @staticmethod
    def draw(rng, events, rates, clusters=None, keep=1.0):
        """Clusters differ in size and in their typical score. Each has its own event rates, from a
        Beta distribution around the true ones, with a standard deviation of 0.7 times the mean."""
        units, chances, mix = clusters or 1, rates[None, :], np.ones((1, len(rates)))
        if clusters:
            lean = rng.uniform(-0.8, 0.8, (units, 1)) * np.linspace(-1, 1, len(rates))
            mix = rng.gamma(4, size=(units, 1)) * (1 + lean)
            chances = rng.choice(cluster_rates(tuple(rates)), units)
        rows = round(events / rates.mean())
        sizes = rng.multinomial(rows, (mix / mix.sum()).ravel()).reshape(units, -1)
        hits = rng.binomial(sizes, chances)
        return Book(np.stack([rng.binomial(sizes - hits, keep), hits]), keep)

    def evaluation(self, scores):
        label, unit, value = np.nonzero(self.counts)
        return scorecheck.evaluate(
            label,
            scores[value],
            count=self.counts[label, unit, value],
            cluster=unit if self.counts.shape[1] > 1 else None,
            weight=None if self.keep == 1 else np.where(label, 1, 1 / self.keep),
        )

    def judged(self, scores):
        return judgment(self.evaluation(scores))

    def chi_square_rejects(self, scores):
        """Hosmer-Lemeshow over tenths, or by grade, on weighted counts and blind to clusters."""
        others, events = self.counts.sum(axis=1)
        rows, groups = events + others / self.keep, min(len(scores), 10)
        rows, events, expected = (
            each.reshape(groups, -1).sum(axis=1) for each in (rows, events, rows * scores)
        )
        return (
            chdtrc(groups, ((events - expected) ** 2 / (expected * (1 - expected / rows))).sum())
            < 0.05
        )


def judgment(evaluation):
    return evaluation._answer(judge(evaluation._view, "score"))


def shares(outcomes):
    return [percent(each) for each in np.nanmean(np.array(outcomes, dtype=float), axis=0)]


def settings(run, name, draws):
    """Each setting's cells, its true rates and its books."""
    for score, events, design in product(SCORES, (60, 1200), DESIGNS):
        rng, rates = run.rng(name, score, events, design), true_rates(SCORES[score])
        books = (Book.draw(rng, events, rates, *DESIGNS[design]) for _ in range(draws))
        yield [score, f"{events:,}", design], rates, books


def right_and_halved(run):
    draws, rows = run.draws(300), []
    for cells, rates, books in settings(run, "right", draws):
        halved, outcomes, factors = with_odds(rates, 0.5), [], []
        for book in books:
            right = book.judged(rates)
            factors.append([right.shown_within.total, right.shown_within.everywhere])
            outcomes.append(
                [
                    right.verdict == "miscalibrated",
                    bool(right.departures),
                    book.chi_square_rejects(rates),
                    right.verdict == "calibrated",
                    (wrong := book.judged(halved)).verdict == "miscalibrated",
                    bool(wrong.departures),
                    book.chi_square_rejects(halved),
                ]
            )
        total, everywhere = np.median(np.nan_to_num(factors, nan=np.inf), axis=0)
        found = shares(outcomes)
        rows.append([*cells, *found[:4], f"{total:.2f}, {everywhere:.2f}", *found[4:]])
    right = ["Right: miscalibrated", "departure", "chi-square", "calibrated", "shown within"]
    wrong = ["Halved: miscalibrated", "departure", "chi-square"]
    return Table(["Score", "Events", "Design", *right, *wrong], rows, draws)


def at_the_tolerance(run):
    draws, rows = run.draws(300), []
    for cells, rates, books in settings(run, "edge", draws):
        outcomes = [
            [*edge_outcomes(book, rates / TOLERANCE), *edge_outcomes(book, rates * TOLERANCE)]
            for book in books
        ]
        rows.append([*cells, *shares(outcomes)])
    figures = ["calibrated", "total covers", "everywhere covers"]
    sides = [e for side in ("low", "high") for e in (f"Too {side}: miscalibrated", *figures)]
    return Table(["Score", "Events", "Design", *sides], rows, draws)


def edge_outcomes(book, scores):
    """Where no factor is shown, nothing false is claimed."""
    found = book.judged(scores)
    covers = (not each < TOLERANCE for each in vars(found.shown_within).values())
    return found.verdict == "miscalibrated", found.verdict == "calibrated", *covers


def local_errors(run):
    rates, grades = true_rates(100), true_rates(7)
    sharp = with_mean(normal_quantiles(3000), 0.02)
    share_above = np.cumsum(sharp[::-1])[::-1] / sharp.sum()
    second = np.arange(7) == 1
    # The true rates, the probabilities, and the expected events.
    cases = {
        "right": (sharp, sharp, 1200),
        "top 5% at 0.6": (np.where(share_above <= 0.05, 0.6, 1) * sharp, sharp, 1200),
        "top 2% at 0.4": (np.where(share_above <= 0.02, 0.4, 1) * sharp, sharp, 1200),
        "one grade of 7 at 2": (np.where(second, 2, 1) * grades, grades, 1200),
        "slope 0.6, right in total": (rates, with_mean(logit(rates) / 0.6, 0.02), 400),
        "5% too low": (rates, rates / 1.05, 10_000),
        "5% too low, huge": (rates, rates / 1.05, 2_000_000),
        "at the tolerance, huge": (rates, rates / TOLERANCE, 2_000_000),
    }
    draws, rows = run.draws(400), []
    for name, (truth, scores, events) in cases.items():
        rng, outcomes = run.rng("local", name), []
        worst = np.maximum(truth / scores, scores / truth).max()
        for book in (Book.draw(rng, events, truth) for _ in range(draws)):
            found = book.judged(scores)
            outcomes.append(
                [
                    found.verdict == "miscalibrated",
                    found.verdict == "calibrated",
                    bool(found.departures or found.top_of_queue),
                    not found.shown_within.everywhere < worst,
                    book.chi_square_rejects(scores),
                ]
            )
        rows.append([name, f"{events:,}", *shares(outcomes)])
    figures = ["miscalibrated", "calibrated", "departure or top", "everywhere covers", "chi-square"]
    return Table(["Probabilities", "Events", *figures], rows, draws)


def plain_state(evaluation):
    view = evaluation._view
    found = evaluation._answer(survey(view, "score"))
    return plain_verdict(judgment(evaluation), found.banded, found.spans, tolerance_of(view)).state


def truths_beside(scores):
    """True rates from which the scores are off by 1.5: everywhere, in a third of the expected
    events, or by a slope that is off by as much in the lowest third."""
    below = (np.cumsum(scores) - scores / 2) / scores.sum()
    low, high = below < max(1 / 3, below[0] + 1e-9), below > min(2 / 3, below[-1] - 1e-9)

    def sloped(slope):
        return with_mean(logit(scores) * slope, scores.mean())

    slope = brentq(lambda e: sloped(e)[low].sum() / scores[low].sum() - 1.5, 0, 1)
    return {
        "all too low": np.minimum(scores * 1.5, (1 + scores) / 2),
        "all too high": scores / 1.5,
        "low third too low": scores * np.where(low, 1.5, 1),
        "high third too high": scores / np.where(high, 1.5, 1),
        "slope": sloped(slope),
    }


def plain_states(run):
    shapes = {
        "continuous": true_rates(100),
        "weak": with_mean(normal_quantiles(100) / 2, 0.02),
        "sharp": with_mean(normal_quantiles(150) * 3, 0.02),
        "20% events": true_rates(100, 0.2),
        "7 grades": true_rates(7),
        "3 grades": true_rates(3),
    }
    cases = [(shape, "plain") for shape in shapes]
    cases += [("continuous", each) for each in ("weights", "300 clusters", "30 clusters")]
    draws, rows = run.draws(150), []
    for shape, design in cases:
        rng, scores, outcomes = run.rng("plain", shape, design), shapes[shape], []
        truths = truths_beside(scores)
        for _ in range(draws):
            books = (Book.draw(rng, 300, e, *DESIGNS[design]) for e in (scores, *truths.values()))
            right, *wrong = (plain_state(each.evaluation(scores)) for each in books)
            passes = [each in ("yes", "roughly") for each in (right, *wrong)]
            outcomes.append([passes[0], right in ("doubtful", "no"), *passes[1:]])
        rows.append([shape, design, *shares(outcomes)])
    figures = ["Right: yes or roughly", "possibly off or no", *(f"Passes: {e}" for e in truths)]
    return Table(["Score", "Design", *figures], rows, draws)


def usual_intervals_pass(book, scores):
    """Whether the usual 90% interval for log(observed / expected) lies within a factor of 1.5, in
    total and in each third of the expected events. Its variance is the sandwich."""
    weight, label = np.array([1 / book.keep, 1])[:, None, None], np.array([0, 1])[:, None, None]
    third, units = (np.cumsum(scores) - scores / 2) / scores.sum() * 3 // 1, book.counts.shape[1]

    def passes(inside):
        counts, predicted = book.counts[:, :, inside], scores[inside]
        seen = counts[1].sum()
        ratio = seen / (counts * weight * predicted).sum()
        residual = weight * (label - ratio * predicted)
        variance, quantile = (counts * residual**2).sum(), ndtri(0.95)
        if units > 1:
            variance = ((counts * residual).sum(axis=(0, 2)) ** 2).sum() * units / (units - 1)
            quantile = stdtrit(units - 1, 0.95)
        return abs(np.log(ratio)) + quantile * np.sqrt(variance) / seen <= np.log(1.5)

    return all(map(passes, [third >= 0, third == 0, third == 1, third == 2]))


def beside_the_usual(run):
    draws, scores, rows = run.draws(400), true_rates(100), []
    for design in ("plain", "weights", "300 clusters", "30 clusters"):
        rng = run.rng("usual", design)
        books = (Book.draw(rng, 300, scores, *DESIGNS[design]) for _ in range(draws))
        outcomes = [
            [
                plain_state(e.evaluation(scores)) in ("yes", "roughly"),
                usual_intervals_pass(e, scores),
            ]
            for e in books
        ]
        rows.append([design, *shares(outcomes)])
    return Table(["Design", "Yes or roughly", "The usual intervals pass"], rows, draws)


def observed_over_expected(run):
    draws, rows = run.draws(500), []
    for events, event_rate in ((10, 0.01), (100, 0.01), (1000, 0.01), (600, 0.3)):
        rates, cells = true_rates(40, event_rate), []
        scores = with_odds(rates, 0.5)
        for design in ((None, 1.0), (None, 0.1), (20, 0.1), (200, 0.1)):
            rng = run.rng("ratio", events, design)
            books = (Book.draw(rng, events, rates, *design) for _ in range(draws))
            found = (book.evaluation(scores).observed_over_expected() for book in books)
            figures = Figures.of(
                ((e.value, e.low, e.high) for e in found), rates.sum() / scores.sum()
            )
            cells.append(f"{percent(figures.coverage)}, {figures.width:.2f}")
        rows.append([f"{events:,}", f"{event_rate:.0%}", *cells])
    designs = ["plain", "weights", "weights, 20 clusters", "weights, 200 clusters"]
    return Table(["Events", "Event rate", *designs], rows, draws)


IF_RIGHT = ["miscalibrated", "ratio covered", "intercept covered", "slope covered", "power"]


def outcomes_if_right(label, scores, **design):
    right, halved = (
        scorecheck.evaluate(label, e, **design) for e in (scores, with_odds(scores, 0.5))
    )
    found = right.observed_over_expected(), right.calibration_intercept(), right.calibration_slope()
    alarm, power = (judgment(each).verdict == "miscalibrated" for each in (right, halved))
    return [alarm, *map(covers, found, (1, 0, 1)), power]


def covers(estimate, truth):
    return np.nan if np.isnan(estimate.low) else estimate.low <= truth <= estimate.high


def sampling_schemes(run):
    schemes = {
        "all events, 1 in 10 of the rest": lambda y, p: np.where(y, 1, 10),
        "all events and alerts, 1 in 10 of the rest": lambda y, p: np.where(y | (p > 0.04), 1, 10),
        "all alerts, 1 in 100 of the rest": lambda y, p: np.where(p > 0.04, 1, 100),
    }
    draws, rows = run.draws(400), []
    for name, weigh in schemes.items():
        rng, outcomes = run.rng("sampling", name), []
        for _ in range(draws):
            p = expit(rng.normal(-5.3, 1.3, 20_000))
            label = rng.random(len(p)) < p
            kept = rng.random(len(p)) < 1 / (weight := weigh(label, p))
            outcomes.append(outcomes_if_right(label[kept], p[kept], weight=weight[kept]))
        rows.append([name, *shares(outcomes)])
    return Table(["Sampling", *IF_RIGHT], rows, draws)


def population(auc):
    center, spread = MODELS[auc]
    return expit(center + spread * normal_quantiles(100_000))


def case_control(run):
    draws, rows = run.draws(400), []
    for auc, (events, others) in product(MODELS, ((100, 100), (500, 5_000))):
        rng, p = run.rng("case-control", auc, events), population(auc)
        classes = ((p, events), (1 - p, others))
        samples = np.hstack([rng.choice(p, (draws, n), p=e / e.sum()) for e, n in classes])
        label = np.arange(events + others) < events
        outcomes = [outcomes_if_right(label, each, prevalence=p.mean()) for each in samples]
        rows.append([auc, f"{events:,} and {others:,}", *shares(outcomes)])
    return Table(["AUC", "Events and non-events", *IF_RIGHT], rows, draws)


def few_events(run):
    draws, rows = run.draws(400), []
    for auc, (events, thinning) in product(MODELS, ((3, 1), (10, 1), (30, 1), (100, 100))):
        rng, every, outcomes = run.rng("few", auc, events), population(auc), []
        entropy = -every * np.log(every) - (1 - every) * np.log1p(-every)
        truths = (np.mean(every * (1 - every)), entropy.mean(), 0, 1)
        for _ in range(draws):
            p = rng.choice(every, round(events / every.mean()))
            weight = np.where(p > 0.04, 1, thinning)
            kept = rng.random(len(p)) < 1 / weight
            label, weights = rng.random(len(p)) < p, weight[kept] if thinning > 1 else None
            e = scorecheck.evaluate(label[kept], p[kept], weight=weights)
            found = (e.brier(), e.log_loss(), e.calibration_intercept(), e.calibration_slope())
            outcomes.append(list(map(covers, found, truths)))
        sampling = ", all alerts and 1 in 100 of the rest" * (thinning > 1)
        rows.append([auc, f"{events}{sampling}", *shares(outcomes)])
    headings = ["AUC", "Expected events", "Brier score", "log loss", "intercept", "slope"]
    return Table(headings, rows, draws)


TABLES = (
    right_and_halved,
    at_the_tolerance,
    local_errors,
    plain_states,
    beside_the_usual,
    observed_over_expected,
    sampling_schemes,
    case_control,
    few_events,
)

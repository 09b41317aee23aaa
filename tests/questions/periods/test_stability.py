import io

import numpy as np
import polars as pl
import pytest
from scipy import stats

import scorecheck
from scorecheck.core.plain import plain
from scorecheck.questions.periods.stability import BandWeights, stability
from scorecheck.questions.periods.summary import describe_overall
from scorecheck.reduce.landmarks import SampleScores


def psi_of(first, second, **options):
    scores = np.concatenate([first, second])
    days = np.repeat(
        np.array(["2025-01-05", "2025-02-05"], "datetime64[D]"), [len(first), len(second)]
    )
    e = scorecheck.evaluate(
        np.arange(len(scores)) % 20 == 0, scores, time=days, every="month", **options
    )
    periods, drift, *_ = e._answer(describe_overall(e._whole, e._view, e._backlog))
    edges = drift["scores"]["score"]["psi"]["edges"]
    return plain(periods["2025-02"].scores["score"].psi), edges


def test_psi_is_the_textbook_sum_over_the_first_periods_tenths():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=1000), rng.normal(0.3, size=700)
    psi, edges = psi_of(first, second)
    assert edges == np.sort(first)[100::100].tolist()
    p, q = (np.bincount(np.digitize(each, edges)) / len(each) for each in (first, second))
    assert psi["value"] == pytest.approx(((q - p) * np.log(q / p)).sum())
    assert psi["chance"] == pytest.approx((1 / 1000 + 1 / 700) * stats.chi2.ppf(0.95, 9))


def test_a_large_reference_gets_bands_close_to_tenths():
    first = np.random.default_rng(0).lognormal(size=50_000)
    _, edges = psi_of(first, first[:100])
    assert np.bincount(np.digitize(first, edges)) / 50_000 == pytest.approx(0.1, abs=0.003)


def test_ties_are_never_divided():
    first, second = np.repeat([1, 2, 3], [800, 100, 100]), np.repeat([1, 2, 3], [500, 400, 100])
    psi, edges = psi_of(first, second)
    assert edges == [2, 3]
    assert psi["value"] == pytest.approx(-0.3 * np.log(5 / 8) + 0.3 * np.log(4))


def of_table(text, every):
    rows = pl.read_csv(io.StringIO(text.replace(" ", "\n")), try_parse_dates=True)
    found = scorecheck.evaluate("y", "p", data=rows, count="n", time="d", every=every).to_dict()
    return list(found["periods"].values())[-1]["scores"]["p"]["psi"], found["drift"]["scores"]["p"]


def test_rare_grades_are_not_merged():
    psi, drift = of_table(
        "d,y,p,n 2024-12-31,0,.01,950 2024-12-31,1,.1,45 2024-12-31,1,.3,5 "
        "2025-12-31,0,.01,950 2025-12-31,1,.1,5 2025-12-31,1,.3,45",
        "year",
    )
    assert psi["value"] == pytest.approx(2 * 0.04 * np.log(9))
    assert (drift["psi"]["verdict"], drift["psi"]["ties"]) == ("moved", [0.01, 0.1, 0.3])


def test_grades_of_a_few_rows_are_not_merged():
    counts = np.array([[4, 1, 989, 2, 4], [1, 4, 989, 5, 1]])
    psi, _ = psi_of(*(np.repeat(np.arange(5), each) for each in counts))
    assert psi["value"] == pytest.approx(stats.entropy(*counts) + stats.entropy(*counts[::-1]))


def test_each_of_25_grades_has_its_band():
    counts = np.arange(5, 130, 5)
    psi, _ = psi_of(np.repeat(np.arange(25), counts), np.repeat(np.arange(25), counts[::-1]))
    shares = counts / counts.sum()
    assert psi["value"] == pytest.approx(2 * stats.entropy(shares, shares[::-1]))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_move_off_a_tie_is_the_same_in_either_direction(sign):
    psi, _ = psi_of(*(sign * np.repeat([each, 0.5], [950, 50]) for each in (0, 0.45)))
    assert psi["value"] == pytest.approx(2 * (0.95 - 0.0005) * np.log(0.95 / 0.0005))


@pytest.mark.parametrize("tie", [0.0, 0.3, 0.61, 1.0])
@pytest.mark.parametrize("others", [0, 300, 30_000])
def test_a_tie_among_any_number_of_other_values_is_seen_to_move(tie, others):
    rest = np.random.default_rng(0).random(others)
    first, moved = (np.append(rest, np.full(5000, each)) for each in (tie, tie + 1e-9))
    assert psi_of(first, moved)[0]["value"] > 1


def test_the_rows_beside_a_mass_at_zero_have_bands_of_their_own():
    rest = np.random.default_rng(0).random(500)
    psi, edges = psi_of(*(np.append(np.zeros(9500), each) for each in (rest, rest**0.3)))
    assert edges == np.sort(rest)[50::50].tolist()
    assert psi["p_value"] < 1e-6


def test_values_that_came_once_are_no_ties():
    rng = np.random.default_rng(0)
    psi, _ = psi_of(*(np.append(np.zeros(960), rng.random(40)) for _ in range(2)))
    assert psi["value"] < psi["chance"]


def test_a_rare_grade_that_a_small_period_lacks_adds_nothing():
    first = np.repeat(np.arange(12), [5] * 10 + [25_000] * 2)
    assert psi_of(first, np.repeat([10, 11], 50))[0]["value"] < 1e-4


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        (np.ones(500), np.ones(500), "the same score"),
        (np.arange(500.0), np.arange(30.0), "needs 50"),
    ],
)
def test_an_undefined_psi_has_a_reason(first, second, reason):
    psi, _ = psi_of(first, second)
    assert psi["value"] is None
    assert reason in psi["reason"]


def test_clusters_that_score_alike_raise_the_chance_value():
    scores = np.repeat(np.random.default_rng(0).normal(size=400), 10)
    clustered, _ = psi_of(scores[:2000], scores[2000:], cluster=np.arange(4000) // 10)
    assert clustered["chance"] == pytest.approx(2 / 200 * stats.chi2.ppf(0.95, 9), rel=0.05)


def judged(reference, later, df):
    """Each side is its bands, and a table by independent unit and band."""
    if df is None:
        return stability(reference[0], later[0], 0.95)
    covariance = 0
    for banded, table in (reference, later):
        residuals = (table - np.outer(table.sum(axis=1), banded.shares)) / table.sum()
        covariance += residuals.T @ residuals * (1 + 1 / df)
    return stability(reference[0], later[0], 0.95, covariance, df)


@pytest.mark.parametrize("design", ["plain", "weights", "clusters"])
def test_chance_is_exceeded_about_once_in_twenty(design):
    rng, edges = np.random.default_rng(1), stats.norm.ppf(np.arange(1, 10) / 10)

    def period():
        cluster = np.arange(2000) // 20
        shared = 0.6 * rng.normal(size=100)[cluster] if design == "clusters" else 0
        scores = shared + rng.normal(size=2000) * (0.8 if design == "clusters" else 1)
        band, w = np.digitize(scores, edges), np.ones(2000)
        if design == "weights":  # low scores were sampled at one in five
            w = np.where(band < 7, 5.0 * (rng.random(2000) < 0.2), 1)
        units = cluster if design == "clusters" else np.arange(2000)
        table = np.bincount(units * 10 + band, w).astype(float)
        table = np.pad(table, (0, -len(table) % 10)).reshape(-1, 10)
        return BandWeights(np.bincount(band, w, 10), np.bincount(band, w * w, 10)), table

    df = {"plain": None, "weights": np.inf, "clusters": 99}[design]
    found = [judged(period(), period(), df) for _ in range(1000)]
    assert 0.02 < np.mean([each.value > each.chance for each in found]) < 0.07


def test_the_sample_of_scores_does_not_depend_on_batches():
    scores, sample = np.random.default_rng(0).normal(size=60_000).round(4), SampleScores("s")
    parts = [sample.merge([each]) for each in np.array_split(scores[::-1], 7)]
    assert np.array_equal(sample.merge(parts), sample.merge([scores]))


@pytest.mark.parametrize("design", ["few rows", "few clusters"])
def test_the_p_value_holds_in_the_tail_that_a_verdict_over_many_periods_uses(design):
    rng, edges = np.random.default_rng(2), stats.norm.ppf(np.arange(1, 10) / 10)

    def period():
        if design == "few rows":
            sum_w = rng.multinomial(60, np.full(10, 0.1)).astype(float)
            return BandWeights(sum_w, sum_w), None
        cluster = np.arange(500) // 100
        band = np.digitize(0.6 * rng.normal(size=5)[cluster] + 0.8 * rng.normal(size=500), edges)
        table = np.bincount(cluster * 10 + band, minlength=50).reshape(5, 10).astype(float)
        return BandWeights(table.sum(axis=0), table.sum(axis=0)), table

    df = None if design == "few rows" else 4
    alarms = sum(judged(period(), period(), df).p_value < 0.005 for _ in range(4000))
    assert alarms <= stats.binom.ppf(0.99, 4000, 0.005)


def test_a_move_in_a_small_period_is_still_found():
    rng = np.random.default_rng(0)
    psi, _ = psi_of(rng.normal(size=200), rng.normal(1, size=60))
    assert psi["p_value"] < 0.001

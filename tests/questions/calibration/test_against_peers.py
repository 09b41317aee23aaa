"""The reduced sums against fits on the rows themselves."""

import numpy as np
import pytest
from scipy.optimize import isotonic_regression
from scipy.special import expit, logit
from scipy.stats import beta, binom, binomtest
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

from scorecheck import evaluate
from scorecheck.kernels.switch import forced
from scorecheck.questions.calibration import binomial, fits
from scorecheck.questions.calibration.isotonic import fit_isotonic
from scorecheck.questions.calibration.regression import fit_logistic


def sample(rows=4000, center=-2.5, spread=1.3, slope=0.8, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(center, spread, rows)
    return rng.random(rows) < expit(-2 + slope * (x - center)), x, rng


def glm(y, design, **given):
    return GLM(y.astype(float), design, Binomial(), **given).fit(tol=1e-13)


def flat(value):
    value = value.to_dict() if hasattr(value, "to_dict") else value
    if isinstance(value, dict):
        value = list(value.values())
    return [leaf for each in value for leaf in flat(each)] if isinstance(value, list) else [value]


def nearly(leaves):
    return [pytest.approx(each, rel=1e-8) if isinstance(each, float) else each for each in leaves]


@pytest.mark.parametrize(
    ("center", "spread", "slope"), [(-2.5, 1.3, 0.8), (-9, 2, 1), (0, 0.002, 400), (0, 60, 0.03)]
)
def test_the_grid_fits_as_the_rows_do(center, spread, slope):
    y, x, _ = sample(20_000, center, spread, slope)
    found = evaluate(y, x, scale="logit").calibration_slope()
    peer = glm(y, np.c_[np.ones(len(x)), x])
    assert (found.value, found.se) == pytest.approx((peer.params[1], peer.bse[1]), rel=1e-6)


@pytest.mark.parametrize("clustered", [False, True])
def test_the_weighted_sandwich(clustered):
    y, x, rng = sample()
    weight = rng.uniform(1, 9, len(y))
    unit = rng.integers(60, size=len(y)) if clustered else np.arange(len(y))
    design = np.c_[np.ones(len(x)), x]
    peer = glm(y, design, freq_weights=weight)
    scores = design * (weight * (y - peer.mu))[:, None] @ peer.cov_params()[1]
    sums = np.bincount(unit, scores)
    found = evaluate(y, expit(x), weight=weight, cluster=unit if clustered else None)
    slope = found.calibration_slope()
    expected = (peer.params[1], np.sqrt(sums.var(ddof=1) * len(sums)))
    assert (slope.value, slope.se) == pytest.approx(expected, rel=1e-6)


def test_the_spline_and_its_gaps():
    y, x, _ = sample()
    evaluation = evaluate(y, expit(x))
    k = evaluation._answer(fits.spline(evaluation._view, "score")).knots
    cube = [np.maximum(x - knot, 0) ** 3 for knot in k]
    terms = [
        cube[j] - (cube[3] * (k[4] - k[j]) - cube[4] * (k[3] - k[j])) / (k[4] - k[3])
        for j in range(3)
    ]
    gaps = np.abs(glm(y, np.column_stack([np.ones(len(x)), x, *terms])).mu - expit(x))
    smooth = evaluation.calibration()["smooth"]
    assert smooth["ici"] == pytest.approx(gaps.mean(), abs=1e-6)
    assert [smooth["e50"], smooth["e90"]] == pytest.approx(np.quantile(gaps, [0.5, 0.9]), rel=5e-3)
    assert "5 knots" in smooth["smoother"]


@pytest.mark.parametrize("x", [[0, 1, 2, 3], [0, 1, 1, 3], [1, 1, 1, 1]])
def test_no_fit_where_no_single_maximum_exists(x):
    assert fit_logistic(np.c_[np.ones(4), x], np.array([0, 0, 1, 1]), np.ones(4)) is None


def test_isotonic_blocks():
    rng = np.random.default_rng(1)
    one_heavy_cell = np.array([[*range(200, 0, -1), 10**7], [*range(200), 0]], float)
    for sum_w in [one_heavy_cell, *(rng.random((2, cells)) for cells in (1, 2, 50, 5000))]:
        peer = isotonic_regression(sum_w[1] / sum_w.sum(axis=0), weights=sum_w.sum(axis=0))
        assert fit_isotonic(sum_w).fitted == pytest.approx(peer.x, abs=1e-12)


@pytest.mark.parametrize(("rows", "chance"), [(1, 0.3), (12, 0.5), (40, 0.93), (719, 0.0137)])
def test_binomial_arithmetic(rows, chance):
    counts = np.arange(rows + 1)
    for count in counts[:41]:
        peer = binomtest(count, rows, chance).pvalue
        assert binomial.two_sided_p(count, rows, chance) == pytest.approx(peer, rel=1e-9)
    assert binomial.central_range(rows, chance, 0.95) == binom.interval(0.95, rows, chance)
    gap = binom.pmf(counts, rows, chance) @ np.abs(counts / rows - chance)
    assert binomial.mean_absolute_gap(rows, chance) == pytest.approx(gap)


def test_jeffreys():
    found = evaluate([1] * 9 + [0] * 191, [0.02] * 200).calibration()
    assert found["jeffreys"]["p_value"] == pytest.approx(beta.cdf(0.02, 9.5, 191.5))


def test_equal_count_bands_end_at_exact_quantiles():
    y, x, _ = sample(30_000)
    table = evaluate(y, expit(x)).bands(bands=6, binning="equal-count")
    assert table["rows"].to_list() == [5000] * 6
    assert table["high"].to_list()[:-1] == np.sort(expit(x))[4999:-1:5000].tolist()


def test_hosmer_lemeshow_on_rounded_deciles(monkeypatch):
    y, x, _ = sample()
    p = np.round(expit(x), 2).clip(0.01, 0.99)
    exact = evaluate(y, p).calibration()["hosmer_lemeshow"]
    monkeypatch.setattr(fits, "_MOST_ROWS_FOR_DECILES", 100)
    rounded = evaluate(y, p).calibration()["hosmer_lemeshow"]
    assert rounded == pytest.approx(exact | {"exact_deciles": False})


@pytest.mark.parametrize("design", ["plain", "weight", "cluster", "prevalence"])
def test_order_batches_and_kernels_change_nothing(design):
    y, x, rng = sample(600)
    columns = {"weight": rng.uniform(1, 5, 600), "cluster": rng.integers(30, size=600)}

    def result(order, **more):
        if design != "plain":
            more[design] = columns[design][order] if design in columns else 0.03
        return flat(evaluate(y[order], expit(x).round(3)[order], **more).calibration())

    first = result(np.arange(600))
    assert result(rng.permutation(600), batch_rows=37) == nearly(first)
    with forced(compiled=True):
        assert result(np.arange(600)) == nearly(first)


@pytest.mark.parametrize("extreme", [0.0, 1e-30, 1.0])
def test_the_compiled_grid_leaves_its_tails_to_numpy(extreme):
    y, x, _ = sample(600)
    y[-1], scores = extreme > 0.5, np.append(expit(x[:-1]), extreme)
    wanted = flat(evaluate(y, scores).calibration())
    with forced(compiled=True):
        assert flat(evaluate(y, scores).calibration()) == nearly(wanted)


def test_counts_equal_repeated_rows():
    y, x, rng = sample(300)
    count = rng.integers(1, 6, 300)
    repeated = evaluate(y.repeat(count), expit(x).repeat(count)).calibration()
    counted = evaluate(y, expit(x), count=count).calibration()
    assert flat(counted) == nearly(flat(repeated))


@pytest.mark.parametrize("factor", [1e-200, 7.0, 1e200])
@pytest.mark.parametrize("clustered", [False, True])
def test_the_scale_of_the_weights_changes_no_rate(factor, clustered):
    y, x, rng = sample(600)
    weight, cluster = rng.uniform(1, 5, 600), rng.integers(30, size=600) if clustered else None

    def rates(scale):
        found = evaluate(y, expit(x), weight=weight * scale, cluster=cluster).calibration()
        found = found.to_dict()
        keys = ("observed_over_expected", "brier", "log_loss", "intercept", "slope", "ece")
        keys += ("verdict", "smooth", "spiegelhalter", "hosmer_lemeshow", "jeffreys", "curves")
        bands = [[band["high"], band["ratio"], band["p_value"]] for band in found["bands"]]
        found["curves"]["risks"] = found["curves"]["risks"]["edges"]  # the rest are amounts
        return flat([bands, *(found[key] for key in keys)])

    assert rates(factor) == nearly(rates(1.0))


def test_scales_agree():
    y, x, _ = sample(600)
    plain = flat(evaluate(y, expit(x)).calibration())
    for scale, scores in (("logit", logit(expit(x))), ("percent", 100 * expit(x))):
        found = evaluate(y, scores, scale=scale).calibration()
        assert flat(found) == nearly(plain)

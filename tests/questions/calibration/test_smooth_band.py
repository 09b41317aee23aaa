"""The smooth curve's limits against statsmodels, and the histogram against the rows."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.special import expit, logit
from scipy.stats import norm
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

from scorecheck import evaluate
from scorecheck.kernels.splines import basis
from scorecheck.questions.calibration import fits


def sample(center=-2.5, clusters=400):
    rng = np.random.default_rng(0)
    cluster = np.arange(6000) % clusters
    x = rng.normal(center, 1.2, 6000)
    return rng.random(6000) < expit(0.8 * x + rng.normal(size=clusters)[cluster]), x, cluster


def both_half_widths(evaluation, y, x, **settings):
    """Ours and the peer's normal one, in log-odds."""
    curve = evaluation.calibration()["curves"]["smooth"]
    knots = evaluation._answer(fits.spline(evaluation._view, "score")).knots
    fit = GLM(y.astype(float), basis(x, knots), Binomial()).fit(tol=1e-12, **settings)
    along = basis(logit(curve["predicted"]), knots)
    assert logit(curve["observed"]) == pytest.approx(along @ fit.params, abs=1e-4)
    se = np.sqrt(np.einsum("ij,jk,ik->i", along, fit.cov_params(), along))
    return (logit(curve["high"]) - logit(curve["low"])) / 2, norm.ppf(0.975) * se


def test_independent_rows_have_the_models_limits():
    y, x, _ = sample()
    ours, peers = both_half_widths(evaluate(y, expit(x)), y, x)
    assert ours == pytest.approx(peers, rel=1e-4)


def test_clusters_have_the_sandwich_and_students_quantile():
    y, x, cluster = sample(clusters=100)
    evaluation = evaluate(y, expit(x), cluster=cluster)
    ours, peers = both_half_widths(
        evaluation, y, x, cov_type="cluster", cov_kwds={"groups": cluster}
    )
    _, unclustered = both_half_widths(evaluation, y, x)
    assert (peers / unclustered).max() > 1.4
    ratio = ours / np.maximum(peers, unclustered)
    assert 0.97 < ratio.min() < np.median(ratio) < 1.07


@pytest.mark.parametrize("center", [-5, 0])
def test_the_histogram_counts_every_row(center):
    y, x, _ = sample(center)
    p, count = np.append(expit(x[2:]), [0, 1]), np.arange(6000) % 3 + 1
    risks = evaluate(y, p, count=count).calibration()["curves"]["risks"]
    assert risks["logarithmic"] == (center < 0)
    edges = [-1, *risks["edges"][1:-1], 2]
    for key, side in (("events", y), ("nonevents", ~y)):
        assert risks[key] == np.histogram(p[side], edges, weights=count[side])[0].tolist()


def test_the_chart_has_the_band_and_the_histogram():
    y, x, _ = sample()
    ax = evaluate(y, expit(x)).plot_smooth_calibration()
    assert (len(ax.collections), len(ax.child_axes[0].patches)) == (1, 2)
    assert ax.child_axes[0].get_xlim() == ax.get_xlim()
    flat = evaluate([0, 1, 0, 1], [0.5] * 4).plot_smooth_calibration()
    assert "No curve" in flat.get_xlabel()


def test_the_histogram_stays_inside_the_axes_that_were_given():
    y, x, _ = sample()
    ax = evaluate(y, expit(x)).plot_smooth_calibration(ax=Figure().add_axes((0.2, 0.2, 0.8, 0.8)))
    strip = ax.child_axes[0].get_position()
    assert ax.get_position().y0 < strip.y0 < strip.y1 <= 1 + 1e-9

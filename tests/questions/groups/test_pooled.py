"""The random-effects mean of groups."""

import numpy as np
import pytest
from scipy.special import expit, logit

from scorecheck import InputError, evaluate
from scorecheck.measures.random_effects import random_effects

# The 13 trials of the BCG vaccine in metafor's manual (dat.bcg; Colditz and others 1994).
SICK = [4, 6, 3, 62, 33, 180, 8, 505, 29, 17, 186, 5, 27]
WELL = [119, 300, 228, 13536, 5036, 1361, 2537, 87886, 7470, 1699, 50448, 2493, 16886]
SICK_CONTROLS = [11, 29, 11, 248, 47, 372, 10, 499, 45, 65, 141, 3, 29]
WELL_CONTROLS = [128, 274, 209, 12619, 5761, 1079, 619, 87892, 7232, 1600, 27197, 2338, 17825]


def test_the_fit_is_metafors_on_its_own_example():
    """metafor 4.8: predict(rma(yi, vi, test = "knha"), pi.type = "Riley"), on log risk ratios."""
    a, b, c, d = np.array([SICK, WELL, SICK_CONTROLS, WELL_CONTROLS])
    values = np.log(a / (a + b) / (c / (c + d)))
    fit = random_effects(values, 1 / a - 1 / (a + b) + 1 / c - 1 / (c + d), 0.95)
    found = (
        fit.mean,
        fit.se,
        fit.spread**2,
        fit.mean - fit.half_width,
        fit.mean + fit.new_half_width,
    )
    assert found == pytest.approx(
        (-0.7145323, 0.1807917, 0.3132433, -1.1084437, 0.579993), abs=1e-6
    )


def hospitals(count, size, seed=0):
    rng = np.random.default_rng(seed)
    site = np.repeat(np.arange(count), size)
    shift, slope = rng.normal(0, 0.4, count)[site], rng.normal(1.2, 0.3, count)[site]
    signal = rng.normal(size=len(site))
    event = rng.random(len(site)) < expit(-2.5 + shift + slope * signal)
    return {"y": event, "p": expit(-2.5 + 1.2 * signal), "site": site}


def test_large_groups_give_the_usual_analysis_of_their_own_estimates():
    evaluation = evaluate("y", "p", data=hospitals(8, 8000), by="site")
    groups, pooled = evaluation.groups().values(), evaluation.pooled().rows(named=True)
    aucs, ratios = [each.auc() for each in groups], [e.observed_over_expected() for e in groups]
    on_logit = [(logit(e.value), (e.se / e.value / (1 - e.value)) ** 2) for e in aucs]
    on_log = [(np.log(e.value), (e.se / e.value) ** 2) for e in ratios]
    for found, pairs, back in zip(pooled, (on_logit, on_log), (expit, np.exp), strict=True):
        fit = random_effects(*np.array(pairs).T, 0.95)
        wanted = back(fit.mean + np.array([0, -fit.half_width, fit.new_half_width]))
        ours = [found[key] for key in ("mean", "mean_low", "new_group_high")]
        assert ours == pytest.approx(wanted, rel=0.005)
        assert found["spread"] == pytest.approx(fit.spread, rel=0.01)


def test_groups_that_are_the_clusters_are_pooled_as_without_them():
    rows = hospitals(6, 500)
    plain, clustered = (
        evaluate("y", "p", data=rows, by="site", cluster=each).pooled() for each in (None, "site")
    )
    assert clustered["mean_low"].to_list() == pytest.approx(plain["mean_low"].to_list())


def test_groups_without_events_count_in_the_ratio_and_perfect_ones_in_the_auc():
    rows = hospitals(7, 300)
    rows["y"] &= rows["site"] > 0
    rows["y"] = np.where(rows["site"] == 1, rows["p"] > 0.4, rows["y"])
    pooled = evaluate("y", "p", data=rows, by="site").pooled()
    assert pooled["groups"].to_list() == [6, 7]
    assert pooled.drop_nulls().height == 2


def test_four_groups_are_too_few():
    evaluation = evaluate("y", "p", data=hospitals(4, 200), by="site")
    assert evaluation.to_dict()["pooled"] == []
    with pytest.raises(InputError, match="5 or more"):
        evaluation.pooled()

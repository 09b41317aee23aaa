import itertools
import math

import numpy as np
import pytest

from scorecheck import InputError, evaluate
from scorecheck.design.intervals import gamma_interval

H9 = [0, 1, 0, 1, 0], [0.9, 0.6, 0.6, 0.6, 0.1]


def chances(score, sum_w, period, top):
    """Each row's chance of being in the queue, by the definition."""
    found = np.zeros(len(score))
    for row in range(len(score)):
        same = period == period[row]
        above, tied = sum_w[same & (score > score[row])], sum_w[same & (score == score[row])]
        found[row] = np.clip((top - above.sum()) / tied.sum(), 0, 1)
    return found


def sample(seed, rows=150):
    rng = np.random.default_rng(seed)
    y = rng.random(rows) < 0.3
    return {
        "y": y,
        "a": np.round(1 / (1 + np.exp(rng.normal(size=rows) - y)), seed % 3 + 1),
        "b": np.round(1 / (1 + np.exp(rng.normal(size=rows) - y)), 2),
        "w": rng.uniform(0.2, 5, rows),
        "n": rng.integers(1, 4, rows),
        "v": rng.lognormal(size=rows),
        "t": np.datetime64("2025-01-01") + rng.integers(120, size=rows),
        "c": rng.integers(30, size=rows),
    }


def test_a_budget_that_cuts_through_a_tie_returns_the_threshold_that_fits_and_names_the_tie():
    report = evaluate(*H9, top=2).to_dict()
    found = report["scores"]["score"]
    (entry,) = (each for each in found["thresholds"] if each["rule"] == "top")
    assert (entry["threshold"], entry["tp"], entry["fp"]) == (0.9, 0, 1)
    assert found["budget"]["tie"] == pytest.approx(
        {"rows": 3, "places": 1, "periods": 1, "worst": 0, "expected": 2 / 3, "best": 1}
    )
    (finding,) = (each for each in report["findings"] if each["code"] == "tie-at-cutoff")
    assert "3 rows" in finding["message"]
    assert "0.9" in finding["message"]


@pytest.mark.parametrize("top", range(1, 8))
def test_the_expected_best_and_worst_catch_are_those_of_every_row_order(top):
    y, score = np.array([1, 0, 1, 1, 0, 0]), np.array([3, 2, 2, 2, 2, 1])
    catches = [
        y[sorted(order, key=lambda row: -score[row])[:top]].sum()
        for order in itertools.permutations(range(6))
    ]
    found = evaluate(y, score).at_budget(top)
    assert found.caught.value == pytest.approx(np.mean(catches))
    assert found.alerts == min(top, 6)
    if top in (2, 3, 4):
        assert (found.tie.worst, found.tie.best) == (min(catches), max(catches))
    else:
        assert found.tie is None


@pytest.mark.parametrize("seed", range(16))
def test_the_catch_matches_the_definition(seed):
    data, top = sample(seed), [1, 7, 30, 400][seed // 4]
    per, weighted = "month" if seed % 2 else None, seed % 4 > 1
    sum_w = data["w"] * data["n"] if weighted else np.ones(150)
    design = {"weight": "w", "count": "n", "cluster": "c"} if weighted else {}
    period = data["t"].astype("datetime64[M]") if per else np.zeros(150)
    evaluation = evaluate(
        "y", ["a", "b"], data=data, value="v", time="t", top=top, per=per, **design
    )
    a, b, loss = (
        chances(each, sum_w, period, top) for each in (data["a"], data["b"], data["a"] * data["v"])
    )
    events = sum_w * data["y"]
    found = evaluation.at_budget(score="a")
    assert found.caught.value == pytest.approx(a @ events)
    assert found.precision.value == pytest.approx(a @ events / (a @ sum_w))
    assert found.recall.value == pytest.approx(a @ events / events.sum())
    assert found.value_caught.value == pytest.approx(a @ (events * data["v"]))
    by_loss = evaluation.at_budget(score="a", by_expected_loss=True)
    assert by_loss.value_caught.value == pytest.approx(loss @ (events * data["v"]))
    compared = evaluation.compare_at_budget("b", "a")
    assert compared.difference.value == pytest.approx((b - a) @ events)
    assert compared.value_difference.value == pytest.approx((b - a) @ (events * data["v"]))
    assert compared.overlap == pytest.approx(np.minimum(a, b) @ sum_w / (a @ sum_w))


def test_each_period_has_its_own_threshold():
    data = sample(0)
    report = evaluate("y", "a", data=data, time="t", top=10, per="month").to_dict()
    (entry,) = (each for each in report["scores"]["a"]["thresholds"] if each["rule"] == "top")
    flagged = chances(data["a"], np.ones(150), data["t"].astype("datetime64[M]"), 10) == 1
    assert (entry["per"], entry["threshold"]) == ("month", None)
    assert (entry["tp"], entry["fp"]) == ((flagged & data["y"]).sum(), (flagged & ~data["y"]).sum())
    assert entry["recall"]["value"] == pytest.approx(entry["tp"] / data["y"].sum())


def figures(budget):
    estimates = (budget.caught, budget.precision, budget.recall, budget.value_caught)
    return [budget.alerts, *(x for each in estimates for x in (each.value, each.low, each.high))]


def test_counts_act_as_repeated_rows():
    data = sample(1)
    repeated = {name: np.repeat(column, data["n"]) for name, column in data.items()}
    counted = evaluate("y", "a", data=data, count="n", value="v").at_budget(40)
    plain = evaluate("y", "a", data=repeated, value="v").at_budget(40)
    assert figures(counted) == pytest.approx(figures(plain))
    assert counted.tie == plain.tie


def test_files_in_any_order_and_number_give_the_same_result(tmp_path):
    import polars as pl

    data = sample(3, rows=600)
    shuffled = pl.DataFrame(data).sample(fraction=1, shuffle=True, seed=1)
    for number, part in enumerate(shuffled.iter_slices(70)):
        part.write_parquet(tmp_path / f"{number}.parquet")
    options = {"weight": "w", "value": "v", "time": "t", "cluster": "c", "top": 25, "per": "month"}
    whole, parts = (
        evaluate("y", "a", data=each, **options).at_budget()
        for each in (data, str(tmp_path / "*.parquet"))
    )
    assert figures(parts) == pytest.approx(figures(whole))


def test_the_budget_counts_population_rows():
    found = evaluate([1, 0, 1, 0], [4, 3, 2, 1], weight=[1, 10, 1, 10]).at_budget(6)
    assert (found.caught.value, found.threshold, found.tie) == (1, 4, None)
    assert found.precision.value == pytest.approx(1 / 6)


def test_a_stated_prevalence_reweights_the_queue():
    found = evaluate([1, 0, 1, 0], [4, 3, 2, 1], prevalence=0.1).at_budget(10)
    assert (found.caught.value, found.threshold) == (pytest.approx(1), 3)


def test_rounding_in_the_weights_does_not_split_a_row():
    found = evaluate([1] * 10 + [0], range(11, 0, -1), weight=[0.1] * 11).at_budget(1)
    assert found.threshold == 2


def test_lower_scores_can_come_first_and_large_integers_stay_apart():
    scores = np.array([0, 1, 2, 3]) + 2**60
    found = evaluate([1, 1, 0, 0], scores, lower_is_positive=True).at_budget(2)
    assert (found.caught.value, found.threshold) == (2, 2**60 + 1)


def test_without_events_recall_is_undefined():
    found = evaluate([0, 0, 0], [3, 2, 1], value=[1, 1, 1]).at_budget(2)
    assert found.caught.value == 0 < found.caught.high
    assert math.isnan(found.recall.value)
    assert "no events" in found.recall.reason


@pytest.mark.parametrize("weighted", [False, True])
def test_standard_errors_match_the_spread_over_samples(weighted):
    rng, found = np.random.default_rng(5), []
    for _ in range(250):
        y = rng.random(3000) < 0.1
        kept = y | (rng.random(3000) < 0.1) | (not weighted)
        scores = {name: (1.5 * y + rng.normal(size=3000))[kept] for name in "ab"}
        evaluation = evaluate(
            y[kept], scores, weight=np.where(y, 1, 10)[kept] if weighted else None
        )
        caught = evaluation.at_budget(400, "a").caught
        difference = evaluation.compare_at_budget("b", "a", 400).difference
        found.append([caught.value, difference.value, caught.se, difference.se])
    found = np.array(found)
    # The spread of 250 samples is itself uncertain by 4.5%.
    assert found[:, 2:].mean(axis=0) == pytest.approx(found[:, :2].std(axis=0), rel=0.15)


def test_copies_within_a_cluster_add_no_certainty():
    data = sample(2, rows=400)
    copied = {name: np.tile(column, 9) for name, column in data.items()}
    copied["c"] = np.tile(np.arange(400), 9)
    once = evaluate("y", "a", data=data).at_budget(100).precision
    nine = evaluate("y", "a", data=copied, cluster="c").at_budget(900).precision
    assert nine.se == pytest.approx(once.se, rel=0.05)


def test_equal_values_give_the_exact_poisson_limits():
    from scipy.stats import chi2

    found = gamma_interval(7 * 50, 7 * 50**2, math.inf, 0.95, 50)
    assert (found.low, found.high) == pytest.approx(25 * chi2.ppf([0.025, 0.975], [14, 16]))


def test_a_few_events_against_none_prove_nothing():
    y = [1] * 3 + [0] * 97
    scores = {"old": range(100), "new": range(100, 0, -1)}
    assert evaluate(y, scores).compare_at_budget("new", "old", 10).verdict == "cannot_tell"


def test_the_report_compares_every_challenger_with_a_correction():
    rng = np.random.default_rng(0)
    y = rng.random(5000) < 0.05
    scores = {
        name: gap * y + rng.normal(size=5000) for name, gap in zip("abc", (1.5, 3, 0), strict=True)
    }
    report = evaluate(y, scores, top=200).to_dict()
    compared = [each for each in report["comparisons"] if each["measure"] == "top"]
    assert [each["verdict"] for each in compared] == ["better", "worse"]
    least = min(compared, key=lambda each: each["p_value_unadjusted"])
    assert least["p_value"] / least["p_value_unadjusted"] == pytest.approx(2)


@pytest.mark.parametrize(
    ("options", "asked", "named"),
    [
        ({}, {}, "--top"),
        ({}, {"top": 0}, "--top"),
        ({}, {"top": 2, "per": "day"}, "--time"),
        ({}, {"top": 2, "by_expected_loss": True}, "--value"),
        (
            {"value": [1] * 5, "lower_is_positive": True},
            {"top": 2, "by_expected_loss": True},
            "chance",
        ),
    ],
)
def test_a_budget_that_cannot_be_worked_out_is_refused(options, asked, named):
    with pytest.raises(InputError, match=named):
        evaluate(*H9, **options).at_budget(**asked)


def test_the_chart_passes_through_the_catch():
    evaluation = evaluate("y", "a", data=sample(2), top=20)
    budgets, caught = evaluation.plot_budget().lines[0].get_data()
    assert np.interp(20, budgets, caught) == pytest.approx(evaluation.at_budget().caught.value)


def test_a_short_queue_is_not_equivalent_just_because_events_are_many():
    labels, order = np.arange(20_000) < 10_000, np.arange(20_000)
    evaluation = evaluate(labels, {"all": -order, "none": order}, top=50, value=order % 7)
    found = evaluation.compare_at_budget("none", "all")
    assert found.difference.value == -50
    assert (found.verdict, found.value_verdict) == ("worse", "worse")
    assert found.margin == pytest.approx(0.5)


def test_value_verdicts_allow_for_every_challenger():
    labels, order = np.arange(100) < 5, np.arange(100)
    scores = {"old": order, **{f"new {each}": -order for each in range(3)}}
    evaluation = evaluate(labels, scores, top=50, value=np.ones(100))
    alone = evaluation.compare_at_budget("new 0", "old")
    together = next(c for c in evaluation.to_dict()["comparisons"] if c["measure"] == "top")
    assert (alone.value_verdict, together["value_verdict"]) == ("better", "cannot_tell")
    assert together["value_p_value"] == pytest.approx(3 * alone.value_p_value)


@pytest.mark.parametrize("costs", [{"cost_fp": 2, "cost_fn": 30}, {"cost_per_alert": 2}])
@pytest.mark.parametrize("design", ["weight", "cluster"])
def test_the_budget_is_priced_like_any_threshold(costs, design):
    rng = np.random.default_rng(0)
    labels, scores, value = rng.random(200) < 0.2, rng.random(200), rng.lognormal(size=200)
    options = {"top": 40, "value": value, design: rng.integers(1, 9, 200), **costs}
    one_day = {"time": np.full(200, np.datetime64("2025-03-01")), "per": "day"}
    overall, daily = (
        evaluate(labels, scores, **options, **more).to_dict()["scores"]["score"]["thresholds"][-1]
        for more in ({}, one_day)
    )
    expected = evaluate(labels, scores, **options).cost(overall["threshold"])
    for entry in (overall, daily):
        found = [entry["cost"][key] for key in ("value", "low", "high")]
        assert found == pytest.approx([expected.value, expected.low, expected.high])


def test_two_hits_among_many_clusters_still_bound_the_precision():
    rows = np.arange(4000)
    evaluation = evaluate((rows < 2) | (rows >= 3980), -rows, cluster=rows % 800)
    fixed = evaluation.at_threshold(-199).precision
    assert evaluation.at_budget(top=200).precision.high == pytest.approx(fixed.high, rel=0.1)

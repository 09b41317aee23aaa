"""Which policy is in force, what it is said to save, and how the report puts that."""

import numpy as np
import pytest
from scipy.special import expit, ndtr

from scorecheck import evaluate
from scorecheck.core.estimate import Estimate, rounded
from scorecheck.report.advice import advise
from scorecheck.report.policies.words import section
from scorecheck.report.rules.words import section as rules_section

COSTS = {"cost_fp": 1, "cost_fn": 10}
AMOUNTS = {"value": "amount", "cost_per_alert": 25}


def payments(seed=0, size=20_000):
    rng = np.random.default_rng(seed)
    p = expit(-4.5 + 1.5 * rng.standard_normal(size))
    return {
        "y": rng.random(size) < p,
        "p": p,
        "noise": rng.random(size),
        "amount": np.exp(6 + 1.2 * rng.standard_normal(size)),
        "day": np.datetime64("2025-01-01") + rng.integers(20, size=size),
        "desk": rng.choice(["a", "b"], size),
        "rule": rng.random(size) < 4 * p,
    }


def summarize(data, scores="p", **options):
    return evaluate("y", scores, data=data, **options)._summary


def lost(data, flagged):
    return 25 * flagged.sum() + data["amount"][data["y"] & ~flagged].sum()


def test_amounts_are_weighed_by_their_probability():
    data = payments()
    summary, flagged = summarize(data, **AMOUNTS), data["p"] * data["amount"] >= 25
    policy = summary.policy
    assert (policy.kind, policy.against, policy.verdict) == ("expected_loss", "nobody", "better")
    assert (policy.alerts, policy.caught) == (flagged.sum(), data["y"][flagged].sum())
    assert policy.cost.value == pytest.approx(lost(data, flagged))
    assert policy.saving.value == pytest.approx(lost(data, flagged & False) - lost(data, flagged))
    said = str(advise(summary).policy)
    assert said.startswith("Flag rows where p x amount is at least 25:")
    assert f"save {rounded(policy.saving)} on as many new rows, against flagging nobody" in said


def test_amounts_that_only_events_have_are_not_weighed():
    data = payments()
    data["amount"] *= data["y"]
    found = evaluate("y", "p", data=data, **AMOUNTS)
    assert "expected_loss" not in found.policies()["kind"]
    assert "No policy weighs amount" in section(found._summary).blocks[1].text


def test_noise_adds_nothing_to_flagging_everybody():
    data = payments()
    summary = summarize(data, "noise", cost_fp=150, cost_fn=10_000)
    policy = summary.policy
    assert (policy.kind, policy.against, policy.saving.value) == ("everybody", "everybody", 0)
    assert policy.cost.value == pytest.approx(150 * (~data["y"]).sum())
    assert "noise adds nothing" in str(advise(summary).policy)


def test_the_model_is_chosen_in_the_aim_and_by_auc_without_one():
    rng = np.random.default_rng(1)
    y = rng.random(20_000) < 0.03
    data = {"y": y, "broad": rng.standard_normal(len(y)) + 1.3 * y}
    data["sharp"] = rng.standard_normal(len(y)) + 4 * y * (rng.random(len(y)) < 0.45)

    def model(**aim):
        return str(advise(summarize(data, ["broad", "sharp"], **aim)).model)

    assert model(**COSTS).startswith("Use sharp. It costs clearly less than broad")
    assert model(top=200).startswith("Use sharp. Within the alert budget")
    assert model(recall_at_least=0.8).startswith("Use broad. It needs clearly fewer alerts")
    assert model().startswith("Use broad. It ranks")


def test_the_best_of_ten_equal_models_promises_what_it_saves():
    excess, covered = [], 0
    for seed in range(25):
        rng = np.random.default_rng(seed)
        y = np.arange(2000) < 100
        scores = {f"m{i}": rng.standard_normal(2000) + 1.5 * y for i in range(10)}
        found = evaluate(y, scores, **COSTS).policies()
        policy = next(each for each in found.rows(named=True) if each["in_force"])
        recall = ndtr(1.5 - policy["threshold"])
        saved = 10 * 100 * recall - 1900 * ndtr(-policy["threshold"])
        excess.append(policy["saving"] / saved - 1)
        covered += policy["recall_low"] <= recall <= policy["recall_high"]
    # Uncorrected, it is overstated by a fifth. The mean of 25 has a standard error near 0.02.
    assert abs(np.mean(excess)) < 0.07
    assert covered >= 21


def test_a_limit_says_how_likely_it_is_to_hold():
    data = payments()
    bare, sure = (
        summarize(data, **{name: 0.8}) for name in ("recall_at_least", "guarantee_recall")
    )
    assert bare.policy.chances["recall"] == pytest.approx(0.5, abs=0.08)
    assert "% likely to keep to your limit on recall in the long run" in str(advise(bare).policy)
    assert sure.policy.chances["recall"] > 0.94
    assert sure.policy.threshold <= sure.scores["p"].choice.threshold


@pytest.mark.parametrize("aim", [{"guarantee_precision": 0.2}, {"alerts_at_most": 300}])
def test_a_guarantee_or_a_capacity_keeps_its_own_threshold(aim):
    summary = summarize(payments(), ["noise", "p"], **aim)
    assert summary.policy.score == "p"
    assert summary.policy.threshold == summary.scores["p"].choice.short_threshold


@pytest.mark.parametrize("when", [{"every": "month"}, {"split": "2025-09-01"}])
def test_after_a_fall_the_policy_rests_on_the_rows_since(when):
    rng = np.random.default_rng(2)
    y, day = rng.random(30_000) < 0.05, np.datetime64("2025-01-01") + rng.integers(365, size=30_000)
    since = day >= np.datetime64("2025-09-01")
    data = {"y": y, "p": rng.standard_normal(len(y)) + np.where(since, 0.6, 1.6) * y, "day": day}
    options = {"time": "day", "recall_at_least": 0.7, **when}
    advised = summarize(data, **options).policy
    flagged = data["p"] >= advised.threshold
    assert advised.since.startswith("2025-09")
    assert flagged[y & since].mean() == pytest.approx(0.7, abs=0.005)
    assert (advised.alerts, advised.caught) == (flagged.sum(), flagged[y].sum())

    given = summarize(data, threshold=0.7, **options)
    assert given.policy.recall.value == pytest.approx((data["p"] >= 0.7)[y & since].mean())
    assert "under 1% likely to keep to your limit on recall" in str(advise(given).policy)


def test_a_given_threshold_stays_in_force_from_week_to_week():
    for week in range(3):
        data = payments(week, 3000)
        summary, flagged = summarize(data, threshold=0.2, **COSTS), data["p"] >= 0.2
        assert (summary.policy.threshold, summary.policy.given) == (0.2, True)
        assert summary.policy.saving.value == pytest.approx(
            10 * data["y"][flagged].sum() - (~data["y"])[flagged].sum()
        )
        assert str(advise(summary).policy).startswith("It flags rows where p is at or above 0.2:")


def test_a_score_that_ranks_backwards_gets_no_policy():
    summary = summarize(payments(), lower_is_positive=True, cost_fp=1, cost_fn=100)
    assert summary.policy is None
    assert "p ranks backwards" in str(advise(summary).policy)


def test_a_budget_is_priced_in_both_orders():
    data = payments()
    summary = summarize(data, top=200, **AMOUNTS)
    by_score, by_loss = (each for each in summary.policies if each.kind == "budget")
    assert by_score.in_force
    for policy, order in ((by_score, data["p"]), (by_loss, data["p"] * data["amount"])):
        assert policy.cost.value == pytest.approx(lost(data, order >= np.sort(order)[-200]))
    assert "by expected loss would cost" in str(advise(summary).policy)


@pytest.mark.parametrize("budget", [{}, {"top": 500}])
def test_a_score_of_0_and_1_is_never_read_as_a_probability(budget):
    summary = summarize(payments(), ["rule", "p"], **AMOUNTS, **budget)
    assert {each.score for each in summary.policies if each.value} == {None, "p"}


def test_the_advice_gives_todays_alerts_and_catch_beside_its_own():
    data = payments()
    found = section(summarize(data, current="rule", time="day", **AMOUNTS))
    (said,) = found.answers
    daily, caught = round(data["rule"].sum() / 20), (data["rule"] & data["y"]).sum()
    assert said.headline.endswith(f"against {daily} today.")
    assert f"Today's rules catch {caught / data['y'].sum():.0%}." in said.detail
    assert f"{caught} caught under today's rules." in found.blocks[0].text


def test_the_policy_in_force_has_one_saving_on_the_page():
    summary = summarize(payments(), current="rule", **AMOUNTS)
    *rules, in_force = rules_section(summary).blocks[1].rows
    assert (in_force[0], in_force[-1]) == ("p (in force)", "see the candidates")
    assert [each[-1] for each in rules] == [rounded(summary.rules[0].saving)]


def test_a_few_alerts_without_an_event_do_not_prove_that_dropping_them_saves():
    s = np.arange(2000)
    data = {"y": (s >= 1900) & (s % 2 == 0), "p": s, "rule": s >= 1840}
    costs = {"current": "rule", "cost_fp": 1, "cost_fn": 100}
    given = summarize(data, threshold=1900, **costs).policy
    assert (given.saving.value, given.verdict) == (pytest.approx(60), "cannot_tell")
    assert given.saving.low == pytest.approx(60 + 100 * np.log(0.025))
    assert summarize(data, **costs).policy.kind == "current"


@pytest.mark.parametrize("design", [{}, {"cluster": "card"}, {"cluster": "card", "weight": "w"}])
def test_the_error_of_a_given_policys_saving_owes_nothing_to_the_pools(design):
    data = payments(size=1500) | {"card": np.arange(1500) // 3, "w": 50.0 + np.arange(1500) % 2}
    saved = ((data["p"] >= 0.03) * 1 - data["rule"]) * (data["y"] * data["amount"] - 25)
    saved *= data["w"] if "weight" in design else 1
    units = np.bincount(data["card"], saved) if design else saved
    for seed in range(2):
        found = summarize(data, current="rule", threshold=0.03, seed=seed, **AMOUNTS, **design)
        assert found.policy.saving.se == pytest.approx(units.std(ddof=1) * len(units) ** 0.5)


def test_todays_rules_are_the_baseline_and_groups_are_never_advised():
    data = payments()
    data["p"] = np.where(data["desk"] == "a", data["p"], data["p"] / 20)
    summary = summarize(data, current="rule", by="desk", **COSTS)
    kinds = {each.kind: each for each in summary.policies}
    assert {each.against for each in summary.policies} == {"current"}
    assert kinds["current"].alerts == data["rule"].sum()
    assert kinds["by_group"].cost.value < summary.policy.cost.value
    assert kinds["by_group"].thresholds["b"] < kinds["by_group"].thresholds["a"]


@pytest.mark.parametrize(
    ("figures", "written"),
    [
        ((3_905_467, 3_412_345, 4_498_765), "3,900,000 (3,400,000 to 4,500,000)"),
        ((5_120, 240, 10_400), "5,100 (200 to 10,400)"),
        ((0.4312, 0.31, 0.57), "0.43 (0.31 to 0.57)"),
    ],
)
def test_money_has_no_more_digits_than_its_interval(figures, written):
    assert rounded(Estimate(*figures)) == written

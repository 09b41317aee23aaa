import pickle

import numpy as np
import pytest
from scipy.special import expit, logit, ndtr

import scorecheck
from scorecheck.questions.policies.candidates import Given, candidates_for
from scorecheck.questions.policies.choosing import choose
from scorecheck.questions.policies.expected_loss import expected_gain, risk_of
from scorecheck.questions.policies.flagging import ExpectedLoss
from scorecheck.questions.policies.pricing import compare, outlook
from scorecheck.questions.thresholds.goal import Costs, Goal

COSTS = {"cost_fp": 1, "cost_fn": 10}


class Advice:
    def __init__(self, data, scores="s", extras=None, **options):
        evaluation = scorecheck.evaluate("y", scores, data=data, **options)
        self.view, goal = evaluation._view, Goal.of(evaluation._view.options)
        sample, self.entries = evaluation._answer(candidates_for(self.view, goal, **extras or {}))
        self.choice = choose([each.candidate for each in self.entries], sample, goal)

    def index(self, kind=None, score="s"):
        named = [(each.candidate.kind, each.candidate.score) for each in self.entries]
        return self.choice.advised if kind is None else named.index((kind, score))

    @property
    def advised(self):
        found = self.entries[self.choice.advised].candidate
        return found.kind, found.score

    def thresholds(self, *which):
        entry, trial = self.entries[i := self.index(*which)], self.choice.trials[i]
        return [entry.threshold(self.view.axis(entry.candidate.score), e) for e in trial.positions]

    def counts(self, *which):
        return self.choice.trials[self.index(*which)].seen[0][:2]

    def outlook(self, *which):
        return outlook(self.choice, self.index(*which), 0.95)


def rows(seed, size=4000, shift=1.5):
    rng = np.random.default_rng(seed)
    y = rng.random(size) < 0.05
    return {
        "y": y,
        "s": shift * y + rng.standard_normal(size),
        "other": shift * y + rng.standard_normal(size),
        "amount": 300 * np.exp(rng.standard_normal(size)),
        "w": rng.choice([1.0, 4.0], size),
        "c": rng.integers(30, size=size),
    }


def counts_of(data, flagged, weights=1):
    return [(weights * flagged * each).sum() for each in (~data["y"], data["y"])]


def large_amount(rows):
    return rows.value > 1000


@pytest.mark.parametrize(("alarm", "miss", "counts"), [(1, 10, [2, 4]), (10, 1, [0, 2])])
def test_too_few_events_get_the_exact_optimum_and_no_verdict(alarm, miss, counts):
    data = {"y": [1] * 4 + [0] * 4, "s": [0.95, 0.85, 0.6, 0.4, 0.7, 0.5, 0.3, 0.1]}
    found = Advice(data, cost_fp=alarm, cost_fn=miss)
    assert found.counts() == pytest.approx(counts)
    assert found.outlook().verdict == "cannot_tell"


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (lambda s: s, {}),
        (lambda s: s, {"weight": "w", "cluster": "c"}),
        (lambda s: expit(s).astype(np.float32), {"weight": "w"}),
        (lambda s: np.floor(2 * s).astype(np.int8), {}),
        (lambda s: np.where(s > 3, np.inf, np.where(s < -1, -np.inf, s)), {}),
        (lambda s: np.floor(600 - 40 * s).astype(int), {"lower_is_positive": True}),
    ],
)
def test_the_threshold_is_round_and_its_counts_are_exact(change, options):
    data = rows(1)
    data["s"] = change(data["s"])
    found = Advice(data, **COSTS, **options)
    (threshold,) = found.thresholds()
    flagged = data["s"] <= threshold if "lower_is_positive" in options else data["s"] >= threshold
    assert threshold == float(f"{threshold:.4g}")
    weights = data["w"] if "weight" in options else 1
    assert found.counts() == pytest.approx(counts_of(data, flagged, weights))
    risk = risk_of(found.view.dataset.planner.answer(found.view.tally("s")), found.view.axis("s"))
    assert risk.predict(data["s"]).mean() == pytest.approx(data["y"].mean(), rel=0.2)


def test_smoothing_loses_less_than_the_exact_optimum():
    def cost(threshold):
        return 0.95 * ndtr(-threshold) + 0.5 * ndtr(threshold - 1.5)

    paid = []
    for seed in range(25):
        data = rows(seed, 2000)
        order = np.argsort(-data["s"])
        exact = data["s"][order][np.cumsum(np.where(data["y"][order], 10, -1)).argmax()]
        paid.append([cost(Advice(data, **COSTS).thresholds()[0]), cost(exact)])
    smooth, exact = np.mean(paid, axis=0) - cost(0.75 + np.log(1.9) / 1.5)
    assert 0 < smooth < 0.7 * exact


def test_a_jump_in_the_risk_is_not_smoothed_away():
    rng = np.random.default_rng(0)
    s = rng.random(20_000)
    data = {"y": rng.random(20_000) < np.where(s > 0.8, 0.4, 0.01), "s": s}
    assert Advice(data, **COSTS).thresholds() == pytest.approx([0.8], abs=0.002)


@pytest.mark.parametrize("shift", [0, -1.5])
@pytest.mark.parametrize(("miss", "kind"), [(5, "nobody"), (80, "everybody")])
def test_a_useless_score_adds_nothing(shift, miss, kind):
    found = Advice(rows(2, shift=shift), ["s", "other"], cost_fp=1, cost_fn=miss)
    assert found.advised == (kind, None)
    assert found.choice.baseline == found.choice.advised
    assert found.outlook("threshold").verdict != "better"


def test_the_winner_among_equals_is_charged_for_its_luck():
    rng, errors = np.random.default_rng(3), []
    for _ in range(12):
        y = rng.random(2000) < 0.05
        scores = {str(each): 1.5 * y + rng.standard_normal(2000) for each in range(10)}
        found = Advice({"y": y, **scores}, list(scores), **COSTS)
        truth = ndtr(1.5 - found.thresholds()[0])
        errors.append([found.counts()[1] / y.sum() - truth, found.outlook().recall.value - truth])
    seen, expected = np.mean(errors, axis=0)
    assert seen > 0.04 and abs(expected) < 0.025


@pytest.mark.parametrize("form", ["rows", "counts"])
def test_identical_rows_keep_the_variance_of_independent_ones(form):
    y, s, other = (np.array(each) for each in zip(*np.ndindex(2, 2, 2), strict=True))
    n = np.array([9000, 100, 150, 400, 100, 30, 40, 300])
    data, options = {"y": y, "s": s, "other": other, "n": n}, {"count": "n"}
    if form == "rows":
        data, options = {name: np.repeat(each, n) for name, each in data.items()}, {}
    found = Advice(data, ["s", "other"], **COSTS, **options)
    test = compare(found.choice, found.index("threshold"), found.index("threshold", "other"), 0.95)
    each = (s - other) * np.where(y, -10, 1)
    assert test.difference.value == pytest.approx(n @ each)
    assert test.difference.se == pytest.approx(np.sqrt(n @ each**2), rel=0.25)


def test_many_repeated_values_do_not_inflate_the_variance():
    data = rows(4, 3000) | {"n": np.full(3000, 50)}
    found = Advice(data, count="n", cost_fp=1, cost_fn=1.5).outlook("everybody", None)
    share = data["y"].mean()
    assert found.cost.se == pytest.approx(np.sqrt(150_000 * share * (1 - share)), rel=0.3)


@pytest.mark.parametrize("size", [500, 4000])
def test_clusters_of_one_row_keep_the_variance_of_independent_rows(size):
    ratios = []
    for seed in range(10):  # a standard error from the pools is itself off by about 9%
        data = rows(seed, size) | {"c": np.arange(size)}
        found = Advice(data, cluster="c", **COSTS).outlook("nobody", None)
        ratios.append(found.cost.se / (10 * data["y"].std() * size**0.5))
    assert np.mean(ratios) == pytest.approx(1, abs=0.1)


def test_copies_within_a_cluster_add_no_certainty():
    data = rows(5)
    copied = {name: np.tile(each, 4) for name, each in data.items()}
    once, often = (Advice(e, cluster="c", **COSTS).outlook("nobody", None) for e in (data, copied))
    assert often.cost.se == pytest.approx(4 * once.cost.se)


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"cluster": "c"}])
def test_row_order_and_batches_change_nothing(options):
    data, order = rows(6), np.random.default_rng(0).permutation(4000)
    data["s"] = data["s"].round(1)
    shuffled = {name: each[order] for name, each in data.items()}
    first = Advice(data, **COSTS, **options).outlook()
    second = Advice(shuffled, batch_rows=333, **COSTS, **options).outlook()
    for ours, theirs in ((first.saving, second.saving), (first.recall, second.recall)):
        assert (ours.value, ours.low) == pytest.approx((theirs.value, theirs.low), rel=1e-9)


@pytest.mark.parametrize(
    ("scored", "method"),
    [
        (lambda odds: expit(odds), "odds-shift"),
        (lambda odds: expit(odds + 3), "odds-shift"),
        (lambda odds: 500 + 20 * odds, "logistic"),
        (lambda odds: 5 + np.exp(odds / 1.5) * 100, "isotonic"),
    ],
)
def test_expected_loss_is_advised_and_nearly_the_best(scored, method):
    data, costs = rows(7, 8000), Costs(alert=25, value_lost=1)
    odds = logit(0.05) + 1.5 * (data["s"] - 0.75)
    data["s"] = scored(odds)
    found = Advice(data, value="amount", cost_per_alert=25)
    risk = found.entries[found.choice.advised].risk
    flagged = risk.predict(data["s"]) * data["amount"] >= 25
    gains = expected_gain(costs, expit(odds), data["amount"])
    assert (found.advised, risk.method) == (("expected_loss", "s"), method)
    assert found.counts() == pytest.approx(counts_of(data, flagged))
    assert gains @ flagged > 0.99 * gains.clip(0).sum()
    rule = ExpectedLoss(costs, risk, "s", found.view.axis("s"))
    assert pickle.loads(pickle.dumps(rule)) == rule


def test_scores_of_0_and_1_are_not_taken_as_certain():
    data = rows(7)
    data["s"] = np.digitize(data["s"], [1, 2]) / 2
    found = Advice(data, value="amount", cost_per_alert=25)
    rates = [data["y"][data["s"] == each].mean() for each in (0, 1)]
    risk = found.entries[found.index("expected_loss")].risk
    assert risk.predict(np.array([0.0, 1.0])) == pytest.approx(rates, rel=0.01)
    assert found.advised == ("expected_loss", "s")


def test_a_score_without_mistakes_may_still_make_some():
    data = rows(7, shift=20)
    cost = Advice(data, **COSTS).outlook().cost
    assert cost.low < 5 and 30 < cost.high < 50


def test_noise_gets_no_credit_for_what_the_amounts_save():
    found = Advice(rows(8, 8000, shift=0), value="amount", cost_per_alert=25)
    assert found.advised == ("expected_loss", None)


def test_amounts_that_only_events_have_make_no_rule():
    data = rows(9)
    data["amount"] *= data["y"]
    kinds = {e.candidate.kind for e in Advice(data, value="amount", cost_per_alert=25).entries}
    assert kinds == {"nobody", "everybody", "threshold"}


@pytest.mark.parametrize(
    ("shift", "rules_catch", "kind"),
    [(2.5, 0.0, "threshold"), (2.5, 0.5, "current_or_threshold"), (0, 0.5, "current")],
)
def test_todays_rules_are_replaced_joined_or_kept(shift, rules_catch, kind):
    data = rows(10, 8000, shift)
    caught = data["y"] & (np.random.default_rng(0).random(8000) < rules_catch)
    data["amount"] = np.where(caught | (data["amount"] > 3000), 2000.0, 1.0)
    found = Advice(data, extras={"current": large_amount}, value="amount", **COSTS)
    assert found.advised[0] == kind
    assert found.choice.baseline == found.index("current", None)
    flagged = (data["amount"] > 1000) | (
        data["s"] >= (found.thresholds("current_or_threshold")[0] or np.inf)
    )
    assert found.counts("current_or_threshold") == pytest.approx(counts_of(data, flagged))


@pytest.mark.parametrize("aim", [COSTS, {"recall_at_least": 0.7}])
def test_groups_and_given_policies_are_priced_but_not_advised(aim):
    data = rows(11)
    data["g"] = np.where(data["c"] < 15, "a", "b")
    data["s"] += 3 * (data["g"] == "b")
    perfect = Given("budget", "s", lambda rows: rows.event)
    extras = {"groups": {"g": ["a", "b"]}, "given": [perfect]}
    found = Advice(data, by="g", extras=extras, **aim)
    low, high = found.thresholds("by_group")
    flagged = data["s"] >= np.where(data["g"] == "a", low, high)
    assert found.advised == ("threshold", "s")
    assert high - low == pytest.approx(3, abs=0.6)
    assert found.counts("by_group") == pytest.approx(counts_of(data, flagged))
    assert found.outlook("by_group").saving > found.outlook().saving
    assert found.outlook("budget").recall.value == pytest.approx(1)


def test_a_floor_on_recall_is_just_met_and_holds_about_half_the_time():
    data = rows(12)
    found = Advice(data, recall_at_least=0.8)
    assert found.counts()[1] == pytest.approx(np.ceil(0.8 * data["y"].sum()))
    assert 0.3 < found.outlook().chances["recall"] < 0.6
    assert Advice(data, recall_at_least=0.05, **COSTS).outlook().chances["recall"] > 0.999


def test_limits_that_nothing_meets_leave_no_advice():
    assert Advice(rows(13), recall_at_least=0.9, precision_at_least=0.9).choice.advised is None


@pytest.mark.parametrize("aim", [COSTS, {"recall_at_least": 0.8}, {"alerts_at_most": 200}])
def test_the_better_model_is_found_in_the_aim(aim):
    data = rows(14)
    data["other"] += data["y"]
    found = Advice(data, ["s", "other"], **aim)
    test = compare(found.choice, found.index(), found.index("threshold"), 0.95)
    assert (test.score, test.verdict) == ("other", "better")


def test_one_cluster_or_a_constant_score_gives_no_false_certainty():
    data = rows(15) | {"c": np.zeros(4000, int)}
    assert Advice(data, cluster="c", **COSTS).outlook("threshold").saving.level is None
    flat = Advice(data | {"s": np.full(4000, 0.1)}, value="amount", cost_per_alert=25)
    assert flat.advised[1] is None

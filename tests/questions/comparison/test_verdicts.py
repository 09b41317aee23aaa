"""Verdicts on challengers and groups, and planning."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, brier_score_loss, log_loss
from statsmodels.stats.multitest import multipletests

from scorecheck import InputError, evaluate, plan


def scored(rows, seed=0, **gaps):
    rng = np.random.default_rng(seed)
    y = rng.random(rows) < 0.2
    noise = rng.standard_normal(rows)
    return y, {
        name: 1 / (1 + np.exp(1.4 + gap**2 / 2 - gap * (0.8 * noise + 0.6 * own + gap * y)))
        for (name, gap), own in zip(
            gaps.items(), rng.standard_normal((len(gaps), rows)), strict=True
        )
    }


@pytest.mark.parametrize(
    "measure", ["auc", "average_precision", "recall_at_fpr", "brier", "log_loss"]
)
def test_a_clearly_better_score_is_better_on_every_measure(measure):
    evaluation = evaluate(*scored(3000, old=1, new=1.8))
    assert evaluation.compare("new", "old", measure=measure).verdict == "better"
    assert evaluation.compare("old", "new", measure=measure).verdict == "worse"


def test_differences_equal_those_of_peers():
    y, scores = scored(500, old=1, new=1.2)
    evaluation = evaluate(y, scores)
    peers = {
        "average_precision": average_precision_score,
        "brier": brier_score_loss,
        "log_loss": log_loss,
    }
    for measure, peer in peers.items():
        found = evaluation.compare("new", "old", measure=measure)
        assert found.difference.value == pytest.approx(
            peer(y, scores["new"]) - peer(y, scores["old"])
        )
    paired = stats.ttest_rel((y - scores["new"]) ** 2, (y - scores["old"]) ** 2)
    assert evaluation.compare("new", "old", measure="brier").statistic == pytest.approx(
        paired.statistic
    )


def test_not_significant_is_not_equivalent():
    assert evaluate(*scored(200, a=1, b=1)).compare("a", "b").verdict == "cannot_tell"
    large = evaluate(*scored(200_000, a=1, b=1))
    assert large.compare("a", "b").verdict == "equivalent"
    assert large.compare("a", "b", margin=0.0001).verdict == "cannot_tell"


def test_the_report_adjusts_for_several_challengers():
    evaluation = evaluate(*scored(800, base=1, a=1.1, b=1.2, c=1.3))
    found = [each for each in evaluation.to_dict()["comparisons"] if each["measure"] == "auc"]
    plain = [evaluation.compare(name, "base").p_value for name in "abc"]
    assert [each["p_value_unadjusted"] for each in found] == plain
    assert [each["p_value"] for each in found] == pytest.approx(
        multipletests(plain, method="holm")[1]
    )


def test_a_group_equals_its_own_rows_and_may_lack_a_class():
    y, scores = scored(400, a=1)
    group = np.where(y | (np.arange(400) % 3 > 0), np.where(np.arange(400) % 2, "x", "y"), "clean")
    groups = evaluate(y, scores, by=group).to_dict()["groups"]["group"]
    alone = evaluate(y[group == "x"], {"a": scores["a"][group == "x"]}).to_dict()
    assert groups["x"]["scores"]["a"]["ranking"]["auc"] == alone["scores"]["a"]["ranking"]["auc"]
    assert groups["clean"]["scores"]["a"]["ranking"]["auc"]["value"] is None
    assert "no events" in groups["clean"]["data"]["undefined"]


def test_group_differs_allows_for_the_number_of_groups():
    from scorecheck.questions.groups.summary import differing_groups

    def differing(y, scores):
        evaluation = evaluate(y, scores, by=np.arange(len(y)) % 12)
        return evaluation._answer(differing_groups(evaluation._view))

    # Unadjusted, 24 tests would raise an alarm in about 28 of these 40 samples.
    assert sum(bool(differing(*scored(3000, seed, a=1))) for seed in range(40)) <= 5
    y, scores = scored(6000, a=1.5)
    scores["a"][3::12] = np.random.default_rng(0).permutation(scores["a"][3::12])
    assert [(each["group"], each["measure"]) for each in differing(y, scores)] == [("3", "auc")]
    findings = evaluate(y, scores, by=np.arange(6000) % 12)._summary["findings"]
    assert any(each["code"] == "group-differs" and " in 3 " in each["message"] for each in findings)


def test_a_planned_sample_gives_the_planned_precision():
    pilot = evaluate(*scored(20_000, a=1))
    for basis, assumed in ((pilot, {}), (None, {"auc": 0.76, "prevalence": 0.2})):
        sizes = plan(basis, width=0.03, ratio_within=1.05, **assumed)
        rows = {key: round(each.events + each.nonevents) for key, each in sizes.items()}
        auc = evaluate(*scored(rows["width"], 1, a=1)).auc()
        ratio = evaluate(*scored(rows["ratio_within"], 2, a=1)).observed_over_expected()
        # The formulas from assumptions are known to be a little cautious.
        assert 0.85 < (auc.high - auc.low) / 0.03 < 1.05
        assert 0.85 < np.log(ratio.high / ratio.low) / (2 * np.log(1.05)) < 1.05


def test_a_planned_sample_has_the_planned_power():
    size = plan(evaluate(*scored(100_000, old=1, new=1.25)), power=0.8)["gain"]
    rows = round(size.events + size.nonevents)
    found = [
        evaluate(*scored(rows, seed, old=1, new=1.25)).compare("new", "old") for seed in range(150)
    ]
    assert np.mean([each.p_value < 0.05 for each in found]) == pytest.approx(0.8, abs=0.12)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"auc": 0.8, "prevalence": 0.1}, "at least one goal"),
        ({"auc": 0.8, "width": 0.1}, "--prevalence"),
        ({"auc": 0.9, "prevalence": 0.1, "gain": 0.2}, "cannot gain"),
        ({"auc": 0.9, "prevalence": 0.1, "width": 0.2, "correlation": 0.3}, "--gain"),
    ],
)
def test_planning_refuses_what_it_cannot_use(arguments, words):
    with pytest.raises(InputError, match=words):
        plan(**arguments)

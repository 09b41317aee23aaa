"""What a reader with no statistics would stumble over. All rows are simulated."""

import re

import numpy as np
import pytest
from answer_rules import breaches
from scipy.special import expit, logit

from scorecheck import evaluate, evaluate_classes
from scorecheck.core.estimate import Estimate
from scorecheck.report.contents import contents
from scorecheck.report.document import Chart, Table
from scorecheck.report.explorer import explorer
from scorecheck.report.findings import worries
from scorecheck.report.more_events import more_events
from scorecheck.report.page_layout import Fold, arranged

RNG, SIZE = np.random.default_rng(0), 4000
RISK = expit(RNG.normal(-2, 1.5, SIZE))
EVENT, SITE = RNG.random(SIZE) < RISK, RNG.choice(["a", "b"], SIZE, p=[0.7, 0.3])
BLIND = RNG.permutation(RISK)
BLIND_AT_B = np.where(SITE == "b", BLIND, RISK)
ROWS = {"y": EVENT, "p": RISK, "site": SITE}


def blurred(by):
    return expit(logit(RISK) + by * (logit(BLIND) + 2))


def test_nothing_rests_on_a_policy_that_is_withheld():
    labels, site = np.isin(np.arange(600), [0, 5, 30, 60, 100]), np.arange(600) // 100 > 0
    options = {"by": site, "cost_fp": 1, "cost_fn": 200, "recall_at_least": 0.9}
    scant, waived = (
        evaluate(labels, -np.arange(600), **options, ignore=each) for each in ((), "few-events")
    )
    about_it = {"low-precision", "optimistic-threshold", "group-gap"}
    assert about_it <= {each.code for each in waived.findings}
    assert not about_it & {each.code for each in scant.findings}
    blocks = [each for section in contents(scant._summary).sections for each in section.blocks]
    headers = {name for each in blocks if isinstance(each, Table) for name in each.header}
    assert "Best here" in headers
    assert "In force" not in headers
    assert "too little evidence to advise it" in str(explorer(scant._summary, "score", typed=False))


def test_nothing_earns_a_yes_on_five_events():
    labels, rule = np.arange(100) < 5, np.arange(100) == 4
    score = np.where(np.arange(100) < 4, 0.8, 0.01)
    found = evaluate(labels, score, threshold=0.5, current=rule, terms="clinical")
    said = {each.topic: each.headline for each in found.answers}
    assert said["rules"] == said["net_benefit"] == "Too few events to say."


def test_roughly_never_claims_more_than_a_yes():
    predicted = np.r_[0.02, 0.05, 0.1, 0.3, 0.45]
    rows = np.r_[100_000, 40_000, 20_000, 6000, 600]
    events = (rows * predicted * [1, 1, 1, 1, 0.82]).round()
    found = evaluate(
        np.repeat([1, 0], 5), np.tile(predicted, 2), count=np.r_[events, rows - events]
    )
    assert found._summary.scores["score"].calibration.plain_verdict.within < 1.2
    assert found.answers[1].state == "roughly"
    assert found.answers[1].headline.endswith("1.25, but narrower stretches may be further off.")
    assert not breaches(found._summary)


def test_a_warning_says_what_each_measure_is():
    found = evaluate(
        "y", "p", data=ROWS | {"p": BLIND_AT_B}, reference=ROWS, by="site", threshold=0.2
    )
    said = {each.code: each.message for each in found.findings if each.severity == "warning"}
    assert {"group-differs", "group-gap", "worse-than-before", "threshold-failed"} <= set(said)
    unexplained = re.compile(r"\b(AUC|recall|precision|slope|over expected)\b(?!, where)")
    for message in said.values():
        assert not unexplained.search(re.sub(r"\(.*?\)", "", message)), message


@pytest.fixture(scope="module")
def crowded():
    scores = {f"m{n}": blurred(n / 4) / 3 for n in (4, 3, 2, 1)} | {"{}": RISK / 3}
    return evaluate(EVENT, scores, by=SITE, threshold=0.03)._summary


def test_of_many_findings_the_advised_scores_is_given_in_full(crowded):
    said = [each.text for each in worries(crowded)]
    (off,) = (each for each in said if "tolerance" in each)
    assert off.startswith("{}: The probabilities are too low")
    assert off.endswith("chances. Also 4 more findings like it, for m4, m3, m2 and m1.")
    assert any("accuracy of m4, m3, m2, m1 and {} is no better" in each for each in said)


def test_many_scores_leave_one_comparison_open_and_few_in_the_groups_chart(crowded):
    placed = {each.section.title: each for each in arranged(contents(crowded), 50)}
    table, fold = placed["Comparison"].blocks
    assert table.title.startswith("{} minus m4")
    assert isinstance(fold, Fold)
    assert len(fold.answers) == len(fold.blocks) == 3
    (chart,) = (each for each in placed["Groups"].blocks if isinstance(each, Chart))
    assert "{}" in chart.scores
    assert len(chart.scores) <= 2


def test_a_tie_names_the_score_that_the_other_answers_are_about():
    alike = evaluate(EVENT, {"a": RISK, "b": blurred(0.01), "c": blurred(0.02)}).answers[0]
    best, second, third = re.match(r"Use (\w), (\w) or (\w)\.", alike.headline).groups()
    assert {best, second, third} == set("abc")
    assert alike.detail.endswith(f"The other answers are about {best}.")
    unknown = evaluate(EVENT[:200], {"a": RISK[:200], "b": blurred(0.2)[:200]}).answers[0]
    assert unknown.detail.endswith(f"about {re.match(r'Cannot tell (.)', unknown.headline)[1]}.")


def test_the_better_queue_comes_with_what_each_catches():
    found = evaluate(EVENT, {"blind": BLIND, "p": RISK}, top=200)
    own, other = (EVENT[np.argsort(-each)[:200]].sum() for each in (RISK, BLIND))
    assert found.answers[0].detail == f"The events caught are {own}, against {other} for blind."


def test_an_advised_threshold_is_not_said_to_need_recalibrating():
    advised, given = (
        evaluate(EVENT, RISK / 10, cost_fp=1, cost_fn=5, **each)
        for each in ({}, {"threshold": 0.15})
    )
    assert "recalibration" in [each.topic for each in given.answers]
    assert "recalibration" not in [each.topic for each in advised.answers]


def test_a_week_from_which_a_policy_is_priced_has_its_date():
    day = np.datetime64("2025-01-06") + np.arange(SIZE) % 56
    score = np.where(day >= np.datetime64("2025-02-03"), blurred(3), RISK)
    found = evaluate(EVENT, score, time=day, every="week", recall_at_least=0.7)
    assert "from the week of 2025-02-03 on" in found.answers[2].detail


def test_few_events_never_show_that_more_would_not_help():
    slight = Estimate(0.1, -14, 14, 7, 0.95)
    assert "too small" in more_events(slight, 300)
    assert more_events(slight, 5) == "Run it again on more events."


def test_a_score_that_is_shown_to_be_noise_is_not_to_be_turned_round():
    counts = np.array([99, 101, 100, 100])
    few, many = (
        evaluate([1, 1, 0, 0], [3, 2, 3, 2], count=counts * each).findings for each in (1, 30)
    )
    assert ["turn it round" in e.message for e in few if e.code == "reversed-score"] == [True]
    assert ["turn it round" in e.message for e in many if e.code == "reversed-score"] == [False]


def test_braces_in_a_name_are_no_place_for_other_names():
    queues = {"{}": range(400, 0, -1), "b": range(400), "c": range(1, 401)}
    labels = [1] * 80 + [0] * 120 + [1] * 70 + [0] * 10 + [None] * 120
    said = worries(evaluate(labels, queues, unlabeled="negative", top=200)._summary)[0].text
    assert "are verified for {}, and" in said
    assert "its comparison with b (40.0% verified) and c (40.0% verified). " in said


def _classes_of(sizes, models):
    rng, kind = np.random.default_rng(0), np.repeat(np.arange(3), sizes)
    noisy = {e: rng.normal(size=(len(kind), 3)) + e * np.eye(3)[kind] for e in models}
    scores = {c: {f"m{e}": s[:, at] for e, s in noisy.items()} for at, c in enumerate("abc")}
    labels = np.array(list("abc"))[kind]
    return evaluate_classes(labels, scores, cost_fp=1, cost_fn=3).answers


@pytest.mark.parametrize("models", [[4], [0, 4]])
def test_classes_on_too_few_rows_get_no_yes_and_no_rule(models):
    asked = [e for e in _classes_of([8, 8, 8], models) if e.topic in ("model", "classes", "policy")]
    assert len(asked) == 1 + len(models)
    assert {each.state for each in asked} == {"cannot_tell"}


def test_a_class_with_too_few_rows_is_set_apart_from_the_others():
    ranks, _, policy, *_ = _classes_of([200, 200, 8], [4])
    assert ranks.headline.endswith("that is not shown for class c.")
    assert policy.state == "advice"
    assert "None could be judged for c." in policy.detail

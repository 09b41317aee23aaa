"""The advice of the first screen."""

from decimal import Decimal

import numpy as np
import pytest

from scorecheck import evaluate
from scorecheck.core.answer import Answer
from scorecheck.report.advice import advise
from scorecheck.report.document import Section
from scorecheck.report.policies import words as policies
from scorecheck.report.sections import all_sections

BAGS = [1] * 4 + [0] * 4, [0.95, 0.8512, 0.6, 0.4, 0.7, 0.5, 0.3, 0.1]
DAYS = np.datetime64("2025-03-01") + np.arange(8) // 2


def advice(*given, **options):
    return advise(evaluate(*given, **options)._summary)


def test_the_rule_comes_with_its_prices_and_its_catch():
    scores = {"poor": [0.5] * 8, "scanner": BAGS[1]}
    evaluation = evaluate(BAGS[0], scores, time=DAYS, count=[10] * 8, cost_fp=10, cost_fn=1)
    found = advise(evaluation._summary)
    assert found.model.headline.startswith("Use scanner.")
    assert found.at["threshold"] == 0.8
    for part in (
        "Flag rows where scanner is at or above 0.8: about 5 alerts a day",
        "On new rows, expect it to catch ",
        "Expect it to save ",
        "against flagging nobody",
    ):
        assert part in str(found.policy)
    counts, aim, *_ = policies.section(evaluation._summary).blocks
    assert "20 alerts in 4 days, catching 20 of 40 events" in counts.text
    assert "a false alarm costs 10 and a miss costs 1" in aim.text
    assert evaluation._summary.policy.saving.value == pytest.approx(20, abs=2)
    assert found.at.cost.value == 20


@pytest.mark.parametrize(
    ("labels", "options", "said"),
    [
        (BAGS[0], {}, "Cannot tell whether any threshold beats rows picked at random"),
        ([0] * 8, {"cost_fp": 1, "cost_fn": 2}, "There are no events"),
        (BAGS[0], {"guarantee_recall": 0.9}, "takes at least 29 events"),
        (BAGS[0], {"threshold": 0.55}, "at or above 0.55: 4 alerts. That catches 75%"),
        (BAGS[0], {"cost_fp": 1, "cost_fn": 0}, "Flag nobody. That misses all the events"),
        (BAGS[0], {"recall_at_least": 0.25, "lower_is_positive": True}, "at or below 0.4:"),
        (BAGS[0], {"top": 2, "lower_is_positive": True}, "flag rows where score is lowest"),
        (BAGS[0], {"top": 1, "per": "day", "time": DAYS}, "is highest each day"),
        (BAGS[0], {"top": 2, "value": [10] * 8}, "50% of the value at stake"),
    ],
)
def test_each_kind_of_rule_or_what_is_missing(labels, options, said):
    found = advice(labels, BAGS[1], ignore="few-events", **options)
    assert said in str(found.policy)
    assert len(found.answers) == 3


def test_five_scores_name_the_best_or_those_that_cannot_be_told_apart():
    rng = np.random.default_rng(1)
    events = rng.random(3000) < 0.1

    def among(*strengths):
        scores = {f"m{i}": rng.normal(size=3000) + s * events for i, s in enumerate(strengths)}
        return advice(events, scores)

    assert among(0.3, 0.8, 2, 0.8, 0.5).model.headline.startswith("Use m2.")
    close = among(0.3, 1.5, 0.6, 1.5, 0.5)  # both beat the first, which says nothing of the two
    assert sorted(close.contenders) == ["m1", "m3"]
    assert close.model.headline.startswith(("Cannot tell m1 from m3", "Cannot tell m3 from m1"))
    assert among(-1, -1, -1).model.headline.startswith("None is shown to rank better than chance")


def test_a_new_section_gets_a_line_about_the_advised_score(evaluation):
    summary = evaluation._summary
    score = advise(summary).score
    fair = [
        Answer("groups", "Is it fair?", "yes", f"Yes for {e}.", score=e) for e in ("old", "new")
    ]
    new = [
        Answer("changes", "Is it new?", "no", "No."),
        Answer("changes", "Is it new?", "no", "A long answer.", first_screen=False),
    ]
    added = [Section("A", [], answers=fair), Section("B", [], answers=new)]
    further = advise(summary, all_sections(summary) + added).further
    assert [each.headline for each in further] == [f"Yes for {score}.", "No."]


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("dtype", ["float64", "float32", "int64"])
@pytest.mark.parametrize("aim", [{}, {"cost_fp": 1, "cost_fn": 7}, {"alerts_at_most": 61}])
def test_the_short_threshold_flags_the_same_rows_and_none_is_shorter(aim, dtype, lower):
    rng = np.random.default_rng(2)
    events, sign = rng.random(300) < 0.1, -1 if lower else 1
    scores = (sign * (rng.normal(size=300) + events) * 1e5 ** (dtype == "int64")).astype(dtype)
    result = evaluate(events, scores, lower_is_positive=lower, batch_rows=70, **aim).to_dict()
    choice = result["scores"]["score"]["choice"]
    flagged = sign * scores >= scores.dtype.type(sign * choice["threshold"])
    short = Decimal(str(sign * choice["short_threshold"])).normalize()
    assert np.array_equal(sign * scores.astype(float) >= float(short), flagged)
    if len(short.as_tuple().digits) > 1:
        step = 10.0 ** (short.as_tuple().exponent + 1)
        for shorter in (float(short) // step + np.arange(-1, 3)) * step:
            assert not np.array_equal(sign * scores >= shorter, flagged)

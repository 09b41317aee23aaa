"""A policy flags the same rows in Python, in `apply`, in SQL and in the report."""

import pickle
import warnings

import duckdb
import numpy as np
import polars as pl
import pytest
from scipy.special import expit, logit

from scorecheck import InputError, Policy, evaluate
from scorecheck.cli.apply import apply
from scorecheck.evaluation.policy import _handed_over
from scorecheck.questions.policies.summary import priced
from scorecheck.questions.recalibration.maps import BrokenLine, Curve, Reading
from scorecheck.questions.thresholds.goal import Costs

SCORE, AMOUNT, GROUP = 'the "new" score', "amount in €", "o'clock zone"
COSTS = {"cost_per_alert": 20, "value": AMOUNT}
RULES = ["old rule", "`hour of day` < 2 -- at night", "\"o'clock zone\" = 'O''Hare' AND age > 60"]


def rows(seed, size=1500):
    """Round scores and amounts, so that many rows lie on a threshold or just break even."""
    rng = np.random.default_rng(seed)
    risk = expit(rng.normal(-3, 1.6, size)).round(2)
    gaps = pl.Series(rng.random(size) < 0.1)
    return pl.DataFrame(
        {
            "y": (rng.random(size) < risk).astype(int),
            SCORE: risk,
            AMOUNT: rng.choice([10, 50, 100, 200, 400, 1000, 2000], size),
            GROUP: rng.choice(["O'Hare", 'the "loop"', "a & b", "x; -- y"], size),
            "age": rng.integers(18, 80, size),
            "branch": rng.integers(3, size=size),
            "online": rng.random(size) < 0.5,
            "old rule": pl.Series((rng.random(size) < risk).astype(int)).set(gaps, None),
            "hour of day": pl.Series(rng.integers(48, size=size)).set(gaps.reverse(), None),
            "day": np.datetime64("2025-03-01") + rng.integers(5, size=size),
        }
    )


# How each score is made from the risk, and the options that say so.
SCORES = {
    "probability": (lambda p: p, {}),
    "float32": (lambda p: p.astype(np.float32), {}),
    "percent": (lambda p: (100 * p).round().astype(np.int16), {"scale": "percent"}),
    "logit": (lambda p: logit(p.clip(0.001, 0.999)).round(1), {"scale": "logit"}),
    "reversed": (lambda p: (800 - 500 * p).round().astype(int), {"lower_is_positive": True}),
    "reversed float32": (lambda p: (1 - p).astype(np.float32), {"reverse": SCORE}),
    "trained on a sample": (lambda p: (p / (p + (1 - p) / 20)).round(3), {}),
    "too sure": (lambda p: expit(2 * logit(p) + 3), {}),
}


def scored(table, name):
    make, options = SCORES[name]
    return table.with_columns(pl.Series(SCORE, make(table[SCORE].to_numpy()))), options


def applied(policy, table, folder, **options):
    policy.save(folder / "policy.json")
    assert Policy.load(folder / "policy.json") == policy
    table.drop("y").with_row_index().write_parquet(folder / "new.parquet")
    output = str(folder / "out.parquet")
    apply(str(folder / "policy.json"), str(folder / "new.parquet"), output=output, **options)
    return pl.read_parquet(output)["flagged"].cast(bool).to_list()


def check_alike(policy, table, folder):
    flagged = policy.flag(table.drop("y"))
    assert applied(policy, table, folder, batch_rows=800) == flagged.tolist()
    condition = policy.to_sql()
    found = duckdb.sql(f"SELECT {condition} FROM '{folder / 'new.parquet'}'").fetchall()
    assert [each for (each,) in found] == flagged.tolist()
    if policy.kind not in ("nobody", "everybody") and flagged.any():
        files = (str(folder / each) for each in ("policy.json", "new.parquet"))
        apply(*files, output=str(folder / "kept.csv"), where=condition)
        kept = pl.read_csv(folder / "kept.csv")["index"]
        assert kept.to_list() == np.flatnonzero(flagged).tolist()
    return flagged


def counts(table, flagged):
    return flagged.sum(), table["y"].to_numpy()[flagged].sum()


@pytest.mark.parametrize("name", SCORES)
def test_every_kind_flags_the_same_rows_everywhere(name, tmp_path):
    table, options = scored(rows(list(SCORES).index(name)), name)
    found = evaluate("y", SCORE, data=table, current=RULES, by=GROUP, **COSTS, **options)
    listed = found.policies()
    assert listed["kind"].n_unique() == 7
    for kind, own in listed.group_by("kind"):
        flagged = check_alike(found.policy(*kind), table, tmp_path)
        assert counts(table, flagged) in own.select("alerts", "caught").rows()


@pytest.mark.parametrize("name", SCORES)
def test_a_score_that_prints_as_the_threshold_is_flagged(name, tmp_path):
    table, options = scored(rows(1, 300), name)
    scores = table[SCORE].to_numpy()
    for score in np.random.default_rng(0).choice(np.unique(scores), 4):
        found = evaluate("y", SCORE, data=table, threshold=float(str(score)), **options)
        flagged = check_alike(found.policy(), table, tmp_path)
        assert flagged.tolist() == list(scores <= score if "reversed" in name else scores >= score)


@pytest.mark.parametrize(
    "groups",
    [
        {"cut": "age=30,50"},
        {"by": "branch"},
        {"by": "online"},
        {"by": "day"},
        {"by": GROUP, "cut": "age=45", "cross": True},
    ],
)
def test_groups_of_every_type_keep_their_thresholds(groups, tmp_path):
    table = rows(2)
    found = evaluate("y", SCORE, data=table, cost_fp=1, cost_fn=10, **groups)
    last = [e for e in found._answer(priced(found._view)) if e.price.kind == "by_group"][-1]
    policy = _handed_over(last.policy, found._view, ())
    flagged = check_alike(policy, table, tmp_path)
    assert counts(table, flagged) == (last.price.alerts, last.price.caught)
    judged = evaluate("y", data=table, policy=policy)._summary["policy"]
    assert (judged["alerts"], judged["caught"]) == counts(table, flagged)


@pytest.mark.parametrize(
    ("risk", "scale"),
    [
        (0.05, None),
        (Curve("odds-shift", Reading(), 0.0), None),
        (Curve("odds-shift", Reading("percent"), 0.0), "percent"),
        (Curve("odds-shift", Reading("percent"), -1.5), "percent"),
        (Curve("logistic", Reading(), 0.4, 1.3, 1.3), None),
        (BrokenLine(Reading(), (0.01, 0.2, 0.5), (0.02, 0.1, 0.4)), None),
    ],
)
def test_expected_loss_flags_the_rows_that_repay_an_alert(risk, scale, tmp_path):
    table, _ = scored(rows(3), scale or "probability")
    score, costs = None if isinstance(risk, float) else SCORE, Costs(alert=20.0, value_lost=1.0)
    policy = Policy("expected_loss", score, value=AMOUNT, costs=costs, risk=risk, scale=scale)
    chance = risk.predict(table[SCORE].to_numpy()) if score else risk
    repays = (chance * table[AMOUNT].to_numpy()).round(8) >= 20
    assert check_alike(policy, table, tmp_path).tolist() == repays.tolist()


def test_a_rating_is_flagged_from_its_grade(tmp_path):
    grades = np.array(["A", "B'", "C"])[np.digitize(rows(4)[SCORE], [0.05, 0.2])]
    table = rows(4).with_columns(pl.Series(SCORE, grades))
    found = evaluate("y", SCORE, data=table, grade_order=["A", "B'", "C"], threshold=2)
    assert check_alike(found.policy(), table, tmp_path).tolist() == list(grades != "A")


def test_a_budget_is_filled_with_the_first_rows_of_a_tie(tmp_path, capsys):
    table = rows(5)
    policy = evaluate("y", SCORE, data=table, top=100, per="day", time="day").policy()
    with pytest.warns(UserWarning, match="tied where the budget ends"):
        flagged = policy.flag(table)
    place = pl.col(SCORE).rank("ordinal", descending=True).over("day")
    assert flagged.tolist() == table.select(place <= 100).to_series().to_list()
    assert applied(policy, table, tmp_path, batch_rows=97) == flagged.tolist()
    assert "Those that come first were flagged" in capsys.readouterr().err
    with pytest.raises(InputError, match="A budget has no SQL"):
        policy.to_sql()


def test_a_budget_without_ties_flags_what_the_report_counts(tmp_path):
    table = rows(6).with_columns(pl.col(SCORE) * np.random.default_rng(0).uniform(0.9, 1, 1500))
    found = evaluate("y", SCORE, data=table, top=50, **COSTS)
    budgets = [e for e in found._answer(priced(found._view)) if e.price.kind == "budget"]
    assert [each.price.value for each in budgets] == [None, AMOUNT]
    for plain, price in budgets:
        policy = _handed_over(plain, found._view, ())
        with warnings.catch_warnings(action="error"):
            flagged = policy.flag(table)
        assert applied(policy, table, tmp_path) == flagged.tolist()
        judged = evaluate("y", data=table, policy=policy).to_dict()["policy"]
        assert counts(table, flagged) == (price.alerts, price.caught) == (50, judged["caught"])


@pytest.fixture(scope="module")
def found():
    return evaluate("y", SCORE, data=rows(7), current=RULES, by=GROUP, **COSTS)


@pytest.mark.parametrize(
    "kind", ["current", "threshold", "expected_loss", "by_group", "current_or_threshold"]
)
def test_a_saved_policy_is_judged_with_its_own_columns_and_costs(found, kind, tmp_path):
    policy, week = found.policy(kind), rows(8)
    policy.save(tmp_path / "policy.json")
    score = None if policy.score else SCORE
    judged = evaluate("y", score, data=week, policy=tmp_path / "policy.json", reference=rows(7))
    flagged, price = policy.flag(week), judged._summary["policy"]
    missed = week.filter(~flagged).filter(y=1)[AMOUNT].sum()
    assert (price["kind"], price["alerts"], price["caught"]) == (kind, *counts(week, flagged))
    assert price["cost"]["value"] == pytest.approx(20 * flagged.sum() + missed)
    assert not judged.policies()["advised"].any()
    assert judged.policy() == policy


def test_other_costs_reprice_a_policy_but_do_not_move_it(found):
    policy, week = found.policy("expected_loss"), rows(8)
    judged = evaluate("y", data=week, policy=policy, cost_fp=1, cost_fn=7)
    alerts, caught = counts(week, policy.flag(week))
    cost = pickle.loads(pickle.dumps(judged)).to_dict()["policy"]["cost"]["value"]
    assert cost == pytest.approx(alerts - caught + 7 * (week["y"].sum() - caught))


@pytest.mark.parametrize(
    ("kind", "options", "words"),
    [
        ("current_or_threshold", {"current": "age > 3"}, "made with --current"),
        ("expected_loss", {"value": "age"}, "made with --value"),
        ("threshold", {"lower_is_positive": True}, "do not reverse it"),
        ("threshold", {"score": "age"}, "not among the scores"),
        ("current", {}, "uses no score"),
    ],
)
def test_options_that_contradict_a_policy_are_refused(found, kind, options, words):
    with pytest.raises(InputError, match=words):
        evaluate("y", data=rows(8), policy=found.policy(kind), **options)


@pytest.mark.parametrize(
    ("kind", "change", "words"),
    [
        ("threshold", lambda t: t.drop(SCORE), "no column"),
        ("current", lambda t: t.drop("old rule"), "no column 'old rule'"),
        ("expected_loss", lambda t: t.with_columns(pl.col(AMOUNT).shift()), "position 0"),
        ("expected_loss", lambda t: t.with_columns(pl.col(SCORE) * 100), "scores from 0 to 1"),
        ("by_group", lambda t: t.with_columns(pl.lit("Mars").alias(GROUP)), "for 'Mars'"),
    ],
)
def test_rows_that_a_policy_cannot_judge_are_refused(found, kind, change, words, tmp_path):
    policy, table = found.policy(kind), change(rows(8))
    with pytest.raises(InputError, match=words):
        policy.flag(table)
    with pytest.raises(InputError, match=words.replace("position 0", "row 1")):
        applied(policy, table, tmp_path)
    assert not (tmp_path / "out.parquet").exists()


def test_a_row_with_a_missing_value_can_be_left_unjudged(tmp_path):
    policy, table = Policy("threshold", "s", 0.5), pl.DataFrame({"y": 0, "s": [0.9, None, 0.1]})
    assert policy.flag(table, missing="drop").tolist() == [True, False, False]
    assert applied(policy, table, tmp_path, missing="drop") == [True, None, False]


def test_there_is_no_policy_without_an_aim():
    assert evaluate("y", SCORE, data=rows(9)).policy() is None


def test_a_rule_that_sets_true_and_false_against_text_is_refused():
    table = {"online": [True, False]}
    assert Policy("current", current=("online = 'true'",)).flag(table).tolist() == [True, False]
    for rule in ("online = 'yes'", "online <> 'True'"):
        with pytest.raises(InputError, match="Write TRUE or FALSE"):
            Policy("current", current=(rule,)).flag(table)


def test_a_policy_for_whole_cases_is_not_handed_over_for_rows():
    found = evaluate("y", SCORE, data=rows(9), case="age", top=5)
    with pytest.raises(InputError, match="whole cases"):
        found.policy()


def test_an_incomplete_policy_is_refused():
    with pytest.raises(InputError, match="needs score"):
        Policy("threshold", threshold=0.5)

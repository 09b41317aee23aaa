"""Saving a policy, applying it and checking it again, from the command line."""

import json
from pathlib import Path

import polars as pl
import pytest

from scorecheck import Policy, evaluate
from scorecheck.simulation import surveillance

REPORT = ["report", "trades.csv", "--label", "abuse"]
AIM = ["--score", "challenger", "--value", "amount", "--cost-per-alert", "300"]


@pytest.fixture(autouse=True)
def trades(run):
    rows = surveillance(3000, event_rate=0.03, months=1)
    rows.write_csv("trades.csv")
    return rows


def test_a_saved_policy_flags_and_prices_what_the_report_did(run):
    _, out, _ = run(*REPORT, *AIM, "--save-policy", "policy.json", "--json", "-")
    chosen = json.loads(out)["policy"]
    status, _, err = run("apply", "policy.json", "trades.csv", "--output", "alerts.csv")
    alerts = pl.read_csv("alerts.csv").filter(flagged=1)
    assert (status, len(alerts), alerts["abuse"].sum()) == (0, chosen["alerts"], chosen["caught"])
    assert f"The policy flags {len(alerts):,} of them." in err

    Path("weekly").mkdir()
    Path("weekly/check.toml").write_text('policy = "../policy.json"')
    status, out, _ = run(*REPORT, "--config", "weekly/check.toml", "--json", "-")
    result = json.loads(out)
    judged, missed = result["policy"], pl.read_csv("alerts.csv").filter(flagged=0, abuse=1)
    assert (judged["kind"], judged["alerts"]) == (chosen["kind"], chosen["alerts"])
    assert judged["cost"]["value"] == pytest.approx(300 * len(alerts) + missed["amount"].sum())
    printed = run(*REPORT, "--policy", "policy.json", "--brief")[1]
    assert "What does the saved policy catch?" in " ".join(printed.split())


def test_a_saved_policy_is_set_against_the_result_that_advised_it(run):
    run(*REPORT, *AIM, "--save-policy", "policy.json", "--json", "review.json")
    _, out, _ = run(*REPORT, "--policy", "policy.json", "--previous", "review.json", "--json", "-")
    result = json.loads(out)
    recall = next(each for each in result["previous"]["changes"] if each["measure"] == "recall")
    assert recall["before"] == recall["now"] == result["policy"]["recall"]["value"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--score", "challenger", "--save-policy", "new.json"], "needs costs, a limit"),
        ([*AIM, "--save-policy", "-"], "--save-policy needs a path"),
        (["--policy", "desks.json", "--save-policy", "new.json"], "no thresholds by group"),
        (["--policy", "desks.json", "--json", "desks.json"], "desks.json"),
        (["--policy", "trades.csv"], "is not a policy"),
        (["--policy", "absent.json"], "absent.json"),
    ],
)
def test_what_cannot_be_saved_or_judged_is_refused(run, trades, flags, words):
    found = evaluate("abuse", "challenger", data=trades, by="desk", cost_fp=1, cost_fn=20)
    found.policy("by_group").save("desks.json")
    status, _, err = run(*REPORT, *flags)
    assert status == 2
    assert words in " ".join(err.split())
    assert not Path("new.json").exists()
    assert Policy.load("desks.json") == found.policy("by_group")


def test_a_policy_can_be_applied_to_a_score_of_another_name(run, trades):
    Policy("threshold", "then", 0.1).save("policy.json")
    flags = ["--score", "champion", "--column", "alert", "--output", "alerts.csv"]
    assert run("apply", "policy.json", "trades.csv", *flags)[0] == 0
    assert pl.read_csv("alerts.csv")["alert"].to_list() == (trades["champion"] >= 0.1).to_list()


def test_no_other_threshold_is_offered_beside_a_saved_one(run):
    aim = ["--score", "challenger", "--cost-fp", "1", "--cost-fn", "20"]
    assert "If a miss cost more" in run(*REPORT, *aim, "--save-policy", "policy.json")[1]
    assert "If a miss cost more" not in run(*REPORT, "--policy", "policy.json")[1]

"""What each of today's rules adds, and a score's saving against them under unverified labels."""

import json

import numpy as np
import polars as pl
import pytest

from scorecheck import InputError, evaluate
from scorecheck.cli import main

COSTS = {"value": "amount", "cost_per_alert": 10}
RULES = ["rule", "amount > 900"]


def payments(seed=0, rows=4000):
    """Simulated. Only the alerts of ``rule`` were investigated, which gives ``seen``."""
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=rows)
    p = 1 / (1 + np.exp(4 - 1.8 * risk))
    y, rule = rng.random(rows) < p, risk + 1.5 * rng.normal(size=rows) > 2.5
    columns = {"y": 1 * y, "p": p, "rule": 1 * rule, "amount": rng.lognormal(5, 1, rows).round()}
    columns |= {"w": rng.choice([1.0, 3.0], rows), "card": rng.integers(0, 300, rows)}
    frame = pl.DataFrame(columns | {"audited": 1 * (~rule & (rng.random(rows) < 0.5))})
    return frame.with_columns(
        seen=pl.when(pl.col("rule") == 1).then("y"),
        checked=pl.when(pl.col("rule") + pl.col("audited") == 1).then("y"),
    )


def saved(rows, lead, label="y"):
    return float((lead * (rows[label].fill_null(0) * rows["amount"] - 10)).sum())


def ahead(rows, threshold=0.1):
    return (rows["p"] >= threshold).cast(int) - rows["rule"]


@pytest.mark.parametrize("design", [{}, {"weight": "w", "cluster": "card", "batch_rows": 700}])
def test_each_line_adds_what_no_other_flags(design):
    rows = payments()
    found = evaluate("y", "p", data=rows, current=RULES, threshold=0.2, **COSTS, **design).rules()
    flags = np.stack([rows["rule"] == 1, rows["amount"] > 900, rows["p"] >= 0.2])
    y, amount = rows["y"].to_numpy(), rows["amount"].to_numpy()
    weight = rows["w"].to_numpy() if design else 1
    own, added = flags * weight, (flags & (flags.sum(axis=0) == 1)) * weight
    assert found.select("rule", "score").rows() == [(RULES[0], None), (RULES[1], None), (None, "p")]
    expected = {"alerts": own.sum(axis=1), "caught": own @ y, "added_alerts": added.sum(axis=1)}
    expected |= {"added_events": added @ y, "added_value": added @ (y * amount)}
    for name, each in (expected | {"saving": added @ (y * amount - 10)}).items():
        assert found[name].to_list() == pytest.approx(each), name
    assert (found["saving_low"] < found["saving"]).all()


def test_a_tie_at_the_end_of_a_budget_counts_in_proportion():
    found = evaluate([1, 0, 1, 0], [2, 2, 2, 2], current=[1, 1, 0, 0], top=1).rules()
    assert found.select("added_alerts", "added_events").rows()[0][1] == 0.75


def test_clusters_of_copies_leave_the_rate_as_uncertain_as_the_rows_did():
    rows = payments().with_row_index("id")
    once, copies = (
        evaluate("y", "p", data=data, current="rule", cluster="id").rules().row(0, named=True)
        for data in (rows, pl.concat([rows] * 4))
    )
    assert copies["added_events_low"] == pytest.approx(4 * once["added_events_low"])


def unverified(rows, label="seen", **options):
    return evaluate(label, "p", data=rows, current="rule", unlabeled="negative", **options)


def test_a_saving_runs_from_no_hidden_event_to_as_many_as_is_plausible():
    rows = payments()
    found = unverified(rows, threshold=0.1, **COSTS).to_dict()
    policy, only_ours = found["policy"], rows.filter(ahead(rows) == 1)
    recorded, ours = policy["unverified"]["recorded"], policy["unverified"]["ours"]
    assert (ours["alerts"], ours["stake"]) == (len(only_ours), only_ours["amount"].sum())
    assert recorded["value"] == pytest.approx(saved(rows, ahead(rows), "seen"))
    assert recorded["high"] < 0 < saved(rows, ahead(rows)) < policy["saving"]["high"]
    assert policy["saving"]["low"] == pytest.approx(recorded["low"])
    assert policy["verdict"] == "cannot_tell"
    assert found["dispute"]["saving"] == policy["saving"]
    assert found["dispute"]["worklist"]["disputed"] == len(only_ours)


def test_a_verdict_stands_where_no_plausible_case_overturns_it():
    found = unverified(payments(), threshold=0.01, cost_per_alert=10, cost_fn=11).to_dict()
    assert found["policy"]["unverified"]
    assert (found["policy"]["verdict"], found["dispute"]["worklist"]) == ("worse", None)


def test_an_audit_narrows_the_range_to_a_verdict():
    rows = payments(rows=20_000)
    found = unverified(rows, "checked", audit="audited", threshold=0.1, **COSTS).to_dict()["policy"]
    assert 0 < found["saving"]["low"] < saved(rows, ahead(rows)) < found["saving"]["high"]
    assert found["verdict"] == "better"


def test_rules_that_only_recorded_labels_favor_are_challenged_at_their_workload():
    rows = payments()
    found = unverified(rows, **COSTS).to_dict()
    assert (found["policy"]["kind"], found["dispute"]["top"]) == ("current", rows["rule"].sum())
    assert ("selective-labels", "critical") in [
        (e["code"], e["severity"]) for e in found["findings"]
    ]


def returned(worklist, rows):
    return worklist.with_columns(worklist_outcome=rows["y"].gather(worklist["worklist_row"]))


@pytest.mark.parametrize("design", [{}, {"cluster": "card"}, {"weight": "w"}])
def test_a_whole_worklist_gives_the_saving_of_complete_labels(design):
    rows = payments()
    found = unverified(rows, threshold=0.1, **COSTS, **design)
    worklist, lead = found.worklist(10_000), ahead(rows) * (rows["w"] if "weight" in design else 1)
    assert worklist["worklist_row"].to_list() == (lead > 0).arg_true().to_list()
    money = found.compare_with_worklist(returned(worklist, rows), measure="saving")
    assert money.difference.value == pytest.approx(saved(rows, lead))
    events = found.compare_with_worklist(returned(worklist, rows))
    assert events.difference.value == pytest.approx((lead * rows["y"]).sum())


def test_a_sample_by_stake_is_unbiased_and_covers():
    rows = payments()
    truth, found = saved(rows, ahead(rows)), []
    for seed in range(30):
        evaluation = unverified(rows, threshold=0.1, seed=seed, **COSTS)
        back = returned(evaluation.worklist(80), rows)
        found.append(evaluation.compare_with_worklist(back, measure="saving").difference)
    values = np.array([each.value for each in found])
    assert abs(values.mean() - truth) < 3 * values.std() / 30**0.5
    assert sum(each.low < truth < each.high for each in found) >= 27


def test_the_command_draws_with_one_score_and_settles_in_money(tmp_path, capsys):
    rows, (data, work, out) = payments(), (tmp_path / e for e in ("a.csv", "w.csv", "o.json"))
    rows.write_csv(data)
    command = ["worklist", str(data), "--label", "seen", "--score", "p", "--current", "rule"]
    command += ["--threshold", "0.1", "--value", "amount", "--cost-per-alert", "10"]
    assert main([*command, "--budget", "9999", "--output", str(work)]) == 0
    pl.read_csv(work).with_columns(worklist_outcome="y").write_csv(work)
    assert main([*command, "--outcomes", str(work), "--json", str(out)]) == 0
    (found,) = json.loads(out.read_text())["savings"]
    assert found["difference"]["value"] == pytest.approx(saved(rows, ahead(rows)))
    assert "p saves money against today's rules" in capsys.readouterr().out


def test_the_table_needs_rules():
    with pytest.raises(InputError, match="current"):
        evaluate([1, 0], [2, 1]).rules()


def test_an_audit_of_half_the_rows_doubles_the_error_of_the_events_that_it_found():
    rows = (
        payments(rows=20_000)
        .filter(pl.col("rule") == 0)
        .with_columns(checked=pl.when(pl.col("audited") == 1).then("y"))
    )
    options = {"audit": "audited", "threshold": 0.02, "cost_fn": 1, "cost_per_alert": 0}
    policy = unverified(rows, "checked", **options).to_dict()["policy"]
    found, recorded = policy["saving"], policy["unverified"]["recorded"]
    ratio = (found["high"] - found["low"]) / (recorded["high"] - recorded["low"])
    assert ratio == pytest.approx(2, abs=0.15)

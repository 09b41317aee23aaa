"""Every section is about the policy in force, and no figure of it has two values."""

import json

import numpy as np
import pytest
from scipy.special import expit

import scorecheck
from scorecheck.core.wording import count, percent, plural
from scorecheck.questions.policies.in_force import in_force
from scorecheck.report.document import Table
from scorecheck.report.explorer import explorer
from scorecheck.report.sections import all_sections
from scorecheck.report.thresholds.rule import at_policy, spoken_of

ROWS = 3000
COSTS = {"cost_fp": 1, "cost_fn": 8}
AIMS = {
    "threshold": {"threshold": 0.15},
    "threshold and costs": {"threshold": 0.3} | COSTS,
    "costs": COSTS,
    "amounts": {"value": "amount", "cost_per_alert": 12},
    "limit": {"recall_at_least": 0.7},
    "budget": {"top": 200},
    "budget with ties": {"top": 200, "score": ["coarse"]},
    "daily budget": {"top": 2, "per": "day", "score": ["coarse"]},
    "weekly budget": {"top": 9, "per": "week"} | COSTS,
    "current": {"current": ["amount > 200", "coarse > 0.35"]},
    "current and costs": {"current": "amount > 200"} | COSTS,
}
DESIGNS = [{}, {"weight": "w"}, {"cluster": "trader"}, {"weight": "w", "cluster": "trader"}]


def simulated(seed):
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(-3, 1.5, ROWS)
    p = expit(log_odds)
    return {
        "y": rng.random(ROWS) < p,
        "p": p,
        "weak": expit(log_odds + rng.normal(0, 2, ROWS)),
        "coarse": p.round(1),
        "amount": rng.lognormal(3.5, 1.5, ROWS),
        "desk": rng.choice(["a", "b", "c"], ROWS),
        "trader": rng.integers(60, size=ROWS),
        "w": rng.choice([1.0, 2.5], ROWS),
        "day": np.datetime64("2025-01-01") + rng.integers(90, size=ROWS),
    }


def evaluated(data, **options):
    return scorecheck.evaluate("y", data=data, **{"score": ["weak", "p"]} | options)


def queued(data, score, weights, top, per):
    days = data["day"].astype(int)
    period = {None: 0 * days, "day": days, "week": (days + 3) // 7}[per]
    same, scores = period[:, None] == period, data[score]
    above = (same & (scores > scores[:, None])) @ weights
    return ((top - above) / ((same & (scores == scores[:, None])) @ weights)).clip(0, 1)


def brute_force(e, data, weights, options):
    """Each row's chance of an alert."""
    policy = e._answer(in_force(e._view))
    if policy.kind == "budget":
        return queued(data, policy.score, weights, options["top"], options.get("per"))
    flagged = np.full(ROWS, policy.kind == "everybody")
    if policy.kind.startswith("current"):
        flagged |= data["amount"] > 200
        flagged |= (data["coarse"] > 0.35) & (len(policy.current) == 2)
    if policy.kind.endswith("threshold"):
        flagged |= data[policy.score] >= policy.threshold
    if policy.kind == "expected_loss":
        flagged |= policy.risk.predict(data[policy.score]) * data["amount"] >= 12
    return flagged * 1.0


def tables(sections, title):
    section = next(each for each in sections if each.title == title)
    return [each for each in section.blocks if isinstance(each, Table)]


def words(e):
    """All that the terminal, the page and the findings say."""
    return e.to_html() + str(e) + json.dumps(e._summary["findings"])


@pytest.mark.parametrize(("seed", "aim"), list(enumerate(AIMS)))
def test_the_policy_in_force_has_one_count_of_alerts_and_one_catch(seed, aim):
    data, options = simulated(seed), AIMS[aim] | DESIGNS[seed % 4]
    e = evaluated(data, by="desk", time="day", every="month", **options)
    summary, weights = e._summary, data["w"] if "weight" in options else np.ones(ROWS)
    chance = brute_force(e, data, weights, options)
    truth = pytest.approx([weights @ chance, weights @ (chance * data["y"])])
    score, at = at_policy(summary)
    assert [at.tp + at.fp, at.tp] == truth
    assert [summary.policy.alerts, summary.policy.caught] == truth
    for parts in (summary.groups["desk"], summary.periods):
        own = [spoken_of(summary, score, each.scores[score].alerts) for each in parts.values()]
        assert [sum(each.alerts for (each,) in own), sum(each.caught for (each,) in own)] == truth
    if budget := summary.scores[score].budget:
        assert [budget.alerts, budget.caught.value] == truth

    sections = all_sections(summary)
    (table,) = [
        each for each in tables(sections, "Thresholds") if each.title.endswith((score, "in force"))
    ]
    assert len(table.header) == 2
    assert dict(map(tuple, table.rows))["Events caught (TP)"] == count(at.tp)
    told = next(each for each in sections if each.title == "Policies").blocks[0].text
    assert f"{plural(at.tp + at.fp, 'alert')} in " in told
    assert f"catching {count(at.tp)} of" in told
    opening = explorer(summary, score)["scores"][list(summary.scores).index(score)]
    if at.threshold is not None:
        start = opening["start"]
        assert [opening["tp"][start] + opening["fp"][start], opening["tp"][start]] == truth


@pytest.mark.parametrize("aim", [{}, COSTS, {"top": 100}, {"threshold": 0.2}], ids=str)
@pytest.mark.usefixtures("charts_as_words")
def test_youdens_threshold_is_only_in_the_json_unless_it_is_asked_for(aim):
    data = simulated(0)
    options = {"by": "desk", "time": "day", "every": "month", "split": "2025-03-01", "score": "p"}
    e = evaluated(data, **options, **aim)
    assert "Youden" not in words(e)
    assert "youden" in [each["rule"] for each in e._summary["scores"]["p"]["thresholds"]]
    assert "Youden" in evaluated(data, score="p", youden=True, **aim).to_html()


@pytest.mark.usefixtures("unrendered_charts")
def test_without_an_aim_each_section_that_needs_a_policy_says_so():
    options = {"by": "desk", "time": "day", "every": "month", "split": "2025-03-01"}
    said = evaluated(simulated(0), **options).to_html()
    for start in ("alerts are not compared", "not counted by month", "No alerts are tested"):
        assert f"{start}, as no policy is in force" in said


def test_the_split_tests_a_given_policy_though_there_are_costs():
    data = simulated(1)
    e = evaluated(data, score="p", time="day", split="2025-03-01", threshold=0.3, **COSTS)
    tested, later = e.out_of_time().policy, data["day"] >= np.datetime64("2025-03-01")
    assert (tested.rule, tested.threshold) == ("given", 0.3)
    assert tested.after.confusion.tp == (later & data["y"] & (data["p"] >= 0.3)).sum()
    table = next(e for e in tables(all_sections(e._summary), "Over time") if "out of" in e.title)
    assert table.note == "Each side is under the threshold 0.3."
    assert table.rows[-3][2].startswith(percent(tested.after.confusion.recall.value))


def test_the_split_says_that_it_tests_what_the_earlier_rows_advise():
    data, options = simulated(2), {"score": "p", **AIMS["amounts"]}
    e = evaluated(data, time="day", split="2025-03-01", **options)
    later = data["day"] >= np.datetime64("2025-03-01")
    earlier = evaluated({name: each[~later] for name, each in data.items()}, **options)
    flagged, tested = brute_force(earlier, data, 1, options), e.out_of_time().policy
    assert (tested.rule, tested.kind) == ("advised", "expected_loss")
    assert tested.after.confusion.tp == flagged[later] @ data["y"][later]
    table = next(e for e in tables(all_sections(e._summary), "Over time") if "out of" in e.title)
    assert "the policy advised on the earlier rows" in table.note
    assert "stands in for the policy in force" in table.note


@pytest.mark.parametrize("aim", ["costs", "current"])
def test_a_saved_result_is_compared_under_the_policy_that_it_had_in_force(aim, tmp_path):
    earlier, data = evaluated(simulated(3), **AIMS[aim]), simulated(4)
    (path := tmp_path / "earlier.json").write_text(json.dumps(earlier.to_dict()))
    changes = evaluated(data, previous=path, **AIMS[aim])._summary.previous.changes
    (recall,) = [e for e in changes if e.measure == "recall" and e.rule in ("advised", "in_force")]
    assert recall.before == at_policy(earlier._summary)[1].recall.value
    assert recall.now == pytest.approx(brute_force(earlier, data, 1, {})[data["y"]].mean())


def test_the_worst_errors_are_those_of_the_policy_in_force():
    data = simulated(5) | {"id": np.arange(ROWS)}
    e = evaluated(data, score="p", id="id", **AIMS["amounts"])
    errors, flagged = e.errors(rows=ROWS), brute_force(e, data, 1, {}) == 1
    assert {int(each) for each in errors["id"]} == set(np.flatnonzero(flagged != data["y"]))


@pytest.mark.parametrize("removal", [{}, {"remove_caught": True}], ids=str)
def test_first_catch_counts_no_alert_on_an_innocent_day(removal):
    data = simulated(6)
    options = {"case": "trader", "time": "day", "top": 2, "per": "day", "score": "weak"}
    e = evaluated(data, **options, **removal)
    caught = set()
    for day in np.unique(data["day"]):
        today = [(t, (data["day"] == day) & (data["trader"] == t)) for t in range(60)]
        today = [(t, own) for t, own in today if own.any() and not (removal and t in caught)]
        today.sort(key=lambda each: -data["weak"][each[1]].max())
        caught |= {trader for trader, own in today[:2] if data["y"][own].any()}
    found = e.first_catch()
    assert found.caught.value * found.offenders == pytest.approx(len(caught))
    if removal:
        assert e.at_budget().caught.value == pytest.approx(len(caught))


def test_a_gate_on_a_saved_policy_is_not_met_by_a_threshold_tuned_afresh(tmp_path):
    data, path = simulated(7), tmp_path / "policy.json"
    evaluated(data, score="p", threshold=0.5).policy().save(path)
    e = evaluated(data, score="p", policy=path, by="desk", **COSTS)
    assert e.choose_threshold().threshold < 0.2
    for name in ("recall", "groups.desk.a.recall"):
        e.require(f"{name} < 0.3")
        with pytest.raises(scorecheck.GateFailed):
            e.require(f"{name} >= 0.5")


@pytest.mark.parametrize("aim", ["amounts", "weekly budget"])
def test_a_saved_policy_is_listed_once_and_compared_with_the_result_that_saved_it(aim, tmp_path):
    options = {"score": "p", "time": "day"}
    earlier = evaluated(simulated(3), **options, **AIMS[aim])
    earlier.policy().save(policy := tmp_path / "policy.json")
    (path := tmp_path / "earlier.json").write_text(json.dumps(earlier.to_dict()))
    summary = evaluated(simulated(4), policy=policy, previous=path, **options)._summary
    recalls = [each for each in summary.previous.changes if each.measure == "recall"]
    (recall,) = spoken_of(summary, "p", recalls)
    assert recall.before == at_policy(earlier._summary)[1].recall.value
    assert recall.now == at_policy(summary)[1].recall.value

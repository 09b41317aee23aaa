import copy
import csv
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import scorecheck
from scorecheck import GateFailed, InputError

RELEASED = Path(__file__).with_name("7a65cfb.json")
OF_CHANGES = {"worse-than-before", "threshold-failed"}
GATES = ("previous.auc.verdict != worse", "previous.threshold_verdict != failed")


def evaluate(rows, score="s", **options):
    return scorecheck.evaluate("y", score, data=rows, **{"threshold": 0.15} | options)


def saved(rows, score="s", **options):
    return json.loads(json.dumps(evaluate(rows, score, **options).to_dict()))


def warnings(result):
    return {e["code"] for e in result["findings"] if e["severity"] == "warning"} & OF_CHANGES


def answer(result):
    return next(each for each in result["answers"] if each["topic"] == "changes")


def prints(result):
    return [each["data"]["fingerprint"] for each in result["history"]]


@pytest.fixture(scope="module")
def chain(sample):
    """A good run, and two in which the model is broken."""
    results = [saved(sample(1))]
    for seed in (2, 3):
        results.append(saved(sample(seed, auc=0.68), previous=results[-1]))
    return results


def test_each_result_holds_every_run_and_itself_last(chain):
    assert [len(each["history"]) for each in chain] == [1, 2, 3]
    for run, result in zip(chain[-1]["history"], chain, strict=True):
        assert (run["source"], run["data"]) == (result["data"]["source"], result["data"])
        auc = result["scores"]["s"]["ranking"]["auc"]
        wanted = {key: auc[key] for key in ("value", "low", "high")}
        assert run["scores"]["s"]["auc"] == pytest.approx(wanted, rel=1e-5)


def test_a_lasting_fall_stays_a_warning_and_fails_its_gates(sample, chain):
    evaluation = evaluate(sample(4, auc=0.68), previous=chain[-1])
    result = evaluation.to_dict()
    assert warnings(chain[1]) == warnings(chain[2]) == warnings(result) == OF_CHANGES
    assert not OF_CHANGES & set(result["previous"]["findings"]["resolved"])
    for gate in (*GATES, "previous.gini.verdict != worse", "previous.good_level.auc.now > 0.75"):
        with pytest.raises(GateFailed):
            evaluation.require(gate)
    level = result["previous"]["good_level"]["changes"][0]
    assert (level["first_good"], level["last_good"], level["since"]) == (1, 1, 2)
    assert answer(result)["headline"].startswith("No. The fall has lasted: it ranks worse")
    aucs = evaluation.changes().filter(measure="auc")
    assert aucs.select("against", "verdict").rows() == [
        ("previous", "worse"),
        ("good_level", "worse"),
    ]
    recalls = evaluation.history().filter(measure="recall", rule="given", threshold=0.15)
    assert recalls["run"].to_list() == [1, 2, 3, 4]


def test_a_mended_model_passes_again(sample, chain):
    """The broken model raised fewer false alarms, which must not become the good level."""
    result = chain[-1]
    for seed in (4, 5):
        evaluation = evaluate(sample(seed), previous=result)
        evaluation.require(*GATES)
        result = evaluation.to_dict()
        assert not warnings(result)


def test_lasting_miscalibration_stays_a_warning(sample, chain):
    second = saved(sample(2, odds=2.5), previous=chain[0])
    third = saved(sample(3, odds=2.5), previous=second)
    assert "worse-than-before" in warnings(third)
    assert answer(third)["detail"].startswith("Events are 0.5")


def test_a_fresh_start_keeps_the_runs_and_accepts_the_level(sample, chain):
    fresh = saved(sample(4, auc=0.68), previous=chain[-1], afresh=True)
    later = saved(sample(5, auc=0.68), previous=fresh)
    assert (warnings(fresh), warnings(later), len(later["history"])) == (set(), set(), 5)


def test_the_same_rows_count_once(sample, chain):
    again = saved(sample(3, auc=0.68), previous=chain[-1])
    assert len(again["history"]) == 4
    first, second = (e["previous"]["good_level"]["changes"][0] for e in (chain[-1], again))
    assert first == second
    assert warnings(again) == OF_CHANGES


def test_a_run_without_events_mends_nothing(sample, chain):
    empty = saved(sample(4) | {"y": np.zeros(4000, int)}, previous=chain[-1])
    later = saved(sample(5, auc=0.68), previous=empty)
    assert warnings(empty) == warnings(later) == OF_CHANGES


def test_runs_with_other_options_are_passed_over(sample, chain):
    other = saved(sample(4, auc=0.68), previous=chain[-1], weight="w")
    assert (other["previous"]["good_level"], warnings(other)) == (None, set())
    said = answer(other)
    assert (said["state"], "--weight" in said["next_step"]["text"]) == ("cannot_tell", True)
    assert "option weight differs" in said["detail"]
    assert warnings(saved(sample(5, auc=0.68), previous=other)) == OF_CHANGES


def test_naming_clusters_forgets_no_fall(sample, chain):
    first = saved(sample(4, auc=0.68), previous=chain[-1], cluster="c")
    second = saved(sample(5, auc=0.68), previous=first, cluster="c")
    assert warnings(first) == warnings(second) == OF_CHANGES
    assert second["previous"]["good_level"]["changes"][0]["last_good"] == 1


def test_limits_that_ignored_clusters_raise_no_alarm_once_they_are_named(sample):
    def copied(seed):
        """Each cluster is one row forty times over, so plain limits are far too narrow."""
        rows = sample(seed, rows=300) | {"c": np.arange(300)}
        return {key: np.repeat(each, 40) for key, each in rows.items()}

    first = saved(copied(1))
    second = saved(copied(2), previous=first)
    third = saved(copied(3), previous=second, cluster="c")
    alone = saved(copied(1), cluster="c")
    rightly = saved(copied(2), previous=alone, cluster="c")
    rightly = saved(copied(3), previous=rightly, cluster="c")
    found, wanted = (
        e["previous"]["good_level"]["changes"][0]["difference"] for e in (third, rightly)
    )
    assert found["se"] == pytest.approx(wanted["se"], rel=0.1)
    assert not warnings(third)


def test_another_threshold_has_its_own_history_and_resolves_nothing(sample, chain):
    moved = saved(sample(4, auc=0.68), previous=chain[-1], threshold=0.1)
    assert warnings(moved) == {"worse-than-before"}
    assert "threshold-failed" not in moved["previous"]["findings"]["resolved"]


def test_a_score_that_is_added_has_its_own_history(sample, chain):
    def both(seed):
        return sample(seed, auc=0.68) | {"t": sample(seed, auc=0.68)["s"] ** 2}

    added = saved(both(4), ["t", "s"], previous=chain[-1])
    assert {e["score"] for e in added["findings"] if e["code"] in OF_CHANGES} == {"s"}
    assert answer(added)["headline"].startswith("No, for s.")
    assert not warnings(saved(both(5), "t", previous=added))


def test_the_gravest_change_leads(sample, chain):
    found = saved(sample(2, auc=0.9, odds=3), previous=chain[0], threshold=())
    assert found["previous"]["changes"][0]["verdict"] == "better"
    assert answer(found)["headline"] == "No. Its probabilities are worse."


def test_a_pattern_starts_a_history_from_any_release(sample, chain, run):
    Path("week9.json").write_text(RELEASED.read_text())
    for name, result in (("week10", chain[0]), ("week11", chain[1])):
        without = {key: each for key, each in result.items() if key != "history"}
        Path(f"{name}.json").write_text(json.dumps(without))
    pl.DataFrame(sample(3, auc=0.68)).write_csv("now.csv")
    command = "report", "now.csv", "--label", "y", "--score", "s", "--threshold", "0.15"
    wanted = [json.loads(RELEASED.read_text())["data"]["fingerprint"], *prints(chain[1])]
    listed = [word for n in (9, 10, 11) for word in ("--previous", f"week{n}.json")]
    for previous in (["--previous", "week*.json"], listed):
        status, out, _ = run(*command, *previous, "--json", "-", "--tables", "t")
        result = json.loads(out)
        assert (status, prints(result)[:-1], warnings(result)) == (0, wanted, OF_CHANGES)
        assert result["previous"]["source"] == "week11.json"
    rows = list(csv.DictReader(Path("t/history.csv").read_text().splitlines()))
    assert [float(e["scores.s.auc.value"]) > 0.75 for e in rows] == [True, True, False, False]
    assert run(*command, "--previous", "week*.json", "--json", "week11.json")[0] == 2


def test_results_of_one_chain_are_ordered_by_it_and_counted_once(sample, chain, tmp_path):
    for name, result in zip(("jan", "feb", "mar"), chain, strict=True):
        (tmp_path / f"{name}.json").write_text(json.dumps(result))
    assert prints(saved(sample(4), previous=tmp_path / "*.json"))[:-1] == prints(chain[-1])


def test_names_that_do_not_sort_by_date_need_dated_rows(sample, tmp_path):
    def write(**options):
        for month, name in enumerate(("jan", "feb"), 1):
            rows = sample(month, rows=300) | {"d": np.full(300, np.datetime64(f"2025-0{month}-28"))}
            (tmp_path / f"{name}.json").write_text(json.dumps(saved(rows, **options)))
        return saved(sample(3, rows=300), previous=tmp_path / "*.json")["history"]

    with pytest.raises(InputError, match="do not sort by date"):
        write()
    days = [each.get("last_day") for each in write(time="d", every="month")]
    assert days == ["2025-01-28", "2025-02-28", None]


@pytest.mark.parametrize(
    "damage",
    [
        lambda runs: runs.clear(),
        lambda runs: runs.pop(),
        lambda runs: runs.insert(0, None),
        lambda runs: runs[0].pop("options"),
        lambda runs: runs[0]["options"].update(reverse=5),
        lambda runs: runs[0]["data"].update(events=-1),
        lambda runs: runs[0]["scores"]["s"]["auc"].update(value=None),
        lambda runs: runs[1]["scores"]["s"]["auc"].update(low=2),
        lambda runs: runs[1]["scores"]["s"]["auc"].update(value=7),
        lambda runs: runs[1].update(scores=[]),
    ],
)
def test_a_damaged_history_is_refused(sample, chain, damage):
    result = copy.deepcopy(chain[-1])
    damage(result["history"])
    with pytest.raises(InputError, match="damaged history"):
        evaluate(sample(4, rows=50), previous=result)


def test_a_history_holds_no_secret_of_an_earlier_release(sample):
    old = json.loads(RELEASED.read_text())
    old["options"]["query"] = "SELECT * FROM dblink('host=h password=hunter2', 'SELECT 1')"
    old["options"]["join"] = "postgresql://me:hunter2@h/db"
    assert "hunter2" not in json.dumps(saved(sample(2, rows=300), previous=old))


def test_a_long_history_stays_small_and_remembers_its_good_level(sample):
    names = list("abcdef")

    def rows(seed, auc):
        return sample(seed, auc) | dict.fromkeys(names, sample(seed, auc)["s"])

    good, bad = saved(rows(1, 0.82), names), saved(rows(2, 0.68), names)
    rng, runs = np.random.default_rng(0), list(good["history"])
    for _ in range(497):
        runs.append(run := copy.deepcopy(bad["history"][0]))
        for figure in (each for own in run["scores"].values() for each in own.values()):
            shift = rng.normal() * (figure["high"] - figure["low"]) / 4
            figure.update({key: float(f"{each + shift:.6g}") for key, each in figure.items()})
    evaluation = evaluate(rows(3, 0.68), names, previous=bad | {"history": runs + bad["history"]})
    result = evaluation.to_dict()
    assert len(result["history"]) == 500
    assert len(json.dumps({"history": result["history"]}, indent=2)) < 1e6
    assert all("auc" in run["scores"]["f"] for run in result["history"])
    assert warnings(saved(rows(4, 0.68), names, previous=result)) == OF_CHANGES


def test_each_class_has_its_history(sample):
    def judge(seed, auc, **options):
        rows = sample(seed, auc, rows=2000)
        table = {"y": np.where(rows["y"], "a", "b"), "a": rows["s"], "b": 1 - rows["s"]}
        return scorecheck.evaluate_classes(
            "y", {"a": "a", "b": "b"}, data=table, **options
        ).to_dict()

    third = judge(3, 0.65, previous=[judge(1, 0.85), judge(2, 0.65)])
    assert [len(each["history"]) for each in third["classes"].values()] == [3, 3]
    assert "worse-than-before" in warnings(third)

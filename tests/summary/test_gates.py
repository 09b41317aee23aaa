"""A gate reaches every figure of a result, and nothing slips through it."""

import copy
from collections import Counter, defaultdict
from functools import cache

import pytest
from promises import figures as recorded

from scorecheck import GateFailed, InputError, evaluate
from scorecheck.core.long_table import figures, names_in
from scorecheck.summary.gate_names import values_of
from scorecheck.summary.gates import parse_gate, require

DRAWN = {"curve", "curves", "distribution", "roc_band"}


def is_figure(key, value):
    return isinstance(value, int | float) or (value and str(key).endswith(("verdict", "light")))


def in_json(node, key=None):
    """Found with no help from the long table."""
    if isinstance(node, dict):
        return [e for k, each in node.items() if k not in DRAWN for e in in_json(each, k)]
    if isinstance(node, list):
        return [e for each in node for e in in_json(each, key)]
    return [(key, node)] if is_figure(key, node) else []


def in_table(result):
    for figure in figures(result, lambda path: path[-1].name not in DRAWN):
        for field, value in figure.fields.items():
            path = figure.path + ((field, "key"),) * figure.is_estimate
            if is_figure(next(name for name, kind in path[::-1] if kind == "key"), value):
                yield path, value


def results(feature, gate):
    return {e.name: e.value for e in parse_gate(gate).results(recorded.result(feature))}


@cache
def table_of(feature):
    return dict(in_table(recorded.result(feature)))


@pytest.mark.parametrize("feature", recorded.FEATURES)
def test_the_table_holds_every_number_and_verdict(feature):
    repeated = ("macro", "micro", "weighted", "confusion")  # those of the first model
    result = {key: each for key, each in recorded.result(feature).items() if key not in repeated}
    assert Counter(table_of(feature).values()) == Counter(value for _, value in in_json(result))


def test_every_kind_of_figure_is_reached_by_its_name_and_by_wildcards():
    """Figures of a kind differ only in whose they are. Each kind is tried where rows are fewest."""
    kinds = defaultdict(lambda: defaultdict(list))
    for feature in recorded.FEATURES:
        for path in table_of(feature):
            steps = ((name if kind == "key" else "*") for name, kind in path if kind != "row")
            kinds[".".join(steps)][feature].append(path)
    assert len(kinds) > 2000
    for number, (wild, held) in enumerate(kinds.items()):
        if wild.endswith((".high", ".se", ".level")) and number % 23:
            continue  # an estimate's value and lower limit stand for its other fields
        feature, paths = min(held.items(), key=lambda each: len(each[1]))
        result, table, path = recorded.result(feature), table_of(feature), paths[-1]
        name = ".".join(name for name, kind in path if kind != "row")
        found = values_of(result, name)
        assert (found[path], set(found.values())) == (table[path], {table[path]}), name
        if number % 23 == 0:
            found = values_of(result, wild)
            assert [found[each] for each in paths] == [table[each] for each in paths], wild


def test_short_names_reach_the_parts_of_each_question():
    def new(feature):
        return recorded.result(feature)["scores"]["new"]

    grades, benefit = new("grades")["grades"]["table"], new("default")["net_benefit"][3]
    period = recorded.result("periods")["periods"]["2025-Q2"]["scores"]["new"]
    split = recorded.result("split")["split"]["scores"]["new"]
    folds = [e for e in recorded.result("folds")["folds"]["table"] if e["score"] == "new"]
    for feature, name, values in (
        ("grades", "new.grades.*.jeffreys_p_value", [e["jeffreys_p_value"] for e in grades]),
        ("grades", "new.grades.1.observed.high", [grades[1]["observed"]["high"]]),
        ("zones", "new.zones.1.rate", [new("zones")["zones"][0]["rate"]["value"]]),
        ("default", "new.bands.2.rows", [new("default")["calibration"]["bands"][1]["rows"]]),
        ("default", f"new.net_benefit.{benefit['threshold']}.model", [benefit["model"]["value"]]),
        ("periods", "new.periods.2025-Q2.auc.low", [period["ranking"]["auc"]["low"]]),
        ("periods", "periods.2025-Q2.new.recall", [e["recall"]["value"] for e in period["alerts"]]),
        ("folds", "new.folds.*.auc", [e["auc"] for e in folds]),
        ("split", "new.split.after.auc", [split["after"]["auc"]["value"]]),
        ("slices", "slices.*.p_value", [e["p_value"] for e in recorded.result("slices")["slices"]]),
    ):
        assert list(results(feature, f"{name} >= 0").values()) == values != [], name


def test_a_gate_gives_each_value_and_whether_it_holds():
    rows = recorded.simulated()
    scores = {"new": rows["new"], "low": rows["new"] / 3}
    result = evaluate(rows["event"], scores, grade=rows["grade"]).to_dict()
    found = parse_gate("grades.*.light == green").results(result)
    lights = {
        f"scores.{score}.grades.table.{each['grade']}.light": each["light"]
        for score, own in result["scores"].items()
        for each in own["grades"]["table"]
    }
    assert {each.name: each.value for each in found} == lights
    assert [each.holds for each in found] == [each == "green" for each in lights.values()]
    assert {each.holds for each in found} == {True, False}
    with pytest.raises(GateFailed, match=r"grades\.\d\.fails of low is True"):
        require(result, ["grades.*.fails == false"])


def test_a_typed_result_gives_what_its_json_does():
    e = recorded.evaluation("previous")
    assert list(figures(e._summary)) == list(figures(e.to_dict()))
    for name in ("previous.recall.verdict", "recall.low", "grades.*.light"):
        assert values_of(e._summary, name) == values_of(e.to_dict(), name)


def test_a_new_question_needs_no_code():
    result = copy.deepcopy(recorded.result("default"))
    result["scores"]["new"]["tiers"] = [{"rows": 5}, {"rows": 7}]
    found = {each.name: each.value for each in parse_gate("tiers.2.rows > 0").results(result)}
    assert found == {"scores.new.tiers.2.rows": 7, "scores.old.tiers.2.rows": None}


def test_a_part_that_lacks_a_figure_fails():
    rows = recorded.simulated()
    rows = {k: e[(rows["grade"] < 4) | (rows["site"] != "c")] for k, e in rows.items()}
    e = evaluate("event", "new", data=rows, grade="grade", by="site")
    e.require("groups.site.*.grades.3.rows > 0")
    for name in ("groups.site.*.grades.4.rows", "groups.grades.4.rows"):
        with pytest.raises(GateFailed) as failed:
            e.require(f"{name} > 0")
        assert failed.value.failures == [f"{name} > 0: site c: grades.4.rows is undefined"]


def test_a_parts_own_thresholds_must_be_named():
    found = values_of(recorded.result("groups"), "groups.site.*.recall")
    assert {names_in(path)["threshold"] for path in found} == {"0.1"}
    with pytest.raises(InputError):
        results("groups", "groups.site.*.f1 > 0")
    assert results("groups", "groups.site.*.thresholds.f1 > 0")


def test_names_may_hold_dots_and_be_those_of_keys_or_of_each_other():
    rows = recorded.simulated()
    scores = {"v1.2": rows["old"], "cost": rows["new"], "previous": rows["flawed"]}
    groups = [("cost", "a.b", "scores")[each % 3] for each in rows["trader"]]
    e = evaluate(rows["event"], scores, by={"x.y": groups}, cost_fp=1, cost_fn=9)
    for name, whose in (
        ("v1.2.auc", [{"score": "v1.2"}]),
        ("previous.auc", [{"score": "previous"}]),
        ("groups.x.y.a.b.v1.2.auc", [{"column": "x.y", "group": "a.b", "score": "v1.2"}]),
        ("groups.x.y.scores.rows", [{"column": "x.y", "group": "scores"}]),
        ("groups.x.y.cost.auc", [{"column": "x.y", "group": "cost", "score": s} for s in scores]),
    ):
        assert list(map(names_in, values_of(e._summary, name))) == whose
    assert [names_in(path)["score"] for path in values_of(e._summary, "cost.recall")] == ["cost"]


def test_a_gate_on_slices_holds_where_the_search_finds_none():
    e = evaluate("event", "new", data=recorded.simulated(), slices="site")
    assert e.slices().is_empty()
    e.require("slices.*.p_value > 0.01", "slices.*.value.low > 0.5")
    with pytest.raises(InputError, match="p_valeu"):
        e.require("slices.*.p_valeu > 0.01")


@pytest.mark.parametrize(
    ("feature", "name", "advice"),
    [
        ("grades", "grades.*.jeffrey_p_value", "Did you mean 'grades.*.jeffreys_p_value'"),
        ("grades", "grades.BB.rows", "The choices are"),
        ("periods", "periods.2025-Q5.auc", "'periods.2025-Q4.auc'"),
        ("periods", "periods.*.auc.hihg", "'periods.*.auc.high'"),
        ("default", "auc.low.high", "Nothing comes after 'auc.low'"),
        ("default", "periods.*.auc", "needs --every"),
        ("default", "slices.*.p_value", "needs --slices"),
        ("default", "gaps.*.ratio", "needs --by"),
        ("classes", "previous.psi", "needs --previous"),
    ],
)
def test_a_name_that_fits_nothing_is_refused_with_advice(feature, name, advice):
    with pytest.raises(InputError) as refused:
        results(feature, f"{name} > 0")
    assert advice in str(refused.value)

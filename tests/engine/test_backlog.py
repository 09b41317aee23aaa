"""Groups and periods compute what is read, and a figure is the same however it was reached."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from promises import figures
from promises.released import COSTS

import scorecheck
from scorecheck.core.plain import plain
from scorecheck.engine import backlog
from scorecheck.engine.backlog import Backlog
from scorecheck.questions.calibration import summary as calibration
from scorecheck.questions.ranking.shape import Ranking
from scorecheck.report.terminal import print_report
from scorecheck.sources.memory import MemorySource
from scorecheck.summary.gates import parse_gate

QUARTERS = {"time": "day", "every": "quarter"}
DESIGNS = {
    "plain": QUARTERS | {"score": ["old", "new"]},
    "weights and costs": COSTS | {"weight": "w"},
    "clusters, late labels": QUARTERS
    | {"cluster": "trader", "as_of": "2026-01-10", "label_delay": 30, "top": 50},
    "horizon": figures.HORIZON | {"threshold": 0.1},
    "cases": {"case": "trader_card", "threshold": 0.1},
}


def evaluation(**options):
    rows = {name: each[::6] for name, each in figures.simulated().items()}
    rows["trader_card"] = [
        f"{a} {b % 300}" for a, b in zip(rows["desk"], rows["card"], strict=True)
    ]
    return scorecheck.evaluate("event", data=rows, **{"score": "new", "by": "desk"} | options)


@pytest.fixture
def readings(monkeypatch):
    made, fold = [], MemorySource.fold
    monkeypatch.setattr(MemorySource, "fold", lambda *given: made.append(1) or fold(*given))
    return made


@pytest.fixture
def completed(monkeypatch):
    """The types of result that were completed after a summary was made."""
    kinds, waves = set(), Backlog._waves

    def recorded(self, waiting):
        kinds.update(each.kind.__name__ for each in waiting)
        return waves(self, waiting)

    monkeypatch.setattr(Backlog, "_waves", recorded)
    return kinds


@pytest.mark.parametrize("options", DESIGNS.values(), ids=DESIGNS)
def test_a_figure_is_the_same_however_it_is_reached(options, completed, capsys):
    whole, shown = evaluation(**options), evaluation(**options)
    wanted = whole.to_dict()
    printed = [print_report(e._summary) or capsys.readouterr().out for e in (whole, shown)]
    assert printed[0] == printed[1]
    assert not completed

    groups = {name: each["scores"]["new"] for name, each in wanted["groups"]["desk"].items()}
    table = shown.measures(["auc", "observed_over_expected"], by="desk").filter(score="new")
    for name, key, *found in table.select("desk", "measure", "value", "low", "high").rows():
        figure = (groups[name]["ranking"] | groups[name]["calibration"])[key]
        assert found == [figure[each] for each in ("value", "low", "high")]
    for name in ("groups.new.slope.low", "groups.recall", "groups.ks", "gaps.recall.ratio"):
        gate = parse_gate(f"{name} > 0.5")
        assert gate.results(shown._summary) == gate.results(wanted) != []
    assert shown.to_dict() == wanted


@pytest.mark.usefixtures("unrendered_charts")
def test_the_page_and_markdown_read_nothing_that_waits(completed):
    whole, shown = (evaluation(**QUARTERS | COSTS) for _ in range(2))
    whole.to_dict()
    assert (shown.to_html(), shown.to_markdown()) == (whole.to_html(), whole.to_markdown())
    assert not completed


def test_a_gate_computes_only_what_it_names(completed):
    shown = evaluation(**QUARTERS)
    str(shown)
    shown.require("groups.auc > 0.5", "periods.observed_over_expected > 0.1", "slope > 0")
    assert not completed
    shown.require("groups.average_precision > 0")
    assert completed == {"Ranking"}


def test_what_is_known_to_be_wanted_costs_no_more_readings_than_the_whole(readings):
    counts = []
    for ask in (lambda e: e.to_dict(), lambda e: e.require("groups.slope > 0", "gaps.ratio > 0")):
        readings.clear()
        ask(evaluation(cluster="trader"))
        counts.append(len(readings))
    assert counts[1] <= counts[0]


def test_the_json_after_printing_computes_each_figure_once(monkeypatch, readings):
    described, describe = [], calibration.describe

    def counted(view, score, *, drawn):
        described.append(view.segment)
        return describe(view, score, drawn=drawn)

    monkeypatch.setattr(calibration, "describe", counted)
    shown = evaluation()
    str(shown)
    assert described == [()]
    groups = shown.to_dict()["groups"]["desk"]
    assert len(described) == len(set(described)) == 1 + len(groups)
    readings.clear()
    shown.to_dict(), shown.to_metrics(), shown.require("groups.slope > 0")
    assert readings == []


@pytest.mark.parametrize(
    "read",
    [lambda e: Ranking(**vars(e)), replace, lambda e: pickle.loads(pickle.dumps(e)), lambda e: e],
    ids=["vars", "replace", "pickle", "itself"],
)
def test_no_way_of_reading_a_part_meets_a_gap(read):
    shown = evaluation()
    name, group = next(iter(shown._summary.groups["desk"].items()))
    found = plain(read(group.scores["new"].ranking))
    assert found == shown.to_dict()["groups"]["desk"][name]["scores"]["new"]["ranking"]
    assert found["average_precision"]["low"] > 0


def test_rows_that_changed_since_printing_are_refused_each_time():
    rows = {name: figures.simulated()[name][:900].copy() for name in ("event", "new", "desk")}
    shown = scorecheck.evaluate("event", "new", data=rows, by="desk")
    str(shown)
    rows["new"][0] /= 2
    for _ in range(2):
        with pytest.raises(scorecheck.InputError, match="different rows"):
            shown.to_dict()


@pytest.mark.parametrize("is_printed", [False, True])
def test_many_parts_are_completed_a_few_at_a_time(is_printed, monkeypatch, readings):
    wanted, at_once = evaluation(**QUARTERS).to_dict(), len(readings)
    monkeypatch.setattr(backlog, "_FEWEST_AT_ONCE", 7)
    readings.clear()
    shown = evaluation(**QUARTERS)
    if is_printed:
        str(shown)
    assert shown.to_dict() == wanted
    assert len(readings) > at_once + 2


def test_results_beyond_the_memory_limit_are_refused_before_the_work(readings):
    rows = np.arange(3000)
    days = np.datetime64("2015-01-01") + rows
    shown = scorecheck.evaluate(rows % 2, rows, time=days, every="day", memory_limit=0.3)
    words = r"3,000 periods of one day for 1 score would take about 0.36 GB.*--memory-limit.* 0\.4"
    with pytest.raises(scorecheck.InputError, match=words):
        shown.to_dict()
    assert len(readings) <= 2

    scores = {str(each): rows for each in range(60)}
    classes = scorecheck.evaluate_classes(rows % 60, scores, memory_limit=0.1)
    with pytest.raises(scorecheck.InputError, match="The results of 60 classes for 1 score"):
        str(classes)

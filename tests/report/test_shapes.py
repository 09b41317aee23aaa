"""mypy holds the report's code to the shapes. These tests hold the shapes to real summaries."""

import json
from dataclasses import fields
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np
import polars as pl
import pytest
from promises import released

import scorecheck
from scorecheck import cli
from scorecheck.core.shape import Estimate
from scorecheck.measures.catalogue import OF_COUNTS
from scorecheck.options import Options
from scorecheck.questions.recalibration.shape import JudgedRepair, UnjudgedRepair
from scorecheck.questions.shape import Settings, Summary
from scorecheck.questions.thresholds.shape import AtThreshold, Confusion
from scorecheck.report.sections import all_sections

# The keys of the catalogue's measures of a confusion matrix.
CONFUSION_MEASURES = [each.key for each in OF_COUNTS]

# Keys that one list in the source gives. A shape declares only those that are read by name.
UNDECLARED = {
    Confusion: dict.fromkeys(CONFUSION_MEASURES, Estimate),
    AtThreshold: dict.fromkeys(CONFUSION_MEASURES, Estimate),
    Settings: {each.name: object for each in fields(Options)},
}


@cache
def keys_of(shape):
    return UNDECLARED.get(shape, {}) | get_type_hints(shape)


def misfits(value, shape, path="summary"):
    """A sentence for each place where a JSON value departs from its type."""
    kind, inner = get_origin(shape), get_args(shape)
    if kind in (Union, UnionType):
        tried = (misfits(value, each, path) for each in inner if value is None or each != NoneType)
        return min(tried, key=len)
    if is_typeddict(shape) and isinstance(value, dict):
        known, where = keys_of(shape), f"{shape.__name__} in {shape.__module__}"
        found = [f"{path}.{key} is not declared by {where}" for key in value.keys() - known]
        found += [f"{path}.{key} is missing" for key in shape.__required_keys__ - value.keys()]
        parts = [(key, value[key], known[key]) for key in value if key in known]
    elif kind is dict and isinstance(value, dict):
        found, parts = [], [(key, each, inner[1]) for key, each in value.items()]
    elif kind is list and isinstance(value, list):
        found, parts = [], [(key, each, inner[0]) for key, each in enumerate(value)]
    else:
        fits = value in inner if kind is Literal else shape in (object, type(value))
        fits = fits or (shape is float and type(value) is int)
        return [] if fits else [f"{path} is {value!r}, which is not {shape}"]
    return found + [each for key, *part in parts for each in misfits(*part, f"{path}.{key}")]


@pytest.mark.parametrize("name", released.OPTION_SETS)
def test_a_summary_has_the_declared_keys_and_types(name):
    assert misfits(released.evaluation(released.OPTION_SETS[name]).to_dict(), Summary) == []


def late(rows):
    return rows["day"] > np.datetime64("2025-09-30")


MANY = released.COSTS | released.TIMED | {"by": "desk", "split": "2025-07-01", "top": 20}
DEGENERATE = {
    "no events": (lambda rows: {"event": rows["event"] & False}, MANY),
    "only events": (lambda rows: {"event": rows["event"] | True}, MANY),
    "one class in a group": (lambda rows: {"event": rows["event"] & (rows["desk"] > 0)}, MANY),
    "no threshold": (lambda rows: {}, {"precision_at_least": 0.99, "recall_at_least": 0.99}),
    "one cluster": (lambda rows: {"trader": rows["trader"] * 0}, MANY | {"cluster": "trader"}),
    "certain and wrong": (lambda rows: {"new": rows["new"] * ~late(rows)}, MANY),
    "pairs past a float's range": (lambda rows: {"w": rows["w"] * 1e160}, {"weight": "w"}),
    "infinite scores": (lambda rows: {"new": np.where(late(rows), np.inf, rows["new"])}, MANY),
}


@pytest.mark.parametrize("name", DEGENERATE)
def test_a_degenerate_summary_has_them_too_and_can_be_worded(name):
    change, options = DEGENERATE[name]
    rows = {column: values[:600] for column, values in released.simulated().items()}
    evaluation = scorecheck.evaluate("event", ["old", "new"], data=rows | change(rows), **options)
    assert misfits(evaluation.to_dict(), Summary) == []
    assert "nan" not in repr(all_sections(evaluation.to_dict())).split()


@pytest.mark.parametrize("method", ["odds-shift", "logistic", "beta", "isotonic", None])
def test_the_result_of_recalibrate_has_its_shape(method, rows, tmp_path):
    file, result = tmp_path / "rows.csv", tmp_path / "result.json"
    pl.DataFrame(rows).write_csv(file)
    fitted = [str(file), "--label", "event", "--score", "old", "--method", method]
    arguments = fitted if method else ["--nonevents-kept", "0.1"]
    assert cli.main(["recalibrate", *arguments, "--json", str(result)]) == 0
    assert misfits(json.loads(result.read_text()), JudgedRepair if method else UnjudgedRepair) == []


def test_a_misfit_is_named_by_its_path(evaluation):
    summary = evaluation.to_dict()
    result = summary["scores"]["new"]
    result["ranking"]["auc"]["hihg"] = result["ranking"]["auc"].pop("high")
    result["calibration"]["verdict"] = "fine"
    result["thresholds"][0]["tp"] = None
    assert misfits(summary, Summary) == [
        "summary.scores.new.ranking.auc.hihg is not declared by Estimate in scorecheck.core.shape",
        "summary.scores.new.ranking.auc.high is missing",
        "summary.scores.new.calibration.verdict is 'fine', which is not "
        "typing.Literal['calibrated', 'miscalibrated', 'cannot_tell']",
        "summary.scores.new.thresholds.0.tp is None, which is not <class 'float'>",
    ]


def test_mypy_rejects_a_mistyped_key_and_an_unhandled_null(tmp_path, monkeypatch):
    mypy = pytest.importorskip("mypy.api")
    program = """from scorecheck.questions.shape import Summary
def read(summary: Summary) -> None:
    summary["scores"]["new"]["ranking"]["auc"]["high"]
    summary["scores"]["new"]["ranking"]["auc"]["hihg"]
    summary["scores"]["new"]["calibration"]["slope"]
"""
    # The shapes alone, without the package's other imports, take a second or two.
    package = Path(scorecheck.__file__).parent
    for each in package.rglob("shape.py"):
        copy = tmp_path / each.relative_to(package.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(each.read_bytes())
        copy.with_name("__init__.py").touch()
    monkeypatch.chdir(tmp_path)
    errors = [each for each in mypy.run(["-c", program])[0].splitlines() if ": error:" in each]
    assert [each.split(":")[1] for each in errors] == ["4", "5"]
    assert 'has no key "hihg"' in errors[0]

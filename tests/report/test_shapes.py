"""mypy holds the report's code to the shapes. These tests hold the shapes to real summaries."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
import polars as pl
import pytest
from promises import released

import scorecheck
from scorecheck import cli
from scorecheck.core.plain import plain
from scorecheck.options import Options
from scorecheck.questions.recalibration.shape import Repair
from scorecheck.questions.shape import Summary
from scorecheck.report.findings import worries
from scorecheck.report.recalibration import words
from scorecheck.report.sections import all_sections

hints = cache(get_type_hints)


def misfits(value, shape, path="summary"):
    """A sentence for each place where a value departs from its type."""
    kind, inner = get_origin(shape), get_args(shape)
    if kind in (Union, UnionType):
        tried = (misfits(value, each, path) for each in inner if value is None or each != NoneType)
        return min(tried, key=len)
    if is_dataclass(shape) and isinstance(value, shape) and shape is not Options:
        parts = [
            (e.name, getattr(value, e.name), hints(type(value))[e.name]) for e in fields(value)
        ]
    elif kind in (dict, Mapping) and isinstance(value, dict):
        parts = [(key, each, inner[1]) for key, each in value.items()]
    elif kind in (list, tuple, Sequence) and isinstance(value, list | tuple):
        parts = [(key, each, inner[0]) for key, each in enumerate(value)]
    else:
        fits = value in inner if kind is Literal else (kind or shape) in (object, Any, type(value))
        fits = fits or (shape is float and type(value) is int)
        return [] if fits else [f"{path} is {value!r}, which is not {shape}"]
    return [each for key, *part in parts for each in misfits(*part, f"{path}.{key}")]


@pytest.mark.parametrize("name", released.OPTION_SETS)
def test_a_summary_has_the_declared_types(name):
    assert misfits(released.shared_evaluation(name)._summary, Summary) == []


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
    summary = evaluation._summary
    assert misfits(summary, Summary) == []
    assert not re.search(r"\bnan\b", repr([all_sections(summary), worries(summary)]))
    json.dumps(evaluation.to_dict(), allow_nan=False)


@pytest.mark.parametrize("method", ["odds-shift", "logistic", "beta", "isotonic", None])
def test_the_result_of_recalibrate_has_its_shape(method, rows, tmp_path, monkeypatch):
    file, result, shown = tmp_path / "rows.csv", tmp_path / "result.json", []
    pl.DataFrame(rows).write_csv(file)
    monkeypatch.setattr(words, "sections", lambda repair: shown.append(repair) or [])
    fitted = [str(file), "--label", "event", "--score", "old", "--method", method]
    arguments = fitted if method else ["--nonevents-kept", "0.1"]
    assert cli.main(["recalibrate", *arguments, "--json", str(result)]) == 0
    assert misfits(shown[0], Repair) == []
    assert json.loads(result.read_text()) == plain(shown[0])
    assert bool(shown[0].judgment) == bool(method)


def test_a_misfit_is_named_by_its_path(evaluation):
    score = evaluation._summary.scores["new"]
    wrong = replace(
        score,
        calibration=replace(score.calibration, verdict="fine"),
        thresholds=[replace(score.thresholds[0], tp=None)],
    )
    assert misfits(wrong, type(score), "score") == [
        "score.calibration.verdict is 'fine', which is not "
        "typing.Literal['calibrated', 'miscalibrated', 'cannot_tell']",
        "score.thresholds.0.tp is None, which is not <class 'float'>",
    ]


def test_a_result_has_attributes_and_the_subscripts_of_its_json(evaluation):
    found, stated = evaluation.calibration("new"), evaluation.to_dict()["scores"]["new"]
    assert dict(found) == found.to_dict() == stated["calibration"]
    assert found["bands"][0]["observed"]["value"] == found.bands[0].observed.value
    assert "slope" in found and "slop" not in found
    with pytest.raises(KeyError):
        found["slop"]
    assert repr(found).startswith(f"Calibration(verdict={found.verdict!r}, observed_over_expected=")
    assert len(repr(found)) < 200


def test_what_is_undefined_is_nan_in_a_result_and_null_in_its_json():
    found = scorecheck.evaluate([1, 0, 1, 0], [0.0, 0.5, 0.5, 0.5]).calibration()
    assert math.isnan(found.slope.value) and found["slope"]["value"] is None
    assert found.log_loss.value == math.inf and found["log_loss"]["value"] == "inf"


def test_mypy_rejects_a_mistyped_field_an_unhandled_null_and_a_subscript(tmp_path, monkeypatch):
    mypy = pytest.importorskip("mypy.api")
    program = """from scorecheck.questions.shape import Summary
def read(summary: Summary) -> None:
    summary.scores["new"].ranking.auc.high
    summary.scores["new"].ranking.auc.hihg
    summary.scores["new"].calibration.slope
    summary["scores"]
"""
    # The shapes alone, without the package's other imports, take a second or two.
    package = Path(scorecheck.__file__).parent
    for each in (
        *package.rglob("shape.py"),
        package / "core/result.py",
        package / "core/estimate.py",
    ):
        copy = tmp_path / each.relative_to(package.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(each.read_bytes())
        for folder in copy.relative_to(tmp_path).parents[:-1]:
            (tmp_path / folder / "__init__.py").touch()
    monkeypatch.chdir(tmp_path)
    said = mypy.run(["--follow-imports=silent", "--no-site-packages", "-c", program])[0]
    errors = [each for each in said.splitlines() if ": error:" in each]
    assert [each.split(":")[1] for each in errors] == ["4", "5", "6"]
    assert 'has no attribute "hihg"' in errors[0]

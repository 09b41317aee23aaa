"""Saved policies open in every later release, and damaged ones are refused."""

import json
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from scorecheck import Calibrator, InputError, Policy
from scorecheck.questions.policies.shape import Kind
from scorecheck.questions.policies.stored import POLICY

SAMPLES = Path(__file__).parent / "format_1"
ROWS = {
    "p": [0.01, 0.2, 0.6, 0.9],
    "points": [700, 600, 650, 500],
    "grade": ["A", "C", "A", "B"],
    "amount": [2000, 150, 400, 10],
    "abroad": [0, 1, 0, 0],
    "day": np.array(["2025-01-01", "2025-01-01", "2025-01-02", "2025-01-02"], "datetime64[D]"),
}
FLAGGED = {
    "nobody": [],
    "everybody": [0, 1, 2, 3],
    "current": [0, 1],
    "threshold": [1, 2, 3],
    "threshold_reversed": [1, 3],
    "threshold_rating": [1, 3],
    "current_or_threshold": [0, 1, 2, 3],
    "expected_loss": [2],  # the second has a risk of 1 in 9, and so 16.67 at stake
    "expected_loss_line": [1, 2],
    "expected_loss_amount": [0, 2],
    "budget": [1, 3],
    "by_group": [0, 2],
}


def changed(folder, name, change):
    stored = json.loads((SAMPLES / f"{name}.json").read_text()) | change
    path = folder / "policy.json"
    path.write_text(json.dumps({key: each for key, each in stored.items() if each is not None}))
    return path


@pytest.mark.parametrize("name", FLAGGED)
def test_a_stored_policy_flags_what_it_did(name):
    flagged = Policy.load(SAMPLES / f"{name}.json").flag(ROWS)
    assert np.flatnonzero(flagged).tolist() == FLAGGED[name]


def test_every_kind_has_a_sample_in_the_present_format():
    samples = (Path(__file__).parent / f"format_{POLICY.version}").iterdir()
    assert {Policy.load(each).kind for each in samples} == set(get_args(Kind))


@pytest.mark.parametrize("name", FLAGGED)
def test_a_reformatted_file_is_the_same_policy(name, tmp_path):
    path = SAMPLES / f"{name}.json"
    text = json.dumps(json.loads(path.read_text()), sort_keys=True).replace(".0,", ",")
    (tmp_path / "policy.json").write_text(text, "utf-8-sig")
    assert Policy.load(tmp_path / "policy.json") == Policy.load(path)


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("threshold", {"version": POLICY.version + 1, "kind": "new"}, "Upgrade scorecheck"),
        ("threshold", {"version": None}, "no 'version'"),
        ("threshold", {"kind": "new"}, "kind is unknown"),
        ("threshold", {"threshold": 0.3}, "changed after it was saved"),
        ("threshold", {"threshold": None}, "changed after it was saved"),
        ("threshold", {"threshold": "0.2"}, "not a finite number"),
        ("threshold", {"score": ["p"]}, "wrong kind of value"),
        ("threshold", {"note": "x"}, "unknown key 'note'"),
        ("current", {"current": ["abroad"]}, "changed after it was saved"),
        ("by_group", {"thresholds": [["a", 1]]}, "not an object"),
        ("expected_loss", {"costs": {}}, "no 'false_alarm'"),
        ("expected_loss", {"risk": {}}, "no 'method'"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(name, change, words, tmp_path):
    with pytest.raises(InputError, match=words):
        Policy.load(changed(tmp_path, name, change))


def test_another_kind_of_file_is_refused(tmp_path):
    path = tmp_path / "other.json"
    Calibrator.for_downsampling(0.5).save(path)
    with pytest.raises(InputError, match="JSON, but not a policy"):
        Policy.load(path)
    path.write_text((SAMPLES / "threshold.json").read_text()[:-20])
    with pytest.raises(InputError, match="not complete JSON"):
        Policy.load(path)

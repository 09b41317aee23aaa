"""The samples are files as users hold them: add a folder for each version, and change none."""

import json
import math
from pathlib import Path

import pytest

from scorecheck import Calibrator, InputError
from scorecheck.questions.recalibration.stored import CALIBRATOR

SAMPLES = Path(__file__).parent / "samples"

# Worked out from each file's parameters.
PREDICTIONS = {
    "odds-shift": ([0, 0.5, 1], [0, 1 / 5, 1]),  # odds * 1/4
    "logistic": ([0, 50, 80], [1 / (1 + 3), 3 / 4, 6 / 7]),  # 3 sqrt(odds), percent, clip 1/82
    "beta": ([0.5, 0.75], [1 / 2, 9 / 11]),  # odds = 2 p^2 / (1 - p)
    "isotonic": ([200, 400, 600, 900], [0.5, 0.3, 0.1, 0.02]),
}


@pytest.mark.parametrize("version", range(1, CALIBRATOR.version + 1))
@pytest.mark.parametrize("method", PREDICTIONS)
def test_every_format_version_stays_readable(version, method):
    scores, wanted = PREDICTIONS[method]
    calibrator = Calibrator.load(SAMPLES / f"version-{version}" / f"{method}.json")
    assert calibrator.method == method
    assert calibrator.predict(scores) == pytest.approx(wanted)


@pytest.mark.parametrize("method", PREDICTIONS)
def test_saving_and_loading_loses_nothing(rows, method, tmp_path):
    calibrator = Calibrator.fit(rows["y"], rows["p"], method=method, clip=0.001)
    calibrator.save(tmp_path / "c.json")
    loaded = Calibrator.load(tmp_path / "c.json")
    assert loaded == calibrator
    assert loaded.origin == calibrator.origin
    assert loaded.predict(rows["p"]).tolist() == calibrator.predict(rows["p"]).tolist()
    assert [each.name for each in tmp_path.iterdir()] == ["c.json"]


def test_infinite_scores_can_be_saved(tmp_path):
    calibrator = Calibrator.fit([0, 1, 0, 1], [-math.inf, 0, 1, math.inf], method="isotonic")
    calibrator.save(tmp_path / "c.json")
    found = Calibrator.load(tmp_path / "c.json").predict([-math.inf, 0.5, math.inf])
    assert found.tolist() == [0, 0.5, 1]


def sample(method):
    return json.loads((SAMPLES / "version-1" / f"{method}.json").read_text())


def load(content, tmp_path):
    path = tmp_path / "c.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return Calibrator.load(path)


def test_reformatting_does_no_harm(tmp_path):
    stored = dict(reversed(sample("beta").items())) | {"comment": "approved"}
    stored["parameters"]["a"] = 2
    assert load(stored, tmp_path).predict([0.5]) == pytest.approx([0.5])


@pytest.mark.parametrize(
    ("method", "change", "message"),
    [
        ("beta", {"version": CALIBRATOR.version + 1, "method": "new"}, "Upgrade scorecheck"),
        ("beta", {"version": "1"}, "version is unknown"),
        ("beta", {"format": "other"}, "not a calibrator"),
        ("beta", {"method": ["beta"]}, "its method"),
        ("beta", {"scale": "percent"}, "checksum"),
        ("beta", {"clip": 2}, "'clip'"),
        ("beta", {"parameters": {"intercept": 0}}, "its parameters"),
        ("odds-shift", {"parameters": {"intercept": -1.4}}, "checksum"),
        ("odds-shift", {"parameters": {"intercept": math.nan}}, "finite number"),
        ("odds-shift", {"parameters": {"intercept": 10**400}}, "finite number"),
        ("isotonic", {"parameters": {"scores": [], "probabilities": []}}, "one probability"),
        ("isotonic", {"parameters": {"scores": [2, 1], "probabilities": [0, 1]}}, "order"),
        ("isotonic", {"parameters": {"scores": [1], "probabilities": [7]}}, "outside 0 to 1"),
    ],
)
def test_a_changed_or_newer_file_is_refused(method, change, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load(sample(method) | change, tmp_path)


def test_a_file_that_lacks_any_part_is_refused(tmp_path):
    whole = sample("logistic")
    text = json.dumps(whole).encode()
    lacking = [{key: whole[key] for key in whole if key != lost} for lost in whole]
    for content in (*lacking, *(text[:end] for end in range(0, len(text), 9)), b"\x80\x04", []):
        with pytest.raises(InputError, match=r"c\.json.*scorecheck recalibrate"):
            load(content, tmp_path)


def test_a_missing_file_or_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        Calibrator.load(tmp_path / "none.json")
    with pytest.raises(InputError, match="folder does not exist"):
        Calibrator.for_downsampling(0.5).save(tmp_path / "none" / "c.json")

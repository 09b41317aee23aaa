"""A program written against a release keeps working: each record here is one release."""

import json
from pathlib import Path

import pytest
from promises import released

from scorecheck import metrics

RECORDS = sorted(Path(__file__).parent.glob("*.json"))
# A default that is now spelled out. scikit-learn's make_scorer reads it to pick a column of
# predict_proba, and for None it would pick the last class where the event is 1.
RESPELLED = {("metrics.average_precision_score", "*pos_label=None"): "*pos_label=1"}


@pytest.fixture(scope="module", params=RECORDS, ids=lambda path: path.stem)
def record(request):
    return json.loads(request.param.read_text())


@pytest.mark.parametrize("name", released.OPTION_SETS)
def test_no_key_disappears_and_no_point_estimate_moves(record, name):
    position = str(list(released.OPTION_SETS).index(name))
    wanted = {path: each[position] for path, each in record["json"].items() if position in each}
    result = released.shared_evaluation(name).to_dict()
    found = released.digest(result)
    # Whether there is a finding, or a stretch or group that stands out, is a verdict.
    by_verdict = ("findings.", "group_differences.", ".gaps.", ".beyond_chance.")
    kept = [path for path in wanted if not any(each in path for each in by_verdict)]
    assert len(kept) > 100
    assert [path for path in kept if path not in found] == []
    points = {path: wanted[path] for path in kept if wanted[path] is not None}
    assert {path: found[path] for path in points} == pytest.approx(points, rel=1e-8, abs=1e-12)


def test_every_call_still_binds(record):
    found = released.signatures()
    for name, recorded in record["signatures"].items():
        old, new = [RESPELLED.get((name, each), each) for each in recorded], found[name]
        positional = [each for each in old if each[0] != "*"]
        # A required argument may gain a default.
        kept = [
            e if "=" in was else e.partition("=")[0]
            for was, e in zip(positional, new, strict=False)
        ]
        assert kept == positional, name
        named = {each.lstrip("*") for each in (*new, *kept)}
        assert {each.lstrip("*") for each in old if each[:2] != "**"} <= named, name
        assert [e for e in new if e not in old and "=" not in e and e[:2] != "**"] == [], name


@pytest.mark.parametrize("named", [{}, {"pos_label": None}], ids=str)
@pytest.mark.parametrize("labels", [[1, 0, 0, 1], [1, -1, -1, 1], [True, False, False, True]])
def test_a_respelled_default_gives_what_it_gave(labels, named, recwarn):
    assert metrics.average_precision_score(labels, [0.9, 0.7, 0.6, 0.2], **named) == 0.75
    assert not recwarn


def test_every_option_keeps_its_default(record):
    assert record["options"].items() <= released.defaults().items()


@pytest.mark.parametrize("part", ["flags", "attributes"])
def test_no_name_disappears(record, part):
    found = getattr(released, part)()
    lost = {key: set(names) - set(found[key]) for key, names in record[part].items()}
    lost.get("report", set()).discard("--empty-require")  # the parser listed it, and refused it
    assert all(record[part].values())
    assert {key: names for key, names in lost.items() if names} == {}

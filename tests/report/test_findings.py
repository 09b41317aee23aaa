"""What should worry a reader, and what should not."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import scorecheck
from scorecheck import InputError, evaluate
from scorecheck.options.findings import CODES
from scorecheck.report.findings import worries
from scorecheck.simulation import surveillance

SCORES = ["champion", "challenger"]


def found(evaluation):
    return {each["code"]: each for each in evaluation.to_dict()["findings"]}


@pytest.fixture(scope="module")
def trades():
    return surveillance(30_000, event_rate=0.02)


@pytest.mark.parametrize(
    "options",
    [{}, {"threshold": 0.05}, {"top": 500}, {"cost_fp": 1, "cost_fn": 50}, {"fpr_at_most": 0.05}],
)
def test_a_healthy_model_draws_no_warning(trades, options):
    findings = evaluate("abuse", SCORES, data=trades, **options).to_dict()["findings"]
    assert {each["severity"] for each in findings} <= {"note"}
    assert options or not findings


def test_few_events_draw_no_finding_about_a_threshold_that_nobody_asked_for(trades):
    assert list(found(evaluate("abuse", SCORES, data=trades[:800]))) == ["few-events"]


def test_one_finding_of_several_scores_is_said_once(trades):
    summary = evaluate("abuse", SCORES, data=trades, top=5000)._summary
    assert [each["score"] for each in summary["findings"]] == SCORES
    (said,) = (each.text for each in worries(summary))
    for score in SCORES:
        precision = summary["scores"][score]["budget"]["precision"]["value"]
        assert f"{score} (precision {precision:.1%})" in said


def test_every_finding_is_one_entry_for_all_scores_and_names_each(trades):
    scores = {name: trades["champion"].to_numpy() / by for name, by in (("aaa", 3), ("bbb", 3.2))}
    scores |= {name: -trades["champion"].to_numpy() * by for name, by in (("ccc", 3), ("ddd", 4))}
    summary = evaluate(trades["abuse"], scores)._summary
    said = [each.text for each in worries(summary)]
    assert len(said) == len(summary["findings"]) / 2 >= 3
    assert all(("aaa" in s and "bbb" in s) or ("ccc" in s and "ddd" in s) for s in said)


def test_a_waived_finding_fails_no_gate_and_is_recorded(run):
    Path("a.csv").write_text("y,s\n" + "".join(f"{i % 3 == 0:d},{i}\n" for i in range(45)))
    command = shlex.split("report a.csv --label y --score s --fail-on warning --json a.json")
    assert run(*command)[0] == run(*command, "--ignore", "drift")[0] == 1
    status, out, _ = run(*command, "--ignore", "few-events", "--ignore", "drift")
    assert status == 0
    assert "Waived (few-events)" in out
    result = json.loads(Path("a.json").read_text())
    assert result["options"]["ignore"] == ["few-events", "drift"]
    assert [each["code"] for each in result["findings"] if each["waived"]] == ["few-events"]
    Path("a.toml").write_text('ignore = "few-events"')
    assert run(*command, "--config", "a.toml")[0] == 0


def test_a_mistyped_waiver_is_refused():
    with pytest.raises(InputError, match="Did you mean 'few-events'"):
        evaluate([0, 1], [0, 1], ignore="few_events")


def test_every_code_can_be_waived():
    sources = (Path(scorecheck.__file__).parent / "report").rglob("*.py")
    used = {c for p in sources for c in re.findall(r'Finding\(\s*"([a-z-]+)"', p.read_text())}
    assert len(used) > 15
    assert used <= set(CODES)


@pytest.mark.parametrize(
    ("shown", "options"),
    [
        (lambda s: s, {}),
        (lambda s: s.round(2), {}),
        (lambda s: -s, {}),
        (lambda s: -s, {"lower_is_positive": True}),
        (lambda s: s, {"weight": np.arange(2000) % 7 + 0.1, "cluster": np.arange(2000) % 50}),
    ],
)
def test_a_label_that_is_the_score_cut_at_a_threshold_is_questioned(shown, options):
    score = np.random.default_rng(0).random(2000)
    assert found(evaluate(score > 0.9, shown(score), **options))["too-good"]["severity"] != "note"


def test_a_strong_model_or_a_handful_of_rows_is_not_too_good():
    rng = np.random.default_rng(0)
    label = rng.random(5000) < 0.05
    assert "too-good" not in found(evaluate(label, rng.normal(size=5000) + 4 * label))
    assert "too-good" not in found(evaluate(label, label | (rng.random(5000) < 0.1)))
    assert "too-good" not in found(evaluate([1, 1, 0, 0], [4, 3, 2, 1]))

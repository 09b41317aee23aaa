"""The command line: outputs, gates, config files and exit statuses."""

import html
import json
import re
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

import scorecheck
from scorecheck.simulation import surveillance

BASE = ("report", "a.csv", "--label", "abuse", "--score", "champion")
BOTH = (*BASE, "--score", "challenger")


@cache
def simulated():
    return surveillance(3000, event_rate=0.05, challenger_auc=0.95)


@pytest.fixture(autouse=True)
def trades(tmp_path):
    simulated().write_csv(tmp_path / "a.csv")


def test_json_on_standard_output_equals_the_library(run):
    status, out, err = run(*BOTH, "--threshold", 0.2, "--bands", "0,0.1,1", "--json", "-")
    wanted = scorecheck.evaluate(
        "abuse", ["champion", "challenger"], data="a.csv", threshold=0.2, bands=[0, 0.1, 1]
    )
    assert (status, json.loads(out), err) == (0, wanted.to_dict(), "")


def test_the_terminal_report_fits_and_leads_with_findings(run):
    status, out, _ = run(*BOTH, "--threshold", 0.5, "--by", "desk", "--json", "r.json")
    assert status == 0
    assert max(map(len, out.splitlines())) <= 80
    assert out.index("What should worry me?") < out.index("Ranking measures")
    assert json.loads(Path("r.json").read_text())["schema"] == 1


def test_a_large_integer_threshold_is_exact(run):
    Path("b.csv").write_text("y,s\n" + "".join(f"{n % 2},{2**60 + n}\n" for n in range(4)))
    _, out, _ = run(
        "report", "b.csv", "--label", "y", "--score", "s", "--threshold", 2**60 + 3, "--json", "-"
    )
    given = json.loads(out)["scores"]["s"]["thresholds"][0]
    assert (given["threshold"], given["tp"], given["fp"]) == (2**60 + 3, 1, 0)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("report", "a.csv", "--label", "abuse", "--score", "champoin"), "Did you mean 'champion'"),
        (("report", "b.csv", "--label", "abuse", "--score", "champion"), "b.csv"),
        (("report", "a.csv", "--score", "champion"), "--label"),
        ((*BASE, "--json", "a.csv"), "is an input"),
        ((*BASE, "--html", "./a.csv"), "is an input"),
        ((*BASE, "--json", "x", "--html", "x"), "same file"),
        ((*BASE, "--json", "no/such.json"), "folder does not exist"),
        ((*BASE, "--figure-format", "svg"), "--figures"),
        ((*BASE, "--threshold", "high"), "must be a number"),
        ((*BASE, "--seed", "x"), "--seed"),
        ((*BASE, "--wieght", "amount"), "--weight"),
        ((*BASE, "--require", "__import__('os').getcwd() == 1"), "has no"),
        ((*BASE, "--require", "auc > 0.5 or 1"), "is not a name"),
        ((*BASE, "--require", "auc.lo > 0.5"), "'auc.low'"),
        ((*BASE, "--require", "verdict > 1"), "not a number"),
        ((*BASE, "--require", "comparison.auc.p_value < 1"), "has no"),
        (("plan", "--auc", 0.8), "--prevalence"),
        (("nonsense",), "nonsense"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(run, arguments, words):
    before = Path("a.csv").read_bytes()
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    assert words in err
    assert [each.name for each in Path().iterdir()] == ["a.csv"]
    assert Path("a.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("gate", "failing"),
    [
        ("auc.low >= 0.75", None),
        ("auc>0.9", "auc of champion is 0.8"),
        ("challenger.auc > 0.9", None),
        ("events >= 1000", "events is 1"),
        ("comparison.auc.verdict == better", None),
        ("comparison.auc.difference.low > 0.5", "of challenger"),
        ("verdict != miscalibrated", None),
        ("youden.recall.low > 0.5", None),
        ("precision >= 0", "at the given threshold 2 is undefined"),
        ("groups.desk.rates.data.rows < 5", "rows is"),
    ],
)
def test_gates(run, gate, failing):
    status, out, err = run(*BOTH, "--threshold", 2, "--by", "desk", "--require", gate)
    assert "Does it rank?" in out
    assert status == (1 if failing else 0)
    assert failing in err if failing else not err


def test_an_undefined_value_fails_its_gate(run):
    arguments = ("report", "a.csv", "--label", "abuse", "--score", "amount")
    status, _, err = run(*arguments, "--require", "brier.high < 1")
    assert status == 1
    assert "undefined" in err


@pytest.mark.parametrize(
    "gate", ["recall >= 0", "constraint.recall >= 0", "ece < 1", "comparison.brier.p_value <= 1"]
)
def test_a_score_that_lacks_a_value_does_not_slip_through_its_gate(run, gate):
    target = ("--precision-at-least", 0.5, "--recall-at-least", 0.2)  # beyond the amount alone
    status, _, err = run(*BOTH, "--score", "amount", *target, "--require", gate)
    assert status == 1
    assert "of amount" in err
    assert "undefined" in err
    assert "of challenger" not in err


def test_fail_on(run):
    assert run(*BASE, "--fail-on", "critical")[0] == 0
    status, _, err = run(*BASE, "--lower-is-positive", "--fail-on", "critical")
    assert status == 1
    assert "reversed-score (champion)" in err


def test_a_stored_config_repeats_a_review_and_flags_override_it(run):
    Path("reviews").mkdir()
    Path("reviews/r.toml").write_bytes(Path(__file__).with_name("review.toml").read_bytes())
    assert run("report", "--config", "reviews/r.toml")[0] == 0
    options = json.loads(Path("reviews/result.json").read_text())["options"]
    assert (options["cost_fp"], options["bands"], options["split"]) == (
        1,
        [0, 0.1, 1],
        "2025-07-01",
    )
    _, out, _ = run("report", "--config", "reviews/r.toml", "--threshold", 0.4, "--json", "-")
    assert json.loads(out)["options"]["threshold"] == [0.4]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("treshold = 1", "Did you mean 'threshold'"),
        ("label = 3", "in quotes"),
        ("seed = 'x'", "whole number"),
        ("label = abuse", "not valid TOML"),
        ("fail_on = 'never'", "choose from"),
    ],
)
def test_a_bad_config(run, text, words):
    Path("r.toml").write_text(text)
    status, _, err = run(*BASE, "--config", "r.toml")
    assert status == 2
    assert words in err


def test_plan_from_a_pilot(run):
    status, out, _ = run("plan", *BOTH[1:], "--cluster", "trader", "--gain", 0.02, "--json", "-")
    pilot = scorecheck.evaluate("abuse", ["champion", "challenger"], data="a.csv", cluster="trader")
    assert status == 0
    assert (
        json.loads(out)["goals"]["gain"]["events"]
        == scorecheck.plan(pilot, gain=0.02)["gain"].events
    )


@pytest.mark.usefixtures("unrendered_charts")
def test_the_demo_says_that_it_is_simulated_and_advises_in_one_screen(run):
    status, out, _ = run("demo")
    assert status == 0
    assert out.startswith("This data is simulated")
    assert "scorecheck-demo.html" in out
    assert "simulated" in Path("scorecheck-demo.html").read_text()
    assert len(out.splitlines()) <= 40
    assert all(
        word in " ".join(out.split()) for word in ("a day", "against today's rules", "--full")
    )
    assert "cannot tell" not in out.lower()


@pytest.mark.usefixtures("unrendered_charts")
def test_the_second_demo_does_not_trust_its_labels(run):
    _, out, _ = run("demo", "--records", "--json", "-")
    report = json.loads(out)
    assert {"selective-labels", "immature-period"} <= {e["code"] for e in report["findings"]}
    assert {each["verdict"] for each in report["comparisons"]} == {"cannot_tell"}


def test_help_loads_no_heavy_library_and_the_module_runs():
    script = (
        "import sys; from scorecheck.cli import main; main(['report', '--help']);"
        "sys.exit(any(name in sys.modules for name in ('numpy', 'polars', 'scipy')))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
    version = subprocess.check_output([sys.executable, "-m", "scorecheck", "--version"], text=True)
    assert version.strip() == scorecheck.__version__


@pytest.mark.usefixtures("unrendered_charts")
def test_the_page_of_a_config_run_holds_a_command_that_repeats_it(run):
    Path("review.toml").write_text(
        'file = "a.csv"\nlabel = "abuse"\npositive = true\nscore = "champion"\njson = "r.json"\n'
        "bands = [0, 0.1, 1]\ndecision_range = [0.02, 0.2]\nthreshold = [-1, 0.2]\n"
        'time = "date"\ndate_format = "%Y-%m-%d"\nas_of = 2026-01-31\nlabel_delay = "30d"\n'
        'every = "quarter"\nlower_is_positive = false\nrequire = "auc >= 0.99"\n'
    )
    status = run("report", "--config", "review.toml", "--html", "r.html", "--seed", 3)[0]
    first = json.loads(Path("r.json").read_text())
    recorded = re.search(r">scorecheck (report .*?)</td>", Path("r.html").read_text())[1]
    for each in ("review.toml", "r.json"):
        Path(each).unlink()
    assert run(*shlex.split(html.unescape(recorded.replace("--html r.html", ""))))[0] == status == 1
    for each in (first, *first["history"]):
        each["options"]["positive"] = "True"  # a flag has only text
    assert json.loads(Path("r.json").read_text()) == first

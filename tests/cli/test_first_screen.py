import inspect
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from scorecheck.cli.report import report
from scorecheck.options import OPTIONS

ASK = ("report", "rows.csv", "--label", "fraud", "--score", "model")


@pytest.fixture
def rows(run):
    rng = np.random.default_rng(0)
    fraud = rng.random(900) < 0.1
    frame = pl.DataFrame(
        {
            "id": np.arange(900),
            "is_new": rng.random(900) < 0.5,
            "amount": rng.lognormal(5, 1, 900).round(2),
            "desk": rng.choice(list("abcdefgh"), 900),
            "day": np.datetime64("2025-01-01") + rng.integers(0, 200, 900),
            "fraud": fraud.astype(int),
            "model": (1 / (1 + np.exp(1 - fraud - rng.normal(size=900)))).round(4),
        }
    )
    frame.write_csv("rows.csv")
    return frame


def test_piped_output_is_full_unless_brief_is_asked_for(rows, run):
    full, brief = run(*ASK)[1], run(*ASK, "--brief")[1]
    assert full == run(*ASK, "--full")[1]
    assert len(brief.splitlines()) <= 40 < len(full.splitlines())
    assert "--full" in brief
    assert "--cost-fp" in brief


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_one_screen(rows):
    import pty

    ours, theirs = pty.openpty()
    subprocess.run(
        [sys.executable, "-m", "scorecheck", *ASK], stdout=theirs, check=True, timeout=300
    )
    out = os.read(ours, 1 << 16).decode()
    os.close(ours), os.close(theirs)
    assert "--full prints every table" in out
    assert len(out.splitlines()) <= 40


def test_a_crowded_screen_counts_the_findings_that_it_leaves_out(rows, run):
    rows.with_columns(turned=1 - pl.col("model"), rule=pl.col("model") > 0.5).write_csv("rows.csv")
    more = "--score turned --score rule --score amount --by desk --time day --every month --top 9"
    out, full = (run(*ASK, *more.split(), "--threshold=0.3", e)[1] for e in ("--brief", "--full"))
    severities = re.compile(r"^  (critical|warning|note) ", re.MULTILINE)
    shown, findings = (len(severities.findall(each)) for each in (out, full))
    left = re.search(r"(Also|No warnings; also) (.*), which --full shows", out)[2]
    assert shown + sum(map(int, re.findall(r"\d+", left))) == findings
    assert len(out.splitlines()) <= 48


def test_a_flag_overrides_the_config_and_contradictions_are_refused(rows, run):
    Path("c.toml").write_text("brief = true")
    assert run(*ASK, "--config", "c.toml")[1] == run(*ASK, "--brief")[1]
    assert run(*ASK, "--config", "c.toml", "--full")[1] == run(*ASK)[1]
    assert run(*ASK, "--brief", "--full")[0] == run(*ASK, "--brief", "--json", "-")[0] == 2


def test_short_help_is_one_screen_of_real_flags(run):
    status, short, _ = run("report", "-h")
    assert status == 0
    assert len(short.splitlines()) <= 40
    flags = {each.replace("-", "_") for each in re.findall(r"--([a-z-]+)", short)}
    assert flags - set(inspect.signature(report).parameters) == {"help", "help_all"}
    assert "--memory-limit" in run("report", "--help-all")[1]


def test_the_help_shows_the_flags_of_the_main_jobs_and_points_to_the_rest(run):
    main, every = (
        set(re.findall(r"--[a-z-]+", run("report", each)[1])) for each in ("--help", "--help-all")
    )
    assert {"--label", "--cost-fp", "--by", "--require", "--help-all"} <= main
    assert len(main) <= 35
    assert {"--" + name.replace("_", "-") for name in OPTIONS} <= every


@pytest.mark.parametrize("suffix", ["csv", "parquet", "ndjson"])
def test_unnamed_columns_get_a_command_that_runs(rows, run, monkeypatch, suffix):
    worded = pl.when(pl.col("fraud") == 1).then(pl.lit("Bad")).otherwise(pl.lit("Good"))
    frame = rows.with_columns(fraud=worded).rename({"model": "it's; p"})
    getattr(frame, f"write_{suffix}")(name := f"my rows.{suffix}")
    monkeypatch.setattr(sys, "argv", ["scorecheck", "report", name])
    status, _, err = run("report", name)
    assert status == 2
    assert "Likely labels: fraud, is_new\nLikely scores: it's; p, amount\n" in err
    command = shlex.split(err.splitlines()[-1])[1:]
    assert command[2:] == ["--label", "fraud", "--positive", "Bad", "--score", "it's; p"]
    assert run(*command)[0] == 0


def test_a_file_without_likely_columns_lists_them_all(run):
    Path("a.csv").write_text("name;\x1b[2Jtown\na;x\nb;y\nc;z\n")
    status, _, err = run("report", "a.csv")
    assert status == 2
    assert "All columns: name, \\x1b[2Jtown" in err

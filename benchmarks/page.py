"""Time the page for 30 scores beside that for 3, and the demo beside an earlier commit's.

    python benchmarks/page.py [--commit 79eca6e]

Each run is a new process, and the least of a few is taken. All data is simulated.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from timing import (
    duration,
    print_header,
    print_row,
    print_setting,
    run_command,
    simulate,
    source_at,
)

ROWS, RATE, TURNS = 20_000, 0.03, 3


def write_scores(path, count):
    """Each is a little noisier than the one before."""
    label, score = simulate(ROWS, RATE)
    noise = np.random.default_rng(1).normal(size=(count, ROWS))
    odds = {f"s{i}": score / (1 - score) * np.exp(0.05 * i * noise[i]) for i in range(count)}
    pl.DataFrame({"label": label} | {k: e / (1 + e) for k, e in odds.items()}).write_parquet(path)


def compare(name, aim, *runs):
    """They take turns, so that a change in the machine's load falls on both alike."""
    ours, theirs = np.min([[run()[0] for run in runs] for _ in range(TURNS)], axis=0)
    print_row(name, duration(ours), duration(theirs), f"{ours / theirs:.2f}", aim)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--commit", default="79eca6e", help="the earlier commit, for the demo")
    commit = parser.parse_args().commit
    print_setting("matplotlib")
    print_header("Page", "Takes", "Against", "Ratio", "Aim")
    with tempfile.TemporaryDirectory() as folder, source_at(commit) as earlier:
        data, page = Path(folder, "scores.parquet"), ("--html", Path(folder, "page.html"))
        write_scores(data, 30)

        def report(count):
            scores = [f"--score=s{each}" for each in range(count)]
            return run_command("report", data, "--label=label", *scores, *page)

        compare("30 scores, against 3", 3, lambda: report(30), lambda: report(3))
        compare(
            f"The demo, against {commit}",
            0.6,
            lambda: run_command("demo", *page),
            lambda: run_command("demo", *page, PYTHONPATH=str(earlier)),
        )


if __name__ == "__main__":
    main()

"""Time the page for 30 scores beside that for 3.

    python benchmarks/page.py

Each run is a new process, and the least of a few is taken. All data is simulated.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from timing import duration, print_header, print_row, print_setting, run_command, simulate

ROWS, RATE, TURNS = 20_000, 0.03, 3


def write_scores(path, count):
    """Each is a little noisier than the one before."""
    label, score = simulate(ROWS, RATE)
    noise = np.random.default_rng(1).normal(size=(count, ROWS))
    odds = {f"s{i}": score / (1 - score) * np.exp(0.05 * i * noise[i]) for i in range(count)}
    pl.DataFrame({"label": label} | {k: e / (1 + e) for k, e in odds.items()}).write_parquet(path)


def main():
    print_setting("matplotlib")
    print_header("The page for 30 scores", "For 3", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        write_scores(data := Path(folder, "scores.parquet"), 30)

        def seconds(count):
            scores = [f"--score=s{each}" for each in range(count)]
            page = Path(folder, "page.html")
            return run_command("report", data, "--label=label", *scores, "--html", page)[0]

        # They take turns, so that a change in the machine's load falls on both alike.
        many, few = np.min([[seconds(30), seconds(3)] for _ in range(TURNS)], axis=0)
        print_row(duration(many), duration(few), f"{many / few:.1f}")


if __name__ == "__main__":
    main()

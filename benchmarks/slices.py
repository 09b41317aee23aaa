"""Time the search for slices in 20 columns against the default report of the same rows.

    python benchmarks/slices.py [--rows 1e6]

Half of the columns are numbers and half are categories, and the model is blind in one slice of two
columns, which the search must name. A second table shows how time grows with the columns.
All data is simulated.
"""

import argparse
import json
import tempfile
from functools import partial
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
    time_warm,
)

import scorecheck

PLANTED = {"kind 2": "level 1", "number 0": "0.7 and over"}


def table(rows, each_kind=10):
    rng, (label, score) = np.random.default_rng(1), simulate(rows, 0.01)
    columns = {f"number {each}": rng.random(rows).round(6) for each in range(each_kind)}
    for each in range(each_kind):
        names = pl.Series([f"level {level}" for level in range(2 + 2 * (each % 10))])
        columns[f"kind {each}"] = names.gather(rng.integers(len(names), size=rows))
    blind = (
        (label == 1) & (columns["kind 2"] == "level 1").to_numpy() & (columns["number 0"] >= 0.7)
    )
    score[blind] = rng.choice(score[label == 0], blind.sum())
    return pl.DataFrame({"label": label, "score": score, **columns}), list(columns)


def in_python(frame, columns):
    def report():
        return scorecheck.evaluate("label", "score", data=frame, slices=columns).to_dict()

    return time_warm(report)


def as_command(path, columns):
    flags = ["--label=label", "--score=score", "--json=-", *(f"--slices={e}" for e in columns)]
    seconds, _, printed = min(run_command("report", str(path), *flags) for _ in range(3))
    return seconds, json.loads(printed)


def growth():
    print_header("Columns of 20,000 rows", "Slices tried", "Time")
    for each_kind in (5, 15, 50):
        seconds, result = in_python(*table(20_000, each_kind))
        print_row(2 * each_kind, f"{result['slice_search']['slices']:,}", duration(seconds))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=float, default=1e6)
    frame, columns = table(int(parser.parse_args().rows))
    print_setting("polars")
    print_header("Source", "Default report", "With 20 columns searched", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        frame.write_parquet(parquet := Path(folder, "rows.parquet"))
        frame.write_csv(csv := Path(folder, "rows.csv"))
        for name, timed in {
            "The command, on Parquet": partial(as_command, parquet),
            "The command, on CSV": partial(as_command, csv),
            "A Polars frame, in a warm process": partial(in_python, frame),
        }.items():
            (plain, _), (searched, result) = timed([]), timed(columns)
            if [each["conditions"] for each in result["slices"]] != [PLANTED]:
                raise SystemExit(f"The planted slice was not named alone: {result['slices']}")
            print_row(name, duration(plain), duration(searched), f"{searched / plain:.1f}")
    growth()


if __name__ == "__main__":
    main()

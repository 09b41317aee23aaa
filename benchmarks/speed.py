"""Time scorecheck beside its peers on simulated scores, and check that the answers agree.

    python benchmarks/speed.py [measures] [intervals] [shapes] [classes] [cold] [--shrink 10]

The peers come with the extra `bench`. Each gets its input ready in the form that it likes best;
scorecheck gets int64 labels and checks them. rapidstats' bootstrap needs 18 GB of memory; with
less, give `intervals` a `--shrink`.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import sklearn.metrics
from timing import (
    check_agreement,
    duration,
    print_header,
    print_row,
    print_setting,
    run_command,
    run_process,
    simulate,
    time_once,
    time_warm,
)

import scorecheck
from scorecheck import metrics
from scorecheck.simulation import surveillance

PEERS = ("scikit-learn", "rapidstats", "scors", "polars-ds")
MEASURES = [
    ("AUC", 10_000_000, 0.001),
    ("AUC", 10_000_000, 0.01),
    ("AUC", 10_000_000, 0.5),
    ("Average precision", 10_000_000, 0.01),
    ("AUC", 100_000, 0.1),
    ("AUC", 1_000, 0.1),
]


def contenders(measure, y, p):
    import polars_ds
    import rapidstats
    import scors

    frame, small = pl.DataFrame({"y": y.astype(bool), "p": p}), y.astype(np.uint8)
    if measure == "AUC":
        counted = frame.cast({"y": pl.UInt32})
        return {
            "scorecheck": lambda: metrics.roc_auc_score(y, p),
            "scikit-learn": lambda: sklearn.metrics.roc_auc_score(y, p),
            "rapidstats": lambda: rapidstats.metrics.roc_auc(frame["y"], frame["p"]),
            "scors": lambda: scors.roc_auc(small, p),
            "polars-ds": lambda: counted.select(polars_ds.query_roc_auc("y", "p")).item(),
        }
    return {
        "scorecheck": lambda: metrics.average_precision_score(y, p),
        "scikit-learn": lambda: sklearn.metrics.average_precision_score(y, p),
        "rapidstats": lambda: rapidstats.metrics.average_precision(frame["y"], frame["p"]),
        "scors": lambda: scors.average_precision(small, p),
        "polars-ds": lambda: (
            frame.select(polars_ds.query_binary_metrics("y", "p").alias("all"))
            .unnest("all")["avg_precision"]
            .item()
        ),
    }


def measures(shrink):
    print_header("Work", "scorecheck", *PEERS, "Times the fastest")
    for measure, full_rows, rate in MEASURES:
        rows = full_rows // shrink if full_rows > 100_000 else full_rows
        calls = contenders(measure, *simulate(rows, rate))
        ours, answer = time_warm(calls["scorecheck"])
        theirs = []
        for peer in PEERS:
            seconds, found = time_warm(calls[peer])
            check_agreement(f"{measure} by {peer}", answer, found)
            theirs.append(seconds)
        work = f"{measure}, {rows:,} rows, {rate * 100:g}% events"
        print_row(work, *map(duration, [ours, *theirs]), f"{min(theirs) / ours:.1f}")


def intervals(shrink):
    import rapidstats
    from MLstatkit import Delong_test

    rows = 1_000_000 // shrink
    y, a = simulate(rows, 0.01)
    b = a * np.random.default_rng(1).lognormal(0, 0.1, rows)
    print_header(f"{rows:,} rows, 1% events", "scorecheck", "Peer", "Times as fast")

    ours, auc = time_warm(lambda: scorecheck.evaluate(y, a).auc(method="bootstrap", resamples=1000))
    peer = rapidstats.Bootstrap(iterations=1000, seed=0)
    theirs, (low, _, high) = time_once(lambda: peer.roc_auc(y.astype(bool), a))
    # The draws differ, and a limit from 1,000 of them varies by about a tenth of a standard error.
    check_agreement("the bootstrap", (auc.low, auc.high), (low, high), auc.se / 2)
    cells = duration(ours), f"rapidstats {duration(theirs)}", f"{theirs / ours:.0f}"
    print_row("1,000-draw bootstrap of the AUC", *cells)

    ours, test = time_warm(lambda: scorecheck.evaluate(y, {"a": a, "b": b}).compare("b", "a"))
    theirs, (z, _) = time_warm(lambda: Delong_test(y, a, b, return_ci=False, return_auc=False))
    check_agreement("DeLong's z", abs(test.difference.value / test.difference.se), abs(z), 1e-6)
    cells = duration(ours), f"MLstatkit {duration(theirs)}", f"{theirs / ours:.0f}"
    print_row("Paired DeLong test", *cells)


def shaped(y, p):
    rng, order = np.random.default_rng(1), p.argsort()
    yield "float32", y, p.astype(np.float32), None
    yield "Weights", y, p, rng.lognormal(size=len(y))
    yield "Heavy ties (two decimals)", y, p.round(2), None
    yield "Sorted", y[order], p[order], None
    yield "Crowded near zero", y, p**20, None
    yield "Two tight clumps", y, np.where(p > np.median(p), 0.9, 0.1) + p * 1e-9, None


def shapes(shrink):
    rows = 10_000_000 // shrink
    print_header(f"AUC, {rows:,} rows", "Events", "scorecheck", "scikit-learn", "Times as fast")
    for rate in (0.01, 0.5):
        for name, y, p, weights in shaped(*simulate(rows, rate)):
            ours, answer = time_warm(partial(metrics.roc_auc_score, y, p, sample_weight=weights), 1)
            peer = partial(sklearn.metrics.roc_auc_score, y, p, sample_weight=weights)
            theirs, expected = time_once(peer)
            check_agreement(name, answer, expected)
            print_row(name, f"{rate:.0%}", duration(ours), duration(theirs), f"{theirs / ours:.0f}")


def classes(shrink):
    rows, rng = 1_000_000 // shrink, np.random.default_rng(0)
    print_header(f"{rows:,} rows, ten classes", "scorecheck", "scikit-learn", "Times as fast")
    for name, shares in {
        "of one size": np.ones(10),
        "each half the last": 0.5 ** np.arange(10),
    }.items():
        y = rng.choice(10, rows, p=shares / shares.sum())
        odds = shares * np.exp(1.5 * (rng.normal(size=(rows, 10)) + 1.5 * np.eye(10)[y]))
        given = y, odds / odds.sum(axis=1, keepdims=True)
        ours, answer = time_warm(partial(metrics.roc_auc_score, *given, multi_class="ovr"))
        theirs, expected = time_warm(
            partial(sklearn.metrics.roc_auc_score, *given, multi_class="ovr")
        )
        check_agreement("the macro AUC", answer, expected)
        times = duration(ours), duration(theirs)
        print_row(f"Macro AUC, classes {name}", *times, f"{theirs / ours:.1f}")


FIRST_CALL = """
import sys, time
import numpy as np
rng = np.random.default_rng(0)
y, p = rng.random(int(sys.argv[1])) < 0.01, rng.random(int(sys.argv[1]))
start = time.perf_counter()
{}
print(time.perf_counter() - start)
"""
FIRST_WORK = {
    "`roc_auc_score`": "from scorecheck.metrics import roc_auc_score; roc_auc_score(y, p)",
    "`evaluate().auc()`": "from scorecheck import evaluate; evaluate(y, p).auc()",
    "The default report": "from scorecheck import evaluate; evaluate(y, p).to_dict()",
}


def first_calls(shrink):
    rows = 10_000_000 // shrink
    print_header(f"Import and first call, {rows:,} rows", "Nothing compiled", "Compiled", "Ratio")

    def seconds(work, cache, compiles=""):
        environment = {"NUMBA_CACHE_DIR": cache, "SCORECHECK_COMPILE": compiles}
        return float(run_process("-c", FIRST_CALL.format(work), rows, **environment)[2])

    for name, work in FIRST_WORK.items():
        with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryDirectory() as filled:
            seconds(work, filled, compiles="1")
            without, later = seconds(work, empty), seconds(work, filled)
        print_row(name, duration(without), duration(later), f"{without / later:.1f}")


def cold(shrink):
    first_calls(shrink)
    print_header("Command", "Median of 5")
    with tempfile.TemporaryDirectory() as folder:
        surveillance(10_000).write_csv(path := Path(folder, "trades.csv"))
        report = ["report", path, "--label", "abuse", "--score", "champion"]
        for name, arguments in {"`--help`": ["--help"], "`report`, 10,000 rows": report}.items():
            print_row(name, duration(np.median([run_command(*arguments)[0] for _ in range(5)])))


def main():
    tables = {each.__name__: each for each in (measures, intervals, shapes, classes, cold)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)}; by default all")
    parser.add_argument("--shrink", type=int, default=1, help="divide the large inputs by this")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(tables):
        parser.error(f"there is no table {unknown.pop()!r}")
    print_setting(*PEERS, "MLstatkit")
    for name in arguments.tables or tables:
        tables[name](arguments.shrink)


if __name__ == "__main__":
    main()

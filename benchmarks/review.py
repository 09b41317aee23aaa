"""Time a full review, in a new process.

    python benchmarks/review.py [--rows 1e7 1e8] [--folder PATH]

The review has two scores, a customer for every ten rows as the cluster, ten desks, twelve months
and costs. Its peer is pandas with scikit-learn's one AUC of the same file, which needs 12 GB of
memory for 100 million rows. All data is simulated.
"""

import argparse
import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from scale import PEER, PEER_AUC, whole
from timing import (
    check_agreement,
    duration,
    print_header,
    print_row,
    print_setting,
    run_command,
    run_process,
    simulate,
)

RATE = 0.006
PLAIN = "--label label --score score"
REVIEW = (
    f"{PLAIN} --score challenger --cluster customer --by desk --time time --every month "
    "--cost-fp 1 --cost-fn 50"
)


def write_trades(path, rows, rate, desks, days, chunk=1_000_000):
    """In no order: any customer may trade at any desk on any day, which is the hardest case."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    names, writer = pa.array([f"desk {each}" for each in range(desks)]), None
    for start in range(0, rows, chunk):
        size, rng = min(chunk, rows - start), np.random.default_rng([1, start])
        label, score = simulate(size, rate, seed=start)
        odds = score / (1 - score) * np.exp(0.7 * rng.normal(size=size))
        seconds = rng.integers(days * 86_400, size=size).astype("timedelta64[s]")
        columns = {
            "label": label.astype(np.int8),
            "score": score,
            "challenger": odds / (1 + odds),
            "customer": rng.integers(rows // 10, size=size),
            "desk": names.take(rng.integers(desks, size=size)),
            "time": np.datetime64("2025-01-01", "us") + seconds,
        }
        table = pa.table(columns)
        writer = writer or pq.ParquetWriter(path, table.schema, use_dictionary=["label", "desk"])
        writer.write_table(table)
    writer.close()


def written(folder, *arguments):
    path = Path(folder, "trades.parquet")
    # Elsewhere, because a child's peak memory is never reported as below its parent's.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(write_trades, path, *arguments).result()
    return path


def auc_in(printed):
    return json.loads(printed)["scores"]["score"]["ranking"]["auc"]["value"]


def shown(run):
    return f"{duration(run[0])}, {run[1] / 1e6:,.0f} MB"


def review(folder, arguments):
    print_header("Review", "scorecheck", PEER, "Times the peer")
    page, result = Path(folder, "review.html"), Path(folder, "review.json")
    forms = {"as a page": ("--html", page), "with the JSON": ("--json", result)}
    # So that the loops are compiled. The clusters are many enough to be gathered.
    small = written(folder, 1_000_000, RATE, 2, 62)
    run_command("report", small, *REVIEW.split(), "--html", page, "--json", result)
    for rows in arguments.rows:
        path = written(folder, rows, RATE, 10, 365)
        runs = {name: run_command("report", path, *REVIEW.split(), *e) for name, e in forms.items()}
        theirs = None
        if rows <= arguments.peer_up_to:
            theirs = min(run_process("-c", PEER_AUC, path) for _ in range(2))
            check_agreement("the AUC", auc_in(result.read_text()), float(theirs[2]))
        for name, ours in runs.items():
            peer = (shown(theirs), f"{ours[0] / theirs[0]:.1f}") if theirs else ("not run", "")
            print_row(f"{rows:,} rows, {name}", shown(ours), *peer)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=whole, nargs="+", default=[10**7])
    parser.add_argument("--peer-up-to", type=whole, default=10**7, help="most rows for the peer")
    parser.add_argument("--folder", help="where to write the files, which are then removed")
    arguments = parser.parse_args()
    print_setting("polars", "pandas", "scikit-learn")
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        review(folder, arguments)


if __name__ == "__main__":
    main()

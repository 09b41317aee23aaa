"""Time reports of many groups, days and classes, each in a new process.

    python benchmarks/parts.py [groups] [growth] [--folder PATH]

The command's peer is a pandas loop over scikit-learn's AUC, and both start from the file. In Python
the peer is fairlearn's MetricFrame, with no intervals, and all start from a frame, after their
imports. All data is simulated.
"""

import argparse
import json
import tempfile
from pathlib import Path

from review import PLAIN, shown, written
from timing import (
    check_agreement,
    duration,
    print_header,
    print_row,
    print_setting,
    run_command,
    run_process,
)

PANDAS_LOOP = """
import sys
import pandas as pd
from sklearn.metrics import roc_auc_score

rows = pd.read_parquet(sys.argv[1], columns=["label", "score", "desk"])
print({name: roc_auc_score(each["label"], each["score"]) for name, each in rows.groupby("desk")})
"""
# Each way sets ``found`` to the AUC and the recall by desk.
FROM_A_FRAME = """
import json, sys, time
import pandas as pd
{imports}

rows = pd.read_parquet(sys.argv[1], columns=["label", "score", "desk"])
start = time.perf_counter()
{work}
print(json.dumps([time.perf_counter() - start, [found[each] for each in sorted(found)]]))
"""
FAIRLEARN = (
    "from fairlearn.metrics import MetricFrame\n"
    "from sklearn.metrics import recall_score, roc_auc_score",
    """
metrics = {"auc": roc_auc_score, "recall": lambda label, score: recall_score(label, score >= 0.2)}
given = {"y_true": rows["label"], "y_pred": rows["score"], "sensitive_features": rows["desk"]}
table = MetricFrame(metrics=metrics, **given).by_group
found = {name: list(each) for name, *each in table.itertuples()}
""",
)
OUR_IMPORTS = "import polars, scipy.special\nfrom scorecheck import evaluate"
OURS = {
    '`measures(["auc", "recall"], by="desk")`': """
evaluation = evaluate("label", "score", data=rows, by="desk", threshold=0.2)
table = evaluation.measures(["auc", "recall"], by="desk")
found = dict(table.group_by("desk").agg("value").rows())
""",
    "The same by a loop over `groups()`": """
groups = evaluate("label", "score", data=rows, by="desk", threshold=0.2).groups()
found = {name: [e.auc().value, e.measure("recall").value] for name, e in groups.items()}
""",
}
WRITE_CLASSES = """
import sys
import numpy as np, polars as pl

rng, rows, classes = np.random.default_rng(0), 20_000, int(sys.argv[2])
chances = np.exp(1.5 * rng.normal(size=(rows, classes)))
chances /= chances.sum(axis=1, keepdims=True)
label = (chances.cumsum(axis=1) < rng.random((rows, 1))).sum(axis=1)
columns = {f"p{each}": chances[:, each] for each in range(classes)}
pl.DataFrame({"label": label, **columns}).write_parquet(sys.argv[1])
"""


def from_a_frame(path, imports, work):
    program = FROM_A_FRAME.format(imports=imports, work=work)
    return min(json.loads(run_process("-c", program, path)[2]) for _ in range(2))


def groups(folder):
    print_header("1,000 groups in 200,000 rows", "scorecheck", "Peer", "Its time", "Times the peer")

    def compared(name, ours, peer, theirs):
        print_row(name, duration(ours), peer, duration(theirs), f"{ours / theirs:.2f}")

    path = written(folder, 200_000, 0.05, 1000, 1)
    report = ("report", path, *PLAIN.split(), "--by", "desk", "--brief")
    ours = min(run_command(*report)[0] for _ in range(2))
    theirs = min(run_process("-c", PANDAS_LOOP, path)[0] for _ in range(2))
    compared("The report on the terminal", ours, "pandas and `roc_auc_score`", theirs)
    theirs, wanted = from_a_frame(path, *FAIRLEARN)
    for name, work in OURS.items():
        ours, found = from_a_frame(path, OUR_IMPORTS, work)
        check_agreement("the groups' AUCs and recalls", found, wanted)
        compared(name, ours, "fairlearn's `MetricFrame`", theirs)


def growth(folder):
    print_header("20,000 rows", "On the terminal", "With the JSON", "The JSON")
    result = Path(folder, "result.json")

    def timed(name, *report):
        runs = [run_command("report", *report, *e) for e in (["--brief"], ["--json", result])]
        print_row(name, *map(shown, runs), f"{result.stat().st_size / 1e6:.1f} MB")

    for days in (365, 3650):
        path = written(folder, 20_000, 0.05, 1, days)
        timed(f"{days:,} days", path, *PLAIN.split(), "--time", "time", "--every", "day")
    for classes in (10, 100):
        run_process("-c", WRITE_CLASSES, path, classes)
        named = (f"--class={each}=p{each}" for each in range(classes))
        timed(f"{classes} classes", path, "--label", "label", *named)


def main():
    cases = {"groups": groups, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(cases)}; by default all")
    parser.add_argument("--folder", help="where to write the files, which are then removed")
    arguments = parser.parse_args()
    print_setting("pandas", "scikit-learn", "fairlearn")
    for name in arguments.cases or cases:
        with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
            cases[name](folder)


if __name__ == "__main__":
    main()

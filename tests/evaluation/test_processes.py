"""The library in forked workers and in threads, and with scores at the ends of the floats."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import matplotlib.figure
import numpy as np
import pytest

from scorecheck import evaluate

# Each call runs in a child of its own, which an alarm ends if it hangs.
IN_FORKS = """
import json, os, signal, sys
import numpy as np, polars as pl, pyarrow as pa
import scorecheck
from scorecheck import evaluate, metrics, simulation
from scorecheck.system import forks

rng = np.random.default_rng(0)
y, p, q = np.arange(5000) % 5 == 0, rng.random(5000), rng.random(5000)
day, text = np.datetime64("2025-01-01") + np.arange(5000) % 80, np.where(y, "bad", "fine")
frame = pl.DataFrame({"y": y, "p": p, "text": text, "day": day, "id": np.arange(5000)})
chunked, lazy = pl.concat([frame, frame], rechunk=False), frame.lazy()
gaps, dates = frame["p"].shift(1), day.astype(str)
frame.write_csv("a.csv"), frame.write_parquet("a.parquet")
stored, queried, filtered = (
    evaluate("y", "p", data="a.parquet"),
    evaluate("y", "p", data=lazy),
    evaluate("y", "p", data=frame, where="p > 0.1"),
)
evaluate("text", "p", data="a.csv", positive="bad").auc()
e = evaluate(y, p, time=day, every="month")
unverified = evaluate(np.where(p > 0.9, y, np.nan), {"p": p, "q": q}, unlabeled="negative", top=50)
forks._PATIENCE_SECONDS = 0.1
found = {}
for call in sys.argv[1:]:
    if not (child := os.fork()):
        signal.alarm(30)
        status = 1
        try:
            eval(call)
            status = 0
        except scorecheck.InputError as error:
            status = 2 if "spawn" in str(error) else 1
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    found[call] = {0: "answers", 1: "fails", 2: "refuses"}.get(status, "hangs")
print(json.dumps(found))
"""
TABLES = (
    "roc_curve precision_recall_curve gain_curve roc_band score_distribution measures bands "
    "reliability_curve threshold_table net_benefit periods drift"
)
ANSWERED = [
    "evaluate(y, p).to_dict()",
    "evaluate('y', 'p', data=frame).auc()",
    "evaluate('y', 'p', data=chunked).auc()",
    "metrics.roc_auc_score(text, p, pos_label='bad')",
    "unverified.worklist(10)",
    "evaluate('y', 'p', data=frame, time='day').auc()",
    *(f"e.{each}()" for each in TABLES.split()),
]
REFUSED = [
    "evaluate('y', 'p', data='a.csv')",
    "evaluate('y', 'p', data='a.parquet')",
    "evaluate('y', 'p', data=lazy)",
    "evaluate('y', 'p', data=frame, where='p > 0.5')",
    "evaluate('y', 'q', data={'id': np.arange(5000), 'q': q}, join=frame, on='id')",
    "evaluate('text', 'p', data=frame, positive='bad')",
    "evaluate(text, p, positive='bad')",
    "evaluate(pa.array(text), p, positive='bad')",
    "evaluate(y, p, by=text)",
    "evaluate(y, p, time=dates)",
    "evaluate(y, gaps, missing='drop').auc()",
    "stored.auc()",
    "queried.auc()",
    "filtered.to_dict()",
    "simulation.surveillance(1000)",
]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_worker_forked_after_polars_was_used_answers_or_advises_spawn(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)  # a fork loses those threads too
    command = [sys.executable, "-W", "ignore", "-c", IN_FORKS, *ANSWERED, *REFUSED]
    found = json.loads(subprocess.check_output(command, cwd=tmp_path, timeout=550))
    assert found == dict.fromkeys(ANSWERED, "answers") | dict.fromkeys(REFUSED, "refuses")


def test_a_worker_forked_before_polars_was_used_reads_files(tmp_path):
    (tmp_path / "a.csv").write_text("y,p\n1,.9\n0,.7\n1,.6\n0,.2\n")
    code = """
import multiprocessing, polars, scorecheck
def auc(path):
    return scorecheck.evaluate("y", "p", data=path).auc().value
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(auc, ["a.csv"]))
"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, timeout=120)
    assert float(printed) == 0.75


def test_pages_made_in_two_threads_are_equal_and_leave_the_settings_alone():
    def page(_):
        return evaluate([1, 0, 1, 0, 0], [9, 7, 6, 2, 1]).to_html()

    with matplotlib.rc_context({"lines.linewidth": 7, "font.size": 21}):
        before = matplotlib.rcParams.copy()
        with ThreadPoolExecutor(2) as pool:
            first, second = pool.map(page, range(2))
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert first == second == page(None)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("factor", "shift"), [(1e-160, 0), (1e307, 0), (-1e-15, 1)])
def test_scores_at_the_ends_of_the_floats_give_no_stray_warning(factor, shift):
    rng, rows = np.random.default_rng(0), np.arange(400)
    y = rng.random(400) < 0.2
    scores = (rng.random(400) + y * 0.4) / 1.5 * factor + shift
    design = {"by": rows % 2, "cluster": rows % 40, "weight": 1 + rng.random(400)}
    found = evaluate(y, scores, cost_fp=1, cost_fn=9, **design)
    assert found.to_dict()["data"]["rows"] == 400
    assert found.plot_scores(ax=matplotlib.figure.Figure().add_subplot()).patches

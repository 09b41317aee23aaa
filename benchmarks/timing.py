"""What the speed benchmarks share: simulated scores, clocks and Markdown."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import numpy as np

from scorecheck.options.reading import default_threads

# Times are those of a user whose loops are compiled, so a first run should compile them all.
os.environ.setdefault("SCORECHECK_COMPILE", "1")


def simulate(rows, rate, seed=0):
    """Labels, and probabilities that are calibrated and have an AUC of about 0.86."""
    rng = np.random.default_rng(seed)
    event = rng.random(rows) < rate
    log_odds = 1.5 * (rng.normal(size=rows) + 1.5 * event) - 1.125 + np.log(rate / (1 - rate))
    return event.astype(np.int64), 1 / (1 + np.exp(-log_odds))


def write_parquet(path, rows, rate, chunk=1_000_000):
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema({"label": pa.int8(), "score": pa.float64()})
    with pq.ParquetWriter(path, schema, use_dictionary=["label"]) as writer:
        for start in range(0, rows, chunk):
            labels, scores = simulate(min(chunk, rows - start), rate, seed=start)
            writer.write_table(pa.table([labels.astype(np.int8), scores], schema=schema))


def time_once(function):
    start = time.perf_counter()
    answer = function()
    return time.perf_counter() - start, answer


def time_warm(function, patience=2.0):
    """The median seconds of a call, after ``patience`` seconds of calls, and the answer.

    A call that is slower than that is made twice, and the faster one counts.
    """
    first, answer = time_once(function)
    if first > patience:
        second = time_once(function)[0]
        if second > patience:
            return min(first, second), answer
    _repeat(function, patience - first, 0)
    return float(np.median(_repeat(function, patience / 2, 3))), answer


def _repeat(function, seconds, fewest):
    times, end = [], time.perf_counter() + seconds
    while len(times) < fewest or time.perf_counter() < end:
        times.append(time_once(function)[0])
    return times


def run_process(*arguments, **environment):
    """Run Python anew. Returns the seconds, its peak memory in bytes, and what it printed."""
    environment["PYTHONDONTWRITEBYTECODE"] = ""  # an installed package has its bytecode
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdout=output, env=os.environ | environment
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            sys.exit(f"{child.args} ended with status {child.returncode}.")
        output.seek(0)
        return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), output.read()


def run_command(*arguments, **environment):
    program = "from scorecheck.cli import main; exit(main())"
    return run_process("-c", program, *arguments, **environment)


def check_agreement(what, ours, theirs, tolerance=1e-9):
    if not np.allclose(ours, theirs, rtol=0, atol=tolerance):
        sys.exit(f"The answers differ for {what}: {ours} against {theirs}.")


def duration(seconds):
    value, unit = (seconds, "s") if seconds >= 1 else (seconds * 1000, "ms")
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def print_header(*columns):
    print()
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def _installed(*packages):
    for name in packages:
        with suppress(PackageNotFoundError):  # only some tables need it
            yield f"{name} {version(name)}"


def print_setting(*packages):
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    models = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    versions = ", ".join(_installed("numpy", "numba", *packages))
    print(
        f"Simulated data. {models[0] if models else platform.machine()}, {default_threads()} "
        f"threads, Python {platform.python_version()}, {versions}."
    )

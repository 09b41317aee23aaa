"""What only a real process shows: its peak memory, and what an interrupt leaves behind."""

import gzip
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import openpyxl
import pytest

from scorecheck import Calibrator

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and signals")

MEGABYTE = 1 << 20
# Reports on each file in a capped process of its own, which is forked to spare it the imports.
CAPPED = """
import os, resource, sys
import scorecheck.evaluation
from scorecheck.cli import main

for path in map(str.strip, sys.stdin):
    if not os.fork():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        sys.stdout = open(os.devnull, "w")
        sys.stderr = open(f"{path}.said", "w", buffering=1)
        os._exit(main(["report", path, "--label", "y", "--score", "s"]))
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""
# Each thread's stack counts against the cap.
ONE_THREAD = dict.fromkeys(
    ["POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "SCORECHECK_THREADS"], "1"
)


def repeated(start, filler, megabytes):
    """A small gzip file that unpacks to a large one."""
    return gzip.compress(start) + gzip.compress(filler * (MEGABYTE // len(filler))) * megabytes


@pytest.fixture(scope="module")
def refusal():
    def refusal(path):
        print(path, file=parent.stdin, flush=True)
        status, said = parent.stdout.readline(), Path(f"{path}.said").read_text()
        assert status == "2\n", said
        return said

    command = [sys.executable, "-c", CAPPED]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | ONE_THREAD, **pipes) as parent:
        yield refusal


@pytest.mark.parametrize(
    ("start", "filler", "megabytes", "message"),
    [
        (b"y,s\n1,", b"x", 2000, "line 2 of data.gz is over the limit of 16 MB"),
        (b'y,s\n1,"', b"1,2\n", 2000, "line 2 of data.gz is over the limit of 16 MB"),
        (b'{"y": 1, "s": "', b"x", 2000, "line 1 of data.gz is over the limit of 16 MB"),
        (b"y,s", b",a", 8, "above the limit of 50,000"),
    ],
)
def test_text_over_a_limit_is_refused_under_a_cap(start, filler, megabytes, message, save, refusal):
    assert message in refusal(save(repeated(start, filler, megabytes), "data.gz"))


def test_a_workbook_over_a_limit_is_refused_under_a_cap(tmp_path, refusal):
    book = openpyxl.Workbook()
    book.active.append(["y", "s"])
    book.active["XFD1048576"] = 1
    book.save(path := tmp_path / "book.xlsx")
    assert "limit of 50,000,000 cells" in refusal(path)
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet2.xml", "w") as part,
    ):
        part.writelines([b" " * MEGABYTE] * 1024)
    assert "limit of 1 GB" in refusal(path)


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_an_interrupted_apply_leaves_no_file(name, save, tmp_path):
    data = save(repeated(b"id,s\n", b"abc,0.5\n", 4000), "data.gz")
    Calibrator.for_downsampling(0.25).save(calibrator := tmp_path / "fix.json")
    command = [sys.executable, "-m", "scorecheck", "apply", calibrator, data, "--score", "s"]
    with subprocess.Popen(
        [*command, "--output", tmp_path / name],
        env=os.environ | ONE_THREAD,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's & ignores it
    ) as process:
        try:
            while process.poll() is None and not any(tmp_path.glob(".*")):
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=30) == 130
        finally:
            process.kill()
    assert set(tmp_path.iterdir()) == {data, calibrator}

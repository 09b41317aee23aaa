"""Time one reading of each file format, beside Polars reading the same two columns unchecked.

Each reading runs in a process of its own. Processor time is summed over all threads.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from timing import print_header, print_row

from scorecheck.options import Options
from scorecheck.reduce.batch import Field
from scorecheck.sources import open_source

LABEL, SCORE = Field("y", "label"), Field("s", "number")
MILLION = 1_000_000
SCANS = {".parquet": pl.scan_parquet, ".csv": pl.scan_csv, ".jsonl": pl.scan_ndjson}
FILES = [
    ("Parquet", 100, ".parquet", pl.LazyFrame.sink_parquet),
    ("CSV", 20, ".csv", pl.LazyFrame.sink_csv),
    ("CSV, all quoted", 20, ".csv", lambda rows, path: rows.sink_csv(path, quote_style="always")),
    ("JSON Lines", 2, ".jsonl", pl.LazyFrame.sink_ndjson),
]


def read(reader, path):
    """Print the processor time and, as Linux reports it, the peak memory of one reading."""
    start = time.process_time()
    if reader == "polars":
        SCANS[Path(path).suffix](path).select(pl.sum("y", "s")).collect(engine="streaming")
    else:
        source = open_source(path, [LABEL, SCORE], Options())
        source.fold(lambda batch: batch.columns[SCORE].values.sum(), sum)
    seconds = time.process_time() - start
    kilobytes = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    print(f"{seconds:.2f} s, {kilobytes // 1000} MB")


def main():
    rng = np.random.default_rng(0)
    labels = (rng.random(MILLION) < 0.001).astype(np.int8)
    million = pl.LazyFrame({"id": np.arange(MILLION), "y": labels, "s": rng.random(MILLION)})
    print_header("Format", "Million rows", "scorecheck", "Polars, unchecked", "Times Polars")
    for name, millions, suffix, write in FILES:
        with tempfile.TemporaryDirectory() as folder:
            write(pl.concat([million] * millions), path := Path(folder, "rows" + suffix))
            cells = [
                subprocess.check_output([sys.executable, __file__, reader, path], text=True).strip()
                for reader in ("scorecheck", "polars")
            ]
        ours, theirs = (float(each.split()[0]) for each in cells)
        print_row(name, millions, *cells, f"{ours / theirs:.1f}")


if __name__ == "__main__":
    read(*sys.argv[1:]) if sys.argv[1:] else main()

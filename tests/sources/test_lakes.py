import io
import json
import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path
from urllib.parse import quote

import polars as pl
import pytest
from deltalake import DeltaTable, write_deltalake

from scorecheck import Calibrator, InputError, evaluate
from scorecheck.options import Options
from scorecheck.sources.files import first_rows

ROWS = pl.DataFrame({"y": [1, 0, 1, 0], "s": [0.9, 0.7, 0.6, 0.2], "desk": list("aabb")})
STALE = pl.DataFrame({"y": [1], "s": [0.0], "desk": ["a"]})


def auc(data, **options):
    return evaluate("y", "s", data=data, **options).auc().value


def save(frame, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.write_parquet(path)
    return path


@pytest.fixture
def delta(tmp_path):
    write_deltalake(tmp_path / "delta", pl.concat([ROWS, STALE]).to_arrow(), partition_by="desk")
    DeltaTable(tmp_path / "delta").delete("s = 0")
    return tmp_path / "delta"


@pytest.fixture
def spark_folder(tmp_path):
    folder = tmp_path / "scores.parquet"
    for (desk,), part in ROWS.group_by("desk"):
        save(part.drop("desk"), folder / f"desk={desk}" / "part-0.parquet")
    save(STALE.drop("desk"), folder / "_temporary" / "0" / "desk=a" / "part-1.parquet")
    (folder / "_SUCCESS").touch()
    return folder


def test_a_delta_table_gives_the_rows_of_one_version(delta):
    evaluation = evaluate("y", "s", data=delta, by="desk")
    write_deltalake(delta, STALE.to_arrow(), mode="append")
    found = evaluation.to_dict()
    assert found["scores"]["s"]["ranking"]["auc"]["value"] == 0.75
    assert found["data"]["source"] == "version 1 of the Delta table delta"
    assert auc(delta, where="desk = 'a'") == 0.5


def with_deletion_vector(folder):
    """ROWS, after a stale row that only a vector deletes, as Databricks leaves it."""
    settings = {"delta.enableDeletionVectors": "true"}
    rows = pl.concat([STALE, ROWS], rechunk=True)  # chunks are written in any order
    write_deltalake(folder, rows.to_arrow(), configuration=settings)
    # The protocol's magic number, then one Roaring bitmap with one array that holds row 0.
    bitmap = struct.pack("<IQIIIHHIH", 1681511377, 1, 0, 12346, 1, 0, 0, 16, 0)
    content = struct.pack(">BI", 1, len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
    (folder / "deletion_vector_00000000-0000-0000-0000-000000000000.bin").write_bytes(content)
    vector = {"storageType": "u", "pathOrInlineDv": "0" * 20, "offset": 1, "cardinality": 1}
    log = next(folder.glob("_delta_log/*.json"))
    actions = list(map(json.loads, log.read_text().splitlines()))
    for action in actions:
        if "add" in action:
            action["add"]["deletionVector"] = vector | {"sizeInBytes": len(bitmap)}
    log.write_text("\n".join(map(json.dumps, actions)))
    return folder


@pytest.mark.parametrize("name", ["plain", "My Data", "données", "a#1 (50%)"])
def test_rows_that_a_vector_deletes_are_gone_under_any_path(name, tmp_path):
    with_deletion_vector(tmp_path / "made" / "t").parent.rename(tmp_path / name)
    found = evaluate("y", "s", data=tmp_path / name / "t")
    assert (found.to_dict()["data"]["rows"], found.auc().value) == (4, 0.75)


@pytest.mark.parametrize("mode", ["name", "id"])
def test_mapped_columns_are_read_by_their_present_names(mode, tmp_path):
    rows = ROWS.with_columns(other=1 - pl.col("s")).to_arrow()
    settings = {"delta.columnMapping.mode": mode}
    write_deltalake(tmp_path, rows, configuration=settings, partition_by="desk")
    log = next(tmp_path.glob("_delta_log/*.json"))
    renamed = log.read_text().replace(r"\"s\"", r"\"Old s\"").replace(r"\"other\"", r"\"s\"")
    log.write_text(renamed)
    assert auc(tmp_path, where="desk IN ('a', 'b')") == 0.25
    assert evaluate("y", "Old s", data=tmp_path).auc().value == 0.75


def test_partitions_keep_their_values(tmp_path):
    desks = ["New York", "Zürich/1", "50%", quote("a b")]
    rows = ROWS.with_columns(desk=pl.Series(desks))
    write_deltalake(tmp_path, rows.to_arrow(), partition_by="desk")
    assert first_rows(tmp_path, Options()).sort("s").equals(rows.sort("s"))


def test_a_table_that_lacks_a_file_is_refused(delta):
    for path in delta.glob("desk=b/*.parquet"):
        path.unlink()
    with pytest.raises(InputError, match=r"Cannot read version 1 of the Delta table.*desk=b"):
        auc(delta)


def test_apply_reads_a_delta_table(delta, run):
    Calibrator.for_downsampling(0.5).save("fix.json")
    assert run("apply", "fix.json", delta, "--score", "s", "--output", "out.csv")[0] == 0
    assert pl.read_csv("out.csv").drop("s_calibrated").sort("s").equals(ROWS.sort("s"))


def test_the_files_of_a_table_are_not_read_without_its_log(delta):
    files = list(delta.glob("*/*.parquet"))
    for data in (f"{delta}/*/*.parquet", f"{delta.parent}/**", delta / "desk=a", files):
        with pytest.raises(InputError, match=r"'delta' is a Delta table.*own folder"):
            auc(data)


@pytest.mark.parametrize(
    ("kind", "mark"),
    [("Hudi", ".hoodie/hoodie.properties"), ("Iceberg", "metadata/1.metadata.json")],
)
def test_other_tables_are_refused(kind, mark, tmp_path):
    save(ROWS, tmp_path / "data" / "a.parquet")
    (tmp_path / mark).parent.mkdir()
    (tmp_path / mark).touch()
    for data in (tmp_path, f"{tmp_path}/data/*.parquet"):
        with pytest.raises(InputError, match=f"{kind} table"):
            auc(data)


def test_unfinished_files_are_skipped_and_partitions_kept(spark_folder):
    files = sorted(spark_folder.rglob("part*"))
    for data in (spark_folder, f"{spark_folder}/**/part*", f"{spark_folder}/**", files):
        assert auc(data, where="desk IN ('a', 'b')") == 0.75
    assert auc(files[-1:], by="desk") == 1


SERVER = """
import sys
from moto.server import ThreadedMotoServer

server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
server.start()
print(server.get_host_and_port()[1], flush=True)
sys.stdin.read()
server.stop()
"""


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    """Gives a client of a local server. Every setting is explicit, so none is looked for."""
    empty = tmp_path_factory.mktemp("aws") / "empty"
    empty.touch()
    # In a process of its own, since deltalake holds the GIL while it waits for an object.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    server = subprocess.Popen([sys.executable, "-c", SERVER], **pipes)
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{int(server.stdout.readline())}",
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "made-up",
        "AWS_REGION": "us-east-1",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ALLOW_HTTP": "true",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(empty),
        "AWS_SHARED_CREDENTIALS_FILE": str(empty),
        "NO_PROXY": "127.0.0.1",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name in [each for each in os.environ if each.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in settings.items():
            patch.setenv(name, value)
        from boto3 import Session

        client = Session().client("s3", endpoint_url=settings["AWS_ENDPOINT_URL"])
        client.create_bucket(Bucket="lake")
        yield client
    server.communicate()


def upload(s3, folder):
    for path in filter(Path.is_file, folder.rglob("*")):
        key = path.relative_to(folder.parent).as_posix()
        s3.put_object(Bucket="lake", Key=key, Body=path.read_bytes())


def test_parquet_on_s3(s3, spark_folder):
    upload(s3, spark_folder)
    ROWS.write_parquet(one := io.BytesIO())
    s3.put_object(Bucket="lake", Key="one.parquet", Body=one.getvalue())
    for key in ("one.parquet", "scores.parquet", "scores.parquet/", "scores.parquet/**/*.parquet"):
        assert auc(f"s3://lake/{key}", where="desk IN ('a', 'b')") == 0.75
    assert auc(ROWS.drop("y"), join="s3://lake/one.parquet", on="s") == 0.75


def test_delta_on_s3(s3, delta):
    upload(s3, with_deletion_vector(delta.parent / "my data"))
    assert auc("s3://lake/my data") == 0.75
    upload(s3, delta)
    assert auc("s3://lake/delta") == 0.75
    for key in ("delta/*/*.parquet", "delta/desk=a/", "**/*.parquet"):
        with pytest.raises(InputError, match="Delta table"):
            auc(f"s3://lake/{key}")


@pytest.mark.parametrize("address", ["lake/none.parquet", "lake/none/", "none/a", "lake/a.csv"])
def test_what_s3_lacks_is_one_line(s3, run, address):
    status, out, err = run("report", f"s3://{address}", "--label", "y", "--score", "s")
    assert (status, out, err.count("\n"), address in err) == (2, "", 1, True)

"""Real engines with separate worker processes, on loopback."""

import gc
import os
import shutil
import socket
import sys
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from moderation import NEW, posts
from reference import need
from trees import SOURCE, differences

import scorecheck
from scorecheck.engine import buckets, dataset
from scorecheck.reduce import shuffle
from scorecheck.simulation import surveillance

CONNECT_SERVER = "org.apache.spark.sql.connect.SparkConnectPlugin"
# Jobs this short end before optimizing Java code, verifying it or tidying memory would pay.
BRIEF_JAVA = (
    "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
    " -XX:+UseSerialGC -XX:MetaspaceSize=256m -Xmn300m"
)


@pytest.fixture(scope="module")
def client():
    import dask
    from distributed import Client, LocalCluster

    # Dask's watching of itself would cost about as much as these small jobs.
    unwatched = {
        "distributed.worker.profile.enabled": False,
        "distributed.worker.memory.monitor-interval": "5s",
        "distributed.admin.tick.interval": "1s",
        "distributed.admin.system-monitor.interval": "5s",
        "distributed.admin.system-monitor.gil.enabled": False,
    }
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        dask.config.set(unwatched),
        forked_after_imports(),
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster,
        Client(cluster) as connected,
    ):
        connected.run(gc.set_threshold, 50_000)
        yield connected


@contextmanager
def forked_after_imports():
    """One process imports the libraries for all of Dask's workers, and for their replacements."""
    import dask
    from distributed.utils import get_mp_context

    method = "spawn" if os.name == "nt" else "forkserver"
    with dask.config.set({"distributed.worker.multiprocessing-method": method}):
        needed = ["distributed", "dask.bag", "dask.dataframe", "scorecheck.evaluation"]
        get_mp_context().set_forkserver_preload(needed)
        yield


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    need(shutil.which("java") or os.environ.get("JAVA_HOME"), "Spark needs Java 17 or later")
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
        settings = {
            "spark.python.daemon.module": "spark_daemon",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.extraJavaOptions": BRIEF_JAVA,
            "spark.sql.artifact.isolation.enabled": "false",
            "spark.sql.codegen.factoryMode": "NO_CODEGEN",
            "spark.sql.codegen.wholeStage": "false",
            "spark.plugins": CONNECT_SERVER if has_connect_server() else "",
            "spark.connect.grpc.binding.address": "127.0.0.1",
            "spark.connect.grpc.binding.port": str(free_port()),
            "spark.ui.enabled": "false",
            "spark.sql.ui.explainMode": "simple",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "150",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
            yield session


@pytest.fixture(scope="module")
def connect(spark):
    """A client of the Spark Connect server that runs inside the local session."""
    if not has_connect_server():
        pytest.skip("PySpark comes with the Connect server only from version 4")
    from pyspark.sql.connect.session import SparkSession

    session = SparkSession(f"sc://127.0.0.1:{spark.conf.get('spark.connect.grpc.binding.port')}")
    yield session
    session.client.close()


def has_connect_server():
    import pyspark

    return not pyspark.__version__.startswith("3.")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="session")
def check_selection(trades):
    """Check a filter and a join against the same rows, prepared by Polars."""
    rows = trades.with_row_index("id").with_columns(
        pl.col("id").cast(pl.Int64), day=pl.col("date").dt.strftime("%d/%m/%Y")
    )
    cases = rows.filter(abuse=1).select(pl.col("id").cast(pl.String), "abuse")
    kept = rows.filter(pl.col("amount") > 5000, pl.col("date") >= date(2025, 3, 1))
    expected = scorecheck.evaluate("abuse", "champion", data=kept, cluster="trader").auc()

    def check(as_frame, as_joined=lambda table: table):
        evaluation = scorecheck.evaluate(
            "abuse",
            "champion",
            data=as_frame(rows.drop("abuse")),
            join=as_joined(cases),
            on="id",
            where="amount > 5000 AND day >= '2025-03-01'",
            current="amount > 20000",
            unlabeled="negative",
            cluster="trader",
        )
        source, events = evaluation._whole.dataset.source, kept["abuse"].sum()
        flagged = kept.filter(pl.col("amount") > 20000)["abuse"]
        assert evaluation.rules().select("alerts", "caught").row(0) == (len(flagged), flagged.sum())
        assert 0 < source.filtered == len(rows) - len(kept)
        assert source.join[:3] == (events, len(kept) - events, len(cases) - events)
        assert evaluation.auc().low == pytest.approx(expected.low, rel=1e-9)

    return check


@pytest.fixture(scope="session")
def trades():
    rows = surveillance(6000, event_rate=0.05, traders=150, investigations=20)
    kept = rows.select("date", "trader", "desk", "amount", "champion", "challenger", "abuse")
    return kept.with_columns(weight=1 + rows["amount"].rank("ordinal") % 4 / 2)


@pytest.fixture(scope="session")
def in_memory():
    """Gives what a check expects, computed once for all engines."""
    known = {}

    def expected(report, rows):
        if report.__qualname__ not in known:
            known[report.__qualname__] = report(rows)
        return known[report.__qualname__]

    return expected


@pytest.fixture(scope="session")
def check_horizon(trades, in_memory):
    """As ``check_report``, with the amounts for follow-up times."""

    def report(data):
        asked = {"follow_up": "amount", "horizon": trades["amount"].median(), "by": "desk"}
        return scorecheck.evaluate("abuse", "champion", data=data, **asked).to_dict()

    def check(frame):
        assert differences(report(frame), in_memory(report, trades), ignore=SOURCE) == []

    return check


@pytest.fixture(scope="session")
def check_report(trades):
    """Check that a frame of the trades gives the whole report that they give in memory."""

    def report(data, **options):
        design = {"weight": "weight", "cluster": "trader", "by": "desk", "time": "date"}
        asked = {"value": "amount", "threshold": 0.1, **design, **options}
        asked |= {"slices": ["desk", "amount", "date"], "id": "trader"}
        evaluation = scorecheck.evaluate("abuse", ["champion", "challenger"], data=data, **asked)
        found = evaluation.to_dict() | {"errors": evaluation.errors(rows=3).to_dicts()}
        return {path: each for path, each in leaves(found) if not path.endswith("/source")}

    expected = {
        path: pytest.approx(value, rel=1e-9, abs=1e-12) if isinstance(value, float) else value
        for path, value in report(trades).items()
    }

    def check(frame, **options):
        assert report(frame, **options) == expected

    return check


@pytest.fixture
def check_shuffled(trades, in_memory, monkeypatch):
    """The same, with the traders gathered by a shuffle and only the largest listed."""
    monkeypatch.setattr(dataset, "MOST_LISTED", 20)
    monkeypatch.setattr(shuffle, "LEAST_BUCKET_ROWS", 1)

    def report(data, **options):
        asked = {"cluster": "trader", "by": "desk", "where": "amount > 0", **options}
        return scorecheck.evaluate("abuse", "champion", data=data, **asked).to_dict()

    def check(frame, *, shuffled=True):
        expected = in_memory(report, trades)
        if shuffled:
            monkeypatch.delattr(buckets, "_LocalBuckets")
        assert differences(report(frame, batch_rows=1500), expected) == []

    return check


@pytest.fixture
def check_cases(trades, in_memory, monkeypatch):
    """Cases are grouped by the engine's shuffle, and followed in time."""
    monkeypatch.setattr(shuffle, "LEAST_BUCKET_ROWS", 1)

    def answers(data):
        asked = {"time": "date", "top": 5, "per": "week", "remove_caught": True, "batch_rows": 3000}
        cases = scorecheck.evaluate("abuse", "champion", data=data, case="trader", **asked)
        found = cases.auc(), cases.at_budget().caught, cases.first_catch(0.1).caught
        return [number for each in found for number in (each.value, each.low)]

    def check(frame):
        expected = in_memory(answers, trades)
        monkeypatch.delattr(buckets, "_LocalBuckets")
        assert answers(frame) == pytest.approx(expected, rel=1e-9)
        with pytest.raises(scorecheck.InputError, match=r"agree on 'weight', but trader 'T0\d+'"):
            scorecheck.evaluate("abuse", "champion", data=frame, case="trader", weight="weight")

    return check


@pytest.fixture
def check_classes(in_memory, monkeypatch):
    """Classes share the engine's readings, and its one shuffle of their clusters."""
    monkeypatch.setattr(dataset, "MOST_LISTED", 20)
    columns = posts().select("kind", "user", *NEW.values())

    def report(data):
        return scorecheck.evaluate_classes("kind", NEW, data=data, cluster="user").to_dict()

    def check(as_frame):
        expected = in_memory(report, columns)
        monkeypatch.delattr(buckets, "_LocalBuckets")
        assert differences(report(as_frame(columns.to_pandas())), expected) == []

    return check


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        yield path, value
        return
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(each, f"{path}/{key}")

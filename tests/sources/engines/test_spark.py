import gc
import os
import random

import pytest
from pyspark.sql import functions

from scorecheck import InputError, evaluate
from scorecheck.options import Options
from scorecheck.reduce.batch import Field
from scorecheck.sources import open_source


def frame(spark, *columns, partitions=2):
    return spark.range(40, numPartitions=partitions).selectExpr("id % 2 as y", "id as s", *columns)


def test_a_horizon(spark, trades, check_horizon, tmp_path):
    trades.write_parquet(tmp_path / "trades.parquet")
    check_horizon(spark.read.parquet(str(tmp_path)))


def test_the_report_equals_the_one_in_memory(spark, trades, check_report, tmp_path):
    for number, part in enumerate(trades.iter_slices(2000)):
        part.write_parquet(tmp_path / f"{number}.parquet")
    check_report(spark.read.parquet(str(tmp_path)), batch_rows=1000)


def test_many_clusters_are_gathered_on_the_executors(spark, trades, check_shuffled, tmp_path):
    for number, part in enumerate(trades.iter_slices(3000)):
        part.write_parquet(tmp_path / f"{number}.parquet")
    check_shuffled(spark.read.parquet(str(tmp_path)))
    gc.collect()
    assert not spark.sparkContext._jsc.getPersistentRDDs()


def test_cases_are_grouped_on_the_executors(spark, trades, check_cases, tmp_path):
    for number, part in enumerate(trades.iter_slices(3000)):
        part.write_parquet(tmp_path / f"{number}.parquet")
    check_cases(spark.read.parquet(str(tmp_path)))


def test_executors_read_and_merge_in_row_order(spark):
    field = Field("s", "number")
    source = open_source(frame(spark, partitions=10), [field], Options(batch_rows=3))
    rows, readers, mergers = source.fold(
        lambda batch: (batch.columns[field].values.tolist(), {os.getpid()}, []),
        lambda parts: (
            [row for part in parts for row in part[0]],
            set().union(*(part[1] for part in parts)),
            [*(each for part in parts for each in part[2]), (os.getpid(), len(parts))],
        ),
    )
    assert rows == list(range(40))
    assert os.getpid() not in readers
    assert [parts for process, parts in mergers if process == os.getpid()] == [2]


def test_a_repeated_column_must_have_equal_copies(spark):
    assert evaluate("y", "s", data=frame(spark, "id as s")).auc().value == pytest.approx(0.525)
    with pytest.raises(InputError, match="'s' more than once"):
        evaluate("y", "s", data=frame(spark, "nullif(id, 39) as s")).auc()


def test_large_integers_beside_a_null_stay_exact_under_an_awkward_name(spark):
    name = "model.`s`"
    data = frame(spark).withColumn(name, functions.expr(f"if(s = 4, null, s + {2**60})"))
    # The filter also leaves the second partition empty.
    assert evaluate("y", name, data=data.where("s < 5"), missing="drop").auc().value == 3 / 4


def test_fields_and_items_are_reached_into(spark):
    rows = spark.range(8).selectExpr(
        "named_struct('y', id > 5) AS out", "array(-id, id) AS s", "map('k', id) AS m"
    )
    found = evaluate("out.y", "s[1]", data=rows, where="m.k > 1").to_dict()
    assert (found["scores"]["s[1]"]["ranking"]["auc"]["value"], found["data"]["rows"]) == (1, 6)


def test_refusals_reach_the_user_as_they_were_raised(spark):
    with pytest.raises(InputError, match=r"^'w' holds -1 at position 2 of partition 1"):
        evaluate("y", "s", data=frame(spark, "21 - id as w"), weight="w")
    with pytest.raises(InputError, match="no rows"):
        evaluate("y", "s", data=frame(spark).where("false"))


def test_what_the_schema_shows_is_refused_without_reading(spark):
    from pyspark.ml.functions import array_to_vector

    data = frame(spark, "array(0.1d, 0.9d) as pair").withColumn("p", array_to_vector("pair"))
    for score, message in [("S", "Did you mean 's'"), ("pair", "array"), ("p", "vector_to_array")]:
        with pytest.raises(InputError, match=message):
            evaluate("y", score, data=data)
    with pytest.raises(InputError, match="to_spark"):
        evaluate("y", "s", data=data.groupBy("y"))
    with pytest.raises(InputError, match="streaming"):
        evaluate("timestamp", "value", data=spark.readStream.format("rate").load())


def test_a_frame_that_changes_is_refused(spark):
    redraw = functions.udf(lambda _: random.SystemRandom().random(), "double").asNondeterministic()
    with pytest.raises(InputError, match="different rows"):
        evaluate("y", "s", data=frame(spark).withColumn("s", redraw("s"))).auc()


def test_a_filter_and_a_join(spark, check_selection, tmp_path):
    def spread(table):
        table.write_parquet(tmp_path / "rows.parquet")
        return spark.read.parquet(str(tmp_path / "rows.parquet"))

    check_selection(spread)


def test_spark_connect(connect):
    data = frame(connect, "unhex(hex(id % 5 + 200)) as c")
    assert ".connect." in type(data).__module__
    found = evaluate("y", "s", data=data, cluster="c", where="s >= 10").auc()
    rows = range(10, 40)
    expected = evaluate([s % 2 for s in rows], list(rows), cluster=[s % 5 for s in rows]).auc()
    assert (found.value, found.low) == pytest.approx((expected.value, expected.low))


def test_classes(spark, check_classes):
    check_classes(spark.createDataFrame)

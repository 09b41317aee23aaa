import os

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from scorecheck import InputError, evaluate
from scorecheck.options import Options
from scorecheck.reduce.batch import Field
from scorecheck.sources import open_source

pytestmark = pytest.mark.usefixtures("client")

LABELS = np.arange(40) % 2


def frame(scores, labels=LABELS, partitions=10):
    return dd.from_pandas(pd.DataFrame({"y": labels, "s": scores}), npartitions=partitions)


def test_the_report_equals_the_one_in_memory(trades, check_report):
    check_report(dd.from_pandas(trades.to_pandas(), npartitions=3), batch_rows=1000)


def test_classes(check_classes):
    check_classes(lambda table: dd.from_pandas(table, npartitions=3))


def test_a_horizon(trades, check_horizon):
    check_horizon(dd.from_pandas(trades.to_pandas(), npartitions=3))


@pytest.mark.parametrize("scheduler", [None, "threads"])
def test_many_clusters_are_gathered_where_the_rows_are(scheduler, trades, check_shuffled):
    with dask.config.set({"scheduler": scheduler} if scheduler else {}):
        check_shuffled(dd.from_pandas(trades.to_pandas(), npartitions=3), shuffled=not scheduler)


def test_cases_are_grouped_where_the_rows_are(trades, check_cases):
    check_cases(dd.from_pandas(trades.to_pandas(), npartitions=3))


def test_losing_a_worker_changes_nothing(trades, check_report, tmp_path):
    readings = tmp_path / "readings"

    def end_this_worker_in_the_second_reading(table, partition_info):
        if partition_info["number"] == 6:
            with readings.open("a") as file:
                print(os.getpid(), file=file)
            if len(readings.read_text().split()) == 2:
                os._exit(1)
        return table

    whole = dd.from_pandas(trades.to_pandas(), npartitions=10)  # so many are merged on the workers
    check_report(whole.map_partitions(end_this_worker_in_the_second_reading, meta=whole._meta))
    _, lost, replacement, *_ = map(int, readings.read_text().split())
    assert len({os.getpid(), lost, replacement}) == 3


def test_workers_read_and_merge_in_row_order():
    field = Field("s", "number")
    source = open_source(frame(np.arange(40), partitions=20), [field], Options(batch_rows=1))
    rows, processes = source.fold(
        lambda batch: (batch.columns[field].values.tolist(), {os.getpid()}),
        lambda parts: (
            [row for rows, _ in parts for row in rows],
            set().union(*(processes for _, processes in parts)),
        ),
    )
    assert rows == list(range(40))
    assert os.getpid() not in processes


def test_large_integers_beside_a_null_stay_exact():
    scores = pd.array([2**60 + 1, 2**60 + 2, 2**60 + 3, 2**60 + 4, None], "Int64")
    data = frame(scores, [0, 1, 0, 1, 0], 2)
    assert evaluate("y", "s", data=data, missing="drop").auc().value == 3 / 4
    with pytest.raises(InputError, match="position 1 of partition 1"):
        evaluate("y", "s", data=data)


def test_empty_partitions_are_passed_over():
    data = frame(np.arange(40.0))
    assert evaluate("y", "s", data=data[data.s >= 36]).auc().value == 3 / 4
    with pytest.raises(InputError, match="no rows"):
        evaluate("y", "s", data=data[data.s < 0])


def test_refusals_come_in_row_order():
    data = frame(np.arange(40.0))
    with pytest.raises(InputError, match=r"holds -1\.0 at position 2 of partition 5"):
        evaluate("y", "s", data=data.assign(w=21 - data.s), weight="w")
    with pytest.raises(InputError, match="more than 20 "):
        evaluate("y", "s", data=data.assign(g=data.s), by="g", max_groups=20)
    with pytest.raises(InputError, match="Did you mean 's'"):
        evaluate("y", "S", data=data)
    with pytest.raises(InputError, match="Dask Series"):
        evaluate("y", "s", data=data.s)


def test_a_frame_that_changes_is_refused():
    def redraw(table):
        return table.assign(s=np.random.default_rng().random(len(table)))

    with pytest.raises(InputError, match="different rows"):
        evaluate("y", "s", data=frame(np.zeros(40)).map_partitions(redraw)).auc()


def test_no_partition_guesses_its_own_date_format():
    def dated(first, second):
        table = pd.DataFrame({"y": LABELS, "s": range(40), "t": [first] * 20 + [second] * 20})
        return dd.from_pandas(table, npartitions=2)

    def months(data, **options):
        evaluation = evaluate("y", "s", data=data, time="t", every="month", **options)
        return list(evaluation.to_dict()["periods"])

    with pytest.raises(InputError, match="date_format"):
        months(dated("13/01/2025", "02/13/2025"))
    expected = ["2025-01", "2025-02"]
    assert months(dated("13/01/2025", "01/02/2025"), date_format="%d/%m/%Y") == expected
    assert months(dated("2025-01-13", "2025-02-01 09:30")) == expected


def test_a_filter_and_a_join(check_selection):
    def spread(table):
        return dd.from_pandas(table.to_pandas(), npartitions=3)

    check_selection(spread, spread)

import json

import numpy as np
import polars as pl
import pytest

from scorecheck import InputError, evaluate

RNG = np.random.default_rng(0)
P = RNG.random(1200).round(6)  # enough lines for JSON Lines to be matched by their shape
FLAT = pl.DataFrame(
    {"id": range(1200), "y": RNG.random(1200) < P, "p": P, "desk": ["a", "b"] * 600}
)
NESTED = FLAT.select(
    "id",
    out=pl.struct("y", "p", who=pl.struct("desk")),
    probs=pl.concat_list(1 - pl.col("p"), "p"),
)
AS_TEXT = pl.DataFrame([{k: json.dumps(v) for k, v in row.items()} for row in NESTED.to_dicts()])
FRAMES = {
    "polars": lambda: NESTED,
    "lazy": NESTED.lazy,
    "arrays": lambda: NESTED.cast({"probs": pl.Array(pl.Float64, 2)}),
    "pandas": NESTED.to_pandas,
    "arrow": NESTED.to_arrow,
    "stream": lambda: NESTED.to_arrow().to_reader(),
    "python": lambda: NESTED.to_dict(as_series=False) | {"probs": np.c_[1 - P, P]},
    "dask": lambda: pytest.importorskip("dask.dataframe").from_pandas(AS_TEXT.to_pandas(), 2),
}
FILES = {
    "parquet": NESTED.write_parquet,
    "arrow file": NESTED.write_ipc,
    "jsonl": NESTED.write_ndjson,
    "json": NESTED.write_json,
    "csv": AS_TEXT.write_csv,
}


@pytest.fixture(params=[*FRAMES, *FILES])
def nested(request, tmp_path):
    if request.param in FRAMES:
        return FRAMES[request.param]
    FILES[request.param](path := tmp_path / f"rows.{request.param.split()[0]}")
    return lambda: path


def test_fields_and_items_are_columns_for_every_option(nested):
    where = """out.p > 0.1 AND "probs[0]" > 0.2"""
    found = evaluate("out.y", ["out.p", "probs[1]"], data=nested(), by="out.who.desk", where=where)
    expected = evaluate("y", "p", data=FLAT.filter(P > 0.1, 1 - P > 0.2), by="desk")
    for score in ("out.p", "probs[1]"):
        assert found.auc(score=score).value == expected.auc().value
    assert found.groups()["b"].auc(score="out.p").value == expected.groups()["b"].auc().value


def test_a_joined_table_is_reached_into(nested):
    found = evaluate("out.y", "p", data=FLAT["id", "p"], join=nested(), on="id")
    assert found.auc().value == evaluate("y", "p", data=FLAT).auc().value


@pytest.mark.parametrize("score", ["out.q", "probs[2]", "id.p", "probs.p"])
def test_a_part_that_is_not_there_is_refused_by_name(nested, score):
    with pytest.raises(InputError) as refusal:
        evaluate("out.y", score, data=nested())
    assert repr(score) in str(refusal.value)


def test_a_column_of_that_very_name_comes_first(tmp_path):
    rows = NESTED.with_columns(pl.Series("out.p", -P))
    rows.write_ndjson(lines := tmp_path / "a.jsonl")
    rows.write_parquet(parquet := tmp_path / "a.parquet")
    expected = 1 - evaluate("y", "p", data=FLAT).auc().value
    for data in (rows, lines, parquet):
        assert evaluate("out.y", "out.p", data=data).auc().value == pytest.approx(expected)


def test_a_row_without_the_part_lacks_a_value(tmp_path):
    lines = ['{"y":1,"o":null}', '{"y":1,"o":{"p":[0,2]}}', '{"y":0,"o":{"p":[5]}}']
    (path := tmp_path / "a.jsonl").write_text("\n".join([*lines, '{"y":0,"o":{"p":[3,1]}}'] * 600))
    found = evaluate("y", "o.p[1]", data=path, missing="drop")
    assert (found.auc().value, found.to_dict()["data"]["dropped"]) == (1, 1200)


def test_a_whole_list_is_refused_with_the_way_to_name_an_item():
    with pytest.raises(InputError, match=r"probs\[1\]"):
        evaluate("out.y", "probs", data=NESTED)
    with pytest.raises(InputError, match="double quotes, and counts from 0"):
        evaluate("out.y", "out.p", data=NESTED, where="probs[1] > 0.5")

"""Today's rules mark the same rows from every source, and as SQL in a database."""

import pickle
from dataclasses import dataclass

import duckdb
import numpy as np
import polars as pl
import pytest

from scorecheck import InputError, evaluate
from scorecheck.reduce.passes import Pass
from scorecheck.sources.selection.rule import Rule

TABLE = pl.DataFrame(
    {
        "y": [1, 0, 0, 1, 0, 0],
        "p": [1, 2, 3, 4, 5, 6],
        "card": [1, 1, 2, 2, 3, 3],
        "high-value": [1, 0, None, 0, 1, 0],
        "listed": [False, True, True, None, False, False],
        "amount": [5.0, 50.0, None, 500.0, 9.0, 1.0],
        "day": [f"2025-01-0{each}" for each in range(1, 7)],
        "desk": ["a  b", "c", "c", "c", "c", "amount"],
    }
)
RULES = ["high-value", "listed", "amount > 10"]
BITS = {1: 1, 2: 6, 3: 2, 4: 4, 5: 1, 6: 0}


@dataclass(frozen=True)
class Bits(Pass):
    def run(self, rows):
        return dict(zip(rows.scores["p"].tolist(), rows.current.tolist(), strict=True))

    def merge(self, parts):
        return {score: bits for part in parts for score, bits in part.items()}


def bits_of(evaluation):
    async def read():
        return await evaluation._view.run(Bits())

    return evaluation._answer(read())


def test_each_rule_sets_its_bit_and_null_flags_nothing(stored):
    found = evaluate("y", "p", data=stored(TABLE), current=RULES, batch_rows=2)
    assert bits_of(found) == bits_of(pickle.loads(pickle.dumps(found))) == BITS


def test_a_case_is_flagged_if_any_of_its_rows_is():
    assert bits_of(evaluate("y", "p", data=TABLE, current=RULES, case="card")) == {2: 7, 4: 6, 6: 1}


def test_rules_see_joined_columns_and_only_the_rows_that_stay():
    cards = pl.DataFrame({"card": [1, 2, 3], "watched": [7, 1, 0]})
    options = {"join": cards, "on": "card", "where": "p > 2", "current": ["watched", "listed"]}
    assert bits_of(evaluate("y", "p", data=TABLE, **options)) == {3: 3, 4: 1, 5: 0, 6: 0}


def test_bare_arrays_take_an_array_or_several():
    given = [1, 0, 1], {"p": [1, 2, 3]}
    assert bits_of(evaluate(*given, current=np.array([True, False, True]))) == {1: 1, 2: 0, 3: 1}
    several = {"a (old)": [1, 1, 0], "b or c": [0, 1, None]}
    assert bits_of(evaluate(*given, current=several)) == {1: 1, 2: 3, 3: 0}


@pytest.mark.parametrize(
    ("rule", "message"),
    [("amount", "holds 5.0, where a rule"), ("desk", "= 'a  b'"), ("lsted", "no column 'lsted'")],
)
def test_a_column_that_is_no_rule_is_refused(rule, message):
    with pytest.raises(InputError, match=message):
        evaluate("y", "p", data=TABLE, current=rule)


@pytest.mark.parametrize(
    ("rule", "sql"),
    [
        ("high-value", 'CAST("high-value" AS INTEGER) = 1'),
        ("listed", 'CAST("listed" AS INTEGER) = 1'),
        (
            "desk IN ('amount', 'a  b') -- old\nOR `amount` > 99",
            "\"desk\" IN ('amount', 'a  b') OR \"amount\" > 99",
        ),
        ("EXTRACT(day FROM day) > 3", 'EXTRACT(day FROM "day") > 3'),
    ],
)
def test_a_database_and_the_rule_itself_flag_the_same_rows(rule, sql):
    assert Rule(rule).portable == sql
    rows = TABLE.with_columns(pl.col("day").str.to_date())
    theirs = {p for (p,) in duckdb.sql(f"SELECT p FROM rows WHERE {sql}").fetchall()}
    for each in (rule, sql):
        bits = bits_of(evaluate("y", "p", data=rows, current=each))
        assert {p for p in bits if bits[p]} == theirs


def test_rules_are_shuffled_with_many_clusters():
    row = np.arange(12_000)
    rows = {"y": row % 7 == 0, "p": row, "card": row // 2, "amount": row % 5}
    found = evaluate("y", "p", data=rows, cluster="card", current=["amount = 1", "amount < 2"])
    assert found._view.dataset.shuffles
    assert bits_of(found) == {each: [2, 3, 0, 0, 0][each % 5] for each in row.tolist()}


def test_a_reference_is_flagged_by_the_same_rules():
    earlier = TABLE.with_columns(day=pl.col("day").str.to_date().dt.strftime("%d/%m/%Y"))
    options = {"current": "day > '2025-01-04'", "date_format": "%d/%m/%Y"}
    later = earlier.with_columns(p=pl.col("p") + 1, y=1 - pl.col("y"))
    found = evaluate("y", "p", data=later, reference=earlier, **options).to_dict()
    changes = (each for each in found["reference"]["changes"] if each["rule"] == "in_force")
    before = {each["measure"]: each["before"] for each in changes}
    assert (before["recall"], before["false_positive_rate"]) == (0, 2 / 4)

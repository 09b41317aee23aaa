"""Folds whose names show that a row is held out more than once."""

import ast
import re

import numpy as np
import polars as pl
import pytest

import scorecheck


def stacked(name):
    rng = np.random.default_rng(0)
    labels = rng.random(200) < 0.3
    once = pl.DataFrame({"y": labels, "s": rng.normal(labels), "row": range(200)})
    names = ([name.format(fold=k % 5 + 1, repeat=r) for k in rng.permutation(200)] for r in "123")
    return pl.concat(once.with_columns(Resample=pl.Series(each)) for each in names)


def evaluate(rows, **options):
    return scorecheck.evaluate("y", "s", data=rows, fold="Resample", **options)


@pytest.mark.parametrize(
    "name", ["Fold{fold}.Rep0{repeat}", "repeat_{repeat}-fold_{fold}", "r{repeat}f{fold}"]
)
def test_repeats_in_the_fold_column_are_refused_with_a_filter_that_works(name):
    rows = stacked(name)
    with pytest.raises(scorecheck.InputError, match=r"3 repeats.*--repeat") as refusal:
        evaluate(rows)
    where = ast.literal_eval(re.search(r"\(where=(.*)\)\.$", str(refusal.value))[1])
    assert evaluate(rows, where=where).auc() == evaluate(rows.head(200)).auc()


def test_random_draws_need_the_ids_of_the_rows():
    rows = stacked("Resample0{repeat}")
    with pytest.raises(scorecheck.InputError, match="--cluster"):
        evaluate(rows)
    once = scorecheck.evaluate("y", "s", data=rows.head(200)).auc()
    assert evaluate(rows, cluster="row").auc().se == pytest.approx(once.se, rel=0.02)


@pytest.mark.parametrize("name", ["202{repeat}-0{fold}", "year{repeat}_ward{fold}", "run{fold}"])
def test_other_names_are_folds(name):
    assert evaluate(stacked(name)).auc().value > 0.6

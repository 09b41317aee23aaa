import copy
import inspect
import json
import math
import pickle
import pydoc
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import scorecheck
from scorecheck import Estimate, GateFailed, InputError, evaluate
from scorecheck.options import OPTIONS, Options


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    y = rng.random(600) < 0.2
    old, new = (1 / (1 + np.exp(2 - k * y - rng.normal(size=600))) for k in (1, 2))
    desks = rng.choice(["rates", "credit"], 600)
    return pd.DataFrame({"y": y, "old": old, "new": new, "desk": desks, "id": np.arange(600)})


def test_an_estimate_formats_rounds_and_orders_like_its_value():
    low, high = Estimate(0.12345, 0.1, 0.9), Estimate(0.5, 0.4, 0.6)
    assert (f"{low:.2f}", f"{high:>6.0%}", round(low, 3), round(high)) == (
        "0.12",
        "   50%",
        0.123,
        0,
    )
    assert f"{low}" == str(low)
    assert sorted([high, 0.3, low]) == [low, 0.3, high]
    assert low < np.float32(0.2) < high <= Estimate(0.5) <= high
    assert (1 - high, high / 2, 2 / high, -high, high - low) == (0.5, 0.25, 4, -0.5, 0.5 - 0.12345)
    unknown = Estimate(math.nan)
    assert not (unknown < 1 or unknown >= 1)
    with pytest.raises(TypeError):
        assert low < "1"


def test_equality_of_estimates_is_of_all_fields():
    assert Estimate(0.5, 0.4, 0.6) != 0.5
    assert Estimate(0.5, 0.4, 0.6) != Estimate(0.5, 0.3, 0.6)
    assert len({Estimate(0.5, 0.4, 0.6), Estimate(0.5, 0.4, 0.6)}) == 1


@pytest.mark.parametrize("higher", [True, False])
def test_a_scorer_may_return_an_estimate(table, higher):
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import make_scorer
    from sklearn.model_selection import cross_val_score

    def scored(scoring):
        model = LogisticRegression()
        return cross_val_score(model, table[["new"]], table.y, scoring=scoring, error_score="raise")

    def auc(y, p):
        return evaluate(y, p).auc()

    ours = make_scorer(auc, response_method="predict_proba", greater_is_better=higher)
    assert scored(ours) == pytest.approx(scored("roc_auc") * (1 if higher else -1))
    assert scored(lambda m, x, y: auc(y, m.decision_function(x))) == pytest.approx(
        scored("roc_auc")
    )


def test_reprs_are_short_and_say_what_is_undefined(table):
    e = evaluate("y", ["old", "new"], data=table, cost_fp=1, cost_fn=9)
    chosen = e.choose_threshold(score="new")
    results = [chosen, e.at_threshold(0.5, score="new"), e.at_budget(50, score="new")]
    results += [e.compare("new", "old"), e.compare_at_budget("new", "old", 50), e.auc("new")]
    results += [e.recalibrate(score="new"), e.pairs("new"), e]
    assert max(len(repr(each)) for each in results) < 200
    assert f"threshold={chosen.threshold!r}," in repr(chosen)
    assert "<th>optimism.corrected" in chosen._repr_html_()
    assert repr(evaluate([0, 0], [0.1, 0.2]).auc()).startswith("Estimate(undefined: there are no")
    assert repr(Estimate(2.0)) == "Estimate(2.00, no interval)"


def test_a_notebook_shows_no_field_that_the_json_lacks(table):
    found = evaluate("y", "new", data=table).calibration()
    shown = {each.partition("<")[0] for each in found._repr_html_().split("<th>")[1:]}
    assert "hosmer_lemeshow.p_value" in shown
    assert {each.partition(".")[0] for each in shown} <= found.to_dict().keys()


def test_a_name_stays_text_in_a_notebook(table):
    e = evaluate(table.y, {"<b>": table.old, "new": table.new})
    assert "<b>" not in e.compare("new", "<b>")._repr_html_()


@pytest.mark.parametrize("kind", ["frame", "lazy", "csv", "parquet"])
def test_a_copy_answers_alike_after_its_source_is_gone(table, tmp_path, kind):
    path, frame = tmp_path / f"rows.{kind}", pl.from_pandas(table)
    if kind in ("csv", "parquet"):
        getattr(frame, f"write_{kind}")(path)
    data = {"frame": table, "lazy": frame.lazy()}.get(kind, path)
    owners = pl.DataFrame({"id": np.arange(600), "owner": [f"o{i % 40}" for i in range(600)]})
    options = {"by": "desk", "cluster": "owner", "where": "id >= 50", "join": owners, "on": "id"}
    e = evaluate("y", ["old", "new"], data=data, prevalence=0.05, batch_rows=250, **options)
    clones = copy.deepcopy, lambda e: pickle.loads(pickle.dumps(e))
    twins = [clone(e) for clone in clones]
    groups = [clone(e.groups()["rates"]) for clone in clones]
    expected = e.to_dict(), e.groups()["rates"].auc("new")
    path.unlink(missing_ok=True)
    for twin, group in zip(twins, groups, strict=True):
        assert (twin.to_dict(), group.auc("new")) == expected


def test_a_copy_holds_only_the_columns_in_use(table):
    wide = table.assign(note=[f"private remark {i}" for i in range(600)])
    assert b"private remark" not in pickle.dumps(evaluate("y", "new", data=wide))


def test_changed_or_too_many_rows_are_not_copied():
    y, p = np.arange(200_000) % 7 == 0, np.arange(200_000) % 11 / 11
    with pytest.raises(InputError, match=r"would hold its rows.*memory_limit"):
        pickle.dumps(evaluate(y, p, memory_limit=0.005))
    e = evaluate(y, p)
    p[0] = 0.5
    with pytest.raises(InputError, match="changed"):
        copy.deepcopy(e)


def test_every_option_is_in_the_signature_and_the_help():
    names = [each.name for each in fields(Options)]
    assert set(inspect.signature(evaluate).parameters) == {"label", "score", "data", *names}
    shown = pydoc.render_doc(evaluate)
    assert [name for name in names if f" {name}: " not in shown] == []
    assert "The true event rate" in shown
    accepted = inspect.signature(evaluate).parameters
    columns = [name for name, each in OPTIONS.items() if each.column]
    assert {accepted[name].annotation for name in columns} == {Any}  # each may be an array


def test_findings_and_gates(table):
    e = evaluate("y", ["old", "new"], data=table.head(40))
    assert [f.code for f in e.findings] == [f["code"] for f in e.to_dict()["findings"]] != []
    assert e.require("auc > 0.1", "new.auc.high <= 1") is None
    with pytest.raises(scorecheck.GateFailed) as caught:
        e.require("new.auc > 1", "auc > 0.1", "old.auc.low >= 0.999")
    failures = pickle.loads(pickle.dumps(caught.value)).failures
    assert [each.partition(":")[0] for each in failures] == ["new.auc > 1", "old.auc.low >= 0.999"]
    assert all(each in str(caught.value) for each in failures)
    assert not issubclass(GateFailed, InputError)
    for bad in (["auk > 1"], [], [["auc > 1"]]):
        with pytest.raises(InputError):
            e.require(*bad)


@pytest.mark.parametrize("library", [lambda t: t, pl.from_pandas, pa.Table.from_pandas])
def test_a_frame_is_several_scores(table, library):
    e = evaluate(table.y, library(table[["old", "new"]]))
    assert e.compare("new", "old") == evaluate("y", ["old", "new"], data=table).compare(
        "new", "old"
    )


@pytest.mark.parametrize("library", [lambda t: t, pl.from_pandas])
def test_a_series_keeps_its_name(table, library):
    frame = library(table)
    e = evaluate(frame["y"], frame["new"], by=frame["desk"])
    whole = e.to_dict()
    assert list(json.loads(json.dumps(whole))["scores"]) == ["new"]
    assert whole["data"]["label"] == "y"
    assert e.auc("new") == e.auc()
    with pytest.raises(InputError, match="no score 'score'"):
        e.auc("score")


def test_series_whose_names_collide_are_still_taken(table):
    y, p, w = (each.rename("weight") for each in (table.y, table.new, table.old))
    assert evaluate(y, p, weight=w).auc() == evaluate(y.values, p.values, weight=w.values).auc()
    assert evaluate(y, p).auc() == evaluate(y.values, p.values).auc()

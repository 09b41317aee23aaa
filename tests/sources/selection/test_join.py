import json
from datetime import date, datetime
from pathlib import Path
from uuid import UUID

import numpy as np
import polars as pl
import pytest

from scorecheck import Calibrator, InputError, evaluate
from scorecheck.sources.selection import join

SCORES = pl.DataFrame({"id": [1, 2, 3, 4, None, 6], "s": [0.9, 0.7, 0.6, 0.2, 0.1, 0.05]})
CASES = pl.DataFrame({"id": [3, 9, 1, None, None], "y": [1] * 5, "kind": list("abbcc")})


def joined(data=SCORES, cases=CASES, **options):
    options = {"on": "id", "unlabeled": "negative"} | options
    return evaluate("y", "s", data=data, join=cases, **options)


def counts(evaluation):
    return tuple(evaluation._whole.dataset.source.join)[:3]


def test_every_source_on_either_side(stored):
    for found in (joined(data=stored(SCORES)), joined(cases=stored(CASES, "cases"))):
        assert (found.auc().value, counts(found)) == (7 / 8, (2, 4, 3))


@pytest.mark.parametrize("held_whole", [10, 10**6])
@pytest.mark.parametrize("sizes", [(300, 40), (40, 300)])
def test_it_agrees_with_a_left_join_whichever_table_is_smaller(sizes, held_whole, monkeypatch):
    monkeypatch.setattr(join, "HELD_WHOLE", held_whole)
    rng, (rows, others) = np.random.default_rng(0), sizes
    keys = {"a": rng.integers(0, 20, rows), "b": rng.integers(0, 20, rows)}
    data = pl.DataFrame(keys | {"s": rng.random(rows)})
    drawn = rng.choice(400, others, replace=False)
    cases = pl.DataFrame({"a": drawn // 20, "b": drawn % 20, "y": drawn % 3 // 2, "w": drawn + 1})
    asked = {"where": "w > 30 AND s > 0.1", "weight": "w", "cluster": "a", "batch_rows": 16}
    found = joined(data.lazy(), cases.lazy(), on=["a", "b"], **asked)
    both = data.join(cases, on=["a", "b"]).filter(pl.col("w") > 30, pl.col("s") > 0.1)
    expected = evaluate("y", "s", data=both, weight="w", cluster="a").auc()
    assert (found.auc().value, found.auc().se) == pytest.approx((expected.value, expected.se))
    assert counts(found) == (len(both), 0, others - both.n_unique(["a", "b"]))
    held = len(found._whole.dataset.source._join.keys)
    assert held <= min(sizes) or held_whole > others


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([7, 8], ["7", " 8 "]),
        ([7.0, 8.0], [7, 8]),
        (["7.0", "8.0"], [7, 8]),
        ([2**60, 2**60 + 1], [str(2**60), str(2**60 + 1)]),
        ([100_000, 1_100_000], ["1e+05", "1.1e+06"]),
        (["007", "7"], ["007", "7"]),
        ([date(2025, 1, 1), date(2025, 1, 2)], ["2025-01-01", "2025-01-02T00:00:00"]),
        ([datetime(2025, 1, 1, 9), datetime(2025, 1, 2)], ["2025-01-01T09:00", "2025-01-02"]),
        (["caf\u00e9", "b"], ["cafe\u0301", "b"]),
    ],
)
def test_keys_that_differ_only_in_type_match(ours, theirs):
    found = joined({"id": ours, "s": [2, 1]}, {"id": theirs, "y": [1, 0]})
    assert (found.auc().value, counts(found)) == (1, (2, 0, 0))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"cases": {"id": [3, 1, "3"], "y": [1, 1, 1]}}, "id = '3' is in 2 rows"),
        ({"cases": {"id": ["003", "1"], "y": [1, 1]}}, "id = '3' where .* id = '003'.*zeros"),
        ({"cases": {"id": ["3.00", "1"], "y": [1, 1]}}, "id = '3' where .* stored as a number"),
        ({"cases": {"id": ["+3", "1"], "y": [1, 1]}}, "id = '3' where .* stored as a number"),
        ({"cases": {"id": ["1.23457E+11", "1"], "y": [1, 1]}}, "'1.23457E.11', a number that"),
        ({"cases": {"id": ["A3"], "y": [1]}}, "No row has a partner.* id = '1'.* id = 'A3'"),
        ({"cases": {"id": [2.0**60], "y": [1]}}, "floats too large"),
        ({"cases": {"id": [1], "y": [1], "s": [1]}}, "Both tables have a column 's'"),
        ({"cases": {"key": [1], "y": [1]}}, "in the joined table too.*no column 'id'.*id=case_id"),
        ({"cases": CASES.clear()}, "no rows in the joined table"),
        ({"cases": 7}, "join= is a int"),
        ({"unlabeled": "error"}, "position 1, which has no partner in the joined.*--unlabeled"),
        ({"on": None}, "needs --on"),
        ({"memory_limit": 1e-6}, "smaller table in memory, and that has 5 rows"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(InputError, match=message):
        joined(**changes)


@pytest.mark.parametrize(("number", "text"), [(1_234_567, "1,234,567"), (1.5, "1.50")])
def test_a_number_that_is_written_otherwise_is_not_left_without_a_partner(number, text):
    with pytest.raises(InputError, match=f"'{number}' where .*'{text}'"):
        joined({"id": [number, 2], "s": [2, 1]}, {"id": [text, "2"], "y": [1, 0]})


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("TRUE", "FALSE"), ("yes", "no")])
def test_what_r_writes_for_a_gap_is_no_key_and_no_label(yes, no, tmp_path):
    (ours := tmp_path / "a.csv").write_text("id,s\n1,4\n2,3\nNA,2\nNA,1\n3,0\n")
    (theirs := tmp_path / "b.csv").write_text(f"id,y\n1,{yes}\n2,{no}\nNA,{yes}\n3,NA\n")
    found = joined(ours, theirs, positive=yes)
    assert (found.auc().value, counts(found)) == (1, (3, 2, 1))
    countries = joined({"id": ["NA", "ZA"], "s": [2, 1]}, {"id": ["NA", "ZA"], "y": [1, 0]})
    assert counts(countries) == (2, 0, 0)


@pytest.mark.parametrize("held_whole", [1, 10**6])
@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        ("00a1ef", "00A1EF", "only in letter case"),
        ("0117", "117", "leading zeros"),
        ("GB12 3456", "GB123456", "only in spaces"),
        ("a1", "a1\u200b", "unseen characters"),
        (str(UUID(int=2**100)), UUID(int=2**100).hex.upper(), "hyphens"),
    ],
)
def test_keys_that_nearly_match_are_refused_with_the_cause(
    ours, theirs, cause, held_whole, monkeypatch
):
    monkeypatch.setattr(join, "HELD_WHOLE", held_whole)
    with pytest.raises(InputError, match=cause):
        joined({"id": [ours, "k"], "s": [2, 1]}, {"id": [theirs, "k", "z"], "y": [1, 0, 0]})


def test_keys_that_differ_in_case_stay_apart_where_each_has_its_partner():
    found = joined({"id": ["aB", "Ab", "ab"], "s": [3, 2, 1]}, {"id": ["Ab", "aB"], "y": [0, 1]})
    assert (found.auc().value, counts(found)) == (1, (2, 1, 0))


@pytest.mark.parametrize("on", ["id=case_id", ["id = case_id"], {"id": "case_id"}])
def test_keys_of_different_names(on, tmp_path):
    CASES.rename({"id": "case_id"}).with_row_index("id").write_csv(cases := tmp_path / "b.csv")
    found = joined(cases=cases, on=on, where="id < 6")
    assert (found.auc().value, counts(found)) == (3 / 4, (2, 2, 3))


def test_a_key_may_have_an_equals_sign_in_its_name():
    found = joined(SCORES.rename({"id": "a=b"}), CASES.rename({"id": "a=b"}), on="a=b")
    assert found.auc().value == 7 / 8


@pytest.mark.parametrize("held_whole", [1, 10**6])
def test_joined_rows_that_match_nothing_are_counted_with_their_events(held_whole, monkeypatch):
    monkeypatch.setattr(join, "HELD_WHOLE", held_whole)
    cases = {
        "id": [1, 3, 4, 20, 21, 22, None],
        "y": ["Yes", "yes", "no", "YES", "no", "yes", "yes"],
    }
    found = joined(cases=cases, positive="yes", where="s < 0.8").to_dict()["data"]["join"]
    assert found == {"matched": 2, "unmatched": 3, "unused": 5, "unpaired": 4, "unpaired_events": 3}


def test_each_file_is_read_in_its_own_dialect(tmp_path):
    SCORES.write_parquet(tmp_path / "a.parquet")
    text = "ID;Y;Coût;day\n1;1;1,5;31/01/2025\n2;0;2,5;01/02/2025\n77;0;none yet;\n"
    (tmp_path / "b.csv").write_text(text, "cp1252")
    asked = {"encoding": "cp1252", "unlabeled": "drop", "missing": "drop", "time": "day"}
    found = joined(tmp_path / "a.parquet", tmp_path / "b.csv", weight="coût", **asked).to_dict()
    assert found["data"]["population"]["rows"] == 4


@pytest.fixture
def command(run):
    rng = np.random.default_rng(0)
    old = rng.random(400).round(4)
    rows = pl.DataFrame({"id": np.arange(400) + 1000, "old": old, "new": rng.permutation(old)})
    rows.with_columns(desk=pl.Series(["fx", "rates"] * 200)).write_csv("a.csv")
    verified = rows.with_columns(y=(rng.random(400) < old) * 1, desk=pl.lit("x"))[:300]
    verified.select("id", "y", note=pl.lit("seen")).write_csv("b.csv")
    chosen = ("--join", "b.csv", "--on", "id", "--where", "desk = 'rates'")
    return lambda *arguments: run(*arguments, *chosen)


SAID = "Joined with b.csv on id: 150 rows matched, 50 without a partner, and 150 joined rows unused"


def test_a_report_from_a_config_file(command, run):
    Path("in").mkdir()
    settings = 'file = "../a.csv"\njoin = "../b.csv"\non = "id"\nlabel = "y"\nscore = "old"\n'
    Path("in/c.toml").write_text(settings + 'unlabeled = "drop"')
    status, out, _ = run("report", "--config", "in/c.toml", "--json", "-")
    assert status == 0
    assert json.loads(out)["data"]["join"]["matched"] == 300
    status, _, err = run("report", "--config", "in/c.toml", "--json", "b.csv")
    assert (status, "b.csv" in err, Path("b.csv").read_text()[:4]) == (2, True, "id,y")


def test_recalibrate_and_apply(command):
    named = ("--label", "y", "--score", "old", "--unlabeled", "drop")
    status, out, _ = command("recalibrate", "a.csv", *named, "--output", "fix.json")
    assert (status, Calibrator.load("fix.json").origin["rows"]) == (0, 150)
    assert SAID in " ".join(out.split())
    status, _, err = command("apply", "fix.json", "a.csv", "--output", "out.csv")
    written = pl.read_csv("out.csv")
    assert (status, SAID in err, "leaves out 200 rows" in err) == (0, True, True)
    assert written.columns == ["id", "old", "new", "desk", "y", "note", "old_calibrated"]
    assert written["id"].to_list() == list(range(1001, 1400, 2))
    assert written["note"].to_list() == ["seen"] * 150 + [None] * 50


def test_files_are_written_whatever_their_columns_are_named(run):
    rng = np.random.default_rng(0)
    scores = {"^s$": rng.random(200), "*": rng.random(200)}
    pl.DataFrame({"^id$": [f"k{each}" for each in range(200)], **scores}).write_csv("a.csv")
    labels = {"^id$": [f"k{each}" for each in range(100)], "^y$": ["1", "0"] * 49 + ["NA"] * 2}
    pl.DataFrame(labels).write_csv("b.csv")
    both = ("a.csv", "--join", "b.csv", "--on", "^id$")
    named = (*both, "--label", "^y$", "--score", "^s$")
    assert run("recalibrate", *named, "--unlabeled", "drop", "--output", "fix.json")[0] == 0
    assert run("apply", "fix.json", *both, "--output", "out.jsonl")[0] == 0
    assert pl.read_ndjson("out.jsonl").columns == ["^id$", "^s$", "*", "^y$", "^s$_calibrated"]
    drawn = ("--score", "*", "--top", 50, "--budget", 4, "--output", "work.csv")
    assert (run("worklist", *named, *drawn)[0], len(pl.read_csv("work.csv"))) == (0, 4)


def test_a_pilot_is_planned_from_the_rows_that_are_kept(command, run):
    asked = (
        "--label",
        "y",
        "--score",
        "old",
        "--unlabeled",
        "drop",
        "--width",
        0.05,
        "--json",
        "-",
    )
    status, out, err = command("plan", "a.csv", *asked)
    rows = pl.read_csv("a.csv").join(pl.read_csv("b.csv"), on="id", maintain_order="left")
    rows.filter(desk="rates").write_csv("kept.csv")
    assert (status, SAID in " ".join(err.split())) == (0, True)
    assert json.loads(out) == json.loads(run("plan", "kept.csv", *asked)[1])


def test_a_worklist_names_rows_by_their_place_in_the_whole_input(command):
    named = ("worklist", "a.csv", "--label", "y", "--score", "old", "--score", "new", "--top", 60)
    status, _, err = command(*named, "--budget", 8, "--output", "work.csv")
    work = pl.read_csv("work.csv")
    assert (status, SAID in err, len(work)) == (0, True, 8)
    assert work["id"].to_list() == (work["worklist_row"] + 1000).to_list()
    assert (set(work["desk"]), set(work["y"])) == ({"rates"}, {None})
    work.with_columns(worklist_outcome=1).write_csv("work.csv")
    assert command(*named, "--outcomes", "work.csv")[0] == 0

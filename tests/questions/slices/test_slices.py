"""The search for slices: what it names, what it leaves alone, and that its numbers are right."""

import csv
import json
from datetime import datetime, timedelta
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from scipy.stats import fisher_exact
from trees import differences

from scorecheck import InputError, evaluate, evaluate_classes
from scorecheck.core.plain import plain
from scorecheck.questions.slices import screen
from scorecheck.questions.slices.screen import _in_pairs
from scorecheck.questions.slices.summary import describe_overall

COLUMNS = ["desk", "amount", "online", "day", "income"]
SIZE = 12_000


@cache
def table(seed=0):
    rng = np.random.default_rng(seed)
    hours = rng.integers(24 * 365, size=SIZE).tolist()
    return pl.DataFrame(
        {
            "y": rng.random(SIZE) < 0.1,
            "noise": rng.normal(size=SIZE),
            "desk": rng.choice(["fx", "NA", "rates", "=credit"], SIZE),
            "amount": rng.uniform(-500, 500, SIZE),
            "online": rng.random(SIZE) < 0.2,
            "day": [datetime(2025, 1, 1) + timedelta(hours=each) for each in hours],
            "income": pl.Series(rng.normal(size=SIZE)).scatter(np.arange(0, SIZE, 9), None),
            "w": rng.choice([1.0, 2.0], SIZE),
            "n": rng.integers(1, 3, SIZE),
            "trader": rng.integers(400, size=SIZE),
        }
    )


def scored(rows, blind=False, shift=0.0, separation=2.0):
    """Calibrated, except that it cannot see the events where it is ``blind``."""
    evidence = pl.col("noise") + separation * (pl.col("y") & ~(pl.lit(False) | blind))
    odds = np.log(1 / 9) + separation * (evidence - separation / 2) + shift
    return rows.with_columns(p=1 / (1 + (-odds).exp()))


PLANTED = (pl.col("desk") == "fx") & (pl.col("amount") >= 200)
NAMED = {"desk": "fx", "amount": "200 and over"}
ROWS = scored(table(), PLANTED)


def search(rows, slices=COLUMNS, score="p", **options):
    return evaluate("y", score, data=rows, slices=slices, **options)


def found(*arguments, **options):
    """The slices of the JSON, without the rest of a report."""
    review = search(*arguments, **options)
    return plain(review._answer(describe_overall(review._view))[0])


def test_a_blind_slice_is_named_once_with_the_numbers_of_its_rows():
    review = search(ROWS, threshold=0.1)
    (only,) = review.to_dict()["slices"]
    inside, rest = ROWS.filter(PLANTED), ROWS.filter(~PLANTED)
    own, other = (
        evaluate("y", "p", data=e).measure("recall", threshold=0.1) for e in (inside, rest)
    )
    assert (only["conditions"], only["measure"], only["cause"]) == (NAMED, "recall", "poor_ranking")
    assert (only["rows"], only["events"]) == (len(inside), inside["y"].sum())
    assert [only["value"][key] for key in ("value", "low", "high")] + [
        only["rest"]
    ] == pytest.approx([own.value, own.low, own.high, other.value])
    (finding,) = [each for each in review.findings if each.code == "weak-slice"]
    assert "ranks poorly where desk is fx and amount is 200 and over" in finding.message
    assert review.slices()["conditions"].to_list() == ["desk: fx; amount: 200 and over"]


def test_the_p_value_is_fishers_times_the_tests():
    rows = scored(table(), shift=1.0 * pl.col("online") * ~pl.col("y"))
    (only,) = found(rows, "online", threshold=0.1)
    counts = rows.filter(~pl.col("y")).group_by("online", flagged=pl.col("p") >= 0.1).len()
    exact = fisher_exact(
        counts.sort("online", "flagged")["len"].to_numpy().reshape(2, 2), "greater"
    )
    assert only["measure"] == "false_positive_rate"
    assert only["p_value"] == pytest.approx(exact.pvalue * 3 * 7, rel=0.02, abs=0)  # missing too


@pytest.mark.parametrize(
    ("blind", "named"),
    [
        (pl.col("income").is_null(), {"income": "missing"}),
        (pl.col("online") & (pl.col("desk") == "NA"), {"desk": "NA", "online": "true"}),
        (pl.col("amount").is_between(-100, 0), {"amount": "-100 to under 0"}),
        (pl.col("day") >= datetime(2025, 11, 25), {"day": "2025-11-2"}),
    ],
)
def test_every_kind_of_column_is_searched(blind, named):
    (only,) = found(scored(table(), blind))
    assert only["conditions"].keys() == named.keys()
    assert all(only["conditions"][name].startswith(text) for name, text in named.items())


def test_two_faults_are_two_slices():
    rows = scored(table(), PLANTED | pl.col("income").is_null())
    assert [each["conditions"] for each in found(rows)] in (
        [NAMED, {"income": "missing"}],
        [{"income": "missing"}, NAMED],
    )


@pytest.mark.parametrize("dtype", [pl.Int8, pl.Float32])
def test_a_few_numbers_keep_their_names(dtype):
    step = 0.1 if dtype == pl.Float32 else 1
    rows = table().with_columns(k=(pl.col("trader") % 20 * step).round(1).cast(dtype))
    (only,) = found(scored(rows, pl.col("trader") % 20 == 7), "k")
    assert only["conditions"] == {"k": "0.7" if dtype == pl.Float32 else "7"}


@pytest.mark.usefixtures("unrendered_charts")
def test_one_of_very_many_categories_is_found_and_those_left_out_are_told():
    shop = np.where(np.arange(SIZE) % 20, np.arange(SIZE) % 3000, 0)
    rows = table().with_columns(shop=pl.Series([f"s{each}" for each in shop]))
    review = search(scored(rows, pl.col("shop") == "s0"), ["shop", "desk"])
    assert review.slices()["conditions"].to_list() == ["shop: s0"]
    assert "2,851 values of shop, it tried only the 1,000 most frequent alone" in review.to_html()


def test_a_slice_with_another_base_rate_is_no_fault():
    rng, rows = np.random.default_rng(1), table()
    prior = np.where(rows["online"], -3.5, -1.5)
    event = rng.random(SIZE) < expit(prior)
    score = expit(prior + 1.5 * (rng.normal(size=SIZE) + 1.5 * event - 0.75))
    review = search(rows.with_columns(y=event, p=score))
    assert review.slices().is_empty()
    assert set(review.slices(explained=True)["cause"]) == {"base_rate"}
    assert "weak-slice" not in [each.code for each in review.findings]
    assert "No weak slice was found" in " ".join(str(review).split())


@pytest.mark.parametrize("is_probability", [True, False])
def test_of_two_sides_the_miscalibrated_one_is_named(is_probability):
    event = np.r_[np.arange(6000) % 5 == 0, np.arange(4000) % 10 == 0]
    side = ["large"] * 6000 + ["small"] * 4000
    score = np.full(len(event), 0.1 if is_probability else 7)
    (only,) = evaluate(event, score, slices={"side": side}).slices().rows(named=True)
    if is_probability:
        wanted = ("side: large", "scores_too_low", "observed_over_expected", 2.0)
    else:
        wanted = ("side: large", "scores_too_low", "relative_rate", 2.0)
    assert (only["conditions"], only["cause"], only["measure"], round(only["value"], 9)) == wanted


@pytest.mark.parametrize(("default", "cause"), [(0.0, "scores_too_low"), (1.0, "scores_too_high")])
def test_a_default_score_for_missing_values_is_found(default, cause):
    rows = scored(table())
    (only,) = found(
        rows.with_columns(p=pl.when(pl.col("income").is_null()).then(default).otherwise("p"))
    )
    assert (only["conditions"], only["cause"]) == ({"income": "missing"}, cause)


def test_a_category_with_a_score_of_its_own_is_held_to_it():
    cells = {"y": [1, 0] * 3, "n": [100, 9900, 400, 9600, 800, 9200], "grade": list("aabbcc")}
    (only,) = found(cells | {"p": np.repeat([0.01, 0.02, 0.08], 2)}, "grade", count="n")
    assert (only["conditions"], only["cause"]) == ({"grade": "b"}, "scores_too_low")


def test_a_fault_of_all_rows_is_no_slice():
    assert found(scored(table(), shift=2.0)) == []


def test_a_constant_score_is_blind_though_it_is_right():
    rows = ROWS.with_columns(p=pl.when(PLANTED).then(0.1).otherwise("p"))
    (only,) = found(rows, threshold=0.2)
    assert (only["conditions"], only["cause"]) == (NAMED, "poor_ranking")


def test_a_column_that_decides_the_score_has_no_blind_slice():
    rng = np.random.default_rng(0)
    grade = rng.integers(20, size=40_000)
    chance = expit(-5 + grade / 5)
    assert evaluate(rng.random(len(grade)) < chance, chance, slices=grade).slices().is_empty()


def test_a_few_blind_clusters_are_no_slice():
    rows = scored(table().with_columns(trader=pl.col("trader") % 20), pl.col("trader") < 2)
    rows = rows.with_columns(team=pl.col("trader") // 2)
    assert [each["conditions"] for each in found(rows, "team")] == [{"team": "0"}]
    assert found(rows, "team", cluster="trader") == []


def test_a_few_heavy_rows_are_no_slice():
    heavy = pl.col("y") & pl.col("online") & (pl.col("noise") < -2)
    rows = scored(table()).with_columns(w=1 + 300 * heavy)
    assert found(rows, count="w")
    assert found(rows, weight="w") == []


def test_false_slices_are_rare():
    assert sum(len(search(scored(table(seed)), COLUMNS).slices()) > 0 for seed in range(20)) <= 1


SOURCES = {
    "shuffled": lambda rows, _: rows.sample(fraction=1, shuffle=True, seed=0),
    "pandas": lambda rows, _: rows.to_pandas(),
    "csv": lambda rows, path: rows.write_csv(path / "a.csv") or path / "a.csv",
    "commas": lambda rows, path: (
        rows.write_csv(path / "a.csv", separator=";", decimal_comma=True) or path / "a.csv"
    ),
    "parquet": lambda rows, path: rows.write_parquet(path / "a.parquet") or path / "a.parquet",
    "lines": lambda rows, path: rows.write_ndjson(path / "a.jsonl") or path / "a.jsonl",
}


def under_a_design(rows, **reading):
    review = search(rows, weight="w", count="n", cluster="trader", top=3000, **reading)
    return plain(review._answer(describe_overall(review._view)))


@cache
def two_faults():
    rows = scored(table(), PLANTED | (pl.col("day") < datetime(2025, 2, 5)))
    return rows, under_a_design(rows)


@pytest.mark.parametrize("source", SOURCES)
def test_no_source_or_order_changes_it(source, tmp_path):
    rows, wanted = two_faults()
    got = under_a_design(SOURCES[source](rows, tmp_path), batch_rows=2500)
    assert len(wanted[0]) == 2
    assert differences(got, wanted) == []


def test_rs_na_is_missing_among_numbers(tmp_path):
    rows = scored(table(), pl.col("income").is_null())
    rows.write_csv(tmp_path / "a.csv", null_value="NA")
    assert differences(found(tmp_path / "a.csv"), found(rows)) == []


def test_counts_are_repeated_rows_and_the_scale_of_weights_is_nothing():
    repeated = ROWS[np.repeat(np.arange(SIZE), ROWS["n"])]
    assert differences(found(ROWS, count="n"), found(repeated)) == []
    scaled = ROWS.with_columns(pl.col("w") * 1e-7)
    assert differences(found(scaled, weight="w"), found(ROWS, weight="w")) == []


@pytest.mark.parametrize("options", [{"cluster": "row"}, {"prevalence": 0.01}, {"fold": "n"}])
def test_other_designs(options):
    whole = search(ROWS.with_row_index("row"), **options).to_dict()
    assert [each["conditions"] for each in whole["slices"]] == [NAMED]


def test_repeats_count_once_and_a_reference_needs_no_searched_column():
    stacked = pl.concat([ROWS.with_columns(run=each) for each in (1, 2)])
    assert differences(found(stacked, fold="n", repeat="run"), found(ROWS)) == []
    assert found(ROWS, reference=scored(table(1)).select("y", "p")) == found(ROWS)


def test_each_score_has_its_own_in_either_direction():
    rows = ROWS.with_columns(points=-400 * pl.col("p").log(), sound=scored(table())["p"])
    every = found(rows, score=["sound", "points"], reverse="points")
    assert [(each["score"], each["conditions"]) for each in every] == [("points", NAMED)]


def test_points_that_are_too_high_are_not_called_too_low():
    rows = scored(table()).with_columns(p=-pl.col("p") / pl.when(PLANTED).then(9).otherwise(1))
    found = evaluate("y", "p", data=rows, reverse="p", slices=["desk", "amount"])
    (said,) = (each.message for each in found.findings if each.code == "weak-slice")
    assert said.startswith("It understates the risk where desk is fx")


def test_each_class_is_searched():
    rows = ROWS.with_columns(z="y", sound=scored(table())["p"])
    classes = evaluate_classes(None, {"y": "p", "z": "sound"}, data=rows, slices=COLUMNS)
    assert [each.class_name for each in classes.findings if each.code == "weak-slice"] == ["y"]
    assert (
        differences(
            classes["y"].slices().to_dicts(), search(ROWS).slices().to_dicts(), ignore=["score"]
        )
        == []
    )


def test_a_group_is_searched_on_its_own_rows():
    groups = search(ROWS, ["amount"], by="desk").groups()
    assert {name: len(each.slices()) for name, each in groups.items() if len(each.slices())} == {
        "fx": 1
    }


def test_unverified_labels_are_said_to_be_recorded():
    rows = ROWS.with_columns(y=pl.when(pl.col("y") | (pl.col("n") == 1)).then("y"))
    (finding,) = [e for e in search(rows, unlabeled="negative").findings if e.code == "weak-slice"]
    assert "on recorded labels" in finding.message


def test_awkward_columns_and_one_class():
    rows = ROWS.with_columns(
        empty=None, same=1, wild=pl.when(pl.col("online")).then(np.inf).otherwise("amount")
    )
    assert found(rows, ["empty", "same"]) == []
    assert found(rows, ["wild", "desk"])[0]["conditions"]["desk"] == "fx"
    assert "no events" in search(ROWS.with_columns(y=False)).to_dict()["slice_search"]["reason"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"case": "trader"}, "cannot be combined with --case"),
        ({"follow_up": "w", "horizon": 1}, "cannot be combined with --horizon"),
        ({"slices": "y"}, "the label or a score"),
        ({"slices": "dsek"}, "no column 'dsek'"),
        ({"slices": ()}, "Name the columns"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(InputError, match=words):
        search(ROWS, **options).slices()


@pytest.mark.parametrize("sizes", [[3, 4], [2, 3, 5, 14, 13, 70, 2]])
def test_bundled_sums_are_those_of_each_pair(sizes):
    rng = np.random.default_rng(0)
    codes, sum_w = (
        [rng.integers(e, size=70_000).astype(np.uint8) for e in sizes],
        rng.random(70_000),
    )
    sums = _in_pairs(codes, sizes, [sum_w])
    for pair in combinations(range(len(sizes)), 2):
        wanted = np.zeros([sizes[each] for each in pair])
        np.add.at(wanted, tuple(codes[each] for each in pair), sum_w)
        assert sums[pair][0] == pytest.approx(wanted)


def test_the_command_prints_saves_and_gates(run):
    scored(table(), pl.col("desk") == "=credit").write_csv("a.csv")
    flags = ("--slices", "desk", "--slices", "day", "--tables", "t", "--json", "r.json")
    status, out, err = run("report", "a.csv", "--label=y", "--score=p", *flags, "--fail-on=warning")
    assert (status, "weak-slice" in err, "Weak slices of p" in out) == (1, True, True)
    assert json.loads(Path("r.json").read_text())["slices"][0]["conditions"] == {"desk": "=credit"}
    (saved,) = csv.DictReader(Path("t/slices.csv").read_text().splitlines())
    assert saved["conditions.desk"] == "'=credit"


def test_too_many_columns_are_refused_before_any_row_is_read():
    with pytest.raises(InputError, match=r"at most 100 columns.*5,050 pairs.*several runs"):
        evaluate("y", "p", data="no such file.csv", slices=[f"c{each}" for each in range(101)])


@pytest.mark.parametrize("weight", [None, "w"])
def test_the_quick_look_drops_no_slice_that_would_pass(monkeypatch, weight):
    rows = scored(table(), blind=pl.col("online"), shift=(pl.col("amount") > 200) * 1.0)
    passing, found = screen._passing, []

    def twice(*given):
        found.append(list(passing(*given)))
        monkeypatch.setattr(screen, "_may_pass", lambda inside, *_: np.ones(inside.shape[1], bool))
        monkeypatch.setattr(screen, "_TESTED_AT_ONCE", 1)
        found.append(list(passing(*given)))
        return found[0]

    monkeypatch.setattr(screen, "_passing", twice)
    evaluate("y", "p", data=rows, slices=COLUMNS, weight=weight).slices()
    quick, full = ({(number, test): at.tolist() for number, test, at, _ in e} for e in found)
    assert quick == full
    assert len({test for _, test in full}) >= 5


def test_many_empty_columns_hide_nothing():
    empty = {f"empty {each}": pl.lit(None, pl.Float64) for each in range(70)}
    named = found(ROWS.with_columns(**empty), ["desk", "amount", *empty])
    assert [each["conditions"] for each in named] == [NAMED]

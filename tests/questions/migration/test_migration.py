import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from scipy.stats import norm

from scorecheck import InputError, evaluate

GRADES = ["AA", "A", "B", "C"]
PD = np.array([0.01, 0.03, 0.08, 0.2])


def sample(ids, grades, rng):
    return pd.DataFrame(
        {
            "id": [f"k{each}" for each in ids],
            "grade": np.array(GRADES)[grades],
            "pd": PD[grades],
            "y": rng.random(len(ids)) < PD[grades],
            "w": rng.choice([1.0, 4.0], len(ids)),
        }
    ).sample(frac=1, random_state=0, ignore_index=True)


@pytest.fixture(scope="module")
def years():
    rng = np.random.default_rng(0)
    first = rng.integers(4, size=1200)
    second = np.clip(first + rng.normal(0.1, 0.9, 1200).round().astype(int), 0, 3)
    return sample(range(1000), first[:1000], rng), sample(range(150, 1200), second[150:], rng)


def judged(before, now, **options):
    return evaluate("y", "pd", data=now, reference=before, grade="grade", id="id", **options)


def migration(before, now, **options):
    return judged(before, now, **options).to_dict()["reference"]["migration"]


def crossed(before, now, weighted=False):
    both = before.merge(now, on="id", how="outer").fillna({"grade_x": "-", "grade_y": "-"})
    weights = both["w_x"].fillna(both["w_y"]) if weighted else np.ones(len(both))
    table = pd.crosstab(both["grade_x"], both["grade_y"], weights, aggfunc="sum")
    return table.reindex(index=[*GRADES, "-"], columns=[*GRADES, "-"]).fillna(0).to_numpy()


@pytest.mark.parametrize(
    "options",
    [{}, {"weight": "w"}, {"cluster": "id"}, {"case": "id"}, {"batch_rows": 97, "threads": 2}],
    ids=str,
)
def test_the_counts_are_those_of_a_join(years, options):
    found, table = migration(*years, **options), crossed(*years, "weight" in options)
    assert found["grades"] == GRADES
    assert found["counts"] == table[:-1, :-1].tolist()
    assert (found["left"], found["joined"]) == (table[:-1, -1].tolist(), table[-1, :-1].tolist())


def test_ids_that_do_not_fit_in_memory_are_paired_in_turns(years, monkeypatch):
    whole = migration(*years)
    monkeypatch.setattr("scorecheck.questions.migration.pairing._BYTES_PER_BORROWER", 6e6)
    assert migration(*years) == whole


def test_bandwidths_and_tests_follow_the_ecbs_formulas(years):
    found, table, k = migration(*years), crossed(*years), len(GRADES)
    n = {i: table[i - 1].sum() for i in range(1, k + 1)}
    p = {(i, j): table[i - 1, j - 1] / n[i] for i in n for j in n}
    for key, cells in (
        ("upper_bandwidth", [(i, j) for i, j in p if j > i]),
        ("lower_bandwidth", [(i, j) for i, j in p if j < i]),
    ):
        most = sum(max(abs(i - k), abs(i - 1)) * n[i] * p[i, j] for i, j in cells)
        assert found[key] == pytest.approx(
            sum(abs(i - j) * n[i] * p[i, j] for i, j in cells) / most
        )
    assert len(found["stability"]) == k * (k - 1)
    for each in found["stability"]:
        i, j = GRADES.index(each["grade"]) + 1, GRADES.index(each["to"]) + 1
        far, near = p[i, j], p[i, j + 1 if j < i else j - 1]
        z = (near - far) / np.sqrt((far * (1 - far) + near * (1 - near) + 2 * far * near) / n[i])
        assert (each["statistic"], each["p_value"]) == pytest.approx((z, norm.cdf(z)))
        assert not each["fails"]


def test_a_jump_over_a_grade_is_named(years):
    before, now = years
    fallen = now["id"].isin(before["id"][before["grade"] == "AA"]) & (now["grade"] == "A")
    now = now.assign(grade=now["grade"].mask(fallen, "C"), pd=now["pd"].mask(fallen, 0.2))
    (answer,) = (each for each in judged(before, now).answers if each.topic == "migration")
    assert answer.state == "doubtful"
    assert "from grade AA to C than to B, which is nearer" in answer.headline


def test_a_grade_that_is_gone_keeps_its_place_and_rows_without_an_id_are_counted(years):
    before, now = years
    now = now[now["grade"] != "A"]
    found = migration(before, now.assign(id=now["id"].mask(np.arange(len(now)) < 7)))
    assert (found["grades"], found["without_id"]) == (GRADES, 7)
    assert found["counts"] == crossed(before, now[7:])[:-1, :-1].tolist()


@pytest.mark.parametrize("twice, sample", [(0, "the reference"), (1, "the data")])
def test_a_repeated_id_is_refused_by_name(years, twice, sample):
    years = list(years)
    years[twice] = pd.concat([years[twice], years[twice].query("id == 'k500'")])
    with pytest.raises(InputError, match=f"In {sample}, id 'k500' is there 2 times"):
        migration(*years)


def test_the_command_matches_numbers_to_text_and_needs_no_outcomes_before(years, run):
    before, now = (pl.from_pandas(e.assign(id=e["id"].str[1:].astype(int))) for e in years)
    before.drop("y").write_csv("before.csv")
    now.with_columns(pl.col("id").cast(str)).write_parquet("now.parquet")
    asked = "report now.parquet --label y --score pd --grade grade --id id --reference"
    status, out, _ = run(*asked.split(), "before.csv", "--json", "r.json", "--tables", "t")
    found = json.loads(Path("r.json").read_text())["reference"]["migration"]
    assert (status, found["counts"]) == (0, crossed(*years)[:-1, :-1].tolist())
    assert "Migration matrix" in out
    assert pl.read_csv("t/migration.csv")["borrowers"].sum() == 1200
    before.drop("id").write_csv("nameless.csv")
    status, _, err = run(*asked.split(), "nameless.csv")
    assert status == 2
    assert "the reference has no ids in a column 'id'" in err


def test_the_frame_has_a_row_for_each_move(years):
    moves = judged(*years).migration()
    assert moves["borrowers"].to_list() == crossed(*years).ravel()[:-1].tolist()
    assert moves.row(4)[:2] == ("AA", None)


def test_the_heat_map_gives_each_earlier_grades_shares(years):
    table = crossed(*years)[:-1]
    drawn = judged(*years).plot_migration(ax=Figure().add_subplot()).collections[0].get_array()
    assert drawn.data.ravel() == pytest.approx((table / table.sum(axis=1, keepdims=True)).ravel())


def numbered(years, start=0):
    return (pl.from_pandas(e.assign(id=e["id"].str[1:].astype("uint64") + start)) for e in years)


@pytest.mark.parametrize("start", [10**18 - 500, 2**63 - 500])
def test_the_longest_numbers_match_their_text(years, start):
    before, now = numbered(years, start)
    found = migration(before.with_columns(pl.col("id").cast(str)), now)
    assert found["counts"] == crossed(*years)[:-1, :-1].tolist()


def test_ids_that_lost_their_leading_zeros_are_refused(years):
    before, now = numbered(years)
    padded = pl.col("id").cast(str).str.zfill(4)
    with pytest.raises(InputError, match="has id '0150' where the data has '150'"):
        migration(before.with_columns(padded), now)
    found = migration(before.with_columns(padded), now.with_columns(padded))
    assert found["counts"] == crossed(*years)[:-1, :-1].tolist()


def test_rows_dropped_today_are_said_to_be_among_those_who_left(years):
    before, now = years
    now = now.assign(y=now["y"].astype(float).mask(np.arange(len(now)) < 40))
    text = " ".join(str(judged(before, now, unlabeled="drop")).split())
    assert "Those who left include any of the 40 rows dropped from today's data." in text


def test_a_gate_reaches_the_bandwidths_and_names_each_move(years):
    conditions = ["upper_bandwidth <= 0.01", "stability.A.C.p_value >= 0"]
    result = judged(*years, require=[f"reference.migration.{e}" for e in conditions]).to_dict()
    found, (wide, move) = result["reference"]["migration"], result["gates"]
    assert (wide["holds"], wide["results"][0]["value"]) == (False, found["upper_bandwidth"])
    (wanted,) = (e["p_value"] for e in found["stability"] if (e["grade"], e["to"]) == ("A", "C"))
    assert [each["value"] for each in move["results"]] == [wanted]

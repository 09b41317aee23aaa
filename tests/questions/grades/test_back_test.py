"""The table by grade, against peers, SciPy and direct sums."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from evidence import grades as grades_study
from evidence.calibration import Book, true_rates
from scipy import integrate, stats
from trees import differences

from scorecheck import GateFailed, InputError, evaluate
from scorecheck.design.two_by_two import fisher_p
from scorecheck.questions.grades.tails import vasicek_p
from scorecheck.report.grades.words import section

NAMES = ["AAA", "AA", "A", "BBB", "BB"]
RATES = np.array([0.005, 0.011, 0.019, 0.04, 0.15])
ROWS, EVENTS = np.array([8000, 2000, 2000, 8000, 6000]), np.array([40, 44, 16, 320, 900])
# From binomial_test, jeffreys_test, hosmer_test and herfindahl_test of meliora 0.1.2.
BINOMIAL = [0.52118669, 2.0813388e-05, 0.99998323, 0.50789063, 0.50552901]
JEFFREYS = [0.48953624, 1.437401e-05, 0.99997327, 0.49650862, 0.49831698]
CHI_SQUARE, HERFINDAHL = 1.3548098e-06, 0.25443787


def book(events=EVENTS, rows=ROWS, rates=RATES, names=NAMES):
    counts = np.r_[events, np.subtract(rows, events)]
    columns = {"y": np.repeat([1, 0], len(names)), "pd": np.tile(rates, 2), "n": counts}
    return pl.DataFrame(columns | {"g": list(names) * 2, "ead": np.tile(1 / np.array(rates), 2)})


def judged(frame=None, score="pd", **options):
    frame = book() if frame is None else frame
    return evaluate("y", score, data=frame, **{"count": "n", "grade": "g", **options})


def grades(evaluation, score="pd"):
    return evaluation.to_dict()["scores"][score]["grades"]


def codes(evaluation):
    return {e.code: e.severity for e in evaluation.findings if e.code.startswith("grade")}


def test_the_values_are_those_of_meliora():
    evaluation = judged()
    table, found = evaluation.grades(), grades(evaluation)
    assert table["grade"].to_list() == NAMES
    assert table["binomial_p_value"].to_list() == pytest.approx(BINOMIAL, rel=1e-6)
    assert table["jeffreys_p_value"].to_list() == pytest.approx(JEFFREYS, rel=1e-6)
    assert found["chi_square"]["p_value"] == pytest.approx(CHI_SQUARE, rel=1e-6)
    assert found["herfindahl"] == pytest.approx(HERFINDAHL)
    assert table["light"].to_list() == ["green", "red", "green", "green", "green"]
    assert found["inversions"] == [["AA", "A"]]
    assert codes(evaluation) == {"grade-fails": "warning", "grades-inverted": "warning"}


def test_the_total_the_exposure_and_the_concentration():
    found = grades(judged(value="ead"))
    total, exposure = found["total"], ROWS / RATES
    assert (total["rows"], total["events"]) == (26_000, 1320)
    assert total["jeffreys_p_value"] == pytest.approx(stats.beta.cdf(1320 / 26e3, 1320.5, 24680.5))
    assert [each["value"] for each in found["table"]] == pytest.approx(exposure)
    assert found["herfindahl_by_value"] == pytest.approx(((exposure / exposure.sum()) ** 2).sum())
    variation = np.sqrt(5 * ((ROWS / ROWS.sum() - 1 / 5) ** 2).sum())
    index = 1 + np.log((variation**2 + 1) / 5) / np.log(5)
    assert found["concentration_index"] == pytest.approx(index)
    with pytest.raises(GateFailed, match="herfindahl"):
        judged().require("grades.herfindahl <= 0.2")


def test_an_amber_grade_among_several_does_not_fail():
    evaluation = judged(book([40, 32, 38, 320, 900]))
    row = evaluation.grades().row(1, named=True)
    assert (row["light"], row["fails"]) == ("amber", False)
    assert row["adjusted_p_value"] == pytest.approx(5 * stats.binom.sf(31, 2000, 0.011))
    assert codes(evaluation) == {}


def test_a_trivial_or_tolerated_excess_is_only_a_note():
    assert codes(judged(book(np.round(1050 * ROWS * RATES), 1000 * ROWS))) == {
        "grade-fails": "note"
    }
    assert codes(judged(tolerate="too-low"))["grade-fails"] == "note"


def test_a_tiny_grade_without_events_is_green():
    row = judged(book([0, 5], [3, 50], [1e-4, 0.1], "ab")).grades().row(0, named=True)
    assert row["jeffreys_p_value"] < 0.05
    assert row["light"] == "green"


@pytest.mark.parametrize(
    ("events", "rows", "chance", "rho"),
    [(3, 100, 0.01, 0.12), (44, 2000, 0.011, 0.01), (1, 5, 3e-4, 0.24), (900, 1000, 0.2, 0.9)],
)
def test_vasiceks_tail_is_the_integral(events, rows, chance, rho):
    def tail(z):
        moved = stats.norm.cdf((stats.norm.ppf(chance) + rho**0.5 * z) / (1 - rho) ** 0.5)
        return stats.binom.sf(events - 1, rows, moved) * stats.norm.pdf(z)

    z = np.linspace(-9, 9, 20_001)
    found = vasicek_p(events, rows, np.array([chance]), np.ones(1), rho)
    assert found == pytest.approx(integrate.simpson(tail(z), x=z), rel=1e-7)


def test_vasiceks_test_reaches_both_its_limits_and_decides_the_finding():
    evaluation = judged(book(EVENTS * 10**6, ROWS * 10**6), default_correlation=0.12)
    z = (0.88**0.5 * stats.norm.ppf(EVENTS / ROWS) - stats.norm.ppf(RATES)) / 0.12**0.5
    assert evaluation.grades()["vasicek_p_value"].to_list() == pytest.approx(stats.norm.sf(z), 1e-5)
    assert codes(evaluation) == {"grades-inverted": "warning"}
    table = judged(default_correlation=1e-12).grades()
    assert table["vasicek_p_value"].to_list() == pytest.approx(BINOMIAL, rel=1e-5)


@pytest.mark.parametrize(
    "table", [(44, 2000, 16, 2000), (1, 20, 10, 10_000), (3, 3, 0, 4), (5200, 10**5, 5000, 10**5)]
)
def test_fishers_tail_is_scipys(table):
    a, m, b, n = table
    wanted = stats.fisher_exact([[a, m - a], [b, n - b]], alternative="greater").pvalue
    assert fisher_p(*table) == pytest.approx(wanted, rel=1e-7)


def test_an_inversion_across_a_tiny_grade_is_found():
    frame = book([60, 0, 20], [2000, 3, 2000], [0.01, 0.02, 0.03], "abc")
    assert grades(judged(frame))["inversions"] == [["a", "c"]]


def test_unverified_rows_make_no_inversion():
    evaluation = evaluate(
        [1, 0, 1, 0, None],
        [0.02, 0.02, 0.04, 0.04, 0.04],
        grade=list("aabbb"),
        count=[40, 1960, 8, 192, 1800],
        unlabeled="negative",
    )
    assert grades(evaluation, "score")["inversions"] == []


def test_points_are_ordered_by_risk_and_predict_nothing():
    frame = book().with_columns(points=(-100 * pl.col("pd").log()).cast(int))
    evaluation = judged(frame, "points", lower_is_positive=True)
    found = grades(evaluation, "points")
    assert [(e["grade"], e["predicted"]) for e in found["table"]] == [(e, None) for e in NAMES]
    assert codes(evaluation) == {"grades-inverted": "warning"}
    with pytest.raises(InputError, match="needs a score that is a probability"):
        judged(frame, "points", default_correlation=0.1)


@pytest.mark.parametrize("options", [{"grade": None}, {"batch_rows": 3}])
def test_letters_are_a_score(options):
    evaluation = judged(score="g", grade_order="AAA, AA,A,BBB,BB,D", threshold=4, **options)
    assert evaluation.auc() == judged().auc()
    assert evaluation.grades()["rows"].to_list() == [*ROWS, 0]
    assert "4 (grade BBB)" in str(evaluation)


def test_letters_as_arrays_and_a_lone_safest_grade():
    letters = ["A", "B", "A", "B"]
    assert evaluate([0, 1, 0, 1], letters, grade=letters, grade_order=["A", "B"]).auc().value == 1
    result = evaluate([0, 1], ["A", "A"], grade_order=["A", "B"]).to_dict()
    assert result["scores"]["score"]["calibration"] is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grade_order": NAMES[:-1]}, "'g' holds 'BB' at position 4"),
        ({"grade_order": "A,A"}, "each once"),
        ({"grade_order": NAMES, "grade": None}, "If another column holds the grades"),
        ({"grade_order": NAMES, "score": "g", "reverse": "g"}, "cannot be turned"),
        ({"grade": None, "default_correlation": 0.1}, "needs"),
        ({"default_correlation": 1}, "must be a number"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        judged(**options)


def loans(seed=0, rows=600, clusters=15):
    rng = np.random.default_rng(seed)
    grade = rng.integers(5, size=rows)
    columns = {
        "y": rng.random(rows) < 3 * RATES[grade],
        "pd": RATES[grade],
        "g": np.array(NAMES)[grade],
    }
    sizes = {"n": rng.integers(1, 4, rows), "w": rng.choice([1.0, 5.0], rows)}
    return pl.DataFrame(columns | sizes | {"c": rng.integers(clusters, size=rows)})


@pytest.mark.parametrize(
    "design", [{}, {"weight": "w"}, {"cluster": "c"}, {"prevalence": 0.03, "cluster": "c"}]
)
def test_a_grade_has_the_figures_of_its_band_and_counts_are_rows(design):
    frame = loans()
    evaluation = judged(frame, **design)
    for key in ("rows", "predicted", "observed_low", "observed_high", "jeffreys_p_value"):
        assert evaluation.grades()[key].to_list() == pytest.approx(evaluation.bands()[key])
    repeated = frame[np.repeat(np.arange(len(frame)), frame["n"])].reverse()
    other = judged(repeated, count=None, batch_rows=250, **design).grades()
    assert (
        differences(
            other.fill_nan(0).rows(named=True), evaluation.grades().fill_nan(0).rows(named=True)
        )
        == []
    )


def test_clusters_that_move_all_grades_leave_the_chi_square_fewer_degrees():
    frame = pl.concat(
        book(np.round(ROWS * RATES * factor)).with_columns(c=place)
        for place, factor in enumerate([0.5, 0.8, 1.2, 1.7] * 3)
    )
    plain, clustered = (grades(judged(frame, cluster=e))["chi_square"] for e in (None, "c"))
    assert (plain["df"], clustered["df"]) == pytest.approx((5, 1), abs=0.01)
    assert plain["p_value"] < 0.001 < 0.5 < clustered["p_value"]


def test_grades_survive_gathering_by_cluster():
    frame = loans(rows=12_000, clusters=10**6)
    table = judged(frame, cluster="c").grades()
    assert table["rows"].to_list() == [frame.filter(g=each)["n"].sum() for each in NAMES]


def test_a_grade_in_one_cluster_is_not_tested_and_the_answer_says_so():
    frame = loans().with_columns(c=pl.when(g="AAA").then(0).otherwise("c"))
    evaluation = judged(frame, cluster="c")
    assert evaluation.grades()["light"][0] is None
    told = section(evaluation._summary)
    assert "is not tested: an interval needs these to lie in at least 2 clusters" in str(
        told.blocks
    )
    assert "Not tested: 1 grade." in told.answers[0].detail


@pytest.mark.parametrize("kind", ["reference", "previous"])
def test_psi_counts_in_grades(kind):
    """The score does not move at all; the grades do, and one of them is new."""
    before = book([10, 10], [700, 300], [0.02] * 2, "ab")
    now = book([10, 10, 10], [300, 500, 200], [0.02] * 3, "abc")
    earlier = before if kind == "reference" else judged(before).to_dict()
    psi = judged(now, **{kind: earlier}).to_dict()[kind]["psi"]["pd"]
    p, q = np.array([0.7, 0.3, 0.5 / 1000]), np.array([0.3, 0.5, 0.2])
    assert psi["value"] == pytest.approx(((q - p) * np.log(q / p)).sum())
    assert [each["grade"] for each in psi["bands"]] == list("abc")


def test_psi_by_grade_is_psi_by_value_under_clusters():
    before, now = loans(1), loans(2)
    by_grade, by_value = (
        judged(now, reference=before, cluster="c", weight="w", grade=each).changes().row(-1)
        for each in ("g", None)
    )
    assert by_grade == pytest.approx(by_value)


def test_the_page_keeps_a_grades_name_as_text():
    html = judged(book(names=["<b>$x$", "_y", "A", "B", "C"])).to_html()
    assert "&lt;b&gt;$x$" in html
    assert "<b>$x$" not in html


def test_the_chi_square_keeps_its_level_with_ten_clusters():
    rng, rates = np.random.default_rng(0), true_rates(7)
    books = (Book.draw(rng, 6000, rates, 10) for _ in range(200))
    assert (
        np.mean([grades_study.tested(each, rates).chi_square.p_value < 0.05 for each in books])
        <= 0.06
    )


def said(evaluation, topic):
    return next(each for each in evaluation.answers if each.topic == topic)


def test_a_failing_grade_is_told_by_its_rates_and_its_light_is_toned():
    frame = book([100, 70_400], [10_000, 100_000], [0.01, 0.675], ["R1", "R8"])
    evaluation = evaluate(
        "default", "pd", data=frame.rename({"y": "default"}), count="n", grade="g", tolerance=1.05
    )
    for topic in ("grades", "calibration"):
        assert said(evaluation, topic).headline == (
            "No. Grade R8: 70.4% defaulted against 67.5% predicted."
        )
    tests = section(evaluation._summary).blocks[2]
    assert [row[tests.header.index("Light")].tone for row in tests.rows[:2]] == ["good", "bad"]


def test_the_answer_names_the_correlation_that_sets_it_apart_from_a_warning():
    evaluation = judged(book([50, 400], [10_000] * 2, [0.005, 0.02], "AB"), default_correlation=0.2)
    assert (said(evaluation, "calibration").state, codes(evaluation)) == ("no", {})
    found = said(evaluation, "grades")
    assert "correlation of 0.2" in found.headline
    assert "independent" in found.detail
    assert "grade B: 4.0% defaulted against 2.0% predicted" in found.detail


@pytest.mark.parametrize("size", [12, 300])
def test_inversions_are_those_of_the_exact_test_of_every_pair(size):
    rng, count = np.random.default_rng(size), 30
    rows = rng.integers(2, 2 * size, count)
    events, names = rng.binomial(rows, rng.beta(0.5, 1, count)), [f"g{i}" for i in range(count)]
    found = grades(judged(book(events, rows, np.linspace(0.1, 0.9, count), names)))["inversions"]
    wanted = [
        [names[i], names[j]]
        for i, j in combinations(range(count), 2)
        if stats.hypergeom.sf(events[i] - 1, rows[i] + rows[j], events[i] + events[j], rows[i])
        < (0.04 / 29 if j == i + 1 else 0.01 / 406)
    ]
    assert found == wanted != []

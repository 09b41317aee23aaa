"""Zones, audits within them, and the size of such an audit."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

from scorecheck import InputError, evaluate, plan
from scorecheck.report.zones.words import section


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    ("scores", "edges"),
    [
        (np.arange(200, dtype=np.uint8), [-5, 20, 20.5, 100, 300]),
        ((np.arange(200) / 100).astype(np.float32), [0.1, 0.7]),
        (2**60 + np.arange(200), [2**60 + 7]),
        (np.r_[-np.inf, np.arange(198.0), np.inf], [0, 50]),
    ],
)
def test_an_edge_lies_where_the_threshold_puts_it(scores, edges, turned):
    evaluation = evaluate(np.arange(200) % 3 == 0, scores, lower_is_positive=turned)
    table = evaluation.zones(zones=edges[::-1])
    for place, edge in enumerate(edges, 1):
        flagged, at = table[:place] if turned else table[place:], evaluation.at_threshold(edge)
        assert (flagged["events"].sum(), flagged["rows"].sum()) == (at.tp, at.tp + at.fp)


@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"cluster": "c", "count": "w"}])
def test_sums_are_direct_and_the_top_zone_has_the_interval_of_precision(design):
    rng = np.random.default_rng(0)
    s, w, v = rng.random(900), rng.integers(1, 5, 900), rng.random(900)
    y, sum_w = rng.random(900) < s / 3, w if design else np.ones(900)
    data = {"y": y, "s": s, "w": w, "v": v, "c": rng.integers(20, size=900)}
    evaluation = evaluate("y", "s", data=data, value="v", zones="0.3,0.8", **design)
    table, zone = evaluation.zones(), np.digitize(s, [0.3, 0.8])
    amounts = {"rows": 1, "events": y, "value": v, "event_value": v * y}
    for key, amount in amounts.items():
        assert table[key].to_list() == pytest.approx(np.bincount(zone, sum_w * amount))
    assert table["share_of_events"].to_list() == pytest.approx(table["events"] / (sum_w * y).sum())
    precision = evaluation.at_threshold(0.8).precision
    assert table.select("rate_low", "rate_high").row(2) == pytest.approx(
        (precision.low, precision.high)
    )


@pytest.mark.parametrize("edges", ["1,x", "1,1.0", [np.nan], "inf", [None], "", [True]])
def test_bad_edges(edges):
    with pytest.raises(InputError, match="zones"):
        evaluate([0, 1], [0, 1], zones=edges)


LINES = [
    *((90, 1, 0, 120), (90, 0, 0, 880)),
    *((70, 1, 1, 6), (70, 0, 1, 394), (70, None, 0, 3600)),
    *((50, 1, 1, 1), (50, 0, 1, 199), (50, None, 0, 19_800)),
]
UNSAMPLED = (20, None, 0, 75_000)


def audited(lines=LINES, score="s", **options):
    frame = pl.DataFrame(lines, ["s", "y", "a", "n"], orient="row").with_columns(
        t=-pl.col("s"), w=10
    )
    options = {"zones": [40, 60, 80], "unlabeled": "negative", **options}
    return evaluate("y", score, data=frame, count="n", audit="a", **options)


def warns(evaluation):
    return [each.message for each in evaluation.findings if each.code == "audit-not-random"]


def test_each_zone_stands_for_its_own_pool():
    evaluation = audited()
    table = evaluation.zones()[1:3]
    assert table.select("audit_pool", "audit_rows", "audit_hits").rows() == [
        (20_000, 200, 1),
        (4000, 400, 6),
    ]
    limits = stats.beta.ppf(0.95, [2, 7], [199, 394])
    assert table["audit_upper_limit"].to_list() == pytest.approx(limits)
    assert table["audit_missed"].to_list() == pytest.approx([100, 60])
    found = evaluation.missed_events()
    assert (found.missed.value, found.true_recall.value) == pytest.approx((160, 120 / 280))
    assert 7 <= found.missed.low < 160 < table["audit_missed_high"].max() < found.missed.high
    assert not warns(evaluation)
    assert "--zones" in warns(audited(zones=None))[0]


def test_a_zone_without_audited_rows_is_never_extrapolated():
    evaluation = audited([*LINES, UNSAMPLED])
    table = evaluation.zones()
    assert table["audit_status"].to_list() == ["not_sampled", "sampled", "sampled", "verified"]
    assert table.select("audit_missed_high", "audit_upper_limit").row(0) == (None, None)
    assert "not sampled" in evaluation.missed_events().true_recall.reason
    assert "Nothing was sampled below 40" in section(evaluation._summary).answers[0].detail
    assert "cannot tell how many were missed" in " ".join(str(evaluation).split())


def test_an_audit_from_the_top_of_a_zone_is_not_random():
    evaluation = audited([*LINES, (61, None, 0, 9000)])
    assert warns(evaluation)[0].startswith("The audit of a zone is no random sample")
    assert "the audit is no random sample" in section(evaluation._summary).answers[0].headline


def test_only_the_first_score_has_strata_and_a_budget_has_no_true_recall():
    scores = audited(score=["s", "t"], top=500).to_dict()["scores"]
    assert [bool(scores[each]["zones"][1]["audit"]) for each in "st"] == [True, False]
    assert "by zone" in scores["s"]["verification"]["true_recall"]["reason"]


def test_one_zone_below_the_line_is_the_plain_audit():
    assert audited(LINES[:5]).missed_events() == audited(LINES[:5], zones=None).missed_events()


def test_a_zone_audited_in_full_has_no_room_left():
    assert audited(LINES[:4]).zones()["audit_upper_limit"][2] == 6 / 400


def test_weights_raise_the_missed_events_and_add_no_evidence():
    plain, weighted = (audited(weight=each).zones()[1:3] for each in (None, "w"))
    assert weighted["audit_missed"].to_list() == pytest.approx(10 * plain["audit_missed"])
    assert weighted["audit_upper_limit"].to_list() == pytest.approx(plain["audit_upper_limit"])


@pytest.mark.parametrize(("bound", "expected"), [(0.01, None), (0.05, 0.01), (0.002, 0.001)])
def test_the_planned_audit_is_the_least_that_shows_the_bound(bound, expected):
    size = plan(miss_rate_below=bound, miss_rate=expected)["miss_rate_below"]
    rows = np.arange(1, 30_000)
    allowed = stats.binom.ppf(0.05, rows, bound) - 1
    least = np.argmax(stats.binom.cdf(allowed, rows, expected or 0) >= 0.8)
    assert (size.events, size.events + size.nonevents) == (allowed[least], rows[least])
    for fewer in (0, 1):
        lines = [(70, 1, 1, size.events), (70, 0, 1, size.nonevents - fewer), (70, None, 0, 10**7)]
        assert (audited(lines).zones()["audit_upper_limit"][2] < bound) == (not fewer)


@pytest.mark.parametrize(
    "given",
    [
        {"miss_rate": 0.01},
        {"miss_rate_below": 0.01, "miss_rate": 0.01},
        {"miss_rate_below": 0.01, "power": 0.9},
        {"miss_rate_below": 0.01, "prevalence": 0.1},
    ],
)
def test_plans_that_are_refused(given):
    with pytest.raises(InputError, match=r"miss.rate"):
        plan(**given)


def test_an_audit_beside_another_goal():
    given = {"auc": 0.8, "prevalence": 0.01, "width": 0.1, "power": 0.9}
    found = plan(miss_rate_below=0.01, miss_rate=0.002, **given)
    assert (list(found), found["miss_rate_below"].power >= 0.9) == (
        ["miss_rate_below", "width"],
        True,
    )


def test_every_zone_is_told_and_has_its_predicted_rate():
    scores, counts = [0.01, 0.03, 0.1, 0.5] * 2, [10, 30, 50, 40, 990, 970, 450, 60]
    evaluation = evaluate([1] * 4 + [0] * 4, scores, count=counts, zones=[0.05, 0.2])
    assert evaluation.zones()["predicted"].to_list() == pytest.approx([0.02, 0.1, 0.5])
    told = section(evaluation._summary)
    assert "2.0%, 10.0% and 40.0%" in told.answers[0].headline
    assert [row[-1] for row in told.blocks[0].rows] == ["2.0%", "10.0%", "50.0%"]
    assert evaluate([0, 1], [3, 9], zones=[5]).zones()["predicted"].null_count() == 2

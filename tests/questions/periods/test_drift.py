import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import scorecheck
from scorecheck.questions.periods.changes import strongest_change
from scorecheck.questions.periods.contrasts import Series
from scorecheck.simulation import surveillance


def year(seed=0, rows=24_000, months=12):
    """Calibrated scores with an AUC of about 0.85."""
    rng = np.random.default_rng(seed)
    month = np.arange(rows) % months
    event = rng.random(rows) < 0.1
    signal = rng.standard_normal(rows) + 1.5 * event
    return {
        "y": event,
        "s": 1 / (1 + 9 * np.exp(1.125 - 1.5 * signal)),
        "t": (np.datetime64("2025-01") + month).astype("datetime64[D]"),
        "month": month + 1,
        "trader": rng.integers(60, size=rows),
        "w": rng.integers(1, 5, rows).astype(float),
    }


def drift(data, **options):
    found = scorecheck.evaluate("y", "s", data=data, time="t", **options).drift(every="month")
    return {row["measure"]: row for row in found.to_dicts()}


def report(data, **options):
    return scorecheck.evaluate("y", "s", data=data, time="t", every="month", **options)._summary


def drift_findings(summary):
    return [each for each in summary["findings"] if each["code"] == "drift"]


@pytest.mark.parametrize("months", [[9], [5, 6, 7], [8, 9, 10, 11, 12], [1], [12]])
@pytest.mark.parametrize("cluster", [None, "trader"])
def test_a_loss_of_ranking_is_dated_and_sized(months, cluster):
    trades = surveillance(40_000, event_rate=0.1, drift_months=months, auc_drop=0.15)
    evaluation = scorecheck.evaluate("abuse", "champion", data=trades, time="date", cluster=cluster)
    found = evaluation.drift(every="month").row(0, named=True)
    assert found["verdict"] == "fell"
    assert (found["first"], found["last"]) == (f"2025-{months[0]:02}", f"2025-{months[-1]:02}")
    assert found["low"] < -0.15 < found["high"] < 0


def test_a_bad_month_is_found_among_days():
    trades = surveillance(40_000, event_rate=0.1, drift_months=[9], auc_drop=0.15)
    evaluation = scorecheck.evaluate("abuse", "champion", data=trades, time="date")
    found = evaluation.drift(every="day").row(0, named=True)
    assert found["verdict"] == "fell"
    assert (
        "2025-08-22" < found["first"] < "2025-09-10" < "2025-09-20" < found["last"] < "2025-10-10"
    )


def test_the_finding_says_when_and_by_how_much():
    data = year()
    data["s"] = np.where(data["month"] == 9, data["s"][::-1], data["s"])
    summary = report(data)
    change = summary["drift"]["scores"]["s"]["auc"]
    finding = drift_findings(summary)[0]
    assert (finding["severity"], finding["score"]) == ("warning", "s")
    assert f"fell to {change['inside']:.3f} in 2025-09" in finding["message"]
    assert change["inside"] == pytest.approx(
        summary["periods"]["2025-09"]["scores"]["s"]["ranking"]["auc"]["value"]
    )


def test_shifted_scores_are_no_loss_of_ranking():
    data = year()
    steady = drift(data)
    data["s"] = data["s"] + 5 * (data["month"] > 6)
    summary = report(data)
    changes = summary["drift"]["scores"]["s"]
    assert changes["auc"]["p_value"] == steady["auc"]["p_value"]
    assert changes["psi"]["beyond_chance"] == [f"2025-{month:02}" for month in range(7, 13)]
    assert changes["observed_over_expected"] is None
    assert not drift_findings(summary)


def test_more_events_are_no_loss_of_ranking():
    data = year()
    thinned = ~(data["y"] & (data["month"] <= 6) & (np.arange(24_000) % 5 < 3))
    found = drift({name: column[thinned] for name, column in data.items()})
    assert found["auc"]["verdict"] == "no_change_found"
    for measure in ("event_rate", "observed_over_expected"):
        assert (found[measure]["verdict"], found[measure]["first"]) == ("rose", "2025-07")


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"cluster": "trader", "weight": "w"}])
def test_the_standard_error_of_two_periods_matches_sums_by_hand(options):
    data = year(rows=3000, months=2)
    w = data["w"] if "weight" in options else np.ones(3000)
    later = data["month"] == 2
    ratio = (w * data["y"]).sum() / (w * data["s"]).sum()
    expected = np.bincount(later, w * data["s"])
    parts = w * (data["y"] - ratio * data["s"]) * np.where(later, 1 / expected[1], -1 / expected[0])
    units = np.bincount(data["trader"], parts) if "cluster" in options else parts
    change = report(data, **options)["drift"]["scores"]["s"]["observed_over_expected"]["difference"]
    assert change["value"] == pytest.approx(parts.sum())
    assert change["se"] == pytest.approx(np.sqrt(np.square(units).sum()))


def test_copies_within_a_cluster_add_no_evidence():
    data = year(rows=3000) | {"id": np.arange(3000)}
    once = drift(data, cluster="id")
    copied = drift({name: np.tile(column, 4) for name, column in data.items()}, cluster="id")
    for measure in once:
        assert copied[measure] == pytest.approx(once[measure])


def test_counts_equal_repeated_rows_and_weights_have_no_scale():
    data = year(rows=3000)
    repeated = drift(
        {name: np.repeat(column, data["w"].astype(int)) for name, column in data.items()}
    )
    counted, weighted = drift(data, count="w"), drift(data, weight="w")
    huge = drift(data | {"w": data["w"] * 1e200}, weight="w")
    for measure in counted:
        assert counted[measure] == pytest.approx(repeated[measure])
        assert huge[measure] == pytest.approx(weighted[measure])


def test_a_reversed_score_gives_the_same_change():
    data = year(rows=3000)
    reversed_ = drift(data | {"s": -data["s"]}, lower_is_positive=True)
    assert reversed_["auc"] == pytest.approx(drift(data)["auc"])
    assert "lower score" in reversed_["observed_over_expected"]["reason"]


def test_one_missed_event_in_a_quiet_month_is_not_drift():
    data = year()
    keep = ~(data["y"] & (data["month"] == 9))
    lone = np.flatnonzero(~keep)[0]
    keep[lone], data["s"][lone] = True, 1e-9
    found = drift({name: column[keep] for name, column in data.items()})
    assert found["auc"]["verdict"] == "no_change_found"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda data: {"t": np.repeat(data["t"][:1], 1200)}, "fewer than 2 periods"),
        (lambda data: {"y": np.zeros(1200, int)}, "fewer than 2 periods"),
        (lambda data: {"s": data["y"] * 0.5}, "no variation"),
    ],
)
def test_what_cannot_be_told_has_a_reason(change, reason):
    data = year(rows=1200)
    found = report(data | change(data))["drift"]["scores"]["s"]["auc"]
    assert (found["verdict"], found["p_value"]) == ("cannot_tell", None)
    assert reason in found["difference"]["reason"]


def test_the_search_keeps_its_error_rate_and_its_limits_agree_with_its_verdict():
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(12, 5))
    found = [
        strongest_change(
            Series(rng.standard_normal(12) / np.sqrt(shares), shares, np.diag(shares)),
            0.8,
            seed,
            fall=0.7,
            rise=0.3,
        )
        for seed in range(500)
    ]
    fired = [each.p_value < 0.2 for each in found]
    assert fired == [each.low > 0 or each.high < 0 for each in found]
    assert 0.1 < np.mean(fired) < stats.binom.ppf(0.99, 500, 0.2) / 500


def sliding(gaps, months=None, rows=24_000):
    data, noise = year(rows=rows), np.random.default_rng(3).standard_normal(rows)
    data["s"] = noise + np.asarray(gaps)[data["month"] - 1] * data["y"]
    if months is not None:
        data["t"] = (np.datetime64("2025-01") + months[data["month"] - 1]).astype("datetime64[D]")
    return data


def test_a_slide_is_a_line_through_the_calendar():
    months = np.array([0, 1, 2, 3, 4, 5, 6, 7, 12, 13, 14, 15])
    data = sliding(2 - months / 15, months)
    summary = report(data)
    change = summary["drift"]["scores"]["s"]["auc"]
    periods = [(data["y"][data["month"] == m], data["s"][data["month"] == m]) for m in range(1, 13)]
    sizes = [y.sum() * (1 - y.mean()) for y, _ in periods]
    line = np.polyfit(months, [roc_auc_score(*each) for each in periods], 1, w=np.sqrt(sizes))
    assert (change["verdict"], change["steady"]) == ("fell", True)
    assert [change["outside"], change["inside"]] == pytest.approx(np.polyval(line, [0, 15]))
    assert change["difference"]["low"] < 0.760 - 0.921 < change["difference"]["high"] < 0
    said = f"from {change['outside']:.3f} to {change['inside']:.3f} gradually from 2025-01 to"
    assert said in drift_findings(summary)[0]["message"]


def test_a_line_stays_within_the_measures_range():
    shares = np.full(12, 1 / 12)
    series = Series(np.minimum(np.linspace(1.02, 0.7, 12), 1), shares, np.diag(shares) * 1e-4)
    line = strongest_change(series, 0.95, 0, fall=0.5, rise=0.5)
    kept = line.within((0, 1))
    assert line.outside > kept.outside == 1
    assert kept.low < kept.inside - kept.outside < kept.high < 0


def test_a_slide_is_found_nearly_as_often_as_by_a_trend_test_alone():
    rng, shares, times = np.random.default_rng(0), np.full(12, 1 / 12), np.arange(12) - 5.5
    # A one-sided trend test finds this slope 82% of the time, and tails and runs alone 56%.
    slope = -2.56 / np.sqrt(shares @ times**2)
    draws = slope * times + rng.standard_normal((200, 12)) / np.sqrt(shares)
    found = [
        strongest_change(Series(each, shares, np.diag(shares)), 0.95, 0, fall=0.85, rise=0.03)
        for each in draws
    ]
    alone = np.mean(draws @ (shares * times) / np.sqrt(shares @ times**2) < -1.645)
    assert np.mean([each.high < 0 for each in found]) > alone - 0.1


def test_tables_keep_their_columns():
    data = year(rows=600)
    evaluations = [
        scorecheck.evaluate("y", "s", data=data | change, time="t", every="quarter")
        for change in ({}, {"s": data["s"] * 1000, "y": np.zeros(600, int)})
    ]
    for table in ("periods", "drift"):
        first, second = (getattr(each, table)() for each in evaluations)
        assert isinstance(first, pl.DataFrame)
        assert first.schema == second.schema


def test_a_handful_of_clusters_cannot_show_that_nothing_changed():
    data = year(rows=3000)
    found = drift(data | {"trader": data["trader"] % 4}, cluster="trader")["auc"]
    assert found["verdict"] == "cannot_tell"
    assert "too few clusters" in found["reason"]


def test_sampling_by_score_does_not_flatter_the_auc_of_a_stretch():
    rng, month = np.random.default_rng(0), np.arange(40_000) % 40
    event = rng.random(40_000) < 0.02
    score = rng.standard_normal(40_000) + 1.5 * event
    chance = np.where(score > 1.4, 1, 0.1)
    data = {"y": event, "s": score, "w": 1 / chance}
    data["t"] = (np.datetime64("2025-01") + month).astype("datetime64[D]")
    sample = pl.DataFrame(data).filter(rng.random(40_000) < chance)
    found = drift(sample, weight="w")["auc"]
    others = sample.filter(
        ~pl.col("t").dt.strftime("%Y-%m").is_between(pl.lit(found["first"]), pl.lit(found["last"]))
    )
    pooled = roc_auc_score(others["y"], others["s"], sample_weight=others["w"])
    assert found["outside"] == pytest.approx(pooled, abs=0.005)


@pytest.mark.parametrize(("later", "severity"), [(1.0, "note"), (0.3, "warning")])
def test_a_lasting_move_toward_1_is_judged_as_a_ratio(later, severity):
    data = year()
    data["s"] = np.minimum(data["s"] / np.where(data["month"] > 6, later, 2.0), 0.999)
    (finding,) = (each for each in drift_findings(report(data)) if "predicted" in each["message"])
    assert finding["severity"] == severity

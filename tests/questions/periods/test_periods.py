import json
from datetime import UTC, datetime, timedelta, timezone

import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import scorecheck
from scorecheck.simulation import surveillance

TRADES = surveillance(4000, event_rate=0.08, traders=100, investigations=40).with_columns(
    w=pl.int_range(pl.len()) % 3 + 1
)


def evaluate(data=TRADES, **options):
    return scorecheck.evaluate("abuse", "champion", data=data, time="date", **options)


@pytest.mark.parametrize("design", [{}, {"weight": "w", "cluster": "trader"}, {"count": "w"}])
def test_a_period_has_the_result_of_its_rows_alone(design):
    rows = TRADES.filter(pl.col("date").dt.quarter() == 3)
    period = evaluate(every="quarter", threshold=0.2, **design).to_dict()["periods"]["2025-Q3"]
    found, alone = period["scores"]["champion"], evaluate(rows, **design)
    w = rows["w"] if design else pl.repeat(1, len(rows), eager=True)
    auc = found["ranking"]["auc"]
    assert auc["value"] == pytest.approx(
        roc_auc_score(rows["abuse"], rows["champion"], sample_weight=w)
    )
    assert auc["low"] == pytest.approx(alone.auc().low)
    assert found["calibration"]["observed_over_expected"]["value"] == pytest.approx(
        w.dot(rows["abuse"]) / w.dot(rows["champion"])
    )
    assert period["event_rate"]["value"] == pytest.approx(w.dot(rows["abuse"]) / w.sum())
    (alerts,) = found["alerts"]
    assert alerts["alerts"] == w.filter(rows["champion"] >= 0.2).sum()


def test_one_chosen_threshold_serves_every_period():
    periods = evaluate(every="quarter", recall_at_least=0.8).to_dict()["periods"]
    alerts = [each["scores"]["champion"]["alerts"][0] for each in periods.values()]
    (threshold,) = {each["threshold"] for each in alerts}
    caught = TRADES.filter(pl.col("champion") >= threshold)["abuse"].sum()
    assert sum(each["caught"] for each in alerts) == caught >= 0.8 * TRADES["abuse"].sum()


def test_a_monthly_budget_adds_up_over_a_quarter():
    rank = pl.col("champion").rank(descending=True).over(pl.col("date").dt.month())
    queue = TRADES.filter(rank <= 20).group_by(pl.col("date").dt.quarter()).agg(pl.mean("abuse"))
    periods = evaluate(every="quarter", top=20, per="month").periods()
    assert periods["alerts"].to_list() == [60] * 4
    assert periods["precision"].to_list() == pytest.approx(queue.sort("date")["abuse"].to_list())


def test_times_with_a_zone_count_in_utc_and_others_as_written():
    written = [datetime(2025, 1, 31, 12), datetime(2025, 2, 1, 0, 30)] * 2
    zoned = pl.Series(written).dt.replace_time_zone("Europe/Berlin")

    def evaluation(times):
        return scorecheck.evaluate([0, 0, 1, 1], [1, 2, 3, 4], time=times)

    assert evaluation(zoned).periods(every="month")["period"].to_list() == ["2025-01"]
    assert evaluation(pl.Series(written)).periods(every="month")["rows"].to_list() == [2, 2]
    moment = datetime(2025, 1, 31, 23, 30, tzinfo=UTC).astimezone(timezone(timedelta(hours=1)))
    assert evaluation(zoned).out_of_time(split=moment).threshold == 3


def test_periods_must_be_asked_for():
    assert evaluate().to_dict()["periods"] == {}
    with pytest.raises(scorecheck.InputError, match="--every"):
        evaluate().periods()
    with pytest.raises(scorecheck.InputError, match="choose from day"):
        evaluate(every="fortnight")


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, each in items for k, v in leaves(each, f"{path}/{key}").items()}


def test_files_in_any_order_give_the_results_of_a_frame(tmp_path):
    shuffled = TRADES.sample(fraction=1, shuffle=True, seed=0)
    for number, part in enumerate(shuffled.iter_slices(1500)):
        part.write_csv(tmp_path / f"{number}.csv")
    options = {"every": "quarter", "split": "2025-05-01", "cluster": "trader", "weight": "w"}
    options |= {"as_of": "2025-12-31", "closed": "closed"}
    first, second = (evaluate(each, **options)._summary for each in (TRADES, tmp_path / "*.csv"))
    assert first["maturity"]["immature"] == ["2025-Q4"]
    for key in ("drift", "maturity", "split"):
        assert leaves(second[key]) == pytest.approx(leaves(first[key]))


@pytest.mark.parametrize(
    "flags",
    [
        "--label abuse --score champion --score amount --top 20 --per month",
        "--label recorded --score champion --unlabeled negative --threshold 0.1",
    ],
)
def test_the_command_shows_it_all(run, tmp_path, flags):
    TRADES.write_csv("trades.csv")
    time = "--time date --every quarter --split 2025-05-01 --as-of 2025-12-31 --label-delay 30d"
    status, out, _ = run("report", "trades.csv", *f"{flags} {time} --json r.json".split())
    assert status == 0
    for words in ("Does it hold over time?", "2025-Q4*", "Labels in", "champion out of time"):
        assert words in out
    assert max(map(len, out.splitlines())) <= 80
    assert not json.loads((tmp_path / "r.json").read_text())["periods"]["2025-Q4"]["mature"]


def test_the_chart_draws_each_periods_auc():
    from matplotlib.figure import Figure

    evaluation = evaluate(every="quarter")
    (line,) = evaluation.plot_periods(ax=Figure().subplots()).lines
    assert line.get_ydata().tolist() == evaluation.periods()["auc"].to_list()


def test_a_period_has_its_part_in_a_budget_that_spans_periods(run):
    TRADES.filter(pl.col("date").dt.month() == 1).write_csv("trades.csv")
    flags = "--label abuse --score champion --time date --every week --top 5 --per month"
    said = run("report", "trades.csv", *flags.split())[1]
    assert "the top 5 of each month" in said
    assert "Each week has its part in that queue" in said


def test_the_table_says_which_of_its_figures_are_weighted(run):
    TRADES.write_csv("trades.csv")
    flags = "--label abuse --score champion --time date --every year --weight w"
    assert "the rate is weighted" in run("report", "trades.csv", *flags.split())[1]

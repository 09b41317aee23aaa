"""The searches of a report share one error rate, and what is left of it moves no blame."""

import numpy as np
import pytest
from scipy.special import expit

from scorecheck import evaluate
from scorecheck.core.error_rate import SEARCHES, Share, within_chance
from scorecheck.report.groups.words import section


def test_a_share_is_bonferronis():
    share = Share(0.95).among(2, 5)
    assert (share.alpha, share.adjusted(0.004)) == pytest.approx((0.005, 0.04))
    assert [share.rejects(each) for each in (0.004, 0.006, float("nan"))] == [True, False, False]


@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_alone_has_the_whole_error_rate(search):
    assert within_chance(0.9, [search], {}) == {search: pytest.approx(0.1)}


def test_all_searches_together_spend_a_tenth_more_than_one_alone():
    made = [*SEARCHES, "worse-than-before"]
    limits = within_chance(0.95, made, {})
    assert sum(limits[each] * SEARCHES[each].spent for each in made) == pytest.approx(0.055)


def test_a_search_that_shows_a_fault_hands_on_its_share():
    made = ["drift", "group-differs"]
    assert within_chance(0.95, made, {"drift": 0.045})["drift"] < 0.045
    assert within_chance(0.95, made, {"drift": 0.045, "group-differs": 1e-6})["drift"] > 0.045


def of_code(summary, code):
    return [each for each in summary["findings"] if each["code"] == code]


def two_groups(extra):
    """Counts that are alike in both groups and months, but for the second group's events."""
    group, month, high, event = (each.ravel() for each in np.indices((2, 2, 2, 2)))
    chance = np.where(high, 0.1, 0.02)
    events = chance * 500 * (1 + extra * group)
    return {
        "y": event,
        "p": chance,
        "g": group,
        "t": np.datetime64("2025-01-01") + 40 * month,
        "n": np.where(event, events, 500 - events).round().astype(int),
    }


def test_a_narrow_finding_is_a_note_among_more_searches_and_a_clear_one_is_not():
    def severities(extra):
        asked = ({}, {"time": "t", "every": "month"})
        rows = two_groups(extra)
        found = [evaluate("y", "p", data=rows, count="n", by="g", **e)._summary for e in asked]
        return [of_code(each, "group-differs")[0]["severity"] for each in found], found[1]

    narrow, summary = severities(0.32)
    assert narrow == ["warning", "note"]
    assert "chance could explain it" in of_code(summary, "group-differs")[0]["message"]
    assert section(summary).answers[0].headline.startswith("Possibly not.")
    assert severities(0.6)[0] == ["warning", "warning"]


@pytest.mark.parametrize("level", [0.8, 0.95, 0.99, 0.995])
@pytest.mark.parametrize("unrelated", [{}, {"cut": {"age": [45, 60]}}], ids=str)
def test_a_small_group_that_is_off_keeps_the_blame(level, unrelated):
    """The large, sound group's gap to the others is the clearer at strict levels."""
    sizes, events = [81, 444, 161], [17, 250, 95]
    rows = {
        "y": np.concatenate([np.arange(n) < k for n, k in zip(sizes, events, strict=True)]),
        "p": np.repeat([0.38, 0.51, 0.65], sizes),
        "grade": np.repeat([1, 2, 3], sizes),
        "age": 30 + np.arange(686) % 3 * 20,
    }
    summary = evaluate("y", "p", data=rows, by="grade", confidence_level=level, **unrelated)
    assert summary.to_dict()["group_differences"][0]["group"] == "1"


def year(seed, size=6000):
    rng = np.random.default_rng(seed)
    odds, day = rng.normal(-2.8, 1.3, size), rng.integers(365, size=size)
    return rng, {
        "y": rng.random(size) < expit(odds),
        "p": expit(odds),
        "t": np.datetime64("2025-01-01") + day,
        "desk": rng.integers(4, size=size),
        "age": rng.integers(18, 80, size=size),
    }


def with_copies(rows):
    copies = {f"copy {each}": rows["p"] for each in range(5)}
    return ["p", *copies], rows | copies


def test_more_scores_do_not_move_the_dates_of_a_drift():
    for seed in range(6):
        rng, rows = year(seed)
        blind = (rows["t"] >= np.datetime64("2025-07-01")) & (rng.random(6000) < 0.25)
        rows["p"][blind] = rng.permutation(rows["p"][blind])
        alone, among = (
            evaluate("y", scores, data=data, time="t", every="month").drift("p").row(0, named=True)
            for scores, data in (("p", rows), with_copies(rows))
        )
        assert [among[e] for e in ("first", "last")] == [alone[e] for e in ("first", "last")]
        assert among["p_value"] == pytest.approx(min(6 * alone["p_value"], 1))
        assert (among["verdict"] == "fell") == (among["high"] < 0)


def test_a_stricter_level_only_strikes_slices_off():
    _, rows = year(0)
    rows["p"][(rows["desk"] == 1) & (rows["age"] >= 50)] /= 3
    usual, *stricter = (
        evaluate("y", "p", data=rows, slices=["desk", "age"], confidence_level=level).slices()
        for level in (0.95, 1 - 1e-3, 1 - 1e-5, 1 - 1e-7)
    )
    assert "desk: 1" in usual["conditions"][0]
    for level, found in zip((1e-3, 1e-5, 1e-7), stricter, strict=True):
        kept = usual.filter(usual["p_value"] < level)
        assert found.select("conditions", "cause").rows() == kept["conditions", "cause"].rows()


def test_tuning_on_few_events_is_a_note_unless_the_gain_may_be_all_luck():
    def severities(slope, **aim):
        for seed in range(8):
            rng = np.random.default_rng(seed)
            score = rng.normal(size=3000)
            event = rng.random(3000) < expit(-3.4 - slope**2 / 2.5 + slope * score)
            found = evaluate(event, score, **aim).to_dict()
            yield from (each["severity"] for each in of_code(found, "optimistic-threshold"))

    assert set(severities(1.3, recall_at_least=0.7)) == {"note"}
    assert "warning" in severities(0, precision_at_least=0.05)
    # With costs, the advice itself allows for the tuning.
    assert "warning" not in severities(1.3, cost_fp=1, cost_fn=30)


def test_a_floor_that_new_rows_will_miss_by_far_is_a_warning():
    event = np.isin(np.arange(2000), [0, 2, *range(20, 600, 20)])
    found = evaluate(event, -np.arange(2000), precision_at_least=2 / 3).to_dict()
    (said,) = of_code(found, "optimistic-threshold")
    assert (said["severity"], "far short of the limit" in said["message"]) == ("warning", True)

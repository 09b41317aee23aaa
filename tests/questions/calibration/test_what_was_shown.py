"""The smallest factors, departures, a tolerated direction, and the sentences about them."""

import re

import numpy as np
import pytest
from answer_rules import broken
from evidence.calibration import Book, plain_state, true_rates
from scipy.special import expit
from scipy.stats import beta, norm

from scorecheck import InputError, evaluate
from scorecheck.report.calibration import picture
from scorecheck.report.calibration.answer import answer
from scorecheck.report.calibration.words import section
from scorecheck.report.document import Paragraph
from scorecheck.summary.gates import parse_gate

RATES = expit(np.linspace(-6, -2, 200))


def counted(each, rates, scores, **options):
    events = np.diff(np.round(np.cumsum(each * rates)), prepend=0).astype(int)
    labels = np.repeat([1, 0], len(rates))
    return evaluate(labels, np.tile(scores, 2), count=np.r_[events, each - events], **options)


def said(evaluation):
    return str(answer(evaluation._summary, "score"))


def evidence(summary):
    return " ".join(e.text for e in section(summary).blocks if isinstance(e, Paragraph))


def codes(evaluation):
    return {each["code"] for each in evaluation.to_dict()["findings"] if each["severity"] != "note"}


def test_the_factors_are_those_of_the_interval_and_of_exact_limits():
    values, events = np.array([0.01, 0.02, 0.04]), np.array([110, 95, 100])
    rows = np.array([10_000, 5000, 2500])
    labels, counts = np.repeat([1, 0], 3), np.r_[events, rows - events]
    found = evaluate(labels, np.tile(values, 2), count=counts).calibration()
    low, high = beta.ppf(0.05, events, rows - events + 1), beta.ppf(0.95, events + 1, rows - events)
    total, everywhere = found["observed_over_expected"]["high"], max(*values / low, *high / values)
    assert found["shown_within"] == pytest.approx({"total": total, "everywhere": everywhere})


@pytest.mark.parametrize("tolerate", [None, "too-high", "too-low"])
def test_everywhere_is_the_least_tolerance_that_gives_a_yes(tolerate):
    evaluation = counted(60, RATES, RATES * 1.04, tolerate=tolerate)
    least = evaluation.calibration()["shown_within"]["everywhere"]
    verdicts = [evaluation.calibration(tolerance=least * e)["verdict"] for e in (0.999, 1.001)]
    assert verdicts == ["cannot_tell", "calibrated"]


def test_too_little_data_still_says_what_was_shown():
    evaluation = counted(24, RATES, RATES)
    assert said(evaluation).startswith(
        "Roughly. For low, middle and high scores, predicted and actual events are each within a "
        "factor of 1.3. No error was found."
    )
    assert re.search(r"1\.1\d in total, and 1\.[23]\d for low", evidence(evaluation._summary))


def test_the_data_that_it_asks_for_is_enough_and_not_far_more():
    few = answer(counted(5, RATES, RATES)._summary, "score")
    assert few.headline == "Too few events to say."
    # These counts have no scatter, so they need less than a sample would.
    growth = float(re.search(r"([\d.]+) times as many rows", few.next_step.text)[1])
    assert said(counted(round(5 * growth / 2), RATES, RATES)).startswith("Roughly")
    assert said(counted(round(5 * growth / 5), RATES, RATES)).startswith("Too few")


@pytest.mark.parametrize("values", [40, 7])
def test_300_events_pass_right_probabilities_and_not_those_off_by_half(values):
    rng, rates = np.random.default_rng(0), true_rates(values)

    def passes(truth, draws):
        books = (Book.draw(rng, 300, truth).evaluation(rates) for _ in range(draws))
        return np.mean([plain_state(each) in ("yes", "roughly") for each in books])

    assert passes(rates, 60) >= 0.85
    assert passes(rates * 1.5, 10) == passes(rates / 1.5, 10) == 0


def test_no_factor_is_shown_without_events():
    evaluation = evaluate([0] * 50, [0.01] * 50)
    assert evaluation.calibration()["shown_within"] == {"total": None, "everywhere": None}
    assert said(evaluation).startswith("Too few events to say.")


def test_a_top_of_the_queue_that_is_off_withholds_the_yes():
    scores = expit(norm.ppf(np.linspace(0.0005, 0.9995, 1000), -4.35))
    top = np.cumsum(scores[::-1])[::-1] <= 0.05 * scores.sum()
    assert counted(60, scores, scores).calibration()["verdict"] == "calibrated"
    evaluation = counted(60, np.where(top, 0.6, 1) * scores, scores)
    found = evaluation.calibration()
    assert (found["verdict"], found["verdict_reason"]) == ("cannot_tell", "near_tolerance")
    assert found["shown_within"]["everywhere"] > 1 / 0.6
    assert re.match(r"Possibly off. For predictions above .* too many events", said(evaluation))
    assert evaluation.calibration(tolerate="too-high")["verdict"] == "calibrated"


def test_cautious_probabilities_pass_where_their_direction_is_tolerated():
    evaluation = counted(200, RATES, RATES * 2, tolerate="too-high")
    summary = evaluation.to_dict()
    for gate in ("verdict == calibrated", "shown_within.everywhere <= 1"):
        assert parse_gate(gate).failures(summary) == []
    assert "miscalibrated" not in codes(evaluation)
    assert said(evaluation).startswith("Cautious: 2,501 predicted and 1,251 seen, which you allow.")
    assert evaluation.calibration(tolerate="too-low")["verdict"] == "miscalibrated"
    with pytest.raises(InputError, match="too-high"):
        evaluation.calibration(tolerate="high")


def halves(first, second, **options):
    rates = np.r_[RATES * first, RATES * second]
    if "by" in options:
        options["by"] = np.tile(np.repeat(["north", "south"], 200), 2)
    else:
        options["time"] = np.tile(np.repeat(["2024-06-01", "2025-06-01"], 200), 2)
    return counted(200, rates, np.tile(RATES, 2), **options)


@pytest.mark.parametrize("parts", [{"by": True}, {"every": "year"}, {"split": "2025-01-01"}])
def test_parts_that_disagree_qualify_the_yes(parts):
    text = said(halves(0.51, 1.44, **parts))
    assert text.startswith("Possibly off in some")
    assert "0.51" in text
    assert "1.4 times" in text
    assert said(halves(1, 1, **parts)).startswith("Yes")


@pytest.mark.parametrize("parts", [{"by": True}, {"every": "year"}])
def test_parts_that_differ_on_the_tolerated_side_raise_no_warning(parts):
    evaluation = halves(0.8, 0.4, tolerate="too-high", **parts)
    assert said(evaluation).startswith("Cautious")
    assert not codes(evaluation) & {"group-differs", "drift"}
    assert codes(halves(0.8, 1.6, tolerate="too-high", **parts)) & {"group-differs", "drift"}


def test_unverified_rows_are_the_reason():
    evaluation = evaluate([1] * 20 + [0] * 110 + [None] * 70, [0.3] * 200, unlabeled="negative")
    assert evaluation.calibration()["verdict_reason"] == "unverified"
    assert said(evaluation).startswith("Cannot tell, because 35.0% of the rows were never verified")
    assert "0.333" not in said(evaluation)
    assert "if the unverified rows hold no more" in evidence(evaluation._summary)


def any_book(rng):
    values = int(rng.choice([1, 2, 6, 90]))
    scores = expit(rng.normal(rng.choice([-4, -2, 0, 2]), 1, values))
    rates = (scores * np.exp(rng.normal(rng.normal(0, 0.15), rng.choice([0, 0.3]), values))).clip(
        0, 1
    )
    rows = rng.integers(1, int(rng.choice([100, 3000, 100_000])) // values + 3, (4, values))
    hidden = rng.binomial(rows, rng.choice([0, 0, 0, 0.02, 0.4]))
    events = rng.binomial(rows - hidden, rates)
    counts = np.stack([rows - hidden - events, events, hidden])
    label, cluster, value = np.nonzero(counts)
    return evaluate(
        np.array([0, 1, np.nan])[label],
        scores[value],
        count=counts[label, cluster, value],
        cluster=cluster if rng.random() < 0.15 else None,
        unlabeled="negative",
        tolerance=float(rng.choice([1.1, 1.25, 1.255, 2])),
        tolerate=[None, None, "too-high", "too-low"][rng.integers(4)],
    )


def read(text):
    return float(text.replace(",", ""))


def test_no_sentence_or_picture_contradicts_its_numbers():
    rng, states = np.random.default_rng(0), set()
    for _ in range(80):
        summary = any_book(rng)._summary
        found, told = summary["scores"]["score"]["calibration"], answer(summary, "score")
        tolerance, state, text = found["tolerance"], told.state, f"{told} {evidence(summary)}"
        states.add(state)
        assert not re.search("undefined|None|nan|infinite", str(told)), text
        assert broken(told) == [], text
        assert bool(told.next_step) == (state not in ("yes", "roughly")), text
        assert (state == "yes") == (found["verdict"] == "calibrated"), text
        factors = [read(e) for e in re.findall(r"([\d.,]*\d) (?:in total|for low)", text)]
        assert factors == sorted(factors), text
        assert (state == "yes") == (len(factors) == 2 and factors[1] <= tolerance), text
        total, (least, most, _) = (
            summary.scores["score"].calibration.observed_over_expected,
            picture.tolerated(summary),
        )
        if factors and found["tolerate"] != "too-low":
            assert total.high <= factors[0] * 1.01, text
        if factors and found["tolerate"] != "too-high" and found["verified_share"] == 1:
            assert total.low * factors[0] >= 0.99, text
        if "No error was found" in text:
            assert total.low <= 1 <= total.high, text
        drawn = picture.ratios(summary, "score").values()
        if state in ("no", "doubtful"):
            assert not all(least <= each.value <= most for each in drawn), text
        if state == "yes":
            assert all(least <= each.low and each.high <= most for each in drawn), text
        warnings = [e["message"] for e in summary["findings"] if e["code"] == "miscalibrated"]
        assert len(warnings) == (state == "no"), text
        for sentence in (text, *warnings):
            claims = r"too (low|high) (?:overall|for predictions)[^:;]*: (?:of [\d.,]+ rows?, )?"
            claims += r"([\d.,]+)(%?) (?:events?|had the event) against ([\d.,]+)"
            stated = re.findall(claims, sentence)
            assert stated or sentence is text, sentence
            for direction, seen, as_rates, expected in stated:
                ratio = read(seen) / read(expected)
                assert ratio == 1 or (ratio > 1) == (direction == "low"), sentence
                if sentence is not text:
                    assert f"too-{direction}" != found["tolerate"], sentence
                    assert as_rates or not 1 / tolerance < ratio < tolerance, sentence
                elif len(factors) == 2 and not found["tolerate"] and found["verified_share"] == 1:
                    assert 0.99 / factors[1] <= ratio <= factors[1] * 1.01, sentence
    assert states == {"yes", "roughly", "cannot_tell", "doubtful", "no"}


def test_a_doubt_that_holds_in_total_is_not_blamed_on_one_stretch():
    factors = np.where((RATES > 0.02) & (RATES <= 0.05), 1.5, 1.25)
    evaluation = counted(40, RATES * factors, RATES)
    assert said(evaluation).startswith("Possibly off. In total, events are 1.3 times")

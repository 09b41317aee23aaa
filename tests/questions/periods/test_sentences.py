"""No sentence about periods or a split contradicts its numbers, on random data and options."""

import re

import numpy as np
import pytest
from answer_rules import broken

import scorecheck
from scorecheck.report.document import Paragraph
from scorecheck.report.periods.findings import findings
from scorecheck.report.periods.words import section

N = r"([-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?)%?"
RANGE = rf"{N} \({N} to {N}\)"
RULES = [
    {},
    {"threshold": [0.1, 0.4]},
    {"top": 40},
    {"top": 5, "per": "month"},
    {"cost_fp": 1, "cost_fn": 6},
    {"recall_at_least": 0.7},
    {"precision_at_least": 0.4},
    {"fpr_at_most": 0.1},
    {"alerts_at_most": 50},
]


def summary_of(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([60, 600, 3000]))
    month = rng.integers(6, size=rows)
    course = [month * 0, month / 5, month >= 3, month == 2][seed % 4]
    gap, rate, shift = rng.choice([-1, 0, 1], 3)
    y = rng.random(rows) < 0.2 + 0.1 * rate * course
    signal = rng.normal(size=rows) + y * (1.5 + gap * course) + shift * course
    data = {
        "y": y,
        "s": np.round(1 / (1 + np.exp(2.5 - 1.5 * signal)), rng.choice([1, 6])),
        "t": (np.datetime64("2025-01") + month).astype("datetime64[D]"),
        "w": rng.choice([1.0, 4.0], rows),
        "n": np.full(rows, 10_000),
        "c": rng.integers(30, size=rows),
    }
    design = [{}, {}, {"weight": "w"}, {"cluster": "c"}, {"count": "n"}][rng.integers(5)]
    options = RULES[seed % len(RULES)] | design | ({"every": "month"} if seed % 5 else {})
    return scorecheck.evaluate(
        "y", "s", data=data, time="t", split="2025-04-01", **options
    )._summary


def numbers(pattern, text):
    for match in re.finditer(pattern, text):
        yield [float(e.replace(",", "")) if e[-1].isdigit() else e for e in match.groups()]


def contradictions(text):
    """Each claim that the sentence's own numbers deny, and True for each that they bear out."""

    def moved(verb, old, new):
        return new < old if verb == "fell" else new > old

    def lost(name, mark, value):
        return value < mark if name in ("recall", "precision") else value > mark

    claims = [low <= value <= high for value, low, high in numbers(RANGE, text)]
    claims += [moved(*each) for each in numbers(rf"(fell|rose) from {N} to {N}", text)]
    for verb, new, old in numbers(rf"(fell|rose) to {N} [^:]*against {N}", text):
        claims.append(moved(verb, old, new))
    for verb, _, low, high in numbers(rf"(fell|rose) .*?a change of {RANGE}", text):
        claims.append(moved(verb, 0, low) and moved(verb, 0, high))
    claims += [a > b for a, b in numbers(rf"PSI reached {N}, where chance gives up to {N}", text)]
    for verb, new, old in numbers(rf"ranks (worse|better) .*? in {N} of pairs, against {N}", text):
        claims.append(new < old if verb == "worse" else new > old)
    for value, *_, before in numbers(rf"held\. It catches {RANGE} of events, against {N}", text):
        claims.append("Cannot tell" in text or value > 0.9 * before)
    measure = r"(recall|precision|false positive rate|alert rate|cost per row)\)? is"
    failed, held = " failed" in text, " held:" in text and "Cannot tell whether" not in text
    for name, value, low, high, limit in numbers(
        rf"{measure} {RANGE}, where the limit is {N}", text
    ):
        claims += [lost(name, limit, low) and lost(name, limit, high)] * failed
        claims += [not lost(name, limit, value)] * held
    for name, value, _, _, before in numbers(rf"{measure} {RANGE}, against {N}", text):
        claims += [lost(name, before, value)] * failed
        claims += [not lost(name, before, value) or abs(value / before - 1) < 0.26] * held
    return claims


@pytest.mark.parametrize("seed", range(36))
def test_no_sentence_contradicts_its_numbers(seed):
    summary = summary_of(seed)
    said, found = section(summary), list(findings(summary))
    texts = [*map(str, said.answers), *(each.message for each in found)]
    texts += [each.text for each in said.blocks if isinstance(each, Paragraph)]
    assert [text for text in texts if not all(contradictions(text))] == []
    assert [text for text in texts if re.search(r"\b(nan|None)\b", text)] == []
    result = summary["split"]["scores"]["s"]
    failed = result["threshold_verdict"] == "failed"
    assert (" failed" in str(said.answers[-1])) == failed
    for each in said.answers:
        assert broken(each) == []
        assert each.next_step or each.state != "no"
    raised = any(each.code == "threshold-failed" for each in found)
    assert raised == (failed and result["rule"] != "youden")


@pytest.mark.parametrize(
    "text",
    [
        "AUC fell to 0.800 in 2025-03, against 0.800 in the other periods",
        "AUC rose to 0.9 in 2025-03, a change of +0.100 (-0.010 to +0.200)",
        "It failed: recall is 68.0% (60.0% to 75.0%), where the limit is 70.0%.",
        "It held: recall is 12.0% (10.0% to 15.0%), against 60.0% before.",
        "No. It ranks worse in May. It is right in 80% of pairs, against 70% at other times.",
        "Yes. It held. It catches 12% (10% to 15%) of events, against 60% (55% to 65%) before.",
    ],
)
def test_a_contradiction_would_be_noticed(text):
    assert not all(contradictions(text))

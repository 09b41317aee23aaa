"""No sentence contradicts its numbers, whatever the data and the options."""

from collections import Counter
from itertools import chain

import numpy as np
import pytest
from answer_rules import breaches
from contradictions import CLAIMS
from scipy.special import expit

from scorecheck import evaluate
from scorecheck.report.document import Paragraph, Table
from scorecheck.report.findings import worries
from scorecheck.report.sections import all_sections

AIMS = [
    {"youden": True},
    {"threshold": [0.05, 0.5]},
    {"threshold": 0.9},
    {"cost_fp": 1, "cost_fn": 20},
    {"cost_fp": 5, "cost_fn": 4, "recall_at_least": 0.8},
    {"cost_fp": 1, "cost_fn": 50, "alerts_at_most": 10},
    {"cost_per_alert": 20, "value": "value"},
    {"recall_at_least": 0.9},
    {"precision_at_least": 0.6},
    {"recall_at_least": 0.7, "fpr_at_most": 0.2},
    {"alerts_at_most": 25},
    {"guarantee_recall": 0.9},
    {"guarantee_precision": 0.3},
    {"guarantee_precision": 0.9},
]
# Of each list, one is drawn.
FURTHER = [
    [{}, {}, {"weight": "weight"}, {"count": "count"}, {"prevalence": 0.02}],
    [{}, {}, {}, {"cluster": "cluster"}],
    [{}, {"top": 20}, {"top": 60, "value": "value"}, {"top": 5, "per": "month", "time": "date"}],
    [
        {},
        {},
        {},
        {"by": "group"},
        {"every": "quarter", "time": "date"},
        {"split": "2025-07-01", "time": "date"},
    ],
    [{}, {}, {"confidence_level": 0.8}, {"margin": 0.1}, {"tolerance": 2}],
]


def drawn(seed):
    """Small and awkward data: ties, faulty models, and faults in one group or in later rows."""
    rng = np.random.default_rng(seed)

    def one_of(*choices):
        return choices[rng.integers(len(choices))]

    rows = one_of(30, 200, 200, 1500, 1500)
    day, group = rng.integers(365, size=rows), rng.integers(3, size=rows)
    log_odds = rng.normal(one_of(-3.5, -2, 0), one_of(0.5, 1.5, 3), rows)
    spoiled = one_of(day > 180, group == 0, day < 0)
    event = rng.random(rows) < expit(np.where(spoiled, log_odds.mean() + 1, log_odds))
    data = {
        "date": np.datetime64("2025-01-01") + day,
        "group": np.array(["north", "south", "west"])[group],
        "cluster": rng.integers(one_of(4, 40), size=rows),
        "weight": rng.choice([0.5, 1, 7.3], rows),
        "count": rng.integers(1, one_of(3, 300), rows),
        "value": rng.lognormal(5, 1.5, rows),
    }
    scores = ["first", "second", "third"][: one_of(1, 2, 3)]
    for name in scores:
        seen = log_odds * one_of(1, 1, 1, 2, -1) + rng.normal(0, one_of(0, 0.3, 1.5), rows)
        seen += one_of(0, 0, -1, 1) + spoiled * one_of(0, 0, -1)
        data[name] = one_of(
            expit(seen), expit(seen), expit(seen.round()), expit(seen).round(1), seen
        )
    options = one_of(*AIMS) | {k: v for each in FURTHER for k, v in one_of(*each).items()}
    data["label"] = event.astype(float)
    if rng.random() < 0.3:
        flagged = data["first"] >= np.quantile(data["first"], one_of(0.5, 0.9))
        data["audited"] = ~flagged & (
            rng.random(rows) < one_of(0.2, 0.6 * (log_odds > log_odds.mean()))
        )
        data["label"][~flagged & ~data["audited"]] = np.nan
        audit = one_of(None, None if "prevalence" in options else "audited")
        options |= {"unlabeled": "negative", "audit": audit}
    return evaluate("label", scores, data=data, threads=1, **options)._summary


def rarely_drawn():
    """Reports with sentences that small random data seldom gives."""
    rng = np.random.default_rng(0)
    risk = expit(rng.normal(-1, 0.7, 40_000))
    event = rng.random(len(risk)) < risk
    day = np.datetime64("2025-01-01") + rng.integers(365, size=len(risk))
    yield evaluate(event, risk, time=day, split="2025-07-01", recall_at_least=0.8, top=100)
    later = np.where(day < np.datetime64("2025-07-01"), risk, risk / 2)
    yield evaluate(event, later, time=day, split="2025-07-01", recall_at_least=0.8)
    yield evaluate(event[:20], risk[:20], guarantee_recall=0.99)
    yield evaluate(
        np.arange(500) % 100 == 0, -np.arange(500), recall_at_least=1, ignore="few-events"
    )
    yield evaluate(np.where(risk > 0.5, event, np.nan), risk, unlabeled="negative", youden=True)
    queues = {"old": range(4000, 0, -1), "new": range(4000)}
    for events, unverified in ((0, 600), (790, 1200)):
        of_new = [1] * events + [0] * (2000 - events - unverified) + [None] * unverified
        yield evaluate([1] * 800 + [0] * 1200 + of_new, queues, unlabeled="negative", top=2000)


def everything_said(summary, sections):
    yield from (each["message"] for each in summary["findings"])
    yield from (each.text for each in worries(summary))
    for section in sections:
        yield from map(str, section.answers)
        for block in section.blocks:
            if isinstance(block, Paragraph):
                yield block.text
            elif isinstance(block, Table):
                yield from (block.note, *map(" | ".join, block.rows))


def test_no_sentence_contradicts_its_numbers():
    read, broken = Counter(), []
    reports = chain(map(drawn, range(80)), (each._summary for each in rarely_drawn()))
    for seed, summary in enumerate(reports):
        sections = all_sections(summary)
        broken += [(seed, *each) for each in breaches(summary, sections)]
        for text in set(everything_said(summary, sections)):
            for claim in CLAIMS:
                for holds in claim.readings(text):
                    read[claim.pattern] += 1
                    broken += [(seed, claim.pattern, text)] * (not holds)
    assert broken == []
    # A claim that is never read checks nothing: its sentence may have been reworded.
    assert [each.pattern for each in CLAIMS if not read[each.pattern]] == []


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.wrong)
def test_each_claim_can_be_broken(claim):
    assert not all(claim.readings(claim.wrong))

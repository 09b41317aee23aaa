"""Every figure of every feature, with its interval, p-value and verdict, as today's code gives it.

After a change that is meant to move one, run ``python -m promises.figures`` in tests/.
"""

import json
import math
import zlib
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from promises import released
from promises.released import COSTS, TIMED

import scorecheck

RECORD = Path(__file__).with_name("figures.jsonl")
HORIZON = {"follow_up": "months", "horizon": 12}
SAVED = scorecheck.Policy("threshold", "new", 0.1, prices=(("cost_fn", 20.0), ("cost_fp", 1.0)))
FEATURES = released.OPTION_SETS | {
    "precision": {"guarantee_precision": 0.2, "alerts_at_most": 900, "max_fpr": 0.2},
    "filter": {"where": "amount > 8", "score": "new", "decision_range": (0.02, 0.3)},
    "groups": {"by": ["site", "amount"], "cut": {"amount": [20]}, "threshold": 0.1, "score": "old"},
    "crossed": {"by": ["desk", "n"], "cross": True, "score": "new"},
    "slices": {"slices": ["site", "amount"], "score": "low_in_c"},
    "drift": TIMED | COSTS | {"score": "flawed", "by": "site", "recall_at_least": 0.5},
    "grades": {"grade": "grade", "default_correlation": 0.05, "value": "amount", "count": "n"},
    "zones": {"zones": [0.05, 0.2], "grade": "grade", "cluster": "trader", "weight": "w"},
    "audited zones": {"label": "recorded", "unlabeled": "negative", "audit": "audit"}
    | {"zones": [0.05, 0.15]},
    "reference": COSTS | {"reference": "rows", "cluster": "trader", "top": 200},
    "migration": {"reference": "rows", "grade": "grade", "id": "number", "score": "new"},
    "previous": {"previous": "result", "threshold": 0.1, "grade": "grade"},
    "history": {"previous": "results", "threshold": 0.1, "top": 200, "time": "day", "score": "new"},
    "saved policy": {"policy": SAVED, "score": "new", "by": "desk"},
    "in force": TIMED | {"cost_per_alert": 2, "value": "amount", "by": "desk", "youden": True},
    "folds": {"fold": "desk", "top": 200},
    "cases": {"case": "card", "time": "day", "top": 10, "per": "month", "remove_caught": True},
    "horizon": HORIZON | COSTS | {"by": "desk", "score": "new", "top": 200},
    "pooled horizon": HORIZON | {"censoring": "pooled", "cluster": "trader", "threshold": 0.1},
    "expected loss": {"value": "amount", "cost_per_alert": 2, "top": 200, "by": "desk"},
    "rules": COSTS | {"current": ["amount > 30", "old > 0.2"], "score": "new", "weight": "w"},
    "unverified rules": {"label": "recorded", "unlabeled": "negative", "score": "new"}
    | COSTS
    | {"current": "old > 0.1"},
    "gates": {"grade": "grade", "require": "auc.low >= 0.7", "fail_on": "critical"}
    | {"warn": "grades.*.jeffreys_p_value >= 0.3", "about": {"title": "A review"}},
    "classes": {"classes": True, "cluster": "trader", "threshold": 0.2},
    "classes by desk": {"classes": True, "by": "desk", "reference": "rows"},
}
# Sentences may be reworded. That there is one is recorded.
WORDS = {"message", "reason", "method", "version", "source"}
WORDS |= {"question", "headline", "detail", "text", "command"}


@cache
def simulated(earlier=False):
    rows, rng = dict(released.simulated()), np.random.default_rng(int(earlier))
    size = len(rows["event"])
    rows["site"] = np.array(list("abcdef"))[rows["trader"] % 6]
    is_blind = (rows["site"] == "c") | (rows["day"] > np.datetime64("2025-10-01"))
    rows["flawed"] = np.where(is_blind, rng.permutation(rows["new"]), rows["new"])
    rows["low_in_c"] = rows["new"] / np.where(rows["site"] == "c", 6, 1)
    rows["grade"] = np.digitize(rows["new"], [0.02, 0.05, 0.1, 0.25])
    rows["months"] = np.where(rows["event"], rng.exponential(6, size), rng.exponential(20, size))
    rows["card"] = rng.integers(1200, size=size)
    rows["kind"] = np.where(rows["event"], "fraud", np.where(rows["amount"] > 60, "big", "small"))
    for name, noise in (("old", 1.0), ("new", 0.6)):
        big = (1 - rows[name]) / (1 + (60 / rows["amount"] / rng.lognormal(0, noise, size)) ** 2)
        rows |= {f"{name}_fraud": rows[name], f"{name}_big": big}
        rows[f"{name}_small"] = 1 - rows[name] - big
    rows["number"] = np.arange(size) + 40 * earlier
    if earlier:
        rows = {name: each[:2500] for name, each in rows.items()} | {"old": rows["new"][:2500]}
    return released.portable(rows)


def evaluation(feature, *, earlier=False):
    options = dict(FEATURES[feature])
    if options.pop("reference", None):
        options["reference"] = simulated(earlier=True)
    if (previous := options.pop("previous", None)) and not earlier:
        options["previous"] = evaluation(feature, earlier=True).to_dict()
        if previous == "results":
            between = {"data": simulated(), "previous": options["previous"]}
            options["previous"] = scorecheck.evaluate("event", **options | between).to_dict()
    if options.pop("classes", False):
        scores = {e: {m: f"{m}_{e}" for m in ("old", "new")} for e in ("fraud", "big", "small")}
        return scorecheck.evaluate_classes("kind", scores, data=simulated(), **options)
    options = {"label": "event", "score": ["old", "new"]} | options
    return scorecheck.evaluate(data=simulated(earlier), **options)


@cache
def reported(feature):
    """Its summary and its result, shared by the tests, which must not change them."""
    found = evaluation(feature)
    return found._summary, found.to_dict()


def result(feature):
    return reported(feature)[1]


def digest(summary):
    """One number for each path, which moves if any value under it does, or changes its place."""
    values = defaultdict(list)
    in_key_order = json.loads(json.dumps(summary | {"options": None}, sort_keys=True))
    for path, value in released.leaves(in_key_order):
        parent, _, key = path.rpartition(".")
        if isinstance(value, str) and (key in WORDS or key.endswith("reason")):
            value = "some words"
        if not isinstance(value, int | float):
            value = zlib.crc32(str(value).encode()) / 2**32
        values[parent].append(math.asinh(value) * (1 + zlib.crc32(key.encode()) / 2**32))
    return {path: float(np.sqrt(np.arange(1, len(e) + 1)) @ e) for path, e in values.items()}


def recorded():
    return dict(map(json.loads, RECORD.read_text().splitlines()))


if __name__ == "__main__":
    found = {each: digest(result(each)) for each in FEATURES}
    rounded = ((name, {k: round(e, 7) for k, e in each.items()}) for name, each in found.items())
    RECORD.write_text("".join(json.dumps(each, separators=(",", ":")) + "\n" for each in rounded))

"""What a release offered, in a form small enough to keep.

Run this file with a release installed to record it: ``python released.py OUTPUT.json``.
"""

import inspect
import json
import sys
from collections import defaultdict
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path

import numpy as np

import scorecheck
from scorecheck import metrics
from scorecheck.cli.app import _app
from scorecheck.options import Options

COSTS = {"cost_fp": 1, "cost_fn": 12}
TIMED = {"time": "day", "every": "quarter"}
OPTION_SETS = {
    "default": {},
    "thresholds": {"threshold": [0.05, 0.2], "bands": 5, "binning": "equal-count", "clip": 0.01},
    "costs": COSTS | {"by": "desk"},
    "values": {"cost_per_alert": 2, "value": "amount", "top": 150, "weight": "w"},
    "limits": {"recall_at_least": 0.6, "fpr_at_most": 0.5, "count": "n", "method": "delong"},
    "guarantee": {"guarantee_recall": 0.5, "method": "bootstrap", "resamples": 50},
    "clusters": COSTS | {"cluster": "trader", "weight": "w", "by": "desk", "threshold": 0.1},
    "prevalence": COSTS | {"prevalence": 0.01, "proportion_method": "exact"},
    "periods": TIMED | {"top": 20, "per": "month", "cluster": "trader"},
    "split": COSTS | {"time": "day", "split": "2025-07-01"},
    "maturity": TIMED | {"as_of": "2026-01-10", "closed": "closed"},
    "unverified": {"label": "recorded", "unlabeled": "negative", "audit": "audit", "top": 300},
    "points": {"score": ["points"], "lower_is_positive": True, "round_digits": 2},
}

# Limits, tests and words may be corrected; these keys must exist, but are no point estimates.
NOT_POINTS = {
    *("low", "high", "se", "statistic", "z", "chance", "chance_low", "chance_high", "by_chance"),
    *("detectable", "required_recall", "findings", "group_differences", "version", "guarantee"),
}
# Entries that follow the released ones in their lists.
FURTHER = ("in_force", "advised", "queue")
# Objects whose keys are the user's names.
NAMED = ("scores", "periods", "groups", "groups.*")


def portable(rows):
    """The processor sets the last bit of ``exp``, which would move fingerprints and samples."""
    return {name: e.round(9) if e.dtype.kind == "f" else e for name, e in rows.items()}


@cache
def simulated():
    rng, size = np.random.default_rng(12), 4000
    trader = rng.integers(80, size=size)
    log_odds = rng.normal(-3.2, 1.3, size) + rng.normal(0, 0.4, 80)[trader]
    event = rng.random(size) < 1 / (1 + np.exp(-log_odds))
    old, new = (1 / (1 + np.exp(-log_odds - rng.normal(0, e, size))) for e in (1.0, 0.4))
    day = np.datetime64("2025-01-01") + rng.integers(365, size=size)
    closed = day + rng.geometric(1 / 15, size)
    audit = (old < 0.15) & (rng.random(size) < 0.1)
    rows = {
        "event": event,
        "recorded": np.where((old >= 0.15) | audit, event, np.nan),
        "audit": audit,
        "old": old,
        "new": new,
        "points": np.round(600 - 40 * log_odds).astype(np.int64),
        "w": np.where(event, 1.0, rng.choice([2.0, 5.0], size)),
        "n": rng.integers(1, 4, size),
        "trader": trader,
        "desk": trader % 3,
        "amount": rng.lognormal(3, 1, size),
        "day": day,
        "closed": np.where(closed > np.datetime64("2026-01-10"), np.datetime64("NaT"), closed),
    }
    return portable(rows)


def evaluation(options):
    options = {"label": "event", "score": ["old", "new"]} | options
    return scorecheck.evaluate(data=simulated(), **options)


@cache
def shared_evaluation(name):
    return evaluation(OPTION_SETS[name])


def leaves(node, path=""):
    """Each value of a result under its path, in which * stands for any name or position."""
    if isinstance(node, dict):
        named = any(f".{path}".endswith(f".{each}") for each in NAMED)
        for key, child in node.items():
            yield from leaves(child, f"{path}.{'*' if named else key}".lstrip("."))
    elif isinstance(node, list):
        for child in node:
            if isinstance(child, dict) and child.get("rule") in FURTHER:
                continue
            yield from leaves(child, f"{path}.*")
    else:
        yield path, node


def digest(result):
    """For each path, the sum of its point estimates, weighted by position; None if it has none."""
    numbers = defaultdict(list)
    for path, value in leaves(result):
        keys = path.split(".")
        is_point = not (NOT_POINTS.intersection(keys) or "p_value" in keys[-1])
        numbers[path] += [value] if is_point and type(value) in (int, float) else []
    return {
        path: float(f"{np.sqrt(np.arange(1, len(each) + 1)) @ each:.11g}") if each else None
        for path, each in numbers.items()
    }


def parameters(function):
    """Each parameter as it would be written, with * if it must be named and ** for the rest."""
    marks = {inspect.Parameter.KEYWORD_ONLY: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return [
        marks.get(each.kind, "") + each.name + f"={each.default!r}" * (each.default != each.empty)
        for each in inspect.signature(function).parameters.values()
    ]


def signatures():
    owners = {"scorecheck": scorecheck, "metrics": metrics}
    found = {f"{key}.{n}": getattr(each, n) for key, each in owners.items() for n in each.__all__}
    for owner in (scorecheck.Evaluation, scorecheck.Calibrator):
        public = (each for each in inspect.getmembers(owner) if each[0][0] != "_")
        found |= {f"{owner.__name__}.{name}": member for name, member in public}
    # Users are handed these, and never call them.
    handed = (scorecheck.Evaluation, scorecheck.Calibrator, scorecheck.InputError)
    handed += (scorecheck.ClassEvaluations,)
    return {
        name: parameters(each) if callable(each) and each not in handed else []
        for name, each in found.items()
    }


def flags():
    app = _app()
    return {
        command: sorted(
            name
            for argument in app[command].assemble_argument_collection(parse_docstring=False)
            for name in argument.names
            if name.startswith("-")
        )
        for command in ("report", "demo", "recalibrate", "apply", "plan", "worklist")
    }


def attributes():
    """The fields of each kind of object that a method returns, and the columns of each frame."""
    e = evaluation(OPTION_SETS["split"] | TIMED | {"top": 99, "value": "amount"})
    frames = ("roc_curve", "precision_recall_curve", "gain_curve", "roc_band", "bands", "periods")
    frames += ("score_distribution", "reliability_curve", "threshold_table", "net_benefit", "drift")
    objects = ("pairs", "choose_threshold", "at_budget", "out_of_time", "recalibrate")
    results = {name: getattr(e, name)(score="new") for name in frames + objects} | {
        "at_threshold": e.at_threshold(0.1, score="new"),
        "compare": e.compare("new", "old"),
        "compare_at_budget": e.compare_at_budget("new", "old"),
        "missed_events": evaluation(OPTION_SETS["unverified"]).missed_events(),
        "plan": scorecheck.plan(auc=0.8, prevalence=0.01, width=0.1)["width"],
    }
    return {name: sorted(_names(each)) for name, each in results.items()}


def _names(result):
    if not is_dataclass(result) or isinstance(result, scorecheck.Estimate):
        return list(getattr(result, "columns", []))
    inner = {each.name: _names(getattr(result, each.name)) for each in fields(result)}
    return [*inner, *(f"{name}.{each}" for name, names in inner.items() for each in names)]


def defaults():
    return {each.name: repr(each.default) for each in fields(Options)}


def record():
    paths = defaultdict(dict)
    for position, options in enumerate(OPTION_SETS.values()):
        for path, value in digest(evaluation(options).to_dict()).items():
            paths[path][position] = value
    parts = {"signatures": signatures(), "flags": flags(), "attributes": attributes()}
    return parts | {"options": defaults(), "json": paths}


if __name__ == "__main__":
    # One line for each name, so that the record can be read and searched.
    sections = [
        f'"{section}": {{\n'
        + ",\n".join(
            f"{json.dumps(name)}:{json.dumps(value, separators=(',', ':'))}"
            for name, value in entries.items()
        )
        for section, entries in record().items()
    ]
    Path(sys.argv[1]).write_text("{" + "\n},\n".join(sections) + "\n}}\n")

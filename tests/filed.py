"""Small simulated reviews with limits, a cover and awkward names, for the tests of documents."""

from functools import cache

import numpy as np

import scorecheck

NAMES = [
    '=HYPERLINK("http://example.org")',
    "<r><b>bold</b></r>",
    "@team #12 www.example.org :tada: $x$",
    "a|b\\|`c` **d** _e_ [f](g) &amp; ~~h~~",
    "bell\x07\tline\u202e",
]
LIMITS = {"require": ["auc >= 0.6", "grades.*.jeffreys_p_value >= 0.01"], "warn": "events > 900"}


@cache
def loans():
    """Grade C has three times the defaults that its probability says."""
    sizes, defaults = (400, 300, 200), (4, 12, 36)
    return {
        "default": np.concatenate([np.arange(n) < k for n, k in zip(sizes, defaults, strict=True)]),
        "pd": np.repeat([0.01, 0.03, 0.06], sizes),
        "grade": np.repeat(["A", "B.1 *", "C"], sizes),
        "day": np.datetime64("2025-01-05T09:30") + np.arange(900) % 50 * np.timedelta64(1, "D"),
        "desk": np.resize(NAMES, 900),
    }


def review(**options):
    return scorecheck.evaluate("default", "pd", data=loans(), **options)


@cache
def failed():
    about = {"title": f"PD review {NAMES[2]}", "owner": "Credit Risk", "date": "1 May 2025"}
    about |= {f"odd {i}": each for i, each in enumerate(NAMES)}
    return review(grade="grade", time="day", by="desk", threshold=0.05, about=about, **LIMITS)


@cache
def of_classes():
    rng = np.random.default_rng(0)
    kind = rng.choice(NAMES[:3], 150)
    scores = {name: (kind == name) + rng.normal(size=150) for name in NAMES[:3]}
    return scorecheck.evaluate_classes(kind, scores, require="macro.auc > 0.6", warn="auc > 0.99")

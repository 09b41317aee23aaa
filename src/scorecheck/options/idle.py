"""Options that can change nothing in a report, though a later call in Python may use them."""

from collections.abc import Mapping
from typing import Any

from scorecheck.options import OPTIONS
from scorecheck.options.checks import as_tuple


def idle_options(flags: Mapping[str, Any], summary: Any = None) -> dict[str, str]:
    """Each such flag, and what it needs. Only the ``summary`` shows what the scores are."""
    classes = [each.rpartition("=")[0] for each in as_tuple(flags.get("class"))]
    given = {name for name, value in flags.items() if as_tuple(value)}
    facts = {
        "several_scores": len(as_tuple(flags.get("score"))) > 1 or len(set(classes)) < len(classes),
        "cases_in_time": {"case", "time"} <= given,
        "migration": "reference" in given and not given.isdisjoint(("grade", "grade_order")),
        "dropped_rows": flags.get("missing") == "drop",
        "probabilities": summary is None or _has_probabilities(summary),
    }
    there = given | {name for name, holds in facts.items() if holds}
    return {
        name: each.idle.needs
        for name, each in OPTIONS.items()
        if each.idle and name in given and there.isdisjoint(each.idle.unless.split())
    }


def _has_probabilities(summary: Any) -> bool:
    reports = summary.classes.values() if "classes" in summary else [summary]
    return any(not each.not_probability for report in reports for each in report.scores.values())

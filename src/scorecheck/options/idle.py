"""Options that can change nothing in a report, though a later call in Python may use them."""

from collections.abc import Mapping
from typing import Any

from scorecheck.options.checks import as_tuple

_OF_PROBABILITIES = ("bands", "binning", "tolerance", "tolerate", "clip", "decision_range")


def idle_options(
    flags: Mapping[str, Any], summary: Mapping[str, Any] | None = None
) -> dict[str, str]:
    """Each such flag, and what it needs. Only the ``summary`` shows what the scores are."""

    def has(*names: str) -> bool:
        return any(as_tuple(flags.get(name)) for name in names)

    classes = [each.rpartition("=")[0] for each in as_tuple(flags.get("class"))]
    is_compared = len(as_tuple(flags.get("score"))) > 1 or len(set(classes)) < len(classes)
    needs = {}
    if not has("errors"):
        needs["id"] = "--errors FILE: the ids go only there"
    if not (is_compared or has("by", "cut", "reference", "previous")):
        needs["margin"] = "something to compare: a second --score, --by, --reference or --previous"
    if not (
        has("top", "cost_fp", "cost_per_alert", "grade", "grade_order", "zones", "errors")
        or (has("case") and has("time"))
        or flags.get("missing") == "drop"
    ):
        needs["value"] = "--cost-per-alert, --top, --grade, --zones or --errors, to be counted"
    if not has("by", "cut", "slices", "time", "grade", "grade_order", "fold"):
        needs["max_groups"] = "groups, such as those of --by"
    if summary is not None and not _has_probabilities(summary):
        for name in _OF_PROBABILITIES:
            needs[name] = "a score that is a probability; --scale declares percents or log-odds"
        if has("by", "cut", "slices"):  # it also says how far groups may differ
            del needs["tolerance"]
    return {name: need for name, need in needs.items() if has(name)}


def _has_probabilities(summary: Mapping[str, Any]) -> bool:
    reports = summary["classes"].values() if "classes" in summary else [summary]
    return any(not e["not_probability"] for report in reports for e in report["scores"].values())

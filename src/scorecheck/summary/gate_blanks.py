"""Blanks for the figures that a report could not give, so that a gate on one fails."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from scorecheck.core.long_table import Path, keys_in
from scorecheck.core.plain import plain
from scorecheck.questions.calibration.shape import Calibration
from scorecheck.questions.groups.shape import GroupAlerts


def completed(path: Path, held: Mapping[str, Any], keys: Sequence[str]) -> Mapping[str, Any]:
    """These keys, with nulls for what was asked for and could not be had, which is not the same as
    mistyped."""
    found = {key: each for key in keys if (each := held.get(key, held)) is not held}
    kind = path[-1].kind if path else None
    if kind == "score" and "choice" in held:
        return _completed_score(found, held)
    is_change = kind == "measure" and keys_in(path)[-1] == "changes"
    if is_change and "verdict" in found and plain(held["difference"])["value"] is None:
        return found | {"verdict": None}  # so that it fails even "!= worse"
    if "gaps" in held and "data" in held and (horizon := held["data"]["horizon"]):
        groups = {column: dict(each) for column, each in held["groups"].items()}
        gaps = list(held["gaps"])
        for each in horizon.get("unreached", ()):
            if (column := each["column"]) in groups:
                groups[column][each["part"]] = None
                theirs = [gap for gap in plain(held["gaps"]) if gap["column"] == column]
                gaps += [_blank(gap) | {"group": each["part"]} for gap in theirs]
        return found | {"groups": groups, "gaps": gaps}
    return found


def _completed_score(found: dict[str, Any], held: Mapping[str, Any]) -> dict[str, Any]:
    if found.get("calibration", True) is None:
        found["calibration"] = dict.fromkeys(each.name for each in fields(Calibration))
    if not found.get("alerts", True):
        found["alerts"] = [dict.fromkeys(each.name for each in fields(GroupAlerts))]
    listed = found.get("thresholds")
    if listed and (rule := held["choice"]["rule"]) not in (
        "youden",
        *(each["rule"] for each in listed),
    ):
        # No threshold meets the target, and Youden's must not stand in for one.
        found["thresholds"] = [*listed, dict.fromkeys(listed[-1].keys()) | {"rule": rule}]
    return found


def _blank(gap: Mapping[str, Any]) -> dict[str, Any]:
    kept = ("column", "score", "rule", "threshold", "measure")
    return {key: each if key in kept else None for key, each in gap.items()}

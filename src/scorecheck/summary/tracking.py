"""The summary as flat names and finite numbers, for an experiment tracker."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import Any

from scorecheck.errors import InputError
from scorecheck.report.finding import SEVERITIES

_Named = Iterator[tuple[str, float]]

# MLflow keeps a name of up to 250 characters, and may use it for a file on any system.
_LONGEST_PART = 48
_UNSAFE = re.compile(r"[^\w .-]|^[ .]|[ .]$|(?<=\.)\.")
_OF_DATA = ("rows", "events", "event_rate")
_OF_GROUPS = ("auc", "average_precision", "observed_over_expected")
_NO_FIGURES = {"max_fpr", "tolerance", "statistic", "short_threshold", "near_best"}


def flat_metrics(summary: Any) -> dict[str, float]:
    return _with_findings(_figures(summary), summary)


def flat_class_metrics(summary: Any) -> dict[str, float]:
    found = [*_numbers("data", {key: summary["data"][key] for key in ("rows", "dropped")})]
    for model, result in summary["models"].items():
        name = f"macro.{_safe(model)}" if len(summary["models"]) > 1 else "macro"
        found += _numbers(name, result["macro"])
    for each in summary["comparisons"]:
        if each["class"] is None:
            kept = {"difference": each["difference"], "p_value": each["p_value"]}
            found += _numbers(f"macro.{_safe(each['score'])}.comparison.{each['measure']}", kept)
    for name, own in summary["classes"].items():
        found += [(f"classes.{_safe(name)}.{key}", value) for key, value in _figures(own)]
    return _with_findings(found, summary)


def _figures(whole: Any) -> list[tuple[str, float]]:
    found = [*_numbers("data", {key: whole["data"][key] for key in (*_OF_DATA, "dropped")})]
    for score, result in whole["scores"].items():
        found += _of_score(_safe(score), result)
    for each in whole["comparisons"]:
        kept = {key: each[key] for key in ("difference", "p_value")}
        found += _numbers(f"{_safe(each['score'])}.comparison.{each['measure']}", kept)
    for column, groups in whole["groups"].items():
        for name, group in groups.items():
            found += _of_group(f"groups.{_safe(column)}.{_safe(name)}", group)
    return found


def _with_findings(found: list[tuple[str, float]], summary: Any) -> dict[str, float]:
    raised = Counter[str](each["severity"] for each in summary["findings"] if not each["waived"])
    found += [(f"findings.{each}", float(raised[each])) for each in SEVERITIES]
    if len(metrics := dict(found)) < len(found):
        ((name, _),) = Counter(name for name, _ in found).most_common(1)
        raise InputError(f"Two figures would both be named {name!r}. Rename a score or a group.")
    return metrics


def _of_score(name: str, result: Mapping[str, Any]) -> _Named:
    yield from _numbers(name, result["ranking"] | (result["calibration"] or {}))
    yield from _numbers(f"{name}.choice.costs", result["choice"]["costs"])
    yield from _numbers(f"{name}.budget", result["budget"])
    seen: Counter[str] = Counter()
    for at in result["thresholds"]:
        # By its rule, since a threshold itself differs from run to run.
        seen[rule := at["rule"]] += 1
        yield from _numbers(f"{name}.{rule}" + f"_{seen[rule]}" * (seen[rule] > 1), at)


def _of_group(name: str, group: Mapping[str, Any]) -> _Named:
    yield from _numbers(f"{name}.data", {key: group["data"][key] for key in _OF_DATA})
    for score, result in group["scores"].items():
        figures = result["ranking"] | (result["calibration"] or {})
        yield from _numbers(f"{name}.{_safe(score)}", {key: figures.get(key) for key in _OF_GROUPS})


def _numbers(name: str, node: object) -> _Named:
    """The summary holds what is not finite as null or text, so that is passed over."""
    if isinstance(node, int | float) and not isinstance(node, bool):
        yield name, float(node)
    elif isinstance(node, Mapping) and node.keys() >= {"value", "low", "high"}:
        for key, suffix in (("value", ""), ("low", ".low"), ("high", ".high")):
            yield from _numbers(name + suffix, node[key])
    elif isinstance(node, Mapping):
        for key, each in node.items():
            if key not in _NO_FIGURES:
                yield from _numbers(f"{name}.{key}", each)


def _safe(name: str) -> str:
    """A name that had to change ends in its checksum, so that it stays apart from all others."""
    if name and len(name) <= _LONGEST_PART and not _UNSAFE.search(name):
        return name
    checksum = blake2b(name.encode(errors="surrogatepass"), digest_size=3).hexdigest()
    return f"{_UNSAFE.sub('_', name)[: _LONGEST_PART - 7]}-{checksum}"

"""The summary as flat names and finite numbers, for an experiment tracker."""

import re
from collections import Counter
from functools import cache
from hashlib import blake2b
from typing import Any

from scorecheck.core.long_table import Path, figures, keys_in
from scorecheck.errors import InputError
from scorecheck.report.finding import SEVERITIES

# MLflow keeps a name of up to 250 characters, and may use it for a file on any system.
_LONGEST_PART = 48
_UNSAFE = re.compile(r"[^\w .-]|^[ .]|[ .]$|(?<=\.)\.")
# The keys that lead to what is tracked, of a report or of one of its classes.
_TRACKED = [
    *(("data", key) for key in ("rows", "events", "event_rate", "dropped")),
    *(("scores", key) for key in ("ranking", "calibration", "budget", "thresholds")),
    ("scores", "choice", "costs"),
    *(("models", key) for key in ("macro", "micro", "weighted")),
    *(("comparisons", key) for key in ("difference", "p_value")),
    *(("groups", "data", key) for key in ("rows", "events", "event_rate")),
    *(("groups", "scores", "ranking", key) for key in ("auc", "average_precision")),
    ("groups", "scores", "calibration", "observed_over_expected"),
]
OF_PARTS = [each for each in _TRACKED if each[0] == "groups"]
_NO_FIGURES = {"max_fpr", "tolerance", "statistic", "short_threshold", "near_best"}
_UNSAID = {"scores", "models", "ranking", "calibration", "thresholds", "comparisons"}


def flat_metrics(summary: Any) -> dict[str, float]:
    """What is not finite is null or text in the long table, and so is passed over."""
    has_models = "models" in summary and len(list(summary["models"])) > 1
    found = [
        (_name(figure.path, has_models) + ending, float(value))
        for figure in figures(summary, _is_tracked)
        for key, ending in (("value", ""), ("low", ".low"), ("high", ".high"))
        if type(value := figure.fields.get(key)) in (int, float) and value is not None
    ]
    raised = Counter[str](each["severity"] for each in summary["findings"] if not each["waived"])
    found += [(f"findings.{each}", float(raised[each])) for each in SEVERITIES]
    if len(metrics := dict(found)) < len(found):
        ((name, _),) = Counter(name for name, _ in found).most_common(1)
        raise InputError(f"Two figures would both be named {name!r}. Rename a score or a group.")
    return metrics


def _is_tracked(path: Path) -> bool:
    (name, kind), keys = path[-1], keys_in(path)
    if kind in ("row", "item"):
        return kind == "row" and keys[-1] in ("thresholds", "comparisons")
    if kind == "class" and keys == ("comparisons",):
        return name == "macro"
    return kind != "key" or _leads_on(keys[1:] if keys[0] == "classes" else keys)


@cache
def _leads_on(keys: tuple[str, ...]) -> bool:
    fits = any(keys[: len(each)] == each[: len(keys)] for each in _TRACKED)
    return fits and _NO_FIGURES.isdisjoint(keys)


def _name(path: Path, has_models: bool) -> str:
    """A threshold goes by its rule, since it differs from run to run."""
    words, row = [], ""
    for name, kind in path:
        if kind == "row":
            row = name
        elif kind == "measure":
            words += ["comparison", name]
        elif kind == "rule":  # the given thresholds come first
            words.append(f"given_{row}" if name == "given" and row != "1" else name)
        elif kind != "threshold" and not (kind == "key" and name in _UNSAID):
            words.append(name if kind == "key" else _safe(name))
    if path[0].name == "models":
        words[:2] = [words[1], words[0]] if has_models else [words[1]]
    return ".".join(words)


def _safe(name: str) -> str:
    """A name that had to change ends in its checksum, so that it stays apart from all others."""
    if name and len(name) <= _LONGEST_PART and not _UNSAFE.search(name):
        return name
    checksum = blake2b(name.encode(errors="surrogatepass"), digest_size=3).hexdigest()
    return f"{_UNSAFE.sub('_', name)[: _LONGEST_PART - 7]}-{checksum}"

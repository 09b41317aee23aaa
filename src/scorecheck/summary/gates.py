"""Conditions that a report must meet. They are parsed, never run as code."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from scorecheck.core.long_table import Path, Step, names_in
from scorecheck.errors import GateFailed, InputError
from scorecheck.summary.gate_names import HEADINGS, SPELLED, UNSPOKEN, values_of

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}
_FORM = re.compile(r"(?P<name>.*[^<>=!])(?P<operator>[<>=!]=|[<>])(?P<bound>[^<>=]+)")
_VERDICTS = (
    *("calibrated", "miscalibrated", "better", "worse", "equivalent", "cannot_tell"),
    *("held", "failed", "fell", "rose", "moved", "no_change_found", "green", "amber", "red"),
)


@dataclass(frozen=True)
class Outcome:
    """One figure that a gate tested. ``name`` is its full name, which a gate may use, and ``words``
    says whose it is to a reader. A value of None is undefined, and never holds."""

    name: str
    value: float | str | None
    holds: bool
    words: str


@dataclass(frozen=True)
class Gate:
    text: str
    name: str
    operator: str
    bound: float | str

    def results(self, summary: Any) -> list[Outcome]:
        """Of a typed summary, or of its JSON."""
        try:
            found = values_of(summary, self.name).items()
        except InputError as error:
            raise InputError(f"--require {self.text!r}: {error}") from None
        return [
            Outcome(_full_name(path), value, value is not None and self._holds(value), _words(path))
            for path, value in found
        ]

    def failures(self, summary: Any) -> list[str]:
        return [
            f"{self.text}: {each.words} is {'undefined' if each.value is None else each.value}"
            for each in self.results(summary)
            if not each.holds
        ]

    def _holds(self, value: object) -> bool:
        value = float(str(value)) if value in ("inf", "-inf") else value
        if not isinstance(value, str if isinstance(self.bound, str) else int | float):
            kind = "a verdict" if isinstance(self.bound, str) else "a number"
            raise InputError(f"--require {self.text!r}: {self.name} is not {kind}.")
        return _OPERATORS[self.operator](value, self.bound)


def parse_gate(text: str) -> Gate:
    found = _FORM.fullmatch(text.strip())
    if found:
        bound = found["bound"].strip().strip("'\"")
        bound = {"true": "1", "false": "0"}.get(bound.lower(), bound)
        if bound in _VERDICTS and found["operator"] in ("==", "!="):
            return Gate(text, found["name"].strip(), found["operator"], bound)
        if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", bound):
            return Gate(text, found["name"].strip(), found["operator"], float(bound))
    raise InputError(
        f"--require {text!r} is not a name, a comparison and a number or verdict, such as "
        '"auc.low >= 0.75" or "verdict == calibrated".'
    )


def require(summary: Any, conditions: Sequence[str]) -> None:
    if not conditions or not all(isinstance(each, str) for each in conditions):
        raise InputError('Give each condition as text, such as require("auc.low >= 0.7").')
    gates = list(map(parse_gate, conditions))
    if failures := [each for gate in gates for each in gate.failures(summary)]:
        raise GateFailed(*failures)


def severe_findings(summary: Any, least: str) -> list[str]:
    severities = ("warning", "critical") if least == "warning" else ("critical",)
    return [
        f"--fail-on {least}: {each['code']}"
        + (f" ({each['score']})" if each["score"] else "")
        + (f" in {each['class']}" if "class" in each else "")
        for each in summary["findings"]
        if each["severity"] in severities and not each["waived"]
    ]


def _full_name(path: Path) -> str:
    return ".".join(name for name, kind in path if kind != "row")


def _words(path: Path) -> str:
    """Such as "in spam, desk rates: recall.low of new at the given threshold 0.5"."""
    names = names_in(path)
    apart = {"row", "score", "rule"} | ({"threshold"} if "rule" in names else set())
    before = after = ""
    if path[0] == Step("classes"):
        before, path = f"in {path[1].name}, ", path[2:]
    if "group" in names:
        before += f"{names['column']} {names['group']}: "
        apart |= {"column", "group"}
    if "score" in names:
        after = f" of {names['score']}"
    if "rule" in names:
        after += f" at the {names['rule']} threshold {names.get('threshold', '')}".rstrip()
    silent = map(Step, (*HEADINGS, *UNSPOKEN, "groups"))
    left_out = set(silent) - ({path[-1]} - {Step("value")})
    said = (each for each in path if each.kind not in apart and each not in left_out)
    figure = ".".join(SPELLED.get(name, name) if kind == "key" else name for name, kind in said)
    return before + (figure or "every figure") + after

"""Conditions that a report must meet, tested on its figures."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from scorecheck.core.gate import CheckedGate, Level, Outcome
from scorecheck.core.long_table import Path, Step, names_in
from scorecheck.errors import GateFailed, InputError
from scorecheck.options.filing import read_condition
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.questions.shape import Summary
from scorecheck.summary.gate_names import HEADINGS, SPELLED, UNSPOKEN, values_of
from scorecheck.summary.lights import relit

Whole = TypeVar("Whole", Summary, ClassSummary)

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}


@dataclass(frozen=True)
class Gate:
    text: str
    level: Level
    name: str
    operator: str
    bound: float | str

    def results(self, summary: Any) -> list[Outcome]:
        """Of a typed summary, or of its JSON."""
        try:
            found = values_of(summary, self.name).items()
        except InputError as error:
            raise InputError(f"--{self.level} {self.text!r}: {error}") from None
        return [
            Outcome(_full_name(path), e, e is not None and self._holds(e), _words(path), path)
            for path, e in found
        ]

    def checked(self, summary: Any) -> CheckedGate:
        results = self.results(summary)
        holds = all(each.holds for each in results)
        return CheckedGate(self.text, self.level, holds, results, self.bound)

    def failures(self, summary: Any) -> list[str]:
        return self.checked(summary).failures

    def _holds(self, value: object) -> bool:
        value = float(str(value)) if value in ("inf", "-inf") else value
        if not isinstance(value, str if isinstance(self.bound, str) else int | float):
            kind = "a verdict" if isinstance(self.bound, str) else "a number"
            raise InputError(f"--{self.level} {self.text!r}: {self.name} is not {kind}.")
        return _OPERATORS[self.operator](value, self.bound)


def parse_gate(text: str, level: Level = "require") -> Gate:
    return Gate(text, level, *read_condition(level, text))


def require(summary: Any, conditions: Sequence[str]) -> None:
    if not conditions or not all(isinstance(each, str) for each in conditions):
        raise InputError('Give each condition as text, such as require("auc.low >= 0.7").')
    gates = list(map(parse_gate, conditions))
    if failures := [each for gate in gates for each in gate.failures(summary)]:
        raise GateFailed(*failures)


def with_gates(summary: Whole) -> Whole:
    """With the outcome of its options' limits. Those on grades set the lights, so a gate on the
    lights themselves is tested after them."""
    options = summary.options
    gates = [parse_gate(each) for each in options.require]
    gates += [parse_gate(each, "warn") for each in options.warn]
    if not (gates or options.fail_on):
        return summary
    first: dict[Gate, CheckedGate] = {
        e: e.checked(summary) for e in gates if e.name.rpartition(".")[2] != "light"
    }
    if isinstance(summary, ClassSummary):
        classes = {name: relit(e, [*first.values()], name) for name, e in summary.classes.items()}
        summary = replace(summary, classes=classes)
    else:
        summary = relit(summary, [*first.values()])
    checked = [first[each] if each in first else each.checked(summary) for each in gates]
    if options.fail_on:
        checked.insert(len(options.require), _on_findings(summary, options.fail_on))
    passed = all(each.holds for each in checked if each.level == "require")
    return replace(summary, gates=checked, passed=passed)


def _on_findings(summary: Any, least: str) -> CheckedGate:
    severities = ("warning", "critical") if least == "warning" else ("critical",)
    results = []
    for each in summary["findings"]:
        if each["severity"] in severities and not each["waived"]:
            name = each["code"] + (f" ({each['score']})" if each["score"] else "")
            name += f" in {each['class']}" if "class" in each else ""
            results.append(Outcome(name, each["severity"], False, each["message"]))
    return CheckedGate(f"--fail-on {least}", "require", not results, results)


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

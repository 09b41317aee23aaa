"""The user's limits in words: whether the review passed, and each condition's value and light."""

from collections.abc import Sequence
from dataclasses import dataclass

from scorecheck.core.gate import CheckedGate, Outcome
from scorecheck.core.long_table import Step, names_in
from scorecheck.core.wording import UNDEFINED, apart, count, number, plural, with_commas
from scorecheck.report.document import Section, Table, Toned
from scorecheck.report.text import shortened

_MOST_NAMED = 3
_LONGEST_NAME = 80
_MOST_ROWS = 200
# The kinds whose names say little alone.
_SAID = ("class", "grade", "fold", "repeat", "threshold", "number")
_GRAVE = {"warning": "No warning or critical finding", "critical": "No critical finding"}
_LIGHTS = "Red fails the review. Amber is a warning, and fails nothing."
_UNDEFINED = "A figure that is undefined meets no limit."


@dataclass(frozen=True)
class Limits:
    """For the first screen: the ``verdict`` is a sentence, and the table has each condition."""

    verdict: Toned
    table: Table


def limits(gates: Sequence[CheckedGate], fail_on: str | None) -> Limits | None:
    if not gates:
        return None
    rows = [
        (_condition(gate, fail_on), _kind(gate), _values(gate), _light(gate, gate.holds))
        for gate in gates
    ]
    notes = [_LIGHTS] if not all(gate.holds for gate in gates) else []
    if any(each.value is None for gate in gates for each in gate.results):
        notes.append(_UNDEFINED)
    table = Table(
        "Limits",
        ("Condition", "Kind", "Value", "Light"),
        rows,
        " ".join(notes),
        text_columns=4,
        urgency=[gate.holds for gate in gates],
        urgent="those that are not met, or else the first",
    )
    return Limits(_verdict(gates), table)


def in_full(gates: Sequence[CheckedGate]) -> Section | None:
    """Each figure of the conditions that cover more than the first screen can name."""
    tables = [
        Table(
            f"{_kind(gate)}: {gate.condition}",
            ("Of", "Value", "Light"),
            [
                (whose, _value(gate, each), _light(gate, each.holds))
                for whose, each in zip(_whose(gate.results), gate.results, strict=True)
            ],
            urgency=[each.holds for each in gate.results],
            urgent="those that do not meet the limit, or else the first",
            detail=True,
            qualified=True,
        ).cut(_MOST_ROWS)
        for gate in gates
        if gate.bound is not None and len(gate.results) > _MOST_NAMED
    ]
    return Section("Limits in full", tables, asked=False) if tables else None


def _verdict(gates: Sequence[CheckedGate]) -> Toned:
    def unmet(level: str, noun: str) -> str:
        own = [gate.holds for gate in gates if gate.level == level]
        if not (failed := own.count(False)):
            return ""
        if len(own) == 1:
            return f"its {noun} is not met"
        if failed == len(own):
            return f"{'neither' if failed == 2 else 'none'} of its {failed} {noun}s is met"
        return f"{failed} of {plural(len(own), noun)} {'is' if failed == 1 else 'are'} not met"

    red, amber = unmet("require", "required limit"), unmet("warn", "warning limit")
    if red:
        return Toned(f"The review failed: {red}{f', and {amber}' if amber else ''}.", "bad")
    if amber:
        return Toned(f"The review passed, but {amber}.", "doubtful")
    met = "its limit is met" if len(gates) == 1 else f"all {len(gates)} limits are met"
    return Toned(f"The review passed: {'both limits are met' if len(gates) == 2 else met}.", "good")


def _condition(gate: CheckedGate, fail_on: str | None) -> str:
    return _GRAVE[fail_on] if fail_on and gate.bound is None else gate.condition


def _kind(gate: CheckedGate) -> str:
    return "Required" if gate.level == "require" else "Warning"


def _light(gate: CheckedGate, holds: bool) -> Toned:
    if holds:
        return Toned("green", "good")
    return Toned("red", "bad") if gate.level == "require" else Toned("amber", "doubtful")


def _values(gate: CheckedGate) -> str:
    results = gate.results
    if not results:
        return "none found"
    if gate.bound is None:
        return plural(len(results), "finding")
    if len(results) == 1:
        return _value(gate, results[0])
    named = [
        (each, f"{shortened(whose, _LONGEST_NAME)}: {_value(gate, each)}")
        for whose, each in zip(_whose(results), results, strict=True)
    ]
    failed = [words for each, words in named if not each.holds]
    if len(results) <= _MOST_NAMED:
        return "; ".join(
            e if each.holds or len(failed) == len(named) else f"{e} (not met)" for each, e in named
        )
    if failed:
        more = [f"{len(failed) - _MOST_NAMED:,} more"] if len(failed) > _MOST_NAMED else []
        listed = "; ".join([*failed[:_MOST_NAMED], *more])
        return f"not met by {len(failed):,} of {len(named):,} ({listed})"
    if isinstance(bound := gate.bound, str):
        found = dict.fromkeys(_value(gate, each) for each in results)
        return f"met by all {len(named):,} ({with_commas(list(found))})"
    _, nearest = min(named, key=lambda pair: abs(float(pair[0].value or 0) - bound))
    return f"met by all {len(named):,} (nearest is {nearest})"


def _value(gate: CheckedGate, outcome: Outcome) -> str:
    """With the digits that it takes to see on which side of the bound it lies."""
    if (value := outcome.value) is None:
        return UNDEFINED
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(gate.bound, float):
        return str(value).replace("_", " ")
    if (value := float(value)).is_integer():
        return count(value)
    written, bound = apart(value, gate.bound, number)
    return repr(value) if written == bound else written


def _whose(results: Sequence[Outcome]) -> list[str]:
    """What tells a gate's figures apart, such as "grade BB of new"."""
    paths = [[e for e in each.path if e.kind not in ("key", "row")] for each in results]
    shared = set(paths[0]).intersection(*paths)
    whose = [names_in(each.path) for each in results]
    pairs = {(each.get("class"), each.get("score")) for each in whose}
    has_several_scores = len(pairs) > len({each.get("class") for each in whose})  # in one class

    def named(path: list[Step]) -> str:
        own = [each for each in path if each not in shared]
        parts = [f"{kind} {e}" if kind in _SAID else e for e, kind in own if kind != "score"]
        scores = [name for name, kind in own if kind == "score" and has_several_scores]
        return " of ".join(filter(None, [", ".join(parts), *scores]))

    names = list(map(named, paths))
    is_clear = all(names) and len(set(names)) == len(names)
    return names if is_clear else [each.words for each in results]

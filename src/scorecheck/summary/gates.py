"""Conditions that a report must meet. They are parsed, never run as code."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from scorecheck.core.values import name_of
from scorecheck.errors import GateFailed, InputError, suggest
from scorecheck.questions.groups.shape import Rate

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
    *("held", "failed", "fell", "rose", "moved", "no_change_found"),
)
# What a score that is not a probability lacks: undefined, which is not the same as mistyped.
_NO_CALIBRATION = dict.fromkeys(
    (
        "expected",
        "observed",
        "observed_over_expected",
        "brier",
        "scaled_brier",
        "log_loss",
        "intercept",
        "slope",
        "decomposition",
        "verdict",
    )
)
_UNKNOWN = object()
# The keys by which a gate may pick the entries of a list, in this order.
_NAMED_BY = dict.fromkeys(("gaps", "pooled"), ("column", "group", "score", "rule", "measure"))


@dataclass(frozen=True)
class Gate:
    text: str
    name: str
    operator: str
    bound: float | str

    def failures(self, summary: Any) -> list[str]:
        values, advice = (
            (_in_classes, _class_advice) if "classes" in summary else (_values, _advice)
        )
        found = list(values(summary, self.name))
        if not found:
            raise InputError(f"--require {self.text!r}: {advice(summary, self.name)}")
        return [
            f"{self.text}: {whose} is {'undefined' if value is None else value}"
            for whose, value in found
            if value is None or not self._holds(value)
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


def _in_classes(summary: Any, name: str) -> Iterator[tuple[str, object]]:
    """A name under ``macro``, in one class, or else in every class."""
    kind, _, rest = name.partition(".")
    if kind == "macro":
        for model, result in summary["models"].items():
            means = (
                e for e in summary["comparisons"] if e["class"] is None and e["score"] == model
            )
            names = result["macro"] | {"comparison": {each["measure"]: each for each in means}}
            for key in _after(rest, [model], optional=True):
                if (value := _follow(names, key)) is not _UNKNOWN:
                    yield f"macro.{key}" + f" of {model}" * (len(summary["models"]) > 1), value
        return
    asked = {
        own: _after(rest, [own], optional=False) if kind == "classes" else [name]
        for own in summary["classes"]
    }
    found = {
        own: [each for key in keys for each in _values(summary["classes"][own], key)]
        for own, keys in asked.items()
        if keys
    }
    for own, values in found.items() if any(found.values()) else ():
        # A class that lacks what another has must fail, not slip through unchecked.
        for whose, value in values or [(asked[own][0], None)]:
            yield f"in {own}, {whose}", value


def _class_advice(summary: Any, name: str) -> str:
    kind, _, rest = name.partition(".")
    if kind == "macro":
        known = ["macro.auc.low", "macro.average_precision.low", "macro.comparison.auc.verdict"]
        return f"the report has no {name!r}. {suggest(name, known[: 1 + len(summary['models'])])}"
    for own, result in summary["classes"].items():
        for key in _after(rest, [own], optional=False) if kind == "classes" else [name]:
            return _advice(result, key)
    return f"it names no class. {suggest(rest.partition('.')[0], summary['classes'])}"


def _values(summary: Any, name: str) -> Iterator[tuple[str, object]]:
    """What a name stands for in each score that it concerns, or else in the whole report."""
    if found_among := list(_among_many(summary, name)):
        yield from found_among
        return
    named = [each for each in summary["scores"] if name.startswith(f"{each}.")]
    attempts = [{each: name[len(each) + 1 :]} for each in sorted(named, key=len, reverse=True)]
    for attempt in (*attempts, dict.fromkeys(summary["scores"], name)):
        found = {score: _in_score(summary, score, rest) for score, rest in attempt.items()}
        if not any(found.values()):
            continue
        for score, rest in attempt.items():
            # A score that lacks what another has must fail, not slip through unchecked.
            exempt = score == next(iter(summary["scores"])) and rest.startswith("comparison.")
            for where, value in found[score] or ([] if exempt else [("", None)]):
                yield f"{rest} of {score}{where}", value
        return
    unasked = [kind for kind in ("reference", "previous") if not summary.get(kind)]
    whole = {key: each for key, each in summary.items() if key not in unasked}
    if (value := _follow({**whole, **summary["data"]}, name)) is not _UNKNOWN:
        yield name, value


def _in_score(summary: Any, score: str, name: str) -> list[tuple[str, object]]:
    if (value := _follow(_names_of(summary, score), name)) is not _UNKNOWN:
        return [("", value)]
    kind, _, rest = name.partition(".")
    if kind in ("reference", "previous"):
        return _since(summary["reference" if kind == "reference" else "previous"], score, rest)
    entries, chosen = summary["scores"][score]["thresholds"], summary["scores"][score]["choice"]
    placed = [(at["rule"], at["threshold"], dict(at)) for at in entries]
    if entries and chosen["rule"] not in ("youden", *(at["rule"] for at in entries)):
        # A target that no threshold meets is undefined; Youden's must not stand in for it.
        placed.append((chosen["rule"], None, dict.fromkeys(entries[0]) | {"rule": chosen["rule"]}))
    rule, _, rest = name.partition(".")
    if by_rule := [each for each in placed if each[0] == rule]:
        placed, name = by_rule, rest
    else:
        placed = [each for each in placed if each[0] != "youden"] or placed
    found = [(_place(rule, threshold), _follow(at, name)) for rule, threshold, at in placed]
    return [(where, value) for where, value in found if value is not _UNKNOWN]


def _among_many(summary: Mapping[str, Any], name: str) -> Iterator[tuple[str, object]]:
    """A name in ``groups``, ``gaps`` or ``pooled``, where * stands for every one."""
    kind, _, rest = name.partition(".")
    found: list[tuple[str, object]] = []
    entries = summary[kind] if kind in _NAMED_BY else []
    for lacking in sorted(summary["scores"].keys() - {each["score"] for each in entries}):
        # A score that lacks what another has must fail, not slip through unchecked.
        like = [each for each in entries if each["score"] == entries[0]["score"]]
        kept = (*_NAMED_BY.get(kind, ()), "threshold")
        entries = entries + [
            {key: value if key in kept else None for key, value in e.items()} | {"score": lacking}
            for e in like
        ]
    for entry in entries:
        names = [entry[key] for key in _NAMED_BY[kind] if key in entry]
        place = _place(entry["rule"], entry["threshold"]) if "rule" in entry else ""
        whose = f"{entry['column']} {entry.get('group', 'pooled')}, {entry['score']}{place}"
        found += [
            (f"{entry['measure']}.{key} of {whose}", _follow(entry, key))
            for key in _after(rest, names, optional=True)
        ]
    for column, groups in summary["groups"].items() if kind == "groups" else ():
        for group, result in groups.items():
            for key in _after(rest, [column, group], optional=False):
                found += [(f"{column} {group}: {w}", v) for w, v in _in_group(result, key)]
    if kind in ("groups", "gaps") and summary["data"]["horizon"]:
        found += _unreached(summary, rest, optional=kind == "gaps")
    return ((whose, value) for whose, value in found if value is not _UNKNOWN)


def _unreached(summary: Mapping[str, Any], name: str, *, optional: bool) -> list[tuple[str, None]]:
    """A group in which no row reaches the horizon has no figures, and must not slip through."""
    found = []
    for each in summary["data"]["horizon"].get("unreached", ()):
        if (column := each["column"]) in summary["groups"]:
            others = [e for own, groups in summary["groups"].items() for e in (own, *groups)]
            starts = tuple(f"{e}." for e in (*others, "*"))
            left = _after(name, [column, each["part"]], optional=optional)
            if keys := [key for key in left if not key.startswith(starts)]:
                found.append((f"{column} {each['part']}: {min(keys, key=len)}", None))
    return found


def _after(name: str, keys: Sequence[str], *, optional: bool) -> list[str]:
    """What can be left of a name after these keys, each spelled out or as *."""
    left = [name]
    for key in keys:
        taken = [
            each[dot.end() :]
            for each in left
            for dot in re.finditer(r"\.", each)
            if name_of(each[: dot.start()]) in (name_of(key), "*")
        ]
        left = taken + left if optional else taken
    return list(dict.fromkeys(left))


def _in_group(group: Mapping[str, Any], name: str) -> Iterator[tuple[str, object]]:
    """Short names are as for the whole, but alerts are at the thresholds of all rows together."""
    if (value := _follow({**group, **group["data"]}, name)) is not _UNKNOWN:
        yield name, value
        return
    scores = group["scores"]
    for score, result in scores.items():
        names = {**result, **(result["calibration"] or _NO_CALIBRATION), **result["ranking"]}
        for key in _after(name.removeprefix("scores."), [score], optional=True):
            if (value := _follow(names, key)) is not _UNKNOWN:
                yield f"{key} of {score}", value
            # Where no threshold meets the target, the rates are undefined.
            for at in result["alerts"] or [dict.fromkeys((*get_args(Rate), "rule", "threshold"))]:
                place = _place(at["rule"], at["threshold"]) if at["rule"] else ""
                for rest in _after(key.removeprefix("alerts."), [at["rule"]], optional=True):
                    yield f"{rest} of {score}{place}", _follow(at, rest)


def _since(earlier: Any, score: str, name: str) -> list[tuple[str, object]]:
    """A change that could not be measured has no verdict, so that it fails even ``!= worse``."""
    if earlier is None:
        return []
    names = {
        "psi": earlier["psi"][score],
        "fixed_auc_test": earlier["fixed_auc_test"][score],
        "threshold_verdict": earlier["thresholds"][score]["verdict"],
    }
    if (value := _follow(names, name)) is not _UNKNOWN:
        return [("", value)]
    measure, _, rest = name.removeprefix("changes.").partition(".")
    found: list[tuple[str, object]] = []
    for each in earlier["changes"]:
        if (each["score"], each["measure"]) == (score, measure):
            stated = {**each, **({"verdict": None} if each["difference"]["value"] is None else {})}
            place = _place(each["rule"], each["threshold"]) if each["rule"] else ""
            found.append((place, _follow(stated, rest)))
    return [(where, value) for where, value in found if value is not _UNKNOWN]


def _place(rule: str, threshold: object) -> str:
    return f" at the {rule} threshold" + f" {threshold}" * (threshold is not None)


def _names_of(summary: Any, score: str) -> dict[str, object]:
    result = summary["scores"][score]
    compared = {each["measure"]: each for each in summary["comparisons"] if each["score"] == score}
    names = {**result, **(result["calibration"] or _NO_CALIBRATION), **result["ranking"]}
    return names | ({"comparison": compared} if compared else {})


def _follow(node: object, name: str) -> object:
    """Keys may hold dots themselves, so the longest that fits is taken."""
    if node is None:
        return None
    if not isinstance(node, Mapping):
        return _UNKNOWN
    if name in node:
        found = node[name]
        return found["value"] if isinstance(found, Mapping) and "value" in found else found
    key = max((each for each in node if name.startswith(f"{each}.")), key=len, default=None)
    return _UNKNOWN if key is None else _follow(node[key], name[len(key) + 1 :])


def _advice(summary: Any, name: str) -> str:
    if name.partition(".")[0] in ("groups", *_NAMED_BY):
        if not summary["groups"]:
            return "it needs --by."
        known = [f"gaps.{e}.*.{key}.ratio" for e in summary["groups"] for key in get_args(Rate)]
        known += [f"groups.{e}.*.{key}" for e in summary["groups"] for key in ("auc", "recall")]
        known += [f"pooled.{e['column']}.{e['measure']}.new_group.low" for e in summary["pooled"]]
        return f"the report has no {name!r}. {suggest(name, known)}"
    for kind, earlier in (("reference", summary["reference"]), ("previous", summary["previous"])):
        if kind in name.split("."):
            if earlier is None:
                return f"it needs --{kind}."
            known = [f"{kind}.{each['measure']}.verdict" for each in earlier["changes"]]
            lacking = " The reference has no labels." * (not known)
            return f"the report has no {name!r}.{lacking} {suggest(name, [*known, f'{kind}.psi'])}"
    score = list(summary["scores"])[-1]
    entry: Mapping[str, object] = next(iter(summary["scores"][score]["thresholds"]), {})
    names = {**_names_of(summary, score), **entry, **summary["data"]}
    known = list(names)
    for key, value in names.items():
        known += [f"{key}.{each}" for each in value] if isinstance(value, Mapping) else []
    return f"the report has no {name!r}. {suggest(name, known)}"

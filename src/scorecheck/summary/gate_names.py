"""The figures that the name in a gate stands for.

A figure's full name is its path in the long table. A gate may leave out headings, and may leave
out a name or write * for it, to mean every one. A score's name may also come first. Where several
figures fit, those that leave out the least are meant.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any, NamedTuple

from scorecheck.core.long_table import Path, Step, figures, keys_in, kind_of_keys, names_in
from scorecheck.core.values import name_of
from scorecheck.errors import InputError, suggest
from scorecheck.questions.slices.shape import Slice
from scorecheck.summary.gate_blanks import completed

HEADINGS = {
    "scores",
    "ranking",
    "calibration",
    "thresholds",
    "alerts",
    "data",
    "table",
    "changes",
    "in_force",
}
# These may be left out too, and that does not count against a figure.
UNSPOKEN = {"classes", "macro", "value"}
SPELLED = {"comparisons": "comparison", "models": "macro"}
_SHORTHANDS = {
    r"^(micro|weighted)\.(.*\.)?(auc|average_precision)\b": r"macro.\2\1.\3",
    r"^macro\.(.*\.)?comparison\.": r"\1comparisons.macro.",
    r"\b(reference|previous)\.threshold_verdict$": r"\1.thresholds.verdict",
}
_NEEDS = {
    **dict.fromkeys(("groups", "gaps", "pooled"), "by"),
    **{key: key for key in ("reference", "previous", "slices")},
    "periods": "every",
}
# A name without a rule means the rules of the least rank that a score has. The others have rank 0.
_RANKS = {"in_force": 1, "advised": 1, "queue": 1, "youden": 2}
# Under a saved policy or today's rules, no threshold that is tuned afresh may stand in for it.
_RANKS_BESIDE_A_POLICY = {"cost": 1, "constraint": 1, "guarantee": 1, "youden": 2}
# Every one of these must have the figure, but for lists that hold only what was found or tried.
_COVERED = ("class", "group", "period", "score")
_PARTIAL = {"slices", "explained", "group_differences", "mistakes", "evenness", "verification"}


class _Reading(NamedTuple):
    """One way to read the name along a path."""

    rest: str  # the words still to be read, each with a dot after it
    score: str | None = None  # that was named first
    headings: int = 0  # left out so far
    named: frozenset[str] = frozenset()  # the kinds of step that were spelled out
    left_out: frozenset[str] = frozenset()
    just_read: bool = False

    @property
    def distance(self) -> tuple[int, ...]:
        return self.score is None, self.headings, len(self.left_out & {"group", "period"})


class _Match(NamedTuple):
    path: Path
    value: Any
    reading: _Reading
    absent: bool  # the name goes on into something that is null or empty


def values_of(summary: Any, name: str) -> dict[Path, Any]:
    """What a name stands for. None is what is undefined, or lacking where others have it."""
    search = _Search(summary, name)
    matches = [each for each in search.matches() if not search.is_of_nobody(each)]
    if present := [each.reading.distance for each in matches if not each.absent]:
        best = min(present)
        matches = [each for each in matches if each.reading.distance <= best]
    for keys in (keys_in(each.path) for each in matches if each.absent):
        key = keys[-1] if keys[:-1] in ((), ("classes",)) else ""
        if key in _NEEDS and not summary["options"][_NEEDS[key]]:
            raise InputError(f"it needs --{_NEEDS[key]}.")
        if key == "comparisons" and not present:
            raise InputError(f"the report has no {name!r}, since it compares no scores.")
        if keys == ("slices",) and not summary["slice_search"]["reason"]:
            if {each.name for each in fields(Slice)} & set(name.split(".")[-2:]):
                return {}  # the search found no weak slice
            raise InputError(f"a slice has no {name.rpartition('.')[2]!r}.")
    if not matches:
        raise InputError(f"the report has no {name!r}. {search.advice()}")
    has_policy = summary["options"]["policy"] or summary["options"]["current"]
    matches = _of_least_rank(matches, _RANKS_BESIDE_A_POLICY if has_policy else _RANKS)
    return {each.path: each.value for each in matches} | dict.fromkeys(search.lacking(matches))


def words_in(conditions: Iterable[object]) -> list[list[str]]:
    """Among which are the keys that each gate will read."""
    return [re.findall(r"\w+", str(each)) for each in conditions]


def _scores_in(summary: Any) -> set[str]:
    def is_near(path: Path) -> bool:
        return set(keys_in(path)) <= {"classes", "scores", "ranking", "max_fpr"}

    return {names_in(each.path)["score"] for each in figures(summary, is_near)}


class _Search:
    def __init__(self, summary: Any, name: str) -> None:
        for short, full in _SHORTHANDS.items():
            name = re.sub(short, full, name)
        self._summary, self._name = summary, f"{name}."
        # The names that were seen, by their kind and whose they are.
        self._members: dict[Path, dict[str, None]] = defaultdict(dict)
        self._empty_grades: set[Path] = set()
        self._scores = _scores_in(summary)
        self._readings: dict[Path, tuple[_Reading, ...]] = {
            (): self._with_score_first((_Reading(self._name),))
        }
        self._offered: dict[str, dict[str, None]] = defaultdict(dict)
        self._advance = cache(self._advanced)
        self._lead_on = cache(self._leading_on)

    def matches(self) -> Iterator[_Match]:
        for figure in figures(self._summary, self._keep, self._narrowed):
            path, ends = figure.path, [(figure.path, figure.fields.get("value"))]
            if figure.is_estimate:
                named = self._narrowed(path, figure.fields)
                ends = [((*path, Step(key)), each) for key, each in named.items()]
            for end, value in ends:
                if end is path or self._keep(end):
                    fitting = [
                        _Match(end, value, each, absent=bool(each.rest) or not figure.fields)
                        for each in self._readings[end]
                        if _ends_at(each, end, is_open=value is None and end is path)
                    ]
                    yield from sorted(fitting, key=lambda e: (e.absent, e.reading.distance))[:1]

    def is_of_nobody(self, match: _Match) -> bool:
        """A limit on every grade does not fail because a grade of the scale is empty."""
        if match.value is not None or "grade" in match.reading.named:
            return False
        return any(match.path[:end] in self._empty_grades for end in range(len(match.path)))

    def lacking(self, matches: list[_Match]) -> Iterator[Path]:
        """A class, group, period or score that lacks what another has must not slip through."""
        held: dict[tuple[Path, Path], dict[str, tuple[_Match, int]]] = defaultdict(dict)
        for match in (each for each in matches if _PARTIAL.isdisjoint(keys_in(each.path)[:-1])):
            for at, (name, kind) in enumerate(match.path):
                if kind in _COVERED and kind not in match.reading.named:
                    outer = tuple(e for e in match.path[:at] if e.kind in (*_COVERED, "column"))
                    held[_family(match.path[: at + 1]), outer][name] = match, at
        for (family, _), found in held.items():
            (path, _, reading, _), at = next(iter(found.values()))
            kind, members = path[at].kind, list(self._members[family])
            if kind == "score" and "comparisons" in keys_in(path):
                del members[:1]  # the baseline
            rest = [each for each in path[at + 1 :] if each.kind in ("key", *reading.named)]
            yield from ((*path[:at], Step(e, kind), *rest) for e in members if e not in found)

    def advice(self) -> str:
        """On the word at which the most promising reading stopped."""
        rest = min(self._offered, key=len)
        done, offered = self._name.removesuffix(rest), list(self._offered[rest])
        word, _, after = rest.partition(".")
        if word in offered:
            return f"Nothing comes after {done + word!r}."
        if near := get_close_matches(word, offered):
            return f"Did you mean {' or '.join(repr(f'{done}{e}.{after}'[:-1]) for e in near)}?"
        return (f"It gets as far as {done[:-1]!r}. " if done else "") + suggest(word, offered)

    def _keep(self, path: Path) -> bool:
        step, readings = path[-1], self._readings[path[:-1]]
        if step.kind in _COVERED:
            self._members[_family(path)][step.name] = None
        if step.kind != "row":
            readings = self._advance(readings, step, *self._manner(path[:-1], step.name))
        if step.kind == "class":
            readings = self._with_score_first(readings)
        if readings:
            self._readings[path] = readings
        return bool(readings)

    def _manner(self, parent: Path, name: str) -> tuple[bool, bool]:
        """Whether the name must be given, and whether only in its own spelling."""
        # A part's own thresholds are chosen within it, so short names mean its alerts.
        needed = name == "thresholds" and any(e.kind in ("group", "period") for e in parent)
        # At the top, "comparison" means those within each class.
        return needed, not parent and name == "comparisons" and "classes" in self._summary

    def _narrowed(self, path: Path, held: Mapping[str, Any]) -> Mapping[str, Any]:
        """An object's keys that the name can lead to. Of many parts, all ask the same."""
        if kind_of_keys(path) != "key":
            return held
        if path and path[-1].kind == "grade" and held.get("rows") == 0:
            self._empty_grades.add(path)
        needed, _ = self._manner(path, "thresholds")
        keys = self._lead_on(self._readings[path], tuple(held), needed) if path else list(held)
        return completed(path, held, keys)

    def _leading_on(
        self, readings: tuple[_Reading, ...], keys: tuple[str, ...], in_part: bool
    ) -> list[str]:
        def leads_on(key: str) -> bool:
            onward = self._advance(readings, Step(key), in_part and key == "thresholds", False)
            if key == "alerts" and "rule" in keys:  # under a rule it is a number, and no heading
                return any(each.just_read or not each.rest for each in onward)
            return bool(onward)

        # Most keys are no word of the name, and matter only as advice.
        spelled, words = [SPELLED.get(key, key) for key in keys], HEADINGS | UNSPOKEN
        for each in readings:
            self._offered[each.rest] |= dict.fromkeys(spelled)
            words.update(_starts(each.rest))
        pairs = zip(keys, spelled, strict=True)
        return [key for key, said in pairs if (key in words or said in words) and leads_on(key)]

    def _with_score_first(self, readings: tuple[_Reading, ...]) -> tuple[_Reading, ...]:
        return readings + tuple(
            each._replace(rest=each.rest.removeprefix(f"{score}."), score=score)
            for each in readings
            for score in self._scores
            if each.score is None and each.rest.startswith(f"{score}.")
        )

    def _advanced(
        self, readings: tuple[_Reading, ...], step: Step, needed: bool, exact: bool
    ) -> tuple[_Reading, ...]:
        (name, kind), onward = step, []
        spelled = SPELLED.get(name, name) if kind == "key" and not exact else name
        for each in readings:
            if kind == "score" and each.score is not None:
                if name == each.score:
                    onward.append(each._replace(named=each.named | {kind}, just_read=True))
                continue
            self._offered[each.rest][spelled] = None
            if kind != "key" and each.rest.startswith("*."):
                onward.append(each._replace(rest=each.rest[2:], just_read=True))
                continue
            starts = _starts(each.rest)
            for word in starts.keys() & ({name, spelled} if kind == "key" else {name_of(name)}):
                onward.append(
                    each._replace(rest=starts[word], named=each.named | {kind}, just_read=True)
                )
            if kind != "key":
                onward.append(each._replace(left_out=each.left_out | {kind}, just_read=False))
            elif name in UNSPOKEN or (name in HEADINGS and not needed):
                headings = each.headings + (name in HEADINGS)
                onward.append(each._replace(headings=headings, just_read=False))
        return tuple(dict.fromkeys(onward))


@lru_cache
def _starts(rest: str) -> dict[str, str]:
    """Each name that the words can start with, since names may hold dots, and what follows it."""
    return {name_of(rest[: dot.start()]): rest[dot.end() :] for dot in re.finditer(r"\.", rest)}


def _ends_at(reading: _Reading, path: Path, *, is_open: bool) -> bool:
    """What is null or empty stands for all that it could have held."""
    if is_open and reading.just_read and (reading.rest or len(path) == 1):
        return True
    is_whole = not reading.rest and (reading.just_read or not is_open or path[-1].name == "value")
    return is_whole and (reading.score is None or "score" in reading.named)


def _family(path: Path) -> Path:
    """What the last step shares with all the others of its kind."""
    kind = path[-1].kind
    within = ("class", "column") if kind == "group" else ("class",)
    return (Step("", kind), *(each for each in path[:-1] if each.kind in within))


def _of_least_rank(matches: list[_Match], rank_of: Mapping[str, int]) -> list[_Match]:
    def unnamed_rule(match: _Match) -> str | None:
        if "in_force" in keys_in(match.path):
            return "in_force"
        return names_in(match.path).get("rule") if "rule" in match.reading.left_out else None

    if not all(map(unnamed_rule, matches)):  # a score's own figure goes before its policy's
        matches = [each for each in matches if unnamed_rule(each) != "in_force"]
    rules = list(map(unnamed_rule, matches))
    whose = [tuple(step for step in each.path if step.kind in _COVERED) for each in matches]
    ranks = [rank_of.get(each or "", 0) for each in rules]
    first: dict[object, int] = {}
    for own, rule, rank in zip(whose, rules, ranks, strict=True):
        if rule:
            first[own] = min(first.get(own, rank), rank)
    listed = zip(matches, whose, ranks, strict=True)
    return [each for each, own, rank in listed if rank <= first.get(own, 0)]

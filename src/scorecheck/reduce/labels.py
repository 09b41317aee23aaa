"""Which rows are events, and whether the labels say so beyond doubt."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from scorecheck.core.arrays import Bools
from scorecheck.core.values import Label, label_of, name_of
from scorecheck.core.wording import plural
from scorecheck.errors import InputError, spell_option, suggest
from scorecheck.options import Options
from scorecheck.reduce.batch import Column

MOST_LABELS_KEPT = 50
_PAIRS: list[tuple[Label, Label]] = [
    (1, 0),
    (1, -1),
    ("yes", "no"),
    ("y", "n"),
    ("bad", "good"),
    ("positive", "negative"),
]


@dataclass(frozen=True)
class Sighting:
    """How often something was seen, and where first."""

    rows: int
    first: str
    spelling: str = ""


def merge_sightings(parts: Iterable[Mapping[Label, Sighting]]) -> dict[Label, Sighting]:
    merged: dict[Label, Sighting] = {}
    for part in parts:
        for key, new in part.items():
            if old := merged.get(key):
                merged[key] = Sighting(old.rows + new.rows, old.first, old.spelling)
            elif len(merged) < MOST_LABELS_KEPT:
                merged[key] = new
    return merged


def event_label(positive: object) -> Label:
    return 1 if positive is None else label_of(positive)


def opposites(label: Label) -> set[Label]:
    """The labels that usually mean "not this one"."""
    return {each for pair in _PAIRS if label in pair for each in pair} - {label}


def looks_like(given: Label, found: Label) -> bool:
    """Whether one may be a slip for the other. "fraud" is none for "not fraud"."""
    one, other = str(given), str(found)
    is_near = abs(len(one) - len(other)) < 2 and SequenceMatcher(None, one, other).ratio() >= 0.75
    return is_near and found not in opposites(given)


def absent_label(
    kind: str, given: object, column: str, labels: Mapping[Label, Sighting], advice: str
) -> InputError:
    offered = suggest(str(given), [each.spelling for each in labels.values()])
    return InputError(
        f"The {kind} {given!r} is not in {column!r}, which holds {_listed(labels)}. "
        + (f"{offered} {advice}" if offered.endswith("?") else advice)
    )


def mark(column: Column, label: Label) -> Bools:
    """Which rows hold the label. The answer for a row without a label is arbitrary."""
    if column.texts is not None:
        matches = np.array([label_of(text) == label for text in column.texts] or [False])
        return matches.take(column.values, mode="clip")
    if isinstance(label, str):
        return np.zeros(len(column.values), dtype=bool)
    if column.values.dtype.kind == "b" and label == 1:
        return column.values
    return np.asarray(column.values == label)


def sight_labels(
    column: Column, absent: Bools | None, place: Callable[[int], str]
) -> dict[Label, Sighting]:
    """Count a batch's labels in order of appearance. Two labels cost two comparisons."""
    left = np.ones(len(column.values), dtype=bool) if absent is None else ~absent
    found: list[dict[Label, Sighting]] = []
    while left.any() and len(found) < MOST_LABELS_KEPT:
        first = int(left.argmax())
        value = column.values[first]
        same = (column.values == value) & left
        left ^= same
        spelling = name_of(value) if column.texts is None else column.texts[value].strip()
        found.append(
            {label_of(spelling): Sighting(int(np.count_nonzero(same)), place(first), spelling)}
        )
    return merge_sightings(found)


def check_competing(
    name: str, labels: Mapping[Label, Sighting], options: Options, familiar: Collection[Label]
) -> None:
    """A competing label must occur, unless no label could be it: all are ``familiar`` from other
    rows, or the outcomes are numbered and only 0 and 1 were reached."""
    for given in options.competing:
        label = label_of(given)
        known = {*familiar, 0, 1} if isinstance(label, int) else {*familiar}
        if label not in labels and not labels.keys() <= known:
            advice = f"If no row ended that way, leave it out of {spell_option('competing')}."
            raise absent_label("competing label", given, name, labels, advice)


def check_labels(
    name: str, found: Mapping[Label, Sighting], options: Options, events: int, swapped: bool
) -> None:
    """Refuse labels that leave the event in doubt. ``swapped``: the scores are all 0 or 1."""
    positive, competing = options.positive, set(map(label_of, options.competing))
    labels = {label: seen for label, seen in found.items() if label not in competing}
    is_countless = len(found) == MOST_LABELS_KEPT and (positive is None or options.others == "drop")
    if len(labels) > 2 and (options.others == "error" or is_countless):
        raise InputError(_too_many(name, labels, _listed(labels), swapped))
    if positive is not None:
        if not events and _may_be_misnamed(labels.keys(), len(found), options):
            advice = f"Give one of those as {spell_option('positive')}."
            raise absent_label("positive label", positive, name, found, advice)
    elif not any(set(labels) <= each or set(labels) > each for each in ({0, 1}, {-1, 1})):
        likely = labels.get("yes") or min(labels.values(), key=lambda each: each.rows)
        raise InputError(
            f"{name!r} holds the labels {_listed(labels)}. Say which one is the event: if it is "
            f"{likely.spelling!r}, add {spell_option('positive', likely.spelling)}."
        )


def _may_be_misnamed(labels: Collection[Label], outcomes: int, options: Options) -> bool:
    """Whether the event may be there under another name. Rows that are all alike may have none."""
    event = event_label(options.positive)
    is_mixed = outcomes > 1 or options.unlabeled == "negative"
    return len(labels) > 1 or any(
        is_mixed or looks_like(event, each) for each in labels if each not in opposites(event)
    )


def _listed(labels: Mapping[Label, Sighting]) -> str:
    first = list(labels.values())[:6]
    return ", ".join(f"{each.spelling!r} ({plural(each.rows, 'row')})" for each in first)


def _too_many(name: str, labels: Mapping[Label, Sighting], listed: str, swapped: bool) -> str:
    number = f"{len(labels)}{' or more' if len(labels) == MOST_LABELS_KEPT else ''}"
    opening = f"{name!r} holds {number} distinct labels, but an outcome has two: {listed}"
    opening += ", ..." if len(labels) > 6 else "."
    if swapped:
        return f"{opening} The scores hold only 0 and 1, so labels and scores look swapped."
    usual = set(labels) >= {0, 1}
    by_rarity = sorted(labels, key=lambda key: (usual and key in (0, 1), labels[key].rows))
    odd = labels[by_rarity[0]]
    return f"{opening} {odd.spelling!r} first appears at {odd.first}. {_way_out(len(labels))}"


def _way_out(labels: int) -> str:
    if labels == MOST_LABELS_KEPT:
        return (
            f"Check the column. If one of them is the event, name it with "
            f"{spell_option('positive')} and add {spell_option('others', 'negative')}."
        )
    return (
        f"Correct those rows, or say what a third label means: {spell_option('others', 'drop')} "
        f"leaves its rows out, and {spell_option('others', 'negative')} counts them as non-events. "
        f"If it ends the risk, like death or prepayment, give it as {spell_option('competing')}, "
        f"with {spell_option('follow_up')} and {spell_option('horizon')}."
    )

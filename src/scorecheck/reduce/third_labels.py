"""Which label is the non-event, where rows with any third one are to be left out."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from scorecheck.core.values import Label, label_of, name_of
from scorecheck.core.wording import some
from scorecheck.errors import InputError, spell_option
from scorecheck.reduce.batch import Batch, Source
from scorecheck.reduce.checking import absent_in
from scorecheck.reduce.labels import MOST_LABELS_KEPT, event_label, opposites
from scorecheck.reduce.layout import Layout

_MOST_SPELLINGS = 1000
# These only order the suggestion.
_DOUBTS = ("unk", "uns", "unc", "und", "unl", "pend", "open", "indet", "other", "maybe", "?")


class _Written(NamedTuple):
    label: Label
    literal: str  # in SQL


def find_nonevent(source: Source, layout: Layout) -> Label | None:
    """The only other label, or the event's usual opposite. It takes one reading."""
    event = event_label(layout.options.positive)
    written = source.fold(partial(_written, layout), _merge)
    found = Counter[Label]()
    for each, rows in written.items():
        found[each.label] += rows
    others = [each for each, _ in found.most_common() if each not in (event, *layout.competing)]
    likely = [each for each in others if each in opposites(event)] or others
    # An absent label, or countless ones, have plainer refusals after the next reading.
    named = {event, *(() if layout.familiar else layout.competing)}
    if len(likely) > 1 and named <= found.keys() and len(found) < MOST_LABELS_KEPT:
        likely.sort(key=lambda each: str(each).startswith(_DOUBTS))
        raise InputError(_choose(layout, written, likely))
    return next(iter(likely), None)


def _choose(layout: Layout, written: Counter[_Written], likely: Sequence[Label]) -> str:
    options, name = layout.options, layout.label
    literals = {each.label: each.literal for each in reversed(written)}
    kept = (event_label(options.positive), likely[0], *layout.competing)
    listed = ", ".join(each.literal for label in kept for each in written if each.label == label)
    column = name if name.isidentifier() else '"' + name.replace('"', '""') + '"'
    condition = f"{column} IN ({listed})"
    if options.unlabeled == "negative":
        condition = f"({condition} OR {column} IS NULL)"
    if options.where:
        condition = f"({options.where}) AND {condition}"
    timed = (
        f"A label that ends the risk belongs in {spell_option('competing')}, since leaving its "
        "rows out would overstate the risk. "
    )
    return (
        f"{spell_option('others', 'drop')} cannot tell which label of {name!r} is the non-event: "
        f"it could be any of {some([literals[each] for each in likely])}. "
        f"{timed if options.horizon else ''}If the non-event is {literals[likely[0]]}, choose the "
        f"rows with {spell_option('where', condition)}."
    )


def _written(layout: Layout, batch: Batch) -> Counter[_Written]:
    column = batch.columns[layout.label_field]
    held = column.values if (absent := absent_in(column)) is None else column.values[~absent]
    values, rows = np.unique(held, return_counts=True)
    found = Counter[_Written]()
    for at in np.argsort(-rows, kind="stable")[:_MOST_SPELLINGS]:
        text = name_of(values[at]) if column.texts is None else column.texts[values[at]]
        literal = text if column.texts is None else "'" + text.replace("'", "''") + "'"
        found[_Written(label_of(text), literal)] += int(rows[at])
    return found


def _merge(parts: Sequence[Counter[_Written]]) -> Counter[_Written]:
    return Counter(dict(sum(parts, Counter()).most_common(_MOST_SPELLINGS)))

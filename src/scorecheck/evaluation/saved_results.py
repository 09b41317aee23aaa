"""Opening the saved results that ``previous`` names, and putting them in order."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from scorecheck.core.values import counterparts
from scorecheck.engine.view import natural_order
from scorecheck.errors import InputError, first_line, spell_option
from scorecheck.options.selection import as_given
from scorecheck.questions.earlier.comparable import MONTH
from scorecheck.questions.earlier.history import (
    DAMAGED_HISTORY,
    history_of,
    identity,
    joined,
    run_of,
)
from scorecheck.questions.earlier.saved import Saved, refusing_damage
from scorecheck.questions.earlier.shape import Run
from scorecheck.system.output import local_path
from scorecheck.version import SCHEMA

_LARGEST_RESULT = 1 << 29  # bytes
# Names that hold a month in words, or a date that ends in its year, do not sort by their dates.
_OUT_OF_ORDER = re.compile(rf"{MONTH}|(?<!\d)(\d\d?[-_. ]|q[1-4][-_. ]?)(19|20)\d\d(?![-_.]?\d)")


class _Given(NamedTuple):
    name: str
    result: Any  # a path, or the result itself
    by_name: bool  # whether a pattern found it among others


class Results(NamedTuple):
    """The newest result and the runs of them all, each for every class or else once."""

    name: str
    newest: list[Saved]
    histories: list[list[Run]]


def open_results(previous: str, classes: Sequence[str]) -> Results:
    given = list(_each_given(previous))
    if len(given) > 1:
        given = _in_order(given, classes)
    histories = []
    for each in given:
        parts = _parts(each, classes)
        histories.append([_history(each.name, part) for part in parts])
    return Results(given[-1].name, parts, [joined(each) for each in zip(*histories, strict=True)])


def _each_given(previous: str) -> Iterator[_Given]:
    several = given if isinstance(given := as_given(previous), list | tuple) else [given]
    for number, each in enumerate(several, 1):
        if not isinstance(each, str | os.PathLike):
            yield _Given(f"result {number}" if len(several) > 1 else str(previous), each, False)
            continue
        from scorecheck.sources.files import input_paths

        paths = sorted(input_paths(local_path(each)), key=lambda path: natural_order(str(path)))
        yield from (_Given(str(path), path, len(paths) > 1) for path in paths)


def _in_order(given: Sequence[_Given], classes: Sequence[str]) -> list[_Given]:
    """Without those whose run is in a longer history. What a pattern found goes by its rows' last
    day where all have one. Only one result is held at a time."""
    own, longest = [], dict[tuple[str, str], int]()
    for each in given:
        *earlier, last = runs = _history(each.name, _parts(each, classes)[0])
        own.append((each, last, len(runs)))
        longest |= {key: max(longest.get(key, 0), len(runs)) for key in map(identity, earlier)}
    kept = [(each, last) for each, last, runs in own if longest.get(identity(last), 0) <= runs]
    if all(each.by_name and last.last_day for each, last in kept):
        kept.sort(key=lambda pair: str(pair[1].last_day))
    else:
        _check_order([each.name for each, _ in kept if each.by_name])
    return [each for each, _ in kept]


def _check_order(names: Sequence[str]) -> None:
    found = ({e[0] for e in _OUT_OF_ORDER.finditer(name.lower())} for name in names)
    if len(set(map(frozenset, found))) > 1:
        raise InputError(
            f"{spell_option('previous')}: names such as {names[0]!r} and {names[1]!r} do not sort "
            "by date. List the results from the oldest on, or name them as 2025-01-31.json is."
        )


def _history(name: str, saved: Saved) -> list[Run]:
    with refusing_damage(name):
        own = run_of(saved)
    if "history" not in saved:
        return [own]
    with refusing_damage(name, DAMAGED_HISTORY):
        return history_of(saved)


def _parts(given: _Given, wanted: Sequence[str]) -> list[Saved]:
    saved = _load(given.name, given.result)
    if not wanted:
        return [saved]
    classes = saved["classes"] if isinstance(saved.get("classes"), Mapping) else {}
    names = counterparts(wanted, classes)
    if lacking := [each for each in wanted if each not in names]:
        raise InputError(f"{spell_option('previous')}: {given.name} has no class {lacking[0]!r}.")
    return [classes[names[each]] for each in wanted]


def _load(name: str, given: Any) -> Saved:
    start = f"{spell_option('previous')}: {name}"
    if isinstance(given, str | os.PathLike):
        try:
            with Path(given).open("rb") as file:
                text = file.read(_LARGEST_RESULT + 1) if b"{" in file.peek(64)[:64] else b""
            given = json.loads(text) if 0 < len(text) <= _LARGEST_RESULT else None
        except OSError as error:
            raise InputError(f"{start} cannot be read: {error.strerror}.") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{start} is not one whole JSON text: {first_line(error)}.") from error
    if not isinstance(given, Mapping) or not isinstance(given.get("schema"), int):
        raise InputError(
            f"{start} is not a report as --json or to_dict() gives it. For earlier rows, use "
            f"{spell_option('reference')}."
        )
    if given["schema"] > SCHEMA:
        raise InputError(f"{start} was saved by a later release. Upgrade scorecheck to read it.")
    return given

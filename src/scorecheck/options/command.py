"""Options as a command that is ready to paste."""

import os
import shlex
from collections.abc import Iterator, Mapping
from itertools import groupby
from numbers import Integral, Real
from typing import Any

from scorecheck.core.address import shown, shown_sql
from scorecheck.options import INPUTS, OPTIONS, Options
from scorecheck.options.checks import as_tuple
from scorecheck.options.idle import idle_options
from scorecheck.options.selection import as_given


class Command(str):
    """Made from options, so it holds no secret, and a shell reads it as it stands."""

    @classmethod
    def of(cls, name: str, flags: Mapping[str, Any]) -> "Command":
        """``flags`` are by their names in Python, and ``file`` holds the inputs."""
        files = [shown(each) for each in _several(flags.get("file"))]
        files = [f"./{each}" if each.startswith("-") and each != "-" else each for each in files]
        typed = typed_flags({key: given for key, given in flags.items() if key != "file"})
        return cls(" ".join(filter(None, ["scorecheck", name, *map(_quoted, files), typed])))


def typed_flags(flags: Mapping[str, Any]) -> str:
    return " ".join(_quoted(word) for name, given in flags.items() for word in _words(name, given))


def flags_of(data: Any, columns: Mapping[str, Any], options: Options) -> dict[str, Any] | None:
    """What repeats an evaluation, or None if no command can name its tables."""
    changed = options.changed()
    tables = [as_given(changed[name]) for name in INPUTS if name in changed and name != "previous"]
    results = _several(as_given(options.previous))
    if not all(
        isinstance(each, str | os.PathLike) for each in (*_several(data), *tables, *results)
    ):
        return None
    if len(results) > 1:
        changed["previous"] = list(map(shown, results))
    return {"file": list(map(shown, _several(data))), **columns} | {
        name: str(value) if isinstance(value, str) else value for name, value in changed.items()
    }


def report_command(flags: Mapping[str, Any] | None, summary: Any) -> Command | None:
    """Without what only a later call in Python could use, since the command refuses that."""
    if flags is None:
        return None
    idle = idle_options(flags, summary)
    return Command.of("report", {name: e for name, e in flags.items() if name not in idle})


def _several(data: Any) -> list[Any]:
    return [] if data is None else list(data) if isinstance(data, list | tuple) else [data]


def _words(name: str, given: Any) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    if isinstance(given, bool) and name != "positive":
        yield flag if given else f"--no-{flag[2:]}"
        return
    has_commas = name in OPTIONS and OPTIONS[name].commas
    values = [_text(each) for each in as_tuple(given)]
    if name == "query" or name in INPUTS:
        values = list(map(shown_sql if name == "query" else shown, values))
    elif has_commas and values and all("," not in e and e == e.strip() for e in values):
        values = [",".join(values)]
    for value in values:
        yield from [f"{flag}={value}"] if value.startswith("-") else [flag, value]


def _text(value: Any) -> str:
    if isinstance(value, Real) and not isinstance(value, Integral):
        return repr(float(value)).removesuffix(".0")
    return str(value)


def _quoted(word: str) -> str:
    """What a page cannot show, or a browser would change in copying, is given by its bytes."""
    runs = groupby(word, lambda letter: letter.isprintable() or letter in "\n\t")
    texts = ((is_plain, "".join(letters)) for is_plain, letters in runs)
    return "".join(_in_quotes(e) if is_plain else _by_bytes(e) for is_plain, e in texts) or "''"


def _in_quotes(text: str) -> str:
    """SQL is full of single quotes, which read best inside double ones."""
    return f'"{text}"' if "'" in text and not set(text) & set('"$`\\!') else shlex.quote(text)


def _by_bytes(text: str) -> str:
    return "$'" + "".join(f"\\{each:03o}" for each in os.fsencode(text)) + "'"

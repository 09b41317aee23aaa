"""Commands that are ready to paste: the one that a report advises, and its own."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import fields
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scorecheck.address import shown_command
from scorecheck.cli.flags import AS_TYPED
from scorecheck.options import Options
from scorecheck.options.checks import as_tuple

if TYPE_CHECKING:
    from scorecheck.questions.shape import Summary


def print_worklist_command(summary: "Summary", typed: Mapping[str, Any]) -> None:
    """``typed`` is what the report was given: its file, its flags and the name of its config."""
    from scorecheck.report.text import printable

    if not (plan := summary["verification"] and summary["verification"]["worklist"]):
        return
    # An earlier worklist may hold weeks of work.
    names = (f"worklist{f'-{n}' if n > 1 else ''}.csv" for n in count(1))
    own = {"budget": plan["size"], "output": next(e for e in names if not Path(e).exists())}
    shared = ("config", "label", "score", *(each.name for each in fields(Options)))
    flags = {name: value for name, value in typed.items() if name in shared} | own
    words = ["scorecheck", "worklist", *map(str, as_tuple(typed.get("file"))), *_words(flags)]
    print("\nTo settle which score catches more, draw the rows to investigate:")
    print(f"  {printable(shown_command(shlex.join(words)))}")


def spelled_out(settings: Mapping[str, Any]) -> str:
    """A report's command with its config as flags, since the file may change or be lost."""
    flags = {
        name: value
        for name, value in settings.items()
        if name != "file" and (value is not False or name == "positive")
    }
    words = ["scorecheck", "report", *map(str, as_tuple(settings.get("file"))), *_words(flags)]
    return shown_command(shlex.join(words))


def _words(flags: Mapping[str, Any]) -> Iterator[str]:
    for name, given in flags.items():
        flag = name.replace("_", "-")
        if given is not None and AS_TYPED.get(name) is str:
            given = ",".join(map(str, as_tuple(given)))
        for value in as_tuple(given):
            if isinstance(value, bool):
                yield f"--{flag}" if value else f"--no-{flag}"
            elif str(value).startswith("-"):
                yield f"--{flag}={value}"
            else:
                yield from (f"--{flag}", str(value))

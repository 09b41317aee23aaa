"""The command that a report advises."""

from collections.abc import Mapping
from dataclasses import fields
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scorecheck.options import Options
from scorecheck.options.command import Command
from scorecheck.options.filing import FILING

if TYPE_CHECKING:
    from scorecheck.questions.shape import Summary


def print_worklist_command(summary: "Summary", typed: Mapping[str, Any]) -> None:
    """``typed`` is what the report was given: its file, its flags and the name of its config."""
    source = summary.dispute or summary.verification
    if not (plan := source and source.worklist):
        return
    # An earlier worklist may hold weeks of work.
    names = (f"worklist{f'-{n}' if n > 1 else ''}.csv" for n in count(1))
    own = {"budget": plan.size, "output": next(e for e in names if not Path(e).exists())}
    shared = ("file", "config", "label", "score", *(each.name for each in fields(Options)))
    flags = {
        name: value for name, value in typed.items() if name in shared and name not in FILING
    } | own
    what = (
        "whether the score beats today's rules" if summary.dispute else "which score catches more"
    )
    print(f"\nTo settle {what}, draw the rows to investigate:")
    print(f"  {Command.of('worklist', flags)}")

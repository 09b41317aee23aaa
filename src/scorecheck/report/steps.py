"""Next steps: their options are data, which each layout spells in its own way."""

from itertools import count
from pathlib import Path
from typing import Any

from scorecheck.core.answer import NextStep
from scorecheck.options.command import Command, typed_flags
from scorecheck.options.filing import FILING
from scorecheck.options.idle import idle_options
from scorecheck.questions.shape import Summary

_METHODS = ("recalibrate", "worklist")  # the commands that an evaluation also has


def step(summary: Summary, text: str, subcommand: str = "report", **options: Any) -> NextStep:
    """The report's own command with these options, which must be real values so that it runs."""
    if summary.flags is None or (subcommand == "report" and not options):
        return NextStep(text, None, subcommand, options)
    flags = {name: e for name, e in {**summary.flags, **options}.items() if e is not None}
    unused = [*idle_options(flags), *(FILING if subcommand != "report" else ())]
    command = Command.of(subcommand, {name: e for name, e in flags.items() if name not in unused})
    return NextStep(text, command, subcommand, options)


def unused_name(name: str) -> str:
    """For a step's output, since a file of that name may hold weeks of work."""
    path = Path(name)
    names = (f"{path.stem}{f'-{n}' if n > 1 else ''}{path.suffix}" for n in count(1))
    return next(each for each in names if not Path(each).exists())


def as_flags(step: NextStep) -> list[str]:
    """What to type, for a terminal, whose reader has the rest of the command at hand."""
    if step.subcommand != "report":
        return [step.command] if step.command else []
    added = typed_flags({name: e for name, e in step.options.items() if e is not None})
    dropped = [f"--{name.replace('_', '-')}" for name, e in step.options.items() if e is None]
    return _changes(added, " ".join(dropped))


def as_arguments(step: NextStep) -> list[str]:
    """The same for a reader in Python."""
    if step.subcommand != "report":
        if "outcomes" in step.options:
            return ["Call: compare_with_worklist()"]
        call = f"Call: {step.subcommand}({step.options.get('budget', '')})"
        return [call] if step.subcommand in _METHODS else as_flags(step)
    added = ", ".join(f"{name}={e!r}" for name, e in step.options.items() if e is not None)
    dropped = [f"{name}=" for name, e in step.options.items() if e is None]
    return _changes(added, " ".join(dropped))


def with_flags(step: NextStep) -> str:
    """On one line, to end a message."""
    return " ".join([step.text, *as_flags(step)])


def _changes(added: str, dropped: str) -> list[str]:
    changes = {"Leave out": dropped, "Add": added}
    return [f"{verb}: {each}" for verb, each in changes.items() if each]

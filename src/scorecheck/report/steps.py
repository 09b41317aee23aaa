"""Next steps: their options are data, which each layout spells in its own way."""

from typing import Any

from scorecheck.core.answer import NextStep
from scorecheck.options.command import Command, typed_flags
from scorecheck.options.filing import FILING
from scorecheck.options.idle import idle_options
from scorecheck.questions.shape import Summary


def step(summary: Summary, text: str, subcommand: str = "report", **options: Any) -> NextStep:
    """The report's own command with these options, which must be real values so that it runs."""
    if summary.flags is None or (subcommand == "report" and not options):
        return NextStep(text, None, subcommand, options)
    flags = {name: e for name, e in {**summary.flags, **options}.items() if e is not None}
    unused = [*idle_options(flags), *(FILING if subcommand != "report" else ())]
    command = Command.of(subcommand, {name: e for name, e in flags.items() if name not in unused})
    return NextStep(text, command, subcommand, options)


def with_flags(step: NextStep) -> str:
    """For a terminal, whose reader has the rest of the command at hand."""
    if step.subcommand != "report":
        return f"{step.text} Run: {step.command}" if step.command else step.text
    added = typed_flags({name: e for name, e in step.options.items() if e is not None})
    dropped = [f"--{name.replace('_', '-')}" for name, e in step.options.items() if e is None]
    return _told(step.text, added, " ".join(dropped))


def with_arguments(step: NextStep) -> str:
    """For a reader in Python."""
    if step.subcommand != "report":
        return f"{step.text} Call {step.subcommand}()."
    added = ", ".join(f"{name}={e!r}" for name, e in step.options.items() if e is not None)
    dropped = [f"{name}=" for name, e in step.options.items() if e is None]
    return _told(step.text, added, " ".join(dropped))


def _told(text: str, added: str, dropped: str) -> str:
    changes = [f"Leave out: {dropped}" if dropped else "", f"Add: {added}" if added else ""]
    return " ".join(filter(None, [text, *changes]))

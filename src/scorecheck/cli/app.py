"""The commands, and their parser. Heavy imports wait until a command runs."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from cyclopts import App, CycloptsError, Parameter

from scorecheck.core.address import shown_word
from scorecheck.errors import InputError
from scorecheck.version import __version__

# A command is imported only when it is named, so the list of them repeats each one's first line.
SUMMARIES = {
    "report": "Judge the ranking, probabilities and thresholds of the scores in a file.",
    "demo": "Report on simulated trade surveillance. Needs no file and no download.",
    "recalibrate": "Repair a score's probabilities, show the gain on held-out rows, and save the "
    "repair.",
    "apply": "Add a policy's alerts or recalibrated probabilities to a file, keeping every row "
    "and column.",
    "plan": "Work out how many events a validation needs, from assumptions or a pilot file.",
    "worklist": "Sample the unverified alerts on which scores disagree; compare them once "
    "outcomes are in.",
}

_HELP = """Judge a model that scores rare events: does it rank, can its probabilities be believed,
and where should the threshold be?

```
scorecheck demo
scorecheck report alerts.csv --label fraud --score model
```

Exit status: 0 done, 1 a gate failed, 2 bad input or usage, no memory or a failed write,
3 a fault in scorecheck.
"""


def _bare_app() -> App:
    return App(
        "scorecheck",
        _HELP,
        version=__version__,
        default_parameter=Parameter(negative=(), show_default=False),
        result_action="return_int_as_exit_code_else_zero",
        suppress_keyboard_interrupt=False,
    )


def _app(typed: Sequence[str] = ()) -> App:
    app = _bare_app()
    for position, (name, summary) in enumerate(SUMMARIES.items()):
        shown = None if name in typed else summary  # None leaves it to the docstring
        app.command(f"scorecheck.cli.{name}:{name}", name=name, help=shown, sort_key=position)
    return app


def _app_for(typed: Sequence[str]) -> App:
    """One that knows only the flags typed. Setting up all would take as long as a small report."""
    from scorecheck.cli.flags import narrowed

    app, name = _bare_app(), typed[0]
    command = getattr(import_module(f"scorecheck.cli.{name}"), name)
    app.command(narrowed(command, typed), name=name)
    return app


def run_command(arguments: Sequence[str] | None) -> int:
    typed = list(sys.argv[1:] if arguments is None else arguments)
    if typed[:1] == ["report"] and "-h" in typed and not {"--help", "--"} & set(typed):
        from scorecheck.cli.first_run import SHORT_HELP

        print(SHORT_HELP)
        return 0
    if typed and typed[0] in SUMMARIES and not {"-h", "--help", "--help-all"} & set(typed):
        with suppress(CycloptsError):  # the whole parser words it, and knows what was meant
            return int(_app_for(typed)(typed, print_error=False, exit_on_error=False))
    flags = typed[: typed.index("--")] if "--" in typed else typed
    app = _app(typed)
    if "--help-all" in flags:
        typed[typed.index("--help-all")] = "--help"
    elif "--help" in flags and typed[0] == "report":
        from scorecheck.cli.main_flags import ENDING, MainFlags

        app.help_formatter, app.help_epilogue = MainFlags(), ENDING
    try:
        status: int = app(typed, print_error=False, exit_on_error=False)
    except CycloptsError as error:
        message = _without_addresses(str(error), typed)
    else:
        return status
    raise InputError(message)  # out here, so that it does not carry the parser's own error


def _without_addresses(message: str, typed: Sequence[str]) -> str:
    """The parser quotes the words that it cannot place. An address may be any of them."""
    for word in sorted(typed, key=len, reverse=True):
        value = word.partition("=")[2] if word.startswith("--") else word
        for flag in ("", "--query"):
            if (safe := shown_word(value, flag)) != value:
                message = message.replace(value, safe).replace(repr(value)[1:-1], safe)
    return message

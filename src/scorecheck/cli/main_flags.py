"""The flags that ``report --help`` shows: those of the main jobs."""

from cyclopts.help import DefaultFormatter, HelpPanel
from rich.console import Console, ConsoleOptions

_MAIN = """
    file label score config positive lower-is-positive where weight cluster time value
    threshold current cost-fp cost-fn cost-per-alert recall-at-least top per
    by every grade reference previous require warn terms html docx json save-policy full
"""
ENDING = "These are the flags of the main jobs. --help-all lists every flag."


class MainFlags(DefaultFormatter):
    def __call__(self, console: Console, options: ConsoleOptions, panel: HelpPanel) -> None:
        shown = set(_MAIN.split())
        panel.entries = [
            each.copy(negative_names=())
            for each in panel.entries
            if shown.intersection(name.removeprefix("--").lower() for name in each.names)
        ]
        if panel.entries:
            super().__call__(console, options, panel)

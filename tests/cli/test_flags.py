"""The parser that knows only the typed flags reads them as the whole one does."""

import inspect

import pytest

from scorecheck.cli import main
from scorecheck.cli.app import SUMMARIES, _app
from scorecheck.cli.flags import narrowed


@pytest.mark.parametrize("name", SUMMARIES)
def test_every_spelling_of_a_flag_keeps_it(name):
    command = _app()[name]
    flags = [e for e in command.assemble_argument_collection() if e.name.startswith("--")]
    assert flags
    for flag in flags:
        for spelling in flag.names:
            kept = inspect.signature(narrowed(command.default_command, [f"{spelling}=1"]))
            assert flag.field_info.name in kept.parameters


def test_a_misspelt_flag_is_matched_among_all(capsys):
    assert main(["report", "a.csv", "--label", "y", "--score", "p", "--clustr", "c"]) == 2
    assert "--cluster" in capsys.readouterr().err

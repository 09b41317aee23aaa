"""Turn the options of ``evaluate`` into flags, grouped by the question that they serve."""

import inspect
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import fields
from typing import Annotated, Any, TypeVar

from cyclopts import Group, Parameter

from scorecheck.errors import InputError, spell_option
from scorecheck.options import GROUPS
from scorecheck.options.texts import describe

F = TypeVar("F", bound=Callable[..., Any])

INPUT = Group("What is to be judged?", sort_key=0)
OUTPUT = Group("Where should the results go?", sort_key=1)

File = Annotated[str, Parameter(group=INPUT, allow_leading_hyphen=True)]
More = Annotated[str, Parameter(show=False)]  # further files, as a shell expands a pattern
Column = Annotated[str, Parameter(group=INPUT)]
Columns = Annotated[list[str], Parameter(group=INPUT)]
Destination = Annotated[str | None, Parameter(group=OUTPUT, allow_leading_hyphen=True)]
Switch = Annotated[bool | None, Parameter(group=OUTPUT)]

# Options whose text is not read as their Python type suggests.
AS_TYPED: dict[str, Any] = {
    "positive": str,
    "by": list[str],
    "cut": list[str],
    "slices": list[str],
    "baseline_group": list[str],
    "ignore": list[str],
    "threshold": list[str],
    "bands": str,
    "decision_range": str,
    "grade_order": list[str],
    "zones": str,
    "label_delay": str,
    "horizon": str,
}


def with_options(*wanted: type | str) -> Callable[[F], F]:
    """Give a command's ``**options`` a flag for each named option and each class of options.

    Only the flags that were typed reach the command.
    """

    def decorate(command: F) -> F:
        signature = inspect.signature(command)
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        flags = list(_flags(wanted))
        command.__signature__ = signature.replace(parameters=own + flags)  # type: ignore[attr-defined]
        command.__annotations__ |= {each.name: each.annotation for each in flags}
        return command

    return decorate


def _flags(wanted: Collection[type | str]) -> Iterator[inspect.Parameter]:
    for position, topic in enumerate(GROUPS):
        group = Group(inspect.getdoc(topic) or "", sort_key=10 + position)
        for field in fields(topic):
            if topic in wanted or field.name in wanted:
                # So that a flag can undo a config.
                negative = None if field.type is bool and field.name != "no_header" else ()
                flag = Parameter(group=group, help=describe(topic, field), negative=negative)
                kind: Any = Annotated[AS_TYPED.get(field.name, field.type) | None, flag]
                yield inspect.Parameter(
                    field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind
                )


def several(file: str | None, more: Sequence[str]) -> Any:
    """The input, as ``evaluate`` takes it."""
    return [file, *more] if more else file


def parse_threshold(text: str) -> float:
    """A whole number stays one, since a float cannot hold every 64-bit score."""
    for parse in (int, float):
        try:
            return parse(text)
        except ValueError:
            continue
    raise InputError(f"{spell_option('threshold')} is {text!r}; it must be a number.")

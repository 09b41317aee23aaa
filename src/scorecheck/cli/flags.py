"""Turn the options of ``evaluate`` into flags, grouped by the question that they serve."""

import inspect
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import update_wrapper
from typing import Annotated, Any, TypeVar, cast

from cyclopts import Group, Parameter

from scorecheck.options import TOPICS

F = TypeVar("F", bound=Callable[..., Any])

INPUT = Group("What is to be judged?", sort_key=0)
OUTPUT = Group("Where should the results go?", sort_key=1)

File = Annotated[str, Parameter(group=INPUT, allow_leading_hyphen=True)]
More = Annotated[str, Parameter(show=False)]  # further files, as a shell expands a pattern
Column = Annotated[str, Parameter(group=INPUT)]
Columns = Annotated[list[str], Parameter(group=INPUT)]
Destination = Annotated[str | None, Parameter(group=OUTPUT, allow_leading_hyphen=True)]
Switch = Annotated[bool | None, Parameter(group=OUTPUT)]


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
    for position, (topic, options) in enumerate(TOPICS.items()):
        group = Group(inspect.getdoc(topic) or "", sort_key=10 + position)
        for each in options:
            if topic in wanted or each.name in wanted:
                # So that a flag can undo a config.
                negative = None if each.type is bool and not each.name.startswith("no_") else ()
                flag = Parameter(group=group, help=each.described, negative=negative)
                kind: Any = Annotated[each.flag_type | None, flag]
                yield inspect.Parameter(
                    each.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind
                )


def narrowed(command: F, typed: Sequence[str]) -> F:
    """Without the optional flags whose names occur nowhere in what was typed."""
    words, signature = " ".join(typed).replace("-", "_"), inspect.signature(command)
    kept = [
        each
        for name, each in signature.parameters.items()
        if each.kind != each.KEYWORD_ONLY or each.default is each.empty or name.strip("_") in words
    ]
    copy: Any = update_wrapper(lambda *given, **named: command(*given, **named), command)
    copy.__signature__ = signature.replace(parameters=kept)
    copy.__annotations__ = {each.name: each.annotation for each in kept}
    return cast(F, copy)


def several(file: str | None, more: Sequence[str]) -> Any:
    """The input, as ``evaluate`` takes it."""
    return [file, *more] if more else file

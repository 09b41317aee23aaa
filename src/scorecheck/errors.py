"""The errors of bad input and of a failed gate, and help with wording them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

from scorecheck.core.address import shown_text
from scorecheck.core.wording import with_commas


class InputError(ValueError):
    """The data or an option cannot be used. The message gives the cause and the way out."""

    def __init__(self, *args: object) -> None:
        super().__init__(*(shown_text(each) if isinstance(each, str) else each for each in args))


class GateFailed(AssertionError):
    """Conditions that a report does not meet.

    Attributes
    ----------
    failures
        A line for each.
    """

    def __init__(self, *failures: str) -> None:
        super().__init__(*failures)
        self.failures = list(failures)

    def __str__(self) -> str:
        return "\n".join(self.failures)


def first_line(error: BaseException) -> str:
    """Another library's error, short enough for one of ours."""
    return shown_text(next(iter(str(error).strip().splitlines()), type(error).__name__))[:400]


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around the import of a library that is not installed by default."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{purpose} needs {error.name or 'a library'}. Install scorecheck with its extra "
            f"[{extra}]."
        ) from error


def spell_option(name: str, value: object = None) -> str:
    """Spell an option for both faces, such as ``--missing drop (missing='drop')``."""
    flag = "--" + name.replace("_", "-")
    if value is None:
        return f"{flag} ({name}=)"
    if value is True:
        return f"{flag} ({name}=True)"
    typed = str(value)
    if not typed.replace(".", "").replace("_", "").isalnum():
        typed = repr(typed)
    return f"{flag} {typed} ({name}={value!r})"


def one_of(noun: str, given: str | None, names: Sequence[str]) -> str:
    """The name that an argument such as ``score`` means. It may be left out if there is one."""
    if given is None and len(names) > 1:
        raise InputError(f"There are several {noun}s; pass {noun}= as one of {names}.")
    if given is not None and given not in names:
        raise InputError(f"There is no {noun} {given!r}. {suggest(str(given), names)}")
    return names[0] if given is None else given


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names nearest to a mistyped one."""
    by_folded = {each.casefold(): each for each in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=3, cutoff=0.6)
    if nearest:
        return f"Did you mean {' or '.join(repr(by_folded[each]) for each in nearest)}?"
    return f"The choices are {with_commas([repr(each) for each in by_folded.values()], 12)}."

"""Versioned JSON files. They are users' data: every released version must stay readable."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from scorecheck.errors import InputError
from scorecheck.system.output import check_ending, local_path, whole_file

T = TypeVar("T")

# A file is read whole, so a data file given by mistake is refused first.
_MOST_BYTES = 1 << 26


class _Damaged(Exception):
    pass


@dataclass(frozen=True)
class Format:
    noun: str
    version: int
    made_with: str  # the command

    @property
    def name(self) -> str:
        return f"scorecheck-{self.noun}"

    def save(
        self, path: str | os.PathLike[str], contents: Mapping[str, Any], inputs: Sequence[Path]
    ) -> None:
        check_ending(path, "JSON")
        stored = {"format": self.name, "version": self.version, **contents}
        with whole_file(path, inputs) as draft:
            draft.write_text(json.dumps(stored, indent=2, allow_nan=False) + "\n", "utf-8")

    def load(self, path: str | os.PathLike[str], read: Callable[[dict[str, Any]], T]) -> T:
        """What ``read`` makes of the file's object, in which it ``require``s what it needs."""
        path = local_path(path)
        name, noun = str(path), self.noun
        stored = _parsed(path, self)
        if not isinstance(stored, dict) or stored.get("format") != self.name:
            raise InputError(f"{name!r} is JSON, but not a {noun}. Make one with {self.made_with}.")
        version = stored.get("version")
        if type(version) is int and version > self.version:
            raise InputError(
                f"{name!r} is a {noun} of format version {version}, and this scorecheck reads up "
                f"to version {self.version}. Upgrade scorecheck to use it."
            )
        try:
            require_keys(stored, "version")
            require(type(version) is int and version >= 1, "its version is unknown")
            return read(stored)
        except _Damaged as fault:
            raise InputError(f"The {noun} {name!r} is damaged: {fault}. {_way_out(self)}") from None


def format_of(path: str | os.PathLike[str], *formats: Format) -> Format:
    """Which of these a file says that it is."""
    nouns = " or a ".join(each.noun for each in formats)
    any_of = Format(nouns, 0, " or ".join(each.made_with for each in formats))
    stored = _parsed(local_path(path), any_of)
    for each in formats:
        if isinstance(stored, dict) and stored.get("format") == each.name:
            return each
    raise InputError(f"{str(path)!r} is JSON, but not a {nouns}. Make one with {any_of.made_with}.")


def _parsed(path: Path, wanted: Format) -> Any:
    try:
        with path.open("rb") as file:
            text = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror or error}.") from error
    if len(text) > _MOST_BYTES:
        raise InputError(f"{str(path)!r} is far too large to be a {wanted.noun}.")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(
            f"{str(path)!r} is not a {wanted.noun}, or is damaged: it is not complete JSON. "
            f"{_way_out(wanted)}"
        ) from None


def _way_out(wanted: Format) -> str:
    return f"Restore it from a copy, or make it again with {wanted.made_with}."


def require(condition: object, fault: str) -> None:
    if not condition:
        raise _Damaged(fault)


def require_keys(stored: Mapping[str, Any], *keys: str) -> None:
    for key in keys:
        require(key in stored, f"it has no {key!r}")


def require_unchanged(stored: Mapping[str, Any], deciding: Mapping[str, Any]) -> None:
    require(
        stored["checksum"] == checksum(deciding),
        "its checksum does not match, so it was changed after it was saved",
    )


def numbers(values: Any) -> tuple[float, ...]:
    """As floats, since a tool that reformats JSON may write 1.0 as 1."""
    require(
        isinstance(values, list)
        and all(type(each) in (int, float) and abs(each) <= 1e308 for each in values),
        "a parameter is not a finite number",
    )
    return tuple(float(each) for each in values)


def checksum(deciding: Mapping[str, Any]) -> str:
    return sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()[:16]

"""From what the user typed to the files that it means."""

import glob
import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import IO, TypeAlias
from urllib.parse import unquote

import polars as pl

from scorecheck.core.address import Address, shown
from scorecheck.errors import InputError, suggest
from scorecheck.sources.files import lakes
from scorecheck.sources.scratch import Scratch
from scorecheck.system.output import local_path

Location: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = Location | Sequence[Location]

STANDARD_INPUT = "-"
_MARKERS = {"_temporary", "_SUCCESS", "_metadata", "_common_metadata"}
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class File:
    path: Path
    name: str  # for messages: without the folders that all the files share
    partitions: dict[str, str | None] = field(default_factory=dict)  # from folders like year=2025
    scan: pl.LazyFrame | None = None  # of Parquet that is not one local file
    is_alone: bool = False  # named by itself, so its folders give only the columns asked for
    scratch: Scratch | None = None  # which holds the rows of a query or a stream
    origins: tuple[Path, ...] = ()  # the files that the query read

    def __fspath__(self) -> str:
        return str(self.path)


def input_paths(data: Data) -> list[Path]:
    """Every file that would be read, so that no output takes the place of one."""
    if isinstance(data, File):
        return list(data.origins)
    paths: list[Path] = []
    for each in _locations(data):
        if each == STANDARD_INPUT:
            paths.append(Path("/dev/stdin"))
        elif _is_delta(each):
            paths += Path(each).expanduser().rglob("*")
        elif not Address.parse(each):
            paths += _expand(each)
    return paths


def find_files(data: Data) -> list[File]:
    """The files to read, in order. What can be read only once is first copied to disk."""
    several = [data] if isinstance(data, str | os.PathLike) else data
    if ready := [each for each in several if isinstance(each, File)]:
        return ready
    locations = _locations(data)
    if any(_is_s3(each) or _is_delta(each) for each in locations):
        _refuse_repeats(locations)
        return [file for each in locations for file in _in_lake(each)]
    if STANDARD_INPUT in locations:
        if len(locations) > 1:
            raise InputError("Standard input (-) cannot be read together with other files.")
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input (-). Pipe a table or name a file.")
        return [File(_spool(sys.stdin.buffer).path, "standard input")]
    found = [path for each in _without_markers(locations) for path in _expand(each)]
    is_alone = len(locations) == 1 and found == [local_path(locations[0], is_new=True)]
    if not is_alone:
        lakes.refuse_parts_of_tables(found)
    shared = os.path.commonpath([path.absolute().parent for path in found])
    files: dict[Path, File] = {}
    for path in found:
        name = path.absolute().relative_to(shared).as_posix()
        if path.resolve() in files:
            raise _named_twice(name)
        stored = path if path.is_file() else _spool(path).path
        files[path.resolve()] = File(stored, name, _partitions(path), is_alone=is_alone)
    return list(files.values())


def _is_s3(location: str) -> bool:
    return (address := Address.parse(location)) is not None and address.is_s3


def _is_delta(location: str) -> bool:
    return os.path.isdir(os.path.expanduser(f"{location or '?'}/_delta_log"))  # noqa: PTH111, PTH112


def _in_lake(location: str) -> list[File]:
    if _is_s3(location):
        name, (scan, version) = location, lakes.scan_s3(location)
    elif _is_delta(location):
        folder = Path(location).expanduser().resolve()
        name, (scan, version) = folder.name, lakes.scan_delta(str(folder))
    else:
        return find_files(location)
    if version is not None:
        name = f"version {version} of the Delta table {name}"
    return [File(Path(location), name, scan=scan)]


def _refuse_repeats(locations: Sequence[str]) -> None:
    names = [os.path.normpath(each) for each in locations]
    for location, name in zip(locations, names, strict=True):
        if names.count(name) > 1:
            raise _named_twice(shown(location))


def _named_twice(name: str) -> InputError:
    return InputError(f"{name} is named twice, so its rows would count twice. Name it once.")


def _without_markers(locations: Sequence[str]) -> Sequence[str]:
    """A pattern that the shell expanded also names what Spark leaves beside its files."""
    return [each for each in locations if not _MARKERS & set(Path(each).parts)] or locations


def _locations(data: Data) -> list[str]:
    several = [data] if isinstance(data, str | os.PathLike) else data
    if not several:
        raise InputError("The list of files is empty. Name at least one.")
    return [os.fspath(each) for each in several]


def _expand(location: str) -> list[Path]:
    if not location or Address.parse(location):
        raise InputError(
            f"{shown(location)!r} is neither a path on this computer nor a plain s3:// address."
        )
    location = os.path.expanduser(location)  # noqa: PTH111 (Path's raises on names like ~$a.xlsx)
    if os.path.exists(location):  # noqa: PTH110 (Path's raises on a name that is too long)
        matches = [Path(location)]
    else:
        matches = [Path(each) for each in sorted(glob.glob(location, recursive=True))]  # noqa: PTH207
        # A pattern also matches the markers and unfinished files that Spark leaves.
        parts = Path(location).parts
        fixed = next((at for at, each in enumerate(parts) if glob.escape(each) != each), 0)
        if not any(map(_is_hidden, parts[fixed:])):
            matches = [each for each in matches if not any(map(_is_hidden, each.parts[fixed:]))]
    if not matches:
        raise InputError(_not_found(Path(location)))
    files = (each for match in matches for each in (_inside(match) if match.is_dir() else [match]))
    if paths := list(dict.fromkeys(files)):
        return paths
    raise InputError(f"The folder {location!r} holds no files. Name a file or another folder.")


def _inside(folder: Path) -> list[Path]:
    """A folder's files, without hidden ones and markers such as _SUCCESS."""
    if kind := lakes.lake_kind(folder):
        raise lakes.part_of_table(folder.name, kind)
    found = []
    for path in sorted(folder.iterdir()):
        if not _is_hidden(path.name):
            found += _inside(path) if path.is_dir() else [path]
    return found


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "_")) and name != ".." and "=" not in name


def _not_found(path: Path) -> str:
    if glob.escape(str(path)) != str(path):
        return f"No file matches {str(path)!r}. Check the pattern and the working folder."
    near = [each.name for each in path.parent.glob("*")] if len(str(path)) < 255 else []
    advice = suggest(path.name, near) if near else ""
    known = advice.startswith("Did")
    return f"There is no file {str(path)!r}. {advice if known else 'Check the path.'}"


def _partitions(path: Path) -> dict[str, str | None]:
    pairs = (part.split("=", 1) for part in path.parent.parts if "=" in part)
    return {
        unquote(key): None if value == _NULL_PARTITION else unquote(value) for key, value in pairs
    }


@cache
def _spool(stream: IO[bytes] | Path) -> Scratch:
    """A copy of a pipe, which lasts until Python exits."""
    scratch = Scratch()
    with scratch.path.open("wb") as copy:
        if isinstance(stream, Path):
            with stream.open("rb") as pipe:
                shutil.copyfileobj(pipe, copy)
        else:
            shutil.copyfileobj(stream, copy)
    return scratch

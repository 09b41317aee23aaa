"""Write a file whole or not at all."""

import errno
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from scorecheck.core.address import Address
from scorecheck.errors import InputError

_RUST_ERRNO = re.compile(r"\(os error (\d+)\)")

# The endings that promise a format, and those under which each of ours may be written.
_ENDINGS = {
    "HTML": (".html", ".htm"),
    "JSON": (".json",),
    "CSV": (".csv",),
    "Markdown": (".md",),
    "a Word file": (".docx",),
    "a workbook": (".xlsx",),
    "a folder": (),
}
_PROMISING = re.compile(
    r"\.(html?|json|[ct]sv|jsonl|ndjson|parquet|pq|arrow|feather|orc|avro|xls[xmb]?|od[st]|docx?|rtf"
    r"|pptx?|pdf|md|tex|ipynb|xml|ya?ml|toml|png|svg|jpe?g|gif|webp|tiff?|eps|gz|zip|bz2|xz|zst|tar"
    r"|pkl|pickle|joblib|np[yz]|rds|dta|sav|sqlite|duckdb|db)"
)

# Each is told of a draft's folder before it is made, so that it can be removed after a crash.
draft_watchers: list[Callable[[Path], None]] = []


def local_path(given: str | os.PathLike[str], *, is_new: bool = False) -> Path:
    """With ``~`` expanded. An address is refused, before any message can quote it.

    A file or folder that ``is_new`` may have a name such as rate=0.1.
    """
    text = os.path.expanduser(given)  # noqa: PTH111 (Path's raises on names like ~$a.xlsx)
    if (address := Address.parse(text)) and (address.scheme or not is_new):
        raise InputError(f"{address!r} is no path on this computer.")
    return Path(text)


def check_ending(path: str | os.PathLike[str], kind: str) -> None:
    """Refuse a name that would have another program take the file for what it is not."""
    target, own = local_path(path, is_new=True), _ENDINGS[kind]
    ending = target.suffix.lower()
    if _PROMISING.fullmatch(ending) and ending not in own and (own or not target.exists()):
        way_out = f"End its name in {own[0]}." if own else "Leave the ending out."
        if kind == "HTML" and ending == ".pdf":
            way_out += " For a PDF, print the page from a browser."
        if kind == "a folder" and ending.startswith((".xls", ".ods")):
            way_out += " For one workbook of tables, end its name in .xlsx."
        raise InputError(f"{str(target)!r} would be {kind}, not a {ending} file. {way_out}")


def check_destination(path: str | os.PathLike[str], inputs: Iterable[Path] = ()) -> Path:
    """Refuse a path that cannot be written, or that is one of the inputs."""
    target = local_path(path, is_new=True)
    if target.is_dir():
        raise InputError(f"{str(target)!r} is a folder; name a file to write.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {str(target)!r}: its folder does not exist.")
    if target.exists() and any(each.exists() and target.samefile(each) for each in inputs):
        raise InputError(f"{str(target)!r} is an input; name another file to write.")
    return target


def check_apart(outputs: Iterable[tuple[str, Path]]) -> None:
    """Refuse two flags whose outputs are one file, by any name."""
    flags: dict[object, str] = {}
    for flag, path in outputs:
        identity = path.stat()[1:3] if path.exists() else os.path.realpath(path)  # inode, device
        if (other := flags.setdefault(identity, flag)) != flag:
            raise InputError(f"{other} and {flag} name the same file, {str(path)!r}.")


@contextmanager
def whole_file(path: str | os.PathLike[str], inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a draft that takes the place of ``path`` only if the block ends well.

    The draft lies in a hidden folder beside ``path``, which goes with all else that is put there.
    """
    target = check_destination(path, inputs)
    try:
        if target.exists() and not target.is_file():
            yield target  # a pipe or device, which a rename would destroy
        else:
            yield from _drafted(target.resolve())
    except BrokenPipeError:
        raise  # the reader has all that it wants
    except OSError as error:
        raise InputError(f"Cannot write {str(path)!r}: {error.strerror or error}.") from error
    except Exception as error:  # Polars' Parquet writer gives the system's error only as text
        if isinstance(error, InputError) or not (code := _RUST_ERRNO.search(str(error))):
            raise
        if int(code[1]) == errno.EPIPE:
            raise BrokenPipeError from error
        raise InputError(f"Cannot write {str(path)!r}: {os.strerror(int(code[1]))}.") from error


def _drafted(target: Path) -> Iterator[Path]:
    folder = target.with_name(f".{secrets.token_hex(6)}.part")
    for watcher in draft_watchers:
        watcher(folder)
    try:
        folder.mkdir(0o700)
        yield (draft := folder / target.name)
        if target.exists():  # whoever could not read the old file must not read the new one
            if hasattr(os, "chown"):
                with suppress(PermissionError):
                    os.chown(draft, -1, target.stat().st_gid)
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def is_workbook(path: str | os.PathLike[str]) -> bool:
    """Whether tables that are saved there go in one workbook, and not in a folder."""
    return local_path(path, is_new=True).suffix.lower() in _ENDINGS["a workbook"]


def save(
    make: Callable[[], bytes], path: str | os.PathLike[str], kind: str, inputs: Iterable[Path]
) -> Path:
    """A bad path is refused before the work."""
    target = check_destination(path, inputs)
    check_ending(path, kind)
    made = make()
    with whole_file(path, inputs) as draft:
        draft.write_bytes(made)
    return target


def saved_text(
    make: Callable[[], str],
    path: str | os.PathLike[str] | None,
    inputs: Iterable[Path],
    kind: str = "HTML",
) -> str:
    """The text, which is also written if there is a path."""
    make = cache(make)
    if path is not None:
        save(lambda: make().encode(), path, kind, inputs)
    return make()

"""Write a file whole or not at all."""

import errno
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from scorecheck.address import Address
from scorecheck.errors import InputError

_RUST_ERRNO = re.compile(r"\(os error (\d+)\)")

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
        folder.mkdir()
        yield (draft := folder / target.name)
        draft.replace(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def saved_text(
    make: Callable[[], str], path: str | os.PathLike[str] | None, inputs: Iterable[Path]
) -> str:
    """The text, which is also written if there is a path. A bad path is refused before the work."""
    if path is None:
        return make()
    check_destination(path, inputs)
    text = make()
    with whole_file(path, inputs) as draft:
        draft.write_bytes(text.encode())
    return text

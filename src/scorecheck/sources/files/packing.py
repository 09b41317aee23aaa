"""The bytes of a table that may be gzipped, or alone in a zip archive."""

import gzip
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BytesIO
from pathlib import Path, PurePosixPath
from typing import cast
from zipfile import BadZipFile, ZipFile

from scorecheck.errors import InputError
from scorecheck.sources.files.paths import File

MAX_UNPACKED_BYTES = 1 << 30
ZIP = b"PK\x03\x04"
_GZIP = b"\x1f\x8b"
# A zip archive with such a member is a format of its own.
_CONTAINERS = {
    "xl/workbook.xml": "xlsx",
    "xl/workbook.bin": "xlsb",
    "content.xml": "OpenDocument",
    "word/document.xml": "Word",
    "data.pkl": "PyTorch",
    "*.npy": "npz",
}
# zipfile raises NotImplementedError on a garbled version or method.
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, BadZipFile, NotImplementedError)


def container_kind(archive: ZipFile) -> str | None:
    names = [PurePosixPath(name) for name in archive.namelist()]
    kinds = (kind for part, kind in _CONTAINERS.items() if any(n.match(part) for n in names))
    return next(kinds, None)


def packing(file: File) -> str | None:
    with file.path.open("rb") as stream:
        start = stream.read(4)
    if start == ZIP:
        with _refusing_damage(file, "zip", UnicodeDecodeError), ZipFile(file.path) as archive:
            return None if container_kind(archive) else "zip"
    return "gzip" if start.startswith(_GZIP) else None


def inner_name(file: File) -> str:
    """The name whose ending tells the format."""
    if packing(file) != "zip":
        return file.name.lower().removesuffix(".gz")
    with ZipFile(file.path) as archive:
        return _only_member(archive, file).lower()


@contextmanager
def open_bytes(file: File) -> Iterator[BufferedIOBase]:
    kind = packing(file)
    with _refusing_damage(file, kind):
        if kind == "zip":
            with _refusing_damage(file, kind, UnicodeDecodeError), ZipFile(file.path) as archive:
                member = archive.open(_only_member(archive, file))
            with member:
                yield cast(BufferedIOBase, member)
        else:
            with gzip.open(file.path) if kind else file.path.open("rb") as stream:
                yield stream


def whole_bytes(file: File, limit: int = MAX_UNPACKED_BYTES, advice: str = "Unpack it.") -> bytes:
    with open_bytes(file) as stream:
        held = BytesIO()
        while part := stream.read(1 << 24):
            if held.tell() + len(part) > limit:
                raise InputError(
                    f"{file.name} would be read whole, and holds more than the limit of "
                    f"{limit >> 20:,} MB. {advice}"
                )
            held.write(part)
    return held.getvalue()


def seekable(file: File) -> Path | BytesIO:
    """For a library that moves about in a file."""
    return BytesIO(whole_bytes(file)) if packing(file) else file.path


def _only_member(archive: ZipFile, file: File) -> str:
    members = [
        each
        for each in archive.infolist()
        if not each.is_dir() and not PurePosixPath(each.filename).name.startswith(".")
    ]
    if len(members) != 1:
        listed = ", ".join(repr(each.filename) for each in members[:4]) or "none"
        raise InputError(
            f"{file.name} is a zip archive of {len(members):,} files ({listed}"
            f"{', ...' if len(members) > 4 else ''}), not of one table. Unpack it and name what to "
            "read."
        )
    if members[0].flag_bits & 1:
        raise InputError(f"{file.name} is a zip archive with a password. Unpack it.")
    return members[0].filename


@contextmanager
def _refusing_damage(file: File, kind: str | None, *errors: type[Exception]) -> Iterator[None]:
    errors += DAMAGE if kind is None else (*DAMAGE, OSError)  # which is what bzip2 raises
    try:
        yield
    except errors as error:
        suffix = PurePosixPath(file.name.lower()).suffix
        what = suffix[1:] if suffix in (".xlsx", ".npz") else kind
        raise damaged(file, what, error) from error


def damaged(file: File, kind: str | None, error: BaseException) -> InputError:
    cause = str(error).partition("\n")[0][:200]
    return InputError(
        f"{file.name} is a damaged or truncated {kind} file. Copy or export it again. ({cause})"
    )

"""Name and place the files of a folder of figures or tables."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from scorecheck.errors import InputError
from scorecheck.system.output import check_destination, check_ending, local_path

_LONGEST_NAME = 60  # in letters, of up to four bytes each


def file_names(
    stems: Iterable[Sequence[str]], longest: int = _LONGEST_NAME, taken: Sequence[str] = ()
) -> list[str]:
    """A name for each run of words: safe as a path, and distinct even where case is ignored."""
    names: list[str] = []
    for words in stems:
        name = stem = re.sub(r"[\W_]+", "-", " ".join(words).lower())[:longest].strip("-")
        repeat = 1
        while name in names or name in taken:
            repeat += 1
            name = f"{stem}-{repeat}"
        names.append(name)
    return names


def folder_to_write(given: Path) -> Path:
    check_ending(given, "a folder")
    return local_path(given, is_new=True)


def make_folder(folder: Path, paths: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Make the folder, and refuse before any file is written if one of them cannot be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {str(folder)!r}: {error.strerror}.") from error
    for path in paths:
        check_destination(path, inputs)

"""A temporary file for rows."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path


class Scratch:
    """It lasts as long as this object. On Linux it has no name in any folder, so that nothing is
    left however the process ends."""

    remove: Callable[[], object]

    def __init__(self) -> None:
        if Path("/proc/self/fd").is_dir():
            with tempfile.TemporaryFile(prefix="scorecheck-") as file:
                descriptor = os.dup(file.fileno())
            self.path = Path(f"/proc/self/fd/{descriptor}")
            self.remove = weakref.finalize(self, os.close, descriptor)
        else:
            folder = tempfile.mkdtemp(prefix="scorecheck-")
            self.path = Path(folder, "rows")
            self.remove = weakref.finalize(self, _remove, folder, os.getpid())


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # and not a forked child
        shutil.rmtree(folder, ignore_errors=True)

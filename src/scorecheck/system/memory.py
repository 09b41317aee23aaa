"""Give freed memory back to the system."""

import ctypes
import sys


def release_freed() -> None:
    """glibc keeps what each thread has freed, and new threads may not be handed the same heaps."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)

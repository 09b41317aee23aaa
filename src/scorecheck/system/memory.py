"""How a process that is ours alone gets its memory."""

import ctypes
import sys

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """glibc gives each thread a heap, and keeps what was freed there. A reading's new threads may
    get new heaps beside the old. One does no harm, since NumPy allocates under the GIL."""
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(_M_ARENA_MAX, 1)

"""A small parent process that outlives the work, to clean up and to say how it ended.

Python cannot do that from inside. Refused memory, Polars aborts and OpenBLAS exits with status 1;
the kernel kills without notice; and a signal's handler waits for compiled code to return. So the
process forks before it loads those libraries. The child goes on as the program, with a temporary
folder of its own. The parent waits, removes that folder and any draft, and exits in its place.
"""

import os
import shutil
import signal
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from scorecheck.cli import endings
from scorecheck.cli.streams import Strict, reopened
from scorecheck.system.memory import share_one_heap

_FINISHED = b"\0finished\0"  # from the child: its status is one that it chose
_DRAFTS = "drafts"  # a folder of links to those that lie outside the temporary folder


@contextmanager
def supervised(*, wanted: bool) -> Iterator[None]:
    """Run the block, and the rest of the program, in a child. The parent never returns."""
    has_threads = threading.active_count() > 1 or {"numpy", "polars"} & sys.modules.keys()
    folder = _fork() if wanted and hasattr(os, "fork") and not has_threads else None
    if folder is None:
        yield
        return
    from scorecheck.system import copies, forks, output

    def note_draft(draft: Path) -> None:
        with suppress(OSError):  # a full temporary folder must not stop a write elsewhere
            (folder / _DRAFTS).mkdir(exist_ok=True)
            (folder / _DRAFTS / draft.name).symlink_to(draft)

    warnings.showwarning = _warn_by_way_of_parent
    forks.trust_this_process()
    copies.own_this_process()
    output.draft_watchers.append(note_draft)
    tempfile.tempdir = os.environ["TMPDIR"] = str(folder)
    yield
    os.write(2, _FINISHED)


def _warn_by_way_of_parent(message: object, category: type, *_: object, **__: object) -> None:
    """A library that is short of memory warns before it fails, and a refusal is one line."""
    os.write(2, f"{category.__name__}: {message}\n".encode(errors="backslashreplace"))


def _fork() -> Path | None:
    """In the child, its temporary folder; or None if the work must go on unsupervised."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, endings.STOP_SIGNALS)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if ignored, the child's status would be lost
    folder = None
    try:
        folder = Path(tempfile.mkdtemp(prefix="scorecheck-")).absolute()
        (heard, said), (lifeline, held) = os.pipe(), os.pipe()
        child = os.fork()
    except OSError:
        if folder:
            _sweep(folder)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return None
    if child:
        os.close(said)
        _supervise(child, heard, folder, mask)
    os.close(heard)
    os.close(held)
    # Our own words go straight to standard error. Those of compiled code go by way of the parent.
    if isinstance(sys.stderr, Strict):
        sys.stderr = reopened(os.dup(2), sys.stderr, "standard error")
    os.dup2(said, 2)
    os.close(said)
    share_one_heap()  # before any thread has one of its own
    with suppress(RuntimeError):  # no room for a thread
        threading.Thread(target=_follow_parent, args=(lifeline, folder), daemon=True).start()
    for each in endings.heeded_signals():
        signal.signal(each, _die)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return folder


def _die(number: int, _: object) -> None:
    """End at once and without a word: the parent cleans up and speaks."""
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _follow_parent(lifeline: int, folder: Path) -> None:
    """The pipe ends only if the parent is killed outright, and the work must then end too."""
    os.read(lifeline, 1)
    _sweep(folder)
    os._exit(endings.FAULT)


def _supervise(child: int, heard: int, folder: Path, mask: set[int | signal.Signals]) -> NoReturn:
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        os.kill(child, signal.SIGKILL)

    status = endings.FAULT
    try:
        for each in endings.heeded_signals():
            signal.signal(each, stop)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        with os.fdopen(heard, "rb") as pipe:
            said = pipe.read()
        signal.pthread_sigmask(signal.SIG_BLOCK, endings.STOP_SIGNALS)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        _sweep(folder)
        status = endings.stopped(received[0]) if received else _judge(code, said)
    finally:
        os._exit(status)


def _judge(code: int, said: bytes) -> int:
    """The status for the child's exit code, which is minus the signal that killed it, if any."""
    text = said.replace(_FINISHED, b"").decode(errors="replace")
    if _FINISHED in said and code >= 0:
        if code != endings.REFUSED:  # a refusal has said it all, in one line
            with suppress(Exception):
                sys.stderr.write(text)
        return code
    if endings.tells_of_memory(text):
        return endings.out_of_memory()
    if code == -signal.SIGKILL:
        return endings.out_of_memory("the system killed the process")
    if code >= 0:
        return endings.crashed(text, f"a library exited with status {code}")
    if -code in (signal.SIGABRT, signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGFPE):
        return endings.crashed(text, signal.Signals(-code).name)
    return endings.stopped(-code)


def _sweep(folder: Path) -> None:
    for link in folder.glob(f"{_DRAFTS}/*"):
        shutil.rmtree(link.readlink(), ignore_errors=True)
    shutil.rmtree(folder, ignore_errors=True)

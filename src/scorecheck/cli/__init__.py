"""The command line: parse, call, print, exit."""

import atexit
import gc
import os
import sys

TYPE_CHECKING = False  # nothing slow is imported before Ctrl-C is handled
if TYPE_CHECKING:
    from collections.abc import Sequence


def main(arguments: "Sequence[str] | None" = None) -> int:
    """Run a command and return its exit status.

    Without ``arguments`` it is the process's own command, and runs under a supervisor.
    """
    if arguments is None:
        # Searching the imported modules for cycles, as they load and again at the exit, would
        # take a fifth of a small report's time.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
        # Its threads spin after each product, on the cores that the readings need.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from scorecheck.cli.endings import explain, signals_as_exceptions
        from scorecheck.cli.streams import strict_streams
        from scorecheck.cli.supervisor import supervised

        with strict_streams(), signals_as_exceptions(), supervised(wanted=arguments is None):
            try:
                from scorecheck.cli.app import run_command

                return run_command(arguments)
            except BaseException as error:  # a panic in Polars is no Exception
                return explain(error)
    except KeyboardInterrupt:
        print("scorecheck: interrupted", file=sys.stderr)
        return 130

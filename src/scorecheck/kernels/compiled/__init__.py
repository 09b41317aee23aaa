"""The compiled loops. Importing this package imports Numba, so ask ``use_compiled`` first.
Call them under ``if_at_hand``, or the caller may wait for the compiler.

Every loop runs on its caller's thread without the GIL. Numba's own thread pools are not used,
since they do not all survive a fork. A loop calls only loops of its own file: Numba's cache does
not notice a change in another.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic

from scorecheck.kernels.switch import before_compiling

F = TypeVar("F", bound=Callable[..., Any])


class _Gate(event.Listener):  # type: ignore[misc]
    """Numba announces a compilation once it has looked in its cache, and before any work."""

    def on_start(self, announced: Any) -> None:
        loop = announced.data["dispatcher"]
        if str(loop.py_func.__module__).startswith(__name__):
            before_compiling(loop.stats.cache_path)

    def on_end(self, announced: Any) -> None:
        pass


event.register("numba:compile", _Gate())


def kernel(function: F, **options: Any) -> F:
    try:
        return cast(F, numba.njit(function, nogil=True, cache=True, **options))
    except RuntimeError:  # no folder for the cache is writable
        return cast(F, numba.njit(function, nogil=True, **options))


def summing_kernel(function: F) -> F:
    """One that may add in any order, which lets it use vector instructions."""
    return kernel(function, fastmath={"reassoc"})


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for ``array[index]`` to be brought into the cache. An index past the end is harmless."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        start = context.make_array(signature.args[0])(context, builder, given[0]).data
        address = builder.bitcast(builder.gep(start, [given[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, to_keep, of_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(hint, [address, to_read, to_keep, of_data])
        return context.get_dummy_value()

    return numba.void(array, numba.int64), generate


prefetch = intrinsic(_prefetch)

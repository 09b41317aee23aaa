"""Arrow's arrays and batches in a form that Polars reads."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa


def for_polars(array: Any) -> Any:
    """Polars panics on decimal256, so its digits go as text, from which numbers are read."""
    if isinstance(array.type, pa.BaseExtensionType):
        return for_polars(array.cast(array.type.storage_type))
    if pa.types.is_decimal256(array.type):
        fits = array.type.precision <= 38
        narrow = pa.decimal128(array.type.precision, array.type.scale) if fits else pa.string()
        return array.cast(narrow)
    return array


def coalesce_batches(
    batches: Iterable[Any], rows: int, size: float = float("inf")
) -> Iterator[Any]:
    """Join small batches into tables of about this many rows, or bytes if that is less."""
    held: list[Any] = []
    count = used = 0
    for batch in batches:
        if held and (count + len(batch) > rows or used > size):
            yield pa.Table.from_batches(held).combine_chunks()
            held, count, used = [], 0, 0
        held.append(batch)
        count, used = count + len(batch), used + batch.nbytes
    if held:
        yield pa.Table.from_batches(held).combine_chunks()

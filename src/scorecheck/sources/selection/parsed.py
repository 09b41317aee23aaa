"""What would mislead in a condition, as seen in the operations that Polars parsed it into."""

import json
from collections.abc import Iterator
from contextlib import suppress

import polars as pl

FAULTS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
_OF_MANY_ROWS = {"Len", "Agg", "Over", "Explode", "Sort", "SortBy", "Slice", "Gather", "Filter"}
_TRUTHS = {"true", "false"}  # Polars compares true and false with text as if they were these


def reads_many_rows(condition: pl.Expr) -> bool:
    return not _OF_MANY_ROWS.isdisjoint(map(_operation, _parts(condition)))


def silent_conversions(condition: pl.Expr, columns: pl.DataFrame) -> Iterator[str]:
    """Where Polars would convert a value unasked or cut off its digits, and what to write."""
    for part in _parts(condition):
        result, given = _type(part, columns), [_type(each, columns) for each in part.meta.pop()]
        operation, has_number = _operation(part), any(each.is_numeric() for each in given)
        is_set_against_number = has_number and operation not in ("Mul", "Div")
        if pl.Duration in given and (result.is_numeric() or is_set_against_number):
            yield (
                "a span of time needs its unit. Write it like closed - opened > INTERVAL '30 days'."
            )
        if has_number and any(each in (pl.Date, pl.Datetime, pl.Time) for each in given):
            yield (
                "it sets a date against a number. Put a date in quotes: '2025-07-01', and write a "
                "span like opened + INTERVAL '30 days'."
            )
        if pl.Boolean in given and operation in ("Eq", "NotEq") and _texts(part) - _TRUTHS:
            yield "it compares a column of true and false with text. Write TRUE or FALSE, unquoted."
        has_float = any(each.is_float() for each in given)
        chooses_number = has_number and operation in ("Coalesce", "Ternary")
        if result == pl.String and (has_float or chooses_number):
            yield "it makes text of a number. Numbers go without quotes."
        if has_float and len(given) == 1 and result.is_integer():
            yield "a cast to an integer cuts off the decimals. Write FLOOR(x)."
        if has_float and len(given) == 1 and result.is_decimal():
            yield "a cast to DECIMAL sends 0.25 to 0.2. Compare with < and >=."


def _texts(part: pl.Expr) -> set[str]:
    """The texts in quotes among its operands."""
    literals = (pl.select(each).item() for each in part.meta.pop() if each.meta.is_literal())
    return {each for each in literals if isinstance(each, str)}


def _parts(expression: pl.Expr) -> Iterator[pl.Expr]:
    """Its operations, the innermost first."""
    left, found = [expression], []
    while left:
        found.append(part := left.pop())
        left += part.meta.pop()
    return reversed(found)


def _type(part: pl.Expr, columns: pl.DataFrame) -> pl.DataType:
    with suppress(*FAULTS):
        return columns.lazy().select(part).collect_schema().dtypes()[0]
    # Text that stands for a date is typed only when the whole query is.
    return pl.Duration() if _operation(part) == "Minus" else pl.Null()


def _operation(part: pl.Expr) -> str:
    """As Polars names it, such as Mul or Coalesce."""
    node = json.loads(part.meta.serialize(format="json"))
    while isinstance(node, dict):
        kind, inner = next(iter(node.items()))
        if kind in ("BinaryExpr", "Function"):
            inner = inner.get("op") or inner["function"]
        node = inner if kind in ("BinaryExpr", "Function", "Sql", "Binary") else kind
    return str(node)

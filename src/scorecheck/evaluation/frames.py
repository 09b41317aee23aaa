"""Results as Polars frames, in which what is undefined is null. Polars loads with the first."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from scorecheck.core.estimate import Estimate
from scorecheck.core.result import flattened
from scorecheck.system.forks import check_polars

if TYPE_CHECKING:
    import polars as pl

# A column's type goes by its name, in every frame. All others hold floats.
_TEXT = (
    *("score", "baseline", "measure", "rule", "verdict", "reason", "against", "kind", "id"),
    *("column", "group", "period", "first", "last", "conditions", "cause", "grade", "light"),
    "audit_status",
)
_FLAGS = ("found", "explained", "mature", "steady", "fails", "lower_bound")
_TYPES = dict.fromkeys(_TEXT, str) | dict.fromkeys(_FLAGS, bool)


def frame(
    rows: Iterable[Mapping[str, Any]], columns: Sequence[str], /, **types: type
) -> "pl.DataFrame":
    """These columns of the rows, with null for what a row lacks."""
    import polars as pl

    schema = {name: types.get(name) or _TYPES.get(name, float) for name in columns}
    listed = [[None if (e := row.get(name)) != e else e for name in columns] for row in rows]
    return pl.DataFrame(listed, schema, orient="row")


def of_arrays(columns: Mapping[str, Any]) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame([pl.Series(name, e, nan_to_null=True) for name, e in columns.items()])


def stacked(frames: Mapping[str, "pl.DataFrame"], column: str) -> "pl.DataFrame":
    """One under another, after a ``column`` of their names."""
    import polars as pl

    check_polars()
    named = (each.select(pl.lit(name).alias(column), "*") for name, each in frames.items())
    return pl.concat(named, how="diagonal_relaxed")


def cells(result: object) -> dict[str, Any]:
    """A result as a row. An estimate ``auc`` gives ``auc``, ``auc_low`` and ``auc_high``."""
    row: dict[str, Any] = {}
    for name, each in flattened(result, "_"):
        if isinstance(each, Estimate):
            row |= {name: each.value, f"{name}_low": each.low, f"{name}_high": each.high}
        else:
            row[name] = each
    return row


def with_limits(*names: str) -> list[str]:
    """The columns that hold these estimates."""
    return [name + end for name in names for end in ("", "_low", "_high")]


def limits(estimate: Estimate) -> dict[str, float]:
    """For a frame that has one estimate in a row."""
    return {"low": estimate.low, "high": estimate.high}

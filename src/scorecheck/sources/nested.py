"""Names that reach into a column: ``out.p`` for a field, and ``probs[1]`` for a list's item."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from scorecheck.errors import InputError, suggest
from scorecheck.sources.arrays import is_absent, is_columnar, is_pandas, series_from_array

if TYPE_CHECKING:
    import polars as pl

Steps: TypeAlias = tuple[str | int, ...]

_STEP = r"\.([^.\[]+)|\[([0-9]{1,9})\]"
_AS_WRITTEN = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


class Path(NamedTuple):
    """A name as a column and the steps into it. A column's very name has none."""

    name: str
    column: str
    steps: Steps

    @staticmethod
    def of(name: str, holds: Callable[[str], bool]) -> "Path":
        cuts = [each.start() for each in re.finditer(r"(?<=.)[.\[]", name)]
        for cut in reversed(cuts) if cuts and not holds(name) else ():
            if holds(name[:cut]) and re.fullmatch(f"(?:{_STEP})+", name[cut:]):
                steps = tuple(key or int(at) for key, at in re.findall(_STEP, name[cut:]))
                return Path(name, name[:cut], steps)
        return Path(name, name, ())

    def within(self, column: Any) -> Any:
        """What the steps lead to in each row. It is missing where a row has no such part."""
        if not self.steps:
            return column
        if is_columnar(column):
            return self._in_series(series_from_array(column, self.column).alias(""))
        if getattr(column, "ndim", 1) == 2 and (at := self.steps[0]) in range(column.shape[1]):
            return self._replace(steps=self.steps[1:]).within(np.asarray(column)[:, int(at)])
        values = [self._in_object(each, self.steps) for each in column]
        if is_pandas(column, "Series"):
            return type(column)(values, index=column.index, dtype=object)
        return values

    def _in_series(self, series: "pl.Series") -> "pl.Series":
        import polars as pl

        for at, step in enumerate(self.steps):
            dtype = series.dtype
            if isinstance(dtype, pl.Struct):
                if step not in (fields := series.struct.fields):
                    raise self._refusal(f"has no {step!r} there. {suggest(str(step), fields)}")
                series = series.struct.unnest().to_series(fields.index(str(step))).alias("")
            elif isinstance(dtype, pl.List | pl.Array) and isinstance(step, int):
                items = series.list if isinstance(dtype, pl.List) else series.arr
                series = items.get(step, null_on_oob=True)
            else:
                values = [self._in_object(each, self.steps[at:]) for each in series.to_list()]
                kind = dtype.value if isinstance(dtype, pl.Map) else pl.String
                return pl.Series(values, dtype=kind, strict=False)
        return series

    def _in_object(self, value: Any, steps: Steps) -> Any:
        if is_absent(value) or (isinstance(value, str) and not value.strip()):
            return None
        try:
            whole = _AS_WRITTEN.decode(value) if isinstance(value, str) else value
        except (ValueError, RecursionError):
            whole = value
        kinds = Mapping if isinstance(steps[0], str) else list | tuple | np.ndarray
        if whole is not None and not isinstance(whole, kinds):
            what = "fields" if kinds is Mapping else "list"
            raise self._refusal(f"holds {str(value)[:40]!r}, which has no {what} that can be read.")
        if isinstance(found := step_into(whole, steps), dict | list | tuple | np.ndarray):
            raise self._refusal("holds several values there. Name one of them.")
        return str(found).lower() if isinstance(value, str) and isinstance(found, bool) else found

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"There is no column {self.name!r}, and {self.column!r} {cause}")


def column_in(table: Any, name: str) -> Any:
    """From anything that gives an array for a column's name."""

    def holds(each: str) -> bool:
        held = table if isinstance(table, Mapping) else getattr(table, "column_names", None)
        return each in (table.columns if held is None or is_pandas(table, "DataFrame") else held)

    path = Path.of(name, holds)
    return path.within(table[path.column])


def step_into(value: Any, steps: Steps) -> Any:
    for step in steps:
        if isinstance(step, str):
            value = value.get(step) if isinstance(value, Mapping) else None
        else:
            has_it = isinstance(value, list | tuple | np.ndarray) and step < len(value)
            value = value[step] if has_it else None
    return value


def leaves(name: str, value: Any, steps: Steps) -> Iterator[tuple[str, Steps]]:
    """The name of each single value inside this one, and the steps to it."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from leaves(f"{name}.{key}", member, (*steps, key))
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from leaves(f"{name}[{at}]", item, (*steps, at))
    else:
        yield name, steps

"""What all results share: their JSON, and how they show themselves."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from html import escape
from typing import TYPE_CHECKING, Any, ClassVar

from scorecheck.core.estimate import Estimate, with_interval
from scorecheck.core.plain import INTERNAL, entries, plain, unbox
from scorecheck.core.wording import count


class Result:
    """A base for dataclasses: ``class Budget(Result, shown=("top", "recall"))``.

    The repr has the ``shown`` fields, rounded. A notebook gets a table of all the fields.
    A subscript gives that key of the result's JSON.
    """

    _shown: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls, shown: tuple[str, ...] = ()) -> None:
        cls._shown += shown
        if cls._shown:  # a dataclass writes a repr unless the class has its own
            cls.__repr__ = Result.__repr__  # type: ignore[method-assign]

    def __post_init__(self) -> None:
        unbox(self)

    if not TYPE_CHECKING:  # type checkers hold code to the attributes

        def __getitem__(self, key):
            return plain(entries(self)[key])

        def __iter__(self):
            return iter(entries(self))

        def keys(self):
            return entries(self).keys()

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON values.

        Returns
        -------
        dict
        """
        found: dict[str, Any] = plain(self)
        return found

    def __repr__(self) -> str:
        values = {name: getattr(self, name) for name in self._shown}
        parts = [f"{k}={_short(k, each)}" for k, each in values.items() if each is not None]
        more = len(parts) < len(fields(self))  # type: ignore[arg-type]
        return f"{type(self).__name__}({', '.join(parts + (['...'] if more else []))})"

    def _repr_html_(self) -> str:
        held = ((name, each) for name, each in flattened(self, ".") if each is not None)
        said = ((name, e if isinstance(e, str) else _short(name, e)) for name, e in held)
        rows = "".join(
            f'<tr><th>{escape(name)}</th><td style="text-align:left">{escape(words)}</td></tr>'
            for name, words in said
        )
        heading = f"<caption>{type(self).__name__}</caption>"
        return f'<table class="tex2jax_ignore mathjax_ignore">{heading}{rows}</table>'


def flattened(result: object, joint: str, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A result's public fields, as Python values. Those of a result within it follow that one's
    name and the ``joint``. An estimate stays whole."""
    declared = getattr(result, "__dataclass_fields__", {})
    for name, value in vars(result).items():
        if name in declared and declared[name].metadata == INTERNAL:
            continue
        if is_dataclass(value) and not isinstance(value, Estimate):
            yield from flattened(value, joint, prefix + name + joint)
        else:
            yield prefix + name, value


def _short(name: str, value: object) -> str:
    if isinstance(value, Estimate):
        return with_interval(value)
    # A rounded threshold would flag other rows.
    return count(value) if isinstance(value, float) and name != "threshold" else repr(value)

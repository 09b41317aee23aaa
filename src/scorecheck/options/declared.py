"""All that must be known of an option, stated once on its field."""

from collections.abc import Callable, Mapping
from dataclasses import Field, dataclass, field
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    Literal,
    TypeAlias,
    TypeVar,
    dataclass_transform,
    get_args,
    get_origin,
)

from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import Check, check_choice

Given = TypeVar("Given")
Held = TypeVar("Held")


class Accepts(Generic[Given, Held]):
    """The type of an option that Python may give in more forms than its field keeps."""

    if TYPE_CHECKING:  # type checkers read a descriptor's two sides

        def __get__(self, options: object, owner: type) -> Held: ...

        def __set__(self, options: object, value: Given) -> None: ...


Column: TypeAlias = Accepts[Any, str | None]  # a name or, without a table, an array
Several: TypeAlias = Accepts[Any, tuple[str, ...]]
Table: TypeAlias = Accepts[Any, str | None]


@dataclass(frozen=True)
class Idle:
    """A flag that changes nothing in a report unless one of some options or facts is there. Python
    accepts it all the same, since a later call may use it."""

    unless: str  # names, with spaces between; idle.py has the facts
    needs: str


@dataclass(frozen=True, kw_only=True)
class Option:
    """A field of ``Options``. A ``Literal`` or ``bool`` is checked by its type."""

    help: str
    check: Check | None = None
    needs: tuple[str, ...] = ()
    needs_one_of: tuple[str, ...] = ()
    excludes: Mapping[str, str] = field(default_factory=dict)  # other options, and why
    idle: Idle | None = None

    # What its column holds, and whether a row needs a value there or is in a part named by it.
    column: Literal["number", "key", "time", "label"] | None = None
    role: Literal["required", "optional", "divider", "extra"] = "required"
    is_input: bool = False  # it names a file that is read
    only_files: bool = False  # it says how to read a file, and means nothing for a table
    in_reference: bool = True  # false if it only divides rows, which a reference does not need

    # The figures, or kinds of figure, that cannot be set against a result saved with another value.
    changes: tuple[str, ...] = ()
    unrecorded: Any = None  # what results used before they recorded it, unless that is the default

    flag: Any = None  # the type in which the command reads it, unless the field's will do
    from_flag: Callable[[Any], Any] | None = None
    commas: bool = False  # several values are typed as one word

    # From the field itself.
    name: str = ""
    type: Any = None
    default: Any = None

    @property
    def accepted(self) -> Any:
        return get_args(self.type)[0] if get_origin(self.type) is Accepts else self.type

    @property
    def held(self) -> Any:
        return get_args(self.type)[1] if get_origin(self.type) is Accepts else self.type

    @property
    def flag_type(self) -> Any:
        if self.flag or self.commas:
            return self.flag or str
        return list[str] if self.default == () else self.held

    @property
    def described(self) -> str:
        has_default = self.default not in (None, ()) and self.default is not False
        return f"{self.help} Default: {self.default}." if has_default else self.help

    def checked(self, value: Any) -> Any:
        """A value in the form that the field keeps."""
        if self.type is bool:
            if value not in (True, False):
                raise InputError(f"{spell_option(self.name)} must be true or false.")
            return bool(value)
        for each in (self.type, *get_args(self.type)):
            if get_origin(each) is Literal:
                check_choice(self.name, value, get_args(each))
        if self.column and not isinstance(value, str):
            raise InputError(f"With a table or file, {spell_option(self.name)} is a column's name.")
        return self.check(self.name, value) if self.check else value

    def check_beside(self, given: Mapping[str, Any]) -> None:
        """Refuse it without the options that it needs, or with one that it excludes."""
        for choices in (*((each,) for each in self.needs), self.needs_one_of):
            if choices and given.keys().isdisjoint(choices):
                needed = " or ".join(map(spell_option, choices))
                raise InputError(f"{spell_option(self.name)} needs {needed}.")
        for other in filter(given.__contains__, self.excludes):
            raise InputError(
                f"{spell_option(self.name)} cannot be combined with {spell_option(other)}: "
                f"{self.excludes[other]}."
            )


def option(help: str, default: Any = None, **more: Any) -> Any:
    """A field, with any of the attributes of ``Option``."""
    return field(default=default, metadata={"help": help, **more})


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
def options_class(cls: type[Held]) -> type[Held]:
    """A frozen dataclass. Told that it is frozen, mypy would read inherited fields as given."""
    return dataclass(frozen=True, kw_only=True)(cls)


def declared(each: Field[Any]) -> Option:
    return Option(name=each.name, type=each.type, default=each.default, **each.metadata)

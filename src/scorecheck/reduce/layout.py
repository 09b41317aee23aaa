"""Which column plays which part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from scorecheck.core.values import Label, label_of
from scorecheck.errors import InputError, spell_option, suggest
from scorecheck.options import OPTIONS, Options
from scorecheck.reduce.batch import CURRENT, Field
from scorecheck.reduce.classes import OneClass, share_a_label
from scorecheck.reduce.labels import event_label

_COLUMNS = {
    role: [name for name, each in OPTIONS.items() if each.column and each.role == role]
    for role in ("required", "optional", "divider", "extra")
}


@dataclass(frozen=True)
class Layout:
    """All that a worker needs to turn a batch into checked rows."""

    label: str
    scores: Sequence[str]
    options: Options
    # Squared weights are held in this unit, so that they neither overflow nor vanish.
    unit: float = 1.0
    # What the non-events' weights are multiplied by to reach a stated prevalence.
    nonevent_factor: float | None = None
    # The non-events' label, if rows with a third one are left out.
    nonevent: Label | None = None
    # Of a reference: the labels of the rows that it is compared with.
    familiar: frozenset[Label] = frozenset()
    # The repeat of a cross-validation whose rows are kept, if the others' are left out.
    only_repeat: str | None = None
    # If there are several classes, ``scores`` has the columns of all, and any of them is an event.
    classes: tuple[OneClass, ...] = ()

    def __post_init__(self) -> None:
        for name in self.options.reverse:
            if name not in self.scores:
                raise InputError(
                    f"{spell_option('reverse')} names {name!r}, which is not among the scores. "
                    f"{suggest(name, self.scores)}"
                )
        if self.options.scale and not any(map(self.scale, self.scores)):
            other = "reverse" if any(map(self.is_reversed, self.scores)) else "grade_order"
            raise InputError(
                f"{spell_option('scale')} declares a chance of the event, but every score is in "
                f"{spell_option(other)}. Leave one of the two out."
            )
        for name in filter(self.is_reversed, filter(self.is_rating, self.scores)):
            raise InputError(
                f"{name!r} takes its direction from {spell_option('grade_order')}, safest first, "
                f"and cannot be turned. Name only the other scores in {spell_option('reverse')}."
            )
        for name in {self.label, *self.scores}.intersection(self.options.slices):
            raise InputError(
                f"{spell_option('slices')} names {name!r}, which is the label or a score. Name "
                "columns that describe the rows."
            )
        if not self.classes and event_label(self.options.positive) in self.competing:
            raise InputError(f"{spell_option('competing')} names the label of the event itself.")

    def of_class(self, own: OneClass) -> "Layout":
        """As if that class were judged alone."""
        options, names = self.options, [name for name, _ in own.scores]
        changes: dict[str, Any] = {
            "reverse": [name for name, column in own.scores if column in options.reverse]
        }
        if share_a_label(self.classes):
            changes |= {"positive": own.name, "others": "negative"}
            rivals = [each.name for each in self.classes if each != own and options.horizon]
            changes["competing"] = [*options.competing, *rivals]
        if len(changes["reverse"]) == len(names):
            changes["scale"] = None
        options = replace(options, **changes)
        return replace(self, label=own.column, scores=names, options=options, classes=())

    @property
    def held(self) -> list[str]:
        """The keys of ``Rows.scores``."""
        return [*self.scores, *(each.key for each in self.classes)]

    @property
    def labels(self) -> list[Field]:
        return list(dict.fromkeys([self.label_field, *(each.field for each in self.classes)]))

    @property
    def competing(self) -> list[Label]:
        return list(map(label_of, self.options.competing))

    def grade_of(self, score: str) -> str | None:
        """The column of grades that goes with a score. Given only their order, it is the score."""
        return self.options.grade or (score if self.options.grade_order else None)

    def is_rating(self, score: str) -> bool:
        """Whether the score is a column of grades, which are numbered from 1 in their order."""
        return bool(self.options.grade_order) and self.grade_of(score) == score

    @property
    def grade_columns(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self.grade_of, self.scores))))

    def is_reversed(self, score: str) -> bool:
        return self.options.lower_is_positive or score in self.options.reverse

    def scale(self, score: str) -> str | None:
        """A reversed score is no chance of the event, so a declared scale is the others'."""
        return None if self.is_reversed(score) or self.is_rating(score) else self.options.scale

    @property
    def label_field(self) -> Field:
        return Field(self.label, "label")

    def score_field(self, name: str) -> Field:
        if self.is_rating(name):
            return Field(name, "key")
        return Field(name, "percent" if self.scale(name) == "percent" else "number")

    def group_field(self, name: str) -> Field:
        return Field(name, "number" if name in self.options.edges else "key")

    def field(self, option: str) -> Field | None:
        """The column that an option names, if it was given."""
        name, kind = getattr(self.options, option), OPTIONS[option].column
        return None if name is None or kind is None else Field(name, kind)

    def _fields(self, role: str) -> list[Field]:
        return list(filter(None, map(self.field, _COLUMNS[role])))

    @property
    def dividers(self) -> list[str]:
        """The columns whose values name parts of the rows."""
        named = (each.name for each in self._fields("divider"))
        return list(dict.fromkeys([*self.options.by, *named, *self.grade_columns]))

    @property
    def required(self) -> list[Field]:
        """The columns, other than the label, that a row must have a value in."""
        fields = [
            *map(self.score_field, self.scores),
            *self._fields("required"),
            *map(self.group_field, self.dividers),
        ]
        return list(dict.fromkeys(fields))

    @property
    def extras(self) -> list[Field]:
        """The columns that only slices and errors look at. They may be empty."""
        return [*self._fields("extra"), *(Field(name, "feature") for name in self.options.slices)]

    @property
    def fields(self) -> list[Field]:
        may_be_empty = [*self._fields("optional"), *([CURRENT] if self.options.current else [])]
        return list(dict.fromkeys([*self.labels, *self.required, *may_be_empty, *self.extras]))

"""The refusal of cases whose rows disagree, in the words of the data."""

import operator
from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from scorecheck.core.arrays import Ints
from scorecheck.core.wording import plural
from scorecheck.errors import InputError, spell_option
from scorecheck.reduce.batch import Batch, Field, Source
from scorecheck.reduce.cases import Disagreement
from scorecheck.reduce.keys import group_codes, text_identities
from scorecheck.reduce.layout import Layout
from scorecheck.reduce.partitions import period_name

_OPTION_OF = {"audited": "audit"}


def disagreeing(found: Disagreement, source: Source, layout: Layout) -> InputError:
    options, values = layout.options, found.values
    option = _OPTION_OF.get(found.column, found.column)
    column = found.column if found.is_group else getattr(options, option)
    if not found.is_group and option == "cluster":
        values = sorted(spellings(source, column, values).values())
    period = options.case_period
    when = f" in {period_name(found.period, period)}" if period else ""
    case = spellings(source, str(options.case), [found.case])[found.case]
    return InputError(
        f"The rows of one case must agree on {column!r}, but {options.case} "
        f"{case!r}{when} has both {values[0]!r} and "
        f"{values[1]!r}. That is {plural(found.cases, 'case')} in all whose rows disagree. Give "
        f"each case one value, or name a finer id in {spell_option('case')}."
    )


def spellings(source: Source, column: str, identities: Sequence[int]) -> dict[int, str]:
    """Rows keep only a hash of a text, so it takes a reading to find the text again."""
    finding = partial(_spelled_in, Field(column, "key"), np.array(identities, np.int64))
    return source.fold(finding, partial(reduce, operator.or_))


def _spelled_in(field: Field, wanted: Ints, batch: Batch) -> dict[int, str]:
    column = batch.columns[field]
    if column.texts is None and column.values.dtype.kind in "iu":
        return dict(zip(wanted.tolist(), map(str, wanted.astype(column.values.dtype)), strict=True))
    names = group_codes(column).names if column.texts is None else column.texts
    held = text_identities(names)
    return {int(held[at]): names[at] for at in np.flatnonzero(np.isin(held, wanted)).tolist()}

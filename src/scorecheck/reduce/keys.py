"""Cluster and group values in a form that is the same for every source."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

import numpy as np

from scorecheck.core.arrays import Array, Ints
from scorecheck.core.values import name_of
from scorecheck.reduce.batch import Column

_HALF = 2**63  # of the 64-bit integers


@dataclass(frozen=True)
class Coded:
    """Each row's group, as a code into ``names``. Names are distinct, but may go unused."""

    codes: Array
    names: Sequence[str]


class Texts(list[str]):
    """Texts that many batches share, and that are therefore hashed only once."""

    @cached_property
    def identities(self) -> Ints:
        return _hash_all(self)


def group_codes(column: Column) -> Coded:
    if column.texts is None:
        distinct, codes = np.unique(column.values, return_inverse=True)
        return Coded(codes, [name_of(each) for each in distinct])
    names: dict[str, int] = {}
    recoded = [names.setdefault(name_of(text), len(names)) for text in column.texts]
    return Coded(np.array(recoded, dtype=np.int64)[column.values], list(names))


def identities(column: Column) -> Ints:
    """A 64-bit identity for each row: a whole number itself, and otherwise a hash."""
    values = column.values
    if column.texts is None and values.dtype.kind in "iu":
        return values.astype(np.int64, copy=False)
    coded = group_codes(column) if column.texts is None else Coded(values, column.texts)
    return text_identities(coded.names)[coded.codes]


def text_identities(texts: Sequence[str]) -> Ints:
    return texts.identities if isinstance(texts, Texts) else _hash_all(texts)


def _hash_all(texts: Sequence[str]) -> Ints:
    return np.fromiter(map(_identity, texts), dtype=np.int64, count=len(texts))


def _identity(text: str) -> int:
    text = name_of(text)
    is_whole = len(text) <= 20 and text.removeprefix("-").isdecimal()
    if is_whole and str(number := int(text)) == text and -_HALF <= number < 2 * _HALF:
        return number if number < _HALF else number - 2 * _HALF  # as an unsigned column wraps
    digest = blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)

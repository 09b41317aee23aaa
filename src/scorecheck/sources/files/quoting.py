"""Cut delimited text between rows, with its quotes in the one form that a fast parser can trust.

In that form a quote opens a field, closes it or is doubled inside it, so a byte lies inside
quotes exactly when an odd number of them come before it.
"""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from scorecheck.core.arrays import Array, Bools
from scorecheck.errors import InputError
from scorecheck.sources.files.lines import MAX_LINE_BYTES, count_lines, too_long

QUOTE, FEED, RETURN = b'"\n\r'


def whole_rows(
    blocks: Iterable[tuple[int, bytes]], separator: bytes, name: str
) -> Iterator[tuple[int, bytes]]:
    """Blocks of lines as blocks of rows, each with the number of its first line."""
    rest, rest_line = b"", 0
    for line, block in blocks:
        if rest:
            line, block, rest = rest_line, rest + block, b""
        if b'"' in block:
            block, rest = _cut(block, separator, line, name)
        if rest:
            rest_line = line + count_lines(block)
            if len(rest) > MAX_LINE_BYTES:
                raise too_long(rest_line, name)
        if block:
            yield line, block
    if rest:
        raise _left_open(rest_line, name)


def in_quotes(data: Array) -> Bools:
    """Which bytes are an opening quote or follow one."""
    inside = _running_parity(_bits(data, QUOTE))
    return np.unpackbits(inside.view(np.uint8), count=len(data), bitorder="little").view(bool)


def _bits(data: Array, byte: int) -> Array:
    """Where the byte stands, as one bit for each place and 64 to a word."""
    words = np.zeros(len(data) // 64 + 1, "<u8")
    packed = np.packbits(data == byte, bitorder="little")
    words.view(np.uint8)[: len(packed)] = packed
    return words


def _running_parity(words: Array) -> Array:
    for shift in (1, 2, 4, 8, 16, 32):
        words = words ^ (words << shift)
    words[1:] ^= -np.bitwise_xor.accumulate(words[:-1] >> 63)
    return words


def _is_followed(first: Array, second: Array) -> bool:
    return bool(((first << 1) & second).any() or ((first[:-1] >> 63) & second[1:]).any())


def _cut(block: bytes, separator: bytes, line: int, name: str) -> tuple[bytes, bytes]:
    """The whole rows, and the start of a row whose quoted field goes on in the next block."""
    data = np.frombuffer(block, np.uint8)
    quotes = _bits(data, QUOTE)
    inside = _running_parity(quotes)
    # What lies outside quotes, and is no border of a field, must not touch a quote.
    bare = ~(inside | quotes)
    for border in (separator[0], FEED, RETURN):
        bare &= ~_bits(data, border) if border in block else bare
    if _is_followed(bare, quotes) or _is_followed(quotes, bare):
        block = _requote(block, separator, line, name)
        data = np.frombuffer(block, np.uint8)
        inside = _running_parity(_bits(data, QUOTE))
    if inside.view("<i8")[-1] >= 0:  # the last bit: no quote is left open
        return block, b""
    ends = np.flatnonzero(((data == FEED) | (data == RETURN)) & ~in_quotes(data))
    cut = ends[-1] + 1 if len(ends) else 0
    return block[:cut], block[cut:]


def _requote(block: bytes, separator: bytes, line: int, name: str) -> bytes:
    """Drop spaces around quoted fields, and quote the fields that hold a bare quote (5" disk)."""
    border = re.escape(separator) + rb"\r\n"
    field_with_quote = re.compile(
        rb'(?<![^%b])(?: *(?P<quoted>"(?:[^"]++|"")*+(?:"|\Z)) *(?![^%b])|[^%b"]*+"[^%b]*+)'
        % ((border,) * 4)
    )

    def mend(field: re.Match[bytes]) -> bytes:
        if field["quoted"]:
            return field["quoted"]
        if field[0].lstrip().startswith(b'"') and field[0].count(b'"') % 2:
            raise _left_open(line + count_lines(block[: field.start()]), name)
        return b'"' + field[0].replace(b'"', b'""') + b'"'

    return field_with_quote.sub(mend, block)


def _left_open(line: int, name: str) -> InputError:
    return InputError(
        f"A quote in the row at line {line:,} of {name} is not closed where its field ends. "
        'Close it, and write a quote inside a quoted field twice (""); '
        "if the file was cut short, export it again."
    )

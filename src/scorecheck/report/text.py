"""Users' text, made harmless to show."""

import re

# Controls and escape codes, the marks that reorder a line, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    r"""The text with each control character spelled out, so that it is seen and not obeyed.

    >>> print(printable("a\x1b[2Jb"))
    a\x1b[2Jb
    """
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def shortened(text: str, most: int) -> str:
    """At most so many letters, of which the last marks a cut."""
    return text if len(text) <= most else f"{text[: most - 1]}…"

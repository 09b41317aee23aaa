"""The report is worded for rows. Where it judges cases, it says so in every sentence."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from scorecheck.questions.shape import Summary, settings
from scorecheck.report.document import Block, Chart, Paragraph, Section

Reword = Callable[[str], str]

_ROW = r"(?<![\w-])(?<!in a )([Rr])ow(s?)(?![\w-])"


def rewording(summary: Summary) -> Reword:
    """Turns "row" into "case" if cases are judged, except within the user's own names."""
    if not summary.data.cases:
        return str
    kept = sorted({e for e in _users_words(summary) if re.search(_ROW, e)}, key=len, reverse=True)
    pattern = re.compile("|".join([*(rf"(?<!\w){re.escape(e)}(?!\w)" for e in kept), _ROW]))
    return partial(
        pattern.sub, lambda m: {"R": "C", "r": "c"}[m[1]] + "ase" + m[2] if m[1] else m[0]
    )


def _users_words(summary: Summary) -> Iterator[str]:
    data = summary.data
    yield from (*summary.scores, data.label, data.positive, data.source)
    for column, groups in summary.groups.items():
        yield from (column, *groups)
    for given in settings(summary.options).values():
        yield from (
            e for e in (given if isinstance(given, list | tuple) else [given]) if isinstance(e, str)
        )


def reworded(section: Section, reword: Reword) -> Section:
    def block(each: Block) -> Block:
        if isinstance(each, Paragraph):
            return replace(each, text=reword(each.text))
        if isinstance(each, Chart):
            return replace(each, title=reword(each.title), caption=reword(each.caption))
        header, *rows = (list(map(reword, cells)) for cells in (each.header, *each.rows))
        title, note = reword(each.title), reword(each.note)
        return replace(each, title=title, header=header, rows=rows, note=note)

    return replace(
        section,
        blocks=list(map(block, section.blocks)),
        answers=list(map(reword, section.answers)),
        headline=reword(section.headline),
    )

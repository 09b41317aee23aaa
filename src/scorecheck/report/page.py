"""The report as one offline HTML page, and as a fragment for a notebook."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256
from importlib.resources import files
from itertools import groupby, islice
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from scorecheck.options.command import Command
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.questions.shape import Summary
from scorecheck.report import overview
from scorecheck.report.contents import Contents, contents
from scorecheck.report.document import Block, Chart, Section, Table
from scorecheck.report.explorer import explorer
from scorecheck.report.glance import glances
from scorecheck.report.page_methods import methods
from scorecheck.report.page_svg import Pictures
from scorecheck.report.terms import Terms
from scorecheck.report.text import printable

_PAGE_BYTES = 1_000_000
_CHART_BYTES = 50_000
_MOST_ROWS = (400, 150, 50)  # of a table; the next is tried where one makes the page too large
_WIDE_TABLE = 115  # letters across, beyond which a table takes the page's whole width
_PRINTED_TABLE = 105  # letters across paper, when all that can wrap does
_NARROWEST_WORDS = 14  # letters to which a long name wraps
_INTERVAL = re.compile(r"(\([^\s()]+ to [^\s()]+\)|\(no interval\))")


def page(
    summary: Summary | ClassSummary, *, command: str | None = None, note: str | None = None
) -> str:
    """The whole report. It makes no request, and reads well without its script."""
    report = contents(summary)
    advice, worries = report.advice, [(each.severity, each.text) for each in report.worries]
    lines = advice.answers if advice else []
    sections = [*report.sections, methods(report.record, command, report.compared)]
    pictures, script = Pictures(), _asset("folds.js") + _asset("explorer.js")
    charts = [block for each in sections for block in each.blocks if isinstance(block, Chart)]
    drawn = {id(chart): _inline(chart, report.summary, pictures) for chart in charts}
    parts: dict[str, Any] = {
        "note": note,
        "worries": worries,
        "advice": advice and list(zip(lines, glances(report.summary, advice), strict=False)),
        "further": advice and lines[len(lines) - len(advice.further) :],
        "explorer": advice and explorer(report.summary, advice.score),
        "places": {s.question: f"section-{i}" for i, s in enumerate(sections, 1) if s.blocks},
        "picture": lambda chart: drawn[id(chart)],
        "explorer_follows": _explorer_place(sections).title,
        "css": Markup(_asset("page.css") + pictures.css),
        "script": Markup(script),
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
    }
    for most_rows in _MOST_ROWS:
        html = _render("page.html", report, _fitted(sections, most_rows), terms=Terms(), **parts)
        if len(html.encode()) < _PAGE_BYTES:
            break
    return html


def notebook(summary: Summary | ClassSummary) -> str:
    """The answers, with the tables folded away. It takes the notebook's fonts and colors."""
    report = contents(summary)
    sections = _fitted(report.sections, _MOST_ROWS[-1])
    leading = (next((b for b in s.blocks if isinstance(b, Chart)), None) for s in sections)
    charts = [(e, _as_address(e, report.summary)) for e in islice(filter(None, leading), 2)]
    lines = report.advice.answers if report.advice else []
    return _render(
        "notebook.html",
        report,
        sections,
        charts=charts,
        lines=lines,
        worries=[(e.severity, e.text) for e in report.worries],
    )


def _as_address(chart: Chart, summary: Summary) -> str:
    """A PNG, since a notebook that is not trusted drops inline SVG."""
    from scorecheck.report.figures import picture

    png = picture(replace(chart, wide=False), summary, "png")
    return f"data:image/png;base64,{b64encode(png).decode()}"


def _fitted(sections: Sequence[Section], most_rows: int) -> list[Section]:
    """With no table too long for the page, or too wide for paper."""

    def fit(block: Block) -> Iterator[Block]:
        yield from _panels(block.cut(most_rows)) if isinstance(block, Table) else [block]

    return [replace(s, blocks=[each for b in s.blocks for each in fit(b)]) for s in sections]


def _panels(table: Table) -> Iterator[Table]:
    """Runs of columns that fit on paper, each led by the columns that name the rows."""

    def width(column: int) -> int:
        cells = (table.header[column], *(row[column] for row in table.rows))
        intervals = [len(found) for cell in cells for found in _INTERVAL.findall(cell)]
        words = [min(len(word), _NARROWEST_WORDS) for cell in cells for word in cell.split()]
        return max([0, *intervals, *words]) + 2

    widths, keys = list(map(width, range(len(table.header)))), range(table.text_columns)
    panels = [list(keys)]
    for column in range(table.text_columns, len(widths)):
        if sum(widths[i] for i in [*panels[-1], column]) > _PRINTED_TABLE:
            panels.append(list(keys))
        panels[-1].append(column)
    for panel in panels:
        header, *rows = ([row[i] for i in panel] for row in (table.header, *table.rows))
        title = table.title + (", continued" if panel is not panels[0] else "")
        note = table.note * (panel is panels[-1])
        yield replace(table, title=title, header=header, rows=rows, note=note)


def _render(template: str, report: Contents, sections: Sequence[Section], **more: Any) -> str:
    parts = vars(report) | {"overview": overview, "sections": sections}
    return _environment().get_template(template).render(parts | more)


def _inline(chart: Chart, summary: Summary, pictures: Pictures) -> Markup:
    """The chart as markup. A wide one is drawn a second time, narrow, for phones."""
    from scorecheck.report.figures import picture

    def markup(shape: Chart, *, pixels: bool) -> str:
        svg = picture(shape, summary, "svg", pixels=pixels)
        return pictures.inline(svg, printable(chart.title))

    def smallest(shape: Chart) -> str:
        lines = markup(shape, pixels=False)
        crowded = len(lines) > _CHART_BYTES
        return min(lines, markup(shape, pixels=True), key=len) if crowded else lines

    shapes = [chart, replace(chart, wide=False)] if chart.wide else [chart]
    return Markup("".join(map(smallest, shapes)))


def _explorer_place(sections: Sequence[Section]) -> Section:
    """The section on thresholds, or failing that the last before the methods."""
    about_thresholds = (each for each in sections if "threshold" in each.title.lower())
    return next(about_thresholds, sections[max(0, len(sections) - 2)])


def _runs(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    """Neighboring blocks of one kind, which may stand side by side."""
    return [(kind, list(run)) for kind, run in groupby(blocks, _kind)]


def _kind(block: Block) -> str:
    return "fold" if isinstance(block, Table) and block.detail else type(block).__name__.lower()


def _is_wide(table: Table) -> bool:
    longest_words = [max(each.split(), key=len, default="") for each in table.header]
    columns = zip(longest_words, *table.rows, strict=True)
    return sum(max(map(len, column)) + 3 for column in columns) > _WIDE_TABLE


def _with_quiet_intervals(words: str) -> Markup:
    """Set each interval apart, so that the eye finds the value before it."""
    if isinstance(words, Command):
        return escape(words)
    parts = enumerate(_INTERVAL.split(printable(words)))
    quiet = Markup('<span class="range">{}</span>')
    return Markup().join(quiet.format(part) if i % 2 else escape(part) for i, part in parts)


def _answer(words: str, summary: Summary) -> Markup:
    """An answer, with the score that it is about in bold where there are several."""
    words = str(words)
    names = "|".join(map(re.escape, sorted(summary.scores, key=len, reverse=True)))
    found = re.search(rf"(?<!\S)({names})(?=[:,.]?(?: |$))", words)
    if not found or len(summary.scores) == 1:
        return _with_quiet_intervals(words)
    parts = words[: found.start()], found[0], words[found.end() :]
    return Markup("{}<b>{}</b>{}").format(*map(_with_quiet_intervals, parts))


def _asset(name: str) -> str:
    return (files("scorecheck.report") / "templates" / name).read_text(encoding="utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("scorecheck.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"runs": _runs, "is_wide": _is_wide}
    environment.tests["command"] = lambda cell: isinstance(cell, Command)
    environment.filters |= {"numbers": _with_quiet_intervals, "answer": _answer}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment

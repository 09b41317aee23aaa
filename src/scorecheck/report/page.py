"""The report as one offline HTML page, and as a fragment for a notebook."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from hashlib import sha256
from importlib.resources import files
from itertools import groupby, islice
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from scorecheck.core.estimate import Ranged
from scorecheck.options.command import Command
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.questions.shape import Summary
from scorecheck.report import overview, style
from scorecheck.report.contents import Contents, contents
from scorecheck.report.cover import inputs
from scorecheck.report.document import Block, Chart, Table, Toned
from scorecheck.report.explorer import explorer, menu_links
from scorecheck.report.glance import glances
from scorecheck.report.page_layout import Fold, Placed, arranged, within_bounds
from scorecheck.report.page_methods import methods
from scorecheck.report.page_svg import Pictures
from scorecheck.report.steps import as_arguments, as_flags
from scorecheck.report.terms import glossary
from scorecheck.report.text import printable
from scorecheck.system.copies import map_in_copies

_PAGE_BYTES = 1_000_000
_CHART_BYTES = 50_000
_MOST_DRAWING = 4  # processes; each loads the fonts anew
_MOST_ROWS = (400, 150, 50)  # of a table; the next is tried where one makes the page too large
_WIDE_TABLE = 115  # letters across, beyond which a table takes the page's whole width
_SCRIPTS = ("folds.js", "first_screen.js", "explorer.js")
# The tone and the word of each state of an answer.
_STATES = {
    "yes": ("good", "Good"),
    "roughly": ("fair", "Fair"),
    "cannot_tell": ("open", "Unclear"),
    "doubtful": ("doubtful", "Doubtful"),
    "no": ("bad", "Bad"),
    "advice": ("advice", "Advice"),
}


def page(
    summary: Summary | ClassSummary,
    *,
    command: str | None = None,
    note: str | None = None,
    cores: int = 1,
) -> str:
    """The whole report. It makes no request, and reads well without its script."""
    report = contents(summary)
    advice, typed = report.advice, bool(command)
    pictures, script = Pictures(), "".join(map(_asset, _SCRIPTS))
    charts = (e for each in arranged(report, _MOST_ROWS[-1]) for e in _charts(each.blocks))
    drawn = _inline(list(charts), report.summary, pictures, cores)
    made = methods(report.record, command, report.compared)
    record = Placed("methods", made, (), within_bounds(made.blocks), folded=False)
    recorded = [*inputs(report.summary), report.cover.rows[-1]]
    parts: dict[str, Any] = {
        "note": note,
        "about": [each for each in report.cover.rows if each not in recorded],
        "glances": glances(report.summary, advice) if advice else [[]] * 3,
        "explorer": advice and explorer(report.summary, advice.score, typed=typed),
        "menu_links": menu_links(report.summary, advice.score) if advice and advice.menu else (),
        "picture": lambda chart: drawn[_identity(chart)],
        "glossary": glossary(report.summary.terms),
        "copies": True,
        "changes": as_flags if typed else as_arguments,
        "css": Markup(_asset("page.css") + pictures.css),
        "script": Markup(script),
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
    }
    for most_rows in _MOST_ROWS:
        html = _render("page.html", report, arranged(report, most_rows), record=record, **parts)
        if len(html.encode()) < _PAGE_BYTES:
            break
    return html


def notebook(summary: Summary | ClassSummary) -> str:
    """The answers, with the tables folded away. It takes the notebook's fonts and colors."""
    report = contents(summary)
    sections = arranged(report, _MOST_ROWS[-1])
    leading = (next(_charts(each.blocks), None) for each in sections)
    charts = [(e, _as_address(e, report.summary)) for e in islice(filter(None, leading), 2)]
    parts = {"charts": charts, "changes": as_arguments, "copies": False}
    return _render("notebook.html", report, sections, **parts)


def _charts(blocks: Sequence[Block | Fold]) -> Iterator[Chart]:
    for each in blocks:
        if isinstance(each, Fold):
            yield from _charts(each.blocks)
        elif isinstance(each, Chart):
            yield each


def _identity(chart: Chart) -> tuple[str, ...]:
    return chart.drawing, chart.title, *chart.scores


def _as_address(chart: Chart, summary: Summary) -> str:
    """A PNG, since a notebook that is not trusted drops inline SVG."""
    from scorecheck.report.figures import picture

    png = picture(replace(chart, wide=False), summary, "png")
    return f"data:image/png;base64,{b64encode(png).decode()}"


def _render(template: str, report: Contents, sections: Sequence[Placed], **more: Any) -> str:
    parts = vars(report) | {"overview": overview, "sections": sections}
    parts |= {"color": partial(style.color, report.summary), "terms": report.summary.terms}
    return _environment().get_template(template).render(parts | more)


def _inline(
    charts: Sequence[Chart], summary: Summary, pictures: Pictures, cores: int
) -> dict[tuple[str, ...], Markup]:
    """Each chart as markup. A wide one is drawn a second time, narrow, for phones."""
    from scorecheck.report.figures import picture

    def shapes(chart: Chart) -> list[Chart]:
        return [chart, replace(chart, wide=False)] if chart.wide else [chart]

    draw = partial(picture, summary=summary, format="svg")
    every = [shape for each in charts for shape in shapes(each)]
    drawn = iter(map_in_copies(draw, every, min(cores, _MOST_DRAWING)))

    def smallest(shape: Chart) -> str:
        lines = pictures.inline(next(drawn), title := printable(shape.title))
        if len(lines) <= _CHART_BYTES:
            return lines
        return min(lines, pictures.inline(draw(shape, pixels=True), title), key=len)

    return {_identity(each): Markup("".join(map(smallest, shapes(each)))) for each in charts}


def _runs(blocks: Sequence[Block | Fold]) -> list[tuple[str, list[Block | Fold]]]:
    """Neighboring blocks of one kind, which may stand side by side."""
    return [(kind.__name__.lower(), list(run)) for kind, run in groupby(blocks, type)]


def _is_wide(table: Table) -> bool:
    longest_words = [max(each.split(), key=len, default="") for each in table.header]
    columns = zip(longest_words, *table.rows, strict=True)
    return sum(max(map(len, column)) + 3 for column in columns) > _WIDE_TABLE


def _cell(words: str) -> Markup:
    """A verdict has a mark, and an interval is quiet so that the eye finds the value before it."""
    cut = words.split_at if isinstance(words, Ranged) else len(words)
    cell = escape(words if isinstance(words, Command) else printable(words[:cut]))
    if isinstance(words, Toned):
        cell = Markup('<span class="tone {}">{}</span>').format(words.tone, cell)
    if limits := words[cut:]:
        cell += Markup('<span class="range">{}</span>').format(limits)
    return cell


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
    environment.globals |= {"runs": _runs, "is_wide": _is_wide, "STATES": _STATES}
    environment.tests["command"] = lambda cell: isinstance(cell, Command)
    environment.filters["cell"] = _cell
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment

"""Draw the charts: on a user's axes, or as pictures for the page and for files."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from io import BytesIO
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

from scorecheck.errors import InputError
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.questions.shape import Summary
from scorecheck.report import style
from scorecheck.report.contents import contents
from scorecheck.report.document import Chart
from scorecheck.report.folders import file_names, folder_to_write, make_folder
from scorecheck.report.overview import on_recorded_labels
from scorecheck.system.forks import ProcessLock
from scorecheck.system.output import whole_file

FORMATS = ("png", "svg", "pdf")
_INCHES = (4.7, 3.5)
_WIDE_INCHES = (9.6, 3.5)
_INCHES_PER_LINE = 0.16  # of a label
_INCHES_PER_MARK = 0.085  # where the scores stand one under another
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


_drawing = ProcessLock()  # Matplotlib has one set of settings for all threads


@_drawing
def draw(
    drawing: str, summary: Summary, scores: Sequence[str], ax: Axes | None = None, **given: object
) -> Axes:
    """Draw a chart of the report on ``ax``, or on a new pyplot figure."""
    if ax is not None:
        return _draw_on(ax, drawing, summary, scores, **given)
    import matplotlib.pyplot as plt

    figure, ax = plt.subplots(layout="constrained")
    try:
        _draw_on(ax, drawing, summary, scores, **given)
    except Exception:
        plt.close(figure)
        raise
    style.frame(ax)
    _find_fonts(figure)
    strip = _make_room(figure, ax, len(scores))
    figure.set_layout_engine("constrained", rect=(0, strip, 1, 1 - strip))
    return ax


def picture(
    chart: Chart, summary: Summary, format: str, *, titled: bool = False, pixels: bool = False
) -> bytes:
    """The chart as a file's bytes, the same whatever the user's Matplotlib settings.

    ``pixels`` draws an SVG's marks as one image, whose size does not grow with their number.
    """
    with _own_settings(format):
        figure = Figure(_WIDE_INCHES if chart.wide else _INCHES)
        ax = _draw_on(figure.add_subplot(), chart.drawing, summary, chart.scores)
        style.frame(ax)
        if titled:
            title = style.text(chart.title, round(10 * figure.get_figwidth()))
            figure.suptitle(title, x=0.02, ha="left", fontsize="large", fontweight="bold")
            figure.set_figheight(figure.get_figheight() + 0.2 * (title.count("\n") + 1))
        else:  # the grid marks the same places
            ax.tick_params(bottom=False, left=False, pad=1)
        if format != "svg":
            _find_fonts(figure)
        _drop_bare_ticks(ax)
        strip = _make_room(figure, ax, len(chart.scores))
        # Laid out once, here. A figure that keeps a layout engine is drawn twice when it is saved.
        TightLayoutEngine(pad=0.5, rect=(0, strip, 1, 1)).execute(figure)
        for marks in (*ax.lines, *ax.collections, *ax.patches):
            marks.set_rasterized(pixels)
        drawn = BytesIO()
        figure.savefig(
            drawn, format=format, dpi=80 if pixels else 200, metadata=_UNDATED.get(format)
        )
    return drawn.getvalue()


def save_figures(
    summary: Summary | ClassSummary, folder: Path, format: str, inputs: Iterable[Path]
) -> list[Path]:
    """Write each chart of the report to a file of its own."""
    if format not in FORMATS:
        raise InputError(f"Figures are saved as 'png', 'svg' or 'pdf', not {format!r}.")
    folder, report = folder_to_write(folder), contents(summary)
    charts = [b for each in report.sections for b in each.blocks if isinstance(b, Chart)]
    stems = [
        [each.drawing, *(each.scores if len(each.scores) < len(report.summary.scores) else ())]
        for each in charts
    ]
    paths = [folder / f"{name}.{format}" for name in file_names(stems)]
    make_folder(folder, paths, inputs)
    for chart, path in zip(charts, paths, strict=True):
        with whole_file(path, inputs) as draft:
            draft.write_bytes(picture(chart, report.summary, format, titled=True))
    return paths


def _draw_on(
    ax: Axes, drawing: str, summary: Summary, scores: Sequence[str], **given: object
) -> Axes:
    question, name = drawing.split(".")
    with np.errstate(over="ignore"):  # Matplotlib sums coordinates to look for NaN
        getattr(import_module(f"scorecheck.report.{question}.charts"), name)(
            ax, summary, scores, **given
        )
    if on_recorded_labels(summary):
        style.note(ax, f"Recorded labels: unverified {summary.terms.rows} count as non-events")
    return ax


@contextmanager
def _own_settings(format: str) -> Iterator[None]:
    with _drawing, matplotlib.style.context(["default", style.SETTINGS]), warnings.catch_warnings():
        if format == "svg":  # its text is set by the viewer, in the viewer's fonts
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        yield


def _drop_bare_ticks(ax: Axes) -> None:
    """A logarithmic axis has dozens without a label, which cost more than all else on it."""
    for each in (ax, *ax.child_axes):
        for axis in (each.xaxis, each.yaxis):
            places = list(axis.get_minorticklocs())
            labels = zip(places, axis.get_minor_formatter().format_ticks(places), strict=True)
            axis.set_minor_locator(FixedLocator([place for place, label in labels if label]))


def _make_room(figure: Figure, ax: Axes, scores: int) -> float:
    """Grow a figure until the names that it lists stand apart, with its legend under them. Gives
    the share of its height that is kept for that legend."""
    height = figure.get_figheight() + _INCHES_PER_LINE * ax.get_xlabel().count("\n")
    if ax.yaxis_inverted():  # a list of names, from the top down
        names = [each.get_text() for each in ax.get_yticklabels()]
        lines = max(each.count("\n") + 1 for each in names)
        row = 0.08 + max(_INCHES_PER_LINE * lines, _INCHES_PER_MARK * scores)
        height = max(2.0, 1 + row * len(names))
        if any(each.get_rotation() for each in ax.get_xticklabels()):  # and names across
            height += (
                max(each.get_window_extent().height for each in ax.get_xticklabels()) / figure.dpi
            )
    legend, strip = ax.get_legend(), 0.0
    if legend and legend.get_gid() == style.BELOW:
        width, strip = (each / figure.dpi + 0.1 for each in legend.get_window_extent().size)
        figure.set_figwidth(max(figure.get_figwidth(), width + 0.15))
        legend.set_in_layout(False)
        legend.set_bbox_to_anchor((0.03, strip / (height + strip)), figure.transFigure)
    figure.set_figheight(height + strip)
    return strip / (height + strip)


def _find_fonts(figure: Figure) -> None:
    """Back up the usual font with installed ones that have the letters it lacks."""
    texts = figure.findobj(Text)
    usual = font_manager.findfont(font_manager.FontProperties())
    lacking = {ord(letter) for each in texts for letter in each.get_text() if not letter.isascii()}
    lacking -= font_manager.get_font(usual).get_charmap().keys()
    families: list[str] = []
    for font in font_manager.fontManager.ttflist if lacking else ():
        if font.name.startswith("Last Resort") or font.style != "normal":
            continue
        try:
            found = lacking & font_manager.get_font(font.fname).get_charmap().keys()
        except (OSError, RuntimeError):  # uninstalled or damaged since Matplotlib listed it
            continue
        if found:
            families.append(font.name)
            lacking -= found
        if not lacking:
            break
    for each in texts if families else ():
        each.set_fontfamily([*each.get_fontfamily(), *families])

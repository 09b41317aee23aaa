import gc
import os
from html import escape
from io import BytesIO

import pytest

from scorecheck.cli import main

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # before any test or example imports it

# The longest work starts first, so that no worker is left alone with it at the end. The files of
# one line go to one worker, since they share compiled loops, cached results or a browser.
_FIRST = (
    "metrics/ kernels/ engine/test_shuffled_clusters measures/test_ranking_against_brute_force",
    "sources/engines/",
    "promises/test_figures summary/test_gates evaluation/test_measure_table",
    "report/test_browser report/test_crowded report/test_files report/test_firefox",
    "sources/test_every_source",
    "design/test_invariances",
    "report/test_no_contradiction",
    "test_docs",
    "cli/",
    "sources/files/test_process",
    "promises/test_released_programs report/test_shapes",
    "questions/horizons/",
    "questions/classes/",
)
# MLflow imports Pydantic, and the parser then checks each flag with that too, slowly.
_LAST = "evaluation/test_tracking"


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """The second worker starts at the far end, so that each finds half of the bytecode made."""
    report = yield
    is_second = os.environ.get("PYTEST_XDIST_WORKER") == "gw1"
    if is_second and collector.nodeid == "tests" and collector.config.getoption("loadgroup", False):
        report.result.reverse()
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if not config.getoption("loadgroup", False):
        return
    starts = [tuple(f"tests/{each}" for each in line.split()) for line in _FIRST]
    turns = {}
    for file in sorted({each.nodeid.partition("::")[0] for each in items}):
        own = len(starts) + (len(items) if _LAST in file else len(turns))
        turns[file] = next((n for n, each in enumerate(starts) if file.startswith(each)), own)
    items.sort(key=lambda each: (turns[each.nodeid.partition("::")[0]], each.path))
    for each in items:
        each.add_marker(pytest.mark.xdist_group(str(turns[each.nodeid.partition("::")[0]])))


def pytest_sessionstart():
    gc.set_threshold(50_000)  # before the imports, which make many objects and free few


def pytest_collection_finish():
    """Spare the collector from searching, again and again, all that the tests have imported."""
    gc.freeze()


@pytest.fixture
def unrendered_charts(monkeypatch):
    """For a test that reads no chart. Each is still plotted, but its picture is left empty."""
    _skip_rendering(monkeypatch, lambda _: "")


@pytest.fixture
def charts_as_words(monkeypatch):
    """For a test that reads only a page's words. An SVG holds its chart's texts, and no marks."""
    from matplotlib.axis import Axis
    from matplotlib.text import Text

    def texts(artist):
        if isinstance(artist, Axis):  # whose children, the ticks, are slow to make
            labels = artist.get_major_formatter().format_ticks(artist.get_majorticklocs())
            return [artist.get_label_text(), *labels]
        if isinstance(artist, Text):
            return [artist.get_text()]
        return [text for each in artist.get_children() for text in texts(each)]

    def words(ax):
        return "".join(f"<text>{escape(each)}</text>" for each in texts(ax.figure))

    _skip_rendering(monkeypatch, words)


def _skip_rendering(monkeypatch, content):
    from matplotlib.figure import Figure
    from PIL import Image

    from scorecheck.report import figures

    def picture(chart, summary, format, **_):
        ax = figures.draw(chart.drawing, summary, chart.scores, Figure().add_subplot())
        if format == "png":
            Image.new("L", (4, 3)).save(empty := BytesIO(), "png")
            return empty.getvalue()
        return f'<svg viewBox="0 0 4 3">{content(ax)}</svg>'.encode()

    monkeypatch.setattr(figures, "picture", picture)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run the command in an empty folder; gives its status, output and error output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(each) for each in arguments])
        return status, *capsys.readouterr()

    return run

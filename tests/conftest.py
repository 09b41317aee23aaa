import gc
import os
from io import BytesIO

import pytest

from scorecheck.cli import main

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # before any test or example imports it


def pytest_collection_finish():
    """Spare the collector from searching, again and again, all that the tests have imported."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture
def unrendered_charts(monkeypatch):
    """For a test that reads no chart. Each is still plotted, but its picture is left empty."""
    from matplotlib.figure import Figure
    from PIL import Image

    from scorecheck.report import figures

    def picture(chart, summary, format, **_):
        figures.draw(chart.drawing, summary, chart.scores, Figure().add_subplot())
        if format == "png":
            Image.new("L", (4, 3)).save(empty := BytesIO(), "png")
            return empty.getvalue()
        return b'<svg viewBox="0 0 4 3"/>'

    monkeypatch.setattr(figures, "picture", picture)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run the command in an empty folder; gives its status, output and error output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(each) for each in arguments])
        return status, *capsys.readouterr()

    return run

import shutil
from contextlib import ExitStack
from functools import cache

import numpy as np
import pytest
from reference import need

import scorecheck

_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
# This list replaces Playwright's, so it repeats those that would reach out or hold back input.
_UNUSED = ["AimEnabled", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying"]
_UNUSED += ["OptimizationHints", "PaintHolding", "PreconnectToSearch"]
# Chromium's own controls are pages too, which take as long as the one under test.
_UNUSED += ["InitialWebUI", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "WebUIOmniboxPopup"]
_UNUSED += ["RenderDocument", "SpareRendererForSitePerProcess"]


@pytest.fixture(scope="session")
def rows():
    rng = np.random.default_rng(5)
    risk = 1 / (1 + np.exp(4 - 1.5 * rng.normal(size=3000)))
    return {
        "event": rng.random(len(risk)) < risk,
        "old": risk * rng.uniform(0.3, 1, len(risk)),
        "new": risk,
        "desk": rng.choice(["north", "south"], len(risk)),
    }


@pytest.fixture(scope="session")
def evaluation(rows):
    return scorecheck.evaluate("event", ["old", "new"], data=rows, threshold=0.1)


@pytest.fixture(scope="session")
def awkward_names():
    return {
        "label": "<img src=x onerror=document.title=1>",
        "positive": "=1+1 [/bold]",
        "scores": ["</script><i>$a_$ [red]", "_得分 оценка\x1b[2J\u202e"],
        "by": "{{ 7 * 7 }} $\\frac$",
        "groups": ['@"><u id="stray">', "-2+3 ]]> :smile:"],
    }


@pytest.fixture(scope="session")
def awkward(rows, awkward_names):
    """An evaluation in which every name holds markup, a formula or a control character."""
    label, positive, scores, by, groups = awkward_names.values()
    data = {
        label: np.where(rows["event"], positive, "no"),
        scores[0]: rows["old"],
        scores[1]: rows["new"],
        by: np.where(rows["desk"] == "north", *groups),
    }
    return scorecheck.evaluate(label, scores, data=data, positive=positive, by=by, threshold=0.1)


@pytest.fixture(scope="session")
def report(evaluation, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    evaluation.to_html(path, command="scorecheck report rows.csv", note="This data is simulated.")
    return path


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    need(chromium, "Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = [*_OFFLINE, f"--disable-features={','.join(_UNUSED)}"]
        launched = playwright.chromium.launch(executable_path=chromium, args=flags)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def tabs(browser):
    """A tab with scripts or without. Opening one takes longer than most tests, so they share it."""
    return cache(lambda scripts: browser.new_page(offline=True, java_script_enabled=scripts))


@pytest.fixture
def visit(tabs):
    """Open a file afresh. Any console message, script error or further request fails the test."""
    faults = []

    def open_file(path, width=1280, height=720, scripts=True):
        page = tabs(scripts)
        page.set_viewport_size({"width": width, "height": height})
        for event, note in {
            "console": lambda message: faults.append(message.text),
            "pageerror": lambda error: faults.append(error),
            "request": lambda request: request.url == path.as_uri() or faults.append(request),
        }.items():
            page.on(event, note)
            afterwards.callback(page.remove_listener, event, note)
        afterwards.callback(page.emulate_media, media="null")
        afterwards.callback(page.goto, "about:blank")
        page.goto(path.as_uri())
        return page

    with ExitStack() as afterwards:
        yield open_file
    assert faults == []

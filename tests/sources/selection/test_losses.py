from pathlib import Path

import numpy as np
import polars as pl
import pytest

from scorecheck import evaluate, evaluate_classes

ID = np.arange(200)
SCORES = pl.DataFrame({"id": ID, "s": (ID * 37 % 200 + 1) / 202, "t": (ID * 11 % 200 + 1) / 202})
LABELS = pl.DataFrame({"id": ID + 30, "y": np.array(["1", "0", "0", "0", "?"])[ID % 5]})
ASKED = {"on": "id", "unlabeled": "drop", "others": "drop", "where": "id >= 10"}
SAID = [
    "Left out: 10 rows outside the condition, 20 rows with a missing value and 34 rows",
    "20 rows found no partner in",
    "matched no row of the input.",
]


def opening(text):
    return " ".join(text.split()).partition("confidence intervals")[0]


@pytest.mark.parametrize("layout", ["--brief", "--full"])
@pytest.mark.usefixtures("unrendered_charts")
def test_the_terminal_and_the_page_open_with_the_rows_that_were_lost(run, layout):
    SCORES.write_csv("a.csv")
    LABELS.write_csv("b.csv")
    flags = [each for name, value in ASKED.items() for each in (f"--{name}", value)]
    page = ["--html", "a.html"] if layout == "--brief" else []
    _, out, _ = run(
        "report", "a.csv", "--label", "y", "--score", "s", "--join", "b.csv", *flags, layout, *page
    )
    for text in (out, *(Path(each).read_text() for each in page[1:])):
        assert all(each in opening(text) for each in SAID)
        assert "30 rows of b.csv, with 6 events, matched" in opening(text)


def test_so_does_a_notebook_and_a_report_on_classes():
    one = evaluate("y", "s", data=SCORES, join=LABELS, **ASKED)
    classes = evaluate_classes("y", {"1": "s", "0": "t"}, data=SCORES, join=LABELS, **ASKED)
    for text, events in ((one._repr_html_(), 6), (str(classes), 24)):
        assert all(each in opening(text) for each in SAID)
        assert f"30 rows of the joined table, with {events} events, matched" in opening(text)


def test_the_rows_that_a_reference_lost_are_there_too():
    said = opening(
        str(evaluate("y", "s", data=SCORES, join=LABELS, reference=SCORES[:80], **ASKED))
    )
    assert "Left out of the reference: 40 rows. 20 rows of the reference found no partner." in said

"""The Markdown is short, and users' text in it stays text."""

import re

import filed
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from scorecheck.report import markdown
from scorecheck.report.document import Table
from scorecheck.report.text import printable

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
FOUND_BY_A_FORGE = re.compile(r"@\w|#\d|://|www\.|:\w+:|\$")
PIECES = [*"\\`*_[]()<>|~&#!$@:;-+=.1a \n", "www.", "http://", "&lt;", "<b>", "<!--", "1. "]


def read(text):
    """The text of each paragraph or cell, which must hold no markup but bold and code."""
    tokens = PARSER.parse(text)
    assert not {each.type for each in tokens} & {"html_block", "fence", "code_block", "hr"}
    lines = [each.children for each in tokens if each.type == "inline"]
    for each in (each for line in lines for each in line):
        assert each.type in ("text", "code_inline", "strong_open", "strong_close")
        assert each.type != "text" or not FOUND_BY_A_FORGE.search(each.content)
    return ["".join(each.content for each in line) for line in lines]


def test_it_has_the_verdict_the_limits_the_cover_and_the_answers():
    text = filed.failed().to_markdown()
    lines = read(text)
    assert lines[1].startswith("🔴 The review failed")
    assert "| `events > 900` | Warning | 52 | 🟡 amber |" in text
    assert {f"Odd {i}: {printable(e)}" for i, e in enumerate(filed.NAMES)} <= set(lines)
    assert all(printable(each.headline) in " ".join(lines) for each in filed.failed().answers)
    assert len(text.encode()) < 8_100


def test_of_classes():
    lines = read(filed.of_classes().to_markdown())
    assert lines[1].startswith("🟡 The review passed, but")
    assert all(name in " ".join(lines) for name in filed.NAMES[:3])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip))
def test_any_text_reads_back_as_it_was(text):
    shown = printable(text).strip()
    assert PARSER.parse(markdown._paragraph(text))[0].type == "paragraph_open"
    assert read(markdown._paragraph(text)) == [shown]
    (table,) = markdown._table(Table("", ["a", text], [[text, text]]), has_code=True)
    assert [each.strip() for each in read(table)] == ["a", shown, shown, shown]


@pytest.mark.parametrize("letters", ["x", "|"])
def test_it_fits_in_a_comment_whatever_the_options(letters):
    about = {f"{n}{letters * 500}": letters * 5_000 for n in range(200)}
    limits = [f"events{' ' * 300}> {n}" for n in range(60)]
    text = filed.review(about=about, require=limits).to_markdown()
    assert len(text.encode()) < 61_000
    assert "The review failed: 8 of 60" in text
    assert text.count("🔴 red") == 8

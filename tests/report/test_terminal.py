from io import BytesIO, StringIO, TextIOWrapper

import pytest
from rich.cells import cell_len
from rich.console import Console

from scorecheck import evaluate
from scorecheck.report.document import Chart, Paragraph, Section, Table
from scorecheck.report.findings import worries
from scorecheck.report.terminal import print_report, print_screen, print_sections
from scorecheck.report.text import printable


def printed(write, what, width=80):
    file = StringIO()
    write(what, Console(file=file, width=width, color_system=None))
    return file.getvalue()


def test_findings_and_answers_come_before_the_numbers(evaluation):
    summary = evaluation._summary
    report = printed(print_report, summary, width=200)
    assert max(map(cell_len, report.splitlines())) <= 80
    opening = " ".join(report.partition("─")[0].split())
    assert summary["findings"]
    assert all(each.text in opening for each in worries(summary))
    for said in (opening, " ".join(str(evaluation).split())):
        assert all(f"{e.question} {e.headline} {e.detail}" in said for e in evaluation.answers)


@pytest.mark.parametrize("width", [30, 50, 80])
def test_a_wide_table_loses_no_number(width):
    header = ["Threshold", *(f"Measure number {i}" for i in range(6))]
    rows = [
        [name, *(f"0.{row}{i}1 (0.{row}{i}0 to 0.{row}{i}2)" for i in range(6))]
        for row, name in enumerate(["0.30000000000000004", "得分 " * 12])
    ]
    report = printed(print_sections, [Section("Wide", [Table("All", header, rows)])], width)
    assert max(map(cell_len, report.splitlines())) <= width
    assert "0.30000000000000004" in report
    assert all(cell in " ".join(report.split()) for row in rows for cell in row[1:])


def test_ties_and_reasons_are_named_where_they_apply():
    y, p = [0, 1] * 20, [0.2, 0.2, 0.1, 0.6] * 10
    summary = evaluate(y, {"a": p, "b": [each / 2 for each in p]})._summary
    report = " ".join(printed(print_report, summary).split())
    assert "in 88% (74% to 94%) of pairs, counting a tie as half." in report
    assert "Average precision, Recall at 10% FPR: the two do not differ" in report


def test_a_step_is_flags_on_a_terminal_and_arguments_in_python():
    found = evaluate([0, 1] * 20, [0.8, 0.3, 0.9, 0.2] * 10)
    assert "Add: --lower-is-positive\n" in printed(print_screen, found._summary)
    assert "Add: lower_is_positive=True" in str(found)


def test_what_only_the_page_needs_is_left_out():
    blocks = [Paragraph("kept"), Paragraph("left", detail=True), Chart("a.b", "left", "left", [])]
    report = printed(print_sections, [Section("Title", blocks)])
    assert "kept" in report
    assert "left" not in report


def test_names_stay_text(awkward, awkward_names):
    report = printed(print_report, awkward._summary)
    assert not {"\x1b", "\u202e"} & set(report)
    for word in ("[red]", ":smile:", "\\x1b[2J\\u202e", "得分"):
        assert word in report


def test_a_terminal_without_unicode_gets_escapes():
    file = TextIOWrapper(BytesIO(), encoding="ascii")
    print_sections([Section("Title", [Paragraph("é")])], Console(file=file))
    assert b"\\xe9" in file.buffer.getvalue()


def test_printable_spells_out_only_controls():
    assert printable("a\r\n\x9b\u2066\udc80") == "a\\r\\n\\x9b\\u2066\\udc80"
    assert printable("نقش\u200cبندی é $ [x]") == "نقش\u200cبندی é $ [x]"

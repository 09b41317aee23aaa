"""The report as a Word file: a cover, the answers, the evidence and lines to sign."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from io import BytesIO
from itertools import groupby

from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Emu
from docx.text.paragraph import Paragraph as Lines

from scorecheck.core.answer import Answer, NextStep
from scorecheck.core.estimate import Ranged
from scorecheck.core.wording import capital
from scorecheck.options.command import Command
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.questions.shape import Summary
from scorecheck.report import figures, overview
from scorecheck.report.contents import Contents, contents
from scorecheck.report.document import Chart, Paragraph, Section, Table, Toned
from scorecheck.report.page_layout import drawn
from scorecheck.report.page_methods import methods
from scorecheck.report.panels import PAPER, breadth, least_widths, panels
from scorecheck.report.steps import as_flags
from scorecheck.report.terms import glossary
from scorecheck.report.text import printable, shortened
from scorecheck.report.word_styles import TEXT_WIDTH, styled_document

_MOST_ROWS = 400
_UNBROKEN_ROWS = 16  # a table of no more stays on one page
_TALLEST_CHART = Cm(21)
_CHART_SCALE = 0.75  # so that three fit on a page
_HEADINGS = ("Table Heading", "Table Number Heading")
_SEVERITY_STYLES = {"critical": "Bad", "warning": "Doubtful", "note": "Strong"}
_SIGNERS = ("Prepared by", "Reviewed by", "Approved by")


def word_file(
    summary: Summary | ClassSummary, *, command: str | None = None, note: str | None = None
) -> bytes:
    report = contents(summary)
    writer = _Writer(report)
    writer.cover(note)
    writer.first_screen()
    for section in sorted(report.sections, key=lambda each: not each.asked):
        blocks = list(drawn(report, section.blocks, _MOST_ROWS, or_baseline=True))
        writer.section(replace(section, blocks=blocks))
    writer.glossary()
    writer.section(methods(report.record, command, report.compared))
    writer.lines_to_sign()
    writer.table_of_contents()
    writer.document.save(saved := BytesIO())
    return saved.getvalue()


class _Writer:
    def __init__(self, report: Contents) -> None:
        self.document, self._report = styled_document(), report
        self._numbers, self._headings = Counter[str](), list[Lines]()
        # python-docx would search all the styles again for each cell.
        self._style_id = cache(lambda name: self.document.styles[name].style_id)

    def cover(self, note: str | None) -> None:
        report, about = self._report, self.document.core_properties
        about.title, about.author = shortened(printable(report.title), 255), ""
        about.comments = f"Written by scorecheck {report.summary.version}"
        about.created = about.modified = datetime.now(UTC)
        self._say(report.title, "Title")
        if note:
            self._say(note)
        self._say(report.scope)
        self._grid(report.cover)
        if report.gates:
            self._say(report.gates.verdict, "Verdict")
            self._grid(report.gates.table)
        footer = self.document.sections[0].footer.paragraphs[0]
        footer.add_run(f"{shortened(printable(report.title), 90)}\tPage ")
        _add_field(footer, "PAGE", "1")
        footer.add_run(" of ")
        _add_field(footer, "NUMPAGES", "1")

    def first_screen(self) -> None:
        self._heading("Summary").paragraph_format.page_break_before = True
        for answer in self._report.answers:
            self._say(answer.question, "Heading 2")
            self._answer(answer)
            if menu := self._report.menu_after(answer):
                self._grid(menu)
            self._step(answer.next_step)
        self._say(overview.WORRIES, "Heading 2")
        for worry in self._report.worries:
            lines = self._say("", "Finding")
            self._add(lines, capital(worry.severity), _SEVERITY_STYLES[worry.severity])
            self._add(lines, " ".join(["", worry.text, *([worry.step.text] if worry.step else [])]))
        if not self._report.worries:
            self._say(overview.NO_WORRIES)

    def section(self, section: Section) -> None:
        if not (section.blocks or section.answers):
            return
        self._heading(section.title)
        for question, answers in groupby(section.answers, lambda each: each.question):
            self._say(question, "Heading 2")
            for answer in answers:
                self._answer(answer)
                self._step(None if answer in self._report.answers else answer.next_step)
        for block in section.blocks:
            if isinstance(block, Paragraph):
                self._say(block.text)
                self._step(block.step)
            elif isinstance(block, Chart):
                self._chart(block)
            else:
                for panel in panels(block):
                    self._caption("Table", panel.title)
                    self._grid(panel)

    def glossary(self) -> None:
        self._heading("Terms")
        rows = glossary(self._report.summary.terms)
        self._grid(Table("", ("Term", "Meaning"), rows, text_columns=2))

    def lines_to_sign(self) -> None:
        report = self._report
        self._heading("Sign-off")
        if report.gates:
            self._say(report.gates.verdict, "Verdict")
        signed = f"This review is of the input with fingerprint {report.summary.data.fingerprint}."
        self._say(signed).paragraph_format.keep_with_next = True
        rows = [(role, "", "", "") for role in _SIGNERS]
        table = Table("", ("Role", "Name", "Signature", "Date"), rows, text_columns=4)
        self._grid(table, [17, 30, 35, 18], "Signature Line")

    def table_of_contents(self) -> None:
        """Goes after the cover, once all headings are known. Only a word processor can tell their
        pages, so each is a field."""
        listed = [self._say("Contents", "TOC Heading")]
        for number, heading in enumerate(self._headings):
            name, mark = f"_Toc{number:08}", {qn("w:id"): str(number)}
            start = OxmlElement("w:bookmarkStart", mark | {qn("w:name"): name})
            heading._p.get_or_add_pPr().addnext(start)
            heading._p.append(OxmlElement("w:bookmarkEnd", mark))
            listed.append(entry := self._say(heading.text, "toc 1"))
            entry.add_run().add_tab()
            _add_field(entry, rf"PAGEREF {name} \h", "")
            link = OxmlElement("w:hyperlink", {qn("w:anchor"): name})
            link.extend(entry._p.r_lst)
            entry._p.append(link)
        for each in listed:
            self._headings[0]._p.addprevious(each._p)

    def _heading(self, title: str) -> Lines:
        self._headings.append(self._say(title, "Heading 1"))
        return self._headings[-1]

    def _answer(self, answer: Answer) -> None:
        lines = self._say("")
        self._add(lines, self._report.headline(answer), "Strong")
        self._add(lines, f" {answer.detail}".rstrip())

    def _step(self, step: NextStep | None) -> None:
        if step:
            self._say(step.text, "Next Step")
        for each in as_flags(step) if step else ():
            self._say(each, "Command")

    def _caption(self, kind: str, title: str) -> None:
        self._numbers[kind] += 1
        lines = self._say(f"{kind} ", "Caption")
        _add_field(lines, rf"SEQ {kind} \* ARABIC", str(self._numbers[kind]))
        self._add(lines, f". {title}" if title else "")

    def _chart(self, chart: Chart) -> None:
        self._caption("Figure", chart.title)
        png = BytesIO(figures.picture(chart, self._report.summary, "png"))
        shape = self._say("", "Figure").add_run().add_picture(png)
        scale = min(_CHART_SCALE, TEXT_WIDTH / shape.width, _TALLEST_CHART / shape.height)
        shape.width, shape.height = (Emu(int(e * scale)) for e in (shape.width, shape.height))
        shape._inline.docPr.set("descr", printable(f"{chart.title}. {chart.caption}"))
        self._say(chart.caption, "Note")

    def _grid(self, table: Table, widths: Sequence[float] = (), words: str = "Table Text") -> None:
        """``words`` is the style of the cells of text."""
        grid = self.document.add_table(0, len(table.header), "Report Table")
        grid.autofit, has_header, widths = False, any(table.header), widths or _widths(table)
        for column, width in zip(grid.columns, widths, strict=True):
            column.width = Emu(int(TEXT_WIDTH * width / sum(widths)))
        look = grid._tbl.tblPr.find(qn("w:tblLook"))
        look.set(qn("w:firstRow"), str(int(has_header)))
        look.set(qn("w:val"), "0420" if has_header else "0400")
        wraps = [
            at >= table.text_columns and any(breadth(e[at]) > width + 0.01 for e in table.rows)
            for at, width in enumerate(widths)
        ]
        for number, cells in enumerate([table.header, *table.rows]):
            if number or has_header:
                styles = (words, "Table Number") if number else _HEADINGS
                row = grid.add_row()
                for at, (cell, text) in enumerate(zip(row.cells, cells, strict=True)):
                    self._cell(
                        cell.paragraphs[0], text, styles[at >= table.text_columns], wraps[at]
                    )
                if len(table.rows) <= _UNBROKEN_ROWS and (number < len(table.rows) or table.note):
                    row.cells[0].paragraphs[0].paragraph_format.keep_with_next = True
                marks = ["w:cantSplit"] if number else ["w:cantSplit", "w:tblHeader"]
                row._tr.get_or_add_trPr().extend(map(OxmlElement, marks))
        if table.note:
            self._say(table.note, "Note")

    def _cell(self, lines: Lines, text: str, style: str, wraps: bool) -> None:
        """In a column that ``wraps``, an interval gets its own line, and keeps its minus signs."""
        lines._p.style = self._style_id("Command" if isinstance(text, Command) else style)
        if not isinstance(text, Ranged):
            self._add(lines, text)
            return
        value = text[: text.split_at]
        self._add(lines, Toned(value, text.tone) if isinstance(text, Toned) else value)
        if wraps:
            lines.add_run().add_break()
        self._add(lines, text[text.split_at :], "Interval")

    def _say(self, text: str, style: str = "Body Text") -> Lines:
        lines = self.document.add_paragraph()
        lines._p.style = self._style_id(style)
        self._add(lines, text)
        return lines

    def _add(self, lines: Lines, text: str, style: str | None = None) -> None:
        """All the text of the body goes through here."""
        if not text:
            return
        run = lines.add_run(text if isinstance(text, Command) else printable(text))
        if style := capital(text.tone) if isinstance(text, Toned) else style:
            run._r.style = self._style_id(style)


def _widths(table: Table) -> list[float]:
    """Each column gets what it needs. What is left goes to those that would otherwise wrap."""
    widths = least_widths(table)
    lack = [
        max(need, breadth(name, bold=True), *map(breadth, cells)) - need
        for need, name, *cells in zip(widths, table.header, *table.rows, strict=True)
    ]
    # Those that lack least are served first, so that one long cell does not make them all wrap.
    for served, at in enumerate(sorted(range(len(lack)), key=lack.__getitem__)):
        widths[at] += min(lack[at], max(PAPER - sum(widths), 0) / (len(lack) - served))
    return [each * PAPER / sum(widths) for each in widths]


def _add_field(lines: Lines, code: str, shown: str) -> None:
    """A number that Word keeps up to date."""

    def mark(kind: str) -> None:
        lines.add_run()._r.append(OxmlElement("w:fldChar", {qn("w:fldCharType"): kind}))

    mark("begin")
    instruction = OxmlElement("w:instrText")
    instruction.text = code
    lines.add_run()._r.append(instruction)
    mark("separate")
    lines.add_run(shown)
    mark("end")

"""The named styles of the Word file, which hold all of its look."""

from typing import Any

from docx import Document as default_document
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Pt, RGBColor

TEXT_WIDTH = Cm(17)
_MARGIN = Cm(2)
_A4 = Cm(21), Cm(29.7)
_INK, _NAVY, _GRAY = "1B2430", "17365D", "555E69"
_TONES = {
    "Good": ("14602F", "DFF2E4"),
    "Doubtful": ("7A4B00", "FDEFC8"),
    "Bad": ("A3160F", "FBE0DD"),
}

# Each style's base, and what it changes. Sizes and spaces are in points.
_PARAGRAPHS: dict[str, tuple[str | None, dict[str, Any]]] = {
    "Normal": (None, {"name": "Calibri", "size": 10, "color": _INK, "after": 6}),
    "Title": ("Normal", {"size": 26, "color": _NAVY, "before": 48, "after": 14}),
    "Heading 1": ("Normal", {"size": 16, "color": _NAVY, "before": 22, "after": 6}),
    "Heading 2": ("Normal", {"size": 12, "color": _NAVY, "before": 12, "after": 3}),
    "TOC Heading": ("Normal", {"size": 12, "color": _NAVY, "before": 20, "held": True}),
    "toc 1": ("Normal", {"after": 2}),
    "Body Text": ("Normal", {"before": 5, "after": 5}),
    "Caption": ("Normal", {"size": 9.5, "color": _NAVY, "before": 10, "after": 3, "held": True}),
    "Header": ("Normal", {"size": 8.5, "color": _GRAY}),
    "Footer": ("Normal", {"size": 8.5, "color": _GRAY}),
    "Verdict": ("Normal", {"size": 13, "bold": True, "before": 18, "held": True}),
    "Finding": ("List Bullet", {"after": 4}),
    "Next Step": ("Body Text", {"italic": True}),
    "Command": ("Normal", {"name": "Consolas", "size": 8, "before": 1, "after": 4}),
    "Figure": ("Normal", {"after": 0, "held": True}),
    "Note": ("Normal", {"size": 8.5, "color": _GRAY, "before": 3, "after": 10}),
    "Table Text": ("Normal", {"size": 8.5, "before": 1.5, "after": 1.5}),
    "Table Number": ("Table Text", {"right": True}),
    "Table Heading": ("Table Text", {"bold": True, "held": True}),
    "Table Number Heading": ("Table Heading", {"right": True}),
    "Signature Line": ("Table Text", {"size": 10.5, "before": 26, "held": True}),
}
_TABLE = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ReportTable">
  <w:name w:val="Report Table"/>
  <w:basedOn w:val="TableNormal"/>
  <w:tblPr>
    <w:tblBorders>
      <w:top w:val="single" w:sz="6" w:color="{_NAVY}"/>
      <w:bottom w:val="single" w:sz="6" w:color="{_NAVY}"/>
      <w:insideH w:val="single" w:sz="2" w:color="C9CFD6"/>
    </w:tblBorders>
    <w:tblCellMar>
      <w:left w:w="60" w:type="dxa"/><w:right w:w="60" w:type="dxa"/>
    </w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="E9EEF4"/></w:tcPr>
  </w:tblStylePr>
</w:style>"""


def styled_document() -> Document:
    """An empty one, on A4."""
    document = default_document()
    page, styles = document.sections[0], document.styles
    page.page_width, page.page_height = _A4
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    page.footer_distance = Cm(1)
    for name, (base, look) in _PARAGRAPHS.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = base and styles[base]
        _set_paragraphs(style, **look)
    styles["Normal"].paragraph_format.line_spacing = 1.0
    for name in ("Footer", "toc 1"):
        stops = styles[name].paragraph_format.tab_stops
        stops.clear_all()
        stops.add_tab_stop(TEXT_WIDTH, WD_TAB_ALIGNMENT.RIGHT)
    for name, (ink, fill) in _TONES.items():
        style = styles.add_style(name, WD_STYLE_TYPE.CHARACTER)
        _set_letters(style.font, bold=True, color=ink)
        shade = f'<w:shd {nsdecls("w")} w:val="clear" w:color="auto" w:fill="{fill}"/>'
        style.element.rPr.append(parse_xml(shade))
    _set_letters(styles.add_style("Interval", WD_STYLE_TYPE.CHARACTER).font, color=_GRAY)
    styles.element.append(parse_xml(_TABLE))
    # The default document is marked as Word 2007's, which later ones open with features off.
    for setting in document.settings.element.xpath("//*[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    return document


def _set_paragraphs(
    style: Any,
    *,
    before: float | None = None,
    after: float | None = None,
    held: bool = False,  # on one page with the next paragraph
    right: bool = False,
    **letters: Any,
) -> None:
    layout = style.paragraph_format
    layout.space_before, layout.space_after = (e if e is None else Pt(e) for e in (before, after))
    if held:
        layout.keep_with_next = True
    if right:
        layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    _set_letters(style.font, **letters)


def _set_letters(font: Any, size: float = 0, color: str = "", **more: object) -> None:
    if size:
        font.size = Pt(size)
    if color:
        font.color.rgb = RGBColor.from_string(color)
    for name, value in more.items():
        setattr(font, name, value)

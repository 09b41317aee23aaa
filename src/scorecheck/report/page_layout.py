"""The order of a page's sections, and what in each is shown, folded away or left undrawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from scorecheck.core.answer import Answer
from scorecheck.core.wording import listing, plural, some
from scorecheck.report import style
from scorecheck.report.contents import Contents
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table
from scorecheck.report.panels import panels

_OPEN_LINES = 50  # of a section, after which its tables and charts are folded
_LONG_TABLE = 30  # rows
_CHART_LINES = 5  # for a third of the page's width


@dataclass(frozen=True)
class Fold:
    """Opens on a click. One that is ``optional`` is printed only if the reader has opened it."""

    title: str
    blocks: Sequence["Block | Fold"]
    answers: Sequence[Answer] = ()
    optional: bool = False


@dataclass(frozen=True)
class Placed:
    """A section as the page shows it, under the address ``place``."""

    place: str
    section: Section
    answers: Sequence[Answer]
    blocks: Sequence[Block | Fold]
    folded: bool


def arranged(report: Contents, most_rows: int) -> list[Placed]:
    """What an option asked for, then what the main answers rest on, and last what nobody asked."""
    main = {each.topic: place for place, each in enumerate(report.answers[:3], 2)}
    if report.advice and report.advice.at:
        main[report.advice.policy.topic] = 0

    def rank(section: Section) -> int:
        own = [main.get(each.topic, 1) for each in section.answers if each in report.answers]
        return min(own, default=5 if section.asked else 6)

    scores, placed = _by_interest(report), []
    for number, section in sorted(enumerate(report.sections, 1), key=lambda e: rank(e[1])):
        if section.blocks or section.answers:
            blocks = list(drawn(report, section.blocks, most_rows))
            if folded := rank(section) == 6:  # drawn once, for any screen
                blocks = [replace(e, wide=False) if isinstance(e, Chart) else e for e in blocks]
            answers, shown = _advised_first(section.answers, blocks, scores, bool(report.advice))
            placed.append(Placed(f"section-{number}", section, answers, shown, folded))
    return placed


def _by_interest(report: Contents) -> Sequence[str]:
    return style.by_interest(report.summary) if report.advice else list(report.summary.scores)


def drawn(
    report: Contents, blocks: Sequence[Block], most_rows: int, *, or_baseline: bool = False
) -> Iterator[Block]:
    """Tables cut to length. Charts of a single score are kept for the advised one, and for one
    that may be as good, ``or_baseline`` where none may."""
    scores = _by_interest(report)
    rivals = [*(report.advice.contenders if report.advice else scores)]
    rivals += scores if or_baseline else []
    rival = next((each for each in rivals if each != scores[0]), None)
    alone = {each.scores[0] for each in blocks if isinstance(each, Chart) and len(each.scores) == 1}
    kept = [e for place, e in enumerate(e for e in scores if e in alone) if not place or e == rival]
    for block in blocks:
        if isinstance(block, Table):
            yield block.cut(most_rows)
        elif isinstance(block, Paragraph):
            yield block
        elif len(block.scores) != 1 or block.scores[0] in kept:
            yield _of_few(block, scores)
    if left := [each for each in scores if each in alone and each not in kept]:
        yield Paragraph(
            f"Charts of a single score are drawn for {listing(kept)}, and not for {some(left, 3)}. "
            "The report's figures, saved as files, have them all.",
            score=left[0],
        )


def _of_few(chart: Chart, scores: Sequence[str]) -> Chart:
    if len(chart.scores) <= style.MOST_FEATURED:
        return chart
    kept = [each for each in scores if each in chart.scores][: style.MOST_FEATURED]
    said = f"Of {len(chart.scores)} scores, the {len(kept)} that matter most are drawn."
    return replace(chart, scores=kept, caption=f"{chart.caption} {said}")


def _advised_first(
    answers: Sequence[Answer], blocks: Sequence[Block], scores: Sequence[str], advised: bool
) -> tuple[list[Answer], list[Block | Fold]]:
    """All that is about another score than the first of which the section speaks is one fold."""

    def whose(part: Answer | Block) -> str | None:
        if isinstance(part, Chart):
            return part.scores[0] if len(part.scores) == 1 else None
        return part.score

    spoken_of = set(map(whose, (*answers, *blocks)))
    others = [each for each in scores if each in spoken_of][1:] if advised else []
    shown = within_bounds([each for each in blocks if whose(each) not in others])
    if others:
        title = (
            f"The same for {others[0] if len(others) == 1 else plural(len(others), 'other score')}"
        )
        rest = [each for name in others for each in blocks if whose(each) == name]
        said = [each for name in others for each in answers if each.score == name]
        shown.append(Fold(title, within_bounds(rest), said, optional=True))
    return [each for each in answers if each.score not in others], shown


def within_bounds(blocks: Sequence[Block]) -> list[Block | Fold]:
    """Finer and longer tables are folded, and so is all that comes after a few screens."""
    shown: list[Block | Fold] = []
    lines, has_chart = 0, False
    for block in blocks:
        if isinstance(block, Paragraph):
            shown.append(block)
        elif isinstance(block, Chart):
            if has_chart and lines > _OPEN_LINES:
                shown.append(Fold(block.title, [block]))
            else:
                shown.append(block)
                lines, has_chart = lines + _CHART_LINES * (4 if block.wide else 1), True
        else:
            parts = list(panels(block))
            length = (len(block.rows) + 3) * len(parts)
            is_long = len(block.rows) > _LONG_TABLE or lines + length > _OPEN_LINES
            if block.detail or block.folded or is_long:
                shown.append(Fold(block.title or "More", parts))
            else:
                shown += parts
                lines += length
    return shown

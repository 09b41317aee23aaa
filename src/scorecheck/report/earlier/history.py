"""The table and charts of every run, and each measure against its last good level."""

from collections.abc import Iterator
from dataclasses import replace

from scorecheck.core.estimate import Estimate, with_interval
from scorecheck.core.wording import capital, count, plural
from scorecheck.questions.earlier.shape import RECORDED_LEVEL, LevelChange, Reading, Run, matched
from scorecheck.questions.shape import Summary
from scorecheck.report.document import Block, Chart, Table, Toned
from scorecheck.report.earlier import findings, naming
from scorecheck.report.periods import checks

_NEWEST_SHOWN = 12
_DRAWN = ("auc", "observed_over_expected", "recall", "precision")


def readings(summary: Summary, score: str, measure: str) -> list[Reading | None]:
    """In each run. A rate is under the first of today's thresholds."""
    runs = matched(summary.history, list(summary.scores))
    own = [run.scores[names[score]] if score in names else {} for _, run, names in runs]
    name = _figure(summary, score, measure)
    return [each.get(name) for each in own]


def _figure(summary: Summary, score: str, measure: str) -> str:
    names = (name for name in summary.history[-1].scores[score] if "@" in name)
    under = next(names, "").partition("@")[2]
    return f"{measure}@{under}" if measure in ("recall", "precision") else measure


def fall(summary: Summary, score: str, measure: str) -> LevelChange | None:
    """Of the figure that ``readings`` gives."""
    own = findings.levels(summary.previous, score) if summary.previous else []
    figure = _figure(summary, score, measure)
    return next((e for e in own if e.figure == figure and e.verdict == "worse"), None)


def break_before(number: int, run: Run) -> str:
    """What sets a run apart from those before it, if anything."""
    return "fresh start" if run.afresh else "other options" if run.options and number > 1 else ""


def blocks(summary: Summary) -> Iterator[Block]:
    if len(summary.history) < 2:
        return
    scores = list(summary.scores)
    for measure in _DRAWN:
        if having := [each for each in scores if any(readings(summary, each, measure))]:
            caption = f"Each run with its {RECORDED_LEVEL:.0%} interval, the oldest first."
            name = capital(naming.title(summary, measure))
            yield Chart(f"earlier.{measure}", f"{name} in each run", caption, having)
    for score in scores:
        yield from _runs(summary, score)


def _runs(summary: Summary, score: str) -> Iterator[Table]:
    columns = {each: found for each in _DRAWN if any(found := readings(summary, score, each))}
    falls = [each for measure in columns if (each := fall(summary, score, measure))]
    since = min((each.since for each in falls), default=len(summary.history) + 1)
    rows = []
    for number, run in enumerate(summary.history, 1):
        figures = [_cell(measure, found[number - 1]) for measure, found in columns.items()]
        remark = Toned("worse", "bad") if number >= since else break_before(number, run)
        source = f"{run.source}, to {run.last_day}" if run.last_day else run.source
        rows.append([f"{number:,}", source, count(run.data["events"]), *figures, remark])
    names = [capital(naming.short_title(summary, e)) for e in columns]
    header = ["Run", "Data", "Events", *names, "Remark"]
    if not any(row[-1] for row in rows):
        header, rows = header[:-1], [row[:-1] for row in rows]
    note = f"{capital(plural(len(rows), 'run'))}, the oldest first, and this one last."
    if "recall" in columns:
        under = _figure(summary, score, "recall").partition("@")[2]
        note += f" Alerts are under {_named(summary, score, under)}."
    if any("" in row[3 : 3 + len(columns)] for row in rows):
        note += " A blank is a figure that the run lacks, or that a long history has let go."
    newest = range(len(rows), 0, -1)
    table = Table(
        f"{score}: every run",
        header,
        rows,
        note,
        2,
        urgency=newest,
        urgent="the newest",
        score=score,
    )
    if len(rows) <= _NEWEST_SHOWN:
        yield table
    else:
        yield Table(f"{score}: the newest runs", header, rows[-_NEWEST_SHOWN:], "", 2, score=score)
        yield replace(table, detail=True)


def _named(summary: Summary, score: str, under: str) -> str:
    if under == "top":
        return checks.named(summary, "top", None)
    given = (e.threshold for e in summary.scores[score].thresholds if e.rule == "given")
    return checks.named(summary, "given", next(given, None))


def _cell(measure: str, found: Reading | None) -> str:
    if found is None:
        return ""
    write = naming.writer(measure)
    return with_interval(Estimate(**vars(found)), write) if measure == "auc" else write(found.value)

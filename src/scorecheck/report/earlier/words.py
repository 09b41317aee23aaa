"""What the report says of changes since an earlier sample."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scorecheck.core.wording import apart, capital, listing, number, p_is, percent, plural
from scorecheck.questions.earlier.shape import (
    Band,
    Earlier,
    LevelChange,
    Moved,
    SampleChange,
)
from scorecheck.questions.periods.shape import PSI_THAT_MATTERS
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import is_shown
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table, Toned
from scorecheck.report.earlier import history, naming
from scorecheck.report.earlier.answers import QUESTION, answers, has_moved
from scorecheck.report.earlier.findings import levels
from scorecheck.report.earlier.naming import AS_SHARES, GOOD_LEVEL, gap, title, writer
from scorecheck.report.periods import checks

_VERDICTS = {
    "better": Toned("better", "good"),
    "equivalent": Toned("equivalent", "good"),
    "cannot_tell": Toned("cannot tell", "doubtful"),
    "worse": Toned("worse", "bad"),
}


def section(summary: Summary) -> Section | None:
    if not (samples := naming.samples(summary)):
        return None
    blocks: list[Block] = []
    for name, earlier in samples:
        blocks.append(Paragraph(_sample(summary, name, earlier)))
        blocks += history.blocks(summary) if earlier is summary.previous else ()
        for score in summary.scores:
            blocks += _blocks(summary, name, earlier, score)
    return Section("Changes", blocks, QUESTION, answers(summary))


def _sample(summary: Summary, name: str, earlier: Earlier) -> str:
    data, now, terms = earlier.data, summary.data, summary.terms
    said = f"{capital(name)} ({earlier.source}) has {plural(data['rows'], terms.row)}"
    if data["events"] is None:
        return f"{said} and no labels in {now.label!r}, so only the scores are compared."
    said += (
        f" and {plural(data['events'], 'event')}. The event rate was {percent(data['event_rate'])}"
        f" and is {percent(now.event_rate)} now."
    )
    if (data["rows"], data["events"]) == (now.rows, now.events) and not earlier.same_rows:
        said += (
            f" The counts are the same. If these are the same {terms.rows} with new scores, put "
            "both scores in one file: a paired comparison finds far smaller differences."
        )
    if named := [each.reason for each in earlier.unlike if not each.figures]:
        said += f" It is compared although {'; '.join(named)}."
    if (turnover := earlier.findings) and turnover.new:
        said += f" New findings: {naming.finding_names(turnover.new)}."
    if turnover and turnover.resolved:
        said += f" No longer raised: {naming.finding_names(turnover.resolved)}."
    if turnover and not (turnover.new or turnover.resolved):
        said += " No finding is new."
    if turnover and summary.options.afresh:
        said += " This run is a fresh start: later ones are judged from it on."
    return said


def _scores(summary: Summary, psi: Moved) -> str:
    if math.isnan(psi.value):
        return f"PSI is undefined, as {psi.reason}."
    if math.isnan(psi.chance):
        return f"PSI is {number(psi.value)}; {psi.reason}."
    value, chance = apart(psi.value, psi.chance, number)
    start = "No move in the scores is shown"
    if has_moved(summary, psi):
        if psi.value < PSI_THAT_MATTERS:
            return (
                f"The scores are stable: PSI is {value}, which is beyond chance, but a move counts "
                f"from {PSI_THAT_MATTERS:g}."
            )
        start = "The scores moved"
    elif psi.value > psi.chance:
        return f"{start}: PSI is {value}, with {p_is(psi.p_value)} for this score alone."
    return f"{start}: PSI is {value}, where chance gives up to {chance}."


def _blocks(summary: Summary, name: str, earlier: Earlier, score: str) -> Iterator[Block]:
    psi, fixed = earlier.psi[score], earlier.fixed_auc_test[score]
    thresholds, said = earlier.thresholds[score], [_scores(summary, psi)]
    changes = [e for e in earlier.changes if e.score == score and is_shown(summary.options, e.rule)]
    if followed := levels(earlier, score):
        has_fallen = any(each.verdict == "worse" for each in followed)
        yield replace(_table(summary, GOOD_LEVEL, followed), detail=not has_fallen)
    if changes:
        yield _table(summary, name, changes)
    if asked := checks.demanded(summary, thresholds.checks):
        yield replace(checks.table(summary, score, asked), detail=True)
    if changes and thresholds.reason:
        said.append(f"No threshold is followed from {name}: {thresholds.reason}.")
    if not math.isnan(fixed.p_value):
        said.append(
            "The ECB's one-sided test that the AUC fell gives "
            f"S = {number(fixed.statistic)} and {p_is(fixed.p_value)}. It takes the earlier "
            "AUC as exact, so it can mistake that sample's luck for a fall."
        )
    yield Paragraph(" ".join(said), score=score)
    if not math.isnan(psi.value):
        drawing = "earlier." + ("reference" if earlier is summary.reference else "previous")
        caption = "The bands in which PSI counts, with the lowest scores first."
        if any(each.grade is not None for each in psi.bands):
            caption = "The grades in which PSI counts, the safest first."
        yield Chart(drawing, f"Scores of {score} against {name}", caption, [score])
        rows = [[band_name(e), percent(e.before), percent(e.now)] for e in psi.bands]
        header = ["Band", "Before", "Now"]
        heading = f"{score}: share of the {summary.terms.rows} in the bands of {name}"
        yield Table(heading, header, rows, detail=True, score=score)


def band_name(band: Band) -> str:
    low, high = band.low, band.high
    if band.grade is not None:
        return band.grade
    if low is None:
        return "all" if high is None else f"up to {_edge(high)}"
    if high is None:
        return f"from {_edge(low)}"
    return _edge(low) if low == high else " to ".join(apart(low, high, _edge))


def _edge(value: float, more_digits: int = 0) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:,.{4 + more_digits}g}"


def _table(summary: Summary, name: str, changes: Sequence[SampleChange]) -> Table:
    rows, reasons = [], dict[str, list[str]]()
    rules = dict.fromkeys((each.rule, each.threshold) for each in changes if each.rule)
    for each in changes:
        measure, write = naming.short_title(summary, each.measure), writer(each.measure)
        if each.rule and len(rules) > 1:
            measure += checks.suffix(each.rule, each.threshold)
        if each.reason and not each.stays_worse:
            reasons.setdefault(each.reason, []).append(measure)
        verdict = Toned("still worse", "bad") if each.stays_worse else _VERDICTS[each.verdict]
        rows.append([capital(measure), *apart(each.before, each.now, write), gap(each), verdict])
    notes = ["Each verdict is for one measure alone."]
    if any(each.stays_worse for each in changes):
        notes.append(f"Still worse means worse than {GOOD_LEVEL}, whatever this change is.")
    if pooled := [each for each in changes if isinstance(each, LevelChange)]:
        notes.append(
            f"Before pools the good runs: for {title(summary, pooled[0].measure)}, "
            f"{naming.good_runs(pooled[0])}. Now pools the latest runs where it fell, and is this "
            "run otherwise. Each range allows for the search for the date of a fall."
        )
    if any(each.measure in AS_SHARES for each in changes):
        notes.append("The changes in Brier score and log loss are shares of the earlier value.")
    for rule, threshold in rules:
        if rule in checks.CHOSEN:
            notes.append(
                f"Alerts are under {checks.named(summary, str(rule), threshold)}, which flatters "
                "the figures before."
            )
        elif len(rules) == 1:
            notes.append(f"Alerts are under {checks.named(summary, str(rule), threshold)}.")
    for reason, measures in reasons.items():
        named = "every measure" if len(measures) == len(changes) else listing(measures)
        notes.append(f"{capital(named)}: {reason}.")
    header = ["Measure", "Before", "Now", "Change", "Verdict"]
    score = changes[0].score
    return Table(f"{score} against {name}", header, rows, " ".join(notes), score=score)

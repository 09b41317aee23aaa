"""What the report says of changes since an earlier sample."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scorecheck.core.error_rate import Share
from scorecheck.core.wording import apart, capital, listing, number, p_is, percent, plural
from scorecheck.questions.earlier.shape import Band, Earlier, Moved, SampleChange
from scorecheck.questions.periods.shape import PSI_THAT_MATTERS
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import is_shown
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table
from scorecheck.report.earlier.findings import (
    AS_SHARES,
    gap,
    movement,
    samples,
    title,
    unverified,
    writer,
)
from scorecheck.report.periods import checks

QUESTION = "Has it changed?"


def section(summary: Summary) -> Section | None:
    answers: list[str] = []
    blocks: list[Block] = []
    for name, earlier in samples(summary):
        blocks.append(Paragraph(_sample(summary, name, earlier)))
        for score in summary.scores:
            changes = [
                each
                for each in earlier.changes
                if each.score == score and is_shown(summary.options, each.rule)
            ]
            answers.append(_answer(summary, name, earlier, score, changes))
            blocks += _blocks(summary, name, earlier, score, changes)
    return Section("Changes", blocks, QUESTION, answers) if blocks else None


def _sample(summary: Summary, name: str, earlier: Earlier) -> str:
    data, now = earlier.data, summary.data
    said = f"{capital(name)} ({earlier.source}) has {plural(data['rows'], 'row')}"
    if data["events"] is None:
        return f"{said} and no labels in {now.label!r}, so only the scores are compared."
    said += (
        f" and {plural(data['events'], 'event')}. The event rate was {percent(data['event_rate'])}"
        f" and is {percent(now.event_rate)} now."
    )
    if (data["rows"], data["events"]) == (now.rows, now.events) and not earlier.same_rows:
        said += (
            " The counts are the same. If these are the same rows with new scores, put both scores "
            "in one file: a paired comparison finds far smaller differences."
        )
    if named := [each.reason for each in earlier.unlike if not each.figures]:
        said += f" It is compared although {'; '.join(named)}."
    if turnover := earlier.findings:
        new, resolved = (listing(e or ["none"]) for e in (turnover.new, turnover.resolved))
        said += f" New findings: {new}. No longer raised: {resolved}."
    return said


def _answer(
    summary: Summary, name: str, earlier: Earlier, score: str, changes: Sequence[SampleChange]
) -> str:
    start, psi = f"{score}, against {name}:", earlier.psi[score]
    if not changes:
        return f"{start} it has no labels. {_scores(summary, psi)}"
    if score in earlier.same_rows:
        return f"{start} these are the same rows."
    auc, *others = changes
    if math.isnan(auc.difference.value):
        return f"{start} cannot tell, as {auc.reason}."
    verdict = {
        "better": "it ranks better",
        "worse": "it ranks worse",
        "equivalent": f"it ranks as well, within {auc.margin:g}",
        "cannot_tell": "no change in ranking is shown",
    }[auc.verdict]
    said = f"{start} {verdict}{' on the recorded labels' if unverified(summary, earlier) else ''}. "
    said += f"{movement(summary, auc)}."
    if lost := [title(summary, each.measure) for each in others if each.worsened]:
        said += f" It is worse in {listing(lost)}."
    asked = checks.demanded(summary, earlier.thresholds[score].checks)
    parts = [said, checks.answer(summary, asked, unverified(summary, earlier))]
    if _beyond_chance(summary, psi) and psi.value >= PSI_THAT_MATTERS:
        parts.append(_scores(summary, psi))
    return " ".join(filter(None, parts))


def _beyond_chance(summary: Summary, psi: Moved) -> bool:
    share = Share(summary.options.confidence_level).among(len(summary.scores))
    return share.rejects(psi.p_value)


def _scores(summary: Summary, psi: Moved) -> str:
    if math.isnan(psi.value):
        return f"PSI is undefined, as {psi.reason}."
    if math.isnan(psi.chance):
        return f"PSI is {number(psi.value)}; {psi.reason}."
    value, chance = apart(psi.value, psi.chance, number)
    start = "No move in the scores is shown"
    if _beyond_chance(summary, psi):
        if psi.value < PSI_THAT_MATTERS:
            return (
                f"The scores are stable: PSI is {value}, which is beyond chance, but a move counts "
                f"from {PSI_THAT_MATTERS:g}."
            )
        start = "The scores moved"
    elif psi.value > psi.chance:
        return f"{start}: PSI is {value}, with {p_is(psi.p_value)} for this score alone."
    return f"{start}: PSI is {value}, where chance gives up to {chance}."


def _blocks(
    summary: Summary, name: str, earlier: Earlier, score: str, changes: Sequence[SampleChange]
) -> Iterator[Block]:
    psi, fixed = earlier.psi[score], earlier.fixed_auc_test[score]
    thresholds, said = earlier.thresholds[score], [_scores(summary, psi)]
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
    yield Paragraph(" ".join(said))
    if not math.isnan(psi.value):
        drawing = "earlier." + ("reference" if earlier is summary.reference else "previous")
        caption = "The bands in which PSI counts, with the lowest scores first."
        if any(each.grade is not None for each in psi.bands):
            caption = "The grades in which PSI counts, the safest first."
        yield Chart(drawing, f"Scores of {score} against {name}", caption, [score])
        rows = [[band_name(e), percent(e.before), percent(e.now)] for e in psi.bands]
        header = ["Band", "Before", "Now"]
        yield Table(f"{score}: share of the rows in the bands of {name}", header, rows, detail=True)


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
        measure, write = title(summary, each.measure), writer(each.measure)
        measure = measure.replace(" over ", " / ")
        if each.rule and len(rules) > 1:
            measure += checks.suffix(each.rule, each.threshold)
        if each.reason:
            reasons.setdefault(each.reason, []).append(measure)
        verdict = each.verdict.replace("_", " ")
        rows.append([capital(measure), *apart(each.before, each.now, write), gap(each), verdict])
    notes = ["Each verdict is for one measure alone."]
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
        notes.append(f"{capital(named)}: {reason.rstrip('.')}.")
    header = ["Measure", "Before", "Now", "Change", "Verdict"]
    return Table(f"{changes[0].score} against {name}", header, rows, " ".join(notes))

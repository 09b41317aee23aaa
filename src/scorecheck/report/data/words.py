"""What the report says of the data and its design: its section and its findings."""

from collections.abc import Iterator

from scorecheck.core.wording import capital, count, percent, plural
from scorecheck.questions.data.shape import Data
from scorecheck.questions.shape import Summary
from scorecheck.report.data.names import similar_names
from scorecheck.report.data.selection import selection_sentences
from scorecheck.report.document import Paragraph, Section
from scorecheck.report.finding import Finding
from scorecheck.report.horizons import words as horizons
from scorecheck.report.thresholds.rule import flagging_rule

FEW, VERY_FEW = 30, 10


def section(summary: Summary) -> Section:
    data, options = summary.data, summary.options
    sentences = [_rows(summary), *horizons.sentences(summary), *_population(summary)]
    sentences.append(_independence(summary))
    sentences = [*_cases(summary), *sentences]
    sentences += selection_sentences(data, options)
    if data.dropped:
        sentences.append(f"{plural(data.dropped, 'row')} with a missing value left out.")
    if data.zero_weight:
        sentences.append(f"{plural(data.zero_weight, 'row')} with a weight of 0 left out.")
    sentences.append(flagging_rule(summary))
    if options.ignore:
        sentences.append(f"Findings waived for gates: {', '.join(options.ignore)}.")
    return Section("Data", [Paragraph(" ".join(sentences))])


def _cases(summary: Summary) -> Iterator[str]:
    if not (cases := summary.data.cases):
        return
    period = f" in one {cases.period}" if cases.period else ""
    value = ", and its value is that of its event rows" if summary.options.value else ""
    yield (
        f"The {plural(cases.rows, 'row')} are judged as cases, each one {cases.column}"
        f"{period}. A case is an event if any of its rows is. Its score is its most "
        f"alarming one{value}."
    )
    if any(each.calibration for each in summary.scores.values()):
        yield "Calibration takes that score for the chance that the case is an event."


def _rows(summary: Summary) -> str:
    data, options = summary.data, summary.options
    counted = f", counted by {options.count}" if options.count else ""
    rate = "" if data.population else f", {percent(data.event_rate)} of the {summary.terms.rows}"
    rate = horizons.by_horizon(summary) or rate
    return (
        f"{plural(data.rows, summary.terms.row)}{counted} hold {plural(data.events, 'event')} "
        f"({data.label} = {data.positive}){rate}."
    )


def _population(summary: Summary) -> list[str]:
    data, options = summary.data, summary.options
    if not (population := data.population):
        return []
    ways = [f"weighted by {options.weight}"] if options.weight else []
    if options.prevalence:
        ways.append("reweighted to the stated prevalence")
    return [
        f"When {' and '.join(ways)}, they stand for "
        f"{plural(population.rows, summary.terms.row)} with "
        f"{plural(population.events, 'event')} ({percent(data.event_rate)}), and every "
        "figure describes that population."
    ]


def _independence(summary: Summary) -> str:
    if not (clusters := summary.data.clusters):
        return f"{capital(summary.terms.rows)} are assumed to be independent."
    return (
        f"Intervals allow for {plural(clusters.count, 'cluster')} of {summary.options.cluster}, "
        f"{count(clusters.with_events)} of them with events."
    )


def findings(summary: Summary) -> Iterator[Finding]:
    data = summary.data
    if data.undefined:
        message = f"Ranking cannot be judged, because {data.undefined}."
        yield Finding("few-events", "critical", None, message)
    else:
        yield from _few(data)
        yield from _clustered(data)
    if data.dropped:
        yield _dropped(data)
    yield from similar_names(summary)


def rarer_outcome(data: Data) -> tuple[str, int]:
    """Its noun, and how many there are."""
    others = data.rows - data.events
    return ("event", data.events) if data.events <= others else ("non-event", others)


def too_little_evidence(data: Data) -> bool:
    """Whether a critical finding says so. No answer may then say yes."""
    return min(_worths(data)) < VERY_FEW


def _worths(data: Data) -> tuple[float, float]:
    if sum_w := data.population:
        return sum_w.effective_events, sum_w.effective_nonevents
    return data.events, data.rows - data.events


def _few(data: Data) -> Iterator[Finding]:
    counts = data.events, data.rows - data.events
    for noun, rows, worth in zip(("event", "non-event"), counts, _worths(data), strict=True):
        if round(worth) >= FEW:
            continue
        found = f"There {'is' if rows == 1 else 'are'} only {plural(rows, noun)}"
        if round(worth) < rows:
            found = f"The {plural(rows, noun)} are weighted so unequally that they count as "
            found += f"about {round(worth)}"
        if worth < VERY_FEW:
            advice = "That is too little evidence to rely on a model or to set a threshold."
            yield Finding("few-events", "critical", None, f"{found}. {advice}")
        else:
            advice = "Any one figure could be far off, so go by the ranges in brackets."
            yield Finding("few-events", "warning", None, f"{found}. {advice}")


def _clustered(data: Data) -> Iterator[Finding]:
    clusters = data.clusters
    if not clusters:
        return
    worth, shares = clusters.effective_with_events, clusters.largest_event_shares
    concentrated = worth < FEW or sum(shares) >= 0.25
    unclustered = data.population.effective_events if data.population else data.events
    if concentrated and worth < unclustered / 1.5:
        largest = "One cluster supplies" if len(shares) == 1 else f"{len(shares)} clusters supply"
        message = (
            f"{largest} {percent(min(sum(shares), 1))} of the events. The "
            f"{plural(data.events, 'event')} come from "
            f"{plural(clusters.with_events, 'cluster')} and count as about {round(worth):,} "
            "independent ones. The intervals allow for the differences seen among these clusters, "
            "but a cluster unlike any of them could fare differently."
        )
        yield Finding(
            "clustered-events", "critical" if round(worth) < VERY_FEW else "warning", None, message
        )


def _dropped(data: Data) -> Finding:
    share = data.dropped / (data.dropped + (data.cases or data).rows)
    message = (
        f"Left out for a missing value: {plural(data.dropped, 'row')} ({percent(share)}), with "
        f"{count(data.dropped_events)} known to be events. The results describe the other rows."
    )
    return Finding("dropped-rows", "warning" if share > 0.05 else "note", None, message)

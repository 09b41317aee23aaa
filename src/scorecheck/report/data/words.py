"""What the report says of the data and its design: its section and its findings."""

from collections.abc import Iterator

from scorecheck.core.wording import count, percent, plural
from scorecheck.options import Options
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
    sentences = [_rows(summary), *horizons.sentences(summary), *_population(data, options)]
    sentences.append(_independence(data, options))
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
    rate = "" if data.population else f", {percent(data.event_rate)} of the rows"
    rate = horizons.by_horizon(summary) or rate
    return (
        f"{plural(data.rows, 'row')}{counted} hold {plural(data.events, 'event')} "
        f"({data.label} = {data.positive}){rate}."
    )


def _population(data: Data, options: Options) -> list[str]:
    if not (population := data.population):
        return []
    ways = [f"weighted by {options.weight}"] if options.weight else []
    if options.prevalence:
        ways.append("reweighted to the stated prevalence")
    return [
        f"When {' and '.join(ways)}, they stand for {count(population.rows)} rows with "
        f"{plural(population.events, 'event')} ({percent(data.event_rate)}), and every "
        "figure describes that population."
    ]


def _independence(data: Data, options: Options) -> str:
    if not (clusters := data.clusters):
        return "Rows are assumed to be independent."
    return (
        f"Intervals allow for {plural(clusters.count, 'cluster')} of {options.cluster}, "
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


def _few(data: Data) -> Iterator[Finding]:
    counts, sum_w = (data.events, data.rows - data.events), data.population
    worths = (sum_w.effective_events, sum_w.effective_nonevents) if sum_w else counts
    for noun, rows, worth in zip(("event", "non-event"), counts, worths, strict=True):
        if round(worth) >= FEW:
            continue
        found = f"There {'is' if rows == 1 else 'are'} only {plural(rows, noun)}"
        if round(worth) < rows:
            found = f"The {plural(rows, noun)} are weighted so unequally that they count as "
            found += f"about {round(worth)}"
        if worth < VERY_FEW:
            advice = "That is too little evidence to judge a model or to set a threshold."
            yield Finding("few-events", "critical", None, f"{found}. {advice}")
        else:
            advice = "Read the intervals, not the point values."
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
            "independent cases. The intervals allow for the differences seen among these clusters, "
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

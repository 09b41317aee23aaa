"""The sections of a report on classes."""

import math
from collections.abc import Iterator

from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import capital, count, decimal, p_value, signed, some, span
from scorecheck.questions.classes.shape import ClassSummary, Compared
from scorecheck.questions.data.shape import Selection
from scorecheck.report.classes import answers, mistakes
from scorecheck.report.classes.overview import as_one
from scorecheck.report.classes.standing import advised, means, results, whose
from scorecheck.report.data.selection import selection_sentences
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table, Toned
from scorecheck.report.overview import on_recorded_labels
from scorecheck.report.sections import as_recorded

_MOST_IN_DETAIL = 12
_TITLES = {"auc": "AUC", "average_precision": "average precision"}
_AVERAGES = {"macro": "Macro", "weighted": "Weighted", "micro": "Micro"}
_PROBABILITIES = {
    "yes": Toned("yes", "good"),
    "roughly": Toned("roughly", "good"),
    "doubtful": Toned("possibly off", "doubtful"),
    "no": Toned("no", "bad"),
}
_VERDICTS = {"better": Toned("better", "good"), "worse": Toned("worse", "bad")}


def sections(summary: ClassSummary) -> list[Section]:
    parts = (_classes(summary), _compared(summary), mistakes.section(summary))
    found = list(filter(None, parts))
    if on_recorded_labels(as_one(summary)):
        found = list(map(as_recorded, found))
    return [*found, _each(summary), _data(summary)]


def _classes(summary: ClassSummary) -> Section:
    model = advised(summary)
    ranked = results(summary, model)
    rows = [
        [
            name,
            count(summary.classes[name].data.events),
            with_interval(each.ranking.auc, decimal),
            with_interval(each.ranking.average_precision, decimal),
            _probabilities(summary, name) if each.calibration else "not given",
        ]
        for name, each in ranked.items()
    ]
    header = ["Class", "Events", "AUC", "Average precision", "Calibrated"]
    if not any(each.calibration for each in ranked.values()):
        header, *rows = (each[:-1] for each in (header, *rows))
    title = f"Classes, weakest first{whose(summary, model)}"
    note = "Each range is for its own class. Among many, the lowest is partly so by chance."
    chart = Chart(
        "classes.forest",
        "AUC by class",
        "The dotted line is the plain mean over the classes.",
        list(summary.models),
    )
    table = Table(title, header, rows, note, urgent="the weakest")
    blocks: list[Block] = [table, chart, _averages(summary)]
    return Section("Classes", blocks, answers.RANKS, [answers.ranks(summary)])


def _averages(summary: ClassSummary) -> Table:
    rows, several, notes = [], len(summary.models) > 1, []
    for name, model in summary.models.items():
        for key, title in _AVERAGES.items():
            found = getattr(model, key)
            cells = (with_interval(each, decimal) for each in (found.auc, found.average_precision))
            rows.append([f"{title}: {name}" if several else title, *cells])
            notes += [f"{title}: {found.auc.reason}."] if found.auc.reason else []
    mean = summary.models[advised(summary)].macro.average_precision
    if mean.high - mean.value < (mean.value - mean.low) / 3:
        notes.append("Small classes flatter the average precision, which its range allows for.")
    note = (
        "Macro counts each class alike, and weighted by its events. Micro ranks the scores of all "
        "classes together."
    )
    header = ["Average", "AUC", "Average precision"]
    return Table("Averages over the classes", header, rows, " ".join([note, *dict.fromkeys(notes)]))


def _probabilities(summary: ClassSummary, name: str) -> str:
    state = next(each.state for each in summary.judged[name] if each.topic == "calibration")
    return _PROBABILITIES.get(state, "cannot tell")


def _compared(summary: ClassSummary) -> Section | None:
    if not (answer := answers.which_model(summary)):
        return None
    blocks = [
        _differences([each for each in summary.comparisons if each.score == mean.score], measure)
        for mean in means(summary)
        for measure in _TITLES
    ]
    return Section("Comparison", blocks, answer.question, [answer])


def _differences(own: list[Compared], measure: str) -> Table:
    found = [each for each in own if each.measure == measure]
    found[1:] = sorted(found[1:], key=lambda e: 0 if math.isnan(gap := e.difference.value) else gap)
    rows = [
        [
            each.class_name or "(average)",
            with_interval(each.difference, signed),
            p_value(each.p_value),
            _VERDICTS.get(each.verdict, each.verdict.replace("_", " ")),
        ]
        for each in found
    ]
    return Table(
        f"{own[0].score} minus {own[0].baseline}, in {_TITLES[measure]}",
        ["Class", "Difference", "p", "Verdict"],
        rows,
        "The classes' p-values and verdicts allow for their number; their ranges do not.",
        detail=measure != "auc",
        urgency=[i and 1 + (e.verdict not in ("better", "worse")) for i, e in enumerate(found)],
        urgent="the average, those with a winner, and the greatest losses",
    )


def _each(summary: ClassSummary) -> Section:
    """What the first screen of each class's own report says."""
    names = list(results(summary, advised(summary)))
    shown = (
        f"These are the {_MOST_IN_DETAIL} weakest, and the JSON has all. "
        if len(names) > _MOST_IN_DETAIL
        else ""
    )
    said = (
        f"{shown}Each is answered as if it were the only class, with no allowance for the others."
    )
    blocks: list[Block] = [Paragraph(said)]
    for name in names[:_MOST_IN_DETAIL]:
        lines = summary.classes[name].answers
        rows = [[each.question, str(each)] for each in lines]
        lead = f"Class {name}."
        blocks.append(Table(name, ["", ""], rows, text_columns=2, detail=True, as_prose=lead))
    return Section("Class by class", blocks)


def _data(summary: ClassSummary) -> Section:
    frame, options = as_one(summary), summary.options
    data = summary.data
    selected = Selection(filtered=data.filtered, join=data.join, others=None)
    said = [*_labels(summary), *selection_sentences(selected, options)]
    if clusters := frame.data.clusters:
        said.append(f"Intervals allow for {count(clusters.count)} clusters of {options.cluster}.")
    else:
        said.append(f"{capital(frame.terms.rows)} are assumed to be independent.")
    if options.weight:
        said.append(f"Figures are weighted by {options.weight}, and events are counted as sampled.")
    if options.horizon:
        horizon = span(options.horizon)
        said.append(f"An event counts by the horizon of {horizon}, and ends the others' risk.")
    if options.fold:
        said.append(
            f"Ranking is averaged over the folds of {options.fold}, and the rest is pooled."
        )
    return Section("Data", [Paragraph(" ".join(said))])


def _labels(summary: ClassSummary) -> Iterator[str]:
    data = summary.data
    if data.label is None:
        yield "Each class has a column of its own, so the classes may overlap."
    elif unnamed := [f"{label!r} ({count(rows)})" for label, rows in data.unnamed.items()]:
        fate = "are left out" if summary.options.others == "drop" else "count among the rest"
        yield f"Rows whose {data.label} is no class {fate}: {some(unnamed)}."
    if data.dropped:
        yield f"Rows with a missing value are left out of every class: {count(data.dropped)}."

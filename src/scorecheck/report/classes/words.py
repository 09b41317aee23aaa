"""The sections of a report on classes."""

import math
from collections.abc import Iterator

from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import count, decimal, p_value, percent, signed, some, span
from scorecheck.questions.classes.shape import ClassSummary, Compared, Mistake
from scorecheck.questions.data.shape import Selection
from scorecheck.questions.shape import Score
from scorecheck.questions.thresholds.shape import AtThreshold
from scorecheck.report.classes.overview import as_one
from scorecheck.report.comparison.words import QUESTION
from scorecheck.report.data.selection import selection_sentences
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table
from scorecheck.report.overview import on_recorded_labels
from scorecheck.report.sections import as_recorded
from scorecheck.report.thresholds.rule import short

NO_CLASS = "no class"
_MOST_PAIRS, _MOST_IN_DETAIL = 15, 12
_RULES = {"youden": "Youden's", "given": "given"}
_TITLES = {"auc": "AUC", "average_precision": "average precision"}


def sections(summary: ClassSummary) -> list[Section]:
    parts = (_classes(summary), _compared(summary), _mistakes(summary), _each(summary))
    found, frame = list(filter(None, parts)), as_one(summary)
    if on_recorded_labels(frame):
        found = list(map(as_recorded, found))
    return [*found, _data(summary)]


def advised(summary: ClassSummary) -> str:
    """The baseline, unless a challenger's macro AUC was shown to be better."""
    better = [e for e in _means(summary, "auc") if e.verdict == "better"]
    best = max(better, key=lambda each: each.difference.value, default=None)
    return best.score if best else next(iter(summary.models))


def results(summary: ClassSummary, model: str) -> dict[str, Score]:
    """Each class's, the weakest first: those that cannot be judged, and then by AUC."""
    place = list(summary.models).index(model)
    found = {name: list(e.scores.values())[place] for name, e in summary.classes.items()}

    def strength(name: str) -> float:
        auc = found[name].ranking.auc.value
        return -1.0 if math.isnan(auc) else auc

    return {name: found[name] for name in sorted(found, key=strength)}


def _classes(summary: ClassSummary) -> Section:
    model = advised(summary)
    ranked, means = results(summary, model), summary.models[model].macro
    several = len(summary.models) > 1
    rows = [
        [
            name,
            count(summary.classes[name].data.events),
            with_interval(each.ranking.auc, decimal),
            with_interval(each.ranking.average_precision, decimal),
            _probabilities(summary, name, model, each),
        ]
        for name, each in ranked.items()
    ]
    judged = [name for name, e in ranked.items() if not math.isnan(e.ranking.auc.value)]
    auc, precision = (with_interval(e, decimal) for e in (means.auc, means.average_precision))
    over = (
        f"{len(judged):,} of " if len(judged) < len(ranked) else ""
    ) + f"the {len(ranked):,} classes"
    whose = f" of {model}" if several else ""
    answers = [
        f"On average over {over}, the AUC{whose} is {auc} and the average precision {precision}."
    ]
    mean = means.average_precision
    if mean.high - mean.value < (mean.value - mean.low) / 3:
        answers[0] += " Small classes flatter the latter, which its range allows for."
    if judged:
        weakest = with_interval(ranked[judged[0]].ranking.auc, decimal)
        answers.append(f"The weakest in these rows is class {judged[0]}, with an AUC of {weakest}.")
    if left := [name for name in ranked if name not in judged]:
        answers.append(f"Left out of the averages for lack of events or non-events: {some(left)}.")
    header = ["Class", "Events", "AUC", "Average precision", "Probabilities"]
    if not any(each.calibration for each in ranked.values()):
        header, *rows = (each[:-1] for each in (header, *rows))
    title = "Classes, weakest first" + (f": {model}" if several else "")
    note = "Each range is for its own class. Among many, the lowest is partly so by chance."
    chart = Chart(
        "classes.forest",
        "AUC by class",
        "The dotted line is the average over the classes.",
        list(summary.models),
    )
    table = Table(title, header, rows, note, urgent="the weakest")
    return Section("Classes", [table, chart], "Does it rank each class?", answers)


def _probabilities(summary: ClassSummary, name: str, model: str, result: Score) -> str:
    if not result.calibration:
        return "not given"
    by_chance = any(
        (each.class_name, each.code) == (name, "miscalibrated")
        and (each.score == model or len(summary.models) == 1)
        for each in summary.within_chance
    )
    return "cannot tell" if by_chance else result.calibration.verdict.replace("_", " ")


def _means(summary: ClassSummary, measure: str) -> list[Compared]:
    return [e for e in summary.comparisons if e.class_name is None and e.measure == measure]


def _compared(summary: ClassSummary) -> Section | None:
    if not (means := _means(summary, "auc")):
        return None
    answers, blocks = [], list[Block]()
    for mean in means:
        score, baseline = mean.score, mean.baseline
        own = [each for each in summary.comparisons if each.score == score]
        said = {
            "better": f"{score} ranks better than {baseline} on average",
            "worse": f"{score} ranks worse than {baseline} on average",
            "equivalent": f"{score} ranks as well as {baseline} on average",
            "cannot_tell": f"Cannot tell whether {score} or {baseline} ranks better on average",
        }[mean.verdict]
        said += f": AUC difference {with_interval(mean.difference, signed)}"
        said += f"; {mean.reason.rstrip('.')}." if mean.reason else "."
        for verdict in ("worse", "better"):
            names = [e.class_name for e in own if (e.measure, e.verdict) == ("auc", verdict)]
            if named := list(filter(None, names)):
                said += f" {score} is {verdict} for {some(named)}."
        answers.append(said)
        blocks += [_differences(own, measure) for measure in _TITLES]
    rows = [
        [name, *(with_interval(m, decimal) for m in (e.macro.auc, e.macro.average_precision))]
        for name, e in summary.models.items()
    ]
    averages = Table("Averages over the classes", ["Model", "AUC", "Average precision"], rows)
    return Section("Comparison", [averages, *blocks], QUESTION, answers)


def _differences(own: list[Compared], measure: str) -> Table:
    found = [each for each in own if each.measure == measure]
    found[1:] = sorted(found[1:], key=lambda e: 0 if math.isnan(gap := e.difference.value) else gap)
    rows = [
        [
            each.class_name or "(average)",
            with_interval(each.difference, signed),
            p_value(each.p_value),
            each.verdict.replace("_", " "),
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


def thresholds(summary: ClassSummary, model: str) -> dict[str, AtThreshold]:
    """At which each class's mistakes were counted, the weakest class first."""
    rules = summary.models[model].rules
    return {
        name: at
        for name, each in results(summary, model).items()
        for at in [e for e in (*each.thresholds, each.in_force) if e and e.rule == rules.get(name)][
            :1
        ]
    }


def confused(summary: ClassSummary, model: str) -> list[Mistake]:
    """The pairs in which one class is flagged as another more often than the rest are, by more
    than two standard errors, so that a class of a few rows does not lead by chance."""
    at = thresholds(summary, model)

    def excess(each: Mistake) -> float:
        usual = at[each.taken_for].false_positive_rate.value
        events = summary.classes[str(each.class_name)].data.events
        # On the arcsine scale a share's error is the same wherever it lies.
        gap = math.asin(math.sqrt(min(each.share, 1))) - math.asin(math.sqrt(usual))
        return gap - 1 / math.sqrt(max(min(events, each.rows), 1))

    pairs = [e for e in summary.models[model].mistakes if e.class_name and e.taken_for in at]
    return sorted((e for e in pairs if excess(e) > 0), key=excess, reverse=True)


def _mistakes(summary: ClassSummary) -> Section:
    model, question = advised(summary), "Which are mistaken for which?"
    if "youden" in summary.models[model].rules.values() and not summary.options.youden:
        answer = (
            "That takes a threshold for each class. Give --threshold, costs, a limit or --youden."
        )
        return Section("Mistakes", [], question, [answer])
    at, pairs = thresholds(summary, model), confused(summary, model)
    whose = f": {model}" if len(summary.models) > 1 else ""

    def usual(each: Mistake) -> str:
        return percent(at[each.taken_for].false_positive_rate.value)

    answer = "No class is flagged as another clearly more often than other rows are."
    blocks: list[Block] = []
    if pairs:
        first = pairs[0]
        answer = (
            f"Most clearly class {first.class_name} for {first.taken_for}: "
            f"{percent(first.share)} of its rows are flagged as {first.taken_for}, against "
            f"{usual(first)} of all rows outside that class."
        )
        rows = [
            [
                str(e.class_name),
                e.taken_for,
                f"{count(e.flagged)} of {count(e.rows)}",
                percent(e.share),
                usual(e),
            ]
            for e in pairs
        ]
        header = ["Rows of", "Flagged as", "Flagged", "Share", "Of all others"]
        table = Table(f"Mistaken pairs{whose}", header, rows, text_columns=2, urgent="the clearest")
        blocks.append(table.cut(_MOST_PAIRS))
    lacking = [name for name in summary.classes if name not in at]
    if not at:
        return Section("Mistakes", [], question, ["Cannot tell: no class has a threshold."])
    caption = (
        "The share of each class's rows that each class's threshold flags. The diagonal is the "
        "recall. A row can be flagged as several classes, or as none."
    )
    blocks.append(Chart("classes.mistakes", f"Who is flagged as what{whose}", caption, [model]))
    rows = [
        [
            name,
            short(e),
            count(e.tp + e.fp),
            *(with_interval(rate, percent) for rate in (e.recall, e.precision)),
        ]
        for name, e in at.items()
    ]
    rule = next(iter(at.values())).rule
    note = f"The thresholds are {_RULES.get(rule, 'chosen for the aim that was given')}."
    if rule != "given":
        note += " Recall and precision at a chosen one run high."
    note += f" None could be set for {some(lacking)}." if lacking else ""
    header = ["Class", "Threshold", "Alerts", "Recall", "Precision"]
    blocks.append(Table(f"Each class's threshold{whose}", header, rows, note, urgent="the weakest"))
    return Section("Mistakes", blocks, question, [answer])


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
        said.append(f"{'Cases' if options.case else 'Rows'} are assumed to be independent.")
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
        yield "Each class has a column of its own, so a row can be in several."
    elif unnamed := [f"{label!r} ({count(rows)})" for label, rows in data.unnamed.items()]:
        fate = "are left out" if summary.options.others == "drop" else "count among the rest"
        yield f"Rows whose {data.label} is no class {fate}: {some(unnamed)}."
    if data.dropped:
        yield f"Rows with a missing value are left out of every class: {count(data.dropped)}."

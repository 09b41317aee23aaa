"""Which classes are mistaken for which: by the highest score, or else by each one's alerts."""

import math
from collections.abc import Iterator
from functools import partial

from scorecheck.core.answer import Answer, NextStep
from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import capital, count, percent, some
from scorecheck.questions.classes.shape import ClassConfusion, ClassSummary, Mistake
from scorecheck.questions.thresholds.shape import AtThreshold
from scorecheck.report.classes.overview import as_one
from scorecheck.report.classes.standing import NO_CLASS, advised, results, whose
from scorecheck.report.document import Block, Chart, Section, Table
from scorecheck.report.groups.standing import short_percent
from scorecheck.report.steps import step
from scorecheck.report.thresholds.rule import short

_QUESTION = "Which classes are mistaken for which?"
_MOST_PAIRS, _MOST_CROSSED, _MOST_WORDS = 15, 12, 10
_RULES = {"youden": "Youden's", "given": "given"}


def section(summary: ClassSummary) -> Section:
    model = advised(summary)
    ordered = dict.fromkeys([model, *summary.models])
    blocks = [each for name in ordered for each in _by_highest_score(summary, name)]
    blocks += _by_alerts(summary, model) if _has_thresholds(summary, model) else ()
    return Section("Mistakes", blocks, _QUESTION, [answer(summary, model)])


def answer(summary: ClassSummary, model: str) -> Answer:
    said, rows = partial(Answer, "confusion", _QUESTION), as_one(summary).terms.rows
    if found := summary.models[model].confusion:
        return said("advice", *_of_highest_scores(found, rows))
    why = f"The highest score does not decide, as {summary.models[model].confusion_reason}."
    if not _has_thresholds(summary, model):
        balanced = step(as_one(summary), "Try thresholds that balance the two errors.", youden=True)
        headline = "Cannot tell without a threshold for each class."
        todo = (
            NextStep("Give an aim that some class can meet.")
            if summary.options.youden
            else balanced
        )
        return said("cannot_tell", headline, why, todo, first_screen=False)
    if not (pairs := confused(summary, model)):
        return said(
            "advice",
            f"None clearly: no class is flagged as another more often than other {rows} are.",
        )
    first = pairs[0]
    usual = thresholds(summary, model)[first.taken_for].false_positive_rate.value
    return said(
        "advice",
        f"Most clearly, {_pair(str(first.class_name), 'is flagged as', first.taken_for)}.",
        f"Of the {rows} of class {first.class_name}, {short_percent(first.share)} are flagged as "
        f"{first.taken_for}, against {short_percent(usual)} of all {rows} outside that class.",
    )


def _pair(true: str, verb: str, taken_for: str) -> str:
    if len(f"{true} {taken_for}".split()) > _MOST_WORDS:
        return f"one class {verb} another"
    return f"class {true} {verb} class {taken_for}"


def commonest(found: ClassConfusion) -> list[tuple[str, str, float]]:
    """The cells in which a class is taken for another, the fullest first."""
    wrong = [(true, other, n) for true, other, n in found.cells() if true and true != other and n]
    return sorted(wrong, key=lambda each: -each[2])


def _of_highest_scores(found: ClassConfusion, rows: str) -> tuple[str, str]:
    """A headline and its detail."""
    total, wrong = sum(map(sum, found.counts)), commonest(found)
    among = f"the {rows} that are in a class" if found.no_class else f"all {rows}"
    if not wrong:
        return f"None. The highest score names the right class for {among}.", ""
    true, other, taken = wrong[0]
    right = short_percent(1 - sum(each[2] for each in wrong) / total)
    own = sum(found.counts[found.classes.index(true)])
    return (
        f"Most often, {_pair(true, 'is taken for', other)}.",
        f"In {count(taken)} of the {count(own)} {rows} of class {true}, the highest score is that "
        f"of {other}. It names the right class for {right} of {among}.",
    )


def _by_highest_score(summary: ClassSummary, model: str) -> Iterator[Block]:
    if not (found := summary.models[model].confusion):
        return
    rows, folded = as_one(summary).terms.rows, model != advised(summary)
    note = ""
    if found.tied:
        note = (
            f"Where the highest scores tie, in {count(found.tied)} {rows}, each gets a like share."
        )
    if len(found.classes) <= _MOST_CROSSED:
        counts = [*found.counts, *filter(None, [found.no_class])]
        named = zip([*found.classes, NO_CLASS], counts, strict=False)
        yield Table(
            f"Each class by its highest score{whose(summary, model)}",
            ["True class", *found.classes],
            [[name, *map(count, row)] for name, row in named],
            f"A column holds the {rows} for which that class scores highest. {note}".strip(),
            score=model,
            folded=folded,
        )
    elif wrong := commonest(found):
        sizes = dict(zip(found.classes, map(sum, found.counts), strict=True))
        yield Table(
            f"The commonest mistakes{whose(summary, model)}",
            ["True class", "Highest score", capital(rows), "Share of the class"],
            [[true, other, count(n), percent(n / sizes[true])] for true, other, n in wrong],
            note,
            text_columns=2,
            urgent="the commonest",
            score=model,
            folded=folded,
        ).cut(_MOST_PAIRS)
    caption = f"The share of each class's {rows} for which each class scores highest."
    yield Chart("classes.confusion", f"Confusion matrix{whose(summary, model)}", caption, [model])


def _has_thresholds(summary: ClassSummary, model: str) -> bool:
    unasked = "youden" in summary.models[model].rules.values() and not summary.options.youden
    return not unasked and bool(thresholds(summary, model))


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


def _by_alerts(summary: ClassSummary, model: str) -> Iterator[Block]:
    at, terms, of = thresholds(summary, model), as_one(summary).terms, whose(summary, model)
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
        note += f" {capital(terms.recall)} and {terms.precision} at a chosen one run high."
    if lacking := [name for name in summary.classes if name not in at]:
        note += f" None could be set for {some(lacking)}."
    header = ["Class", "Threshold", "Alerts", capital(terms.recall), capital(terms.precision)]
    yield Table(
        f"Each class's threshold{of}", header, rows, note, urgent="the weakest", score=model
    )
    if pairs := confused(summary, model):
        rows = [
            [
                str(e.class_name),
                e.taken_for,
                f"{count(e.flagged)} of {count(e.rows)}",
                percent(e.share),
                percent(at[e.taken_for].false_positive_rate.value),
            ]
            for e in pairs
        ]
        yield Table(
            f"Classes that raise another's alerts{of}",
            ["True class", "Flagged as", "Flagged", "Share", "Of all others"],
            rows,
            text_columns=2,
            urgent="the clearest",
            score=model,
        ).cut(_MOST_PAIRS)
    caption = (
        f"The share of each class's {terms.rows} that each class's threshold flags. The diagonal "
        f"is the {terms.recall}. A {terms.row} can be flagged as several classes, or as none."
    )
    yield Chart("classes.mistakes", f"Who is flagged as what{of}", caption, [model])

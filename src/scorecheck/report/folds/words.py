"""What the report says of a cross-validation: its section and its findings."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from scorecheck.core.answer import Answer
from scorecheck.core.wording import capital, count, decimal, number, plural, some
from scorecheck.questions.folds.shape import FoldRow, Folds
from scorecheck.questions.shape import Summary
from scorecheck.report.document import Block, Paragraph, Section, Table
from scorecheck.report.finding import Finding

QUESTION = "What do the folds show?"
_MOST_NAMED = 5
_LOST_BY_POOLING = 0.02  # of AUC


def section(summary: Summary) -> Section | None:
    if not (folds := summary.folds):
        return None
    rest = (
        "KS, pairs, curves, calibration, thresholds, budgets and periods pool the folds, and so "
        "take their scores to share a scale."
    )
    blocks: list[Block] = [Paragraph(rest), _table(summary, folds)]
    return Section("Folds", blocks, QUESTION, [_answer(summary, folds)])


def _answer(summary: Summary, folds: Folds) -> Answer:
    of = plural(folds.count, "fold")
    detail = "Its range holds for the models as they were fitted."
    if len(summary.scores) > 1:
        detail += " A comparison is of the ways of fitting them, and allows for shared data."
    if folds.repeats > 1:
        of += f" in each of {folds.repeats:,} repeats"
        detail += (
            f" Repeats are no more {summary.terms.rows}: counts and all other figures are of "
            f"repeat {folds.table[0].repeat}."
        )
    return Answer(
        "folds", QUESTION, "advice", f"Each figure on ranking is the mean over {of}.", detail
    )


def folds_won(summary: Summary, score: str, other: str) -> tuple[int, int]:
    """In how many folds it has the higher AUC, and of how many."""
    found = _by_fold(summary.folds).values() if summary.folds else ()
    aucs = [{row.score: row.auc for row in each if row.auc is not None} for each in found]
    won = [each[score] > each[other] for each in aucs if score in each and other in each]
    return sum(won), len(won)


def _by_fold(folds: Folds) -> dict[str, list[FoldRow]]:
    """Each fold's name, with its row for each score."""
    found: dict[str, list[FoldRow]] = {}
    for row in folds.table:
        name = row.fold + (f" of repeat {row.repeat}" if folds.repeats > 1 else "")
        found.setdefault(name, []).append(row)
    return found


def _table(summary: Summary, folds: Folds) -> Table:
    found, rows = _by_fold(folds), []
    for name, each in found.items():
        figures = [f"{decimal(e.auc)}, {number(e.average_precision)}" for e in each]
        figures = ["undefined"] * len(each) if each[0].auc is None else figures
        rows.append([name, count(each[0].rows), count(each[0].events), *figures])
    return Table(
        "AUC and average precision in each fold",
        ["Fold", capital(summary.terms.rows), "Events", *summary.scores],
        rows,
        detail=folds.repeats > 1,
        urgency=[min(row.auc or 0 for row in each) for each in found.values()],
        urgent="those of lowest AUC",
    )


def findings(summary: Summary) -> Iterator[Finding]:
    if not (folds := summary.folds) or summary.data.undefined:
        return
    found = {name: each[0] for name, each in _by_fold(folds).items()}
    for absent, share in (("events", 0), ("non-events", 1)):
        if lacking := [name for name, e in found.items() if e.events == share * e.rows]:
            yield _one_class(lacking, absent, len(found))
    sizes: Counter[tuple[str | None, str]] = Counter()
    for row in found.values():
        sizes.update({(row.repeat, summary.terms.row): row.rows, (row.repeat, "event"): row.events})
    first = folds.table[0].repeat
    for (repeat, noun), size in sizes.items():
        if size != sizes[first, noun]:
            message = (
                f"Repeat {repeat} holds {plural(size, noun)} and repeat {first} holds "
                f"{count(sizes[first, noun])}, but every repeat should hold each "
                f"{summary.terms.row} once. Check that no fold is missing, and that the fold and "
                "repeat columns are not swapped."
            )
            yield Finding("repeats-differ", "warning", None, message)
            break
    for score in summary.scores:
        yield from _scales(summary, folds, score)


def _one_class(names: list[str], absent: str, folds: int) -> Finding:
    named = some(names, _MOST_NAMED)
    message = (
        f"There are no {absent} in fold{'s' if len(names) > 1 else ''} {named}, so ranking is the "
        f"mean over the rest of the {folds:,}. Stratify the folds, or use fewer."
    )
    return Finding("one-class-fold", "warning", None, message)


def _scales(summary: Summary, folds: Folds, score: str) -> Iterator[Finding]:
    """Pooling is harmless unless it ranks clearly worse than the folds do, however they weigh."""
    first, ranking = folds.table[0].repeat, summary.scores[score].ranking
    rows = [e for e in folds.table if (e.repeat, e.score) == (first, score)]
    if not (pairs := ranking.pairs) or not (rows := [e for e in rows if e.auc is not None]):
        return
    correct, tied, wrong = pairs.correct, pairs.tied, pairs.wrong
    pooled, aucs = (correct + tied / 2) / (correct + tied + wrong), [e.auc or 0 for e in rows]
    within = min(fmean(aucs), fmean(aucs, [each.events for each in rows]))
    if within - pooled > max(_LOST_BY_POOLING, ranking.auc.se):
        gist = (
            "The folds' models put ",
            " on different scales. Curves, calibration and thresholds pool the folds, so they may "
            "not describe any one model.",
        )
        figure = f"AUC {decimal(fmean(aucs))} within the folds, {decimal(pooled)} pooled"
        message = f"{score} ({figure})".join(gist)
        yield Finding("fold-scales-differ", "warning", score, message, gist, figure)

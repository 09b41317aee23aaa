"""What the report says of a cross-validation: its section and its findings."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from scorecheck.core.wording import count, decimal, number, plural, some
from scorecheck.questions.folds.shape import FoldRow, Folds
from scorecheck.questions.shape import Summary
from scorecheck.report.document import Paragraph, Section, Table
from scorecheck.report.finding import Finding

QUESTION = "What do the folds show?"
_MOST_NAMED = 5
_LOST_BY_POOLING = 0.02  # of AUC


def section(summary: Summary) -> Section | None:
    if not (folds := summary.folds):
        return None
    repeated, first = folds.repeats > 1, folds.table[0].repeat
    of = plural(folds.count, "fold") + (
        f" in each of {folds.repeats:,} repeats" if repeated else ""
    )
    said = f"Ranking is the mean over {of}, and its interval is for these fitted models."
    if len(summary.scores) > 1:
        said += " A comparison is of the learners, and allows for their overlapping training sets."
    rest = (
        "KS, pairs, curves, calibration, thresholds, budgets and periods pool the folds, and so "
        "take their scores to share a scale."
    )
    if repeated:
        said += f" Repeats are no more rows: counts and all other figures are of repeat {first}."
    return Section("Folds", [Paragraph(rest), _table(summary, folds)], QUESTION, [said])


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
        ["Fold", "Rows", "Events", *summary.scores],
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
        sizes.update({(row.repeat, "row"): row.rows, (row.repeat, "event"): row.events})
    first = folds.table[0].repeat
    for (repeat, noun), size in sizes.items():
        if size != sizes[first, noun]:
            message = (
                f"Repeat {repeat} holds {plural(size, noun)} and repeat {first} holds "
                f"{count(sizes[first, noun])}, but every repeat should hold each row once. Check "
                "that no fold is missing, and that the fold and repeat columns are not swapped."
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
            "The folds' models put {} on different scales. Curves, calibration and thresholds pool "
            "the folds, so they may not describe any one model."
        )
        figure = f"AUC {decimal(fmean(aucs))} within the folds, {decimal(pooled)} pooled"
        message = gist.format(f"{score} ({figure})")
        yield Finding("fold-scales-differ", "warning", score, message, gist, figure)

"""The charts of a report on classes. With many classes they show those that matter most."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from scorecheck.report import style
from scorecheck.report.classes.mistakes import commonest, confused, thresholds
from scorecheck.report.classes.overview import Frame
from scorecheck.report.classes.standing import NO_CLASS, advised, results
from scorecheck.report.forest import draw_forest
from scorecheck.report.heat_map import draw_shares

_MOST_LISTED, _MOST_CROSSED = 20, 10
_LETTERS = 22


def _labels(names: Sequence[str]) -> list[str]:
    short = style.abridged(names)
    return [style.text(short[each], _LETTERS) for each in names]


def forest(ax: Any, frame: Frame, scores: Sequence[str]) -> None:
    summary = frame.classes
    names = list(results(summary, advised(summary)))[:_MOST_LISTED]
    found = {model: results(summary, model) for model in scores}
    rows = {model: [own[each].ranking.auc for each in names] for model, own in found.items()}
    means = {model: summary.models[model].macro.auc for model in scores}
    draw_forest(ax, frame, rows, means, _labels(names))
    ax.set_xlabel("AUC")
    if len(names) < len(summary.classes):
        style.note(ax, f"The weakest {len(names)} of {len(summary.classes):,} classes")
    if len(scores) > 1:
        style.legend(ax, below=True)


def mistakes(ax: Any, frame: Frame, scores: Sequence[str]) -> None:
    (model,), summary = scores, frame.classes
    at, found = thresholds(summary, model), summary.models[model].mistakes
    paired = (e for pair in confused(summary, model) for e in (pair.class_name, pair.taken_for))
    chosen = [each for each in dict.fromkeys([*paired, *at]) if each in at][:_MOST_CROSSED]
    names = chosen if len(chosen) < len(at) else list(at)  # pairs side by side, or weakest first
    shares = {(each.class_name, each.taken_for): each.share for each in found}
    shares |= {(each, each): at[each].recall.value for each in names}
    _heat_map(ax, frame, names, shares, "Flagged as")


def confusion(ax: Any, frame: Frame, scores: Sequence[str]) -> None:
    (model,) = scores
    found = frame.classes.models[model].confusion
    assert found is not None
    paired = (name for true, other, _ in commonest(found) for name in (true, other))
    chosen = list(dict.fromkeys([*paired, *found.classes]))[:_MOST_CROSSED]
    rows = zip([*found.classes, None], [*found.counts, found.no_class or ()], strict=True)
    sizes = {name: sum(row) for name, row in rows}
    shares = {(true, other): n / sizes[true] for true, other, n in found.cells() if n}
    _heat_map(
        ax, frame, [each for each in found.classes if each in chosen], shares, "Highest score"
    )


def _heat_map(
    ax: Any,
    frame: Frame,
    names: Sequence[str],
    shares: Mapping[tuple[str | None, str], float],
    across: str,
) -> None:
    summary = frame.classes
    down = [*names, *([None] if any(true is None for true, _ in shares) else [])]
    grid = np.array([[shares.get((row, column), 0.0) for column in names] for row in down])
    draw_shares(ax, grid, _labels([each or NO_CLASS for each in down]), _labels(names))
    ax.set(xlabel=f"{across} (% of the class)", ylabel="True class")
    if len(names) < len(summary.classes):
        style.note(ax, f"The {len(names)} most mistaken of {len(summary.classes):,} classes")

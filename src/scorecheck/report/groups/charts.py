"""The forest plot of groups."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_args

import numpy as np

from scorecheck.core.estimate import Estimate
from scorecheck.core.wording import plural
from scorecheck.questions.groups.shape import too_small
from scorecheck.questions.shape import Group, GroupScore, Score, Summary
from scorecheck.questions.thresholds.shape import Rate
from scorecheck.report import style
from scorecheck.report.forest import draw_forest
from scorecheck.report.groups import standing
from scorecheck.report.groups.standing import Best, Key
from scorecheck.report.groups.words import leading_measure

_MOST_DRAWN = 20
_LETTERS_PER_INCH = 5.2  # of the figure's width, which leaves over half of it to draw in


def forest(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    """Of the measure in which the groups differ, or else of the AUC."""
    key, gap = leading_measure(summary)

    def of_group(score: GroupScore) -> Estimate | None:
        if gap is None:
            return overall(score)
        at = standing.alerts_under(score, gap)
        return standing.rate(at, key) if at else None

    def overall(score: Score) -> Estimate | None:
        return getattr(score.ranking, key, None) or getattr(score.calibration, key, None)

    groups = standing.every_group(summary).items()
    found = {
        score: {None: overall(summary.scores[score])}
        | {name: of_group(each.scores[score]) for name, each in groups}
        for score in scores
    }
    title, best = standing.title(summary, key), standing.BEST[key]
    forest_of(ax, summary, scores, found=found, key=key, title=title, best=best)


def forest_of(
    ax: Any,
    summary: Summary,
    scores: Sequence[str],
    *,
    found: Mapping[str, Mapping[Key | None, Estimate | None]],
    key: str,
    title: str,
    best: Best,
) -> None:
    """``found`` has each score's estimate in each group, and under None in all rows."""
    groups = standing.every_group(summary)
    drawn = _worst_first(summary, found, key, best)
    names = [f"{column}: {name}" for column, name in drawn]
    short = style.abridged(names)
    width = max(round(_LETTERS_PER_INCH * ax.figure.bbox.width / ax.figure.dpi), 20)
    labels = [
        style.text(f"{short[name]} ({_events(groups[each])})", width)
        for name, each in zip(names, drawn, strict=True)
    ]
    rows = {score: [found[score][each] for each in drawn] for score in scores}
    draw_forest(ax, summary, rows, {score: found[score][None] for score in scores}, labels)
    ax.set_xlabel(title)
    if key in get_args(Rate):
        style.in_percent(ax.xaxis)
    if len(drawn) < len(groups):
        also = ", with any that stand apart" if _apart(summary, found, key) else ""
        style.note(ax, f"The worst {len(drawn)} of {len(groups):,} groups{also}")
    style.legend(ax, below=True)


def _worst_first(
    summary: Summary,
    found: Mapping[str, Mapping[Key | None, Estimate | None]],
    key: str,
    best: Best,
) -> list[Key]:
    """A group too small to judge comes last, unless it differs all the same."""
    groups = standing.every_group(summary)
    place, worst = dict.fromkeys(groups, np.inf), dict.fromkeys(groups, -np.inf)
    differing = _apart(summary, found, key)
    for estimates in found.values():
        known = {name: each for name, each in estimates.items() if name and each}
        for name, urgent in standing.urgency(known, best, differing).items():
            place[name] = min(place[name], urgent)
            worst[name] = np.fmax(worst[name], standing.badness(known[name].value, best))
    drawn = sorted(groups, key=place.__getitem__)[:_MOST_DRAWN]
    return sorted(
        drawn, key=lambda e: (too_small(groups[e].data) and e not in differing, -worst[e])
    )


def _apart(summary: Summary, scores: Iterable[str], key: str) -> set[Key]:
    """Those that stand apart in this measure, and those that the model fails in any."""
    failed = {(e.column, e.group) for e in summary.apart if e.worse and e.kind == "fault"}
    return failed.union(*(standing.marked(summary, score, key) for score in scores))


def _events(group: Group) -> str:
    return plural(group.data.events, "event") + (", too small" if too_small(group.data) else "")

"""Findings about groups."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from scorecheck.core.wording import capital, decimal, number, percent, some
from scorecheck.questions.groups.shape import GroupDifference, GroupGap
from scorecheck.questions.shape import Summary
from scorecheck.report.finding import Finding
from scorecheck.report.groups.standing import RATES, found_gaps, rule_words, standing_of
from scorecheck.report.thresholds.rule import POLICY, is_more_than_a_threshold

MOST_NAMED = 5
_MOST_STATED = 3
_EXPLAINED = (
    " A difference in risk can explain that: even true probabilities flag more of a riskier group,"
    " and no gap at equal risk is shown."
)
_LEFT = " A difference in risk does not explain the gap."


def findings(summary: Summary) -> Iterator[Finding]:
    """One for each score and column. A reader gets their columns' names and one example."""
    yield from _differences(summary)
    by_score = [found_gaps(summary, score) for score in summary.scores]
    found = [
        [each for each in own if not each.explained] or own
        for gaps in by_score
        for column in summary.groups
        if (own := [each for each in gaps if each.column == column])
    ]
    for explained in (False, True):
        if alike := [own for own in found if own[0].explained == explained]:
            yield from _gaps(summary, alike, explained=explained)


def _gaps(
    summary: Summary, found: Sequence[Sequence[GroupGap]], *, explained: bool
) -> Iterator[Finding]:
    example = _first_gaps(summary, min(found, key=lambda own: standing_of(own[0])))
    gist = (
        f"Under one rule for all rows, the alerts of {{}} differ by "
        f"{_columns(own[0] for own in found)}. For example, {example}"
    )
    for own in found:
        _, *others = dict.fromkeys(f"'{each.group}'" for each in own)
        said, score = capital(_first_gaps(summary, own)), own[0].score
        said += f" There are gaps for {some(others, MOST_NAMED)} too." if others else ""
        if explained:
            yield Finding("group-gap", "note", score, said + _EXPLAINED, gist + _EXPLAINED)
        else:
            least = min(each.unexplained_p_value for each in own)
            yield Finding("group-gap", "warning", score, said + _LEFT, gist + _LEFT, p_value=least)


def _columns(found: Iterable[GroupGap | GroupDifference]) -> str:
    return some(list(dict.fromkeys(each.column for each in found)), MOST_NAMED)


def _first_gaps(summary: Summary, gaps: Sequence[GroupGap]) -> str:
    """Those of the first group under the first rule."""
    first = gaps[0]
    score, column, group, baseline = first.score, first.column, first.group, first.baseline
    stated = [
        f"{RATES[each.measure][0].lower()} {percent(each.group_rate)} against "
        f"{percent(each.baseline_rate)} (ratio {number(each.ratio.value)})"
        for each in gaps
        if (each.group, each.rule, each.threshold) == (group, first.rule, first.threshold)
    ]
    data = [summary.groups[column][each].data for each in (group, baseline)]
    who = f"{rule_words(summary, score, first)}, {score}"
    return (
        f"{POLICY if is_more_than_a_threshold(first) else who} treats {column} '{group}' and "
        f"'{baseline}' differently, beyond chance: {'; '.join(stated[:_MOST_STATED])}. Their event "
        f"rates are {' and '.join(percent(each.event_rate) for each in data)}."
    )


def _differences(summary: Summary) -> Iterator[Finding]:
    for (column, score, measure), found in groupby(
        summary.group_differences,
        lambda one: (one.column, one.score, one.measure),
    ):
        differing = sorted(found, key=_distance, reverse=True)
        tested = differing[0].groups_tested
        write = decimal if measure == "auc" else number
        named = "; ".join(_sides(each, write) for each in differing[:MOST_NAMED])
        if len(differing) > MOST_NAMED:
            named += f"; and {len(differing) - MOST_NAMED} more"
        what = "The AUC" if measure == "auc" else "Observed over expected"
        message = (
            f"{what} of {score} differs by {column}: {named}. That is more than chance gives "
            f"among {tested:,} groups."
        )
        alike = [each for each in summary.group_differences if each.measure == measure]
        widest = max(alike, key=_distance)
        gist = (
            f"{what} of {{}} differs by {_columns(alike)}, beyond chance. The widest gap is for "
            f"{widest.score} by {widest.column}: {_sides(widest, write)}."
        )
        least = min(each.p_value for each in differing)
        yield Finding("group-differs", "warning", score, message, gist, p_value=least)


def _distance(found: GroupDifference) -> float:
    return abs(found.value - found.others)


def _sides(found: GroupDifference, write: Callable[[float], str]) -> str:
    """The worse side comes first."""
    own, others, group = write(found.value), write(found.others), found.group
    if found.worse:
        return f"{own} in {group} against {others} elsewhere"
    return f"{others} in the other groups against {own} in {group}"

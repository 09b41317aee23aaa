"""Findings about groups."""

from collections.abc import Iterator, Sequence

from scorecheck.core.wording import Writer, apart, capital, decimal, number, percent, some
from scorecheck.questions.groups.shape import Apart, GroupGap
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import is_shown
from scorecheck.report.finding import Finding
from scorecheck.report.groups.standing import elsewhere, rule_words
from scorecheck.report.periods.checks import plain_name
from scorecheck.report.thresholds.rule import POLICY, is_more_than_a_threshold

MOST_NAMED = 5
_MOST_STATED = 3
_DIFFERS = {
    "auc": "How well it ranks differs by {}. The AUC, where 0.5 is chance, is",
    "observed_over_expected": "Its probabilities fit unevenly by {}. The events seen for each one "
    "predicted are",
}
_EXPLAINED = (
    " A difference in risk can explain that: even true probabilities flag more of a riskier group,"
    " and no gap at equal risk is shown."
)
_LEFT = " A difference in risk does not explain the gap."


def findings(summary: Summary) -> Iterator[Finding]:
    """One for each score and column."""
    yield from _differences(summary)
    gaps = [each for each in summary.gaps if is_shown(summary.options, each.rule) and each.found]
    faults: dict[tuple[str, str], list[GroupGap]] = {}
    for each in gaps:
        faults.setdefault((each.score, each.column), []).extend([] if each.explained else [each])
    for kind in ("fault", "risk"):
        named: dict[tuple[str, str], list[Apart]] = {}
        for found in summary.apart:
            whose = found.score, found.column
            is_gravest = whose in faults and bool(faults[whose]) == (kind == "fault")
            if found.rule and found.kind == kind and is_gravest:
                named.setdefault(whose, []).append(found)
        yield from (_gap(summary, named[e], faults[e]) for e in faults if e in named)


def _gap(summary: Summary, own: Sequence[Apart], faults: Sequence[GroupGap]) -> Finding:
    _, *others = dict.fromkeys(f"'{e.group}'" for e in own if e.group != own[0].against)
    said = capital(_first(summary, own))
    said += f" There are gaps for {some(others, MOST_NAMED)} too." if others else ""
    least = min((each.unexplained_p_value for each in faults), default=None)
    return Finding(
        "group-gap",
        "warning" if faults else "note",
        own[0].score,
        said + (_LEFT if faults else _EXPLAINED),
        figure=f"by {own[0].column}",
        p_value=least,
    )


def _first(summary: Summary, found: Sequence[Apart]) -> str:
    """The gaps of the first group under the first rule."""
    first = found[0]
    score, column, group, groups = (
        first.score,
        first.column,
        first.group,
        summary.groups[first.column],
    )
    stated = [
        "{} is {} against {}".format(
            plain_name(summary, each.measure), *apart(each.own.value, each.others, percent)
        )
        for each in found
        if (each.group, each.against, each.rule, each.threshold)
        == (group, first.against, first.rule, first.threshold)
    ]
    rest, rate = "the other groups", f"{percent(summary.data.event_rate)} in all"
    if first.against is not None:
        rest, rate = (
            f"'{first.against}'",
            f"{percent(groups[first.against].data.event_rate)} {elsewhere(summary, first)}",
        )
    who = POLICY if is_more_than_a_threshold(first) else f"{rule_words(summary, score, first)}, it"
    return (
        f"{who} treats {column} '{group}' differently from {rest}, beyond chance: "
        f"{'; '.join(stated[:_MOST_STATED])}. Its event rate is "
        f"{percent(groups[group].data.event_rate)}, against {rate}."
    )


def _differences(summary: Summary) -> Iterator[Finding]:
    least: dict[tuple[str, str, str], float] = {}
    for one in sorted(summary.group_differences, key=lambda each: -each.p_value):
        least[one.column, one.score, one.measure] = one.p_value
    tested = {(e.column, e.score, e.measure): e.groups_tested for e in summary.group_differences}
    for (column, score, measure), among in tested.items():
        alike = [e for e in summary.apart if (e.measure, e.kind) == (measure, "fault")]
        own = [each for each in alike if (each.column, each.score) == (column, score)]
        write = decimal if measure == "auc" else number
        named = "; ".join(_sides(each, write) for each in own[:MOST_NAMED])
        if len(own) > MOST_NAMED:
            named += f"; and {len(own) - MOST_NAMED} more"
        message = (
            f"{_DIFFERS[measure].format(column)} {named}. That is more than chance gives among "
            f"{among:,} groups."
        )
        p_value = least[column, score, measure]
        yield Finding(
            "group-differs", "warning", score, message, figure=f"by {column}", p_value=p_value
        )


def _sides(found: Apart, write: Writer) -> str:
    own, others = apart(found.own.value, found.others, write)
    return f"{own} in {found.group} against {others} elsewhere"

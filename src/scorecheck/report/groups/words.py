"""What the report says of groups: the answer first, one forest plot, and then the tables."""

import math
from collections.abc import Iterator

from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import decimal, listing, percent, plural
from scorecheck.questions.groups.shape import GroupGap
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import is_shown
from scorecheck.report.document import Block, Chart, Paragraph, Section
from scorecheck.report.groups import standing, tables
from scorecheck.report.thresholds.rule import NO_POLICY, shown_thresholds

_TRADE_OFF = (
    "Where event rates differ between groups, no threshold makes recall, false positive rate and "
    "precision all equal, unless the model is perfect. A gap is a measurement, not a legal finding."
)


def section(summary: Summary) -> Section | None:
    if not summary.groups:
        return None
    scores = list(summary.scores)
    blocks: list[Block] = [_chart(summary)]
    for column in summary.groups:
        blocks += [each for score in scores for each in tables.of_column(summary, column, score)]
    if any(is_shown(summary.options, each.rule) for each in summary.gaps):
        blocks.append(Paragraph(_TRADE_OFF))
    elif not any(shown_thresholds(summary, score) for score in scores):
        blocks.append(Paragraph(f"The groups' alerts are not compared, as {NO_POLICY}."))
    if summary.pooled:
        blocks.append(tables.pooled(summary))
    answers = [f"{score}: {' '.join(_answer(summary, score))}" for score in scores]
    return Section("Groups", blocks, "Does it work alike in every group?", answers)


def leading_measure(summary: Summary) -> tuple[str, GroupGap | None]:
    """The one that shows best how the groups differ, with the gap if it is one of alerts."""
    gaps = [each for score in summary.scores for each in standing.found_gaps(summary, score)]
    differing = [each.measure for each in summary.group_differences]
    gap = min(gaps, key=lambda each: list(standing.RATES).index(each.measure), default=None)
    # Alert rates and precision follow the event rate, so they say less of the model.
    if gap is None or (differing and gap.measure not in ("recall", "false_positive_rate")):
        return min(differing, default="auc"), None
    return gap.measure, gap


def _chart(summary: Summary) -> Chart:
    key, gap = leading_measure(summary)
    title, scores = standing.TITLES[key][0], list(summary.scores)
    caption = "Each group's value with its interval, the worst first."
    if gap:
        group = next(iter(standing.every_group(summary).values()))
        scores = [each for each in scores if standing.alerts_under(group.scores[each], gap)]
        rules = [f"{score} {standing.rule_words(summary, score, gap)}" for score in scores]
        caption += f" All are judged alike: {'; '.join(rules)}."
    else:
        caption += " The dotted lines are the value of all rows."
    return Chart("groups.forest", f"{title} by group", caption, scores, wide=True)


def _how_they_differ(summary: Summary, score: str, differing: int, among: str) -> str:
    said = f"{differing:,} of {among} {'differs' if differing == 1 else 'differ'}"
    if any(
        (each.score, each.severity) == (score, "warning")
        for each in summary.findings
        if each.code in ("group-differs", "group-gap")
    ):
        return f"no, {said} beyond chance."
    gaps = standing.found_gaps(summary, score)
    unlike = any(each.score == score for each in summary.group_differences)
    if unlike or not all(each.explained for each in gaps):
        return f"possibly not. {said}, but among all the searches that could be chance."
    return f"no fault is shown. {said} in alerts, which a difference in risk can explain."


def _answer(summary: Summary, score: str) -> Iterator[str]:
    groups = standing.every_group(summary)
    among = plural(len(groups), "group")
    differing = set().union(*(standing.marked(summary, score, key) for key in standing.TITLES))
    small = [key for key, each in groups.items() if standing.too_small(each)]
    aucs = {key: each.scores[score].ranking.auc for key, each in groups.items()}
    if differing:
        yield _how_they_differ(summary, score, len(differing), among)
    elif all(len(each) < 2 for each in summary.groups.values()):
        yield "cannot tell, as all rows are in one group."
        return
    elif len(small) == len(groups):
        yield f"cannot tell, as no group holds {standing.FEWEST} events and as many non-events."
        return
    else:
        yield f"no difference that matters was found beyond chance among {among}."
    if gaps := standing.found_gaps(summary, score):
        gap = gaps[0]
        yield (
            f"{standing.RATES[gap.measure][0]} is {percent(gap.group_rate)} for "
            f"{gap.column} '{gap.group}' against {percent(gap.baseline_rate)} for "
            f"'{gap.baseline}', {standing.rule_words(summary, score, gap)}."
        )
    if known := [key for key in groups if key not in small and not math.isnan(aucs[key].value)]:
        column, name = lowest = min(known, key=lambda each: aucs[each].value)
        yield f"The lowest AUC is {with_interval(aucs[lowest], decimal)}, for {column} '{name}'."
    if expected := [
        f"{decimal(new.low)} to {decimal(new.high)} by {each.column}"
        for each in summary.pooled
        if (each.score, each.measure) == (score, "auc") and (new := each.new_group)
    ]:
        yield f"In a new group like these, expect an AUC of {listing(expected)}."
    if small:
        verb, clear = "is" if len(small) == 1 else "are", len(differing.intersection(small))
        but = f", yet {clear:,} clearly differ{'s' if clear == 1 else ''}" if clear else ""
        but = ", yet it clearly differs" if clear and len(small) == 1 else but
        yield f"{plural(len(small), 'group')} {verb} too small to judge{but}."

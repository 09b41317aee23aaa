"""What the report says of groups: the answer first, one forest plot, and then the tables."""

from scorecheck.core.wording import listing
from scorecheck.questions.groups.shape import Apart
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import is_shown
from scorecheck.report.document import Block, Chart, Paragraph, Section
from scorecheck.report.groups import standing, tables
from scorecheck.report.groups.answer import QUESTION, answer
from scorecheck.report.style import by_interest
from scorecheck.report.thresholds.rule import NO_POLICY, shown_thresholds

_MOST_DRAWN = 3


def section(summary: Summary) -> Section | None:
    if not summary.groups:
        return None
    scores, terms = list(summary.scores), summary.terms
    blocks: list[Block] = [each for score in scores for each in tables.apart(summary, score)]
    blocks.append(_chart(summary))
    for column in summary.groups:
        blocks += [each for score in scores for each in tables.of_column(summary, column, score)]
    if any(is_shown(summary.options, each.rule) for each in summary.gaps):
        blocks.append(
            Paragraph(
                f"Where event rates differ between groups, no threshold makes {terms.recall}, "
                f"{terms.false_positive_rate} and {terms.precision} all equal, unless the model is "
                "perfect. A gap is a measurement, not a legal finding."
            )
        )
    elif not any(shown_thresholds(summary, score) for score in scores):
        blocks.append(Paragraph(f"The groups' alerts are not compared, as {NO_POLICY}."))
    if summary.pooled:
        blocks.append(tables.pooled(summary))
    return Section("Groups", blocks, QUESTION, [answer(summary, score) for score in scores])


def leading_measure(summary: Summary) -> tuple[str, Apart | None]:
    """The one that shows best how the groups differ, with the gap if it is one of alerts."""
    if not summary.apart:
        return "auc", None
    lead = summary.apart[0]
    return lead.measure, lead if lead.rule else None


def _chart(summary: Summary) -> Chart:
    key, gap = leading_measure(summary)
    title, scores = standing.title(summary, key), list(summary.scores)
    caption = "Each group's value with its interval, the worst first."
    if len(scores) > _MOST_DRAWN:  # each makes the chart taller
        leading = dict.fromkeys([by_interest(summary)[0], *(e.score for e in summary.apart[:1])])
        scores = list(leading)
        caption += f" It is drawn for {listing(scores)}; the tables have every score."
    if gap:
        group = next(iter(standing.every_group(summary).values()))
        scores = [each for each in scores if standing.alerts_under(group.scores[each], gap)]
        rules = [f"{score} {standing.rule_words(summary, score, gap)}" for score in scores]
        caption += f" All are judged alike: {'; '.join(rules)}."
    else:
        caption += f" The dotted lines are the value of all {summary.terms.rows}."
    return Chart("groups.forest", f"{title} by group", caption, scores, wide=True)

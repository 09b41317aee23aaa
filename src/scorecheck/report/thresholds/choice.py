"""How much the place of the threshold matters, and how it would move with the prices."""

from collections.abc import Iterator

from scorecheck.core import wording
from scorecheck.core.terms import Terms
from scorecheck.core.wording import count, percent, plural, read_as_more
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import Choice, Costs, CountedCost
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table
from scorecheck.report.thresholds.rule import chosen, short

_TIES_SHOWN = 4
_SHOWN_FACTORS = (0.1, 0.5, 2, 10)


def section(summary: Summary) -> Section | None:
    if summary.data.undefined:
        return None
    choices = {score: each.choice for score, each in summary.scores.items()}
    blocks: list[Block] = [_youden(summary)] if summary.options.youden else []
    blocks += [
        Paragraph(f"{k}: {each.reason}.", score=k) for k, each in choices.items() if each.reason
    ]
    policy = None if summary.options.policy else summary.policy  # a saved one is not up for choice
    if policy and policy.score and policy.kind == "threshold" and not policy.since:
        blocks += _about(summary, policy.score)
    blocks += _charts(choices, summary.terms.rows)
    return Section("Choosing a threshold", blocks) if blocks else None


def _youden(summary: Summary) -> Paragraph:
    terms, rate = summary.terms, summary.data.event_rate
    miss = _ratio((1 - rate) / rate)
    greatest = "sum of sensitivity and specificity"
    if not terms.clinical:
        greatest = "recall less false positive rate"
    return Paragraph(
        f"Youden's threshold has the greatest {greatest}, which here prices a miss at {miss} false "
        f"alarm{'s' if miss != '1' else ''}."
    )


def _ratio(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _about(summary: Summary, score: str) -> Iterator[Block]:
    result, policy = summary.scores[score], summary.policy
    choice = result.choice
    if choice.reason or choice.rule == "youden" or policy is None:
        return
    at = chosen(result)
    is_in_force = (at.tp + at.fp, at.tp) == (policy.alerts, policy.caught)
    if remarks := " ".join(_remarks(choice, summary.terms, is_in_force=is_in_force)):
        yield Paragraph(f"{score}: {remarks}", score=score)
    if choice.costs and choice.costs.by_ratio:
        yield Table(
            f"If a miss cost more or less: {score}",
            ["Miss / false alarm", "Threshold", "Alerts", "Caught", "Stated cost"],
            [
                [
                    _ratio(row.ratio),
                    short(row),
                    *map(count, (row.alerts, row.tp, row.cost)),
                ]
                for row in choice.costs.by_ratio
                if row.factor in _SHOWN_FACTORS
            ],
            f"The cheapest threshold on these {summary.terms.rows} at each ratio, and its cost at "
            "your prices.",
            score=score,
        )


def _remarks(choice: Choice, terms: Terms, *, is_in_force: bool) -> Iterator[str]:
    if costs := choice.costs:
        yield from _cost_remarks(costs, terms.rows)
    if promise := choice.guarantee:
        events = plural(promise.effective_events, "event")
        basis = events if promise.exact else f"{terms.rows} worth about {events}, if independent"
        yield (
            f"With {basis}, the guarantee takes a {terms.recall} here of at least "
            f"{percent(promise.required_recall)}."
        )
    if shown := choice.precision_guarantee:
        yield (
            f"The guarantee takes a {terms.precision} here of at least "
            f"{percent(shown.required_precision)}, among enough alerts to rule out chance"
            f"{'' if shown.exact else ' once weights and clusters are allowed for'}."
        )
    if choice.tied and is_in_force:
        others = [each for each in choice.tied if each != choice.threshold][:_TIES_SHOWN]
        listed = ", ".join(map(_named, others))
        more = choice.tied_count - 1 - len(others)
        yield (
            f"On these {terms.rows} the threshold ties with {listed}"
            f"{f' and {more:,} more' if more else ''}; it is taken for {choice.tie_break}."
        )
    if choice.approximate:
        yield f"The counts are exact, but {choice.approximate}."


def _named(threshold: float | None) -> str:
    return "flagging nobody" if threshold is None else wording.threshold(threshold)


def _at(point: CountedCost) -> str:
    return "flagging nobody" if point.threshold is None else f"threshold {short(point)}"


def _cost_remarks(costs: Costs, rows: str) -> Iterator[str]:
    free = costs.without_limits
    near = costs.near_best
    few, many = near.fewest_alerts, near.most_alerts
    if read_as_more(many.alerts, few.alerts, count):
        yield (
            f"Anything from {plural(few.alerts, 'alert')} ({_at(few)}) to "
            f"{count(many.alerts)} ({_at(many)}) costs at most "
            f"{near.within:.0%} more than the cheapest threshold on these {rows}."
        )
    if free and read_as_more(costs.least, free.cost, count):
        yield (
            f"The limits add {count(costs.least - free.cost)} to the cost on these {rows}. "
            f"Without them the cheapest threshold would "
            f"raise {plural(free.alerts, 'alert')}."
        )


def _charts(choices: dict[str, Choice], rows: str) -> Iterator[Chart]:
    priced = {score: each.costs for score, each in choices.items() if each.costs}
    if priced:
        yield Chart(
            "thresholds.cost",
            "Total cost",
            f"A line is the cost of each threshold on these {rows}, and the dot is the policy in "
            "force. In the shaded range a threshold costs at most 5% more than the cheapest.",
            list(priced),
        )
    if moving := [score for score in priced if priced[score].by_ratio]:
        yield Chart(
            "thresholds.cost_ratio",
            "The choice at other costs",
            f"The alerts at the cheapest threshold on these {rows}, if a miss cost more or less. "
            "The large dot is the stated ratio.",
            moving,
        )

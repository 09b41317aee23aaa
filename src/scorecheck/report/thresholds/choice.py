"""Where the threshold should be, how much that matters, and how much of its gain will hold."""

from collections.abc import Iterator

from scorecheck.core import wording
from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import count, percent, plural, read_as_more
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import Choice, Costs, CountedCost, Rule
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table
from scorecheck.report.thresholds import net_benefit
from scorecheck.report.thresholds.rule import aim, chosen, event_noun, flagged_from, short

QUESTION = "Where should the threshold be?"
_TIES_SHOWN = 4
_SHOWN_FACTORS = (0.1, 0.5, 1, 2, 10)
_RECORDED_ONLY = (
    "Unverified rows count as non-events here, so an event that nobody found is neither caught "
    "nor missed. That favors few alerts, and the score that chose the investigations."
)


def section(summary: Summary) -> Section | None:
    if summary.data.undefined:
        return None
    choices = _choices(summary)
    rule = next(iter(choices.values())).rule
    blocks: list[Block] = [Paragraph(_goal(summary, rule))]
    if summary.data.unverified_share:
        blocks.append(Paragraph(_RECORDED_ONLY))
    for score, choice in choices.items():
        blocks += _about(score, choice)
    blocks += _optimism(choices)
    blocks += _charts(choices)
    blocks += net_benefit.blocks(summary)
    answers = [_answer(summary, score) for score in choices] if rule != "youden" else []
    return Section("Choosing a threshold", blocks, QUESTION, answers)


def _choices(summary: Summary) -> dict[str, Choice]:
    return {score: each.choice for score, each in summary.scores.items()}


def _answer(summary: Summary, score: str) -> str:
    choice = summary.scores[score].choice
    if choice.reason:
        return f"{score}: {choice.reason}."
    at = chosen(summary.scores[score])
    cost = f", at a cost of {count(choice.costs.least)}" if choice.costs else ""
    if at.threshold is None:
        recorded = " on the recorded labels" if summary.data.unverified_share else ""
        return f"{score}: flag nobody{cost}{recorded}."
    return (
        f"{flagged_from(summary, score, at.threshold, 'At')}, {score} catches "
        f"{count(at.tp)} of {plural(at.tp + at.fn, event_noun(summary))} in "
        f"{plural(at.tp + at.fp, 'alert')}{cost}: "
        f"recall {with_interval(at.recall, percent)}, "
        f"precision {with_interval(at.precision, percent)}."
    )


def _goal(summary: Summary, rule: Rule) -> str:
    options, rate = summary.options, summary.data.event_rate
    if rule == "youden":
        miss = _ratio((1 - rate) / rate)
        return (
            "No costs or limits were given. Youden's threshold has the greatest recall less false "
            f"positive rate, which here prices a miss at {miss} false "
            f"alarm{'s' if miss != '1' else ''}. To choose for your own case, give --cost-fp and "
            "--cost-fn, or a limit such as --recall-at-least."
        )
    goal = f"The aim is {aim(options, rule)}."
    if rule == "cost" and options.value and options.cost_fn and options.loss_rate is None:
        goal += f" To count a miss's {options.value} too, give --loss-rate."
    return goal


def _ratio(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _about(score: str, choice: Choice) -> Iterator[Block]:
    if remarks := " ".join(_remarks(choice)):
        yield Paragraph(f"{score}: {remarks}")
    if choice.costs and choice.costs.by_ratio:
        yield Table(
            f"If a miss cost more or less: {score}",
            ["Miss / false alarm", "Threshold", "Alerts", "Caught", "Stated cost"],
            [
                [
                    _ratio(row.ratio) + (" (stated)" if row.factor == 1 else ""),
                    short(row),
                    *map(count, (row.alerts, row.tp, row.cost)),
                ]
                for row in choice.costs.by_ratio
                if row.factor in _SHOWN_FACTORS
            ],
            "The best threshold at each ratio, and what it would cost at the prices you stated.",
        )


def _remarks(choice: Choice) -> Iterator[str]:
    if choice.reason:
        yield f"{choice.reason}."
        return
    if costs := choice.costs:
        yield from _cost_remarks(costs)
    if promise := choice.guarantee:
        events = plural(promise.effective_events, "event")
        basis = events if promise.exact else f"rows worth about {events}, if independent"
        yield (
            f"With {basis}, the guarantee takes a recall here of at least "
            f"{percent(promise.required_recall)}."
        )
    if shown := choice.precision_guarantee:
        yield (
            f"The guarantee takes a precision here of at least "
            f"{percent(shown.required_precision)}, among enough alerts to rule out chance"
            f"{'' if shown.exact else ' once weights and clusters are allowed for'}."
        )
    if choice.tied:
        others = [each for each in choice.tied if each != choice.threshold][:_TIES_SHOWN]
        listed = ", ".join(map(_named, others))
        more = choice.tied_count - 1 - len(others)
        yield (
            f"{_named(choice.threshold).capitalize()} ties with {listed}"
            f"{f' and {more:,} more' if more else ''}; it is taken for {choice.tie_break}."
        )
    if choice.approximate:
        yield f"The counts are exact, but {choice.approximate}."


def _named(threshold: float | None) -> str:
    return "flagging nobody" if threshold is None else wording.threshold(threshold)


def _at(point: CountedCost) -> str:
    return "flagging nobody" if point.threshold is None else f"threshold {short(point)}"


def _cost_remarks(costs: Costs) -> Iterator[str]:
    free, least = costs.without_limits, count(costs.least)
    yield (
        f"The least cost{' within the limits' if free else ''} is {least}, against "
        f"{count(costs.flag_nobody)} for flagging nobody and {count(costs.flag_everybody)} "
        "for flagging everybody."
    )
    near = costs.near_best
    few, many = near.fewest_alerts, near.most_alerts
    if read_as_more(many.alerts, few.alerts, count):
        yield (
            f"Anything from {plural(few.alerts, 'alert')} ({_at(few)}) to "
            f"{count(many.alerts)} ({_at(many)}) costs at most "
            f"{near.within:.0%} more."
        )
    if free and read_as_more(costs.least, free.cost, count):
        yield (
            f"Without the limits it would be {count(free.cost)}, with "
            f"{plural(free.alerts, 'alert')}."
        )


def _optimism(choices: dict[str, Choice]) -> Iterator[Block]:
    rows, method = [], None
    found = {score: each.optimism for score, each in choices.items() if each.optimism}
    priced = any(each.costs for each in choices.values())
    for score, optimism in found.items():
        if corrected := optimism.corrected:
            method, apparent = optimism.method, optimism.apparent
            for name, label, each in ((score, "these rows", apparent), ("", "new rows", corrected)):
                rates = map(percent, (each.recall, each.precision, each.false_positive_rate))
                last = count(each.cost) if priced else wording.decimal(each.youden)
                rows.append([name, label, *rates, last])
    if method:
        header = ["Score", "On", "Recall", "Precision", "False pos. rate"]
        yield Table(
            "How much of it will hold",
            [*header, "Cost" if priced else "Youden's J"],
            rows,
            "A threshold looks better on the rows that chose it. For new rows it is chosen again "
            f"without each fold and judged on that fold ({method.split(',')[0]}).",
            text_columns=2,
        )
    for reason in dict.fromkeys(each.reason for each in found.values() if each.reason):
        yield Paragraph(f"There is no correction for tuning: {reason}.")


def _charts(choices: dict[str, Choice]) -> Iterator[Chart]:
    priced = {score: each.costs for score, each in choices.items() if each.costs}
    if priced:
        yield Chart(
            "thresholds.cost",
            "Total cost",
            "The dot is the chosen threshold. In the shaded range the cost is at most 5% higher.",
            list(priced),
        )
    if moving := [score for score in priced if priced[score].by_ratio]:
        yield Chart(
            "thresholds.cost_ratio",
            "The choice at other costs",
            "The alerts at the best threshold if a miss cost more or less. The large dot is the "
            "stated ratio.",
            moving,
        )

"""What the report says of alert budgets: its section and its findings."""

import math
from collections.abc import Iterator, Mapping

from scorecheck.core.answer import Answer, NextStep, State
from scorecheck.core.estimate import Estimate, ranged, rounded, with_interval
from scorecheck.core.wording import brief, capital, count, number, p_is, percent, plural
from scorecheck.measures.shape import Comparison
from scorecheck.questions.budgets.shape import Budget, BudgetWithAlternatives, QueueComparison, Tie
from scorecheck.questions.shape import Summary
from scorecheck.questions.verification.shape import LabelCheck
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table, Toned
from scorecheck.report.finding import Finding
from scorecheck.report.more_events import more_events
from scorecheck.report.thresholds.rule import event_noun, runs_downward, share, shortened, toned

# A tie is worth a warning when its order could move the catch by this share.
_MATERIAL = 0.05
_VERDICTS: dict[str, tuple[State, str]] = {
    "better": ("yes", "Yes. {} catches more than {}."),
    "worse": ("no", "No. {} catches fewer than {}."),
    "equivalent": ("roughly", "Roughly the same. {} catches as many as {}."),
    "cannot_tell": ("cannot_tell", "Cannot tell whether {} catches more than {}."),
}


def section(summary: Summary) -> Section | None:
    budgets = {name: each.budget for name, each in summary.scores.items() if each.budget}
    if not budgets:
        return None
    first = next(iter(budgets.values()))
    compared = [each for each in summary.comparisons if isinstance(each, QueueComparison)]
    unverified = any(map(_unverified, budgets.values()))
    recorded = "recorded " if unverified else ""
    blocks: list[Block] = [
        _catch(summary, budgets, recorded),
        *_value(budgets, first, summary.terms.row),
        *_equal_workload(compared),
        Chart(
            "budgets.catch",
            "Events caught by the size of the budget",
            f"The {recorded}events among the riskiest {summary.terms.rows}. The dotted line marks "
            "the budget.",
            list(budgets),
        ),
    ]
    answers = [_answer(summary, name) for name in budgets]
    answers += [
        comparison_answer(each, summary.data.events, "Does it catch more?", _span(first))
        for each in compared
    ]
    return Section("Alert budget", blocks, question(first), answers)


def question(budget: Budget) -> str:
    return f"What would {workload(budget)} catch?"


def headline(summary: Summary, score: str) -> str:
    result = summary.scores[score]
    budget = result.budget
    assert budget is not None
    caught = f"{share(budget.recall.value)} of the {event_noun(summary)}s"
    caught += " of offenders not yet caught" if budget.removed else ""
    caught = caught if budget.events else "no event"
    if result.ranking.is_rule:
        return f"They catch {caught}, if you work the alerts of {brief(score)}."
    end = "lowest" if runs_downward(summary, score) else "highest"
    each = f" each {budget.per}" if budget.per else ""
    flagged = f"{summary.terms.rows} where {brief(score)} is {end}{each}"
    return f"They catch {caught}, if you flag {flagged}."


def _answer(summary: Summary, score: str) -> Answer:
    budget, policy = summary.scores[score].budget, summary.policy
    assert budget is not None
    detail = f"That is {rounded(budget.caught)} of them in {plural(budget.alerts, 'alert')}."
    if _unverified(budget):
        detail += f" Of those alerts, {percent(budget.verified_share)} are verified."
    covered = bool(summary.data.undefined or (policy and policy.kind == "budget"))
    return Answer(
        "budget",
        question(budget),
        "advice",
        headline(summary, score),
        detail,
        score=score,
        first_screen=not covered,
        qualified=True,
    )


def _unverified(budget: Budget) -> bool:
    return budget.verified_share is not None and budget.verified_share < 1


def _span(budget: Budget) -> str:
    """Totals are of all periods together, though the budget is of each."""
    return f" over {plural(budget.periods, budget.per)}" if budget.per else ""


def _limits(estimate: Estimate) -> str:
    if math.isnan(estimate.low):
        return "no interval"
    return " to ".join(_rough(estimate.value, estimate.low, estimate.high))


def _rough(value: float, low: float, high: float) -> list[str]:
    """The limits on a count, for a sentence: rounded, unless that takes one past the count."""
    ends = [low, high]
    rounded = [float(f"{each:.2g}") if abs(each) < 2 else round(each, 0) for each in ends]
    if not rounded[0] <= value <= rounded[1]:
        return list(map(count, ends))
    return [f"{each:g}" if abs(each) < 2 else count(each) for each in rounded]


def extra_events(estimate: Estimate) -> str:
    """A difference in events, with limits no finer than a reader needs."""
    if math.isnan(estimate.low):
        return with_interval(estimate, extra)
    ends = _rough(estimate.value, estimate.low, estimate.high)
    low, high = (("+" if each != "0" and each[0] != "-" else "") + each for each in ends)
    return ranged(extra(estimate.value), f"{low} to {high}")


def extra(value: float) -> str:
    """A difference in events or value, with its sign."""
    return ("+" if value > 0 else "") + count(value)


def verdict_words(verdict: str) -> str:
    words = verdict.replace("_", " ")
    return Toned(words) if verdict == "cannot_tell" else toned(words, verdict)


def comparison_answer(compared: Comparison, events: float, asked: str, span: str = "") -> Answer:
    """Whether one queue catches more than another. ``events`` are those of all the rows."""
    difference, verdict = compared.difference, compared.verdict
    score, baseline = brief(compared.score), brief(compared.baseline)
    hidden = verdict == "cannot_tell" and compared.reason and difference.level is not None
    sign = -1 if difference.value < 0 else 1
    size, limits = abs(difference.value), ""
    if difference.level is not None:
        low, high = sorted([sign * difference.low, sign * difference.high])
        limits = f" ({' to '.join(_rough(size, low, high))})"
    noun = f"{'recorded ' if hidden else ''}event{'' if count(size) == '1' else 's'}"
    detail = f"It catches {count(size)} {'fewer' if sign < 0 else 'more'} {noun}{limits}{span}"
    then = None
    if hidden:
        detail += ", but unverified alerts could change that"
        then = NextStep("Investigate the unverified alerts on which they disagree.")
    elif verdict == "cannot_tell":
        detail += f", but {compared.reason or 'that could be chance'}"
        if difference.low > 0 or difference.high < 0:
            detail += " once every challenger is allowed for"
        then = NextStep(more_events(difference, events))
    on_value = compared.value_verdict if isinstance(compared, QueueComparison) else None
    differs = on_value in ("better", "worse") and on_value != verdict
    detail += f". In the value caught it is {on_value}." if differs else "."
    state, said = _VERDICTS[verdict]
    return Answer(
        "budget",
        asked,
        state,
        said.format(score, baseline),
        detail,
        then,
        first_screen=False,
        qualified=bool(hidden),
    )


def _catch(summary: Summary, budgets: Mapping[str, Budget], recorded: str) -> Table:
    first, terms = next(iter(budgets.values())), summary.terms
    rules = [each for each in budgets if summary.scores[each].ranking.is_rule]
    rows = [
        [
            name,
            ranged(count(each.caught.value), _limits(each.caught)),
            with_interval(each.precision, percent),
            with_interval(each.recall, percent),
        ]
        for name, each in budgets.items()
    ]
    events = plural(first.events, recorded + "event")
    if first.removed:
        events = f"{recorded}events of offenders not yet caught"
    lengths = {plural(each.alerts, "alert") for each in budgets.values()}
    note = (
        f"{capital(terms.precision)} is the share of the "
        f"{min(lengths) if len(lengths) == 1 else 'alerts'}{_span(first)} that are "
        f"{recorded}events; {terms.recall} is the share of the {events} that they catch."
    )
    spare = [n for n, e in budgets.items() if e.alerts < e.top * e.periods * (1 - 1e-9)]
    for name in filter(spare.__contains__, rules):
        note += f" {name} is a rule, which fills only {plural(budgets[name].alerts, 'place')}."
    if set(spare) - set(rules):
        short = f"some {first.per}s have" if first.per else "there are"
        note += f" The budget is not used up, since {short} fewer {terms.rows}."
    if removed := {name: found for name, each in budgets.items() if (found := each.removed)}:
        later = "; ".join(
            f"for {name} {plural(e['cases'], 'later case')} with {plural(e['events'], 'event')}"
            for name, e in removed.items()
        )
        note += f" An offender who is caught leaves the later queues, and these figures: {later}."
    reasons = (e.reason for each in budgets.values() for e in (each.caught, each.recall))
    if missing := "; ".join(dict.fromkeys(filter(None, reasons))):
        note += f" Some figures are missing: {missing}."
    header = ["Score", "Events caught", capital(terms.precision), capital(terms.recall)]
    return Table(
        f"The top {workload(first)}" + (f", in all{_span(first)}" if first.per else ""),
        header,
        rows,
        note,
    )


def _value(
    budgets: Mapping[str, BudgetWithAlternatives], first: Budget, row: str
) -> Iterator[Block]:
    rows = []
    for name, each in budgets.items():
        if caught := each.value_caught:
            rows.append([name, "score", with_interval(caught, number)])
        if by_loss := each.by_expected_loss:
            rows.append([name, "expected loss", with_interval(by_loss.value_caught, number)])
    if not rows:
        return
    note = f"The events hold {number(first.value_at_stake)} in all."
    if first.removed:
        note = "What an offender goes on to do after being caught is not counted."
    if len(rows) > len(budgets):
        note += f" Expected loss is a {row}'s probability times its value."
    yield Table(
        f"Value caught{_span(first)}",
        ["Score", "Ranked by", "Value caught"],
        rows,
        note,
        text_columns=2,
    )
    for name, each in budgets.items():
        if by_loss := each.by_expected_loss:
            because = f", since {by_loss.reason}" if by_loss.reason else ""
            yield Paragraph(
                f"Ranking {name} by expected loss changes the value caught by "
                f"{with_interval(by_loss.extra_value, extra)} and the events by "
                f"{extra_events(by_loss.extra_events)}. On value: "
                f"{verdict_words(by_loss.verdict)}{because}.",
                score=name,
            )


def _equal_workload(compared: list[QueueComparison]) -> Iterator[Block]:
    if not compared:
        return
    rows = []
    for each in compared:
        extras = [("events", extra_events(each.difference), each.verdict)]
        if each.value_difference and each.value_verdict:
            value = with_interval(each.value_difference, extra)
            extras.append(("value", value, each.value_verdict))
        rows += [
            [each.score, what, difference, verdict_words(verdict)]
            for what, difference, verdict in extras
        ]
    baseline = compared[0].baseline
    note = " ".join(
        f"{each.score} shares {percent(each.overlap)} of its alerts with {baseline}; for "
        f"the events, {p_is(each.p_value)}"
        f"{', but ' + each.reason if each.reason else ''}."
        for each in compared
    )
    if any(_value_withheld(each) for each in compared):
        note += (
            " A verdict on value also allows for the number of challengers, and is withheld where "
            "unverified alerts could change it."
        )
    header = ["Score", "Extra", "Difference", "Verdict"]
    yield Table(f"Against {baseline} at equal workload", header, rows, note, text_columns=2)


def _value_withheld(compared: QueueComparison) -> bool:
    value = compared.value_difference
    if not value or compared.value_verdict != "cannot_tell":
        return False
    return value.low > 0 or value.high < 0


def findings(summary: Summary) -> Iterator[Finding]:
    for score, found in summary.scores.items():
        if not ((budget := found.budget) and (tie := budget.tie)):
            continue
        if found.ranking.is_rule:
            yield Finding("tie-at-cutoff", "warning", score, _overflow(budget, tie))
        else:
            matters = tie.best - tie.worst > _MATERIAL * tie.expected
            yield Finding(
                "tie-at-cutoff",
                "warning" if matters else "note",
                score,
                _tie(summary, score, budget, tie),
                (
                    f"The budget of {workload(budget)} ends inside a tie for ",
                    ". Break ties with a finer score.",
                ),
                f"a catch of {count(tie.worst)} at worst and {count(tie.best)} at best",
            )


def workload(budget: Budget | LabelCheck) -> str:
    """Such as "200 alerts a month"."""
    return plural(budget.top, "alert") + (f" a {budget.per}" if budget.per else "")


def _overflow(budget: Budget, tie: Tie) -> str:
    where = f" in {tie.periods:,} of {plural(budget.periods, budget.per)}" if budget.per else ""
    return (
        f"The rule raises more than the budget of {workload(budget)}{where}: "
        f"{plural(tie.rows, 'alert')} for {plural(tie.places, 'place')}. It gives them no "
        "order, so its figures are for alerts that are worked at random."
    )


def _tie(summary: Summary, score: str, budget: Budget, tie: Tie) -> str:
    where = ""
    if budget.per:
        where = f" in {tie.periods:,} of {plural(budget.periods, budget.per)}"
    message = (
        f"For {score}, the budget of {workload(budget)} ends inside a tie{where}: "
        f"{count(tie.rows)} {summary.terms.rows} with one score compete for "
        f"{plural(tie.places, 'place')}. "
    )
    if tie.best == tie.worst:
        message += f"In any order the catch is {plural(tie.best, 'event')}."
    else:
        message += (
            f"The expected catch is {plural(tie.expected, 'event')}: {count(tie.worst)} at "
            f"worst and {count(tie.best)} at best. Break ties with a finer score."
        )
    if budget.per:
        return message
    if budget.threshold is None:
        return f"{message} No threshold that flags anyone keeps within the budget."
    fullest = shortened(summary, score, budget.threshold)
    return f"{message} The threshold that flags most within the budget is {fullest}."

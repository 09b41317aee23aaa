"""A rule for flagging rows in words: its threshold, and the aim and prices behind it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from scorecheck.core import wording
from scorecheck.core.answer import NextStep
from scorecheck.core.terms import terms_of
from scorecheck.core.wording import brief, percent, plural
from scorecheck.options import Options
from scorecheck.questions.shape import Score, Summary
from scorecheck.questions.thresholds.shape import (
    AtChoice,
    AtPolicy,
    AtThreshold,
    CountedCost,
    is_shown,
)
from scorecheck.report.document import Toned
from scorecheck.report.steps import step

NO_POLICY = "no policy is in force: that takes a threshold, a budget, costs or a limit"
POLICY = "the policy in force"


class Under(Protocol):
    """A result under some policy."""

    @property
    def rule(self) -> str | None: ...

    @property
    def threshold(self) -> float | None: ...


U = TypeVar("U", bound=Under)


def at_policy(summary: Summary) -> tuple[str, AtPolicy] | None:
    """What the policy in force flags, and the score under which it is filed."""
    scores = summary.scores.items()
    return next(((name, each.in_force) for name, each in scores if each.in_force), None)


def spoken_of(summary: Summary, score: str, results: Iterable[U]) -> list[U]:
    """Those that the report shows, the policy in force first."""
    shown = [each for each in results if is_shown(summary.options, each.rule)]
    if any(each.rule == "queue" for each in shown):
        shown = [each for each in shown if each.rule != "top"]
    return sorted(shown, key=lambda each: not _is_in_force(summary.scores[score], each))


def _is_in_force(result: Score, each: Under) -> bool:
    at, rule = result.in_force, "top" if each.rule == "queue" else each.rule
    return bool(at and at.rule == rule and (rule != "given" or at.threshold == each.threshold))


def is_more_than_a_threshold(each: Under) -> bool:
    """Such a policy goes by ``POLICY``, and need not use the score under which it is filed."""
    return each.rule in ("in_force", "advised") and each.threshold is None


def shown_thresholds(summary: Summary, score: str) -> list[AtThreshold]:
    """Without a budget's whole rows where they are less than its section counts."""
    result = summary.scores[score]
    budget, first = result.budget, [result.in_force] if result.in_force else []
    return first + [
        at
        for at in spoken_of(summary, score, result.thresholds)
        if not _is_in_force(result, at)
        and not (at.rule == "top" and budget and at.tp + at.fp < budget.alerts * (1 - 1e-9))
    ]


def runs_downward(summary: Summary, score: str) -> bool:
    """Whether a lower score means an event."""
    return summary.options.lower_is_positive or score in summary.options.reverse


def flagging_rule(summary: Summary) -> str:
    downward = [score for score in summary.scores if runs_downward(summary, score)]
    row = summary.terms.row
    if len(downward) == len(summary.scores):
        return f"A {row} is flagged when its score is at most the threshold."
    others = f", or for {' and '.join(downward)} at most the threshold" if downward else ""
    return f"A {row} is flagged when its score is at least the threshold{others}."


def short(at: AtThreshold | CountedCost) -> str:
    """A given threshold as it was typed, and a chosen one with the fewest digits."""
    return wording.threshold(
        at.short_threshold if isinstance(at, AtChoice | CountedCost) else at.threshold
    )


def shortened(summary: Summary, score: str, threshold: float | None) -> str:
    """``short`` for a threshold that another part of the summary repeats."""
    same = (at for at in shown_thresholds(summary, score) if at.threshold == threshold)
    return next(map(short, same), wording.threshold(threshold))


def flagged_from(summary: Summary, score: str, threshold: float | None, at: str = "at") -> str:
    """Such as "at or above 0.4"."""
    side = "below" if runs_downward(summary, score) else "above"
    said, order = f"{at} or {side} {shortened(summary, score, threshold)}", ratings(summary, score)
    flagged = [
        grade
        for place, grade in enumerate(order, 1)
        if threshold is not None and place >= threshold
    ]
    return f"{said} (grade {brief(flagged[0])})" if flagged else said


def ratings(summary: Summary, score: str) -> Sequence[str]:
    """The grades that a score's numbers stand for, if it was given as grades."""
    grades = summary.scores[score].grades
    return summary.options.grade_order if grades and grades.column == score else []


def chosen(result: Score) -> AtThreshold:
    return next(at for at in result.thresholds if at.rule == result.choice.rule)


def event_noun(summary: Summary) -> str:
    """Unverified rows could hold more events than those counted."""
    return "recorded event" if summary.data.unverified_share else "event"


def seeks_fewest_alerts(options: Options) -> bool:
    """Without costs, a floor on recall leaves only the alerts to choose by."""
    return bool(options.recall_at_least or options.guarantee_recall)


def has_aim(options: Options) -> bool:
    """Whether costs or limits say which policy is the better."""
    return options.has_costs or any(limits(options))


def aim(options: Options) -> str:
    """Such as "the fewest alerts, with recall at least 90%"."""
    if options.has_costs:
        sought = f"a low total cost, where {prices(options)}"
    elif seeks_fewest_alerts(options):
        sought = "the fewest alerts"
    else:
        sought = "the most events caught"
    stated = ", ".join(limits(options))
    return f"{sought}, with {stated}" if stated else sought


def prices(options: Options) -> str:
    said = []
    if options.cost_per_alert is not None:
        said.append(f"an investigation costs {price(options.cost_per_alert)}")
    if options.cost_fp is not None:
        said.append(f"a false alarm costs {price(options.cost_fp)}")
    parts = [] if options.cost_fn is None else [price(options.cost_fn)]
    if options.loss_rate is not None or not parts:
        share = 1 if options.loss_rate is None else options.loss_rate
        parts.append(f"{share * 100:g}% of its {options.value}")
    return " and ".join([*said, f"a miss costs {' plus '.join(parts)}"])


def price(value: float) -> str:
    return f"{value:,.15g}"


def share(value: float) -> str:
    """In whole percent, unless that would read as none or all."""
    return f"{value:.0%}" if 0.01 <= value <= 0.99 else percent(value)


def toned(cell: str, verdict: str | None) -> str:
    """Set apart where it is clearly good or bad."""
    if verdict in ("better", "worse"):
        return Toned(cell, "good" if verdict == "better" else "bad")
    return cell


def price_step(summary: Summary, why: str = "to have a threshold advised") -> NextStep:
    text = f"Price a false alarm and a miss {why}. These prices are only examples."
    return step(summary, text, cost_fp=1, cost_fn=20)


def limits(options: Options) -> Iterator[str]:
    level = f"{options.confidence_level * 100:g}%"
    terms = terms_of(options.terms, cases=bool(options.case))
    promised = f"on new {terms.rows} at least {{}} at {level} confidence"
    fpr = (options.fpr_at_most, "a false positive rate of at most {}")
    if terms.clinical and options.fpr_at_most is not None:
        fpr = (1 - options.fpr_at_most, "specificity at least {}")
    for limit, words in (
        (options.recall_at_least, f"{terms.recall} at least {{}}"),
        (options.precision_at_least, f"{terms.precision} at least {{}}"),
        fpr,
        (options.guarantee_recall, f"{terms.recall} {promised}"),
        (options.guarantee_precision, f"{terms.precision} {promised}"),
    ):
        if limit is not None:
            yield words.format(f"{limit * 100:g}%")
    if options.alerts_at_most is not None:
        yield f"at most {plural(options.alerts_at_most, 'alert')}"

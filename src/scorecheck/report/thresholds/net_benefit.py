"""The decision curve: where acting on a score beats flagging everybody and nobody."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from scorecheck.core.answer import Answer, NextStep, State
from scorecheck.core.estimate import Estimate, with_interval
from scorecheck.core.wording import capital, listing, number, percent, threshold
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import NetBenefit
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table
from scorecheck.report.more_events import more_events, too_few
from scorecheck.report.policies.withheld import is_scant, is_withheld
from scorecheck.report.recalibration.step import recalibrate

QUESTION = "Does acting on it beat flagging everybody and nobody?"
_UNVERIFIED = (
    " That is on recorded labels: events that nobody verified would raise every net benefit, "
    "and that of flagging everybody most."
)


def section(summary: Summary) -> Section | None:
    if summary.data.undefined:
        return None
    asked = summary.terms.clinical or bool(summary.options.decision_range)
    drawn = [score for score, each in summary.scores.items() if each.net_benefit]
    if not (drawn or asked):
        return None
    answers = [
        Answer("net_benefit", QUESTION, *_said(summary, score), score=score, first_screen=asked)
        for score in summary.scores
    ]
    blocks = list(_blocks(summary, drawn)) if drawn else []
    given = bool(summary.options.threshold)
    return Section("Net benefit", blocks, QUESTION, answers, asked=asked or given)


def _said(summary: Summary, score: str) -> tuple[State, str, str, NextStep | None]:
    curve = [each for each in summary.scores[score].net_benefit if each.finer]
    if not curve:
        why = "Cannot tell, because the score is not a probability."
        return (
            "cannot_tell",
            why,
            "",
            recalibrate(summary, score, "Recalibrate it, and judge the probabilities."),
        )
    steps = [step for each in curve for step in each.finer.items()]
    spans = _clear_spans(steps)
    if not spans:
        return _nowhere(summary, curve)
    if is_scant(summary):
        return too_few(summary)
    low, high = max(spans, key=lambda span: sum(span[0] <= at <= span[1] for at, _ in steps))
    where = f"from {_risk(low)} to {_risk(high)}" if low < high else f"of {_risk(low)}"
    is_all = (low, high) == (steps[0][0], steps[-1][0])
    detail = (
        "There its net benefit, the events caught less the harm of false alarms, is the highest."
    )
    if not summary.options.decision_range:
        if low == steps[0][0] or high == steps[-1][0]:
            ends = "Lower and higher" if is_all else "Lower" if low == steps[0][0] else "Higher"
            detail += f" {ends} risks were not tried."
        return "yes", f"Yes, if you would act at a risk {where}.", detail, None
    if is_all:
        return "yes", f"Yes, at every risk {where}.", detail, None
    return "roughly", f"In part. It does if you would act at a risk {where}.", detail, None


def _clear_spans(steps: Sequence[tuple[float, bool]]) -> list[tuple[float, float]]:
    runs = (list(run) for is_clear, run in groupby(steps, lambda each: each[1]) if is_clear)
    return [(run[0][0], run[-1][0]) for run in runs]


def _risk(probability: float) -> str:
    return f"{probability * 100:.3g}%"


def _nowhere(
    summary: Summary, curve: Sequence[NetBenefit]
) -> tuple[State, str, str, NextStep | None]:
    tried = f"from {_risk(curve[0].probability)} to {_risk(curve[-1].probability)}"
    detail = f"Its net benefit is not clearly the highest at any risk {tried}.{_yet(summary)}"
    leads = [min(each.model, each.investigations_avoided, key=_certainty) for each in curve]
    best = max(leads, key=_certainty)
    if best.value > 0:
        then = NextStep(more_events(best, summary.data.events))
        return "cannot_tell", "Cannot tell: where it leads, that could be chance.", detail, then
    then = NextStep("If it ranks events well, recalibrate it and look again.")
    return "no", "No, not with its probabilities as they stand.", detail, then


def _certainty(lead: Estimate) -> float:
    """A lead, in units of its doubt."""
    doubt = lead.value - lead.low
    return lead.value / doubt if doubt > 0 else math.copysign(1e-9, lead.value or -1)


def _yet(summary: Summary) -> str:
    """Why a policy can save where no probability is worth acting on."""
    policy = None if is_withheld(summary) else summary.policy
    if not (policy and policy.score and summary.options.has_costs and policy.saving.value > 0):
        return ""
    if policy.against == "current":
        return " The policy can still save, since it is set against today's rules."
    if summary.options.value_lost:
        return " The policy can still save, since it counts amounts, and this counts events alike."
    return (
        " The policy can still save, since it sets its threshold by your costs, and this takes "
        "the probabilities at face value."
    )


def _blocks(summary: Summary, drawn: Sequence[str]) -> Iterator[Block]:
    curves = {score: summary.scores[score].net_benefit for score in drawn}
    yield Paragraph(
        "Net benefit counts the events caught, less the false alarms weighed by the threshold's "
        "odds: acting at 10% says that one event is worth 9 false alarms."
        + (_UNVERIFIED if summary.data.unverified_share else "")
    )
    for score, curve in curves.items():
        spans = _clear_spans([step for each in curve for step in each.finer.items()])
        if spans[1:]:
            each = (
                f"from {_risk(a)} to {_risk(b)}" if a < b else f"at {_risk(a)}" for a, b in spans
            )
            yield Paragraph(f"{score} clearly leads {listing(list(each))}.", True, score)
    given = summary.options.threshold
    if asked := [(s, point) for s in drawn for point in curves[s] if point.threshold in given]:
        yield _table(summary, "Net benefit at the given thresholds", asked, detail=False)
    yield Chart(
        "thresholds.net_benefit",
        "Decision curve",
        "A score is worth acting on where its line is above both flagging everybody and flagging "
        "nobody. The bands are intervals at each threshold.",
        drawn,
        wide=True,
    )
    for score in drawn:
        points = [(score, point) for point in curves[score]]
        yield _table(summary, f"Decision curve of {score}", points, detail=True)


def _table(
    summary: Summary, title: str, points: list[tuple[str, NetBenefit]], *, detail: bool
) -> Table:
    per = 1000 if summary.data.event_rate >= 0.001 else 100_000

    def scaled(value: float) -> str:
        return number(value * per)

    def further(estimate: Estimate, write: Callable[[float], str]) -> str:
        return with_interval(estimate, write) if detail else write(estimate.value)

    rows = [
        [
            ("" if detail else f"{score} at ") + threshold(point.threshold),
            with_interval(point.model, scaled),
            scaled(point.flag_all),
            further(point.standardized, percent),
            further(point.investigations_avoided, scaled),
        ]
        for score, point in points
    ]
    acts = "interventions" if summary.terms.clinical else "investigations"
    note = (
        f"Per {per:,} {summary.terms.rows}. Standardized is the share of a perfect score's "
        f"benefit. Avoided is the {acts} saved on flagging everybody, net of the "
        "events missed."
    )
    for reason in dict.fromkeys(point.model.reason for _, point in points):
        note += f" {capital(reason)}." if reason else ""
    header = ["Threshold", "Net benefit", "Flag all", "Standardized", "Avoided"]
    return Table(title, header, rows, note, detail=detail, score=points[0][0] if detail else None)

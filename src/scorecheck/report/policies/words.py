"""The section that prices every candidate policy."""

import math

from scorecheck.core.answer import Answer
from scorecheck.core.estimate import rounded
from scorecheck.core.wording import count
from scorecheck.questions.policies.shape import PricedPolicy
from scorecheck.questions.shape import Summary
from scorecheck.report.document import Block, Paragraph, Section, Table
from scorecheck.report.policies import outlook
from scorecheck.report.policies.naming import AGAINST, label
from scorecheck.report.policies.unverified import span
from scorecheck.report.thresholds.rule import aim, has_aim, seeks_fewest_alerts

TITLE = "Policies"
_BY_GROUP = (
    " Thresholds by group are priced but never advised, since the law may forbid treating the "
    "groups differently."
)


def question(summary: Summary) -> str:
    if summary.policy and summary.policy.kind != "threshold":
        return "What should be flagged?"
    return "Where should the threshold be?"


def section(summary: Summary) -> Section | None:
    if reason := summary.data.undefined:
        return Section(TITLE, [], question(summary), [_said(summary, f"No threshold: {reason}.")])
    if not has_aim(summary.options):
        said = answer(summary) if summary.policy else "No threshold is advised."
        return Section(TITLE, [], question(summary), [_said(summary, said)])
    blocks: list[Block] = [Paragraph(_goal(summary)), _table(summary)]
    if summary.data.unverified_share:
        blocks.append(
            Paragraph(
                "Unverified rows count as non-events here, so an event that nobody found is "
                "neither caught nor missed. That favors few alerts, and the score that chose the "
                "investigations. So a saving is a range, from unverified alerts that hold no event "
                "to ones as rich as verified alerts, or as an audit shows."
            )
        )
    return Section(TITLE, blocks, question(summary), [_said(summary, answer(summary))])


def _said(summary: Summary, words: str) -> Answer:  # BRIDGE
    return Answer("policy", question(summary), "advice", words)


def answer(summary: Summary) -> str:
    if summary.policy is None:
        return f"No threshold can be advised: {summary.policy_reason}."
    return " ".join(outlook.sentences(summary))


def _goal(summary: Summary) -> str:
    options = summary.options
    said = f"The aim is {aim(options)}."
    if options.value and options.cost_fn and options.loss_rate is None:
        said += f" To count a miss's {options.value} too, give --loss-rate."
    elif options.value_lost and not any(each.value for each in summary.policies):
        said += f" No policy weighs {options.value}, {_why_no_amounts(summary)}."
    return said


def _why_no_amounts(summary: Summary) -> str:
    if summary.options.case:
        return "since a case's is that of its events, which nobody knows beforehand"
    return "since it is mostly events that have one, and a rule on it would know the outcome"


def _table(summary: Summary) -> Table:
    policies, has_costs = summary.policies, summary.options.has_costs
    gain = "Alerts saved" if seeks_fewest_alerts(summary.options) else "Events gained"
    header = ["Policy", "Alerts", "Caught", "Expected saving" if has_costs else gain]
    rows = [
        [
            label(summary, each) + _standing(each),
            *map(count, (each.alerts, each.caught)),
            _saving(each),
        ]
        for each in policies
    ]
    note = (
        "Alerts and events caught are counted on these rows. The last column is what to expect on "
        f"as many new rows, against {AGAINST[policies[0].against]}. It allows for the choice of "
        "score and cut. A more elaborate policy is advised only if it is shown to beat the simpler."
    )
    if any(each.kind == "by_group" for each in policies):
        note += _BY_GROUP
    urgency = [
        -math.inf if each.in_force or each.score is None else -each.saving.value
        for each in policies
    ]
    return Table("The candidates", header, rows, note, urgency=urgency, urgent="the best")


def _saving(policy: PricedPolicy) -> str:
    if policy.kind == policy.against:
        return "-"
    if policy.unverified and policy.saving.level:
        return span(policy.saving)
    is_known = policy.score is None or not (policy.saving.value and math.isnan(policy.saving.low))
    return rounded(policy.saving) if is_known else "not known"


def _standing(policy: PricedPolicy) -> str:
    marks = {
        "in force": policy.in_force and policy.given,
        "given": policy.given and not policy.in_force and policy.kind != "current",
        "advised": policy.in_force and not policy.given,
        "outside the limits": not policy.within_limits,
    }
    said = ", ".join(name for name, holds in marks.items() if holds)
    return f" ({said})" if said else ""

"""The section that prices every candidate policy."""

import math

from scorecheck.core.estimate import rounded
from scorecheck.core.wording import count
from scorecheck.questions.policies.shape import PricedPolicy
from scorecheck.questions.shape import Summary
from scorecheck.report.document import Block, Paragraph, Section, Table
from scorecheck.report.policies import outlook
from scorecheck.report.policies.answer import answer
from scorecheck.report.policies.naming import AGAINST, instruction, label
from scorecheck.report.policies.unverified import span
from scorecheck.report.policies.withheld import is_withheld
from scorecheck.report.steps import step
from scorecheck.report.thresholds.rule import aim, has_aim, seeks_fewest_alerts, toned

TITLE = "Policies"
_BY_GROUP = (
    " Thresholds by group are priced but never advised, since the law may forbid treating the "
    "groups differently."
)


def section(summary: Summary) -> Section:
    said, rows = answer(summary), summary.terms.rows
    blocks: list[Block] = []
    if summary.policy and not summary.data.undefined:
        detail, rest = outlook.told(summary)
        if is_withheld(summary):
            best = f"{instruction(summary, summary.policy)}."
            rest = f"This did best, on too little evidence to advise it. {best} {detail} {rest}"
        blocks.append(Paragraph(rest))
    if has_aim(summary.options) and not summary.data.undefined:
        blocks += [_goal(summary), _table(summary)]
        if summary.policy is None:
            blocks.insert(0, Paragraph(f"No threshold can be advised: {summary.policy_reason}."))
        if summary.data.unverified_share:
            blocks.append(
                Paragraph(
                    f"Unverified {rows} count as non-events here, so an event that nobody found is "
                    "neither caught nor missed. That favors few alerts, and the score that chose "
                    "the investigations. So a saving is a range, from unverified alerts that hold "
                    "no event to ones as rich as verified alerts, or as an audit shows."
                )
            )
    return Section(TITLE, blocks, said.question, [said])


def _goal(summary: Summary) -> Paragraph:
    options = summary.options
    said = f"The aim is {aim(options)}."
    if options.value and options.cost_fn and options.loss_rate is None:
        text = f"A miss's {options.value} is not counted. To count it, give the share that is lost."
        return Paragraph(said, step=step(summary, text, loss_rate=1))
    if options.value_lost and not any(each.value for each in summary.policies):
        said += f" No policy weighs {options.value}, {_why_no_amounts(summary)}."
    return Paragraph(said)


def _why_no_amounts(summary: Summary) -> str:
    if summary.options.case:
        return "since a case's is that of its events, which nobody knows beforehand"
    return "since it is mostly events that have one, and a rule on it would know the outcome"


def _table(summary: Summary) -> Table:
    policies, has_costs, noun = summary.policies, summary.options.has_costs, summary.terms.rows
    gain = "Alerts saved" if seeks_fewest_alerts(summary.options) else "Events gained"
    header = ["Policy", "Alerts", "Caught", "Expected saving" if has_costs else gain]
    rows = [
        [
            label(summary, each) + _standing(each, withheld=is_withheld(summary)),
            *map(count, (each.alerts, each.caught)),
            _saving(each),
        ]
        for each in policies
    ]
    note = (
        f"Alerts and events caught are counted on these {noun}. The last column is what to expect "
        f"on as many new {noun}, against {AGAINST[policies[0].against]}."
    )
    if not summary.options.policy:
        note += (
            " It allows for the choice of score and cut. A more elaborate policy is advised only "
            "if it is shown to beat the simpler."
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
        return toned(span(policy.saving), policy.verdict)
    is_known = policy.score is None or not (policy.saving.value and math.isnan(policy.saving.low))
    return toned(rounded(policy.saving), policy.verdict) if is_known else "not known"


def _standing(policy: PricedPolicy, *, withheld: bool) -> str:
    marks = {
        "in force": policy.in_force and policy.given,
        "given": policy.given and not policy.in_force and policy.kind != "current",
        "best here" if withheld else "advised": policy.in_force and not policy.given,
        "outside the limits": not policy.within_limits,
    }
    said = ", ".join(name for name, holds in marks.items() if holds)
    return f" ({said})" if said else ""

"""What is said of recalibration: its saving in a report, and a calibrator by its command."""

import math

from scorecheck.core.answer import Answer, NextStep, State
from scorecheck.core.estimate import interval, rounded, with_interval
from scorecheck.core.wording import capital, count, number, percent, plural
from scorecheck.questions.recalibration import shape
from scorecheck.questions.recalibration.shape import MiscalibrationCost
from scorecheck.questions.shape import Summary
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table
from scorecheck.report.more_events import more_events
from scorecheck.report.recalibration.step import recalibrate

QUESTION = "At these costs, can you do without recalibrating?"
_HELPS = "Does it help?"
_LOSSES = {"brier": "the Brier score", "log_loss": "log loss"}


def section(summary: Summary) -> Section | None:
    scores = summary.scores
    costs = {name: found for name, each in scores.items() if (found := each.miscalibration_cost)}
    blocks: list[Block] = [
        Paragraph(f"{name}: not worked out, because {each.miscalibration_cost_reason}.", score=name)
        for name, each in scores.items()
        if each.miscalibration_cost_reason
    ]
    if not (costs or blocks):
        return None
    if costs:
        blocks = [*_explained(summary, costs), *blocks]
    return Section(
        "What miscalibration costs",
        blocks,
        question=QUESTION,
        answers=[_answer(summary, name, each) for name, each in costs.items()],
        asked=False,
    )


def _answer(summary: Summary, name: str, found: MiscalibrationCost) -> Answer:
    saving, step = found.saving, None
    detail = (
        f"If you flag from a chance of {percent(found.threshold)}, recalibrating saves "
        f"{rounded(saving)} on a cost of {number(found.as_given.cost.value)}."
    )
    state: State = "yes"
    if found.verdict == "better":
        state, headline = "no", "No. Flagging by recalibrated probabilities costs clearly less."
        step = recalibrate(summary, name, "Fit the calibrator.")
    elif found.verdict == "worse":
        headline = "Yes. Flagging by recalibrated probabilities costs more."
    elif found.verdict == "equivalent" or saving.low == saving.high == 0:
        headline = "Yes. Recalibrating changes the cost little or not at all."
    else:
        state, headline = "cannot_tell", "Cannot tell: the difference in cost could be chance."
        step = NextStep(more_events(saving, summary.data.events))
    # The answer on the policy says whether to recalibrate, so this leads only where that pays.
    leads, policy = state == "no", summary.policy
    if leads and policy and (policy.score, policy.kind, policy.given) == (name, "threshold", False):
        leads = False
        detail += " A threshold that is chosen by your costs needs no recalibrating."
    return Answer(
        "recalibration", QUESTION, state, headline, detail, step, score=name, first_screen=leads
    )


def _explained(summary: Summary, costs: dict[str, MiscalibrationCost]) -> list[Block]:
    first, terms = next(iter(costs.values())), summary.terms
    threshold = percent(first.threshold)
    blocks: list[Block] = [
        Paragraph(
            f"At these costs an alert pays when the chance of an event is {threshold} or more. "
            "That rule is the cheapest only if the probabilities can be believed."
        )
    ]
    blocks += [_table(name, each) for name, each in costs.items()]
    return [
        *blocks,
        Paragraph(
            f"Each {terms.row} was recalibrated by a logistic fit to the other "
            f"{first.folds - 1} of {first.folds} folds, so the saving is not flattered by the fit. "
            "Costs are totals "
            f"over these {terms.rows}. The recalibrate command saves a calibrator."
        ),
        Chart(
            "recalibration.cost_rule",
            "Where the cost rule really lies",
            f"Each curve is a score's logistic recalibration. The rule as given cuts at the "
            f"vertical line, {threshold}; after recalibration it cuts at the dot, where the curve "
            f"reaches the same probability. {capital(terms.rows)} between the two are decided "
            "differently.",
            list(costs),
        ),
    ]


def _table(name: str, found: MiscalibrationCost) -> Table:
    sides = {"as given": found.as_given, "recalibrated": found.recalibrated}
    cells = [(k, count(v.alerts), count(v.missed), v.cost) for k, v in sides.items()]
    cells.append(("saving", "", "", found.saving))
    rows = [[*words, number(cost.value), interval(cost)] for *words, cost in cells]
    equivalent = found.equivalent_threshold
    return Table(
        f"{name}: flag from {percent(found.threshold)}",
        ["Probabilities", "Alerts", "Missed", "Cost", "Interval"],
        rows,
        note="The recalibrated probability does not rise with the score."
        if math.isnan(equivalent)
        else f"Recalibrated, the rule flags from about {percent(equivalent)} as given.",
        score=name,
    )


def sections(result: shape.Repair) -> list[Section]:
    calibrator, question = result.calibrator, "What does the calibrator do?"
    headline, formula = _effect(calibrator)
    detail = " ".join(filter(None, (formula, _origin(calibrator.origin))))
    effect = Answer("recalibration", question, "advice", headline, detail)
    repair = Section("Notes", [Paragraph(each) for each in result.notes], question, [effect])
    if not (judged := result.judgment):
        return [repair]
    verdict = _verdict(judged, result.calibrator.origin.get("events") if result.folds else None)
    return [Section("Before and after", _numbers(result, judged), _HELPS, [verdict]), repair]


def _effect(calibrator: shape.Calibrator) -> tuple[str, str]:
    """In plain words, and as a formula."""
    method, found = calibrator.method, calibrator.parameters
    if method == "isotonic":
        levels = sorted(set(found["probabilities"]))
        return (
            "It turns the scores into steps, and scores on one step become tied.",
            f"Isotonic: {plural(len(levels), 'level')} from {percent(levels[0])} to "
            f"{percent(levels[-1])}.",
        )
    if method == "odds-shift":
        factor = math.exp(min(found["intercept"], 700))
        return f"It multiplies the odds by {number(factor)}. The ranking stays as it is.", ""
    headline, start = "It moves the probabilities along a smooth curve.", number(found["intercept"])
    if method == "beta":
        terms = f"{_term(found['a'])} ln(p) {_term(-found['b'])} ln(1 - p)"
        return headline, f"Beta: new log-odds = {start} {terms}."
    taken = "log-odds" if calibrator.scale != "raw" else "score"
    slope = -found["slope"] if calibrator.lower_is_positive else found["slope"]
    kept = " The ranking stays as it is." if found["slope"] > 0 else ""
    return f"{headline}{kept}", f"Logistic: new log-odds = {start} {_term(slope)} * {taken}."


def _term(factor: float) -> str:
    return f"{'-' if factor < 0 else '+'} {number(abs(factor))}"


def _origin(origin: dict[str, object]) -> str:
    rows, events = origin.get("rows"), origin.get("events")
    if not (isinstance(rows, int) and isinstance(events, int)):
        return ""
    return f"It was fitted to {plural(rows, 'outcome')} with {plural(events, 'event')}."


def _verdict(result: shape.Judgment, events: object) -> Answer:
    """``events`` are those that it was judged on, if that is known."""
    gain = result.gain.log_loss if result.judged_by == "log_loss" else result.gain.brier
    if math.isnan(gain.value):
        step = NextStep("Save it, apply it to new data, and report on its probabilities.")
        detail = f"That is because {gain.reason}."
        return Answer("recalibration", _HELPS, "cannot_tell", "Not measured.", detail, step)
    detail = (
        f"On data that it was not fitted to, the gain in {_LOSSES[result.judged_by]} is "
        f"{with_interval(gain)}."
    )
    if math.isinf(result.after.log_loss.value):
        detail += " Log loss is infinite: a probability of exactly 0 or 1 was wrong."
    if result.verdict == "better":
        headline = "Yes. The new probabilities lie clearly closer to what happened."
        return Answer("recalibration", _HELPS, "yes", headline, detail)
    if result.verdict == "worse":
        step = NextStep("Keep the probabilities as they are.")
        return Answer("recalibration", _HELPS, "no", "No. It makes things worse.", detail, step)
    more = more_events(gain, events) if isinstance(events, int) else "Judge it on more events."
    headline = "Cannot tell: the change could be chance."
    return Answer("recalibration", _HELPS, "cannot_tell", headline, detail, NextStep(more))


def _numbers(result: shape.Repair, judged: shape.Judgment) -> list[Block]:
    before, after, gain = judged.before, judged.after, judged.gain
    measures = {
        "Observed / expected": [each.observed_over_expected for each in (before, after)],
        "Brier score": [before.brier, after.brier, gain.brier],
        "Log loss": [before.log_loss, after.log_loss, gain.log_loss],
    }
    rows = [
        [name, side, number(each.value), interval(each)]
        for name, estimates in measures.items()
        for side, each in zip(("before", "after", "gain"), estimates, strict=False)
        if not math.isnan(each.value)
    ]
    for row, above in reversed(list(zip(rows[1:], rows, strict=False))):
        row[0] = "" if row[0] == above[0] else row[0]
    folds = result.folds
    how = (
        f"Each score was recalibrated by a fit to the other {folds - 1} of {folds} folds."
        if folds
        else f"Measured on {result.judged_on}."
    )
    note = (
        f"{how} Observed / expected should be 1. The two losses measure how far the probabilities "
        "lie from the outcomes; the gain is before minus after."
    )
    header = ["Measure", "", "Value", "Interval"]
    return [Table(result.score or "", header, rows, note, text_columns=2)] if rows else []

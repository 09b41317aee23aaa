"""What is said of recalibration: its saving in a report, and a calibrator by its command."""

import math

from scorecheck.core.estimate import interval, with_interval
from scorecheck.core.wording import count, number, percent, plural
from scorecheck.questions.recalibration import shape
from scorecheck.questions.recalibration.shape import MiscalibrationCost
from scorecheck.questions.shape import Summary
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table

QUESTION = "Would recalibration save anything?"
_LOSSES = {"brier": "the Brier score", "log_loss": "log loss"}


def section(summary: Summary) -> Section | None:
    scores = summary.scores
    costs = {name: found for name, each in scores.items() if (found := each.miscalibration_cost)}
    blocks: list[Block] = [
        Paragraph(f"{name}: not worked out, because {each.miscalibration_cost_reason}.")
        for name, each in scores.items()
        if each.miscalibration_cost_reason
    ]
    if not (costs or blocks):
        return None
    if costs:
        blocks = [*_explained(costs), *blocks]
    return Section(
        "What miscalibration costs",
        blocks,
        question=QUESTION,
        answers=[_answer(name, each) for name, each in costs.items()],
    )


def _answer(name: str, found: MiscalibrationCost) -> str:
    saving, cost = found.saving, number(found.as_given.cost.value)
    if found.verdict == "better":
        return f"{name}: yes, {with_interval(saving)} of a cost of {cost}."
    verdict = "no" if found.verdict == "worse" else "cannot tell"
    return f"{name}: {verdict}; the saving is {with_interval(saving)} on a cost of {cost}."


def _explained(costs: dict[str, MiscalibrationCost]) -> list[Block]:
    first = next(iter(costs.values()))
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
            f"Each row was recalibrated by a logistic fit to the other {first.folds - 1} of "
            f"{first.folds} folds, so the saving is not flattered by the fit. Costs are totals "
            "over these rows. The recalibrate command saves a calibrator."
        ),
        Chart(
            "recalibration.cost_rule",
            "Where the cost rule really lies",
            f"Each curve is a score's logistic recalibration. The rule as given cuts at the "
            f"vertical line, {threshold}; after recalibration it cuts at the dot, where the curve "
            "reaches the same probability. Rows between the two are decided differently.",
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
    )


def sections(result: shape.Repair) -> list[Section]:
    calibrator = result.calibrator
    repair = Section(
        "Notes",
        [Paragraph(each) for each in result.notes],
        question="What does the calibrator do?",
        answers=[f"{_effect(calibrator)} {_origin(calibrator.origin)}".rstrip()],
    )
    if not (judged := result.judgment):
        return [repair]
    gain = Section(
        "Before and after", _numbers(result, judged), "Does it help?", [_verdict(judged)]
    )
    return [gain, repair]


def _effect(calibrator: shape.Calibrator) -> str:
    method, found = calibrator.method, calibrator.parameters
    if method == "isotonic":
        levels = sorted(set(found["probabilities"]))
        return (
            f"Isotonic: {plural(len(levels), 'level')} from {percent(levels[0])} to "
            f"{percent(levels[-1])}. Scores on one level become tied."
        )
    if method == "odds-shift":
        factor = math.exp(min(found["intercept"], 700))
        return f"It multiplies the odds by {number(factor)}. The ranking stays as it is."
    if method == "beta":
        terms = f"{_term(found['a'])} ln(p) {_term(-found['b'])} ln(1 - p)"
        return f"Beta: new log-odds = {number(found['intercept'])} {terms}."
    taken = "log-odds" if calibrator.scale != "raw" else "score"
    slope = -found["slope"] if calibrator.lower_is_positive else found["slope"]
    kept = " The ranking stays as it is." if found["slope"] > 0 else ""
    return f"Logistic: new log-odds = {number(found['intercept'])} {_term(slope)} * {taken}.{kept}"


def _term(factor: float) -> str:
    return f"{'-' if factor < 0 else '+'} {number(abs(factor))}"


def _origin(origin: dict[str, object]) -> str:
    rows, events = origin.get("rows"), origin.get("events")
    if not (isinstance(rows, int) and isinstance(events, int)):
        return ""
    return f"It was fitted to {plural(rows, 'row')} with {plural(events, 'event')}."


def _verdict(result: shape.Judgment) -> str:
    gain = result.gain.log_loss if result.judged_by == "log_loss" else result.gain.brier
    if math.isnan(gain.value):
        return f"Not measured, because {gain.reason}."
    word = {"better": "Yes", "worse": "No, it makes things worse"}.get(result.verdict)
    found = f"the gain in {_LOSSES[result.judged_by]} is {with_interval(gain)}"
    caveat = ""
    if math.isinf(result.after.log_loss.value):
        caveat = " Log loss is infinite: a probability of exactly 0 or 1 was wrong."
    return f"{word or 'Cannot tell'}: on rows that it was not fitted to, {found}.{caveat}"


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
        row[0] *= row[0] != above[0]
    folds = result.folds
    how = (
        f"Each row was recalibrated by a fit to the other {folds - 1} of {folds} folds."
        if folds
        else f"Measured on {result.judged_on}."
    )
    note = (
        f"{how} Observed / expected should be 1. The two losses measure how far the probabilities "
        "lie from the outcomes; the gain is before minus after."
    )
    header = ["Measure", "", "Value", "Interval"]
    return [Table(result.score or "", header, rows, note, text_columns=2)] if rows else []

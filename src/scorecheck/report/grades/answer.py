"""The answer to "Does each grade hold?"."""

import math
from collections.abc import Iterator

from scorecheck.core.answer import Answer, NextStep, State
from scorecheck.core.wording import brief, listing, plural, some
from scorecheck.questions.grades.shape import Grade, Grades
from scorecheck.questions.shape import Summary
from scorecheck.report.calibration import gaps
from scorecheck.report.data.words import FEW, rarer_outcome, too_little_evidence
from scorecheck.report.grades.findings import failing, out_of_order
from scorecheck.report.recalibration.step import recalibrate

QUESTION = "Does each grade hold?"
_MOST_NAMED = 3
_IN_ORDER = "No two grades are in the wrong order beyond chance."


def answer(summary: Summary, score: str, grades: Grades) -> Answer:
    state, headline, details, step = _verdict(summary, score, grades)
    untested = sum(bool(each.rows and not each.is_tested) for each in grades.table)
    if untested and state != "cannot_tell":
        details.append(f"Not tested: {plural(untested, 'grade')}.")
    return Answer("grades", QUESTION, state, headline, " ".join(details), step, score=score)


def _verdict(
    summary: Summary, score: str, grades: Grades
) -> tuple[State, str, list[str], NextStep | None]:
    tested, failed = [each for each in grades.table if each.is_tested], failing(grades)
    if failed:
        said = ["That is beyond chance."]
        if others := [str(each.grade) for each in failed[1:]]:
            noun = "grades" if others[1:] else "grade"
            said.append(f"The prediction is also too low in {noun} {some(others, _MOST_NAMED)}.")
        if grades.inversions:
            said.append("Some grades are in the wrong order too.")
        step = recalibrate(summary, score, "Raise the predicted rates that fail, or recalibrate.")
        return "no", f"No. Grade {_with_rates(summary, failed[0])}.", said, step
    if grades.inversions:
        said = [f"Beyond chance, the event rate puts {out_of_order(grades, 1)}."]
        step = NextStep("Check the order of the grades, and merge those that do not differ.")
        return "no", "No. Some safer grades have more events than riskier ones.", said, step
    if not tested:
        first = next(each for each in grades.table if each.rows)
        why, step = first.reason, NextStep(f"Add {summary.terms.rows} to each grade.")
        if math.isnan(first.expected):
            why = "the score is not a probability"
            step = NextStep("Give each grade's predicted rate as the score.")
        said = [f"That is because {why}.", _IN_ORDER]
        return "cannot_tell", "Cannot tell: no rate was tested against a prediction.", said, step
    if red := [each for each in grades.table if each.limits and each.light == "red"]:
        headline = f"No. Grade {brief(str(red[0].grade))} breaks this review's limits."
        return "no", headline, [*lights(grades), _IN_ORDER], None
    if too_little_evidence(summary.data):
        noun = rarer_outcome(summary.data)[0]
        step = NextStep(f"Pool more periods, until there are at least {FEW} {noun}s.")
        return "cannot_tell", f"Too few {noun}s to say.", ["No grade is shown to fail."], step
    return _none_fails(summary, score, grades, tested)


def _none_fails(
    summary: Summary, score: str, grades: Grades, tested: list[Grade]
) -> tuple[State, str, list[str], NextStep | None]:
    """It says why, where the check of the probabilities finds fault all the same."""
    calibration = summary.scores[score].calibration
    off = calibration.gaps if calibration else ()
    if calibration and calibration.plain_verdict.doubt:
        off = [calibration.plain_verdict.doubt]
    too_low = [each for each in off if each.direction == "too_low"]
    if too_low and (rho := summary.options.default_correlation):
        worst = min(tested, key=lambda each: each.binomial_p_value)
        headline = f"Only if defaults move together, with the correlation of {rho:g} that you gave."
        said = [
            "The check of the probabilities takes them as independent, and finds too many.",
            f"The clearest is grade {_with_rates(summary, worst)}.",
        ]
        return "roughly", headline, said, None
    if too_low:
        place = gaps.where(summary, score, too_low[0])
        said = [f"The check of the probabilities finds them too low {place}."]
        step = recalibrate(summary, score, "Test whether recalibrating helps.")
        return "doubtful", "Possibly not, though no grade fails its own test.", said, step
    of = f"None of {len(tested):,} grades has" if tested[1:] else "The one grade tested has not"
    said = [*lights(grades), _IN_ORDER]
    if off:
        headline = f"Roughly. {of} clearly more events than predicted."
        return (
            "roughly",
            headline,
            ["But some predictions are too high.", *said],
            None,
        )
    return "yes", f"Yes. {of} clearly more events than predicted.", said, None


def _with_rates(summary: Summary, grade: Grade) -> str:
    told = gaps.rates(summary, grade.observed.value, grade.predicted)
    return f"{brief(str(grade.grade))}: {told}"


def lights(grades: Grades) -> Iterator[str]:
    shown = [each.light for each in grades.table]
    if colors := [f"{shown.count(each)} {each}" for each in ("red", "amber") if each in shown]:
        is_own = any(each.limits for each in grades.table)
        how = "Against this review's limits" if is_own else "Each tested alone"
        yield f"{how}, they show {listing(colors)}."

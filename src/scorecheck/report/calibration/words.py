"""What the report says of calibration."""

import math
from collections.abc import Iterator
from dataclasses import astuple
from itertools import islice

from scorecheck.core.wording import number, p_value, percent
from scorecheck.options import Options
from scorecheck.questions.calibration.shape import A_RULE, Calibration
from scorecheck.questions.shape import Summary
from scorecheck.report.calibration import tables
from scorecheck.report.calibration.answer import QUESTION, answer
from scorecheck.report.calibration.findings import described
from scorecheck.report.calibration.parts import disagreements
from scorecheck.report.document import Block, Chart, Paragraph, Section
from scorecheck.report.steps import step

_MOST_PARTS = 3


def section(summary: Summary) -> Section | None:
    answers = [answer(summary, name) for name in summary.scores]
    blocks: list[Block] = []
    notes: list[Block] = []
    for name, result in summary.scores.items():
        if (calibration := result.calibration) is None:
            notes.append(
                Paragraph(f"{name} is not a probability: {result.not_probability}.", score=name)
            )
        elif calibration.verdict_reason == "rule":
            notes.append(Paragraph(f"{name} is not judged as a probability: {A_RULE}.", score=name))
        else:
            blocks += _blocks(summary, name, calibration)
    if blocks:
        notes.append(Paragraph(_rule(summary.options), detail=True))
    return Section("Calibration", [*blocks, *notes], QUESTION, answers)


def _blocks(summary: Summary, score: str, calibration: Calibration) -> Iterator[Block]:
    options = summary.options
    yield tables.measures(summary, score, calibration)
    yield Paragraph(" ".join(_shown(summary, score, calibration)), score=score)
    yield from (Paragraph(text, score=score) for text in _cautions(summary, score, calibration))
    if calibration.certain_and_wrong:
        bound = step(summary, "To bound it, keep the probabilities off 0 and 1.", clip=1e-6)
        said = f"The log loss is infinite: {calibration.log_loss.reason}."
        yield Paragraph(said, score=score, step=bound)
    level = f"{options.confidence_level * 100:g}%"
    yield Chart(
        "calibration.bands",
        f"Predicted and observed, by band: {score}",
        f"Each point is a band, with its {level} interval and its events over its "
        f"{summary.terms.rows}. Above the diagonal, events are more common than predicted.",
        [score],
    )
    yield Chart(
        "calibration.curves",
        f"Reliability without bands: {score}",
        "The isotonic (CORP) curve and a spline. At any one point, the isotonic curve of a "
        f"calibrated model stays in the shaded area about {level} of the time.",
        [score],
    )
    if calibration.curves and calibration.curves.smooth:
        yield Chart(
            "calibration.smooth",
            f"Smooth calibration curve: {score}",
            f"The spline with its {level} confidence band, which holds at each point on its own. "
            "Above it is how the events and the non-events are spread over the probabilities.",
            [score],
        )
    yield from tables.band_tables(summary, score, calibration)
    yield Paragraph(_in_brief(calibration), score=score)
    yield tables.parts(summary, score, calibration)
    yield tables.tests(summary, score, calibration)


def _shown(summary: Summary, score: str, calibration: Calibration) -> Iterator[str]:
    """All that the tests found, of which the answer gives the gravest."""
    found, top, shown = calibration.departures, calibration.top_of_queue, calibration.shown_within
    if found:
        told = "; and ".join(described(summary, score, each) for each in found)
        yield f"Beyond chance, the probabilities are {told}."
    else:
        yield "No gap is beyond chance, allowing for the number of stretches searched."
    if top and all((top.low, top.high) != (each.low, each.high) for each in found):
        yield f"Tested alone, the top of the queue is {described(summary, score, top)}."
    yield from map(str, islice(disagreements(summary, score), _MOST_PARTS))
    if calibration.verdict != "miscalibrated" and not math.isnan(shown.everywhere):
        total, everywhere = (_factor(each, calibration.tolerance) for each in astuple(shown))
        error = "Any error that you do not allow" if calibration.tolerate else "Any error"
        unverified = f", if the unverified {summary.terms.rows} hold no more events than predicted"
        yield (
            f"{error} is at most a factor of {total} in total, and {everywhere} for low, middle "
            "and high scores and the stretches named here"
            f"{unverified if calibration.verified_share < 1 else ''}."
        )


def _factor(value: float, tolerance: float) -> str:
    """With enough digits to stay above 1, and on its own side of the tolerance."""
    for more in range(12):
        text = number(value, more)
        read = float(text.replace(",", ""))
        if (read <= tolerance, read > 1) == (value <= tolerance, value > 1):
            break
    return text


def _cautions(summary: Summary, score: str, calibration: Calibration) -> Iterator[str]:
    if calibration.verified_share < 1:
        yield (
            f"Only {percent(calibration.verified_share)} of the {summary.terms.rows} were "
            "verified, and the others count as non-events. A shortfall here may be events "
            f"that nobody looked for, so it is no reason to lower the probabilities of {score}."
        )
    if calibration.clip:
        yield (
            f"For the log loss, intercept, slope and spline, probabilities were kept "
            f"{calibration.clip:g} away from 0 and 1."
        )
    if reason := calibration.slope.reason:
        undefined = math.isnan(calibration.slope.value)
        yield f"There is no slope: {reason}." if undefined else f"Slope: {reason}."


def _in_brief(calibration: Calibration) -> str:
    """What the terminal shows of the two tables that only the page has room for."""
    split = calibration.decomposition
    p_values = ", ".join(
        f"{name} {p_value(test.p_value)}" + (f" ({caveat})" if caveat else "")
        for name, test in tables.named_tests(calibration).items()
        for caveat in [tables.caveat(test)]
    )
    return (
        f"Brier score = {number(split.miscalibration)} miscalibration - "
        f"{number(split.discrimination)} discrimination + {number(split.uncertainty)} "
        f"uncertainty. The p-values for perfect calibration: {p_values}."
    )


def _rule(options: Options) -> str:
    waived = options.tolerate
    return (
        "The verdict is no if the rate of events, or of non-events, differs from the prediction by "
        f"clearly more than a factor of {options.tolerance:g}, overall or in some stretch of "
        "probabilities, allowing for the number of stretches searched. It is yes if the rates are "
        "shown to be within that factor in total, for low, middle and high probabilities, and in "
        "any stretch that is clearly off, such as the top of the queue. In between, it is possibly "
        "off if a gap is beyond chance and looks beyond the factor, and roughly if the total and "
        f"those three are shown to be within {2 * options.tolerance - 1:g}. Each of them holds "
        "about a third of the expected events, and its limits are one-sided."
    ) + (f" Probabilities that are {waived.replace('-', ' ')} are tolerated." if waived else "")

"""What the report says of calibration."""

import math
from collections.abc import Iterator

from scorecheck.core.wording import number, p_value, percent
from scorecheck.errors import spell_option
from scorecheck.options import Options
from scorecheck.questions.calibration.shape import A_RULE, Calibration
from scorecheck.questions.shape import Summary
from scorecheck.report.calibration import tables
from scorecheck.report.calibration.answer import answer
from scorecheck.report.document import Block, Chart, Paragraph, Section
from scorecheck.report.horizons.words import censored

_QUESTION = "Can its probabilities be believed?"


def section(summary: Summary) -> Section | None:
    answers = [f"{name}: {answer(summary, name)}" for name in summary.scores]
    blocks: list[Block] = []
    notes: list[Block] = []
    for name, result in summary.scores.items():
        if (calibration := result.calibration) is None:
            notes.append(Paragraph(f"{name} is not a probability: {result.not_probability}."))
        elif calibration.verdict_reason == "rule":
            notes.append(Paragraph(f"{name} is not judged as a probability: {A_RULE}."))
        else:
            blocks += _blocks(summary, name, calibration)
    if blocks:
        notes.append(Paragraph(_rule(summary.options), detail=True))
    return Section("Calibration", [*blocks, *notes], _QUESTION, answers)


def _blocks(summary: Summary, score: str, calibration: Calibration) -> Iterator[Block]:
    options = summary.options
    yield tables.measures(score, calibration, censored=censored(summary))
    yield from (Paragraph(text) for text in _cautions(score, calibration))
    level = f"{options.confidence_level * 100:g}%"
    yield Chart(
        "calibration.bands",
        f"Predicted and observed, by band: {score}",
        f"Each point is a band, with its {level} interval and its events over its rows. Above the "
        "diagonal, events are more common than predicted.",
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
    yield from tables.band_tables(score, calibration, options.unlabeled == "negative")
    yield Paragraph(_in_brief(calibration))
    yield tables.parts(score, calibration)
    yield tables.tests(score, calibration)


def _cautions(score: str, calibration: Calibration) -> Iterator[str]:
    if calibration.verified_share < 1:
        yield (
            f"Only {percent(calibration.verified_share)} of the rows were verified, and the "
            "others count as non-events. A shortfall of events in these figures may be events "
            f"that nobody looked for, so it is no reason to lower the probabilities of {score}."
        )
    if calibration.certain_and_wrong:
        yield (
            f"The log loss is infinite: {calibration.log_loss.reason}. To bound it, add "
            f"{spell_option('clip', 1e-6)}."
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
        "shown to be within that factor in total and at every level of risk, which means for low, "
        "middle and high probabilities and in any stretch that is clearly off, such as the top of "
        "the queue. A departure is a gap beyond chance, however small."
    ) + (f" Probabilities that are {waived.replace('-', ' ')} are tolerated." if waived else "")

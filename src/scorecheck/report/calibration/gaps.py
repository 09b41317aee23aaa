"""Where probabilities are off, and by how much, in words."""

from scorecheck.core.estimate import Estimate, round_figures
from scorecheck.core.wording import about, apart, brief, count, percent, plural
from scorecheck.questions.calibration.shape import Calibration, MiscalibratedRange
from scorecheck.questions.grades.shape import Grade
from scorecheck.questions.shape import Summary

_BESIDE_ZERO = 1e-10  # the band that holds a mass at zero ends here at the latest
_COMMON = 0.75  # from this predicted rate, the ratio of events is near 1 whatever happens


def edge(probability: float, digits: int = 6) -> str:
    """A band's edge as a percentage, without the zeros that a round one does not need."""
    value = float(f"{probability * 100:.{digits}g}")
    return f"{value:.8f}".rstrip("0").rstrip(".") + "%" if value >= 1e-4 else f"{value:g}%"


def is_whole(gap: MiscalibratedRange) -> bool:
    return (gap.low, gap.high) == (0, 1)


def in_total(calibration: Calibration) -> MiscalibratedRange:
    seen, expected = calibration.observed, calibration.expected
    rows, ratio = sum(each.rows for each in calibration.bands), calibration.observed_over_expected
    return MiscalibratedRange(
        "too_low" if seen > expected else "too_high", 0, 1, False, rows, seen, expected, ratio, 1
    )


def where(summary: Summary, score: str, gap: MiscalibratedRange) -> str:
    if is_whole(gap):
        return "overall"
    if grade := _grade_of(summary, score, gap):
        return f"in grade {brief(str(grade.grade))}"
    if gap.one_value:
        return f"at {edge(gap.expected / gap.rows, 4)}"
    if gap.low == 0:
        return f"up to {_short(gap.high)}"
    low = _short(0 if gap.low <= _BESIDE_ZERO < gap.high / 100 else gap.low)
    return f"above {low}" + (f" and up to {_short(gap.high)}" if gap.high < 1 else "")


def among(summary: Summary, score: str, gap: MiscalibratedRange) -> str:
    """``where``, for a sentence in which "above 45%" could be read as the size of the error."""
    return ("" if is_whole(gap) else "for predictions ") + where(summary, score, gap)


def _short(probability: float) -> str:
    return edge(probability, 4 if probability < 0.99 else 6)


def _grade_of(summary: Summary, score: str, gap: MiscalibratedRange) -> Grade | None:
    grades = summary.scores[score].grades
    inside = [e for e in grades.table if gap.low < e.predicted <= gap.high] if grades else []
    return inside[0] if len(inside) == 1 and inside[0].rows == gap.rows else None


def of_events(gap: MiscalibratedRange, tolerance: float) -> bool:
    """False where it is the non-events that are off by the larger factor."""
    rate, predicted = gap.events / gap.rows, gap.expected / gap.rows
    beyond = gap.ratio.low > tolerance or gap.ratio.high < 1 / tolerance
    return predicted <= _COMMON and (beyond or rate + predicted <= 1)


def rates(summary: Summary, rate: float, predicted: float) -> str:
    """Such as "70.4% defaulted against 67.5% predicted"."""
    seen, expected = apart(rate, predicted, percent)
    is_credit = summary.options.default_correlation is not None
    is_credit = is_credit or "default" in summary.data.label.casefold()
    return f"{seen} {'defaulted' if is_credit else 'had the event'} against {expected} predicted"


def counts(gap: MiscalibratedRange) -> str:
    return f"{plural(gap.events, 'event')} against {count(gap.expected)} predicted"


def evidence(summary: Summary, gap: MiscalibratedRange) -> str:
    """The counts with their ratio, or the rates where the non-events are what is off."""
    if not of_events(gap, summary.options.tolerance):
        said = rates(summary, gap.events / gap.rows, gap.expected / gap.rows)
        return f"of {plural(gap.rows, summary.terms.row)}, {said}"
    ratio, way = gap.ratio, "as many"
    if not (gap.events and 0 < ratio.low < ratio.high):
        return counts(gap)
    if ratio.value < 1:  # as in the headline, the factor is above 1
        ratio, way = Estimate(1 / ratio.value, 1 / ratio.high, 1 / ratio.low), "too many"
    value, low, high = round_figures(ratio)
    return f"{counts(gap)}, {value} times {way} ({low} to {high})"


def how_far(summary: Summary, score: str, gap: MiscalibratedRange) -> str:
    """A sentence for a headline."""
    by_rates = rates(summary, gap.events / gap.rows, gap.expected / gap.rows)
    if grade := _grade_of(summary, score, gap):
        return f"Grade {brief(str(grade.grade))}: {by_rates}."
    place = "In total," if is_whole(gap) else f"For predictions {where(summary, score, gap)},"
    if not (gap.events and gap.expected and of_events(gap, summary.options.tolerance)):
        return f"{place} {by_rates}."
    if gap.events > gap.expected:
        return f"{place} events are {times(gap.events / gap.expected)} times those predicted."
    excess = f"{times(gap.expected / gap.events)} times"
    return f"{'It' if is_whole(gap) else f'{place} it'} predicts {excess} too many events."


def times(factor: float) -> str:
    """A factor above 1, which never reads as 1."""
    return about(factor) if factor >= 1.25 else f"{1 + float(f'{factor - 1:.2g}'):.10g}"

"""The tables of the calibration section."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from typing import TypeAlias

from scorecheck.core.estimate import Estimate, marked, with_interval
from scorecheck.core.wording import capital, count, number, p_value, percent
from scorecheck.questions.calibration.shape import (
    Band,
    Calibration,
    HosmerLemeshow,
    Significance,
    Spiegelhalter,
)
from scorecheck.questions.shape import Summary
from scorecheck.report.calibration.gaps import edge
from scorecheck.report.document import Table
from scorecheck.report.horizons.words import censored

_Test: TypeAlias = Spiegelhalter | HosmerLemeshow | Significance

_WIDTH = 80
_RATE_COLUMNS = ("Predicted", "Observed", "Ratio", "p")


def measures(summary: Summary, score: str, calibration: Calibration) -> Table:
    ece, smooth = calibration.ece, calibration.smooth
    brier, log_loss = number(calibration.base_rate_brier), number(calibration.base_rate_log_loss)
    rows = [
        ("Observed / expected", with_interval(calibration.observed_over_expected), "1 is ideal"),
        ("Intercept", with_interval(calibration.intercept), "0 is ideal"),
        ("Slope", with_interval(calibration.slope), "1 is ideal"),
        ("Brier score", with_interval(calibration.brier), f"base rate: {brier}"),
        ("Log loss", with_interval(calibration.log_loss), f"base rate: {log_loss}"),
        ("Mean gap, bands (ECE)", percent(ece.value), f"by chance: {percent(ece.by_chance)}"),
        ("Mean gap, curve (ICI)", percent(smooth.ici), "0 is ideal"),
    ]
    header = ("Measure", "Value", "Compare")
    reading = _reading(summary, calibration)
    return Table(f"Probabilities: {score}", header, rows, reading, text_columns=3, score=score)


def _reading(summary: Summary, calibration: Calibration) -> str:
    sentences, terms = [], summary.terms
    intercept, slope = calibration.intercept.value, calibration.slope
    if not math.isnan(intercept) and calibration.verified_share == 1:
        factor = number(math.exp(min(intercept, 700)))
        rest = f" of the {terms.rows} between 0 and 1" if calibration.left_out_of_fits else ""
        if censored(summary):
            rest += " where the outcome is known"
        sentences.append(f"Multiplying the odds by {factor} would match the total{rest}.")
    if not math.isnan(slope.low) and calibration.verified_share == 1:
        if slope.high < 0:
            sentences.append("The slope is negative: higher probabilities have fewer events.")
        elif slope.high < 1:
            sentences.append("A slope below 1 means that the probabilities spread too widely.")
        elif slope.low > 1:
            sentences.append("A slope above 1 means that the probabilities spread too little.")
    sentences.append(
        f"Brier score and log loss are better when lower; the base rate gives every {terms.row} "
        "the same probability."
    )
    return " ".join(sentences)


def band_tables(summary: Summary, score: str, calibration: Calibration) -> Iterator[Table]:
    bands, unverified = calibration.bands, summary.options.unlabeled == "negative"
    labels = _labels(bands, calibration.ece.binning in ("default", "equal-count"))
    header, rows = _fitted(
        [
            "Band",
            capital(summary.terms.rows),
            "Events",
            "Verified" if unverified else "By chance",
            *_RATE_COLUMNS,
        ],
        [_band_row(label, band, unverified) for label, band in zip(labels, bands, strict=True)],
    )
    notes = [
        "By chance: the events that a calibrated model could give."
        if "By chance" in header
        else "",
        "A mostly unverified band gives only a lower bound (≥)." if unverified else "",
        "Ratio: observed over predicted. p is adjusted for the number of bands.",
        _beyond_chance(bands),
    ]
    yield Table(
        f"Bands of probability: {score}", header, rows, " ".join(filter(None, notes)), score=score
    )
    yield _band_details(score, labels, bands)


def _band_row(label: str, band: Band, unverified: bool) -> list[str]:
    return [
        label,
        count(band.rows),
        count(band.events),
        _rate(band.verified_share) if unverified else _chance(band),
        _rate(band.predicted),
        _bound(band) + _rate(band.observed.value),
        _bound(band) + _ratio(band.ratio.value),
        _p(band.adjusted_p_value),
    ]


def _fitted(header: list[str], rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """Without the chance range where large counts make the table too wide for a terminal."""
    width = sum(max(map(len, column)) + 2 for column in zip(header, *rows, strict=True)) - 2
    if width > _WIDTH and header[3] == "By chance":
        header, *rows = (row[:3] + row[4:] for row in (header, *rows))
    return header, rows


def _band_details(score: str, labels: list[str], bands: Sequence[Band]) -> Table:
    header = ("Band", "Expected", "By chance", "Observed", "Ratio", "p, unadjusted", "Jeffreys p")
    rows = [
        (
            label,
            count(band.expected),
            _chance(band),
            marked(_bound(band), with_interval(band.observed, percent)),
            marked(_bound(band), with_interval(band.ratio)),
            _p(band.p_value),
            _p(band.jeffreys_p_value),
        )
        for label, band in zip(labels, bands, strict=True)
        if band.rows
    ]
    note = (
        "A band includes its upper edge. The binomial p-value is two-sided; Jeffreys' is small "
        "only where the prediction is too low."
    )
    return Table(
        f"Intervals and tests for each band: {score}", header, rows, note, detail=True, score=score
    )


def _labels(bands: Sequence[Band], by_value: bool) -> list[str]:
    """With as few digits as tell them apart. A band of one value may go by that value."""
    marks = [
        ("at", band.predicted)
        if band.predicted == 0 or (by_value and band.one_value)
        else ("to", band.high)
        for band in bands
    ]
    for digits in range(3, 10):
        labels = [f"{word} {edge(probability, digits)}" for word, probability in marks]
        if len(set(labels)) == len(labels):
            break
    return labels


def _beyond_chance(bands: Sequence[Band]) -> str:
    tested = [band for band in bands if not math.isnan(band.adjusted_p_value)]
    beyond = sum(band.adjusted_p_value < 1 - (band.observed.level or 1) for band in tested)
    if not beyond:
        return "Every tested gap is within chance." if tested else ""
    return f"The gap is beyond chance in {beyond} of {len(tested)}."


def _chance(band: Band) -> str:
    if math.isnan(band.chance_low):
        return "-"
    return f"{count(band.chance_low)}-{count(band.chance_high)}"


def _bound(band: Band) -> str:
    return "≥" if band.lower_bound else ""


def _rate(value: float) -> str:
    return "-" if math.isnan(value) else percent(value)


def _ratio(value: float) -> str:
    if math.isnan(value):
        return "-"
    return f"{value:.2f}" if 0.1 <= value < 1 else number(value)


def _p(value: float) -> str:
    return "-" if math.isnan(value) else p_value(value).replace(" ", "")


def parts(summary: Summary, score: str, calibration: Calibration) -> Table:
    rows = [
        (name, number(loss.value), *map(number, astuple(split)))
        for name, loss, split in (
            ("Brier score", calibration.brier, calibration.decomposition),
            ("Log loss", calibration.log_loss, calibration.log_loss_decomposition),
        )
    ]
    note = (
        "Total = miscalibration - discrimination + uncertainty. Miscalibration is what the best "
        f"rising repair would save on these very {summary.terms.rows}, so chance alone makes it "
        "positive."
    )
    header = ("Loss", "Total", "Miscalibration", "Discrimination", "Uncertainty")
    return Table(
        f"Where the loss comes from: {score}", header, rows, note, detail=True, score=score
    )


def caveat(test: _Test) -> str:
    """Why a test's p-value is missing or unreliable. The report does not show the second one."""
    return (test.caveat if isinstance(test, HosmerLemeshow) else test.reason) or ""


def named_tests(calibration: Calibration) -> dict[str, _Test]:
    return {
        "Spiegelhalter": calibration.spiegelhalter,
        "Hosmer-Lemeshow": calibration.hosmer_lemeshow,
        "Jeffreys": calibration.jeffreys,
    }


def tests(summary: Summary, score: str, calibration: Calibration) -> Table:
    z, groups = calibration.spiegelhalter, calibration.hosmer_lemeshow
    statistics = (
        f"z = {number(z.z)}",
        f"chi-square = {number(groups.statistic)} on {groups.groups} df",
        "one-sided: are there too many events?",
    )
    found = named_tests(calibration).items()
    rows = [
        (name, "-" if math.isnan(test.p_value) else statistic, _p(test.p_value))
        for (name, test), statistic in zip(found, statistics, strict=True)
    ]
    notes = ["These test perfection, which a large sample always rejects and a small one rarely."]
    notes += [f"{name}: {caveat(test)}." for name, test in found if caveat(test)]
    if smoother := calibration.smooth.smoother:
        smooth, joint = calibration.smooth, with_interval(calibration.joint_intercept)
        notes.append(
            f"Half of the {summary.terms.rows} are within {percent(smooth.e50)} of the smooth "
            "curve (E50), and "
            f"nine in ten within {percent(smooth.e90)} (E90). Smoother: {smoother}. Fitted "
            f"together with the slope, the intercept is {joint}."
        )
    header = ("Test", "Statistic", "p")
    return Table(
        f"Classical tests: {score}",
        header,
        rows,
        " ".join(notes),
        text_columns=2,
        detail=True,
        score=score,
    )


def observed_rate(rate: Estimate) -> str:
    """Blank without rows. Where most were never verified, an upper limit would mean nothing."""
    if math.isnan(rate.value):
        return ""
    is_bound = not math.isnan(rate.low) and rate.reason
    return f"at least {percent(rate.value)}" if is_bound else with_interval(rate, percent)

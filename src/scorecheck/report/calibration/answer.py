"""The answer to "Can its probabilities be believed?", in five plain states."""

import math
from dataclasses import replace

from scorecheck.core.answer import Answer, NextStep, State
from scorecheck.core.wording import about, count, listing, percent, plural
from scorecheck.questions.calibration.shape import Calibration, MiscalibratedRange
from scorecheck.questions.shape import Summary
from scorecheck.report.calibration import gaps
from scorecheck.report.calibration.causes import diagnosis
from scorecheck.report.calibration.parts import Disagreement, disagreements
from scorecheck.report.horizons.words import censored
from scorecheck.report.recalibration.step import recalibrate

QUESTION = "Can its probabilities be believed?"
LEVELS = {1: [], 2: ["low", "high"], 3: ["low", "middle", "high"]}
_LOOSEST_BOUND = 10  # a factor; a larger one tells nothing


def answer(summary: Summary, score: str) -> Answer:
    found, calibration = _judged(summary, score), summary.scores[score].calibration
    reads_no_label = calibration is None or calibration.verdict_reason == "rule"
    return replace(found, score=score, qualified=found.qualified or reads_no_label)


def _answer(state: State, headline: str, detail: str, step: NextStep | None = None) -> Answer:
    return Answer("calibration", QUESTION, state, headline, detail, step)


def _judged(summary: Summary, score: str) -> Answer:
    calibration = summary.scores[score].calibration
    if calibration is None:
        return _answer(
            "cannot_tell",
            "Not judged: the score is not a probability.",
            "That does not affect its ranking or its thresholds.",
            recalibrate(summary, score, "If you need probabilities, fit them to the score."),
        )
    if calibration.verdict_reason == "rule":
        return _answer(
            "cannot_tell",
            "Not judged: the score is a rule, which is only ever 0 or 1.",
            "",
            NextStep("If a model lies behind it, give that model's probabilities."),
        )
    plain = calibration.plain_verdict
    if plain.state == "no":
        return _no(summary, score, calibration)
    if plain.doubt:
        return _possibly_off(summary, score, plain.doubt)
    apart = next(disagreements(summary, score), None)
    if apart and apart.is_beyond:
        return _off_in_part(apart)
    if plain.state == "cannot_tell":
        return _cannot_tell(summary, score, calibration)
    return _holds(summary, score, calibration, apart)


def leading_gap(calibration: Calibration) -> MiscalibratedRange:
    """The total where that is clearly beyond the tolerance, or else the largest gap."""
    total, ratio = gaps.in_total(calibration), calibration.observed_over_expected
    beyond = ratio.low > calibration.tolerance or ratio.high < 1 / calibration.tolerance
    if beyond and any(each.direction == total.direction for each in calibration.gaps):
        return total
    return max(calibration.gaps, key=lambda each: abs(each.events - each.expected))


def _no(summary: Summary, score: str, calibration: Calibration) -> Answer:
    gap = leading_gap(calibration)
    cause, remedy = diagnosis(summary, score, calibration, gap)
    both_ways = " Elsewhere it errs the other way." if len(calibration.gaps) > 1 else ""
    detail = f"{_counted(summary, gap)}{both_ways} {cause}"
    return _answer("no", f"No. {gaps.how_far(summary, score, gap)}", detail, remedy)


def _counted(summary: Summary, gap: MiscalibratedRange, *, ratio: bool = False) -> str:
    ratio = ratio and gaps.of_events(gap, summary.options.tolerance)
    said = gaps.evidence(summary, gap) if ratio else gaps.counts(gap)
    return f"That is {_estimated(summary)}{said}."


def _estimated(summary: Summary) -> str:
    """Where the events are not those that the report's first line counts."""
    return "an estimated " if censored(summary) or summary.data.population else ""


def _possibly_off(summary: Summary, score: str, gap: MiscalibratedRange) -> Answer:
    tolerance, why = summary.options.tolerance, "may be too small to matter"
    if gap.ratio.low > tolerance or gap.ratio.high < 1 / tolerance:
        why = "it is the clearest of many that were checked, and may be smaller than it looks"
    return _answer(
        "doubtful",
        f"Possibly off. {gaps.how_far(summary, score, gap)}",
        f"{_counted(summary, gap, ratio=True)} The gap is beyond chance, but {why}.",
        recalibrate(summary, score, "Test whether recalibrating helps."),
    )


def _off_in_part(apart: Disagreement) -> Answer:
    return _answer(
        "doubtful",
        f"Possibly off {apart.kind}, even if the average is right.",
        str(apart),
        NextStep("Judge that part alone, and recalibrate it separately if it is off."),
    )


def _holds(
    summary: Summary, score: str, calibration: Calibration, apart: Disagreement | None
) -> Answer:
    plain, total = calibration.plain_verdict, gaps.in_total(calibration)
    state: State = "roughly" if apart else plain.state
    is_looser = plain.state != "yes" and plain.within > calibration.tolerance
    factor = _up(plain.within) if is_looser else f"{calibration.tolerance:g}"
    levels = LEVELS[len(plain.levels)]
    tested = f"{listing(levels)} scores" if levels else f"all {summary.terms.rows} together"
    each = "each " if levels else ""
    claim = f"For {tested}, predicted and actual events are {each}within a factor of {factor}"
    if calibration.tolerate:
        way = "above" if calibration.tolerate == "too-high" else "below"
        claim = f"For {tested}, events are at most a factor of {factor} {way} those predicted"
    if state == "roughly" and not is_looser:  # or the claim would read as a yes
        but = f"the fit differs {apart.kind}" if apart else "narrower stretches may be further off"
        claim += f", but {but}"
    real = [e for e in calibration.departures if not _is_waived(calibration, e)]
    waived = [e for e in calibration.departures if _is_waived(calibration, e)]
    if apart:
        detail = str(apart)
    elif real or calibration.top_of_queue:
        detail = _watch(summary, score, calibration)
    elif waived:
        detail = f"{claim}."
    else:
        detail = f"{_nothing_found(calibration)} {_in_all(summary, calibration)}"
    if calibration.verified_share < 1:
        unverified = f"unverified {summary.terms.rows}"
        detail += f" That holds if the {unverified} have no more events than predicted."
    headline = f"{'Yes' if state == 'yes' else 'Roughly'}. {claim}."
    if waived:
        leaning = "Cautious" if calibration.tolerate == "too-high" else "Optimistic"
        gap = total if _is_waived(calibration, total) else waived[0]
        place = "" if gaps.is_whole(gap) else f" {gaps.where(summary, score, gap)}"
        seen = f"{count(gap.expected)} predicted and {count(gap.events)} seen"
        headline = f"{leaning}{place}: {seen}, which you allow."
    return replace(_answer(state, headline, detail), qualified=True)


def _nothing_found(calibration: Calibration) -> str:
    """A range in the picture may leave out 1, and yet not pass the search over many stretches."""
    total, levels = calibration.observed_over_expected, calibration.plain_verdict.levels
    if not total.low <= 1 <= total.high:
        return "The total is a little off, which may be chance."
    if all(each.low <= each.predicted <= each.high for each in levels):
        return "No error was found."
    return "No clear error was found."


def _is_waived(calibration: Calibration, gap: MiscalibratedRange) -> bool:
    return gap.direction.replace("_", "-") == calibration.tolerate


def _watch(summary: Summary, score: str, calibration: Calibration) -> str:
    """An error that is real but within the tolerance, or else a hint at the top of the queue."""
    for gap in calibration.departures:
        if not _is_waived(calibration, gap):
            place = gaps.among(summary, score, gap)
            return f"There is a small but real error {place}: {gaps.counts(gap)}."
    top = calibration.top_of_queue
    assert top is not None
    return f"Watch the very highest scores, with {gaps.counts(top)}, which may be chance."


def _up(factor: float) -> str:
    """Rounded up, so that the claim holds."""
    places = 1 if factor > 1.25 else 2
    return f"{math.ceil(factor * 10**places - 1e-9) / 10**places:g}"


def _in_all(summary: Summary, calibration: Calibration) -> str:
    qualifier = "at least " if calibration.verified_share < 1 else _estimated(summary)
    return f"In all, {qualifier}{gaps.counts(gaps.in_total(calibration))}."


def _cannot_tell(summary: Summary, score: str, calibration: Calibration) -> Answer:
    terms, detail = summary.terms, _in_all(summary, calibration)
    if calibration.verdict_reason == "unverified":
        share = percent(1 - calibration.verified_share)
        headline = f"Cannot tell, because {share} of the {terms.rows} were never verified."
        step = NextStep(f"Audit a random sample of the unverified {terms.rows}.")
        return replace(_answer("cannot_tell", headline, detail, step), qualified=True)
    if calibration.verdict_reason == "one_cluster":
        headline = "Cannot tell, because the low, middle or high scores all lie in one cluster."
        step = NextStep(f"Add {terms.rows} from more clusters of {summary.options.cluster}.")
        return _answer("cannot_tell", headline, detail, step)
    watched = [e for e in calibration.departures if not _is_waived(calibration, e)]
    if watched or calibration.top_of_queue:
        detail = _watch(summary, score, calibration)
    elif (within := calibration.plain_verdict.within) < _LOOSEST_BOUND:
        detail += f" No error is clear, but one of up to a factor of {_up(within)} could be hidden."
    else:
        detail += " No error is clear, but a large one could be hidden."
    few = "events" if 2 * calibration.expected <= gaps.in_total(calibration).rows else "non-events"
    few = f"independent {few}" if summary.data.clusters else few
    weighed = ", given the weights" if summary.options.weight else ""
    return _answer(
        "cannot_tell", f"Too few {few} to say{weighed}.", detail, _more(summary, calibration)
    )


def _more(summary: Summary, calibration: Calibration) -> NextStep:
    growth, data = calibration.plain_verdict.growth, summary.data
    if math.isnan(growth):
        return NextStep(f"Add {summary.terms.rows} whose probabilities lie between 0 and 1.")
    growth = max(growth, 1.5)
    units = f"clusters of {summary.options.cluster}" if data.clusters else summary.terms.rows
    needed = f"{about(growth)} times as many {units}"
    if calibration.observed or not data.population:
        per_event = data.events / calibration.observed if calibration.observed else 1
        events = float(f"{growth * calibration.expected * per_event:.2g}")
        needed += f", with about {plural(math.ceil(events), 'event')}"
    return NextStep(f"If the probabilities are right, showing that would take {needed}.")

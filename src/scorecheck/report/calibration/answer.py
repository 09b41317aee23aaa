"""The answer to "Can its probabilities be believed?": the verdict, and what was shown."""

import math
from collections.abc import Iterator

from scorecheck.core.estimate import interval
from scorecheck.core.wording import capital, count, number, percent, plural
from scorecheck.options.calibration import unwaived
from scorecheck.questions.calibration.shape import Calibration, MiscalibratedRange
from scorecheck.questions.shape import Summary
from scorecheck.report.calibration.findings import counts, described
from scorecheck.report.periods.findings import changed, when

_CHANGE_THAT_MATTERS = 1.1  # large data makes any change between periods significant
_MOST_NAMED = 3
_SEARCH = "once the search over many stretches is allowed for"


def answer(summary: Summary, score: str) -> str:
    calibration = summary.scores[score].calibration
    if calibration is None:
        return "not judged, because the score is not a probability."
    if calibration.verdict_reason == "rule":
        return "not judged, because the score is a rule: it is only ever 0 or 1."
    if calibration.verdict == "miscalibrated":
        sentences = [f"no, they are {' and '.join(map(described, calibration.gaps))}"]
    else:
        sentences = list(_short_of_no(calibration, list(_disagreements(summary, score))))
    sentences += [_shown(calibration), _in_all(calibration)]
    first, *others = filter(None, sentences)
    return ". ".join([first, *map(capital, others)]) + "."


def _short_of_no(calibration: Calibration, disagreements: list[str]) -> Iterator[str]:
    reason, tolerance = calibration.verdict_reason, f"{calibration.tolerance:g}"
    if calibration.verdict == "calibrated":
        within = f"within a factor of {tolerance}"
        if calibration.tolerate:
            within = f"not {_opposed(calibration)} by more than a factor of {tolerance}"
        yield f"only on average, where they are {within}" if disagreements else f"yes, {within}"
    elif reason == "unverified":
        unverified = percent(1 - calibration.verified_share)
        yield f"cannot tell, because {unverified} of the rows were never verified"
    elif reason == "one_cluster":
        yield "cannot tell, because the rows of some level of risk lie in one cluster"
    elif reason == "near_tolerance":
        yield "in doubt"
    elif disagreements:
        yield "at best on average"
    if disagreements:
        yield f"observed over expected is {', and '.join(disagreements)}"
        yield f"over all rows, {_departures(calibration)}"
    else:
        yield _departures(calibration)
    if reason == "near_tolerance":
        yield f"whether that passes a factor of {tolerance} is open, {_SEARCH}"


def _departures(calibration: Calibration) -> str:
    def told(gap: MiscalibratedRange) -> str:
        waived = gap.direction.replace("_", "-") == calibration.tolerate
        note = ", tolerated" if waived else ""
        return f"{described(gap)} ({counts(gap, calibration.tolerance)}{note})"

    found, top, said = calibration.departures, calibration.top_of_queue, []
    if found:
        said.append(f"beyond chance, they are {' and '.join(map(told, found))}")
    if top and not any(_holds(each, top) for each in found):
        said.append(f"at the top of the queue they look {told(top)}")
    if said:
        return "; ".join(said)
    if hints := " and ".join(_hints(calibration)):
        return f"no departure is clear {_SEARCH}, though {hints} would stand out alone"
    return "no departure was found"


def _holds(gap: MiscalibratedRange, top: MiscalibratedRange) -> bool:
    """Whether a departure already says what the top would: its direction, and about its size."""
    ratios = gap.ratio.value, top.ratio.value
    alike = not max(ratios) > _CHANGE_THAT_MATTERS * min(ratios)
    return gap.direction == top.direction and gap.high == 1 and alike


def _hints(calibration: Calibration) -> Iterator[str]:
    """What the tables mark as off, each on its own."""
    verified = calibration.verified_share == 1
    ratio, slope = calibration.observed_over_expected, calibration.slope
    if ratio.low > 1 or (verified and ratio.high < 1):
        yield "the total"
    if verified and (slope.low > 1 or slope.high < 1):
        yield "the slope"
    if any(band.adjusted_p_value < 1 - (band.observed.level or 1) for band in calibration.bands):
        yield "a band"


def _shown(calibration: Calibration) -> str:
    shown, tolerance = calibration.shown_within, calibration.tolerance
    scant = calibration.verdict_reason == "too_little_data"
    if math.isnan(shown.total):
        return "there is too little data to show that they are within any factor" if scant else ""
    claim = "within a factor of"
    if calibration.tolerate:
        claim = f"{_opposed(calibration)} by at most a factor of"
    said = f"they are shown to be {claim} {_factor(shown.total, tolerance)} in total"
    if math.isnan(shown.everywhere):
        said += ", with no bound that holds at every level of risk"
    else:
        said += f" and {_factor(shown.everywhere, tolerance)} at every level of risk"
    if calibration.verified_share < 1:
        said += ", if the unverified rows hold no more events than predicted"
    return said + (f"; a yes needs {tolerance:g} for both, which takes more data" if scant else "")


def _opposed(calibration: Calibration) -> str:
    return "too low" if calibration.tolerate == "too-high" else "too high"


def _factor(value: float, tolerance: float) -> str:
    """With enough digits to stay above 1, and on its own side of the tolerance."""
    for more in range(12):
        text = number(value, more)
        read = float(text.replace(",", ""))
        if (read <= tolerance, read > 1) == (value <= tolerance, value > 1):
            break
    return text


def _in_all(calibration: Calibration) -> str:
    ratio, verified = calibration.observed_over_expected, calibration.verified_share == 1
    events = f"{plural(calibration.observed, 'event')} against "
    events += f"{count(calibration.expected)} expected"
    if verified and not math.isnan(ratio.low):
        events += f" (ratio {number(ratio.value)}, {interval(ratio)})"
    return f"in all, {'' if verified else 'at least '}{events}"


def _disagreements(summary: Summary, score: str) -> Iterator[str]:
    """The groups and periods in which observed over expected is not what it is elsewhere."""

    def apart(*ratios: float) -> bool:
        counted = [unwaived(each, summary.options.tolerate) for each in ratios]
        return max(counted) > _CHANGE_THAT_MATTERS * min(counted)

    groups = [
        f"{number(each.value)} where {each.column} is {each.group} against "
        f"{number(each.others)} elsewhere"
        for each in summary.group_differences
        if (each.score, each.measure) == (score, "observed_over_expected")
    ]
    yield from groups[:_MOST_NAMED]
    if len(groups) > _MOST_NAMED:
        yield f"apart in {plural(len(groups) - _MOST_NAMED, 'more group')}"
    drift, split = summary.drift, summary.split
    change = drift.scores[score].observed_over_expected if drift else None
    if changed(change) and apart(change.inside, change.outside):
        inside, outside = number(change.inside), number(change.outside)
        yield f"{inside} {when(change)} against {outside} at other times"
    elif split:
        sides = split.scores[score]
        before, after = sides.before.observed_over_expected, sides.after.observed_over_expected
        disjoint = any(
            lower.high < upper.low for lower, upper in ((before, after), (after, before))
        )
        if disjoint and apart(before.value, after.value):
            since = f"{number(after.value)} from {split.date} on"
            yield f"{since} against {number(before.value)} before"

"""Whether ranking, calibration or the event rate changed between periods."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from scorecheck.core.error_rate import Share
from scorecheck.core.estimate import Estimate, undefined
from scorecheck.design import design_of
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import AUC, EVENT_RATE, OBSERVED_OVER_EXPECTED
from scorecheck.measures.measure import Subject
from scorecheck.measures.parts import Across, across
from scorecheck.questions.periods.changes import strongest_change
from scorecheck.questions.periods.contrasts import Series
from scorecheck.questions.periods.maturity import period_length
from scorecheck.questions.periods.shape import Change, NoChange
from scorecheck.reduce.partitions import period_numbers


async def ranking_drift(parts: Mapping[str, View], score: str) -> Change | NoChange:
    """In the AUC within periods, which a shift of all of a period's scores leaves alone."""
    periods = await across(parts, AUC, Subject(score))
    if len(periods.views) < 2:
        return _cannot_tell("fewer than 2 periods hold both events and non-events")
    found = await _search(periods, "AUC fell", "AUC rose", len(_first(parts).scores))
    mean = float(periods.shares @ periods.values)
    return replace(found, detectable=_detectable_fall(found.detectable, mean))


def _detectable_fall(at_present_variance: float, auc: float) -> float:
    """Allow for the fallen half being noisier: an AUC's variance goes roughly as A (1 - A)."""
    fall = at_present_variance
    for _ in range(10 if 0.5 < auc < 1 and fall > 0 else 0):
        fallen = max(auc - fall, 0.5)
        fall = at_present_variance * math.sqrt((1 + fallen * (1 - fallen) / (auc * (1 - auc))) / 2)
    return fall


async def calibration_drift(parts: Mapping[str, View], score: str) -> Change | NoChange | None:
    """In observed over expected events, or None if the score is not a probability."""
    view = _first(parts)
    if view.axis(score).not_probability:
        return None
    periods = await across(parts, OBSERVED_OVER_EXPECTED, Subject(score))
    return await _search(periods, "calibration moved", "calibration moved", len(view.scores))


async def event_rate_drift(parts: Mapping[str, View]) -> Change | NoChange:
    """It says nothing of a model, raises no finding, and has an error rate of its own."""
    periods = await across(parts, EVENT_RATE, Subject(_first(parts).scores[0]))
    return await _search(periods, "event rate moved", "event rate moved", 1)


def _first(parts: Mapping[str, View]) -> View:
    return next(iter(parts.values()))


async def _search(periods: Across, down: str, up: str, scores: int) -> Change | NoChange:
    if len(periods.views) < 2:
        return _cannot_tell("there are fewer than 2 periods to compare")
    view = _first(periods.views)  # the choice of a policy asks again
    asked = _search, periods.measure.key, periods.subject, view.options, *periods.views
    return await view.once(asked, lambda: _strongest(periods, down, up, scores))


async def _strongest(periods: Across, down: str, up: str, scores: int) -> Change | NoChange:
    names, view, shares = list(periods.views), _first(periods.views), periods.shares
    design, most = design_of(view), periods.measure.bounds[1]
    covary = periods.covariance if design.why_dependent else periods.variances
    covariance, events, all_totals = await gather(
        covary(float(shares @ periods.values)),
        design.events_among(list(periods.views.values())),
        gather_all(each.totals() for each in periods.views.values()),
    )
    starts = np.array([each.first_time for each in all_totals])
    times = period_numbers(starts, period_length(view.options) or "day")
    products = covariance * shares
    products *= shares[:, None] if design.why_dependent else shares
    series = Series(periods.values, shares, products, events or 1, times)
    fall, rise = (Share(view.level).of(each).part for each in (down, up))
    seed = view.options.seed
    change = strongest_change(series, view.level, seed, fall=fall, rise=rise, scores=scores)
    if change is None:
        return _cannot_tell("there is no variation to judge a change by")
    change = change.within(periods.measure.bounds)
    value = change.inside - change.outside
    low, high = max(change.low, -most), min(change.high, most)
    method = "influence, simultaneous over the changes searched"
    changed = change.p_value < 1 - view.level
    if math.isinf(change.detectable) and not changed:
        few = "clusters hold the events" if design.why_dependent else "events are here"
        return _cannot_tell(f"too few {few} to show any change")
    found = (
        Estimate(value, low, high, change.se, view.level, method),
        change.p_value,
        names[change.start],
        names[change.stop - 1],
        change.lasting,
        change.inside,
        change.outside,
        change.detectable if math.isfinite(change.detectable) else math.nan,
        change.steady,
    )
    if not changed:
        return NoChange("no_change_found", *found)
    return Change("fell" if value < 0 else "rose", *found)


def _cannot_tell(reason: str) -> NoChange:
    return NoChange("cannot_tell", undefined(reason))

"""``plan``: how many events a validation needs."""

import math
from dataclasses import dataclass

from scorecheck.core.growth import POWER
from scorecheck.core.result import Result
from scorecheck.errors import InputError, spell_option
from scorecheck.evaluation import Evaluation
from scorecheck.options.checks import check_range
from scorecheck.questions.ranking.sample_size import (
    Effect,
    TwoAreas,
    binormal_variance,
    events_for_precision,
)
from scorecheck.questions.zones.sample_size import audit_size


@dataclass(frozen=True)
class SampleSize(Result, shown=("goal", "events", "nonevents", "power")):
    """What one goal takes.

    Attributes
    ----------
    goal
        In words.
    events, nonevents
        The numbers needed, not rounded.
    power
        None for a goal of precision.
    """

    goal: str
    events: float
    nonevents: float
    power: float | None = None


def plan(
    pilot: Evaluation | None = None,
    *,
    auc: float | None = None,
    prevalence: float | None = None,
    correlation: float | None = None,
    width: float | None = None,
    gain: float | None = None,
    power: float | None = None,
    events: float | None = None,
    ratio_within: float | None = None,
    miss_rate_below: float | None = None,
    miss_rate: float | None = None,
    confidence_level: float = 0.95,
) -> dict[str, SampleSize]:
    """The events needed for each goal given, from assumptions or from a pilot evaluation.

    Parameters
    ----------
    pilot
        An evaluation that supplies the next three, with its own weights and clusters. Its first
        score is the baseline and its last the challenger.
    auc, prevalence
        The model's AUC and the event rate, as you expect them.
    correlation
        Between the two models' AUC estimates, for a gain (default 0.5).
    width
        A goal: an AUC interval this wide.
    gain
        A goal: detect this gain in AUC.
    power
        Default 0.8. Without ``gain`` it is for beating chance, or for the gain that a pilot of two
        scores shows.
    events
        In place of ``power``, to get the power that so many events have.
    ratio_within
        A goal: pin observed over expected to within this factor (Riley and others 2021).
    miss_rate_below
        A goal: audit enough rows to show, with the one-sided exact limit, that fewer than this
        share are events. It needs no assumptions if the audit is to find none. The result's
        ``events`` is the most hits that it may find, and ``events + nonevents`` the rows to audit.
    miss_rate
        The share that you expect, at which the audit succeeds with ``power``.
    confidence_level
        Of the intervals and tests.

    Returns
    -------
    dict
        A ``SampleSize`` under each goal: "width", "gain", "ratio_within" and "miss_rate_below".

    Examples
    --------
    >>> plan(miss_rate_below=0.01)["miss_rate_below"].nonevents
    299
    >>> round(plan(auc=0.8, prevalence=0.01, width=0.1)["width"].events)
    114
    """
    for name, value, low, high in (
        ("width", width, 0, 1),
        ("gain", gain, 0, 0.5),
        ("power", power, 0.499, 1),
        ("events", events, 0, math.inf),
        ("ratio_within", ratio_within, 1, math.inf),
        ("miss_rate_below", miss_rate_below, 1e-12, 1),
        ("confidence_level", confidence_level, 0.499, 1),
    ):
        check_range(name, value, low, high)
    if power is not None and events is not None:
        raise InputError(f"Give {spell_option('power')} or {spell_option('events')}, not both.")
    if correlation is not None and gain is None:
        raise InputError(f"{spell_option('correlation')} needs {spell_option('gain')}.")
    if pilot is not None and (auc, prevalence, correlation) != (None, None, None):
        raise InputError("A pilot supplies the AUC, prevalence and correlation; leave them out.")
    found = _audit_size(miss_rate_below, miss_rate, power, confidence_level)
    if found and all(each is None for each in (width, gain, events, ratio_within)):
        if pilot is None and (auc, prevalence) == (None, None) and (miss_rate or not power):
            return found
        if not power or (pilot, auc) == (None, None):
            raise InputError(
                f"{spell_option('miss_rate_below')} takes no pilot, AUC or prevalence, and takes "
                f"{spell_option('power')} only with the expected {spell_option('miss_rate')}."
            )
    basis = _Assumed(auc, prevalence, correlation) if pilot is None else _Piloted(pilot)

    def add(key: str, goal: str, needed: float, reached: float | None = None) -> None:
        found[key] = SampleSize(goal, needed, needed * basis.nonevents_per_event, reached)

    if width is not None:
        needed = events_for_precision(basis.auc_variance(), width / 2, confidence_level)
        add("width", f"an AUC interval {width:g} wide", needed)
    only_for_the_audit = miss_rate and (gain, events) == (None, None) and (width or ratio_within)
    if (gain, power, events) != (None, None, None) and not only_for_the_audit:
        goal, effect = basis.effect(gain)
        if events is None:
            add("gain", goal, effect.events(power or POWER, confidence_level), power or POWER)
        else:
            add("gain", goal, events, effect.power(events, confidence_level))
    if ratio_within is not None:
        half_width = math.log(ratio_within)
        needed = events_for_precision(basis.ratio_variance(), half_width, confidence_level)
        add("ratio_within", f"observed / expected within a factor of {ratio_within:g}", needed)
    if not found:
        goals = map(spell_option, ("width", "gain", "power", "ratio_within", "miss_rate_below"))
        raise InputError(f"Give at least one goal: {', '.join(goals)}.")
    return found


def _audit_size(
    bound: float | None, expected: float | None, power: float | None, level: float
) -> dict[str, SampleSize]:
    if bound is None:
        if expected is not None:
            raise InputError(
                f"{spell_option('miss_rate')} needs {spell_option('miss_rate_below')}."
            )
        return {}
    check_range("miss_rate", expected, 0, bound * 0.999, "[]")
    hits, rows, reached = audit_size(bound, expected or 0.0, power or POWER, level)
    goal = f"showing a miss rate below {bound * 100:g}%"
    return {"miss_rate_below": SampleSize(goal, hits, rows - hits, reached if expected else None)}


class _Assumed:
    def __init__(self, auc: float | None, prevalence: float | None, correlation: float | None):
        check_range("auc", auc, 0.5, 1, "[)")
        check_range("prevalence", prevalence, 0, 1)
        check_range("correlation", correlation, -1, 1)
        if prevalence is None:
            raise InputError(f"Give the event rate as {spell_option('prevalence')}, or a pilot.")
        self.given_auc, self.prevalence = auc, prevalence
        self.correlation = 0.5 if correlation is None else correlation
        self.nonevents_per_event = (1 - prevalence) / prevalence

    @property
    def auc(self) -> float:
        if self.given_auc is None:
            raise InputError(f"This goal needs the expected {spell_option('auc')}, or a pilot.")
        return self.given_auc

    def auc_variance(self, gain: float = 0.0) -> float:
        if self.auc + gain >= 1:
            raise InputError(f"An AUC of {self.auc:g} cannot gain {gain:g}.")
        return binormal_variance(self.auc + gain, self.nonevents_per_event)

    def ratio_variance(self) -> float:
        return 1 - self.prevalence

    def effect(self, gain: float | None) -> tuple[str, Effect]:
        if gain is None:
            return _over_chance(self.auc, self.auc_variance(), self.nonevents_per_event)
        old, new = self.auc_variance(), self.auc_variance(gain)
        variance = old + new - 2 * self.correlation * math.sqrt(old * new)
        both = TwoAreas((self.auc, self.auc + gain), (old, new), (self.nonevents_per_event, 1.0))
        return _gain(gain, 2 * old * (1 - self.correlation), variance, both)


class _Piloted:
    def __init__(self, pilot: Evaluation) -> None:
        if not isinstance(pilot, Evaluation):
            raise InputError("The pilot must be an evaluation, as evaluate() returns.")
        totals = pilot._answer(pilot._view.totals())
        self.pilot, self.scores, self.events = pilot, pilot._view.scores, totals.events.rows
        self.nonevents_per_event = totals.nonevents.rows / max(self.events, 1)
        self.sizes = (
            totals.nonevents.effective_rows / max(self.events, 1),
            totals.events.effective_rows / max(self.events, 1),
        )

    def _per_event(self, se: float, reason: str | None) -> float:
        if not se > 0:
            raise InputError(f"The pilot cannot size this goal: {reason or 'it has no variation'}.")
        return se**2 * self.events

    def auc_variance(self) -> float:
        auc = self.pilot.auc(self.scores[-1])
        return self._per_event(auc.se, auc.reason)

    def ratio_variance(self) -> float:
        ratio = self.pilot.observed_over_expected(self.scores[-1])
        return self._per_event(ratio.se / (ratio.value or math.nan), ratio.reason)

    def effect(self, gain: float | None) -> tuple[str, Effect]:
        if len(self.scores) == 1:
            if gain is not None:
                raise InputError("To size a gain, the pilot needs both models' scores.")
            auc = self.pilot.auc().value
            return _over_chance(auc, self.auc_variance(), self.nonevents_per_event)
        found = self.pilot.compare(self.scores[-1], self.scores[0])
        variance = self._per_event(found.difference.se, found.reason)
        if gain is not None:
            # The test uses the variance that it measures.
            return _gain(gain, variance, variance, self._two_areas())
        # As in pROC: without a gain, both models would vary as the baseline does.
        old = self.pilot.auc(self.scores[0]).se ** 2 * self.events
        null_variance = variance + old - self.auc_variance()
        null_variance = null_variance if null_variance > 0 else variance
        return _gain(found.difference.value, null_variance, variance, self._two_areas())

    def _two_areas(self) -> TwoAreas | None:
        """None where the pilot's comparison is a normal test, or one score has no variation."""
        lower, higher = sorted(
            (self.pilot.auc(self.scores[at]) for at in (0, -1)), key=lambda each: each.value
        )
        if self.pilot._view.options.method != "pseudo-event" or not lower.se * higher.se > 0:
            return None
        variances = lower.se**2 * self.events, higher.se**2 * self.events
        return TwoAreas((lower.value, higher.value), variances, self.sizes)


def _over_chance(auc: float, variance: float, nonevents_per_event: float) -> tuple[str, Effect]:
    if auc <= 0.5:
        raise InputError(f"An AUC of {auc:g} does not beat chance, however many events there are.")
    effect = Effect(auc - 0.5, binormal_variance(0.5, nonevents_per_event), variance)
    return f"showing that an AUC of {auc:.3g} beats chance", effect


def _gain(
    size: float, null_variance: float, variance: float, between: TwoAreas | None
) -> tuple[str, Effect]:
    if size == 0:
        raise InputError(f"The pilot's AUCs are equal; give the {spell_option('gain')} to detect.")
    goal = f"detecting an AUC {'gain' if size > 0 else 'loss'} of {abs(size):.3g}"
    return goal, Effect(abs(size), null_variance, variance, between)

"""Whether a threshold, limit or budget that was set on earlier rows held on later ones."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from scorecheck.core.error_rate import Share
from scorecheck.core.estimate import Estimate
from scorecheck.design.intervals import critical_value, two_sided_p
from scorecheck.options import Options

Held: TypeAlias = Literal["held", "failed", "cannot_tell"]

# For each measure: the sign of a loss, the loss that matters, and the loss that must be ruled out
# before it has held. Both are shares of the earlier value. Half of the second applies to a limit.
_LOSSES = {
    "recall": (-1, 0.05, 0.2),
    "precision": (-1, 0.05, 0.2),
    "false_positive_rate": (1, 0.25, 0.5),
    "alert_rate": (1, 0.25, 0.5),
    "cost_per_row": (1, 0.1, 0.25),
}


@dataclass(frozen=True)
class Check:
    """One measure under one rule: against its ``limit``, or else against the earlier rows.

    ``difference`` is after minus before, and ``worsened`` says that it is a loss beyond chance.
    ``p_value`` is that of the loss, and of the missed limit too, allowing for all the checks.
    """

    rule: str
    threshold: float | None
    measure: str
    limit: float | None
    before: Estimate
    after: Estimate
    difference: Estimate
    worsened: bool
    verdict: Held
    p_value: float


def demands(options: Options, rule: str, earlier_rows: float) -> dict[str, float | None]:
    """The measures by which a rule is judged, each with its limit if it has one."""
    limits: dict[str, float | None] = {}
    if rule not in ("given", "top"):
        alerts = options.alerts_at_most
        asked = {
            "recall": max(options.recall_at_least or 0, options.guarantee_recall or 0) or None,
            "precision": max(options.precision_at_least or 0, options.guarantee_precision or 0)
            or None,
            "false_positive_rate": options.fpr_at_most,
            "alert_rate": None if alerts is None else min(alerts / earlier_rows, 1.0),
        }
        limits = {name: limit for name, limit in asked.items() if limit is not None}
    found = {"recall": None} | limits
    if options.has_costs:
        return found | {"cost_per_row": None}
    workload_is_bounded = rule == "top" or len(found) > 1
    return found if workload_is_bounded else found | {"false_positive_rate": None}


def check(
    rule: str,
    threshold: float | None,
    measure: str,
    limit: float | None,
    found: tuple[Estimate, Estimate, Estimate],
    share: Share,
    *,
    unverified: bool,
) -> Check:
    """From the measure before, after, and their difference. ``unverified`` rows could hide a
    failure."""
    before, after, difference = found
    sign, matters, ruled_out = _LOSSES[measure]
    p_value = p_beyond(difference, 0.0, sign)
    worsened = share.rejects(p_value)
    if limit is None:
        slight = sign * difference.value <= matters * before.value
        failed = worsened and not slight
        held = slight and _worst(difference, sign) <= ruled_out * before.value
    else:
        missed = p_beyond(after, limit, sign)
        failed, p_value = share.rejects(missed), max(p_value, missed)
        met = sign * (after.value - limit) <= 1e-12
        held = met and _worst(after, sign) - sign * limit <= ruled_out / 2 * limit
    verdict: Held = "failed" if failed else "held" if held and not unverified else "cannot_tell"
    return Check(
        rule, threshold, measure, limit, *found, worsened, verdict, share.adjusted(p_value)
    )


def _worst(found: Estimate, sign: int) -> float:
    return found.high if sign > 0 else -found.low


def p_beyond(found: Estimate, mark: float, sign: int) -> float:
    """The two-sided p-value at which the interval, widened or narrowed, would reach the mark.
    It is 1 unless the value lies past the mark on the side of ``sign``."""
    excess = sign * (found.value - mark) - 1e-12 * abs(mark)
    half_width = math.fabs(found.value - (found.low if sign > 0 else found.high))
    if found.level is None or not excess > 0 or math.isnan(half_width):
        return 1.0
    return two_sided_p(critical_value(found.level) * excess / half_width) if half_width else 0.0


def overall(checks: Iterable[Check]) -> Held:
    verdicts = {each.verdict for each in checks}
    return "failed" if "failed" in verdicts else "held" if verdicts == {"held"} else "cannot_tell"

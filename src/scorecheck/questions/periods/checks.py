"""Whether a threshold, limit or budget that was set on earlier rows held on later ones."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from scorecheck.core.error_rate import Share
from scorecheck.core.estimate import Estimate
from scorecheck.core.growth import Growth, growth_until
from scorecheck.design.inversion import p_beyond
from scorecheck.engine.view import View
from scorecheck.options import Options
from scorecheck.questions.periods.shape import Check, Held, Thresholds
from scorecheck.questions.policies.followed import Followed
from scorecheck.questions.thresholds.shape import Choice, is_shown

# A measure under a rule: before, after, and their difference.
Compared: TypeAlias = tuple[Estimate, Estimate, Estimate]

# For each measure: the sign of a loss, the loss that matters, and the loss that must be ruled out
# before it has held. Both are shares of the earlier value. Half of the second applies to a limit.
_LOSSES = {
    "recall": (-1, 0.05, 0.2),
    "precision": (-1, 0.05, 0.2),
    "false_positive_rate": (1, 0.25, 0.5),
    "alert_rate": (1, 0.25, 0.5),
    "cost_per_row": (1, 0.1, 0.25),
}


def demands(
    options: Options, rules: Sequence[Followed], earlier_rows: float
) -> dict[tuple[Followed, str], float | None]:
    """Each rule with the measures by which it is judged, and their limits where they have any."""
    return {
        (rule, key): limit
        for rule in rules
        for key, limit in _demands(options, rule, earlier_rows).items()
    }


def _demands(options: Options, rule: Followed, earlier_rows: float) -> dict[str, float | None]:
    limits: dict[str, float | None] = {}
    if rule.in_force or rule.rule not in ("given", "top"):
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
    workload_is_bounded = rule.policy.kind == "budget" or len(found) > 1
    return found if workload_is_bounded else found | {"false_positive_rate": None}


def why_unmet(choice: Choice, rules: Sequence[Followed]) -> str | None:
    """Why no threshold meets the demands. Another rule must not then stand in for it."""
    return choice.reason if choice.rule != "youden" or not rules else None


def check_rules(
    view: View,
    rules: Sequence[Followed],
    reason: str | None,
    earlier_rows: float,
    found: Mapping[tuple[Followed, str], Compared],
    *,
    unverified: bool,
) -> Thresholds:
    """``found`` holds all the ``demands``. ``unverified`` rows could hide a failure. The verdict
    is of the rules that the report speaks of, if there are any."""
    limits = demands(view.options, rules, earlier_rows)
    shown = {each: is_shown(view.options, each[0].rule) for each in limits}
    tests, share = Counter(shown.values()), Share(view.level).among(len(view.scores))
    checks = {
        each: _check(*each, limit, found[each], share.among(tests[shown[each]]), unverified)
        for each, limit in limits.items()
    }
    verdicts = {check.verdict for each, check in checks.items() if shown[each] or not tests[True]}
    held: Held = "held" if verdicts == {"held"} and not reason else "cannot_tell"
    return Thresholds("failed" if "failed" in verdicts else held, reason, list(checks.values()))


def _check(
    rule: Followed,
    measure: str,
    limit: float | None,
    found: Compared,
    share: Share,
    unverified: bool,
) -> Check:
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
    check = Check(*rule.name, measure, limit, *found, worsened, verdict, share.adjusted(p_value))
    mark = before.value if limit is None else limit
    check = replace(check, loss=sign * (after.value - mark) / mark if mark else math.nan)
    return replace(check, growth=_growth_to_settle(check, share.level))


def _worst(found: Estimate, sign: int) -> float:
    return found.high if sign > 0 else -found.low


def _growth_to_settle(check: Check, level: float) -> Growth:
    """For the verdict to which the estimates point."""
    sign, matters, ruled_out = _LOSSES[check.measure]
    loss, after = check.loss, check.after
    if check.limit is None:
        holds, mark, found = loss <= matters, check.before.value, check.difference
    else:
        holds, mark, found, ruled_out = loss <= 0, check.limit, after, ruled_out / 2
    side = sign if holds else -sign
    doubt = _worst(found, side) - side * found.value
    room = mark * (ruled_out - loss if holds else loss)
    before = check.before.se if check.limit is None else 0.0
    return growth_until(doubt, room, level, before, after.se)

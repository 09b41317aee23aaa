"""An earlier sample, from the JSON that any release saved of it."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from scorecheck.core.estimate import Estimate, rescaled, undefined
from scorecheck.design.inversion import at_any_level
from scorecheck.engine.view import View
from scorecheck.errors import InputError, spell_option
from scorecheck.questions.budgets.scaling import SAME_SHARE, BudgetRows
from scorecheck.questions.earlier.comparable import bearing_options, differing, unlike
from scorecheck.questions.earlier.sample import (
    OF_RANKING,
    Asked,
    Earlier,
    Figure,
    Scored,
    everything_asked,
    sum_of_weights,
)
from scorecheck.questions.earlier.shape import Unlike
from scorecheck.questions.earlier.shares import Shares
from scorecheck.questions.periods.checks import why_unmet
from scorecheck.questions.policies.followed import Followed, is_advised, policies_of
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.thresholds.choice import choose_rule
from scorecheck.questions.thresholds.shape import Choice, Rule

Saved = Mapping[str, Any]

_SLIGHT_TIE = 0.01  # of the budget


@contextmanager
def refusing_damage(
    source: str, what: str = "is not a report as --json saves it"
) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else "a value has the wrong form"
        raise InputError(f"{spell_option('previous')}: {source} {what}: {fault}.") from error


def from_saved(
    source: str, saved: Saved, view: View, rows: BudgetRows, given: Policy | None
) -> Earlier:
    """``rows`` is ``rows_per_budget`` of the view, with which it will be compared, and ``given``
    is the policy in force unless that is advised."""
    names, data = _names(source, list(saved["scores"]), view.scores), dict(saved["data"])
    data |= {key: int(data[key]) for key in ("rows", "events")}
    data |= {key: float(data[key]) for key in ("event_rate", "unverified_share")}
    if not (sum_of_weights(data) > 0 and data["fingerprint"]):
        raise ValueError("no rows")
    differences = list(unlike(bearing_options(saved), data, view, names))
    scores = {}
    for score in view.scores:
        own = [each for each in differences if score in each.scores]
        if score in names:
            scores[score] = _score(
                saved["scores"][names[score]], data, own, view, score, rows, given
            )
        else:
            scores[score] = _absent(view, score, f"it has no score named {score!r}", given)
    differences += [differing("score", b, a, (), [a]) for a, b in names.items() if a != b]
    today = {name: score for score, name in names.items()}
    findings = [
        (str(each["code"]), today.get(each["score"]))
        for each in saved["findings"]
        if each["score"] in (None, *today)
    ]
    return Earlier(source, data, scores, differences, findings=findings)


def _names(source: str, before: list[str], now: list[str]) -> dict[str, str]:
    """Each score's name in the saved result. An only score may have been renamed."""
    if len(before) == len(now) == 1:
        return {now[0]: before[0]}
    if not set(before) & set(now):
        raise InputError(
            f"{spell_option('previous')}: {source} judged {', '.join(map(repr, before))}, and none "
            "of these scores. Scores are matched by name."
        )
    return {each: each for each in now if each in before}


def _absent(view: View, score: str, reason: str, given: Policy | None) -> Scored:
    choice = Choice(choose_rule(view.options), reason=reason)
    rules = policies_of(view, score, choice, given)
    asked = everything_asked(view.options, rules, probability=True)
    figures = dict.fromkeys(asked, Figure(undefined(reason)))
    return Scored(rules, why_unmet(choice, rules), figures, reason)


def _score(
    saved: Saved,
    data: Saved,
    differences: list[Unlike],
    view: View,
    score: str,
    rows: BudgetRows,
    policy: Policy | None,
) -> Scored:
    barred = {key: each.reason for each in differences[::-1] for key in each.figures}
    if not is_same_share(rows_in_budget(saved, data), rows):
        barred.setdefault("budget", "the budget was another share of its data")
    choice = _choice(saved, choose_rule(view.options), barred.get("recall") or barred.get("choice"))
    unmet = None
    if is_advised(view) and not choice.reason:
        policy, unmet = _advised(saved, score, choice)
    rules = policies_of(view, score, choice, policy, earlier=True)
    figures = {
        each: Figure(at_any_level(_figure(saved, each, barred.get("budget")))(view.level))
        for each in everything_asked(view.options, rules, probability=True)
    }
    df = int(data["clusters"]["count"]) - 1 if data["clusters"] else math.inf
    shares: Shares | str = "it was saved by an earlier release, without its scores' bands"
    if "score_bands" in saved:
        graded = view.dataset.layout.grade_columns and saved["score_bands"].get("by_grade")
        shares = Shares.load(graded or saved["score_bands"], df)
    return Scored(
        rules, unmet or why_unmet(choice, rules), figures, barred.get("psi", shares), barred
    )


def rows_in_budget(saved: Saved, data: Saved) -> float:
    return sum_of_weights(data) / float(saved["budget"]["periods"] if saved["budget"] else 1)


def is_same_share(before: float, now: BudgetRows) -> bool:
    return abs(before / now.mean - 1) <= SAME_SHARE


def _advised(saved: Saved, score: str, choice: Choice) -> tuple[Policy | None, str | None]:
    """What a result had in force for this score, or why that cannot be applied again."""
    if "in_force" not in saved:  # that release advised each score's best threshold
        return Policy("threshold", score, choice.threshold), None
    if not (at := saved["in_force"]) or at["rule"] != "in_force":
        return None, None
    if at["threshold"] is None:
        return None, (
            "its policy was no single threshold, and a result does not hold all of it. Save a "
            "policy with --save-policy, and follow it with --policy"
        )
    return Policy("threshold", score, threshold_of(at)), None


def _choice(saved: Saved, rule: Rule, barred: str | None) -> Choice:
    for each in () if barred else saved["thresholds"]:
        if each["rule"] == rule:
            return Choice(rule, threshold_of(each))
    return Choice(rule, reason=barred or str(saved["choice"]["reason"]))


def threshold_of(at: Saved) -> float | None:
    return at["threshold"] if isinstance(at["threshold"], int | None) else float(at["threshold"])


def _figure(saved: Saved, asked: Asked, other_budget: str | None) -> Estimate:
    key, rule = asked
    if rule is None:
        return of_score(saved, key)
    if rule.policy.kind == "budget" and other_budget:
        return undefined(other_budget)
    entries = [*saved["thresholds"], *filter(None, [saved.get("in_force")])]
    at = next((each for each in entries if _is_under(each, rule)), None)
    if at is None:
        return undefined(
            "it has no figures at this threshold"
            if rule.policy.kind == "threshold"
            else "it has no figures under this policy"
        )
    return under_policy(saved, at, key)


def of_score(saved: Saved, key: str) -> Estimate:
    part = saved["ranking" if key in OF_RANKING else "calibration"]
    return _estimate(part, key) if part else undefined("its score was not a probability")


def under_policy(saved: Saved, at: Saved, key: str) -> Estimate:
    """``at`` is one of the score's confusion matrices."""
    if at["rule"] == "top":  # which counts a tie in proportion, where the entry leaves it out
        if key in saved["budget"]:
            return _estimate(saved["budget"], key)
        if at["tp"] + at["fp"] < (1 - _SLIGHT_TIE) * saved["budget"]["alerts"]:
            return undefined("its budget ended in a tie, which this figure left out")
    if key == "cost_per_row":  # over the rows that were not removed from the queue
        return rescaled(_estimate(at, "cost"), 1 / sum(at[e] for e in ("tp", "fp", "fn", "tn")))
    return _estimate(at, key)


def _is_under(at: Saved, rule: Followed) -> bool:
    if "top" in (at["rule"], rule.rule):
        return bool(at["rule"] == rule.rule)
    if rule.policy.kind != "threshold":
        return bool(at.get("digest") == rule.digest)
    return threshold_of(at) == rule.threshold


def _estimate(part: Saved, key: str) -> Estimate:
    if not (found := part.get(key)):
        return undefined(f"it was saved without its {key.replace('_', ' ')}")
    value, low, high, se = (
        math.nan if found[each] is None else float(found[each])
        for each in ("value", "low", "high", "se")
    )
    level, method, reason = (found[each] for each in ("level", "method", "reason"))
    return Estimate(value, low, high, se, level and float(level), method, reason)

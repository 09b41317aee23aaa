"""A policy as a SQL condition, which flags the rows that ``flagging.py`` flags."""

import math
import re
from itertools import pairwise

import numpy as np

from scorecheck.core.values import label_of
from scorecheck.errors import InputError
from scorecheck.options.checks import quoted
from scorecheck.questions.policies.expected_loss import least_gain
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.recalibration.maps import BrokenLine, Curve
from scorecheck.reduce.partitions import uncrossed
from scorecheck.reduce.ranges import range_names

# DuckDB reads a longer number as a decimal, and may then round it to a neighboring float.
_LONGEST_PLAIN = 15


def condition(policy: Policy) -> str:
    """Today's rules are taken as they stand, so they must be standard SQL."""
    if policy.kind == "budget":
        raise InputError(
            "A budget has no SQL condition, since whether a row is flagged depends on the other "
            "rows. Use flag() or scorecheck apply, or choose a threshold with alerts_at_most=."
        )
    if policy.kind in ("nobody", "everybody"):
        return "TRUE" if policy.kind == "everybody" else "FALSE"
    if policy.kind == "expected_loss":
        return _expected_loss(policy)
    if policy.kind == "by_group":
        cases = (f"WHEN {test} THEN {_reaches(policy, each)}" for test, each in _groups(policy))
        return f"CASE {' '.join(cases)} END"
    if policy.kind == "threshold":
        return _reaches(policy, policy.threshold)
    rules = f"COALESCE({' OR '.join(f'({each})' for each in policy.current)}, FALSE)"
    if policy.threshold is None:
        return rules
    return f"({rules} OR {_reaches(policy, policy.threshold)})"


def _number(number: float) -> str:
    if isinstance(number, int):
        return str(number)
    if math.isinf(number):
        return f"CAST('{number}' AS DOUBLE PRECISION)"
    text = repr(float(number)).removesuffix(".0")
    return text if "e" in text or len(text) <= _LONGEST_PLAIN else f"{text}e0"


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _tests(column: str, names: list[str]) -> list[str]:
    """Whether the column holds each of these values, in the type that they all look like."""
    if all(each in ("true", "false") for each in names):
        return [f"{quoted(column)} = {each.upper()}" for each in names]
    if all(not isinstance(e := label_of(each), str) and str(e) == each for each in names):
        return [f"{quoted(column)} = {each}" for each in names]
    are_days = all(re.fullmatch(r"\d{4}-\d\d-\d\d( [\d:.]+)?", each) for each in names)
    held = quoted(column) if are_days else f"TRIM({quoted(column)})"
    return [f"{held} = {_text(each)}" for each in names]


def _groups(policy: Policy) -> list[tuple[str, float | None]]:
    names, thresholds = zip(*policy.thresholds, strict=True)
    values = zip(*map(uncrossed, names), strict=True) if policy.groups[1:] else [names]
    tests = [
        list(map(_ranges(column, edges).__getitem__, own)) if edges else _tests(column, list(own))
        for (column, edges), own in zip(policy.groups, values, strict=True)
    ]
    return list(zip(map(" AND ".join, zip(*tests, strict=True)), thresholds, strict=True))


def _ranges(column: str, edges: tuple[float, ...]) -> dict[str, str]:
    """The test for each range, by its name."""
    above = [[], *([f"{quoted(column)} >= {_number(each)}"] for each in edges)]
    below = [*([f"{quoted(column)} < {_number(each)}"] for each in edges), []]
    tests = (" AND ".join(low + high) for low, high in zip(above, below, strict=True))
    return dict(zip(range_names(edges), tests, strict=True))


def score_of(policy: Policy) -> str:
    assert policy.score is not None
    if not policy.grade_order:
        return quoted(policy.score)
    tests = enumerate(_tests(policy.score, list(policy.grade_order)), 1)
    return f"CASE {' '.join(f'WHEN {test} THEN {place}' for place, test in tests)} END"


def _reaches(policy: Policy, threshold: float | None) -> str:
    return "FALSE" if threshold is None else f"{score_of(policy)} {reaching(policy, threshold)}"


def reaching(policy: Policy, threshold: float) -> str:
    """What follows the score in a condition, such as ">= 0.4"."""
    sign, looser = ("<=", max) if policy.lower_is_positive else (">=", min)
    if threshold == looser(-math.inf, math.inf):
        return "IS NOT NULL"
    written = _number(threshold)
    if policy.float32:
        # A score that prints as the threshold is flagged, even by a database that first widens it.
        with np.errstate(over="ignore"):
            written = _number(looser(threshold, float(np.float32(threshold))))
        if not re.fullmatch(r"-?[\d.]{1,8}|.*e.*|CAST.*", written):
            written += "e0"
    return f"{sign} {written}"


def _wide(number: str) -> str:
    return f"CAST({number} AS DOUBLE PRECISION)"


def _sum(*terms: tuple[float, str]) -> str:
    """Of coefficients times expressions, of which an empty one stands for 1."""
    text = ""
    for coefficient, factor in (each for each in terms if each[0]):
        size = _number(abs(coefficient))
        product = factor if factor and size == "1" else f"{size} * {factor}" if factor else size
        sign = "-" if coefficient < 0 else "+"
        text += f" {sign} {product}" if text else sign.strip("+") + product
    return text or "0"


def _expected_loss(policy: Policy) -> str:
    costs, risk = policy.costs, policy.risk
    assert costs is not None and risk is not None and policy.value is not None
    if isinstance(risk, float):
        chance = _number(risk)
    else:
        score = _wide(score_of(policy))
        chance = _curve(risk, score) if isinstance(risk, Curve) else _line(risk, score)
    amount = _wide(quoted(policy.value))
    at_stake = _sum((costs.miss + costs.false_alarm, ""), (costs.value_lost, amount))
    cost = _number(costs.alert + costs.false_alarm)
    return f"{chance} * ({at_stake}) - {cost} >= {_number(least_gain(costs))}"


def _curve(curve: Curve, score: str) -> str:
    top = curve.reading.top
    if top is None:
        slope = -curve.a if curve.reading.lower_is_positive else curve.a
        return f"1 / (1 + EXP({_sum((-curve.intercept, ''), (-slope, score))}))"
    if (curve.intercept, curve.a, curve.b) == (0, 1, 1):
        return score if top == 1 else f"{score} / {top}"
    against = _sum((-curve.intercept, ""), (-curve.a, f"LN({score} / ({top} - {score}))"))
    return (
        f"CASE WHEN {score} = 0 THEN 0 WHEN {score} = {top} THEN 1 "
        f"ELSE 1 / (1 + EXP({against})) END"
    )


def _line(line: BrokenLine, score: str) -> str:
    points = list(zip(line.scores, line.probabilities, strict=True))
    cases = [f"WHEN {score} <= {_number(points[0][0])} THEN {_number(points[0][1])}"]
    for (start, low), (end, high) in pairwise(points):
        along = f"({_sum((1, score), (-start, ''))}) / ({_sum((end, ''), (-start, ''))})"
        rise = f"({_sum((high, ''), (-low, ''))})"
        cases.append(f"WHEN {score} < {_number(end)} THEN {_number(low)} + {rise} * {along}")
    return f"CASE {' '.join(cases)} WHEN {score} IS NOT NULL THEN {_number(points[-1][1])} END"

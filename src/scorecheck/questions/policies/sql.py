"""A policy as a SQL condition, which flags the rows that ``flagging.py`` flags."""

from itertools import pairwise

from scorecheck.core.sql import as_score, equal_to, literal, quoted, reaching
from scorecheck.errors import InputError
from scorecheck.questions.policies.expected_loss import least_gain
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.recalibration.maps import BrokenLine, Curve
from scorecheck.reduce.partitions import uncrossed
from scorecheck.reduce.ranges import range_names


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


def _groups(policy: Policy) -> list[tuple[str, float | None]]:
    names, thresholds = zip(*policy.thresholds, strict=True)
    values = zip(*map(uncrossed, names), strict=True) if policy.groups[1:] else [names]
    tests = [
        list(map(_ranges(column, edges).__getitem__, own)) if edges else equal_to(column, list(own))
        for (column, edges), own in zip(policy.groups, values, strict=True)
    ]
    return list(zip(map(" AND ".join, zip(*tests, strict=True)), thresholds, strict=True))


def _ranges(column: str, edges: tuple[float, ...]) -> dict[str, str]:
    """The test for each range, by its name."""
    above = [[], *([f"{quoted(column)} >= {literal(each)}"] for each in edges)]
    below = [*([f"{quoted(column)} < {literal(each)}"] for each in edges), []]
    tests = (" AND ".join(low + high) for low, high in zip(above, below, strict=True))
    return dict(zip(range_names(edges), tests, strict=True))


def _score(policy: Policy) -> str:
    assert policy.score is not None
    return as_score(policy.score, policy.grade_order)


def _reaches(policy: Policy, threshold: float | None) -> str:
    if threshold is None:
        return "FALSE"
    test = reaching(threshold, downward=policy.lower_is_positive, float32=policy.float32)
    return f"{_score(policy)} {test}"


def _wide(number: str) -> str:
    return f"CAST({number} AS DOUBLE PRECISION)"


def _sum(*terms: tuple[float, str]) -> str:
    """Of coefficients times expressions, of which an empty one stands for 1."""
    text = ""
    for coefficient, factor in (each for each in terms if each[0]):
        size = literal(abs(coefficient))
        product = factor if factor and size == "1" else f"{size} * {factor}" if factor else size
        sign = "-" if coefficient < 0 else "+"
        text += f" {sign} {product}" if text else sign.strip("+") + product
    return text or "0"


def _expected_loss(policy: Policy) -> str:
    costs, risk = policy.costs, policy.risk
    assert costs is not None and risk is not None and policy.value is not None
    if isinstance(risk, float):
        chance = literal(risk)
    else:
        score = _wide(_score(policy))
        chance = _curve(risk, score) if isinstance(risk, Curve) else _line(risk, score)
    amount = _wide(quoted(policy.value))
    at_stake = _sum((costs.miss + costs.false_alarm, ""), (costs.value_lost, amount))
    cost = literal(costs.alert + costs.false_alarm)
    return f"{chance} * ({at_stake}) - {cost} >= {literal(least_gain(costs))}"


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
    cases = [f"WHEN {score} <= {literal(points[0][0])} THEN {literal(points[0][1])}"]
    for (start, low), (end, high) in pairwise(points):
        along = f"({_sum((1, score), (-start, ''))}) / ({_sum((end, ''), (-start, ''))})"
        rise = f"({_sum((high, ''), (-low, ''))})"
        cases.append(f"WHEN {score} < {literal(end)} THEN {literal(low)} + {rise} * {along}")
    return f"CASE {' '.join(cases)} WHEN {score} IS NOT NULL THEN {literal(points[-1][1])} END"

"""A policy chosen on too little evidence is priced, but no advice or finding rests on it."""

from scorecheck.questions.policies.shape import PricedPolicy
from scorecheck.questions.shape import Summary
from scorecheck.report.data.words import too_little_evidence


def is_withheld(summary: Summary) -> bool:
    return bool(summary.policy and is_chosen(summary.policy) and is_scant(summary))


def is_chosen(policy: PricedPolicy) -> bool:
    return not policy.given or (policy.kind == "current" and policy.advised)


def is_scant(summary: Summary) -> bool:
    return too_little_evidence(summary.data) and "few-events" not in summary.options.ignore


def recalibrates(summary: Summary, score: str) -> bool:
    """Whether the policy in force rests on this score's recalibrated probabilities."""
    policy = None if is_withheld(summary) else summary.policy
    return bool(policy and policy.score == score and policy.recalibrated)

"""The summary's ``rules`` and ``dispute``."""

from dataclasses import dataclass

from scorecheck.core.estimate import Estimate
from scorecheck.core.result import Result
from scorecheck.measures.shape import Verdict
from scorecheck.questions.policies.shape import Unverified
from scorecheck.questions.verification.shape import WorklistPlan


@dataclass(frozen=True)
class RuleWorth(Result):
    """One of today's rules, or the policy in force on a ``score``. It raises ``alerts`` by itself.
    What is added, and the ``saving`` from that, is beyond all the others."""

    rule: str | None
    score: str | None
    alerts: float
    caught: float
    added_alerts: float
    added_events: Estimate
    added_value: Estimate | None
    saving: Estimate | None
    verdict: Verdict | None
    unverified: Unverified | None


@dataclass(frozen=True)
class Dispute(Result):
    """A score against today's rules, where unverified alerts set them apart: the policy in force,
    or else the ``top`` rows by the score, as many as the rules flag. Without costs the ``saving``
    is in events."""

    score: str
    top: int | None
    saving: Estimate
    verdict: Verdict
    unverified: Unverified
    worklist: WorklistPlan | None

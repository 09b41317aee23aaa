"""Judge a model that scores rare events: its ranking, its probabilities and its threshold."""

from importlib import import_module

from scorecheck.version import __version__

TYPE_CHECKING = False  # importing typing would delay the moment from which Ctrl-C is handled
if TYPE_CHECKING:
    from typing import Any

    from scorecheck.core.estimate import Estimate
    from scorecheck.errors import GateFailed, InputError
    from scorecheck.evaluation import Evaluation, evaluate
    from scorecheck.evaluation.calibrator import Calibrator
    from scorecheck.evaluation.classes import ClassEvaluations, evaluate_classes
    from scorecheck.evaluation.planning import plan
    from scorecheck.evaluation.policy import Policy
    from scorecheck.evaluation.scoring import scorer

__all__ = [
    "Calibrator",
    "ClassEvaluations",
    "Estimate",
    "Evaluation",
    "GateFailed",
    "InputError",
    "Policy",
    "__version__",
    "evaluate",
    "evaluate_classes",
    "plan",
    "scorer",
]

# Loaded on first use, so that `scorecheck --help` and `scorecheck.metrics` start quickly.
_HOMES = {
    "Calibrator": "evaluation.calibrator",
    "ClassEvaluations": "evaluation.classes",
    "Estimate": "core.estimate",
    "Evaluation": "evaluation",
    "GateFailed": "errors",
    "InputError": "errors",
    "Policy": "evaluation.policy",
    "evaluate": "evaluation",
    "evaluate_classes": "evaluation.classes",
    "plan": "evaluation.planning",
    "scorer": "evaluation.scoring",
}


def __getattr__(name: str) -> "Any":
    if name in ("errors", "metrics"):
        return import_module(f"scorecheck.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'scorecheck' has no attribute {name!r}")
    return getattr(import_module(f"scorecheck.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*__all__, "metrics"])

"""Which model a report on classes speaks of, and how its classes stand."""

import math

from scorecheck.core.wording import count, listing
from scorecheck.questions.classes.shape import ClassSummary, Compared
from scorecheck.questions.shape import Score

NO_CLASS = "(no class)"
_MOST_NAMED, _MOST_WORDS = 3, 6


def means(summary: ClassSummary) -> list[Compared]:
    """Each challenger's mean AUC against the baseline's."""
    return [e for e in summary.comparisons if e.class_name is None and e.measure == "auc"]


def advised(summary: ClassSummary) -> str:
    """The baseline, unless a challenger's macro AUC was shown to be better."""
    better = [e for e in means(summary) if e.verdict == "better"]
    best = max(better, key=lambda each: each.difference.value, default=None)
    return best.score if best else next(iter(summary.models))


def score_in(summary: ClassSummary, name: str, model: str) -> str:
    """What a class's own report calls the model."""
    return list(summary.classes[name].scores)[list(summary.models).index(model)]


def results(summary: ClassSummary, model: str) -> dict[str, Score]:
    """Each class's, the weakest first: those that cannot be judged, and then by AUC."""
    found = {n: e.scores[score_in(summary, n, model)] for n, e in summary.classes.items()}

    def strength(name: str) -> float:
        auc = found[name].ranking.auc.value
        return -1.0 if math.isnan(auc) else auc

    return {name: found[name] for name in sorted(found, key=strength)}


def few(summary: ClassSummary, names: list[str]) -> str:
    """In a few words, however many and long the names are."""
    if len(names) == len(summary.classes):
        return "every class"
    if len(names) <= _MOST_NAMED and len(listing(names).split()) <= _MOST_WORDS:
        return f"{'classes' if names[1:] else 'class'} {listing(names)}"
    return f"{count(len(names))} of the {len(summary.classes):,} classes"


def whose(summary: ClassSummary, model: str) -> str:
    """The end of a title."""
    return f": {model}" if len(summary.models) > 1 else ""

"""Rules that turn the summary into sentences. Each topic has a ``findings(summary)``."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from scorecheck.core.error_rate import within_chance
from scorecheck.core.wording import listing, plural
from scorecheck.questions.shape import StatedFinding, Summary
from scorecheck.report.budgets import words as budgets
from scorecheck.report.calibration import findings as calibration
from scorecheck.report.comparison.standing import standing
from scorecheck.report.data import words as data
from scorecheck.report.earlier import findings as earlier
from scorecheck.report.earlier.naming import samples as earlier_samples
from scorecheck.report.finding import SEVERITIES, Finding, Worry
from scorecheck.report.folds import words as folds
from scorecheck.report.grades import findings as grades
from scorecheck.report.groups import findings as groups
from scorecheck.report.horizons import words as horizons
from scorecheck.report.periods import findings as periods
from scorecheck.report.periods.checks import demanded
from scorecheck.report.ranking import words as ranking
from scorecheck.report.rules import words as rules
from scorecheck.report.slices import words as slices
from scorecheck.report.steps import with_flags
from scorecheck.report.thresholds import findings as decisions
from scorecheck.report.verification import findings as verification

_TOPICS = (
    data,
    folds,
    horizons,
    verification,
    rules,
    earlier,
    ranking,
    calibration,
    grades,
    decisions,
    budgets,
    periods,
    groups,
    slices,
)
_IN_FULL, _WITH_FIGURES = 2, 3
_COULD_BE_CHANCE = (
    " But this report makes several searches, and among them all chance could explain it. Check it"
    " on new data before you act."
)


def find_all(summary: Summary) -> list[Finding]:
    """The gravest first."""
    found = _sifted(summary, [each for topic in _TOPICS for each in topic.findings(summary)])
    return sorted(found, key=lambda each: -SEVERITIES.index(each.severity))


def _searches(summary: Summary) -> list[str]:
    """Those that could raise a warning, each as often as it was made."""
    groups = any(len(each) > 1 for each in summary.groups.values())
    samples = [each for _, each in earlier_samples(summary) if each.changes]
    tested = [[e.checks for e in each.thresholds.values()] for each in samples]
    split = [[e.checks for e in summary.split.scores.values()]] if summary.split else []
    made = {
        "drift": bool(summary.drift or split),
        "group-differs": groups,
        "group-gap": groups,
        "weak-slice": bool(summary.slice_search),
        "grade-fails": any(each.grades for each in summary.scores.values()),
        "worse-than-before": len(samples),
        "threshold-failed": sum(
            any(demanded(summary, checks) for checks in scores) for scores in (*tested, *split)
        ),
    }
    return list(Counter(made).elements())


def _sifted(summary: Summary, found: Sequence[Finding]) -> list[Finding]:
    """A search's warning becomes a note unless it is beyond chance among all the searches."""
    tested = {
        at: e.p_value
        for at, e in enumerate(found)
        if e.p_value is not None and e.severity == "warning"
    }
    least = {found[at].code: tested[at] for at in sorted(tested, key=tested.__getitem__)[::-1]}
    limits = within_chance(summary.options.confidence_level, _searches(summary), least)
    return [
        replace(each, severity="note", message=each.message + _COULD_BE_CHANCE)
        if at in tested and tested[at] >= limits[each.code]
        else each
        for at, each in enumerate(found)
    ]


def stated_findings(summary: Summary) -> list[StatedFinding]:
    """For programs and gates: one for each score that it concerns."""
    return [
        StatedFinding(
            code=each.code,
            severity=each.severity,
            score=each.score,
            message=f"{each.message} {with_flags(each.step)}" if each.step else each.message,
            waived=each.code in summary.options.ignore,
        )
        for each in find_all(summary)
    ]


def worries(summary: Summary) -> list[Worry]:
    """For readers. Those that were waived come last."""
    alike: dict[object, list[Finding]] = {}
    for position, each in enumerate(find_all(summary)):
        kind = each.code, each.severity, each.gist, each.p_value is None
        alike.setdefault(position if each.score is None else kind, []).append(each)
    waived = summary.options.ignore
    return [
        Worry(
            same[0].severity,
            (f"Waived ({same[0].code}): " if same[0].code in waived else "")
            + _said_once(summary, same),
            same[0].step,
        )
        for same in sorted(alike.values(), key=lambda same: same[0].code in waived)
    ]


def _said_once(summary: Summary, same: Sequence[Finding]) -> str:
    """Of many, only one is given in full: the advised score's, and its clearest."""
    if len(same) > 1 and (gist := same[0].gist):
        return gist[0] + _names(same) + gist[1]
    rest: Sequence[Finding] = ()
    if len(same) > (1 if same[0].figure else _IN_FULL):  # a figure can stand for its finding
        advised = standing(summary).advised
        first, *rest = sorted(same, key=lambda e: (e.score != advised, e.p_value or 0))
        same = [first]
    named = len(summary.scores) > 1
    said = [
        f"{e.score}: {e.message}" if named and e.score is not None and not e.gist else e.message
        for e in same
    ]
    if rest:
        said.append(f"Also {plural(len(rest), 'more finding')} like it, for {_names(rest)}.")
    return " ".join(said)


def _names(same: Sequence[Finding]) -> str:
    """Each score once, and with its figures if the scores are few."""
    figures: dict[str, dict[str, None]] = {}
    for each in same:
        figures.setdefault(str(each.score), {}).update({each.figure: None} if each.figure else {})
    few = len(figures) <= _WITH_FIGURES
    return listing([f"{k} ({listing(list(e))})" if e and few else k for k, e in figures.items()])

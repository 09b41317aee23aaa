"""The classes' findings, after allowing for how many classes could have raised one."""

from collections.abc import Mapping

from scorecheck.core.wording import some
from scorecheck.questions.classes.shape import ClassFinding, ClassSummary
from scorecheck.questions.shape import StatedFinding, Summary
from scorecheck.report.classes.answers import finds_fault
from scorecheck.report.finding import SEVERITIES, Worry

# These state a fact about the rows. Any other finding rests on a test, which chance can fail.
_FACTS = {
    *("few-events", "dropped-rows", "clustered-events", "heavy-censoring", "immature-period"),
    *("constant-score", "hard-predictions", "rounded-scores", "too-good", "not-probabilities"),
    *("accuracy-misleads", "low-precision", "optimistic-threshold", "unreachable-target"),
    *("tie-at-cutoff", "not-comparable", "same-rows", "one-class-fold", "repeats-differ"),
    *("selective-labels", "threshold-follows-labels", "similar-names"),
}
_IN_FULL = 2


def rests_on_a_test(summary: Summary) -> bool:
    tested = any(each.code not in _FACTS for each in summary.findings)
    return tested or any(map(finds_fault, summary.answers))


def sifted(
    classes: Mapping[str, Summary], strict: Mapping[str, Summary]
) -> tuple[list[ClassFinding], list[ClassFinding]]:
    """Those that stand, and those within chance. ``strict`` is at Bonferroni's level."""
    found: dict[bool, list[ClassFinding]] = {True: [], False: []}
    for name, summary in classes.items():
        again = {_kind(each): each for each in strict.get(name, summary).findings}
        for each in summary.findings:
            same = each if each.code in _FACTS else again.get(_kind(each))
            kept = same if same and same.severity != each.severity else each
            found[bool(same)].append(ClassFinding(**vars(kept), class_name=name))
    return sorted(found[True], key=lambda e: -SEVERITIES.index(e.severity)), found[False]


def _kind(finding: StatedFinding) -> tuple[str, str | None]:
    return finding.code, finding.score


def worries(summary: ClassSummary) -> list[Worry]:
    """For readers. What many classes share is said for the first, and the others are named."""
    alike: dict[tuple[bool, str, str], list[ClassFinding]] = {}
    for each in summary.findings:
        alike.setdefault((each.waived, each.severity, each.code), []).append(each)
    said = []
    for (waived, _, code), same in sorted(alike.items(), key=lambda each: each[0][0]):
        first = [each for each in same if _whose(summary, each) == _whose(summary, same[0])]
        shown = same if len(same) <= _IN_FULL else first
        words = " ".join(
            f"Class {_whose(summary, each)}: {each.message}" for each in shown[:_IN_FULL]
        )
        if shown[_IN_FULL:]:
            words += f" The JSON has {len(shown) - _IN_FULL:,} more like it for this class."
        told = {_whose(summary, each) for each in shown}
        if others := [whose for each in same if (whose := _whose(summary, each)) not in told]:
            named = some(list(dict.fromkeys(others)))
            words += f" The same holds for {named}."
        said.append(Worry(same[0].severity, (f"Waived ({code}): " if waived else "") + words))
    if chance := summary.within_chance:
        one, listed = chance[0], some(list(dict.fromkeys(e.class_name for e in chance)))
        words = (
            f"Among {len(summary.classes):,} classes, chance could explain what would be a finding "
            f"in one alone, in class {listed}. In {one.class_name}: {one.message}"
        )
        said.append(Worry("note", words))
    return said


def _whose(summary: ClassSummary, finding: ClassFinding) -> str:
    several = len(summary.models) > 1 and finding.score
    return finding.class_name + (f" ({finding.score})" if several else "")

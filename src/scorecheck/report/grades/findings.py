"""Findings about rating grades."""

from collections.abc import Iterator, Sequence

from scorecheck.core.wording import apart, listing, percent, plural, some
from scorecheck.questions.grades.shape import Grade, Grades
from scorecheck.questions.shape import Summary
from scorecheck.report.calibration.gaps import rates
from scorecheck.report.finding import Finding

_MOST_NAMED = 3


def findings(summary: Summary) -> Iterator[Finding]:
    options, said = summary.options, set()
    for score, result in summary.scores.items():
        if not (grades := result.grades):
            continue
        if failed := failing(grades):
            # Large grades fail by trivial amounts, which a supervisor still wants listed.
            most = options.tolerance
            far = [e for e in failed if e.events > most * e.expected]
            grave = far and options.tolerate != "too-low"
            message = _fails(summary, grades)
            if not far:
                message += f" None is off by more than a factor of {most:g}."
            least = min(each.adjusted_p_value for each in far or failed)
            yield Finding(
                "grade-fails", "warning" if grave else "note", score, message, p_value=least
            )
        inverted = grades.column, *map(tuple, grades.inversions)
        if grades.inversions and inverted not in said:
            said.add(inverted)  # it is about the grades, which scores may share
            yield Finding("grades-inverted", "warning", score, _inverted(grades))


def failing(grades: Grades) -> list[Grade]:
    """The clearest first."""
    failed = [each for each in grades.table if each.fails]
    return sorted(failed, key=lambda each: each.adjusted_p_value)


def _with_rates(summary: Summary, grades: Sequence[Grade]) -> str:
    told = [f"{e.grade} ({rates(summary, e.observed.value, e.predicted)})" for e in grades]
    return some(told, _MOST_NAMED)


def out_of_order(grades: Grades, most: int = _MOST_NAMED) -> str:
    seen = {each.grade: each.observed.value for each in grades.table}
    pairs = []
    for safer, riskier in grades.inversions[:most]:
        higher, lower = apart(seen[safer], seen[riskier], percent)
        pairs.append(f"{safer} ({higher}) above {riskier} ({lower})")
    more = len(grades.inversions) - len(pairs)
    return listing([*pairs, f"{more:,} more"] if more else pairs)


def _fails(summary: Summary, grades: Grades) -> str:
    correlated = summary.options.default_correlation is not None
    failed, tested = failing(grades), sum(each.is_tested for each in grades.table)
    return (
        f"The predicted rate is too low in grade{'s' if len(failed) > 1 else ''} "
        f"{_with_rates(summary, failed)}. That is beyond chance, allowing for "
        f"{plural(tested, 'grade')}"
        f"{' and for correlated defaults' if correlated else ''}."
    )


def _inverted(grades: Grades) -> str:
    return (
        f"In {grades.column}, a safer grade has a higher event rate than a riskier one: "
        f"{out_of_order(grades)}. That is beyond chance, allowing for the number of pairs."
    )

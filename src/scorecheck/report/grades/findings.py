"""Findings about rating grades."""

from collections.abc import Iterator, Sequence

from scorecheck.core.wording import apart, count, percent, plural, some
from scorecheck.questions.grades.shape import Grade, Grades
from scorecheck.questions.shape import Summary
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
            message = _fails(grades, options.default_correlation is not None)
            if not far:
                message += f" None is off by more than a factor of {most:g}."
            least = min(each.adjusted_p_value for each in far or failed)
            yield Finding(
                "grade-fails", "warning" if grave else "note", score, message, p_value=least
            )
        if grades.inversions and (message := _inverted(grades)) not in said:
            said.add(message)  # it is about the grades, which scores may share
            yield Finding("grades-inverted", "warning", score, message)


def failing(grades: Grades) -> list[Grade]:
    """The clearest first."""
    failed = [each for each in grades.table if each.fails]
    return sorted(failed, key=lambda each: each.adjusted_p_value)


def with_events(grades: Sequence[Grade]) -> str:
    return some(
        [
            f"{e.grade} ({plural(e.events, 'event')} against {count(e.expected)} expected)"
            for e in grades
        ],
        _MOST_NAMED,
    )


def out_of_order(grades: Grades) -> str:
    rates = {each.grade: each.observed.value for each in grades.table}
    pairs = []
    for safer, riskier in grades.inversions:
        higher, lower = apart(rates[safer], rates[riskier], percent)
        pairs.append(f"{safer} ({higher}) above {riskier} ({lower})")
    return some(pairs, _MOST_NAMED)


def _fails(grades: Grades, correlated: bool) -> str:
    failed, tested = failing(grades), sum(each.is_tested for each in grades.table)
    return (
        f"The predicted rate is too low in grade{'s' if len(failed) > 1 else ''} "
        f"{with_events(failed)}. That is beyond chance, allowing for {plural(tested, 'grade')}"
        f"{' and for correlated defaults' if correlated else ''}."
    )


def _inverted(grades: Grades) -> str:
    return (
        f"In {grades.column}, a safer grade has a higher event rate than a riskier one: "
        f"{out_of_order(grades)}. That is beyond chance, allowing for the number of pairs."
    )

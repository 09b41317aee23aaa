"""Groups and grades whose names may be one, typed in two ways."""

from collections.abc import Iterator

from scorecheck.core.values import lookalikes
from scorecheck.core.wording import some
from scorecheck.options.groups import CROSSED
from scorecheck.questions.shape import Summary
from scorecheck.report.finding import Finding


def similar_names(summary: Summary) -> Iterator[Finding]:
    """A difference in letter case is a warning. 1.1 beside 1.10 is more often meant."""
    names = {column: list(own) for column, own in summary.groups.items() if CROSSED not in column}
    for grades in filter(None, (each.grades for each in summary.scores.values())):
        names[grades.column] = [each.grade or "" for each in grades.table]
    for column, held in names.items():
        if not (found := lookalikes(held)):
            continue
        by_case = [each for each in found if each[0].casefold() == each[1].casefold()]
        listed = some([" beside ".join(map(repr, each)) for each in by_case or found], 3)
        message = (
            f"{column} holds {listed}. They differ only in "
            f"{'letter case' if by_case else 'zeros at the end'}, and are judged apart. If they "
            "mean the same, write them alike."
        )
        yield Finding("similar-names", "warning" if by_case else "note", None, message)

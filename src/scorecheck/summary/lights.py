"""The grades' lights, where the user has set limits on grades."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from scorecheck.core.gate import CheckedGate, Outcome
from scorecheck.core.long_table import keys_in, names_in
from scorecheck.options.filing import read_condition
from scorecheck.questions.grades.shape import Grade, Grades, Light
from scorecheck.questions.shape import Summary
from scorecheck.report.advice import advise

_BY_GRAVITY: tuple[Light, ...] = ("green", "amber", "red")
_OF_A_GRADE = (("scores", "grades", "table"), ("scores", "grades", "total"))

_Limits = list[tuple[CheckedGate, Outcome]]


def relit(summary: Summary, gates: Sequence[CheckedGate], class_name: str | None = None) -> Summary:
    """``class_name`` is that of the summary, where the gates are of a report on classes."""
    limits: dict[str, dict[str | None, _Limits]] = defaultdict(lambda: defaultdict(list))
    for gate in gates:
        for each in gate.results:
            names = names_in(each.path)
            keys = keys_in(each.path)[1 if "class" in names else 0 :]
            if keys[:3] in _OF_A_GRADE and names.get("class") == class_name:
                limits[names["score"]][names.get("grade")].append((gate, each))
    if not limits:
        return summary
    scores = {
        name: replace(each, grades=_relit_grades(each.grades, limits[name]))
        for name, each in summary.scores.items()
        if each.grades and name in limits
    }
    summary = replace(summary, scores=summary.scores | scores)
    return replace(summary, answers=advise(summary).answers)


def _relit_grades(grades: Grades, limits: dict[str | None, _Limits]) -> Grades:
    *table, total = (_relit_grade(e, limits[e.grade]) for e in (*grades.table, grades.total))
    return replace(grades, table=table, total=total)


def _relit_grade(grade: Grade, limits: _Limits) -> Grade:
    """A lower limit on a p-value takes the place of the usual ones. Any other, such as on the
    number of rows, is added to them, so that it cannot turn a grade green whose test fails."""
    if not limits:
        return grade
    lights: list[Light] = [
        "green" if each.holds else "red" if gate.level == "require" else "amber"
        for gate, each in limits
    ]
    is_replaced = any(
        each.path[-1].name.endswith("p_value")
        and read_condition(gate.level, gate.condition)[1] in (">", ">=")
        for gate, each in limits
    )
    if grade.light and not is_replaced:
        lights.append(grade.light)
    return replace(
        grade,
        light=max(lights, key=_BY_GRAVITY.index),
        limits=tuple(gate for gate, _ in limits),
        usual_limits=not is_replaced,
    )

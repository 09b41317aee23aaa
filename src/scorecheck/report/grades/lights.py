"""Which limits the grades' lights follow."""

from scorecheck.core.wording import some
from scorecheck.questions.grades.shape import AMBER, RED, Grades


def lights_note(grades: Grades, test: str) -> str:
    """``test`` names the one on which the usual limits are, such as "Jeffreys'"."""
    every = [*grades.table, grades.total]
    usual = f"amber below {AMBER:.0%} and red below {RED:.0%} in {test} test"
    if not any(each.limits for each in every):
        return f"The light is {usual}, so chance alone colors some grades."
    own = {(gate.level, gate.condition): None for each in every for gate in each.limits}
    rules = [
        f"{color} unless {some(conditions)}"
        for level, color in (("require", "red"), ("warn", "amber"))
        if (conditions := [condition for kind, condition in own if kind == level])
    ]
    said = f"The lights follow this review's limits: {', and '.join(rules)}."
    still = [each for each in every if each.usual_limits and each.is_tested]
    if not still:
        return said
    if all(each.usual_limits for each in every):
        return f"{said} A light is also {usual}."
    names = ["all grades together" if e.grade is None else f"grade {e.grade}" for e in still]
    return f"{said} For {some(names)}, the light is {usual}."

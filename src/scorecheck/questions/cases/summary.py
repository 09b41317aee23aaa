"""A score's ``first_catch``."""

from scorecheck.engine.planner import gather_all
from scorecheck.engine.view import View
from scorecheck.questions.cases.first_catch import first_catch, rules_to_follow
from scorecheck.questions.cases.shape import FirstCatches


async def describe(view: View, score: str) -> FirstCatches | None:
    rules = await rules_to_follow(view, score) if view.options.case and view.options.time else []
    found = await gather_all(first_catch(view, score, each) for each in rules)
    return (
        FirstCatches(**vars(found[0]), others=found[1:]) if found and found[0].offenders else None
    )

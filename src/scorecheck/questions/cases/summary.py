"""A score's ``first_catch``."""

from scorecheck.engine.planner import gather_all
from scorecheck.engine.view import View
from scorecheck.questions.cases.first_catch import first_catch
from scorecheck.questions.cases.shape import FirstCatches
from scorecheck.questions.policies.followed import followed


async def describe(view: View, score: str) -> FirstCatches | None:
    rules = await followed(view, score) if view.options.case and view.options.time else []
    rules.sort(key=lambda each: each.rule != "given")
    found = await gather_all(first_catch(view, each) for each in rules)
    return (
        FirstCatches(**vars(found[0]), others=found[1:]) if found and found[0].offenders else None
    )

"""The first screen of a report on classes: the same questions as any other, asked of them all."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

from scorecheck.core.answer import VERDICTS, Answer, NextStep
from scorecheck.core.estimate import rounded
from scorecheck.core.wording import capital, some
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.questions.shape import Summary
from scorecheck.report.classes import mistakes
from scorecheck.report.classes.overview import as_one
from scorecheck.report.classes.standing import advised, few, means, results, score_in
from scorecheck.report.comparison.answer import QUESTION as WHICH_MODEL
from scorecheck.report.data.words import too_little_evidence
from scorecheck.report.groups.standing import short_percent
from scorecheck.report.more_events import too_few
from scorecheck.report.overview import on_recorded_labels
from scorecheck.report.policies.withheld import is_withheld
from scorecheck.report.sections import all_sections, recorded
from scorecheck.report.steps import step
from scorecheck.report.thresholds.rule import at_policy, has_aim

RANKS = "Does it rank each class?"
_MOST_WORDS = 4  # of a model's name in a headline
_BY_CLASS = ("horizon", "reverse", "previous", "require", "warn")  # these may name other classes
_OF_ALL_CLASSES = ("model", "ranking", "folds")  # which the classes' mean answers


def first_screen(summary: ClassSummary) -> list[Answer]:
    model, frame = advised(summary), as_one(summary)
    lead = [*filter(None, [which_model(summary)]), ranks(summary)]
    confused = mistakes.answer(summary, model)
    own = [*lead, *([confused] if confused.first_screen else [])]
    own = list(map(recorded, own)) if on_recorded_labels(frame) else own
    topics: dict[str, dict[str, Answer]] = {}
    for name in results(summary, model):
        for each in summary.judged[name]:
            key = each.topic if each.topic in ("calibration", "policy") else each.question
            topics.setdefault(key, {})[name] = each
    calibration, policy = topics.pop("calibration"), topics.pop("policy")
    return [
        own[0],
        _gravest(summary, calibration) or next(iter(calibration.values())),
        _policy(summary, policy),
        *own[1:],
        *filter(None, (_gravest(summary, each) for each in topics.values())),
    ]


def finds_fault(answer: Answer) -> bool:
    return answer.state in ("no", "doubtful") and answer.topic not in _OF_ALL_CLASSES


def of_class(summary: ClassSummary, name: str, strict: Summary | None) -> list[Answer]:
    """``strict`` is the class judged again, allowing for their number, and decides any fault."""
    score = score_in(summary, name, advised(summary))
    found = [e for e in _about(summary.classes[name], score) if e.topic not in _OF_ALL_CLASSES]
    if not (strict and any(map(finds_fault, found))):
        return found
    again = {(each.topic, each.question): each for each in _about(strict, score)}
    return [again.get((e.topic, e.question), e) if finds_fault(e) else e for e in found]


def _about(summary: Summary, score: str) -> list[Answer]:
    """Its first screen as it would be if this score were the advised one, but for the policy."""
    if all(each.score in (score, None) for each in summary.answers):
        return list(summary.answers)
    every = [e for section in all_sections(summary) for e in section.answers if e.first_screen]
    policy = [each for each in summary.answers if each.topic == "policy"]
    return [e for e in every if e.topic != "policy" and e.score in (score, None)] + policy


def _gravest(summary: ClassSummary, answers: Mapping[str, Answer]) -> Answer | None:
    """None where no class has a verdict, and only its own report can give its advice."""
    for state, verdict in VERDICTS.items():
        if names := [name for name, each in answers.items() if each.state == state]:
            first = answers[names[0]]
            detail = "" if state == "yes" else f"Alone, class {names[0]} gets: “{first.headline}”"
            todo = None if state == "yes" else _alone(summary, names[0])
            headline = f"{verdict}, for {few(summary, names)}."
            return Answer(first.topic, first.question, state, headline, detail, todo)
    return None


def _alone(summary: ClassSummary, name: str) -> NextStep:
    """The command is given where one event needs no other options than the classes do."""
    text, options = f"Judge class {name} alone, for the details and what to do.", summary.options
    given = summary.flags or {}
    if not given or options.others == "drop" or any(map(given.get, _BY_CLASS)):
        return NextStep(text)
    event = {"positive": name, "others": "negative"}
    if summary.data.label is None:
        event = {"label": summary.classes[name].data.label}
    column = summary.models[advised(summary)].columns[name]
    dropped = {each: None for each in ("class", "model") if given.get(each)}
    return step(as_one(summary), text, "report", score=[column], **event, **dropped)


def _policy(summary: ClassSummary, answers: Mapping[str, Answer]) -> Answer:
    said = partial(Answer, "policy", next(iter(answers.values())).question)
    own = {name: summary.classes[name] for name in answers}
    filed = {name: at_policy(each) for name, each in own.items() if not is_withheld(each)}
    recalls = {n: e[1].recall.value for n, e in filed.items() if e and e[1].recall.value >= 0}
    if recalls:
        worst = min(recalls, key=recalls.__getitem__)
        least, most = (short_percent(each(recalls.values())) for each in (min, max))
        caught = least if least == most else f"from {least} to {most}"
        told = [] if least == most else [f"It catches least of class {worst}."]
        if lacking := [name for name in answers if name not in recalls]:
            told.append(f"None could be judged for {some(lacking, 3)}.")
        headline = f"Flag each class by its own rule. That catches {caught} of a class's events."
        return said("advice", headline, " ".join(told))
    if has_aim(summary.options) and (found := _gravest(summary, answers)):
        return found
    text = "Price a false alarm and a miss. These prices are only examples."
    priced = step(as_one(summary), text, cost_fp=1, cost_fn=20)
    return said("advice", "Choose an aim first: each class's threshold depends on it.", "", priced)


def ranks(summary: ClassSummary) -> Answer:
    model = advised(summary)
    said = partial(Answer, "classes" if len(summary.models) > 1 else "model", RANKS)
    aucs = {name: each.ranking.auc for name, each in results(summary, model).items()}
    judged = [name for name, each in aucs.items() if not math.isnan(each.value)]
    if not judged:
        both = NextStep("Check that the classes are named as the labels spell them.")
        return said(
            "cannot_tell", "Cannot tell: no class has both events and non-events.", "", both
        )
    mean, weakest = summary.models[model].macro.auc, judged[0]
    whose = f" of {model}" if len(summary.models) > 1 else ""
    detail = (
        f"The AUC{whose} is {rounded(mean)} on average, where 0.5 is chance. It is lowest for "
        f"class {weakest}, at {rounded(aucs[weakest])}."
    )
    if left := [name for name in aucs if name not in judged]:
        detail += f" Left out for lack of events or non-events: {some(left, 3)}."
    if wrong := [name for name, each in aucs.items() if each.high < 0.5]:
        check = NextStep(
            "Check that each class has its own column, and that it runs the right way."
        )
        return said("no", f"No. It ranks {few(summary, wrong)} backwards.", detail, check)
    if len(scant := _scant(summary)) == len(summary.classes):
        state, headline, _, gather = too_few(as_one(summary))
        return said(state, headline, detail, gather)
    if not (open_ := [name for name, e in aucs.items() if name in scant or not e.low > 0.5]):
        return said("yes", "Yes. It ranks every class better than chance.", detail)
    more = NextStep(f"Gather more events of {few(summary, open_)}, or improve the model there.")
    if mean.low > 0.5:
        headline = (
            f"Roughly. It beats chance on average, but that is not shown for {few(summary, open_)}."
        )
        return said("roughly", headline, detail, more)
    return said("cannot_tell", "Cannot tell it from chance, even on average.", detail, more)


def which_model(summary: ClassSummary) -> Answer | None:
    if not (compared := means(summary)):
        return None
    said, model = partial(Answer, "model", WHICH_MODEL), advised(summary)
    if len(_scant(summary)) == len(summary.classes):
        return said(*too_few(as_one(summary)))
    best = max(compared, key=lambda e: (e.score == model, _known(e.difference.value)))
    new, old = (
        name if len(name.split()) <= _MOST_WORDS else role
        for name, role in ((best.score, "the challenger"), (best.baseline, "the baseline"))
    )
    if math.isnan(best.difference.value):
        detail = ""
    else:
        detail = f"The mean AUC of {new} minus that of {old} is {rounded(best.difference)}."
    if by_class := [
        f"{verdict} for {few(summary, names)}"
        for verdict in (("worse", "better") if best.verdict == "better" else ("better", "worse"))
        if (names := _classes_where(summary, best.score, verdict))
    ]:
        detail += f" Class by class, {best.score} is {', and '.join(by_class)}."
    if best.verdict == "better":
        return said("advice", f"Use {new}. It ranks better than {old} on average.", detail)
    if best.verdict != "cannot_tell":
        how = "worse" if best.verdict == "worse" else "no better"
        return said("advice", f"Keep {old}. On average, {new} ranks {how}.", detail)
    why = f"{capital(best.reason)}." if best.reason else "The gap is within chance."
    more = NextStep("Gather more events of the rarest classes, which decide the range of the mean.")
    headline = f"Cannot tell whether {new} or {old} ranks better on average."
    return said("cannot_tell", headline, f"{why} {detail}".strip(), more)


def _scant(summary: ClassSummary) -> list[str]:
    return [name for name, each in summary.classes.items() if too_little_evidence(each.data)]


def _known(value: float) -> float:
    return -math.inf if math.isnan(value) else value


def _classes_where(summary: ClassSummary, model: str, verdict: str) -> list[str]:
    asked = model, "auc", verdict
    found: Sequence[str | None] = [
        e.class_name for e in summary.comparisons if (e.score, e.measure, e.verdict) == asked
    ]
    return list(filter(None, found))

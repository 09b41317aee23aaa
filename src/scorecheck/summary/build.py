"""The one structure behind the JSON, the terminal and the page."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from scorecheck.engine.backlog import Backlog
from scorecheck.engine.planner import Plan, gather, gather_by
from scorecheck.engine.view import View
from scorecheck.kernels.switch import reporting
from scorecheck.measures.macro import Classes
from scorecheck.questions import scores
from scorecheck.questions.classes import summary as of_classes
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.questions.comparison import summary as comparisons
from scorecheck.questions.comparison.rules import worth_of_rules
from scorecheck.questions.comparison.worklist_size import describe_dispute, plan_worklist
from scorecheck.questions.data import summary as data
from scorecheck.questions.earlier import summary as earlier
from scorecheck.questions.earlier.sample import Earlier
from scorecheck.questions.folds import summary as folds
from scorecheck.questions.groups import summary as groups
from scorecheck.questions.groups.apart import stand_apart
from scorecheck.questions.periods import summary as periods
from scorecheck.questions.shape import Summary
from scorecheck.questions.slices import summary as slices
from scorecheck.questions.verification import summary as verification
from scorecheck.questions.verification.hidden import describe_policies
from scorecheck.report.advice import advise
from scorecheck.report.classes.answers import first_screen, of_class
from scorecheck.report.classes.findings import rests_on_a_test, sifted
from scorecheck.report.findings import stated_findings
from scorecheck.report.policies.withheld import is_withheld
from scorecheck.version import SCHEMA, __version__

Flags: TypeAlias = Mapping[str, Any] | None


@reporting()
def summarize(
    whole: View, judged: View, samples: Mapping[str, Earlier], backlog: Backlog, flags: Flags
) -> Summary:
    """``judged`` is ``whole`` without the periods whose labels are not yet complete."""
    figures = whole.dataset.planner.answer(_figures(whole, judged, samples, backlog, flags))
    return _worded(figures, samples)


async def _figures(
    whole: View, judged: View, samples: Mapping[str, Earlier], backlog: Backlog, flags: Flags
) -> Summary:
    ((rows, results), compared, verified, folded), parts, bands, advice = await gather(
        gather(
            scores.describe(judged),
            comparisons.describe_overall(judged),
            verification.describe_overall(judged, plan_worklist),
            folds.describe_overall(judged),
        ),
        gather(
            groups.describe_overall(judged, backlog),
            slices.describe_overall(judged),
            periods.describe_overall(whole, judged, backlog),
            earlier.describe_overall(judged, samples),
        ),
        earlier.score_bands(judged),
        gather(describe_policies(judged), worth_of_rules(judged), describe_dispute(judged)),
    )
    (grouped, differences, gaps, pooled), (weak, search), over_time, since = parts
    by_period, drift, split, maturity = over_time
    (policy, candidates, why_none), rules, dispute = advice
    summary = Summary(
        schema=SCHEMA,
        version=__version__,
        data=data.with_input(rows, whole),
        scores={name: replace(each, score_bands=bands[name]) for name, each in results.items()},
        comparisons=compared,
        policy=policy,
        policies=candidates,
        policy_reason=why_none,
        rules=rules,
        dispute=dispute,
        verification=verified,
        folds=folded,
        groups=grouped,
        group_differences=differences,
        gaps=gaps,
        apart=(),
        pooled=pooled,
        slices=weak,
        slice_search=search,
        periods=by_period,
        drift=drift,
        split=split,
        maturity=maturity,
        reference=since.get("reference"),
        previous=since.get("previous"),
        options=whole.options,
        findings=(),
        flags=flags,
    )
    return earlier.with_history(judged, summary, samples.get("previous"))


def _worded(summary: Summary, samples: Mapping[str, Earlier]) -> Summary:
    """Outside any plan, since words may read what waits in the backlog."""
    apart = stand_apart(summary.options, summary.groups, summary.group_differences, summary.gaps)
    if is_withheld(summary):
        apart = [each for each in apart if each.rule != "in_force"]
    summary = replace(summary, apart=apart)
    found, previous = stated_findings(summary), summary.previous
    if previous:
        raised = [(each.code, each.score) for each in found]
        changed = earlier.turnover(samples["previous"], previous, raised)
        previous = replace(previous, findings=changed)
    summary = replace(summary, findings=found, previous=previous)
    return replace(summary, answers=advise(summary).answers)


@reporting()
def summarize_classes(
    classes: Classes, samples: Mapping[str, Mapping[str, Earlier]], backlog: Backlog, flags: Flags
) -> ClassSummary:
    """A class that has a finding which rests on a test is judged again, at Bonferroni's level.
    The classes' own next steps have no commands, since ``flags`` are those of all together."""
    whole, views = classes.whole, {own.name: each for own, each in classes.views.items()}
    planner = whole.dataset.planner

    def of_classes_in(judged: Mapping[str, View], own: Backlog) -> Plan[dict[str, Summary]]:
        return gather_by(
            {
                n: _figures(replace(e, segment=()), e, samples[n], own, None)
                for n, e in judged.items()
            }
        )

    def worded(figures: Mapping[str, Summary]) -> dict[str, Summary]:
        return {name: _worded(each, samples[name]) for name, each in figures.items()}

    asked = gather(
        of_classes_in(views, backlog),
        gather_by({model: of_classes.describe_model(classes, model) for model in classes.models}),
        of_classes.compare_means(classes),
        of_classes.describe_data(whole),
    )
    figures, models, means, shared = planner.answer(asked)
    each = worded(figures)
    doubted = {n: views[n].among(len(views)) for n, e in each.items() if rests_on_a_test(e)}
    strict = worded(planner.answer(of_classes_in(doubted, Backlog(planner))))
    findings, within_chance = sifted(each, strict)
    first = models[classes.models[0]]
    summary = ClassSummary(
        schema=SCHEMA,
        version=__version__,
        data=shared,
        macro=first.macro,
        micro=first.micro,
        weighted=first.weighted,
        confusion=first.confusion,
        models=models,
        comparisons=[*means, *of_classes.by_class(each)],
        findings=findings,
        within_chance=within_chance,
        options=whole.options,
        classes=each,
        flags=flags,
    )
    summary = replace(summary, judged={n: of_class(summary, n, strict.get(n)) for n in each})
    return replace(summary, answers=first_screen(summary))

"""The keys ``reference``, ``previous`` and ``history``, and what later comparisons need."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from scorecheck.core.plain import entries, plain
from scorecheck.engine.planner import gather, gather_by
from scorecheck.engine.view import View
from scorecheck.questions.earlier import shape
from scorecheck.questions.earlier.changes import since
from scorecheck.questions.earlier.good_level import against_good_level, with_good_level
from scorecheck.questions.earlier.history import compacted, run_of
from scorecheck.questions.earlier.sample import Earlier
from scorecheck.questions.earlier.shape import ScoreBands, Turnover
from scorecheck.questions.earlier.shares import grade_shares, own_shares
from scorecheck.questions.shape import Summary

# These speak of a comparison that is not made again, so their absence resolves nothing.
_OF_COMPARISONS = ("worse-than-before", "not-comparable", "same-rows")


async def describe_overall(view: View, samples: Mapping[str, Earlier]) -> dict[str, shape.Earlier]:
    return await gather_by({kind: describe(view, each) for kind, each in samples.items()})


async def describe(view: View, earlier: Earlier) -> shape.Earlier:
    scores = await gather_by({each: since(view, each, earlier) for each in view.scores})
    return shape.Earlier(
        source=earlier.source,
        data=earlier.data,
        changes=[change for each in scores.values() for change in each.changes],
        psi={name: each.psi for name, each in scores.items()},
        fixed_auc_test={name: each.fixed_auc_test for name, each in scores.items()},
        thresholds={name: each.thresholds for name, each in scores.items()},
        same_rows=[name for name, each in scores.items() if each.same_rows],
        unlike=earlier.unlike,
        migration=None if isinstance(earlier.migration, str) else earlier.migration,
        migration_reason=earlier.migration if isinstance(earlier.migration, str) else None,
    )


async def score_bands(view: View) -> dict[str, ScoreBands]:
    async def of(score: str) -> ScoreBands:
        bands, grades = await gather(
            own_shares(view, score, joined=False), grade_shares(view, score, joined=False)
        )
        return ScoreBands(**vars(bands.saved()), by_grade=grades.saved() if grades else None)

    return await gather_by({each: of(each) for each in view.scores})


def with_history(view: View, summary: Summary, earlier: Earlier | None) -> Summary:
    """``earlier`` is the previous result. This run is recorded as a saved one would be."""
    today = run_of({key: plain(entries(summary)[key]) for key in ("scores", "data", "options")})
    today = replace(today, last_day=max(summary.data.days, default=None))
    if earlier is None or summary.previous is None:
        return replace(summary, history=[today])
    level = against_good_level(view, earlier, today)
    history = compacted([*earlier.history, today], level)
    previous = summary.previous
    previous = with_good_level(previous, level, len(earlier.history)) if level else previous
    return replace(summary, history=history, previous=previous)


def turnover(
    earlier: Earlier, previous: shape.Earlier, findings: Iterable[tuple[str, str | None]]
) -> Turnover:
    """The codes that some score has gained, and lost."""
    before, now = earlier.findings or [], list(findings)
    new = [each[0] for each in now if each not in before]
    resolved = [e[0] for e in before if e not in now and _was_tested_again(*e, previous)]
    return Turnover(list(dict.fromkeys(new)), list(dict.fromkeys(resolved)))


def _was_tested_again(code: str, score: str | None, previous: shape.Earlier) -> bool:
    if code != "threshold-failed":
        return code not in _OF_COMPARISONS
    # That a threshold held since the run in which it failed is no recovery.
    level = previous.good_level
    return bool(level and score and level.thresholds[score].verdict == "held")

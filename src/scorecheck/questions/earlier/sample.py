"""What a comparison needs of a sample. Rows can give all of it, and a saved result most."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scorecheck.core.estimate import Estimate
from scorecheck.design import design_of
from scorecheck.design.pools import PoolSums, pooled
from scorecheck.engine.planner import gather, gather_by, given
from scorecheck.engine.view import View
from scorecheck.measures.measure import Measure, Subject, estimate
from scorecheck.options import Options
from scorecheck.questions.budgets.scaling import BudgetRows, at_the_share
from scorecheck.questions.catalogue import MEASURES
from scorecheck.questions.data import summary as data
from scorecheck.questions.earlier.shape import Reading, Run, Unlike
from scorecheck.questions.earlier.shares import Shares, grade_shares, own_shares
from scorecheck.questions.migration.shape import Migration
from scorecheck.questions.periods.checks import demands, why_unmet
from scorecheck.questions.policies.followed import Followed, followed
from scorecheck.questions.thresholds.choice import choose

OF_RANKING = ("auc", "gini", "average_precision", "recall_at_fpr")
OF_PROBABILITIES = ("observed_over_expected", "slope", "brier", "log_loss")
AT_THRESHOLDS = ("recall", "precision", "false_positive_rate")


class Asked(NamedTuple):
    """A measure by its key, under a rule if it needs one."""

    key: str
    rule: Followed | None = None

    @property
    def measure(self) -> Measure:
        return self.rule.measure(self.key) if self.rule else MEASURES[self.key]


class Figure(NamedTuple):
    estimate: Estimate
    by_cluster: PoolSums | None = None


class Point(NamedTuple):
    """A run by its number, with those of one score's figures that compare with today's. It is
    ``unclustered`` if today's intervals allow for clusters, and its own do not."""

    number: int
    data: Mapping[str, Any]
    figures: Mapping[str, Reading]
    unclustered: bool = False


@dataclass(frozen=True)
class Scored:
    """One score of the earlier sample. Text in place of ``shares`` says why there are none."""

    rules: Sequence[Followed]
    unmet: str | None  # why no threshold could be chosen on it
    figures: Mapping[Asked, Figure]
    shares: Shares | str
    # Why figures that both samples have cannot be compared, by key.
    barred: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Earlier:
    """``data`` is as in the summary. ``unlike`` lists the options that differ from today's.
    Only rows have a ``migration``, or the reason for none. Only a saved result has the rest, and
    its own run is the last of ``history``."""

    source: str
    data: Mapping[str, Any]
    scores: Mapping[str, Scored]
    unlike: list[Unlike] = field(default_factory=list)
    migration: Migration | str | None = None
    findings: list[tuple[str, str | None]] | None = None
    history: Sequence[Run] = ()
    points: Mapping[str, Sequence[Point]] = field(default_factory=dict)

    @property
    def labeled(self) -> bool:
        return self.data["events"] is not None


def sum_of_weights(described: Mapping[str, Any]) -> float:
    return float((described["population"] or described)["rows"])


def everything_asked(
    options: Options, rules: Sequence[Followed], *, probability: bool
) -> list[Asked]:
    asked = [Asked(key) for key in OF_RANKING + OF_PROBABILITIES * probability]
    demanded = demands(options, rules, 1.0)
    for rule in rules:
        keys = dict.fromkeys([*AT_THRESHOLDS, *(key for of, key in demanded if of == rule)])
        asked += [Asked(key, rule) for key in keys]
    return asked


async def figures(
    view: View, score: str, asked: Iterable[Asked], *, joined: bool = True
) -> dict[Asked, Figure]:
    """``joined`` adds what it takes to compare them with other rows of the same clusters."""

    async def one(measure: Measure, subject: Subject) -> Figure:
        return Figure(
            *await gather(
                estimate(view, measure, subject),
                _by_cluster(view, measure, subject) if joined else given(None),
            )
        )

    return await gather_by(
        {e: one(e.measure, Subject(score, e.rule.threshold if e.rule else None)) for e in asked}
    )


async def _by_cluster(view: View, measure: Measure, subject: Subject) -> PoolSums | None:
    if not design_of(view).why_dependent:
        return None
    found = await measure.linearize(view, subject)
    return None if isinstance(found, str) else await pooled(view, [found.influence])


async def from_rows(source: str, view: View, later_rows: BudgetRows, *, labeled: bool) -> Earlier:
    """``later_rows`` is ``rows_per_budget`` of the sample that this one will be compared with."""
    described = data.with_input(await data.describe(view), view).to_dict()
    labeled = labeled and described["unverified_share"] < 1
    if not labeled:
        kept = ("source", "rows", "dropped", "zero_weight", "filtered", "join", "fingerprint")
        described = {key: each if key in kept else None for key, each in described.items()}
    budgeted = await at_the_share(view, later_rows)

    async def measured(score: str) -> tuple[list[Followed], str | None, dict[Asked, Figure]]:
        if not labeled:
            return [], "it has no labels", {}
        choice, rules = await gather(choose(view, score), followed(view, score, earlier=True))
        asked = everything_asked(view.options, rules, probability=True)
        return rules, why_unmet(choice, rules), await figures(budgeted, score, asked)

    async def one(score: str) -> Scored:
        shares_of = grade_shares if view.dataset.layout.grade_of(score) else own_shares
        found, shares = await gather(measured(score), shares_of(view, score, joined=True))
        assert shares is not None
        return Scored(*found, shares)

    return Earlier(source, described, await gather_by({each: one(each) for each in view.scores}))

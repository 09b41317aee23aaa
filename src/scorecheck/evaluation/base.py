"""What the methods of an evaluation share."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from scorecheck.core.arrays import Array
from scorecheck.core.estimate import Estimate
from scorecheck.design import design_of
from scorecheck.engine.view import View
from scorecheck.errors import InputError, one_of
from scorecheck.evaluation.earlier import Opened, Reference, measured
from scorecheck.evaluation.frames import stacked
from scorecheck.evaluation.reporting import Reporting
from scorecheck.measures.measure import Subject, estimate
from scorecheck.options.checks import check_range
from scorecheck.questions.catalogue import MEASURES
from scorecheck.questions.earlier.sample import Earlier
from scorecheck.questions.periods.maturity import judged_rows
from scorecheck.reduce.tally import Tally
from scorecheck.summary.gates import with_gates

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

    from scorecheck.questions.shape import Summary

Table = TypeVar("Table", bound=Callable[..., "pl.DataFrame"])


class Questions(Reporting):
    def __init__(
        self,
        view: View,
        inputs: Sequence[Path] = (),
        earlier: Opened | None = None,
        flags: Mapping[str, Any] | None = None,
        *,
        is_gated: bool = False,  # the limits are those of the whole, not of one group or class
    ) -> None:
        self._flags, self._is_gated = flags, is_gated
        self._opened = earlier or {}
        references = (each for each in self._opened.values() if isinstance(each, Reference))
        self._inputs = [*inputs, *(path for each in references for path in each.inputs)]
        self._whole = view
        self._view = self._answer(judged_rows(view))

    def _score(self, score: str | None) -> str:
        return one_of("score", score, self._view.scores)

    def _scores(self, score: str | None) -> Sequence[str]:
        """The one named, or else all."""
        return self._view.scores if score is None else [self._score(score)]

    def _two_scores(self, score: str, baseline: str) -> tuple[str, str]:
        if self._score(score) == self._score(baseline):
            raise InputError(f"{score!r} cannot be compared with itself; name two scores.")
        return score, baseline

    def _estimate(self, key: str, score: str | None, view: View | None = None) -> Estimate:
        subject = Subject(self._score(score))
        return self._answer(estimate(view or self._view, MEASURES[key], subject))

    def _every_score(self, score: str) -> Tally:
        """A cell for each distinct score, in which every alert counts."""
        recorded = self._answer(self._view.everyone.full_tally(score))
        return self._answer(design_of(self._view).completed(recorded))

    def _need_costs(self) -> None:
        if not self._view.options.has_costs:
            raise InputError(
                "This needs costs: pass cost_fp= and cost_fn=, or cost_per_alert= and "
                "value=, to evaluate."
            )

    def _threshold_column(self, score: str, inner: Array) -> "pl.Series":
        """Inner thresholds in the user's terms and dtype, after a null for flagging nobody."""
        import polars as pl

        shown = pl.Series("threshold", self._view.axis(score).user_scores(inner))
        # Not clear(1), which needs Polars' threads and so hangs in a forked worker.
        return pl.Series("threshold", [None], shown.dtype).append(shown).rechunk()

    @cached_property
    def _summary(self) -> "Summary":
        from scorecheck.summary.build import summarize

        found = summarize(self._whole, self._view, self._earlier, self._backlog, self._flags)
        return with_gates(found) if self._is_gated else found

    @cached_property
    def _earlier(self) -> dict[str, Earlier]:
        return measured([self._opened])[0]

    def _draw(self, drawing: str, score: str | None, ax: "Axes | None", **given: Any) -> "Axes":
        """Draw a chart of the report for one score, or for all."""
        from scorecheck.report.figures import draw

        return draw(drawing, self._summary, self._scores(score), ax, **given)


def check_threshold(threshold: float | None) -> None:
    check_range("threshold", threshold, -math.inf, math.inf, "[]")


def for_each_score(method: Table) -> Table:
    """Let a method that gives one score's frame give those of all, where none is named."""
    signature = inspect.signature(method)

    @wraps(method)
    def table(self: Questions, *args: Any, **named: Any) -> "pl.DataFrame":
        given, scores = signature.bind(self, *args, **named).arguments, self._view.scores
        if given.get("score") is not None or len(scores) == 1:
            return method(**given)
        return stacked({name: method(**given | {"score": name}) for name in scores}, "score")

    return cast(Table, table)

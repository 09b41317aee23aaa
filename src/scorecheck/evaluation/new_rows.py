"""A policy beside rows that it was not chosen on: the options that read them, and their flags."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from scorecheck.core.arrays import Array, Bools, Ints
from scorecheck.core.values import name_of
from scorecheck.core.wording import plural
from scorecheck.engine.dataset import Dataset
from scorecheck.engine.view import View
from scorecheck.errors import InputError, spell_option, suggest
from scorecheck.options import COSTS, FOR_NEW_ROWS, OPTIONS, make_options
from scorecheck.options.checks import as_tuple
from scorecheck.questions.budgets.contents import contents
from scorecheck.questions.budgets.queue import AT_CUTOFF, ZONES
from scorecheck.questions.policies.flagging import queue_rule, sure_flags
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.thresholds.flags import Flags
from scorecheck.reduce.batch import Batch, Field
from scorecheck.reduce.checking import CheckedBatch
from scorecheck.reduce.layout import Layout
from scorecheck.sources import fetched, first_column, open_source
from scorecheck.sources.unlabeled import WithoutEvents, with_zeros

_NO_LABEL = Field("\0label", "label")
_LEFT_OUT = -1


def options_to_flag(policy: Policy) -> dict[str, Any]:
    """Those under which an evaluation holds all that the policy looks at."""
    cut = [f"{name}={','.join(map(name_of, edges))}" for name, edges in policy.groups if edges]
    needed = {
        "reverse": [policy.score] if policy.lower_is_positive else None,
        "by": [name for name, _ in policy.groups],
        "cut": cut,
        "cross": len(policy.groups) > 1,
    }
    own = ("scale", "grade_order", "current", "value", "top", "per", "time")
    return {k: e for k, e in (needed | {k: getattr(policy, k) for k in own}).items() if e}


def options_to_judge(policy: Policy, given: Mapping[str, Any]) -> dict[str, Any]:
    """The user's options, with the policy's where there are none."""
    options = {name: value for name, value in given.items() if as_tuple(value)}
    if options.keys().isdisjoint(COSTS) and policy.prices:
        options = {"value": policy.priced_value, **dict(policy.prices), **options}
    for name, needed in options_to_flag(policy).items():
        theirs = OPTIONS[name].checked(options[name]) if options.get(name) else None
        if name in ("reverse", "by", "cut"):
            if not (name == "reverse" and options.get("lower_is_positive")):
                options[name] = tuple(dict.fromkeys([*(theirs or ()), *needed]))
        elif theirs is None or set(as_tuple(theirs)) == set(as_tuple(needed)):
            options[name] = needed
        else:
            listed = ", ".join(map(repr, as_tuple(needed)))
            raise InputError(
                f"The policy was made with {spell_option(name)} as {listed}, and flags by that. "
                f"Leave {spell_option(name)} out."
            )
    return options


def check_score(policy: Policy, view: View) -> None:
    """Refuse a score that does not mean what it meant when the policy was chosen."""
    if (score := policy.score) is None:
        return
    if score not in view.scores:
        raise InputError(
            f"The policy flags by {score!r}, which is not among the scores. Add it, or name none."
        )
    axis = view.axis(score)
    if axis.reversed != policy.lower_is_positive:
        raise InputError(f"In the policy a higher {score!r} means an event, so do not reverse it.")
    reading = getattr(policy.risk, "reading", None)
    if reading and reading.out_of_range(np.array([axis.least, axis.most])).any():
        raise InputError(
            f"{score!r} runs from {axis.least:g} to {axis.most:g}, but the policy takes scores "
            f"from 0 to {reading.top}."
        )


def _cells_of(layout: Layout, flags: Flags, batch: Batch) -> Ints:
    cells = _same_cell(_LEFT_OUT, batch)
    if rows := CheckedBatch(with_zeros(batch, _NO_LABEL), layout).rows():
        cells[slice(None) if rows.origin is None else rows.origin] = flags.cells(rows)
    return cells


def _same_cell(cell: int, batch: Batch) -> Ints:
    return np.full(len(next(iter(batch.columns.values())).values), cell)


class NewRows:
    """Making one reads the rows, to refuse bad input and to find where a budget ends. Then each
    batch is flagged once, in order."""

    def __init__(self, policy: Policy, data: Any, given: Mapping[str, Any]) -> None:
        for name in given.keys() - FOR_NEW_ROWS:
            advice = suggest(name, FOR_NEW_ROWS)
            raise InputError(f"There is no option {name!r} for new rows. {advice}")
        options = make_options({**given, **options_to_flag(policy)})
        self.options = replace(options, batch_rows=options.rows_at_once)
        self.data = fetched(data, options)
        layout = Layout(_NO_LABEL.name, as_tuple(policy.score), options)
        self.fields = [each for each in layout.fields if each != _NO_LABEL]
        self._room: dict[int, int] = {}  # for rows at the cutoff, in each period's cell of them
        self.tied = self.tied_flagged = 0
        if not self.fields:  # any column tells how many rows there are
            self.fields = [Field(first_column(self.data, self.options), "feature")]
        self._source = open_source(self.data, self.fields, self.options)
        self._chances: Array = np.arange(2.0)
        if policy.kind in ("nobody", "everybody"):
            self._cells = partial(_same_cell, int(policy.kind == "everybody"))
            return
        view = View(Dataset(WithoutEvents(self._source, _NO_LABEL), layout), options)
        check_score(policy, view)
        flags = self._queue(policy, view) if policy.kind == "budget" else sure_flags(view, policy)
        self._cells, self._chances = partial(_cells_of, layout, flags), flags.chances

    def _queue(self, policy: Policy, view: View) -> Flags:
        held = view.dataset.planner.answer(contents(view, queue_rule(view, policy)))
        chances, sizes = held.queue.chances, held.sum_w.sum(axis=0)
        for cell in range(AT_CUTOFF, len(chances), ZONES):
            if chances[cell] < 1:
                self._room[cell] = round(chances[cell] * sizes[cell])
                self.tied += round(sizes[cell])
        self.tied_flagged = sum(self._room.values())
        return held.queue

    def all_flagged(self) -> Bools:
        return self._settled(self._source.fold(self._cells, np.concatenate))

    def flagged(self, batch: Batch) -> tuple[Bools, Bools]:
        """With the rows that were left out for a missing value."""
        cells = self._cells(batch)
        return self._settled(cells), cells == _LEFT_OUT

    def _settled(self, cells: Ints) -> Bools:
        """The first rows of a tie fill the budget."""
        flagged: Bools = np.append(self._chances == 1, False)[cells]
        tied = np.flatnonzero(np.isin(cells, [cell for cell, room in self._room.items() if room]))
        for cell in np.unique(cells[tied]).tolist():
            taken = tied[cells[tied] == cell][: self._room[cell]]
            flagged[taken] = True
            self._room[cell] -= len(taken)
        return flagged

    @property
    def tie(self) -> str | None:
        if not self.tied:
            return None
        return (
            f"{plural(self.tied, 'row')} are tied where the budget ends, which has room for "
            f"{self.tied_flagged:,} of them. Those that come first were flagged."
        )


def scores_to_judge(policy: Policy, given: Sequence[str]) -> Sequence[str]:
    if not given and policy.score is None:
        raise InputError(
            f"This policy uses no score, but a report needs one. Name it in "
            f"{spell_option('score')}."
        )
    return given or as_tuple(policy.score)

"""``Policy``: what gets flagged, ready to be saved, applied and run as SQL."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from scorecheck.core.arrays import Bools
from scorecheck.engine.view import View
from scorecheck.errors import InputError, spell_option
from scorecheck.evaluation.base import Questions, check_threshold
from scorecheck.evaluation.new_rows import NewRows
from scorecheck.options import COSTS, OPTIONS
from scorecheck.options.checks import check_choice
from scorecheck.options.policy import LoadedPolicy
from scorecheck.questions.policies import policy as plain
from scorecheck.questions.policies import sql, stored
from scorecheck.questions.policies.in_force import in_force
from scorecheck.questions.policies.shape import Kind
from scorecheck.questions.policies.summary import best_of, priced

_NEEDS = {
    "current": ("current",),
    "threshold": ("score",),
    "current_or_threshold": ("current", "score"),
    "expected_loss": ("value", "costs", "risk"),
    "budget": ("score", "top"),
    "by_group": ("score", "by", "groups", "thresholds"),
}
# A case has its highest score, and meets a rule if any row does. So these flag it by its rows.
_OF_ROWS_AND_CASES = ("nobody", "everybody", "current", "threshold", "current_or_threshold")


@dataclass(frozen=True, repr=False)
class Policy(plain.Policy):
    """What gets flagged. Get one from ``Evaluation.policy`` or :meth:`load`.

    ``kind`` is "nobody", "everybody", "current" (today's rules), "threshold", "expected_loss",
    "budget", "by_group" or "current_or_threshold". ``score`` is the column that it uses, and
    ``threshold`` the score from which it flags; either is None where the kind has none.

    >>> import scorecheck
    >>> found = scorecheck.evaluate([1, 0, 1, 0], [0.9, 0.7, 0.4, 0.1], cost_fp=1, cost_fn=10)
    >>> found.policy()
    <Policy threshold: score='score', threshold=0.4>
    """

    _inputs: Sequence[Path] = field(default=(), compare=False)  # which it may not replace

    def __post_init__(self) -> None:
        check_choice("kind", self.kind, get_args(Kind))
        for name in _NEEDS.get(self.kind, ()):
            if getattr(self, name) in (None, ()):
                raise InputError(
                    f"A policy of the kind {self.kind!r} needs {name}. Get one from "
                    "evaluate(...).policy()."
                )
        check_threshold(self.threshold)

    def flag(self, table: Any, **options: Any) -> Bools:
        """Say which rows get an alert.

        A budget is filled from these rows. Of rows that tie for its last places the first are
        flagged, with a warning. A missing value or an unknown group is an ``InputError``.

        Parameters
        ----------
        table
            New rows with the same column names, as ``data`` in ``evaluate``. They need no labels.
        **options
            Those of ``evaluate`` that read a table, such as ``sheet`` or ``join``. With
            ``missing="drop"``, a row with a missing value is not flagged.

        Returns
        -------
        numpy.ndarray
            True or false for each row, in order.

        Examples
        --------
        >>> Policy("threshold", "risk", 0.4).flag({"risk": [0.1, 0.4, 0.8]}).tolist()
        [False, True, True]
        """
        if options.get("where"):
            raise InputError("flag() answers for every row, so it takes no where=.")
        rows = NewRows(self, table, options)
        if rows.tie:
            warnings.warn(rows.tie, stacklevel=2)
        return rows.all_flagged()

    def to_sql(self) -> str:
        """Write it as a condition in standard SQL, for a database or ``where``.

        SQL refuses no row: a missing value or an unknown group makes the condition null. A budget
        depends on the other rows, so it has no condition, and is an ``InputError``.

        Returns
        -------
        str

        Examples
        --------
        >>> Policy("threshold", "risk", 0.4).to_sql()
        '"risk" >= 0.4'
        """
        from scorecheck.sources.selection.rule import Rule

        return sql.condition(replace(self, current=tuple(Rule(e).portable for e in self.current)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as versioned JSON, whole or not at all.

        Parameters
        ----------
        path
            The file to write.

        Returns
        -------
        None
        """
        stored.POLICY.save(path, stored.written(self), self._inputs)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Policy":
        """Read what :meth:`save` wrote. A damaged or newer file is an ``InputError``.

        Parameters
        ----------
        path
            The file to read.

        Returns
        -------
        Policy
        """
        return cls(**stored.POLICY.load(path, stored.read))

    def __repr__(self) -> str:
        shown = ("current", "score", "threshold", "value", "top", "per", "by")
        own = (f"{k}={e!r}" for k in shown if (e := getattr(self, k)) not in (None, ()))
        return f"<Policy {self.kind}: {', '.join(own)}".removesuffix(": ") + ">"


class PolicyQuestions(Questions):
    def policy(self, kind: Kind | None = None) -> Policy | None:
        """The policy in force: the one given, or else the one advised for the costs or limits.

        Parameters
        ----------
        kind
            Return the best of this kind among :meth:`policies` instead, such as "by_group".

        Returns
        -------
        Policy or None
            None where there is no aim, or no policy meets it.

        Examples
        --------
        >>> import scorecheck
        >>> found = scorecheck.evaluate([1, 0, 1, 0], [0.9, 0.7, 0.4, 0.1], cost_fp=1, cost_fn=10)
        >>> found.policy().flag({"score": [0.3, 0.5]}).tolist()
        [False, True]
        """
        check_choice("kind", kind, get_args(Kind))
        found = self._answer(best_of(self._view, kind) if kind else in_force(self._view))
        if found is None and kind and (kinds := self._kinds()):
            raise InputError(f"No policy is of the kind {kind!r} here. There are: {kinds}.")
        return _handed_over(found, self._view, self._inputs) if found else None

    def _kinds(self) -> str:
        return ", ".join(
            dict.fromkeys(each.price.kind for each in self._answer(priced(self._view)))
        )


def _handed_over(policy: plain.Policy, view: View, inputs: Sequence[Path]) -> Policy:
    options = view.options
    if options.case and policy.kind not in _OF_ROWS_AND_CASES:
        raise InputError(
            f"This policy flags whole cases of {spell_option('case', options.case)}, so it cannot "
            "be applied to rows. Make a table with one row for each case, and evaluate that."
        )
    is_saved = isinstance(options.policy, LoadedPolicy) and policy == options.policy.policy
    known = {} if is_saved else _columns_and_costs(policy, view)
    return Policy(**{**vars(policy), **known, "_inputs": inputs})


def _columns_and_costs(policy: plain.Policy, view: View) -> dict[str, Any]:
    options = view.options
    prices = tuple((k, float(e)) for k in sorted(COSTS) if (e := getattr(options, k)) is not None)
    known: dict[str, Any] = {"prices": prices, "priced_value": options.value if prices else None}
    if policy.score:
        axis = view.axis(policy.score)
        known |= {"scale": axis.scale, "float32": bool(axis.dtype == np.float32)}
        known["grade_order"] = tuple(options.grade_order) if axis.rating else ()
        if policy.kind == "budget" and axis.is_rule:  # new rows may hold no alert to show that
            known["threshold"] = axis.alert
    if policy.by:
        known["groups"] = tuple((e, options.edges.get(e, ())) for e in options.groupings[policy.by])
    return known


def loaded(given: Any) -> LoadedPolicy | None:
    """The option ``policy``, from a path or a policy."""
    if given is None or isinstance(given, LoadedPolicy):
        return given
    if not isinstance(given, str | os.PathLike | Policy):
        raise InputError(f"{spell_option('policy')} takes a Policy, or the path of a saved one.")
    policy = given if isinstance(given, Policy) else Policy.load(given)
    return LoadedPolicy.of(OPTIONS["policy"].checked(given), policy, given)

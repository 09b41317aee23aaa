"""An evaluation's methods about rating grades and zones."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from scorecheck.errors import InputError, spell_option
from scorecheck.evaluation.base import Questions, for_each_score
from scorecheck.evaluation.frames import cells, frame
from scorecheck.questions.grades.summary import back_test
from scorecheck.questions.migration.shape import Migration
from scorecheck.questions.zones.summary import in_zones

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes


class GradeQuestions(Questions):
    @for_each_score
    def grades(self, score: str | None = None) -> "pl.DataFrame":
        """The back-test of each rating grade, the safest first. Needs ``grade`` or ``grade_order``
        in ``evaluate``.

        The p-values are one-sided: small where ``predicted`` is too low. ``light`` is "amber" below
        5% and "red" below 1% in Jeffreys' test, or in Vasicek's under ``default_correlation``. Only
        ``adjusted_p_value`` and ``fails`` allow for the number of grades.

        Returns
        -------
        polars.DataFrame
            A row for each ``grade``, with its ``rows``, ``events`` and ``expected`` events, and its
            ``predicted`` and ``observed`` rates. ``value`` is an amount: the total of the column
            given as ``value``. ``jeffreys_p_value``, ``binomial_p_value`` and ``vasicek_p_value``
            are of this grade alone, and ``reason`` says why one is null. ``share_of_rows`` is the
            grade's part of the book.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> evaluation = evaluate(
        ...     [1, 0, 1, 0], [0.1, 0.1, 0.01, 0.01], grade=list("BBAA"), count=[9, 91, 5, 95]
        ... )
        >>> evaluation.grades().select("grade", "events", "expected", "light").rows()
        [('A', 5.0, 1.0, 'red'), ('B', 9.0, 10.0, 'green')]
        """
        found = self._answer(back_test(self._view, self._graded(score)))
        return _every_column(found.table)

    def plot_grades(self, score: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw each grade's predicted and observed rate, on a logarithmic axis.

        Parameters
        ----------
        score
            The name of a score. It may be left out where there is only one.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return self._draw("grades.rates", self._graded(score), ax)

    def migration(self) -> "pl.DataFrame":
        """How borrowers moved between grades. Needs ``grade``, ``id`` and ``reference``.

        Returns
        -------
        polars.DataFrame
            The ``borrowers`` for each grade ``before`` and each grade ``now``. ``now`` is null for
            those who left, and ``before`` for those who joined.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> then = {"id": [1, 2], "y": [0, 1], "pd": [0.1, 0.3], "grade": ["A", "B"]}
        >>> now = then | {"id": [3, 1]}
        >>> found = evaluate("y", "pd", data=now, reference=then, grade="grade", id="id")
        >>> found.migration().filter(borrowers=1).rows()
        [('A', 'B', 1.0), ('B', None, 1.0), (None, 'A', 1.0)]
        """
        return frame(self._migration().cells(), ["before", "now", "borrowers"], before=str, now=str)

    def plot_migration(self, ax: "Axes | None" = None) -> "Axes":
        """Draw where each grade's borrowers went, as a heat map.

        Returns
        -------
        matplotlib.axes.Axes
        """
        self._migration()
        return self._draw("migration.heat_map", None, ax)

    def _migration(self) -> Migration:
        reference = self._earlier.get("reference")
        if isinstance(found := reference.migration if reference else None, Migration):
            return found
        needs = ", ".join(map(spell_option, ("grade", "id", "reference")))
        raise InputError(f"There is no migration matrix, because {found or f'it needs {needs}'}.")

    @for_each_score
    def zones(
        self, score: str | None = None, *, zones: float | Sequence[float] | None = None
    ) -> "pl.DataFrame":
        """The rows, events and value in each zone of the score, from the lowest up.

        Parameters
        ----------
        zones
            The edges. A score on one lies on the side that this threshold would flag. By default,
            what ``evaluate`` was given.

        Returns
        -------
        polars.DataFrame
            A row for each zone, whose edges are the scores ``low`` and ``high``, or null at an open
            end. Its event ``rate`` has the limits ``rate_low`` and ``rate_high``. ``value`` and
            ``event_value`` are amounts: the total of the column given as ``value``, in all its rows
            and in its events. ``share_of_rows``, ``share_of_events`` and ``share_of_value`` are of
            all zones, and ``predicted`` is its mean probability. With ``audit``, the zones of the
            first score are its strata, and columns that start with ``audit_`` are added.

        Examples
        --------
        >>> from scorecheck import evaluate
        >>> evaluation = evaluate([1, 1, 0, 0], [500, 520, 560, 600], lower_is_positive=True)
        >>> evaluation.zones(zones=[520, 560]).select("high", "rows", "events").rows()
        [(520.0, 2.0, 2.0), (560.0, 1.0, 0.0), (None, 1.0, 0.0)]
        """
        view = self._view.with_options(zones=zones)
        if not view.options.zones:
            raise InputError(f"Zones need their edges: {spell_option('zones')}.")
        return _every_column(self._answer(in_zones(view, self._score(score))))

    def _graded(self, score: str | None) -> str:
        if not self._view.dataset.layout.grade_columns:
            raise InputError(
                f"There are no grades without {spell_option('grade')} or "
                f"{spell_option('grade_order')}."
            )
        return self._score(score)


def _every_column(results: Sequence[object]) -> "pl.DataFrame":
    rows = list(map(cells, results))
    return frame(rows, [name for name in rows[0] if name != "audit"])

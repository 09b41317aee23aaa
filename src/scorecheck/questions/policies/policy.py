"""What gets flagged."""

from dataclasses import dataclass

from scorecheck.questions.policies.shape import Kind
from scorecheck.questions.recalibration.maps import Map
from scorecheck.questions.thresholds.goal import Costs
from scorecheck.reduce.partitions import Period


@dataclass(frozen=True)
class Policy:
    """All that it takes to flag new rows, in the user's terms. A kind sets only what it uses."""

    kind: Kind
    score: str | None = None
    threshold: float | None = None  # flags from here up, or down if ``lower_is_positive``
    lower_is_positive: bool = False
    # Today's rules, as conditions. A row is flagged if any holds.
    current: tuple[str, ...] = ()
    # Expected loss, or the order of a budget: risk times what is at stake, against an alert's cost.
    value: str | None = None
    costs: Costs | None = None
    risk: Map | float | None = None  # a number where no score is used
    # A budget.
    top: int | None = None
    per: Period | None = None
    time: str | None = None
    # A threshold for each group. None flags nobody there.
    by: str | None = None
    thresholds: tuple[tuple[str, float | None], ...] = ()
    # How the columns are read. Only a policy that leaves its evaluation needs these.
    scale: str | None = None
    grade_order: tuple[str, ...] = ()  # of a score that is a rating
    float32: bool = False  # whether the score was stored so
    groups: tuple[tuple[str, tuple[float, ...]], ...] = ()  # each column of ``by``, and its edges
    # The options for costs, and the column of amounts, with which it was priced.
    prices: tuple[tuple[str, float], ...] = ()
    priced_value: str | None = None

"""The sampling design, and the interval rules that every question shares.

Notation: a row has weight w and influence z, the derivative of a statistic by w. A unit is what was
sampled independently: a row, or a cluster. ``sum_w`` is Σw and ``square`` is Σw². Squares are taken
of w / ``Rows.unit``, a constant that keeps them in range. An array by class has the non-events
first. A cell is a range of scores, and a tally has those sums by class and cell.
"""

from scorecheck.design.censored import Censored, CensoredClusters
from scorecheck.design.clustered import Clustered
from scorecheck.design.independent import Design
from scorecheck.engine.view import View

__all__ = ["Design", "design_of"]


def design_of(view: View) -> Design:
    if view.censored:
        return Censored(view) if view.options.cluster is None else CensoredClusters(view)
    return Design(view) if view.options.cluster is None else Clustered(view)

"""Charts of alert budgets."""

import math
from collections.abc import Sequence
from typing import Any

from scorecheck.questions.shape import Summary
from scorecheck.report import style


def catch(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    """Events caught against the number of alerts, with the interval at the budget."""
    budgets = {name: found for name in scores if (found := summary.scores[name].budget)}
    for score, budget in budgets.items():
        line = style.line(summary, score)
        assert budget.curve is not None
        ax.plot(budget.curve.top, budget.curve.caught, **line)
        value, low, high = style.with_limits([budget.caught])
        reach = None if math.isnan(budget.caught.low) else [value - low, high - value]
        ax.errorbar([budget.top], value, reach, fmt="o", capsize=3, color=line["color"])
    ax.axvline(budget.top, **style.GUIDE)
    ax.set_xlabel(f"Alerts a {budget.per}" if budget.per else "Alerts")
    recorded = summary.verification and summary.verification.unverified
    ax.set_ylabel("Recorded events caught" if recorded else "Events caught")
    ax.set_xlim(left=0)
    ax.set_ylim(bottom=0)
    style.legend(ax, loc="upper left")

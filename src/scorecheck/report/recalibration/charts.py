"""The chart of what miscalibration does to the cost rule."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from scorecheck.questions.shape import Summary
from scorecheck.report import style
from scorecheck.report.calibration.charts import label_rates

_CLOSEST = 1e-9  # to 0 or 1, so that the axes stay finite


def cost_rule(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    """Each score's recalibration around the threshold that the costs give."""
    costs = {s: found for s in scores if (found := summary.scores[s].miscalibration_cost)}
    if not costs:
        return
    threshold = next(iter(costs.values())).threshold
    marks = [threshold, *(at for each in costs.values() if (at := each.equivalent_threshold) > 0)]
    low = max(min(marks) / 10, _CLOSEST)
    given = np.geomspace(low, min(max(*marks, low) * 10, 1 - _CLOSEST), 200)
    for name, found in costs.items():
        fitted, line = found.calibrator, style.line(summary, name)
        log_odds = fitted.intercept + fitted.slope * np.log(given / (1 - given))
        ax.plot(given, np.exp(-np.logaddexp(0, -log_odds)), **line)
        if found.equivalent_threshold > 0:
            ax.plot(found.equivalent_threshold, threshold, "o", color=line["color"])
    ax.plot(given, given, **style.GUIDE, label="calibrated")
    for draw in (ax.axhline, ax.axvline):
        draw(threshold, color=style.INK, linewidth=0.7)
    ax.set(xscale="log", yscale="log", xlim=(given[0], given[-1]), ylim=(given[0], given[-1]))
    ax.set(xlabel="Probability as given", ylabel="Recalibrated probability")
    for axis in (ax.xaxis, ax.yaxis):
        label_rates(axis, given[0], given[-1])
    style.legend(ax, loc="upper left")

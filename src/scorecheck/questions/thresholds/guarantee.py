"""The recall that a sample must show for a floor to hold on new rows with a stated confidence.

For n independent events, the true recall at the k-th highest event score is at least a
Beta(k, n - k + 1) variable, whatever the scores' distribution (Wilks's tolerance limit).
"""

import math

import numpy as np

from scorecheck.design import design_of
from scorecheck.design.counts import FN, TP
from scorecheck.design.intervals import crossing
from scorecheck.engine.view import View
from scorecheck.measures.counts import matrix_from
from scorecheck.questions.thresholds.shape import Guarantee
from scorecheck.reduce.tally import EVENT, Tally

# Fewer units with events cannot show how alike a unit's events are, so each counts as one.
_LEAST_UNITS = 10


def _required_recall(recall: float, level: float, events: float) -> float:
    from scipy.special import betainc

    risk = (1 - level) * (1 + 1e-9)
    return crossing(lambda r: betainc(r * events, (1 - r) * events + 1, recall) <= risk, 0.0, 1.0)


async def guarantee_for(view: View, tally: Tally) -> Guarantee:
    recall = view.options.guarantee_recall
    assert recall is not None
    exact, level = design_of(view).counts_events, view.promised or view.level
    events: float = (await view.totals()).events.rows
    if not exact:
        # Rounded, so that equal weights are worth exactly as many events as there are.
        events = round(await _effective_events(view, tally, recall), 6)
    needed = math.ceil(math.log1p(-level) / math.log(recall) * (1 - 1e-12))
    required = _required_recall(recall, level, events) if events >= needed else math.nan
    return Guarantee(recall, level, events, needed, required, exact)


async def _effective_events(view: View, tally: Tally, recall: float) -> float:
    """From the variance of recall at the threshold nearest the target (Woodruff's method), and
    never more than Kish's effective number."""
    design, kish = design_of(view), (await view.totals()).events.effective_rows
    inner = np.flatnonzero(tally.events)[1:]
    if len(inner) and (await design.units())[1] >= _LEAST_UNITS:
        recalls = tally.flagged[EVENT, inner] / tally.flagged[EVENT, 0]
        nearest = inner[np.round(np.abs(recalls - recall), 12).argmin()]
        size = await design.effective_rows(
            await matrix_from(view, tally.merged([nearest]), 1), [TP], [FN]
        )
        if size > 0:
            return min(kish, size)
    return (await design.sizes())[EVENT]

"""What a calibrator was fitted to, and what its user should know before relying on it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scorecheck.core.wording import by_time, percent, plural
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.errors import spell_option
from scorecheck.questions.recalibration.amounts import Fingerprint
from scorecheck.questions.recalibration.maps import BrokenLine, Curve, Map, Reading
from scorecheck.reduce.axis import Axis
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

# Below this, recalibration tends to add about as much noise as it removes.
_FEW_EVENTS = 100


async def origin_of(view: View, score: str) -> dict[str, Any]:
    totals, recorded, fingerprint = await gather(
        view.totals(), view.everyone.totals(), view.everyone.run(Fingerprint(score))
    )
    return {
        "rows": recorded.rows,
        "events": totals.events.rows,
        "event_rate": totals.event_rate,
        "fingerprint": f"{fingerprint:016x}",
    }


async def notes_on(view: View, score: str, found: Map, *, fitted_here: bool) -> tuple[str, ...]:
    axis = view.axis(score)
    totals, (certain, wrong) = await gather(
        view.totals(), view.everyone.run(_CountCertain(score, axis, found.reading))
    )
    notes = []
    if fitted_here and (rarer := min(totals.events.rows, totals.nonevents.rows)) < _FEW_EVENTS:
        noun = "event" if rarer == totals.events.rows else "non-event"
        notes.append(f"It rests on only {plural(rarer, noun)}, so it is itself uncertain.")
    if fitted_here and (horizon := view.options.horizon):
        notes.append(f"It gives the risk {by_time(horizon, view.options.follow_up)}, and no other.")
    if totals.unverified:
        notes.append(
            f"{percent(totals.unverified / totals.sum_w)} of the rows were never verified and "
            "count as non-events. A fit to them gives the chance that an event is recorded, which "
            "is lower than the chance that it happens, and a gain on them rewards that."
        )
    if found.reading.scale == "raw":
        why = f" ({axis.not_probability})" if axis.not_probability else ""
        notes.append(f"The score was not read as a probability{why}, so there is no before.")
    if isinstance(found, BrokenLine):
        return (*notes, *_on_certainty(found))
    if certain:
        notes.append(
            f"A probability of exactly 0 or 1 takes no part in the fit and stays as it is: "
            f"{plural(certain, 'row')}, {wrong:,} wrong. The isotonic method can move them, and "
            f"so can {spell_option('clip', 0.001)}."
        )
    return (*notes, *_on_direction(found))


def _on_certainty(line: BrokenLine) -> list[str]:
    ends = [str(each) for each in (0, 1) if each in line.probabilities]
    if not ends:
        return []
    return [
        f"It gives a probability of exactly {' or '.join(ends)} where it saw only one class. One "
        "exception among new rows makes log loss infinite. To prevent that, add "
        f"{spell_option('clip', 1e-6)}."
    ]


def _on_direction(curve: Curve) -> list[str]:
    if min(curve.a, curve.b) < 0:
        return ["The slope is negative, so the calibrator reverses the ranking."]
    if curve.a == curve.b == 0:
        return ["The score does not rise with the outcome, so every row gets one probability."]
    return []


@dataclass(frozen=True)
class _CountCertain(Pass[tuple[int, int]]):
    """Observations whose log-odds are infinite, and those of them that were wrong."""

    score: str
    axis: Axis
    reading: Reading

    def run(self, rows: Rows) -> tuple[int, int]:
        log_odds = self.reading.log_odds(self.axis.user_scores(rows.scores[self.score]))
        chosen = np.flatnonzero(np.isinf(log_odds))
        counts = np.ones(len(chosen)) if rows.count is None else rows.count[chosen]
        return int(counts.sum()), int(counts[(log_odds[chosen] > 0) != rows.event[chosen]].sum())

"""Every measure that has a key: the shared catalogue, and those that belong to one question."""

from scorecheck.core.estimate import Estimate
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import CATALOGUE, EVENT_RATE
from scorecheck.measures.measure import Measure, Subject
from scorecheck.questions.calibration.fits import COEFFICIENTS
from scorecheck.questions.ranking.curves import ks
from scorecheck.questions.thresholds.confusion import COST


class _LargestGap(Measure):
    async def linearize(self, view: View, subject: Subject) -> str:
        return "KS is a maximum, so a difference in it has no interval"

    async def interval(self, view: View, subject: Subject) -> Estimate:
        return await ks(view, subject.score)


_OWN = (_LargestGap("ks", "KS"), *COEFFICIENTS, COST, EVENT_RATE)
MEASURES = CATALOGUE | {each.key: each for each in _OWN}

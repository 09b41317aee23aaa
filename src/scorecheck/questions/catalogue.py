"""Every measure that has a key: the shared catalogue, and those that belong to one question."""

from collections.abc import Collection
from dataclasses import dataclass

from scorecheck.core.estimate import Estimate, undefined
from scorecheck.engine.view import View
from scorecheck.errors import InputError, suggest
from scorecheck.measures.catalogue import CATALOGUE, EVENT_RATE
from scorecheck.measures.measure import Measure, Subject
from scorecheck.questions.calibration.fits import COEFFICIENTS
from scorecheck.questions.calibration.ici import ici
from scorecheck.questions.ranking.curves import ks
from scorecheck.questions.thresholds.confusion import COST


@dataclass(frozen=True)
class Undefined(Measure):
    reason: str

    async def linearize(self, view: View, subject: Subject) -> str:
        return self.reason

    async def interval(self, view: View, subject: Subject) -> Estimate:
        return undefined(self.reason)


class _LargestGap(Undefined):
    async def interval(self, view: View, subject: Subject) -> Estimate:
        return await ks(view, subject.score)


class _MeanGap(Undefined):
    async def interval(self, view: View, subject: Subject) -> Estimate:
        return await ici(view, subject.score)


_ICI = _MeanGap(
    "ici", "ICI", "noise adds to an ICI, so a difference in it has no interval", best="lowest"
)
_KS = _LargestGap("ks", "KS", "KS is a maximum, so a difference in it has no interval")
_OWN = (_KS, *COEFFICIENTS, _ICI, COST, EVENT_RATE)
MEASURES = CATALOGUE | {each.key: each for each in _OWN}
KEYS = (*MEASURES, "net_benefit")  # net benefit is made for one threshold, which sets its prices
_BY_METHOD = {f"calibration_{each.key}": each.key for each in COEFFICIENTS}


def key_of(name: str, among: Collection[str] = KEYS) -> str:
    """A measure's key in the JSON, from that key or from the name of its method."""
    names = {key: key for key in among} | {n: key for n, key in _BY_METHOD.items() if key in among}
    if not isinstance(name, str) or name not in names:
        raise InputError(f"There is no measure {name!r} here. {suggest(str(name), names)}")
    return names[name]

"""Small pictures of the estimates behind the advice: a dot and an interval on a scale."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from os.path import commonprefix

from scorecheck.core.estimate import Estimate, with_interval
from scorecheck.core.wording import decimal, number, percent, signed
from scorecheck.questions.shape import Summary
from scorecheck.report.advice import Advice
from scorecheck.report.thresholds.rule import event_noun

_MOST_SCORES = 6
_LONGEST_LABEL = 30
_FARTHEST_RATIO = 100.0


@dataclass(frozen=True)
class Mark:
    """Places are in percent of the scale. ``reach`` is None without an interval."""

    label: str
    words: str
    place: float
    reach: tuple[float, float] | None
    advised: bool


@dataclass(frozen=True)
class Glance:
    """``ticks`` are places with their labels, and ``zone`` is a stretch to shade."""

    title: str
    marks: Sequence[Mark]
    ticks: Sequence[tuple[float, str]]
    zone: tuple[float, float] | None = None


@dataclass(frozen=True)
class _Scale:
    low: float
    high: float
    write: Callable[[float], str]
    logarithmic: bool = False

    def place(self, value: float) -> float:
        ends = (self.low, min(max(value, self.low), self.high), self.high)
        low, inside, high = map(math.log, ends) if self.logarithmic else ends
        return round(100 * (inside - low) / (high - low), 2)

    def marks(self, found: dict[str, Estimate], advised: str | None = None) -> list[Mark]:
        shared = _shared_start(list(found))
        return [
            Mark(
                ("…" if shared else "") + label.removeprefix(shared),
                with_interval(each, self.write),
                self.place(each.value),
                None if math.isnan(each.low) else (self.place(each.low), self.place(each.high)),
                advised in (label, None),
            )
            for label, each in found.items()
            if not math.isnan(each.value)
        ]

    def ticks(self, *values: float, unit: str = "") -> list[tuple[float, str]]:
        return [(self.place(each), f"{each * (100 if unit else 1):g}{unit}") for each in values]


def glances(summary: Summary, advice: Advice) -> list[list[Glance]]:
    """Those for the model, its probabilities and the rule."""
    drawn = (each(summary, advice) for each in (_ranking, _calibration, _rule))
    return [[each for each in several if each.marks] for several in drawn]


def _ranking(summary: Summary, advice: Advice) -> Iterator[Glance]:
    aucs = {name: each.ranking.auc for name, each in summary.scores.items()}
    ranked = sorted(aucs, key=lambda name: (name != advice.score, -aucs[name].value))
    shown = {name: each for name, each in aucs.items() if name in ranked[:_MOST_SCORES]}
    least = min(_ends(shown), default=0.5)
    scale = _Scale(0 if least < 0.5 else 0.5 if least < 0.8 else 0.8, 1, decimal)
    title = "AUC" + (
        f", for {len(shown)} of the best among {len(aucs)}" if len(shown) < len(aucs) else ""
    )
    ticks = scale.ticks(scale.low, (scale.low + 1) / 2, 1)
    yield Glance(_on_labels(summary, title), scale.marks(shown, advice.score), ticks)
    if len(aucs) == 2:  # two intervals can overlap where the paired difference is clear
        paired = next(each for each in summary.comparisons if each.measure == "auc")
        gap = {f"{paired.score} minus {paired.baseline}": paired.difference}
        reach = float(f"{1.5 * max(map(abs, _ends(gap)), default=0):.1g}") or 0.01
        scale = _Scale(-reach, reach, signed)
        yield Glance("", scale.marks(gap), scale.ticks(-reach, 0, reach))


def _calibration(summary: Summary, advice: Advice) -> Iterator[Glance]:
    names = summary.scores if len(summary.scores) == 2 else [advice.score]
    judged = {name: found for name in names if (found := summary.scores[name].calibration)}
    ratios = {name: each.observed_over_expected for name, each in judged.items()}
    tolerance = summary.options.tolerance
    factors = [max(each, 1 / each) for each in _ends(ratios) if each > 0]
    reach = 2.0 ** math.ceil(math.log2(max(tolerance, min(max([1, *factors]), _FARTHEST_RATIO))))
    scale = _Scale(1 / reach, reach, number, logarithmic=True)
    yield Glance(
        _on_labels(summary, "Observed over expected events, in all"),
        scale.marks(ratios, advice.score),
        [(0, f"1/{reach:g}"), *scale.ticks(1, reach)],
        (scale.place(1 / tolerance), scale.place(tolerance)),
    )


def _rule(summary: Summary, advice: Advice) -> Iterator[Glance]:
    if at := advice.at:
        events, scale = f"{event_noun(summary)}s", _Scale(0, 1, percent)
        shares = {
            f"{events.capitalize()} caught": at.recall,
            f"Alerts that are {events}": at.precision,
        }
        yield Glance("Under this rule", scale.marks(shares), scale.ticks(0, 0.5, 1, unit="%"))


def _shared_start(names: list[str]) -> str:
    """The words that long names all begin with, but for the last. They would fill a screen."""
    if len(names) < 2 or max(map(len, names)) <= _LONGEST_LABEL:
        return ""
    found = re.match(r"(.{8,}[\W_])[^\W_]+[\W_]", commonprefix(names))  # noqa: RUF071
    return found[1] if found else ""


def _ends(found: dict[str, Estimate]) -> list[float]:
    ends = (e for each in found.values() for e in (each.value, each.low, each.high))
    return [each for each in ends if math.isfinite(each)]


def _on_labels(summary: Summary, title: str) -> str:
    return title + (", on recorded labels" if summary.data.unverified_share else "")

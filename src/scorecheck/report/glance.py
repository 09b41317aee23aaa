"""Small pictures of the estimates behind the advice: a dot and an interval on a scale."""

import math
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass

from scorecheck.core.estimate import Estimate, rounded, with_interval
from scorecheck.core.wording import decimal, percent
from scorecheck.questions.shape import Summary
from scorecheck.report import style
from scorecheck.report.advice import Advice
from scorecheck.report.calibration import picture
from scorecheck.report.policies.naming import negated
from scorecheck.report.thresholds.rule import event_noun

_MOST_SCORES = 4
_LONGEST_LABEL = 32
_FARTHEST_RATIO = 100.0
_GAPS = {
    "cost": ("Extra cost", "cheaper", "dearer"),
    "alerts": ("Extra alerts", "fewer", "more"),
    "fn": ("Extra misses", "fewer", "more"),
    "auc": ("Gap in ranking (AUC)", "worse", "better"),
}


@dataclass(frozen=True)
class Mark:
    """Places are in percent of the scale. ``reach`` is None without an interval."""

    label: str
    words: str
    place: float
    reach: tuple[float, float] | None
    color: str
    advised: bool


@dataclass(frozen=True)
class Glance:
    """``ticks`` are places with their labels, and ``zone`` is a stretch to shade, which the
    ``legend`` explains."""

    title: str
    marks: Sequence[Mark]
    ticks: Sequence[tuple[float, str]]
    zone: tuple[float, float] | None = None
    legend: str = ""


@dataclass(frozen=True)
class _Scale:
    low: float
    high: float
    write: Callable[[float], str] | None  # None rounds to what the interval supports
    logarithmic: bool = False

    def place(self, value: float) -> float:
        ends = (self.low, min(max(value, self.low), self.high), self.high)
        low, inside, high = map(math.log, ends) if self.logarithmic else ends
        return round(100 * (inside - low) / (high - low), 2)

    def marks(
        self, summary: Summary, found: dict[str, Estimate], advised: str, *, scores: bool = False
    ) -> list[Mark]:
        """The labels are the names of ``scores``, or else all are about the ``advised`` one."""
        labels = style.abridged(list(summary.scores), _LONGEST_LABEL) if scores else {}
        return [
            Mark(
                labels.get(label, label),
                with_interval(each, self.write) if self.write else rounded(each),
                self.place(each.value),
                None if math.isnan(each.low) else (self.place(each.low), self.place(each.high)),
                style.color(summary, label if scores else advised),
                scores and label == advised and len(found) > 1,
            )
            for label, each in found.items()
            if not math.isnan(each.value)
        ]

    def ticks(self, *values: float, unit: str = "") -> list[tuple[float, str]]:
        return [(self.place(each), f"{each * (100 if unit else 1):g}{unit}") for each in values]


def glances(summary: Summary, advice: Advice) -> list[list[Glance]]:
    """Those for the model, its probabilities and the rule."""
    drawn = (each(summary, advice) for each in (_model, _calibration, _rule))
    return [[each for each in several if each.marks] for several in drawn]


def _model(summary: Summary, advice: Advice) -> Iterator[Glance]:
    """What the choice between the scores rests on comes first."""
    yield from _gaps(summary, advice)
    names = style.by_interest(summary)[:_MOST_SCORES]
    aucs = {name: summary.scores[name].ranking.auc for name in names}
    least = min(_ends(aucs), default=0.5)
    scale = _Scale(0 if least < 0.5 else 0.5 if least < 0.8 else 0.8, 1, decimal)
    title = _on_labels(summary, "Ranking (AUC: 0.5 is chance, 1 is perfect)")
    marks = scale.marks(summary, aucs, advice.score, scores=True)
    yield Glance(
        _among(summary, title, aucs), marks, scale.ticks(scale.low, (scale.low + 1) / 2, 1)
    )


def _gaps(summary: Summary, advice: Advice) -> Iterator[Glance]:
    """Each rival against the advised score, in what the choice was made on. These are on the same
    rows, since two estimates can overlap where their gap is clear."""
    tests = [each.against_best for each in summary.policies if each.against_best]
    if not tests and len(summary.scores) == 2:
        tests = [each for each in summary.comparisons if each.measure == "auc"]
    gaps = {e.score: e.difference for e in tests if e.baseline == advice.score}
    gaps |= {e.baseline: negated(e.difference) for e in tests if e.score == advice.score}
    gaps = dict(sorted(gaps.items(), key=lambda each: abs(each[1]))[: _MOST_SCORES - 1])
    if ends := _ends(gaps):
        what, less, more = _GAPS[tests[0].measure]
        reach = float(f"{1.5 * max(map(abs, ends)):.1g}") or 1
        label = style.abridged(list(summary.scores), _LONGEST_LABEL)[advice.score]
        yield Glance(
            _among(summary, _on_labels(summary, f"{what}, against {label}"), [*gaps, label]),
            _Scale(-reach, reach, None).marks(summary, gaps, advice.score, scores=True),
            [(0, less), (50, "the same"), (100, more)],
        )


def _among(summary: Summary, title: str, shown: Sized) -> str:
    every = len(summary.scores)
    return title if len(shown) == every else f"{title}, for {len(shown)} of {every} scores"


def _calibration(summary: Summary, advice: Advice) -> Iterator[Glance]:
    ratios, tolerance = picture.ratios(summary, advice.score), summary.options.tolerance
    low, high, legend = picture.tolerated(summary)
    factors = [max(each, 1 / each) for each in _ends(ratios) if each > 0]
    reach = 2.0 ** math.ceil(math.log2(max(tolerance, min(max([1, *factors]), _FARTHEST_RATIO))))
    scale = _Scale(1 / reach, reach, None, logarithmic=True)
    yield Glance(
        _on_labels(summary, picture.TITLE),
        scale.marks(summary, ratios, advice.score),
        [(0, f"1/{reach:g}"), *scale.ticks(1, reach)],
        (scale.place(low), scale.place(high)),
        legend,
    )


def _rule(summary: Summary, advice: Advice) -> Iterator[Glance]:
    if at := advice.at:
        events, scale = f"{event_noun(summary)}s", _Scale(0, 1, percent)
        shares = {
            f"{events.capitalize()} caught": at.recall,
            f"Alerts that are {events}": at.precision,
        }
        marks = scale.marks(summary, shares, advice.score)
        yield Glance(
            f"Under this policy, on these {summary.terms.rows}",
            marks,
            scale.ticks(0, 0.5, 1, unit="%"),
        )


def _ends(found: dict[str, Estimate]) -> list[float]:
    ends = (e for each in found.values() for e in (each.value, each.low, each.high))
    return [each for each in ends if math.isfinite(each)]


def _on_labels(summary: Summary, title: str) -> str:
    return title + (", on recorded labels" if summary.data.unverified_share else "")

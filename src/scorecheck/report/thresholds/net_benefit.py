"""The decision curve in words and tables."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from scorecheck.core.estimate import Estimate, with_interval
from scorecheck.core.wording import capital, number, percent, threshold
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import NetBenefit
from scorecheck.report.document import Block, Chart, Paragraph, Table

_UNVERIFIED = (
    " That is on recorded labels: events among unverified rows would raise every net benefit, "
    "and that of flagging everybody most."
)


def blocks(summary: Summary) -> Iterator[Block]:
    curves = {score: each.net_benefit for score, each in summary.scores.items()}
    drawn = [score for score, curve in curves.items() if curve]
    if absent := [score for score in curves if score not in drawn]:
        yield Paragraph(
            f"Net benefit needs probabilities, so it is left out for {', '.join(absent)}.",
            detail=True,
        )
    if not drawn or summary.data.undefined:
        return
    yield Paragraph(
        "Net benefit counts the events caught, less the false alarms weighed by the threshold's "
        "odds: acting at 10% says that one event is worth 9 false alarms. "
        + " ".join(_useful_range(score, curves[score]) for score in drawn)
        + (_UNVERIFIED if summary.data.unverified_share else "")
    )
    given = summary.options.threshold
    if asked := [(s, point) for s in drawn for point in curves[s] if point.threshold in given]:
        yield _table(summary, "Net benefit at the given thresholds", asked, detail=False)
    yield Chart(
        "thresholds.net_benefit",
        "Decision curve",
        "A score is worth acting on where its line is above both flagging everybody and flagging "
        "nobody. The bands are intervals at each threshold.",
        drawn,
        wide=True,
    )
    for score in drawn:
        points = [(score, point) for point in curves[score]]
        yield _table(summary, f"Decision curve of {score}", points, detail=True)


def _useful_range(score: str, curve: Sequence[NetBenefit]) -> str:
    def is_clear(point: NetBenefit) -> bool:
        return point.model.low > 0 and point.investigations_avoided.low > 0

    spans = []
    for clear, run in groupby(curve, is_clear):
        first, *rest = (f"{each.probability * 100:.3g}%" for each in run)
        if clear:
            spans.append(f"from {first} to {rest[-1]}" if rest else f"at {first}")
    if not spans:
        return f"At no threshold tried does {score} clearly beat flagging everybody and nobody."
    return f"{score} clearly beats flagging everybody and nobody {' and '.join(spans)}."


def _table(
    summary: Summary, title: str, points: list[tuple[str, NetBenefit]], *, detail: bool
) -> Table:
    per = 1000 if summary.data.event_rate >= 0.001 else 100_000

    def scaled(value: float) -> str:
        return number(value * per)

    def further(estimate: Estimate, write: Callable[[float], str]) -> str:
        return with_interval(estimate, write) if detail else write(estimate.value)

    rows = [
        [
            ("" if detail else f"{score} at ") + threshold(point.threshold),
            with_interval(point.model, scaled),
            scaled(point.flag_all),
            further(point.standardized, percent),
            further(point.investigations_avoided, scaled),
        ]
        for score, point in points
    ]
    note = (
        f"Per {per:,} rows. Standardized is the share of a perfect score's benefit. Avoided is "
        "the investigations saved on flagging everybody, net of the events missed."
    )
    for reason in dict.fromkeys(point.model.reason for _, point in points):
        note += f" {capital(reason)}." if reason else ""
    header = ["Threshold", "Net benefit", "Flag all", "Standardized", "Avoided"]
    return Table(title, header, rows, note, detail=detail)

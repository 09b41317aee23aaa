"""One table with a column for each model, as TRIPOD+AI asks of a paper."""

from collections.abc import Callable

from scorecheck.core.estimate import Estimate, with_interval
from scorecheck.core.wording import count, decimal, number, plural, threshold
from scorecheck.questions.shape import Score, Summary
from scorecheck.report.document import Section, Table

_OF_PROBABILITIES = {
    "observed_over_expected": "Observed / expected",
    "intercept": "Calibration intercept",
    "slope": "Calibration slope",
    "ici": "ICI",
    "brier": "Brier score",
}
_NOT_A_PROBABILITY = "not a probability"


def section(summary: Summary) -> Section | None:
    if summary.data.undefined:
        return None
    return Section("For a paper", [table(summary)], asked=summary.terms.clinical)


def table(summary: Summary) -> Table:
    results, reasons = summary.scores.values(), dict[str, list[str]]()

    def row(
        title: str, of: Callable[[Score], Estimate | None], write: Callable[[float], str] = number
    ) -> list[str]:
        found = list(map(of, results))
        for reason in dict.fromkeys(each.reason for each in found if each and each.reason):
            reasons.setdefault(reason, []).append(title)
        return [
            title,
            *(_NOT_A_PROBABILITY if e is None else with_interval(e, write) for e in found),
        ]

    rows = [row("AUC", lambda each: each.ranking.auc, decimal)]
    for key, title in _OF_PROBABILITIES.items():
        rows.append(row(title, lambda each: getattr(each.calibration, key, None)))  # noqa: B023
    thresholds = _thresholds_asked_for(summary)
    for at in thresholds:
        rows.append(row(f"Net benefit at {threshold(at)}", lambda each: _benefit(each, at)))  # noqa: B023
    level, data = summary.options.confidence_level * 100, summary.data
    notes = [
        f"Estimates with {level:g}% confidence intervals, from "
        f"{plural(data.rows, summary.terms.row)} with {count(data.events)} observed events. The "
        "intercept is with the slope held at 1. ICI is the integrated calibration index.",
        *([f"Net benefit is per {summary.terms.row}."] if thresholds else []),
        *(f"{', '.join(titles)}: {reason}." for reason, titles in reasons.items()),
    ]
    header, detail = ["Measure", *summary.scores], not summary.terms.clinical
    return Table("Performance of each model", header, rows, " ".join(notes), detail=detail)


def _thresholds_asked_for(summary: Summary) -> list[float]:
    options = summary.options
    if options.threshold or not options.decision_range:
        return sorted(set(options.threshold))
    curve = next((each.net_benefit for each in summary.scores.values() if each.net_benefit), [])
    return list(dict.fromkeys(each.threshold for each in (*curve[:1], *curve[-1:])))


def _benefit(result: Score, at: float) -> Estimate | None:
    return next((each.model for each in result.net_benefit if each.threshold == at), None)

"""What the report says of ranking: its section and its findings."""

from collections.abc import Callable, Iterator

from scorecheck.core.estimate import Estimate, with_interval
from scorecheck.core.wording import capital, count, decimal, number, percent, plural
from scorecheck.questions.ranking.shape import Ranking
from scorecheck.questions.shape import Summary
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table
from scorecheck.report.finding import Finding
from scorecheck.report.ranking.answer import (
    QUESTION,
    USELESS,
    answer,
    is_cut,
    pair_counts,
    turn_round,
)


def section(summary: Summary) -> Section:
    rankings = {name: result.ranking for name, result in summary.scores.items()}
    answers = [answer(summary, name) for name in rankings]
    if reason := summary.data.undefined:
        return Section("Ranking", [Paragraph(f"Cannot tell: {reason}.", True)], QUESTION, answers)
    blocks: list[Block] = [
        _measures(summary, rankings),
        *(Paragraph(_pairs(name, e), detail=True, score=name) for name, e in rankings.items()),
        Paragraph(_chance(summary), detail=True),
        *_charts(summary),
        _gains(summary, rankings),
    ]
    return Section("Ranking", blocks, QUESTION, answers)


def recall_at_fpr(summary: Summary) -> str:
    return f"{capital(summary.terms.recall)} at {_low_fpr(summary)}"


def _low_fpr(summary: Summary) -> str:
    fpr, terms = summary.options.max_fpr * 100, summary.terms
    return f"{100 - fpr:g}% specificity" if terms.clinical else f"{fpr:g}% {terms.fpr}"


def _shown(
    summary: Summary, ranking: Ranking
) -> list[tuple[str, Estimate, Callable[[float], str]]]:
    return [
        ("AUC", ranking.auc, decimal),
        ("Gini", ranking.gini, decimal),
        ("Average precision", ranking.average_precision, number),
        ("KS", ranking.ks, decimal),
        (recall_at_fpr(summary), ranking.recall_at_fpr, percent),
        (f"Partial AUC to {_low_fpr(summary)}", ranking.partial_auc, number),
        ("Same, standardized", ranking.partial_auc_standardized, decimal),
    ]


def _measures(summary: Summary, rankings: dict[str, Ranking]) -> Table:
    first = next(iter(rankings.values()))
    rows = [[title] for title, _, _ in _shown(summary, first)]
    reasons = []
    for ranking in rankings.values():
        for row, (_, estimate, write) in zip(rows, _shown(summary, ranking), strict=True):
            row.append(with_interval(estimate, write))
            reasons.append(estimate.reason)
    terms = summary.terms
    notes = [] if terms.clinical else [f"{terms.fpr} is the {terms.false_positive_rate}."]
    if first.auc.method:
        notes.append(f"AUC interval: {first.auc.method}.")
    notes += [f"{capital(each)}." for each in dict.fromkeys(reasons) if each]
    return Table("Ranking measures", ["", *rankings], rows, " ".join(notes))


def _pairs(score: str, ranking: Ranking) -> str:
    correct, tied, wrong = pair_counts(ranking)
    return (
        f"Of the {plural(correct + tied + wrong, 'pair')} of one event and one non-event, {score} "
        f"orders {count(correct)} correctly, ties {count(tied)} and gets {count(wrong)} wrong."
    )


def _chance(summary: Summary) -> str:
    rate = percent(summary.data.event_rate)
    return f"By chance alone, average precision would be the event rate, {rate}."


def _charts(summary: Summary) -> Iterator[Chart]:
    scores, terms = list(summary.scores), summary.terms
    yield Chart(
        "ranking.roc",
        "ROC curve",
        "Events caught against non-events flagged, at every threshold. The band is pointwise: it "
        "holds at each point, not at all of them at once.",
        scores,
    )
    yield Chart(
        "ranking.roc_log",
        f"ROC curve at {'high specificity' if terms.clinical else 'low false positive rates'}",
        "The same curve on a log scale. With rare events, only its left part is affordable.",
        scores,
    )
    yield Chart(
        "ranking.precision_recall",
        f"{capital(terms.precision)} and {terms.recall}",
        "The share of alerts that are events, as more events are caught.",
        scores,
    )
    yield Chart(
        "ranking.gain",
        "Gain",
        f"The events caught by working through the {terms.rows}, riskiest first.",
        scores,
    )
    for score in scores:
        caption = "Each outcome's bars add up to 100%. The outer bars hold all that lies beyond."
        yield Chart("ranking.distribution", f"Scores by outcome: {score}", caption, [score])


def _gains(summary: Summary, rankings: dict[str, Ranking]) -> Table:
    rows = [
        [
            name,
            f"{gain.share * 100:g}%",
            with_interval(gain.recall, percent),
            with_interval(gain.lift),
        ]
        for name, ranking in rankings.items()
        for gain in ranking.gain or ()
    ]
    many = summary.terms.rows
    note = f"Lift is how many times more events the riskiest {many} hold than as many at random."
    header = ["Score", f"Riskiest {many}", "Events caught", "Lift"]
    return Table("Gain and lift", header, rows, note, detail=True)


def findings(summary: Summary) -> Iterator[Finding]:
    for score, result in summary.scores.items():
        ranking = result.ranking
        if ranking.auc.value < 0.5:
            yield _reversed(summary, score, ranking.auc)
        if is_cut(summary, ranking):
            yield _too_good(score)
        if ranking.distinct_scores == 1:
            message = f"{score} has one distinct score, so it ranks nothing: every pair is a tie."
            gist = "", " each have one distinct score, so they rank nothing: every pair is a tie."
            yield Finding("constant-score", "warning", score, message, gist)
        if ranking.is_rule:
            advice = "For a model's predictions, pass the scores behind them."
            message = f"{score} is only ever 0 or 1, so it is judged as a rule, on its own alerts."
            both = " are only ever 0 or 1, so they are judged as rules, on their own alerts."
            gist = "", f"{both} {advice}"
            yield Finding("hard-predictions", "note", score, f"{message} {advice}", gist)
        elif ranking.distinct_scores == 2:
            message = (
                f"{score} has only two distinct values, so it is judged at one threshold alone. "
                "Pass the scores behind those predictions."
            )
            gist = (
                "",
                " each have only two distinct values, so they are judged at one threshold alone. "
                "Pass the scores behind those predictions.",
            )
            yield Finding("hard-predictions", "warning", score, message, gist)
        if ranking.rounding_bound is not None:
            message = (
                f"{score} was ranked to {summary.options.round_digits} digits. Its exact AUC "
                f"is within {number(ranking.rounding_bound)} of the one shown, and the interval "
                "allows for that. The other ranking measures are those of the rounded scores."
            )
            gist = (
                f"Scores were ranked to {summary.options.round_digits} digits, and the AUC's "
                "interval allows for the error in that of ",
                ".",
            )
            figure = f"at most {number(ranking.rounding_bound)}"
            yield Finding("rounded-scores", "note", score, message, gist, figure)


def _too_good(score: str) -> Finding:
    gist = (
        "One threshold of ",
        " separates the events from the non-events, which real outcomes hardly ever allow. Is the "
        "label a prediction, made by cutting the score, or did the outcome leak into the model? If "
        "so, these figures say nothing about real outcomes.",
    )
    return Finding("too-good", "warning", score, score.join(gist), gist)


def _reversed(summary: Summary, score: str, auc: Estimate) -> Finding:
    certain = auc.high < 0.5
    doubt = "" if certain else ", which may be chance"
    return Finding(
        "reversed-score",
        "critical" if certain else "note",
        score,
        f"{score} ranks non-events above events: its AUC is {with_interval(auc, decimal)}{doubt}.",
        ("", f" rank non-events above events{doubt}."),
        f"AUC {decimal(auc.value)}",
        step=turn_round(summary, score) if 1 - auc.low >= USELESS or certain else None,
    )

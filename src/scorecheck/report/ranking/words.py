"""What the report says of ranking: its section and its findings."""

import math
from collections.abc import Callable, Iterator

from scorecheck.core.estimate import Estimate, with_interval
from scorecheck.core.wording import capital, count, decimal, number, percent, plural
from scorecheck.questions.ranking.shape import Ranking
from scorecheck.questions.shape import Summary
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table
from scorecheck.report.finding import Finding
from scorecheck.report.thresholds.rule import runs_downward

QUESTION = "Does it rank?"
# A perfect order is no surprise among a handful of rows.
_MANY_ORDERS = 10_000
_ROUNDING_TIES = 0.002  # the share of pairs that rounding the scores after a cut may have tied


def section(summary: Summary) -> Section:
    rankings = {name: result.ranking for name, result in summary.scores.items()}
    if reason := summary.data.undefined:
        answer = f"Cannot tell: {reason}."
        return Section("Ranking", [Paragraph(answer, detail=True)], QUESTION, [answer])
    blocks: list[Block] = [
        _measures(rankings),
        *(Paragraph(_pairs(name, each), detail=True) for name, each in rankings.items()),
        Paragraph(_chance(summary), detail=True),
        *_charts(summary),
        _gains(rankings),
    ]
    answers = [_answer(name, each) for name, each in rankings.items()]
    if summary.data.unverified_share:
        answers.append(
            "That is on the recorded labels, which flatter a model that chose the investigations."
        )
    return Section("Ranking", blocks, QUESTION, answers)


def _answer(score: str, ranking: Ranking) -> str:
    auc, (correct, tied, wrong) = ranking.auc, _pair_counts(ranking)
    # Fewer ties than this do not show in the percentage.
    ties = ", counting a tie as half" if tied > 0.001 * (correct + tied + wrong) else ""
    verdict = "yes" if auc.low > 0.5 else "these rows cannot tell it from chance"
    if auc.high < 0.5:
        verdict = "no, it ranks the wrong way round"
    return (
        f"{score}: {verdict}. AUC {with_interval(auc, decimal)}: an event outranks a non-event "
        f"in {percent(auc.value)} of pairs{ties}."
    )


def _shown(ranking: Ranking) -> list[tuple[str, Estimate, Callable[[float], str]]]:
    fpr = f"{ranking.max_fpr * 100:g}%"
    return [
        ("AUC", ranking.auc, decimal),
        ("Gini", ranking.gini, decimal),
        ("Average precision", ranking.average_precision, number),
        ("KS", ranking.ks, decimal),
        (f"Recall at {fpr} FPR", ranking.recall_at_fpr, percent),
        (f"Partial AUC to {fpr} FPR", ranking.partial_auc, number),
        ("Same, standardized", ranking.partial_auc_standardized, decimal),
    ]


def _measures(rankings: dict[str, Ranking]) -> Table:
    first = next(iter(rankings.values()))
    rows = [[title] for title, _, _ in _shown(first)]
    reasons = []
    for ranking in rankings.values():
        for row, (_, estimate, write) in zip(rows, _shown(ranking), strict=True):
            row.append(with_interval(estimate, write))
            reasons.append(estimate.reason)
    notes = ["FPR is the false positive rate."]
    if first.auc.method:
        notes.append(f"AUC interval: {first.auc.method}.")
    notes += [f"{capital(each)}." for each in dict.fromkeys(reasons) if each]
    return Table("Ranking measures", ["", *rankings], rows, " ".join(notes))


def _pair_counts(ranking: Ranking) -> list[float]:
    pairs = ranking.pairs
    return [pairs.correct, pairs.tied, pairs.wrong] if pairs else [0, 0, 0]


def _pairs(score: str, ranking: Ranking) -> str:
    correct, tied, wrong = _pair_counts(ranking)
    return (
        f"Of the {plural(correct + tied + wrong, 'pair')} of one event and one non-event, {score} "
        f"orders {count(correct)} correctly, ties {count(tied)} and gets {count(wrong)} wrong."
    )


def _chance(summary: Summary) -> str:
    rate = percent(summary.data.event_rate)
    return f"By chance alone, average precision would be the event rate, {rate}."


def _charts(summary: Summary) -> Iterator[Chart]:
    scores = list(summary.scores)
    yield Chart(
        "ranking.roc",
        "ROC curve",
        "Events caught against non-events flagged, at every threshold. The band is pointwise: it "
        "holds at each false positive rate, not at all of them at once.",
        scores,
    )
    yield Chart(
        "ranking.roc_log",
        "ROC curve at low false positive rates",
        "The same curve on a log scale. With rare events, only its left part is affordable.",
        scores,
    )
    yield Chart(
        "ranking.precision_recall",
        "Precision and recall",
        "The share of alerts that are events, as more events are caught.",
        scores,
    )
    yield Chart(
        "ranking.gain",
        "Gain",
        "The events caught by working through the rows, riskiest first.",
        scores,
    )
    for score in scores:
        caption = "Each outcome's bars add up to 100%. The outer bars hold all that lies beyond."
        yield Chart("ranking.distribution", f"Scores by outcome: {score}", caption, [score])


def _gains(rankings: dict[str, Ranking]) -> Table:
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
    note = "Lift is how many times more events the riskiest rows hold than as many random rows."
    header = ["Score", "Riskiest rows", "Events caught", "Lift"]
    return Table("Gain and lift", header, rows, note, detail=True)


def findings(summary: Summary) -> Iterator[Finding]:
    for score, result in summary.scores.items():
        ranking = result.ranking
        if ranking.auc.value < 0.5:
            yield _reversed(summary, score, ranking.auc)
        if _is_cut(summary, ranking):
            yield _too_good(score)
        if ranking.distinct_scores == 1:
            message = f"{score} has one distinct score, so it ranks nothing: every pair is a tie."
            gist = "{} each have one distinct score, so they rank nothing: every pair is a tie."
            yield Finding("constant-score", "warning", score, message, gist)
        if ranking.is_rule:
            advice = "For a model's predictions, pass the scores behind them."
            message = f"{score} is only ever 0 or 1, so it is judged as a rule, on its own alerts."
            gist = "{} are only ever 0 or 1, so they are judged as rules, on their own alerts."
            yield Finding(
                "hard-predictions", "note", score, f"{message} {advice}", f"{gist} {advice}"
            )
        elif ranking.distinct_scores == 2:
            message = (
                f"{score} has only two distinct values, so its AUC is just the balanced accuracy "
                "of one threshold. Pass the scores behind those predictions."
            )
            gist = (
                "{} each have only two distinct values, so an AUC is just the balanced accuracy of "
                "one threshold. Pass the scores behind those predictions."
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
                "interval allows for the error in that of {}."
            )
            figure = f"at most {number(ranking.rounding_bound)}"
            yield Finding("rounded-scores", "note", score, message, gist, figure)


def _is_cut(summary: Summary, ranking: Ranking) -> bool:
    """Whether one threshold, in either direction, gives back the labels."""
    correct, tied, wrong = _pair_counts(ranking)
    if not correct + wrong or min(correct, wrong) or tied > _ROUNDING_TIES * (correct + wrong):
        return False
    rows, events = summary.data.rows, summary.data.events
    orders = math.lgamma(rows + 1) - math.lgamma(events + 1) - math.lgamma(rows - events + 1)
    return orders >= math.log(_MANY_ORDERS)


def _too_good(score: str) -> Finding:
    gist = (
        "One threshold of {} separates the events from the non-events, which real outcomes hardly "
        "ever allow. Is the label a prediction, made by cutting the score, or did the outcome leak "
        "into the model? If so, these figures say nothing about real outcomes."
    )
    return Finding("too-good", "warning", score, gist.format(score), gist)


def _reversed(summary: Summary, score: str, auc: Estimate) -> Finding:
    certain = auc.high < 0.5
    options = summary.options
    turns_all = options.lower_is_positive or not (options.reverse or len(summary.scores) > 1)
    flag = "--lower-is-positive" if turns_all else f"--reverse {score}"
    way_out = f"add {flag} if a lower score means an event"
    if runs_downward(summary, score):
        others = " (--reverse turns only the scores that it names)"
        way_out = f"leave out {flag} if a higher score means an event"
        way_out += others if turns_all and len(summary.scores) > 1 else ""
    rest = (
        f"{'' if certain else ', which may be chance'}. Check that the positive label is "
        f"{summary.data.positive}, and {way_out}."
    )
    return Finding(
        "reversed-score",
        "critical" if certain else "note",
        score,
        f"{score} ranks non-events above events: its AUC is {with_interval(auc, decimal)}{rest}",
        "{} rank non-events above events"
        + rest.replace(f"--reverse {score}", "--reverse for each"),
        f"AUC {decimal(auc.value)}",
    )

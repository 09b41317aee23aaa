"""Findings about the thresholds that were asked for. Youden's draws no warning."""

import math
from collections.abc import Iterator, Sequence

from scorecheck.core import wording
from scorecheck.core.wording import apart, count, listing, percent, plural, read_as_more
from scorecheck.options import Options
from scorecheck.questions.shape import Score, Summary
from scorecheck.questions.thresholds.shape import AtThreshold, Choice
from scorecheck.report.finding import Finding
from scorecheck.report.thresholds.rule import chosen, event_noun, flagged_from

# Accuracy misleads where flagging nobody is at least this accurate and is barely beaten.
_FLATTERING_ACCURACY = 0.8
_BARELY_BEATEN = 0.01
_LOW_PRECISION = 0.25
_HARDLY_ANY = 0.1  # of the events
_FAR_SHORT = 0.75  # of a floor on recall or precision


def findings(summary: Summary) -> Iterator[Finding]:
    reasons = {each.choice.reason for each in summary.scores.values()} - {None}
    for score, result in summary.scores.items():
        choice = result.choice
        asked = [at for at in result.thresholds if at.rule != "youden"]
        if not summary.data.undefined:
            yield from _accuracy(summary, score, asked)
            yield from _precision(summary, score, asked)
            if reason := choice.reason:
                gist = ("No threshold meets the aim for {}.", reason)
                if len(reasons) == 1:
                    gist = (f"For {{}}, {reason}.", "")
                message = f"For {score}, {reason}."
                yield Finding("unreachable-target", "warning", score, message, *gist)
        if choice.rule != "youden" and not choice.reason:
            yield from _optimism(score, result, summary.options)
        yield from _tie(score, choice, summary)


def _where(summary: Summary, score: str, at: AtThreshold) -> str:
    if at.rule == "given":
        return flagged_from(summary, score, at.threshold, "At")
    budget = summary.scores[score].budget
    ties = ", leaving out ties that do not fit" if budget and budget.tie else ""
    named = {"youden": "At Youden's threshold", "top": f"Within the alert budget{ties}"}
    return named.get(at.rule, "At the chosen threshold")


def _accuracy(summary: Summary, score: str, thresholds: Sequence[AtThreshold]) -> Iterator[Finding]:
    """Any threshold for a rare event is about as accurate as flagging nobody. That is a worry
    only where it hides that hardly any event is caught."""
    # Whoever chooses by costs, limits or a budget is not judging by accuracy.
    for at in sorted((at for at in thresholds if at.rule == "given"), key=lambda at: at.tp):
        accuracy, nobody = at.accuracy.value, at.accuracy_flagging_nobody
        beaten = accuracy >= nobody + min(_BARELY_BEATEN, (1 - nobody) / 2)
        if round(nobody, 12) < _FLATTERING_ACCURACY or beaten:
            continue
        how = "barely better" if read_as_more(accuracy, nobody, percent) else "no better"
        rest = f"is {how} than flagging nobody ({percent(nobody)})"
        where, recall = _where(summary, score, at), at.recall.value
        yield Finding(
            "accuracy-misleads",
            "warning" if recall < _HARDLY_ANY else "note",
            score,
            f"{where}, the accuracy of {score} ({percent(accuracy)}) {rest}. Judge it by "
            f"precision, and by its recall of {percent(recall)}.",
            f"{where}, the accuracy of {{}} {rest}. Judge them by recall and precision.",
            f"{percent(accuracy)}, with a recall of {percent(recall)}",
        )
        return


def _precision(
    summary: Summary, score: str, thresholds: Sequence[AtThreshold]
) -> Iterator[Finding]:
    """Most alerts for a rare event are false, even from a good model, and costs, limits or a
    budget can make that right. It is a worry where a given threshold does no better than chance."""
    result, event_rate = summary.scores[score], summary.data.event_rate
    if thresholds and all(at.rule == "given" and not at.tp + at.fp for at in thresholds):
        thresholds = result.thresholds  # these flag nobody: say what catching events would take
    low = [
        at
        for at in thresholds
        if at.fp and at.precision.value + _unverified(result, at) < _LOW_PRECISION
    ]
    if not low:
        return
    at = next((each for each in low if each.tp), low[0])
    recorded, false = ("", "false")
    if _unverified(result, at):
        recorded, false = ("recorded ", "false or unverified")
    where, precision = _where(summary, score, at), percent(at.precision.value)
    useless = at.rule == "given" and not at.precision.low > event_rate
    rate = f"The {event_noun(summary)} rate is {percent(event_rate)}"
    rate += ", so they are not shown to beat rows picked at random." if useless else "."
    yield Finding(
        "low-precision",
        "warning" if useless else "note",
        score,
        f"{where}, the {recorded}precision of {score} is {precision}: {count(at.fp)} of "
        f"{plural(at.tp + at.fp, 'alert')} would be {false}. {rate}",
        f"{where}, most alerts of {{}} would be {false}. {rate}",
        f"{recorded}precision {precision}",
    )


def _unverified(result: Score, at: AtThreshold) -> float:
    """The share of a threshold's alerts that could be events for all that the labels say."""
    if not result.verification:
        return 0.0
    shares = {
        (each.rule, each.threshold): each.verified_share for each in result.verification.thresholds
    }
    share = shares.get((at.rule, at.threshold))
    if at.rule == "top" and result.budget:
        share = result.budget.verified_share
    return 0.0 if share is None or math.isnan(share) else 1 - share


def _optimism(score: str, result: Score, options: Options) -> Iterator[Finding]:
    """Any threshold that was tuned on few events does worse on new rows, so that is a note."""
    doubts, ways_out = _limits_in_doubt(chosen(result), options)
    advice = f" To be sure of the limit, use {listing(ways_out)}." if ways_out else ""
    if change := _material_change(result.choice):
        fault = _tuned_to_luck(result, options)
        advice = fault + advice
        yield Finding(
            "optimistic-threshold",
            "warning" if fault else "note",
            score,
            f"The chosen threshold for {score} was tuned on these rows. On as many new rows, "
            f"expect {change}.{advice}",
            "The chosen thresholds were tuned on these rows, so on new rows expect worse of {}."
            + advice,
            change,
        )
    elif doubts:
        start = "The limits hold on these rows, but need not on new rows"
        yield Finding(
            "optimistic-threshold",
            "note",
            score,
            f"{start}: at the chosen threshold for {score}, {listing(doubts)}.{advice}",
            f"{start} for {{}}.{advice}",
            listing(doubts),
        )


def _tuned_to_luck(result: Score, options: Options) -> str:
    """Why the chosen threshold will not do what it was chosen for, if it will not."""
    if not result.ranking.auc.low > 0.5:
        return " The ranking is not shown to beat chance, so the whole gain may be luck."
    optimism = result.choice.optimism
    assert optimism is not None
    assert optimism.corrected is not None
    floors = (
        (optimism.corrected.recall, options.recall_at_least),
        (optimism.corrected.precision, options.precision_at_least),
    )
    if any(floor and expected < _FAR_SHORT * floor for expected, floor in floors):
        return " That is far short of the limit."
    return ""


def _material_change(choice: Choice) -> str:
    optimism = choice.optimism
    if not (optimism and optimism.material and optimism.corrected):
        return ""
    seen, expected, costs = optimism.apparent, optimism.corrected, choice.costs
    worse = []
    if read_as_more(expected.cost, seen.cost, count):
        worse.append(f"a cost of {count(expected.cost)}, not {count(seen.cost)}")
    if not costs or costs.without_limits:
        worse += [
            f"{name} of {percent(later)}, not {percent(here)}"
            for name, here, later in (
                ("recall", seen.recall, expected.recall),
                ("precision", seen.precision, expected.precision),
            )
            if read_as_more(here, later, percent)
        ]
    return ", and ".join(worse)


def _limits_in_doubt(at: AtThreshold, options: Options) -> tuple[list[str], list[str]]:
    """The limits that the intervals do not clear, and the flags that would guarantee them."""
    doubts, ways_out = [], []
    for name, found, floor, promised in (
        ("recall", at.recall, options.recall_at_least, options.guarantee_recall),
        (
            "precision",
            at.precision,
            options.precision_at_least,
            options.guarantee_precision,
        ),
    ):
        if floor and floor > (promised or 0) and found.low < floor:
            doubts.append(f"{name} could be as low as {apart(found.low, floor, percent)[0]}")
            if floor < 1:
                ways_out.append(f"--guarantee-{name} {floor:g}")
    cap, high = options.fpr_at_most, at.false_positive_rate.high
    if cap is not None and at.threshold is not None and high > cap:
        doubts.append(f"the false positive rate could be as high as {apart(high, cap, percent)[0]}")
    return doubts, ways_out


def _tie(score: str, choice: Choice, summary: Summary) -> Iterator[Finding]:
    if tie := choice.tie_at_limit:
        limit = count(summary.options.alerts_at_most)
        rows = "rows of the population" if summary.data.population else "rows"
        tied = f"{count(tie.rows)} {rows} tie at {wording.threshold(tie.score)}"
        yield Finding(
            "tie-at-cutoff",
            "note",
            score,
            f"No threshold of {score} flags exactly {limit}: {tied}, and none of them is flagged.",
            f"No threshold flags exactly {limit} for {{}}. The tied rows are not flagged.",
            tied,
        )

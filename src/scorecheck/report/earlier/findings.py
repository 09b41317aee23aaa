"""Findings about changes since an earlier sample."""

import math
from collections.abc import Iterator, Sequence

from scorecheck.core.answer import NextStep
from scorecheck.core.error_rate import Share
from scorecheck.core.wording import apart, listing
from scorecheck.questions.earlier.shape import Earlier, LevelChange, SampleChange
from scorecheck.questions.periods.shape import Check
from scorecheck.questions.shape import Summary
from scorecheck.report.earlier import naming
from scorecheck.report.earlier.naming import GOOD_LEVEL, OF_CALIBRATION, samples, unverified
from scorecheck.report.finding import Finding
from scorecheck.report.periods import checks
from scorecheck.report.periods.findings import ON_RECORDED


def levels(earlier: Earlier, score: str) -> list[LevelChange]:
    return [e for e in earlier.good_level.changes if e.score == score] if earlier.good_level else []


def losses(earlier: Earlier, score: str) -> list[SampleChange]:
    """What worsened, the gravest first, and against its good level where it can be."""
    found = {
        each.measure: each
        for each in (*earlier.changes, *levels(earlier, score))
        if each.score == score and each.worsened
    }
    return sorted(found.values(), key=gravity, reverse=True)


def gravity(change: SampleChange) -> float:
    """About the share of what the measure stands for that was lost."""
    size = abs(change.difference.value)
    if change.measure == "auc":
        return size / max(change.before - 0.5, 0.1)
    # The others count for less, since they mostly follow from these two.
    share = size / max(abs(change.before), abs(change.now))
    return share if change.measure == "observed_over_expected" else share / 2


def matters(change: SampleChange) -> bool:
    return abs(change.difference.value) >= change.margin


def failures(summary: Summary, earlier: Earlier, score: str) -> tuple[list[Check], int | None]:
    """The checks that failed against the good level, with the run since which they have; or else
    those that failed against the earlier sample."""
    level = earlier.good_level
    failed = checks.failed(summary, level.thresholds[score].checks) if level else []
    if failed := [each for each in failed if each.worsened]:
        subjects = {(e.rule, e.threshold, e.measure) for e in failed}
        own = (e for e in levels(earlier, score) if (e.rule, e.threshold, e.measure) in subjects)
        return failed, min(each.since for each in own)
    return checks.failed(summary, earlier.thresholds[score].checks), None


def findings(summary: Summary) -> Iterator[Finding]:
    for name, earlier in samples(summary):
        yield from _not_comparable(summary, name, earlier)
        for score in summary.scores:
            yield from _worse(summary, name, earlier, score)
            yield from _failed(summary, name, earlier, score)
        if same := earlier.same_rows:
            yield Finding(
                "same-rows",
                "note",
                None,
                f"For {listing(same)}, these are the same {summary.terms.rows} and scores as in "
                f"{name}, so they say nothing new. If they should be newer, check the input.",
            )


def _least_p(summary: Summary, last: Sequence[float], level: Sequence[float] | None) -> float:
    """The last run and the good level share one search's error rate."""
    if level is None:
        return min(last)
    share = Share(summary.options.confidence_level)
    tests = {"last run": last, "good level": level}
    return min(share.of(test).adjusted(min(each, default=1.0)) for test, each in tests.items())


def _worse(summary: Summary, name: str, earlier: Earlier, score: str) -> Iterator[Finding]:
    if not (lost := losses(earlier, score)):
        return
    ranking = [each for each in lost if each.measure not in OF_CALIBRATION]
    # The measures of ranking tell one story, so the AUC or else the gravest stands for them.
    speaker = min(ranking, key=lambda each: each.measure != "auc", default=None)
    said = [each for each in lost if each is speaker or each not in ranking]
    lasting = [each for each in said if isinstance(each, LevelChange)]
    sentences = []
    if lasting:
        since = min(each.since for each in lasting)
        start = f"It is worse than {GOOD_LEVEL}"
        if since < len(summary.history):
            start = f"It has been worse than {GOOD_LEVEL} since {run_named(summary, since)}"
        sentences.append(f"{start}: {_movements(summary, lasting)}.")
    if recent := [each for each in said if each not in lasting]:
        sentences.append(f"It is worse than in {name}: {_movements(summary, recent)}.")
    grave, followed = any(map(matters, lost)), levels(earlier, score)
    last = [each.worsened_p_value for each in earlier.changes if each.score == score]
    yield Finding(
        "worse-than-before",
        "warning" if grave else "note",
        score,
        " ".join(sentences) + _remark(summary, earlier),
        p_value=_least_p(summary, last, [each.worsened_p_value for each in followed] or None),
        step=remedy(ranking=bool(ranking), lasting=bool(lasting)) if grave else None,
    )


def remedy(*, ranking: bool, lasting: bool) -> NextStep:
    text = "Recalibrating may restore the probabilities."
    if ranking:
        text = "Find out what changed; recalibrating cannot restore a ranking."
    return NextStep(f"{text} To accept the new level, run once with --afresh." if lasting else text)


def run_named(summary: Summary, number: int) -> str:
    if number == len(summary.history):
        return "this run"
    return f"run {number:,} ({summary.history[number - 1].source})"


def _movements(summary: Summary, changes: Sequence[SampleChange]) -> str:
    said = []
    for each in changes:
        before, now = apart(each.before, each.now, naming.writer(each.measure))
        name = naming.plain_title(summary, each.measure)
        said.append(f"{name} went from {before} to {now}, a change of {naming.gap(each)}")
    return "; ".join(said)


def _remark(summary: Summary, earlier: Earlier) -> str:
    return ON_RECORDED if unverified(summary, earlier) else ""


def _failed(summary: Summary, name: str, earlier: Earlier, score: str) -> Iterator[Finding]:
    failed, since = failures(summary, earlier, score)
    if not failed:
        return
    when = f"since {name}"
    before = earlier.data["event_rate"]
    if since is not None:
        when = f"from {run_named(summary, since)} on, against {GOOD_LEVEL}"
        before = summary.history[since - 2].data["event_rate"]
    grave, message = checks.failure(summary, failed, when)
    rates = math.nan if before is None else before, summary.data.event_rate
    message += checks.event_rates(failed, *rates) + _remark(summary, earlier)
    last = [each.p_value for each in checks.failed(summary, earlier.thresholds[score].checks)]
    followed = any(each.rule for each in levels(earlier, score))
    level = [each.p_value for each in failed if since is not None] if followed else None
    least = _least_p(summary, last, level)
    yield Finding("threshold-failed", "warning" if grave else "note", score, message, p_value=least)


def _not_comparable(summary: Summary, name: str, earlier: Earlier) -> Iterator[Finding]:
    if barring := [each for each in earlier.unlike if each.figures]:
        whole = any("auc" in each.figures for each in barring)
        yield Finding(
            "not-comparable",
            "warning" if whole else "note",
            None,
            f"{'Little or nothing' if whole else 'Not every figure'} can be compared with {name}, "
            f"since {'; '.join(each.reason for each in barring)}.",
            step=to_compare(summary, earlier),
        )


def to_compare(summary: Summary, earlier: Earlier) -> NextStep:
    barring = [each for each in earlier.unlike if each.figures]
    flags = listing([f"--{each}" for each in naming.option_names(barring)])
    return NextStep(
        f"Run the earlier {summary.terms.rows} again with today's {flags}, or give them as "
        "--reference."
    )

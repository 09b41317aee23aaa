"""The step from a report to the command that recalibrates one of its scores."""

from dataclasses import fields, replace

from scorecheck.core.answer import NextStep
from scorecheck.options.calibration import OF_RECALIBRATE
from scorecheck.options.data import MeaningOptions
from scorecheck.options.reading import ReadingOptions
from scorecheck.options.selection import SelectionOptions
from scorecheck.questions.shape import Summary
from scorecheck.report.steps import step
from scorecheck.report.thresholds.rule import ratings

_TOPICS = (MeaningOptions, SelectionOptions, ReadingOptions)
_TAKEN = {"file", "label", *OF_RECALIBRATE, *(e.name for each in _TOPICS for e in fields(each))}


def recalibrate(summary: Summary, score: str, text: str, method: str | None = None) -> NextStep:
    """It shows the gain, and saves nothing until it is given a file."""
    options, flags = summary.options, summary.flags
    # The command knows no cases, horizons, repeats or grades as scores.
    plain = not (options.case or options.horizon or options.repeat or ratings(summary, score))
    if flags is None or "label" not in flags or not plain:
        return NextStep(text, subcommand="recalibrate")
    kept = {name: each for name, each in flags.items() if name in _TAKEN}
    reverse = score if score in options.reverse else None
    own = replace(summary, flags=kept)
    return step(own, text, "recalibrate", score=score, reverse=reverse, method=method)

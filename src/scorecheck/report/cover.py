"""What a filed review opens with: what it is, of which rows, and whatever the user adds."""

from collections.abc import Iterator
from datetime import datetime

from scorecheck.core.wording import capital
from scorecheck.questions.shape import Summary
from scorecheck.report.document import Table


def own_title(summary: Summary) -> str | None:
    return next((e for key, e in _about(summary) if key.casefold() == "title"), None)


def cover(summary: Summary) -> Table:
    """Names and values. The day's date is in no result, so that a run can be repeated exactly."""
    data = summary.data
    lines = {
        "date": ("Date", datetime.now().astimezone().date().isoformat()),
        "period": ("Period", " to ".join(dict.fromkeys(data.days))),
    }
    lines = {key: each for key, each in lines.items() if each[1]}
    lines |= {key.casefold(): (_label(key), each) for key, each in _about(summary)}
    lines.pop("title", None)
    rows = [*lines.values(), *inputs(summary), ("Software", f"scorecheck {summary.version}")]
    return Table("About this review", ("", ""), rows, text_columns=2, qualified=True)


def inputs(summary: Summary) -> Iterator[tuple[str, str]]:
    """Each input, and its fingerprint."""
    yield "Input", summary.data.source
    yield "Fingerprint of the input", summary.data.fingerprint
    samples = {"reference": summary.reference, "previous result": summary.previous}
    for name, sample in samples.items():
        if sample:
            yield capital(name), sample.source
            yield f"Fingerprint of the {name}", sample.data["fingerprint"]


def _about(summary: Summary) -> list[tuple[str, str]]:
    """A value that was typed on several lines is one paragraph."""
    entries = (each.partition("=") for each in summary.options.about)
    return [(key, " ".join(each.splitlines())) for key, _, each in entries]


def _label(key: str) -> str:
    """A key in lower case is how one types a flag. Any other is as its writer wants it."""
    return capital(key) if key.islower() else key

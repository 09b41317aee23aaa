"""How the report was made, so that it can be checked and repeated."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields

from scorecheck.core.address import HIDDEN, shown_command
from scorecheck.core.estimate import Estimate
from scorecheck.core.plain import plain
from scorecheck.core.result import Result
from scorecheck.core.terms import Terms
from scorecheck.options import Options
from scorecheck.options.command import Command
from scorecheck.questions.shape import Summary, settings
from scorecheck.report.cover import inputs
from scorecheck.report.document import Block, Paragraph, Section, Table
from scorecheck.report.text import printable
from scorecheck.report.thresholds.rule import flagging_rule

# How the words of a key read, and the keys that say too little away from their place.
_WORDS = {each: each.upper() for each in ("auc", "ks", "ici", "f1", "mcc")}
_WORDS |= {"brier": "Brier score", "gini": "Gini"}
_KEYS = {
    "average_precision": "average precision",
    "average_precision_difference": "average precision difference",
    **{f"{e}_average_precision": f"{e} average precision" for e in ("macro", "weighted", "micro")},
    "caught": "events caught",
    "model": "net benefit",
    "observed": "a band's event rate",
    "ratio": "a band's ratio",
    "standardized": "standardized net benefit",
}
_OWN = (
    "The pseudo-event interval is scorecheck's own construction, checked by simulation. It allows "
    "for the events that a model misses and that a small sample may happen not to hold."
)
_FINGERPRINT = (
    "A fingerprint is a checksum of the values that were judged, in any order. It tells "
    "whether two reports saw the same data; it is not a cryptographic seal."
)
_HIDDEN = f" In the command, {HIDDEN} stands for what may be secret. Fill that in to run it again."


def methods(summary: Summary, command: str | None, compared: Sequence[object]) -> Section:
    data, options = summary.data, summary.options
    if command and not isinstance(command, Command):
        command = Command("\n".join(map(printable, shown_command(command).split("\n"))))
    note = _FINGERPRINT + (_HIDDEN if command and HIDDEN in command else "")
    record = [
        ("Software", f"scorecheck {summary.version}"),
        ("Command", command),
        ("Label", f"{data.label} = {data.positive}"),
        ("Scores", ", ".join(summary.scores)),
        ("Options set", _changed(options)),
        *inputs(summary),
        ("Seed", str(options.seed)),
    ]
    blocks: list[Block] = [
        Table(
            "Record",
            ("", ""),
            [(name, value) for name, value in record if value],
            note=note,
            text_columns=2,
        )
    ]
    if intervals := _interval_methods([*summary.scores.values(), *compared], summary.terms):
        own = any("pseudo-event" in method for method, _ in intervals)
        header, said = ("Method", "Used for"), _OWN if own else ""
        blocks.append(Table("Intervals", header, intervals, said, 2, folded=True))
    blocks.append(
        Paragraph(
            f"{flagging_rule(summary)} A chosen threshold is written with the fewest digits that "
            f"flag the same of these {summary.terms.rows}, and the JSON has it in full. "
            "Curves are thinned for drawing only "
            "after the numbers are computed. Intervals describe chance in this sample; they do "
            "not cover wrong labels or a change in the population."
        )
    )
    return Section("Methods", blocks)


def _changed(options: Options) -> str:
    defaults = plain({each.name: each.default for each in fields(Options)})
    return ", ".join(
        f"{k}={v!r}" for k, v in plain(settings(options)).items() if v != defaults.get(k)
    )


def _interval_methods(results: Sequence[object], terms: Terms) -> list[tuple[str, str]]:
    words = _WORDS | {"recall": terms.recall, "precision": terms.precision, "fpr": terms.fpr}
    keys = _KEYS | {"false_positive_rate": terms.false_positive_rate}
    measures: dict[str, dict[str, None]] = defaultdict(dict)
    for key, method in _estimates(results, ""):
        name = keys.get(key) or " ".join(words.get(word, word) for word in key.split("_"))
        measures[method][name] = None
    return [(method, ", ".join(names)) for method, names in measures.items()]


def _estimates(node: object, key: str) -> Iterator[tuple[str, str]]:
    """The key and method of each interval under ``node``."""
    if isinstance(node, Estimate):
        if node.method and not math.isnan(node.low):
            yield key, node.method
    elif isinstance(node, list | tuple):
        for each in node:
            yield from _estimates(each, key)
    elif isinstance(node, Result | dict):
        held = node if isinstance(node, dict) else vars(node)
        for name, each in held.items():
            compared = name == "difference" and "measure" in held
            yield from _estimates(each, f"{held['measure']}_{name}" if compared else name)

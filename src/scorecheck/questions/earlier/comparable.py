"""Which options make a saved result a different question, and for which figures."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import PureWindowsPath
from typing import Any

from scorecheck.core.address import shown_sql, shown_text
from scorecheck.core.plain import plain
from scorecheck.core.values import counterparts, label_of
from scorecheck.engine.view import View
from scorecheck.options import OPTIONS
from scorecheck.questions.earlier.sample import AT_THRESHOLDS, OF_PROBABILITIES, OF_RANKING
from scorecheck.questions.earlier.shape import Unlike
from scorecheck.reduce.batch import Selected
from scorecheck.reduce.labels import event_label

_OF_COUNTS = (*AT_THRESHOLDS, "alert_rate", "cost_per_row")
_OF_LABELS = (*OF_RANKING, *OF_PROBABILITIES, *_OF_COUNTS)
_EVERYTHING = (*_OF_LABELS, "psi")
# What an option's ``changes`` can name, besides one figure, "choice" for the chosen threshold, and
# "budget" for all that is measured in the queue.
_KINDS = {
    "all": _EVERYTHING,
    "outcomes": _OF_LABELS,
    "ranking": OF_RANKING,
    "probabilities": OF_PROBABILITIES,
    "counts": _OF_COUNTS,
    "event rate": ("average_precision", "precision", "alert_rate", "cost_per_row"),
}
_AFFECTED = {"label": _OF_LABELS} | {
    name: tuple(figure for kind in each.changes for figure in _KINDS.get(kind, [kind]))
    for name, each in OPTIONS.items()
    if each.changes
}
_UNRECORDED = plain({name: each.unrecorded or each.default for name, each in OPTIONS.items()})
_MOVE_ON = ("join", "where", "query", "sheet")

MONTH = (
    r"(?<![a-z])(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    r"|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)(?![a-z])"
)
_PERIOD = (
    r"(?<![a-z])(day|date|week|month|quarter|year|period)(_(id|no|num|number)| from \w+\)|\(\w+\))?"
)
# What moves on from one run to the next: in a name, and in SQL.
_IN_A_NAME = re.compile(rf"(?<![a-z]v)(?<!\bv)(?<!_v)\d[\d_.-]*|{MONTH}")
_IN_SQL = re.compile(
    rf"'\d{{4}}[-/wq][^']*'|(?<=_)\d{{4}}[\d_]*"
    rf"|(?P<kept>{_PERIOD}\"? ?([<>=]+|between|in ?\()) ?('[^']*'|\d+)(( and |, ?)\d+\b)*",
    re.IGNORECASE,
)


def differing(
    option: str, before: Any, now: Any, figures: Sequence[str], scores: Sequence[str]
) -> Unlike:
    words = f"was {_in_words(before)} and is {_in_words(now)} now"
    reason = f"the option {option.replace('_', '-')} {words}"
    return Unlike(option, before, now, figures, scores, reason)


def _in_words(value: Any) -> str:
    if value is None or isinstance(value, bool) or value == []:
        return "given" if value else "not given"
    return ", ".join(map(repr, value)) if isinstance(value, list) else repr(value)


def bearing_options(saved: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a result that bear on what its figures mean, without defaults."""
    given = saved["options"]
    names = [*_AFFECTED, "every"] if given.get("case") else _AFFECTED
    found = {e: given[e] for e in names if e in given and given[e] != _UNRECORDED[e]}
    # An earlier release may have saved credentials.
    hidden = {"query": shown_sql, "join": shown_text}
    found |= {name: show(str(found[name])) for name, show in hidden.items() if name in found}
    return {"label": saved["data"]["label"]} | found


def ask_alike(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """Whether two runs' ``bearing_options`` differ only in what moves on with the date."""
    return first.keys() == second.keys() and all(
        each == second[name]
        or (name in _MOVE_ON and _timeless(name, each) == _timeless(name, second[name]))
        for name, each in first.items()
    )


def unlike(
    options: Mapping[str, Any], data: Mapping[str, Any], view: View, names: Mapping[str, str]
) -> Iterator[Unlike]:
    """``options`` are a saved result's ``bearing_options``, and ``names`` has each score's name
    in it."""
    before = _UNRECORDED | options
    now = plain(asdict(view.options)) | {"label": view.dataset.layout.label}
    turned = [
        score
        for score, name in names.items()
        if view.axis(score).reversed != (before["lower_is_positive"] or name in before["reverse"])
    ]
    for option, figures in _AFFECTED.items():
        pair, scores = (before[option], now[option]), list(names)
        if option in ("lower_is_positive", "reverse"):
            scores = turned
        elif option == "grade_order":  # which numbers the grades of a rating
            scores = [each for each in names if view.axis(each).rating]
        elif option == "censoring" and not (view.dataset.censored and _any_censored(data)):
            continue
        if _is_routine(option, *pair, data, view):
            figures = ()
        if scores and _differ(option, *pair):
            yield differing(option, *pair, figures, scores)
    if (
        before["case"]
        and now["case"]
        and (before["per"] or before["every"]) != view.options.case_period
    ):
        option = "per" if before["per"] != now["per"] else "every"  # it changes what a case is
        yield differing(option, before[option], now[option], _EVERYTHING, list(names))


def _any_censored(data: Mapping[str, Any]) -> bool:
    return bool(data.get("horizon") and data["horizon"]["censored"])


def _is_routine(option: str, before: Any, now: Any, data: Mapping[str, Any], view: View) -> bool:
    """Whether the option may differ so in a run that asks the same of newer rows."""
    if option == "missing":
        return not (data.get("dropped") or view.dataset.intake.counts["dropped"])
    if option not in _MOVE_ON or before is None or now is None:
        return False
    if option == "join" and _is_same_input(data, view):
        return False  # so only the labels changed
    return _timeless(option, before) == _timeless(option, now)


def _is_same_input(data: Mapping[str, Any], view: View) -> bool:
    source, join = view.dataset.source, data.get("join")
    if not (join and isinstance(source, Selected) and source.join):
        return False
    rows = source.join.matched + source.join.unmatched
    return (data["source"], join["matched"] + join["unmatched"]) == (source.description, rows)


def _timeless(option: str, value: object) -> str:
    """Without its dates, and a file's name without its folder and format."""
    text = " ".join(str(value).split())
    if option in ("where", "query"):
        return _IN_SQL.sub(r"\g<kept>", text)
    names = (PureWindowsPath(each).name.partition(".")[0] for each in text.lower().split(", "))
    return ", ".join(sorted({_IN_A_NAME.sub("", each) for each in names}))


def _differ(option: str, before: Any, now: Any) -> bool:
    if option == "positive":
        return event_label(before) != event_label(now)
    if option == "competing":
        return set(map(label_of, before)) != set(map(label_of, now))
    if option == "grade_order":
        return list(map(counterparts(before, now).get, before)) != list(now)
    if option == "on":
        return set(before) != set(now)
    # A column may be renamed. Another follow-up is another outcome, as another label is.
    if option not in ("label", "follow_up") and OPTIONS[option].column:
        return (before is None) != (now is None)
    # An array has no name of its own, and scores from 0 to 1 are probabilities unasked.
    if option == "label" and "label" in (before, now):
        return False
    return bool(before != now) and not (
        option == "scale" and {before, now} <= {None, "probability"}
    )

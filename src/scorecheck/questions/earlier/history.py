"""The compact record of each run, which one result hands to the next."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from scorecheck.core.estimate import Estimate
from scorecheck.design.inversion import at_any_level
from scorecheck.engine.view import View
from scorecheck.questions.budgets.scaling import BudgetRows
from scorecheck.questions.earlier.comparable import ask_alike, bearing_options, unlike
from scorecheck.questions.earlier.sample import AT_THRESHOLDS, Asked, Point
from scorecheck.questions.earlier.saved import (
    Saved,
    is_same_share,
    of_score,
    rows_in_budget,
    threshold_of,
    under_policy,
)
from scorecheck.questions.earlier.shape import RECORDED_LEVEL, GoodLevel, Reading, Run, matched

FOLLOWED = ("auc", "average_precision", "recall_at_fpr", "observed_over_expected", "slope")
# A threshold that is chosen afresh in each run has no history.
FOLLOWED_RULES = ("given", "top", "in_force")
DAMAGED_HISTORY = "has a damaged history (delete that key to start a new one)"

# Past this size in the JSON, the oldest runs keep only their counts and AUC. The newest never do.
_MOST_BYTES, _BYTES_OF_A_FIGURE, _NEWEST_KEPT = 700_000, 105, 20
_GOOD_KEPT = 10  # runs of a good level that keep a figure which has fallen from it
_LARGEST = 1e60  # whose cube is a number
_COUNTS = ("rows", "events", "event_rate", "population", "fingerprint")


def figure_name(key: str, rule: str | None, threshold: float | None, digest: str = "") -> str:
    if rule is None:
        return key
    if rule == "top":
        return f"{key}@top"
    return f"{key}@{digest if threshold is None else repr(threshold).removesuffix('.0')}"


def read_name(name: str) -> dict[str, object]:
    """What ``figure_name`` was given. The name does not say whether a threshold was in force."""
    key, _, under = name.partition("@")
    if under in ("", "top"):
        return {"measure": key, "rule": under or None}
    if re.fullmatch("[0-9a-f]{16}", under):
        return {"measure": key, "rule": "in_force", "digest": under}
    return {"measure": key, "rule": "given", "threshold": float(under)}


def name_of_asked(asked: Asked) -> str:
    key, rule = asked
    return figure_name(key, *rule.name, rule.digest) if rule else key


def run_of(saved: Saved) -> Run:
    """From a result of any release, as JSON."""
    results, data, options = saved["scores"], saved["data"], saved["options"]
    scores = {str(name): dict(_readings(each, options)) for name, each in results.items()}
    budgeted = next((each for each in results.values() if each["budget"]), None)
    return Run(
        str(data["source"]),
        _checked_data(data),
        scores,
        bearing_options(saved),
        rows_in_budget(budgeted, data) if budgeted else None,
        bool(options.get("afresh")),
    )


def _readings(saved: Saved, options: Saved) -> Iterator[tuple[str, Reading]]:
    found = {key: of_score(saved, key) for key in FOLLOWED}
    entries = [each for each in saved["thresholds"] if each["rule"] in FOLLOWED_RULES]
    if (options.get("policy") or options.get("current")) and saved.get("in_force"):
        entries.append(saved["in_force"])
    for at in entries:
        keys = [*AT_THRESHOLDS]
        keys += ["cost_per_row"] if at.get("cost") else []
        keys += ["alert_rate"] if options.get("alerts_at_most") else []
        rule = at["rule"], threshold_of(at), at.get("digest", "")
        found |= {figure_name(key, *rule): under_policy(saved, at, key) for key in keys}
    return ((name, reading) for name, each in found.items() if (reading := _reading(each)))


def _reading(found: Estimate) -> Reading | None:
    found = at_any_level(found)(RECORDED_LEVEL)
    value, low, high = (float(f"{each:.6g}") for each in (found.value, found.low, found.high))
    is_whole = all(abs(each) < _LARGEST for each in (value, low, high))
    return Reading(value, min(low, value), max(high, value)) if is_whole else None


def history_of(saved: Saved) -> list[Run]:
    """Every run has its options."""
    runs: list[Run] = []
    for each in saved["history"]:
        scores = {
            name: {key: _checked_reading(figure) for key, figure in own.items()}
            for name, own in each["scores"].items()
        }
        options = dict(each["options"]) if "options" in each or not runs else runs[-1].options
        rows = float(each["rows_per_budget"]) if "rows_per_budget" in each else None
        data, afresh = _checked_data(each["data"]), each.get("afresh") is True
        day = str(each["last_day"]) if "last_day" in each else None
        runs.append(Run(str(each["source"]), data, scores, options, rows, afresh, last_day=day))
    if runs[-1].data["fingerprint"] != saved["data"]["fingerprint"]:
        raise ValueError("its last run is another")
    return runs


def _checked_reading(saved: Saved) -> Reading:
    value, low, high = (float(saved[each]) for each in ("value", "low", "high"))
    if not -_LARGEST < low <= value <= high < _LARGEST:
        raise ValueError("no interval")
    return Reading(value, low, high)


def _checked_data(data: Saved) -> dict[str, Any]:
    checked = {**data, **{key: int(data[key]) for key in ("rows", "events")}}
    checked |= {"event_rate": float(data["event_rate"]), "fingerprint": str(data["fingerprint"])}
    json.dumps(checked, allow_nan=False)
    if not all(0 <= each < _LARGEST for each in sizes(checked)):
        raise ValueError("no counts")
    return checked


def sizes(data: Saved) -> tuple[float, float]:
    """The events and all the rows, each as so many of equal weight."""
    if not (weighted := data["population"]):
        return data["events"], data["rows"]
    events = float(weighted["effective_events"])
    return events, events + float(weighted["effective_nonevents"])


def comparable_points(runs: Sequence[Run], view: View, rows: BudgetRows) -> dict[str, list[Point]]:
    """For each of today's scores, the runs since the last fresh start. ``rows`` is the view's
    ``rows_per_budget``. Clusters change no figure's value, so naming them forgets no fall."""
    points: dict[str, list[Point]] = {score: [] for score in view.scores}
    barred: dict[tuple[str, str, str], set[str]] = {}
    for number, run, names in matched(runs, view.scores):
        for score, name in names.items():
            if (asked := (str(run.options), score, name)) not in barred:
                differences = unlike(run.options or {}, run.data, view, {score: name})
                barred[asked] = {k for e in differences if e.option != "cluster" for k in e.figures}
            unfit = barred[asked]
            other_budget = "budget" in unfit or not is_same_share(run.rows_per_budget or 0, rows)
            figures = {
                key: each
                for key, each in run.scores[name].items()
                if key.partition("@")[0] not in unfit and not (other_budget and "@top" in key)
            }
            unclustered = bool(view.options.cluster) and "cluster" not in (run.options or {})
            points[score].append(Point(number, run.data, figures, unclustered))
    start = max((number for number, run in enumerate(runs, 1) if run.afresh), default=1)
    start = len(runs) + 1 if view.options.afresh else start
    return {score: [e for e in own if e.number >= start] for score, own in points.items()}


def joined(histories: Sequence[Sequence[Run]]) -> list[Run]:
    """One after another, without the earlier runs that a result shares with one before it."""
    runs: list[Run] = []
    for *earlier, last in histories:
        known = set(map(identity, runs))
        runs += [*(each for each in earlier if identity(each) not in known), last]
    return runs


def identity(run: Run) -> tuple[str, str]:
    return run.source, run.data["fingerprint"]


def compacted(runs: Sequence[Run], level: GoodLevel | None) -> list[Run]:
    """As a result saves them."""
    stated, options = [], None
    for run in runs:
        is_new = options is None or not ask_alike(options, run.options or {})
        options = run.options if is_new else options
        stated.append(run if is_new else replace(run, options=None))
    needed = [
        (each.measure, range(each.last_good - _GOOD_KEPT, each.last_good))
        for each in (level.changes if level else ())
        if each.verdict == "worse"
    ]
    excess = sum(map(_bytes, stated)) - _MOST_BYTES
    for at, run in enumerate(stated[:-_NEWEST_KEPT]):
        if excess <= 0:
            break
        stated[at] = _thinned(run, {"auc", *(key for key, places in needed if at in places)})
        excess -= _bytes(run) - _bytes(stated[at])
    return stated


def _thinned(run: Run, kept: set[str]) -> Run:
    scores = {
        name: {key: each for key, each in own.items() if key.partition("@")[0] in kept}
        for name, own in run.scores.items()
    }
    data: Mapping[str, Any] = run.data if run.options else {e: run.data[e] for e in _COUNTS}
    return replace(run, data=data, scores=scores)


def _bytes(run: Run) -> float:
    rest = json.dumps([run.source, run.data, run.options, *run.scores])
    return _BYTES_OF_A_FIGURE * (sum(map(len, run.scores.values())) + 1) + 1.3 * len(rest)

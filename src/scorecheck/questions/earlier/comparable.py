"""Which options make a saved result a different question, and for which figures."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from scorecheck.engine.view import View
from scorecheck.options import Options
from scorecheck.plain import plain
from scorecheck.questions.earlier.sample import AT_THRESHOLDS, OF_PROBABILITIES, OF_RANKING
from scorecheck.reduce.labels import event_label
from scorecheck.values import counterparts, label_of

_COSTS = ("cost_fp", "cost_fn", "cost_per_alert", "loss_rate")
_LIMITS = ("recall_at_least", "precision_at_least", "fpr_at_most", "alerts_at_most")
_OF_LABELS = (*OF_RANKING, *OF_PROBABILITIES, *AT_THRESHOLDS, "alert_rate", "cost_per_row")
_EVERYTHING = (*_OF_LABELS, "psi")

# The figures that mean something else once an option differs. "choice" is the chosen threshold,
# and "budget" all that is measured in the queue. Options with no figures are only named.
_AFFECTED: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("label", "positive", "horizon", "competing"), _OF_LABELS),
    **dict.fromkeys(("others", "unlabeled", "weight", "cluster", "case"), _EVERYTHING),
    **dict.fromkeys(("lower_is_positive", "reverse"), _EVERYTHING),
    "scale": (*OF_PROBABILITIES, *AT_THRESHOLDS, "alert_rate", "cost_per_row", "psi"),
    "prevalence": (
        *("average_precision", *OF_PROBABILITIES, "precision", "alert_rate", "cost_per_row"),
        *("choice", "budget", "psi"),
    ),
    "grade_order": (*AT_THRESHOLDS, "alert_rate", "cost_per_row", "choice"),
    "fold": OF_RANKING,
    "max_fpr": ("recall_at_fpr",),
    "clip": ("slope", "log_loss"),
    **dict.fromkeys(_COSTS, ("cost_per_row", "choice")),
    **dict.fromkeys((*_LIMITS, "guarantee_recall", "guarantee_precision"), ("choice",)),
    **dict.fromkeys(("top", "per", "remove_caught"), ("budget",)),
    **dict.fromkeys(("where", "query", "missing"), ()),
}
_ONLY_WHETHER = ("weight", "cluster", "case", "fold")  # a column may be renamed


@dataclass(frozen=True)
class Unlike:
    """An option that differs, and the figures of ``scores`` that it keeps from being compared."""

    option: str
    before: Any
    now: Any
    figures: tuple[str, ...]
    scores: list[str]

    @property
    def reason(self) -> str:
        flag = "--" + self.option.replace("_", "-")
        return f"{flag} was {_in_words(self.before)} and is {_in_words(self.now)} now"


def _in_words(value: Any) -> str:
    if value is None or isinstance(value, bool) or value == []:
        return "given" if value else "not given"
    return ", ".join(map(repr, value)) if isinstance(value, list) else repr(value)


def unlike(saved: Mapping[str, Any], view: View, names: Mapping[str, str]) -> Iterator[Unlike]:
    """``names`` gives each score's name in the saved result."""
    defaults = plain({each.name: each.default for each in fields(Options)})
    before = defaults | saved["options"] | {"label": saved["data"]["label"]}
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
        if scores and _differ(option, *pair):
            yield Unlike(option, *pair, figures, scores)
    if (
        before["case"]
        and now["case"]
        and (before["per"] or before["every"]) != view.options.case_period
    ):
        option = "per" if before["per"] != now["per"] else "every"  # it changes what a case is
        yield Unlike(option, before[option], now[option], _EVERYTHING, list(names))


def _differ(option: str, before: Any, now: Any) -> bool:
    if option == "positive":
        return event_label(before) != event_label(now)
    if option == "competing":
        return set(map(label_of, before)) != set(map(label_of, now))
    if option == "grade_order":
        return list(map(counterparts(before, now).get, before)) != list(now)
    if option in _ONLY_WHETHER:
        return (before is None) != (now is None)
    # An array has no name of its own, and scores from 0 to 1 are probabilities unasked.
    if option == "label" and "label" in (before, now):
        return False
    return bool(before != now) and not (
        option == "scale" and {before, now} <= {None, "probability"}
    )

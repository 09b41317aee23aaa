"""The help for parameters that many methods share, written once."""

import inspect
import re
from collections.abc import Callable

_FOR_THIS_CALL = "By default, what ``evaluate`` was given."
_SHARED = {
    "score": "The name of a score. It may be left out where there is only one.",
    "baseline": "The name of the score that is subtracted.",
    "ax": "The Matplotlib axes to draw on. By default those of a new figure.",
    "measure": "A measure's key in the JSON or the name of its method, or your own function of\n"
    "(tp, fp, fn, tn).",
    "threshold": "The lowest score that is flagged, or the highest if the score is reversed.\n"
    "None flags nobody.",
    "max_fpr": f"The false positive rate up to which the ROC curve counts.\n{_FOR_THIS_CALL}",
    "every": f'"day", "week", "month", "quarter" or "year". {_FOR_THIS_CALL}',
    "top": f"The number of alerts that can be worked. {_FOR_THIS_CALL}",
    "per": f'"day", "week" or "month", for a budget in each. {_FOR_THIS_CALL}',
    "rows": "The most rows to list of each kind, for each score.",
}
_OF_ALL_SCORES = {
    "pl.DataFrame": "The name of a score. By default all, told apart by the column ``score``.",
    "Axes": "The name of a score. By default all are drawn.",
}
_PARAMETERS, _RETURNS = "\n\nParameters\n----------\n", "\n\nReturns\n"


def add_shared_parameters(method: Callable[..., object]) -> None:
    """Complete a docstring's Parameters with the shared ones that it does not describe itself."""
    signature, doc = inspect.signature(method), inspect.getdoc(method) or ""
    opening, returns, rest = doc.partition(_RETURNS)
    opening, _, own = opening.partition(_PARAMETERS)
    shared = _SHARED | {"score": _OF_ALL_SCORES.get(signature.return_annotation, _SHARED["score"])}
    entries = {name: f"{name}\n{text}".replace("\n", "\n    ") for name, text in shared.items()}
    entries |= {re.split(r"\W", each)[0]: each for each in re.split(r"\n(?=\S)", own)}
    if listed := [entries[name] for name in signature.parameters if name in entries]:
        method.__doc__ = opening + _PARAMETERS + "\n".join(listed) + returns + rest

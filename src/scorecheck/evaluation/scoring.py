"""Any measure as a scorer for scikit-learn, which is imported only if it asks for routing."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, Self

import numpy as np

from scorecheck.core.arrays import Array
from scorecheck.errors import InputError
from scorecheck.evaluation import evaluate
from scorecheck.evaluation.base import check_threshold
from scorecheck.evaluation.measures import Named
from scorecheck.evaluation.multiclass_scores import OVER_ALL_CLASSES
from scorecheck.measures.catalogue import OF_COUNTS, RANKING
from scorecheck.measures.ranking import PartialArea, RecallAtRate
from scorecheck.options import make_options
from scorecheck.questions.calibration.fits import COEFFICIENTS
from scorecheck.questions.catalogue import KEYS, MEASURES, key_of

_KEYS = [key for key in KEYS if key != "event_rate"]
_RANKED = {"ks", *(each.key for each in RANKING)}
_COUNTED = {"cost", "net_benefit", *(each.key for each in OF_COUNTS)}
_ON_LOG_ODDS = {"log_loss", *(each.key for each in COEFFICIENTS)}
_AT_A_RATE = {each.key for each in RANKING if isinstance(each, PartialArea | RecallAtRate)}
_SAME_FOR_EITHER_EVENT = {"auc", "gini", "ks", *OVER_ALL_CLASSES}
_CLIP = float(np.finfo(np.float64).eps)  # scikit-learn's
_WORST = -1e300  # finite, since a search interpolates between thresholds


def scorer(
    measure: Named,
    *,
    threshold: float | None = None,
    positive: Any = None,
    max_fpr: float | None = None,
    clip: float | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    prevalence: float | None = None,
) -> "Scorer":
    """A measure for scikit-learn's ``scoring=``, on which higher is always better.

    Parameters
    ----------
    measure
        As in ``Evaluation.measure``.
    threshold
        For a measure of the counts, which is otherwise taken from ``predict``.
    positive
        The event among the estimator's classes. Without it, three or more get scikit-learn's value
        for all classes, or else the mean of each against the rest.
    max_fpr, clip, cost_fp, cost_fn, prevalence
        As in ``evaluate``, for the measures that use them.

    Returns
    -------
    Scorer
        To be called with an estimator, X and y.

    Examples
    --------
    >>> scorer("recall_at_fpr", max_fpr=0.01)
    scorer('recall_at_fpr', max_fpr=0.01)
    """
    measure = measure if callable(measure) else key_of(measure, _KEYS)
    key = measure if isinstance(measure, str) else None
    served = {
        "threshold": (threshold, key is None or key in _COUNTED),
        "max_fpr": (max_fpr, key in _AT_A_RATE),
        "clip": (clip, key in _ON_LOG_ODDS),
        "cost_fp": (cost_fp, key == "cost"),
        "cost_fn": (cost_fn, key == "cost"),
        "prevalence": (prevalence, True),
    }
    for name, (value, applies) in served.items():
        if value is not None and not applies:
            raise InputError(f"{name}= does not apply to {measure!r}.")
    options = {name: value for name, (value, _) in served.items() if value is not None}
    check_threshold(options.pop("threshold", None))
    if not make_options(options).has_costs and key == "cost":
        raise InputError("The cost needs cost_fp= and cost_fn=.")
    if key == "net_benefit" and not 0 < (threshold or 0) < 1:
        raise InputError("Net benefit needs a threshold= between 0 and 1, which sets its prices.")
    return Scorer(measure, threshold, positive, options)


@dataclass(repr=False, eq=False)
class Scorer:
    """Make one with :func:`scorer`."""

    measure: Named
    threshold: float | None
    positive: Any
    options: dict[str, Any]
    _weights_asked_as: bool | str | None = field(default=True, init=False)

    def __call__(self, estimator: Any, X: Any, y_true: Any, sample_weight: Any = None) -> float:
        """NaN, with a warning, where the measure is undefined on these rows."""
        labels, classes = _labels(y_true), _classes(estimator)
        if not (is_known := np.isin(labels, classes)).any():
            raise InputError(f"y holds none of the estimator's classes, {classes}.")
        if unseen := list(dict.fromkeys(labels[~is_known].tolist())):
            said = f"y holds {unseen}, which the estimator never saw among its classes, {classes}."
            if self.positive is None and not self._takes_predictions:
                raise InputError(f"{said} It has no scores for them. Use stratified folds.")
            warnings.warn(f"{said} Their rows are judged, and never predicted.", stacklevel=2)
        answers = np.pad(self._answers(estimator, X, classes), ((0, 0), (0, len(unseen))))
        value, why = self._value(labels, classes + unseen, answers, sample_weight)
        if why:
            warnings.warn(f"{self!r} is undefined {why}.", stacklevel=2)
        return value

    @property
    def _takes_predictions(self) -> bool:
        return self.threshold is None and (callable(self.measure) or self.measure in _COUNTED)

    def _value(
        self, labels: Array, classes: list[Any], answers: Array, sample_weight: Any
    ) -> tuple[float, str]:
        """With the reason, if it is undefined. ``answers`` has a column for each class."""
        options: dict[str, Any] = {"clip": _CLIP} if self.measure in _ON_LOG_ODDS else {}
        options |= self.options
        weight = None if sample_weight is None else np.asarray(sample_weight)
        if len(classes) > 2 and self.positive is None and self.measure in OVER_ALL_CLASSES:
            truth = np.column_stack([labels == each for each in classes])
            value = self._over_all(truth, answers, weight, options.get("clip", 0))
            why = "where the labels or the predictions are all one class"
            return self._higher_is_better(value), why if math.isnan(value) else ""
        threshold = 1 if self._takes_predictions else self.threshold
        values, reasons = [], []
        for name in self._events(classes):
            scores = answers[:, classes.index(name)]
            judged = evaluate(labels == name, scores, weight=weight, **options)
            found = judged.measure(self.measure, threshold=threshold)
            if math.isnan(found.value):
                reasons.append(f"for {name!r}: {found.reason}")
            values.append(self._higher_is_better(found.value))
        return fmean(values), "; ".join(reasons)

    def _over_all(self, truth: Array, answers: Array, weight: Array | None, clip: float) -> float:
        if self.threshold is not None or "prevalence" in self.options:
            raise InputError(f"With three or more classes, {self!r} needs positive=.")
        weight = np.ones(len(truth)) if weight is None else weight.astype(np.float64)
        if not (np.isfinite(weight).all() and weight.min() >= 0 and weight.any()):
            raise InputError("sample_weight must be finite, not negative and not all 0.")
        if not ((answers >= 0) & (answers <= 1)).all():
            raise InputError("predict_proba must give numbers from 0 to 1.")
        chances = answers.astype(np.float64).clip(clip, 1 - clip)
        return OVER_ALL_CLASSES[str(self.measure)](truth, chances, weight)

    def _answers(self, estimator: Any, X: Any, classes: list[Any]) -> Array:
        """With a column for each class."""
        if self._takes_predictions:
            predicted = np.ravel(estimator.predict(X))
            return np.column_stack([predicted == each for each in classes])
        # As in scikit-learn, ranking prefers the scores that cannot round to 0 or 1, for two
        # classes and for the mean average precision.
        methods = ["predict_proba"]
        if self.measure in _RANKED:
            is_mean = self.measure == "average_precision" and self.positive is None
            is_first = len(classes) == 2 or (is_mean and not _is_ovo(estimator))
            methods.insert(0 if is_first else 1, "decision_function")
        elif self.threshold is not None and self.measure != "net_benefit":
            methods.append("decision_function")
        if not (method := next((each for each in methods if hasattr(estimator, each)), None)):
            raise InputError(f"{self!r} needs {' or '.join(methods)}, which the estimator lacks.")
        answers = np.asarray(getattr(estimator, method)(X))
        if answers.ndim == 1:
            other = 1 - answers if method == "predict_proba" else -answers
            answers = np.column_stack([other, answers])
        is_pairwise = method == "decision_function" and len(classes) > 2 and _is_ovo(estimator)
        if answers.shape[1] != len(classes) or is_pairwise:
            raise InputError(f"{method} must give a column for each of {len(classes)} classes.")
        return answers

    def _events(self, classes: list[Any]) -> list[Any]:
        if self.positive is not None:
            if self.positive not in classes:
                raise InputError(f"positive is {self.positive!r}, but the classes are {classes}.")
            return [self.positive]
        if len(classes) > 2:
            return classes
        if set(classes) in ({0, 1}, {-1, 1}):
            return [1]
        is_either = self.measure in _SAME_FOR_EITHER_EVENT and self.threshold is None
        if not is_either or "prevalence" in self.options:
            raise InputError(
                f"{self!r} depends on which of {classes} is the event. Pass "
                f"positive={classes[0]!r} or positive={classes[-1]!r}."
            )
        return classes[-1:]

    def _higher_is_better(self, value: float) -> float:
        known = MEASURES.get(self.measure) if isinstance(self.measure, str) else None
        if known is None or known.best == "highest":
            return value
        if known.best == "lowest":
            return -value
        if known.key == "observed_over_expected":  # half is as far off as double
            return -abs(math.log(max(value, _CLIP)))
        return -abs(value - known.best)

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Under scikit-learn's metadata routing: decline the weights, or take them by an alias."""
        self._weights_asked_as = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self._weights_asked_as)
        return request

    def _accept_sample_weight(self) -> bool:
        """A search with several scorers asks each one this, when routing is off."""
        return True

    # TunedThresholdClassifierCV reads these three, and scores its own predictions at each cut.
    _sign = 1

    @property
    def _kwargs(self) -> dict[str, Any]:
        return {} if self.positive is None else {"pos_label": self.positive}

    @property
    def _score_func(self) -> Callable[..., float]:
        if not self._takes_predictions and self.measure != "net_benefit":
            raise InputError(
                f"{self!r} does not depend on the threshold that is being tuned. Give a measure "
                "of the counts without threshold=, such as scorer('f1')."
            )
        return self._of_predictions

    def _of_predictions(
        self, y_true: Any, y_pred: Array, *, pos_label: Any = None, sample_weight: Any = None
    ) -> float:
        """An undefined value counts as the worst, since the search would take NaN for the best."""
        labels = _labels(y_true)
        named = () if pos_label is None else (pos_label,)
        classes = sorted({*np.unique(labels).tolist(), *np.unique(y_pred).tolist(), *named})
        if classes in ([0], [1], [-1]):  # a fold of one class, at a cut that predicts only that
            classes = [0 if classes == [1] else classes[0], 1]
        answers = np.column_stack([y_pred == each for each in classes])
        value, why = self._value(labels, classes, answers, sample_weight)
        if not why:
            return value
        known = MEASURES.get(self.measure) if isinstance(self.measure, str) else None
        return 0.0 if known and known.best == "highest" else _WORST

    def __repr__(self) -> str:
        given = {"threshold": self.threshold, "positive": self.positive, **self.options}
        shown = "".join(f", {key}={each!r}" for key, each in given.items() if each is not None)
        return f"scorer({getattr(self.measure, '__name__', None) or repr(self.measure)}{shown})"


def _labels(y_true: Any) -> Array:
    labels = np.asarray(y_true)
    labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
    if labels.ndim != 1:
        raise InputError("A scorer needs a classifier with one label for each row.")
    return labels


def _classes(estimator: Any) -> list[Any]:
    if (known := getattr(estimator, "classes_", None)) is None or len(known) < 2:
        raise InputError("A scorer needs a classifier that was fitted on two or more classes.")
    return list(np.asarray(known).tolist())


def _is_ovo(estimator: Any) -> bool:
    """With three classes, the columns for their three pairs would pass for theirs."""
    settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return any(
        key.endswith("decision_function_shape") and each == "ovo" for key, each in settings.items()
    )

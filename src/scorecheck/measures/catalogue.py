"""The measures, by their keys in the JSON."""

import math

from scorecheck.design.counts import FN, FP, TN, TP
from scorecheck.measures.counts import EventRate, Formula, Proportion
from scorecheck.measures.measure import Measure
from scorecheck.measures.partial import standard_scale
from scorecheck.measures.probabilities import MeanLoss, ObservedOverExpected, ScaledBrier
from scorecheck.measures.ranking import Area, AveragePrecision, PartialArea, RecallAtRate

_NO_EVENTS, _NO_NONEVENTS = "there are no events", "there are no non-events"
_POSITIVE = (0, math.inf)

AUC = Area("auc", "AUC")
RANKING = (
    AUC,
    Area("gini", "Gini", lambda max_fpr: (2, -1), bounds=(-1, 1)),
    AveragePrecision("average_precision", "Average precision", relative=True),
    PartialArea("partial_auc", "Partial AUC", lambda max_fpr: (max_fpr, 0), relative=True),
    PartialArea("partial_auc_standardized", "Standardized partial AUC", standard_scale),
    RecallAtRate("recall_at_fpr", "Recall at a false positive rate"),
)

OBSERVED_OVER_EXPECTED = ObservedOverExpected(
    "observed_over_expected", "Observed over expected", bounds=_POSITIVE, best=1.0
)
BRIER = MeanLoss("brier", "Brier score", best="lowest", relative=True)
LOG_LOSS = MeanLoss("log_loss", "Log loss", bounds=_POSITIVE, best="lowest", relative=True)
SCALED_BRIER = ScaledBrier("scaled_brier", "Scaled Brier score", bounds=(-math.inf, 1))

EVENT_RATE = EventRate("event_rate", "Event rate", (TP,), (FP,))

RECALL = Proportion("recall", "Recall", (TP,), (FN,), if_undefined=_NO_EVENTS)
PRECISION = Proportion("precision", "Precision", (TP,), (FP,), if_undefined="nothing is flagged")

# Each of these is in every confusion matrix, of every group and period, and so in the gates.
OF_COUNTS = (
    Proportion("accuracy", "Accuracy", (TP, TN), (FP, FN)),
    RECALL,
    Proportion("specificity", "Specificity", (TN,), (FP,), if_undefined=_NO_NONEVENTS),
    Proportion(
        "false_positive_rate",
        "False positive rate",
        (FP,),
        (TN,),
        best="lowest",
        relative=True,
        if_undefined=_NO_NONEVENTS,
    ),
    PRECISION,
    Proportion(
        "negative_predictive_value",
        "Negative predictive value",
        (TN,),
        (FN,),
        if_undefined="everything is flagged",
    ),
    Proportion("alert_rate", "Alert rate", (TP, FP), (FN, TN), best="lowest", relative=True),
    Formula(
        "f1",
        "F1",
        lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
        if_undefined="there are no events, and nothing is flagged",
    ),
    Formula(
        "mcc",
        "Matthews correlation",
        lambda tp, fp, fn, tn: (
            (tp * tn - fp * fn) / math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        ),
        bounds=(-1, 1),
        if_undefined="it needs both classes, and scores on both sides of the threshold",
    ),
    Formula(
        "balanced_accuracy",
        "Balanced accuracy",
        lambda tp, fp, fn, tn: (tp / (tp + fn) + tn / (tn + fp)) / 2,
        if_undefined="it needs both events and non-events",
    ),
    Formula(
        "positive_likelihood_ratio",
        "Positive likelihood ratio",
        lambda tp, fp, fn, tn: tp / (tp + fn) / (fp / (fp + tn)),
        bounds=_POSITIVE,
        relative=True,
        ratio=True,
        if_undefined="it needs events, and at least one false alarm",
    ),
    Formula(
        "negative_likelihood_ratio",
        "Negative likelihood ratio",
        lambda tp, fp, fn, tn: fn / (tp + fn) / (tn / (fp + tn)),
        bounds=_POSITIVE,
        best="lowest",
        relative=True,
        ratio=True,
        if_undefined="it needs events, and at least one non-event that is not flagged",
    ),
)

CATALOGUE: dict[str, Measure] = {
    each.key: each
    for each in (*RANKING, OBSERVED_OVER_EXPECTED, BRIER, SCALED_BRIER, LOG_LOSS, *OF_COUNTS)
}

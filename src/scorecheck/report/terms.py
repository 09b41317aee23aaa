"""The page's glossary, in the reader's terms."""

from scorecheck.core.terms import Terms
from scorecheck.core.wording import capital


def glossary(terms: Terms) -> list[tuple[str, str]]:
    """Each term with its meaning, in the order of the alphabet."""
    rows = terms.rows
    of_nonevents = (
        {"specificity": "the share of non-events that are not flagged"}
        if terms.clinical
        else {
            f"{terms.false_positive_rate} ({terms.fpr})": "the share of non-events that are flagged"
        }
    )
    meanings = {
        "AUC": "how often an event outranks a non-event; 0.5 is chance and 1 is perfect",
        "Gini": "twice the AUC, less 1",
        "average precision": "the share of alerts that are events, averaged over all catches",
        "ROC curve": "the shares of events and of non-events flagged, as the threshold moves",
        "KS": "the widest gap between the shares of events and of non-events flagged",
        "partial AUC": "the AUC where few non-events are flagged; standardized, 0.5 is chance",
        terms.recall: "the share of events that are caught",
        terms.precision: "the share of alerts that are events",
        **of_nonevents,
        "observed over expected": "the events seen, divided by those predicted; 1 is right",
        "recalibration": "correcting the probabilities so that they match the rates observed",
        "Brier score": "the mean squared error of the probabilities; lower is better",
        "log loss": "an error that punishes confident mistakes; lower is better",
        "slope": "1 if the probabilities spread as widely as the true risks",
        "intercept": "0 if the probabilities are right on the whole",
        "ECE": "the mean gap between predicted and observed rates, band by band",
        "ICI": "the mean gap between the probabilities and a smooth curve of observed rates",
        "isotonic curve": "the rising steps that fit the observed rates best",
        "spline": "a smooth curve fitted to the outcomes",
        "net benefit": "the events caught, less the false alarms at a threshold's own price",
        "PSI": "how far the scores have moved from an earlier spread; 0 is not at all",
        "cluster": f"{rows} that belong together, and so count as less evidence",
        "unverified": f"{rows} whose outcome nobody established",
        "recorded labels": f"outcomes as written down, where unchecked {rows} count as non-events",
        "p-value": "how often chance alone would give so large a difference",
        "Holm-adjusted": "made stricter, to allow for several comparisons",
    }
    return [(capital(term), meanings[term]) for term in sorted(meanings, key=str.casefold)]

"""The ``folds`` key: each score's ranking in each fold."""

from collections import Counter

from scorecheck.engine.planner import gather, gather_by
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import CATALOGUE
from scorecheck.measures.folds import folds_of, over_folds
from scorecheck.measures.measure import Subject
from scorecheck.questions.folds.shape import FoldRow, Folds

_LISTED = ("auc", "average_precision")


async def describe_overall(view: View) -> Folds | None:
    if view.options.fold is None:
        return None
    folds = await folds_of(view)
    asked = [(key, score) for key in _LISTED for score in view.scores]
    counts, measured = await gather(
        gather_by({fold: each.everyone.totals() for fold, each in folds.items()}),
        gather_by({(key, s): over_folds(view, CATALOGUE[key], Subject(s)) for key, s in asked}),
    )
    table = [
        FoldRow(
            fold.name,
            fold.repeat,
            score,
            totals.rows,
            totals.events.rows,
            *(measured[key, score].values.get(fold) for key in _LISTED),
        )
        for fold, totals in counts.items()
        for score in view.scores
    ]
    sizes = Counter(each.repeat for each in folds)
    return Folds(max(sizes.values()), len(sizes), table)

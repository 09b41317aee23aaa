"""What every layout of a report on classes opens with."""

from dataclasses import dataclass, replace

from scorecheck.core.wording import plural
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.questions.shape import Summary
from scorecheck.report.data.selection import losses, one_line
from scorecheck.report.overview import lost_from_reference


def title(summary: ClassSummary) -> str:
    models = f", for {len(summary.models)} models" if len(summary.models) > 1 else ""
    return f"Evaluation of {len(summary.classes):,} classes{models}"


def scope(summary: ClassSummary) -> str:
    data, options, first = summary.data, summary.options, next(iter(summary.classes.values()))
    where = f" where {one_line(sql)}" if (sql := options.where) else ""
    dropped = {
        "with a missing value": data.dropped,
        "in no class": sum(data.unnamed.values()) if options.others == "drop" else 0,
        "with a weight of 0": first.data.zero_weight,
    }
    judged = plural(data.rows, first.terms.row)
    return " ".join(
        [
            f"{judged} from {data.source}{where}.",
            *losses(data.filtered, data.join, dropped, options),
            *lost_from_reference(first),
            "Each class is judged against the rest.",
            f"Ranges are {options.confidence_level * 100:g}% confidence intervals.",
        ]
    )


@dataclass(frozen=True)
class Frame(Summary):
    classes: ClassSummary


def as_one(summary: ClassSummary) -> Frame:
    """What a page and a chart read of a summary, with the models for its scores."""
    first, shared = next(iter(summary.classes.values())), summary.data
    data = replace(
        first.data,
        source=shared.source,
        label=shared.label or "Each column",
        positive="each class in turn" if shared.label else first.data.positive,
        rows=shared.rows,
        dropped=shared.dropped,
        filtered=shared.filtered,
        join=shared.join,
        fingerprint=shared.fingerprint,
    )
    scores = dict(zip(summary.models, first.scores.values(), strict=True))
    whole = replace(first, data=data, scores=scores, options=summary.options, flags=summary.flags)
    return Frame(**vars(whole), classes=summary)

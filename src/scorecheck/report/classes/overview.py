"""What every layout of a report on classes opens with."""

from typing import cast

from scorecheck.core.wording import plural
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.questions.shape import Summary
from scorecheck.report.classes.findings import worries
from scorecheck.report.data.selection import losses, one_line
from scorecheck.report.overview import NO_WORRIES, WORRIES

__all__ = ["NO_WORRIES", "WORRIES", "as_one", "scope", "title", "worries"]


def title(summary: ClassSummary) -> str:
    models = f", for {len(summary['models'])} models" * (len(summary["models"]) > 1)
    return f"Evaluation of {len(summary['classes']):,} classes{models}"


def scope(summary: ClassSummary) -> str:
    data, options = summary["data"], summary["options"]
    where = f" where {one_line(sql)}" if (sql := options["where"]) else ""
    dropped = {
        "with a missing value": data["dropped"],
        "in no class": sum(data["unnamed"].values()) if options["others"] == "drop" else 0,
        "with a weight of 0": next(iter(summary["classes"].values()))["data"]["zero_weight"],
    }
    judged = plural(data["rows"], "case" if options["case"] else "row")
    return " ".join(
        [
            f"{judged} from {data['source']}{where}.",
            *losses(data["filtered"], data["join"], dropped, options),
            "Each class is judged against the rest.",
            f"Ranges are {options['confidence_level'] * 100:g}% confidence intervals.",
        ]
    )


def as_one(summary: ClassSummary) -> Summary:
    """With the keys that a page's frame and a chart's read, and the models for its scores."""
    first = next(iter(summary["classes"].values()))
    return cast(
        Summary,
        {**first, **summary, "data": {**first["data"], **summary["data"]}}
        | {"scores": summary["models"]},
    )

"""Options that say what the columns mean and what the rows stand for."""

from typing import Any, Literal

from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import between, names
from scorecheck.options.declared import Column, Idle, Several, option, options_class


@options_class
class MeaningOptions:
    """What do the labels and scores mean?"""

    positive: Any = option(
        "The label of an event. Not needed for 0/1, -1/1 or true/false.",
        flag=str,
        changes=("outcomes",),
    )
    others: Literal["error", "negative", "drop"] = option(
        "What a third label means: a non-event, or a row to leave out.", "error", changes=("all",)
    )
    lower_is_positive: bool = option(
        "A lower score means that an event is more likely.", False, changes=("all",)
    )
    reverse: Several = option(
        "A score for which a lower value means an event, such as points. Repeatable.",
        (),
        check=names("a score's name"),
        changes=("all",),
    )
    scale: Literal["probability", "percent", "logit"] | None = option(
        "What the scores are, for calibration. Default: probabilities, if they lie in 0 to 1.",
        changes=("probabilities", "counts", "psi"),
    )
    missing: Literal["error", "drop"] = option(
        "What to do with a row that lacks a score or another used value.", "error", changes=("all",)
    )
    unlabeled: Literal["error", "drop", "negative"] = option(
        "What a row without a label means. With negative it is an unverified non-event.",
        "error",
        changes=("all",),
    )

    def check(self) -> None:
        if self.lower_is_positive and self.reverse:
            raise InputError(
                f"{spell_option('lower_is_positive', True)} turns every score, and "
                f"{spell_option('reverse')} only those that it names. Give one of them."
            )
        if self.lower_is_positive and self.scale:
            raise InputError(
                f"{spell_option('scale')} declares a chance of the event, which cannot be combined "
                f"with {spell_option('lower_is_positive', True)}."
            )


@options_class
class DesignOptions:
    """What do the rows stand for?"""

    weight: Column = option(
        "Column of sampling weights: a row stands for this many, but is one observation.",
        column="number",
        changes=("all",),
    )
    count: Column = option(
        "Column of frequencies: a row is this many observations.", column="number", changes=("all",)
    )
    cluster: Column = option(
        "Column that ties related rows together, such as a trader or patient.",
        column="key",
        changes=("all",),
    )
    prevalence: float | None = option(
        "The true event rate, to which a case-control sample is reweighted.",
        check=between(0, 1),
        changes=("event rate", "probabilities", "choice", "budget", "psi"),
    )
    time: Column = option("Column of dates or times.", column="time")
    value: Column = option(
        "Column of amounts at stake.",
        column="number",
        idle=Idle(
            "top cost_fp cost_per_alert policy grade grade_order zones errors cases_in_time "
            "dropped_rows",
            "--cost-per-alert, --top, --grade, --zones or --errors, to be counted",
        ),
    )

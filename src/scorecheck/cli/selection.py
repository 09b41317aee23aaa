"""What commands other than ``report`` say of a filter and a join."""

from typing import TYPE_CHECKING

from scorecheck.options import Options

if TYPE_CHECKING:
    from scorecheck.evaluation import Evaluation
    from scorecheck.options import Options
    from scorecheck.reduce.batch import Selected


def selection_of(evaluation: "Evaluation") -> list[str]:
    from scorecheck.questions.data.selection import describe_selection
    from scorecheck.report.data.selection import selection_sentences

    dataset = evaluation._whole.dataset
    return selection_sentences(describe_selection(dataset), dataset.layout.options)


def selection_in(selected: "Selected | None", options: Options) -> list[str]:
    from scorecheck.questions.data.selection import describe_selected
    from scorecheck.report.data.selection import selection_sentences

    return selection_sentences(describe_selected(selected), options)

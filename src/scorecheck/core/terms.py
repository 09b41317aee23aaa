"""The words that differ from one field to another. They go into a sentence as it is made."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Terms:
    """Each is in lower case, and ``row`` makes its plural with an s."""

    row: str = "row"
    recall: str = "recall"
    precision: str = "precision"
    false_positive_rate: str = "false positive rate"
    fpr: str = "FPR"  # the same, where space is short
    clinical: bool = False

    @property
    def rows(self) -> str:
        return f"{self.row}s"


GENERAL = Terms()
CLINICAL = Terms(
    row="patient",
    recall="sensitivity",
    precision="positive predictive value",
    false_positive_rate="1 - specificity",
    fpr="1 - specificity",
    clinical=True,
)


def terms_of(name: str, *, cases: bool) -> Terms:
    """Where rows are joined into ``cases``, those are what is counted."""
    terms = CLINICAL if name == "clinical" else GENERAL
    return replace(terms, row="case") if cases else terms

"""Options for the words of a report."""

from typing import Literal

from scorecheck.options.declared import option, options_class


@options_class
class WordingOptions:
    """Who will read it?"""

    terms: Literal["general", "clinical"] = option(
        "With clinical, words and axes say sensitivity, specificity, predictive value and "
        "patients.",
        "general",
    )

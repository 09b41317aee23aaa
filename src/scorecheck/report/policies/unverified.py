"""A saving that unverified alerts leave open, in words."""

import math
from collections.abc import Iterator

from scorecheck.core.estimate import Estimate, round_figures
from scorecheck.core.wording import percent, plural
from scorecheck.questions.policies.shape import Unverified


def span(saving: Estimate) -> str:
    """Without the value on recorded labels, which is no estimate."""
    if math.isnan(saving.low):
        return "an unknown amount"
    _, low, high = round_figures(saving)
    return f"{low} to {high}"


def assumed(found: Unverified, ours: str, theirs: str) -> Iterator[str]:
    for who, each in ((ours, found.ours), (theirs, found.theirs)):
        if each.stake:
            why = "as among verified alerts" if each.most < 1 else "as few like them were verified"
            share = f"from none to {percent(each.most)}, {why}"
            if each.audited is not None:
                share = f"{percent(each.least)} to {percent(each.most)}, by the audit"
            yield (
                f"Of the {plural(each.alerts, 'unverified alert')} raised by {who} alone, the "
                f"share in events is taken to be {share}."
            )

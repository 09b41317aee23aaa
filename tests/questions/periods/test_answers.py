"""The answers over time: the gravest change first, and what would settle a doubt."""

import re
import shlex

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from scorecheck import evaluate

SPLIT = "2025-02-03"


def weeks(rows=8000, noise=0.0, shift=0.0):
    """True probabilities, until the sixth of ten weeks."""
    rng = np.random.default_rng(0)
    day, risk = rng.integers(70, size=rows), rng.normal(-2, 1.5, rows)
    later = np.sqrt(1 - noise**2) * (risk + 2) + rng.normal(-2, 1.5 * noise, rows) + shift
    return pl.DataFrame(
        {
            "y": rng.random(rows) < expit(risk),
            "p": expit(np.where(day >= 35, later, risk)),
            "day": np.datetime64("2024-12-30") + day,
        }
    )


def answers(data, **options):
    found = evaluate("y", "p", data=data, time="day", **options).answers
    return {each.topic: each for each in found}


@pytest.mark.parametrize(
    ("noise", "shift", "first", "second"),
    [
        (0.6, 2.5, "Its probabilities run too high", "ranks worse"),
        (1, 0.7, "It ranks worse", "high"),
    ],
)
def test_the_gravest_change_leads_and_a_week_has_a_date(noise, shift, first, second):
    said = answers(weeks(noise=noise, shift=shift), every="week", split=SPLIT)
    assert said["periods"].headline == f"No. {first} from the week of {SPLIT} on."
    assert said["split"].headline == f"No. {first} from {SPLIT} on."
    assert all(second in said[each].detail for each in ("periods", "split"))


def test_the_events_that_are_asked_for_settle_whether_a_threshold_held():
    data, is_later = weeks(), pl.col("day") >= pl.lit(SPLIT).str.to_date()
    earlier = data.filter(~is_later)
    later = (
        earlier.sort("y", "p").gather_every(30).with_columns(pl.col("day") + pl.duration(days=35))
    )

    def held(times):
        both = pl.concat([earlier, *[later] * times])
        return answers(both, split=SPLIT, threshold=0.2)["split"]

    doubt = held(1)
    assert doubt.headline.startswith("Cannot tell whether the threshold 0.2 held: ")
    more = int(re.search(r"About ([\d,]+) more events", doubt.next_step.text)[1].replace(",", ""))
    assert held(2 + round(more / later["y"].sum())).state != "cannot_tell"


def test_the_command_for_shorter_periods_runs(run):
    weeks(2000).filter(pl.col("day").dt.month() == 1).write_csv("weeks.csv")
    doubt = answers("weeks.csv", every="month")["periods"]
    assert doubt.state == "cannot_tell"
    status, out, _ = run(*shlex.split(doubt.next_step.command)[1:])
    assert (status, "2025-W02 (2025-01-06)" in out) == (0, True)

"""The answer names the few groups that stand apart, whichever is the baseline."""

import numpy as np
import pytest
from answer_rules import broken
from matplotlib.figure import Figure
from scipy.special import expit

from scorecheck import evaluate
from scorecheck.report.groups import charts
from scorecheck.report.groups.words import section


def branches(
    shares, rows=12_000, blind=(), sharp=(), shift=0.0, twins=False, names="B{:02}", **options
):
    """True probabilities, but noise in the ``blind`` branches, and shifted in the last."""
    rng = np.random.default_rng(0)
    branch = rng.choice(len(shares), rows, p=np.divide(shares, sum(shares)))
    risk = np.where(np.isin(branch, sharp), rng.normal(-3, 3, rows), rng.normal(-2, 1.3, rows))
    score = np.where(np.isin(branch, blind), rng.normal(-2, 1.3, rows), risk)
    event = rng.random(rows) < expit(risk)
    if twins:  # two branches with the same rows, so that chance makes no gap
        branch, score, event = (
            np.arange(rows) % 2,
            *(e[: rows // 2].repeat(2) for e in (score, event)),
        )
    data = {
        "y": event,
        "p": expit(score + shift * (branch == len(shares) - 1)),
        "branch": [names.format(each) for each in branch],
        "day": rng.integers(7, size=rows),
        "n": np.full(rows, 100),
    }
    return evaluate("y", "p", data=data, **{"by": "branch", "threshold": 0.15} | options)


def answer(evaluation):
    (found,) = (each for each in evaluation.answers if each.topic == "groups")
    assert broken(found) == []
    return found


def test_a_bad_baseline_is_named_alone_and_drawn_first():
    found = branches([4] + [1] * 23, blind=[0])
    assert answer(found).headline == "No. It does worse for branch B00 than for the other 23."
    assert "For branch B00, it misses" in answer(found).detail
    (gap,) = (each.message for each in found.findings if each.code == "group-gap")
    assert "'B00' differently from the other groups" in gap
    assert "There are gaps for" not in gap
    charts.forest(ax := Figure().subplots(), found._summary, ["p"])
    assert "B00" in ax.get_yticklabels()[0].get_text()


@pytest.mark.parametrize(
    ("shares", "faults", "named", "words"),
    [
        (
            [1] * 8,
            {"blind": [1, 4, 6]},
            {1, 4, 6},
            "B04, B06 and B01 than for the other 5",
        ),
        ([20, 1, 1, 1], {"blind": [0]}, {0}, "does worse for branch B00 than for the other 3"),
        (
            [6, 6, 1, 1, 1],
            {"blind": [0, 1]},
            {0, 1},
            "B01 and B00 than for the other 3",
        ),
        ([1] * 5, {"sharp": [2]}, {2}, "does better for branch B02 than for the other 4"),
        ([3, 1], {"blind": [0]}, {0, 1}, "does worse for branch B00 than for branch B01"),
    ],
)
def test_the_few_are_named(shares, faults, named, words):
    headline = answer(branches(shares, **faults)).headline
    assert words in headline
    assert ("does worse" if "blind" in faults else "does better") in headline
    assert {each for each in range(len(shares)) if f"B{each:02}" in headline} == named


def test_the_baseline_changes_no_word():
    said = [
        answer(branches([1] * 4, shift=-1.5, baseline_group={"branch": each}))
        for each in ("B00", "B03")
    ]
    assert said[0] == said[1]
    assert "For branch B03, it misses" in said[0].detail


def test_it_says_who_is_missed_more_and_who_is_flagged_more():
    detail = answer(branches([1, 1], twins=True, shift=1.5)).detail
    assert "Yet for branch B00, it misses" in detail
    assert "Non-events are flagged more often for branch B01" in detail


def test_a_real_but_small_gap_is_told_from_one_that_could_be_chance():
    few, many = (
        answer(branches([1, 1], twins=True, shift=0.04, **e)) for e in ({}, {"count": "n"})
    )
    assert (few.state, many.state) == ("yes", "roughly")
    assert "could be chance" in few.detail
    assert "real but small" in many.headline


def test_small_groups_get_no_yes():
    found = answer(branches([1] * 6, rows=300))
    assert found.state == "cannot_tell"
    assert "a group needs about" in found.next_step.text


def test_long_names_and_more_columns_leave_one_short_answer():
    names = "the branch at the far end of street S{}"
    found = branches([1] * 5, blind=[0, 1], names=names, by=["day", "branch"])
    assert "2 groups of branch" in answer(found).headline
    assert "new group" not in str(answer(found))
    unfolded = [e.title for e in section(found._summary).blocks if not getattr(e, "folded", True)]
    assert unfolded
    assert not any("by day" in each for each in unfolded)

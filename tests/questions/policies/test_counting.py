import pickle

import numpy as np
import pytest
from scipy.special import expit

import scorecheck
from scorecheck.questions.policies.counting import cost_of, matrix_of
from scorecheck.questions.policies.flagging import flags_of
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.recalibration.maps import Curve, Reading
from scorecheck.questions.thresholds.confusion import total_cost
from scorecheck.questions.thresholds.goal import Costs
from scorecheck.reduce.partitions import ByColumn

rng = np.random.default_rng(3)
P = expit(rng.normal(-2, 1.5, 600))
DATA = {
    "y": rng.random(600) < P,
    "p": P,
    "amount": rng.lognormal(4, 1, 600),
    "g": rng.choice(["a", "b"], 600),
    "w": rng.choice([1.0, 3.0], 600),
    "c": rng.integers(40, size=600),
}
LOSS = P * DATA["amount"]
COSTS = Costs(alert=10, value_lost=1)
BY_LOSS = {"value": "amount", "costs": COSTS, "risk": Curve("odds-shift", Reading(), 0.0)}


def queued(priority, weights):
    above = np.array([weights[priority > each].sum() for each in priority])
    return ((50 - above) / weights).clip(0, 1)


POLICIES = [
    (Policy("nobody"), lambda w: 0 * P),
    (Policy("everybody"), lambda w: 0 * P + 1),
    (Policy("threshold", "p", 0.3), lambda w: P >= 0.3),
    (Policy("expected_loss", "p", **BY_LOSS), lambda w: LOSS >= 10),
    (Policy("expected_loss", **BY_LOSS | {"risk": 0.1}), lambda w: DATA["amount"] >= 100),
    (Policy("budget", "p", top=50), lambda w: queued(P, w)),
    (Policy("budget", "p", top=50, **BY_LOSS), lambda w: queued(LOSS, w)),
    (Policy("budget", "p", top=50, value="amount"), lambda w: queued(LOSS, w)),
    (
        Policy("by_group", "p", by="g", thresholds=(("a", 0.2), ("b", None))),
        lambda w: (P >= 0.2) & (DATA["g"] == "a"),
    ),
]


def evaluated(**design):
    options = {"by": "g", "value": "amount", "cost_per_alert": 10}
    return scorecheck.evaluate("y", "p", data=DATA, **options, **design)


@pytest.mark.parametrize("design", [{}, {"weight": "w", "cluster": "c"}])
@pytest.mark.parametrize(("policy", "flagged"), POLICIES)
def test_counts_and_cost_are_those_of_the_rows(policy, flagged, design):
    e = evaluated(**design)
    view, weights = e._view, DATA["w"] if design else np.ones(600)
    chance, y = flagged(weights) * 1.0, DATA["y"]
    group = view.part(ByColumn("g"), "a")
    for part, whole, w in ((view, None, weights), (group, view, weights * (DATA["g"] == "a"))):
        matrix = e._answer(matrix_of(part, policy, whole))
        counts = [w @ (side * each) for side in (chance, 1 - chance) for each in (y, ~y)]
        assert [each.sum_w * view.unit for each in matrix.parts] == pytest.approx(counts)
        lost = w * y * DATA["amount"]
        cost = e._answer(total_cost(part, matrix) if whole else cost_of(part, policy))
        assert cost.value == pytest.approx(10 * w @ chance + lost @ (1 - chance))
    pickle.loads(pickle.dumps(e._answer(flags_of(view, policy))))


def test_a_group_without_a_threshold_is_refused():
    e = evaluated()
    policy = Policy("by_group", "p", by="g", thresholds=(("a", 0.2),))
    with pytest.raises(scorecheck.InputError, match="no threshold for 'b'"):
        e._answer(matrix_of(e._view, policy))

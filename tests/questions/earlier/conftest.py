import numpy as np
import pytest
from scipy.special import expit, logit, ndtri


def _sample(seed, auc=0.82, rows=4000, rate=0.08, odds=1.0, shift=0.0):
    """Calibrated, until ``odds`` multiplies the scores' odds or ``shift`` moves the signal."""
    rng, gap = np.random.default_rng(seed), np.sqrt(2) * ndtri(auc)
    event = rng.random(rows) < rate
    signal = rng.normal(size=rows) + gap * event + shift
    return {
        "y": event.astype(int),
        "s": expit(logit(rate) + np.log(odds) + gap * signal - gap**2 / 2),
        "w": rng.choice([1.0, 4.0], rows),
        "n": rng.integers(1, 4, rows),
        "c": rng.integers(40, size=rows),
    }


@pytest.fixture(scope="session")
def sample():
    return _sample

import pytest

from scorecheck.engine import dataset
from scorecheck.reduce import shuffle


@pytest.fixture
def listing(monkeypatch):
    """Set how many clusters are listed, so that small data is gathered, into small buckets."""
    monkeypatch.setattr(shuffle, "LEAST_BUCKET_ROWS", 1)
    return lambda most: monkeypatch.setattr(dataset, "MOST_LISTED", most)

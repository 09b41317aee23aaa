"""Flat metrics, logged to a real MLflow store in a temporary folder."""

import math
from pathlib import Path

import numpy as np
import pytest

from scorecheck import evaluate

NAMES = ["model (v2)", "model [v2]", "../up", "a/b: c", "é 1.5", "x" * 300, "x" * 301]


def sample(seed, rows=200):
    rng = np.random.default_rng(seed)
    p = rng.beta(1, 4, rows)
    return rng.random(rows) < p, p, rng.random(rows)


@pytest.mark.usefixtures("unrendered_charts")
def test_mlflow_takes_every_name_and_number_and_the_page(tmp_path):
    from mlflow import MlflowClient
    from mlflow.entities import Metric

    y, p, q = sample(0)
    p[y.argmax()] = 0  # an infinite log loss
    groups = {"desk/book": np.resize(NAMES, len(y))}
    e = evaluate(y, {NAMES[0]: p, NAMES[-1]: q}, by=groups, threshold=2, cost_fp=1, cost_fn=5)
    metrics = e.to_metrics()
    assert all(type(each) is float and math.isfinite(each) for each in metrics.values())
    assert sum(name.startswith("groups.") and name.endswith(".rows") for name in metrics) == 7
    assert sum(name.endswith(".log_loss") for name in metrics) == 1

    client = MlflowClient(f"sqlite:///{tmp_path / 'mlflow.db'}")
    experiment = client.create_experiment("review", (tmp_path / "artifacts").as_uri())
    run = client.create_run(experiment).info.run_id
    client.log_batch(run, [Metric(name, value, 0, 0) for name, value in metrics.items()])
    client.log_text(run, page := e.to_html(), "report.html")
    assert client.get_run(run).data.metrics == metrics
    assert Path(client.download_artifacts(run, "report.html")).read_text("utf-8") == page


def test_names_are_the_same_in_every_run_and_are_those_of_the_gates():
    def run(seed):
        y, p, q = sample(seed, 2000)
        options = {"threshold": [0.2 + seed / 50, 0.4], "cost_fp": 1, "cost_fn": 4, "top": 300}
        return evaluate(y, {"old": q, "new": p}, **options)

    e = run(0)
    metrics = e.to_metrics()
    assert metrics.keys() == run(1).to_metrics().keys()
    assert metrics["new.auc.low"] == e.auc("new").low
    assert metrics["new.given_2.recall.high"] == e.at_threshold(0.4, score="new").recall.high
    assert metrics["new.cost.threshold"] == e.choose_threshold("new").threshold
    assert metrics["new.comparison.auc.difference"] == e.compare("new", "old").difference.value
    gated = [name for name in metrics if not name.startswith("findings") and ".given" not in name]
    assert len(gated) > 300
    e.require(*(f"{name} == {metrics[name]!r}" for name in gated))

"""A loop over an evaluation's groups does not read all rows for each."""

import numpy as np
import pytest
from promises import figures

import scorecheck
from scorecheck.sources.memory import MemorySource

ROWS = {name: each[:1500] for name, each in figures.simulated().items()}
DESIGNS = {
    "plain": {"id": "card", "batch_rows": 400},
    "shuffled clusters": {"cluster": "card", "weight": "w"},
    "horizon": figures.HORIZON,
    "cases": {"case": "site_card"},
}


def groups(**options):
    rows = ROWS | {"site_card": np.char.add(ROWS["site"], (ROWS["card"] % 150).astype(str))}
    return scorecheck.evaluate("event", "new", data=rows, by="site", **options).groups()


@pytest.mark.parametrize("options", DESIGNS.values(), ids=DESIGNS)
def test_a_group_gives_the_same_whether_or_not_others_came_first(options, listing):
    listing(100)

    def asked(group):
        errors = group.errors().rows() if "id" in options else None
        return group.auc(), group.measure("recall"), group.measure("brier"), errors

    in_turn = [asked(each) for each in groups(threshold=0.1, **options).values()]
    assert in_turn[-1] == asked(groups(threshold=0.1, **options)["f"])


def test_a_group_of_a_class_has_that_class_as_its_event():
    scores = {each: f"new_{each}" for each in ("fraud", "big", "small")}
    classes = scorecheck.evaluate_classes("kind", scores, data=ROWS, by="site")
    wanted = scorecheck.evaluate(ROWS["kind"] == "big", ROWS["new_big"], by=ROWS["site"])
    found = [each.auc().value for each in classes["big"].groups().values()]
    assert found == wanted.measures("auc", by="group")["value"].to_list()


def test_the_rows_are_held_only_within_the_memory_limit(monkeypatch):
    readings, fold, counts = [], MemorySource.fold, []
    monkeypatch.setattr(MemorySource, "fold", lambda *given: readings.append(1) or fold(*given))
    for limit in (4, 1e-4):
        held = groups(memory_limit=limit)
        readings.clear()
        assert all(each.auc() > 0.5 for each in held.values())
        counts.append(len(readings))
    assert counts[0] <= 4 < 2 * len(held) <= counts[1]

"""The confusion matrix by the highest score, and the answer that rests on it."""

import numpy as np
import pytest
from moderation import KINDS, NEW, posts
from sklearn.metrics import confusion_matrix

from scorecheck import InputError, evaluate_classes


def counts(found):
    return found.confusion().drop("class").to_numpy()


@pytest.mark.parametrize(
    "design", [{}, {"weight": "w", "cluster": "user", "batch_rows": 700}], ids=str
)
def test_it_is_scikit_learns_with_a_row_for_no_class(design):
    data, found = posts(), evaluate_classes("kind", NEW, data=posts(), **design)
    true = [list(KINDS).index(e) if e in KINDS else len(KINDS) for e in data["kind"]]
    highest = data.select(NEW[each] for each in KINDS).to_numpy().argmax(axis=1)
    wanted = confusion_matrix(true, highest, sample_weight=data["w"] if design else None)
    assert counts(found) == pytest.approx(wanted[:, :-1])
    assert found.confusion()["class"].to_list() == [*KINDS, None]


def test_ties_are_shared_and_reversed_scores_count_from_the_lowest():
    kind, scores = list("aabb"), {"a": [3, 1, 1, 0], "b": [1, 1, 2, 5]}
    assert counts(evaluate_classes(kind, scores)).tolist() == [[1.5, 0.5], [0, 2]]
    turned = evaluate_classes(kind, scores, lower_is_positive=True)
    assert counts(turned).tolist() == [[0.5, 1.5], [2, 0]]
    mixed = evaluate_classes(kind, scores, reverse="a")
    assert "not on one scale" in mixed.micro().reason
    with pytest.raises(InputError, match="not on one scale"):
        mixed.confusion()


def test_columns_of_their_own_get_one_unless_they_overlap():
    scores = {"a": [0.9, 0.2, 0.4, 0.1], "b": [0.1, 0.7, 0.3, 0.2]}
    apart = evaluate_classes({"a": [1, 0, 0, 0], "b": [0, 1, 1, 0]}, scores).to_dict()
    wanted = {"classes": ["a", "b"], "counts": [[1, 0], [1, 1]], "no_class": [0, 1], "tied": 0}
    assert apart["confusion"] == wanted
    both = evaluate_classes({"a": [1, 1, 0, 0], "b": [0, 1, 1, 0]}, scores).to_dict()
    assert both["confusion"] is None
    assert both["models"]["score"]["confusion_reason"] == "the classes overlap"


def test_a_class_that_is_only_second_highest_is_no_mistake():
    kind = np.repeat(["8", "3", "1"], 30)
    scores = {name: 0.9 * (kind == name) for name in ("8", "3", "1")}
    scores["3"] = np.where(kind == "8", 0.5, scores["3"])
    scores["1"][:4] = 0.95
    *_, answer = evaluate_classes(kind, scores, threshold=0.4).answers
    assert answer.headline == "Most often, class 8 is taken for class 1."
    assert "4 of the 30 rows" in answer.detail

"""Means over classes, their mistakes, and findings that allow for their number."""

import numpy as np
import polars as pl
import pytest
from moderation import BOTH, KINDS, NEW, posts
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from scorecheck import evaluate, evaluate_classes, metrics
from scorecheck.questions.thresholds.choice import choose


def table(model):
    members = np.column_stack([posts()["kind"] == each for each in KINDS])
    return members, posts().select(f"{model}_{each}" for each in KINDS).to_numpy()


def test_the_values_are_scikit_learns():
    found, (y, p) = evaluate_classes("kind", NEW, data=posts(), weight="w"), table("new")
    weights = {"sample_weight": posts()["w"].to_numpy()}
    assert found.macro("auc").value == pytest.approx(roc_auc_score(y, p, **weights))
    wanted = average_precision_score(y, p, **weights)
    assert found.macro("average_precision").value == pytest.approx(wanted)
    f1 = found.macro("f1", threshold=0.15)
    assert f1.low < f1.value == pytest.approx(f1_score(y, p >= 0.15, average="macro", **weights))
    for average in ("micro", "weighted"):
        for key, peer in (("auc", roc_auc_score), ("average_precision", average_precision_score)):
            wanted = peer(y, p, average=average, **weights)
            assert getattr(found, average)(key).value == pytest.approx(wanted)
    wanted = f1_score(y, p >= 0.15, average="weighted", **weights)
    assert found.weighted("f1", threshold=0.15).value == pytest.approx(wanted)
    assert found.macro("gini").low == pytest.approx(2 * found.macro("auc").low - 1)


@pytest.mark.parametrize("design", [{}, {"weight": "w", "cluster": "user"}], ids=str)
def test_the_errors_are_a_bootstraps(design):
    found = evaluate_classes("kind", BOTH, data=posts(), **design)
    (y, new), (_, old), rng = table("new"), table("old"), np.random.default_rng(0)
    unit = posts()["user"].to_numpy() if design else np.arange(len(y))
    weight, units, draws = posts()["w"].to_numpy() if design else 1, unit.max() + 1, []
    for _ in range(600):
        drawn = np.bincount(rng.integers(units, size=units), minlength=units)[unit] * weight
        auc, before = (metrics.roc_auc_score(y, e, sample_weight=drawn) for e in (new, old))
        others = (
            metrics.roc_auc_score(y, new, sample_weight=drawn, average=e)
            for e in ("micro", "weighted")
        )
        draws.append(
            [
                auc,
                metrics.average_precision_score(y, new, sample_weight=drawn),
                auc - before,
                *others,
            ]
        )
    errors = [found.macro(each, "new").se for each in ("auc", "average_precision")]
    errors.append(found.compare("new", "old").difference.se)
    errors += [found.micro("auc", "new").se, found.weighted("auc", "new").se]
    assert errors == pytest.approx(np.std(draws, axis=0), rel=0.1)  # 600 draws leave 3%


def test_classes_that_are_copies_are_no_more_evidence_than_one():
    copies = posts().with_columns(again="is_spam", thrice="is_spam")
    asked = dict.fromkeys(("is_spam", "again", "thrice"), "new_spam")
    found, alone = (
        evaluate_classes(None, asked, data=copies),
        evaluate("is_spam", "new_spam", data=copies),
    )
    assert found.macro().se == pytest.approx(alone.auc().se, rel=0.01)


def test_a_class_without_events_is_named_and_left_out():
    found = evaluate_classes("kind", NEW | {"gore": "old_spam"}, data=posts())
    assert found.macro().value == evaluate_classes("kind", NEW, data=posts()).macro().value
    assert "leaves out gore" in found.macro().reason
    first = found.findings[0]
    assert (first.code, first.severity, first.class_name) == ("few-events", "critical", "gore")


def test_mistakes_are_the_rows_of_one_class_that_another_flags():
    found = evaluate_classes("kind", NEW, data=posts(), weight="w", threshold=0.12)
    mistakes = found.to_dict()["models"]["score"]["mistakes"]
    assert len(mistakes) == 9
    for each in mistakes:
        rows = posts().filter(kind=each["class"] or "fine")
        flagged = rows.filter(pl.col(NEW[each["taken_for"]]) >= 0.12)
        assert (each["rows"], each["flagged"]) == (rows["w"].sum(), flagged["w"].sum())
    assert "class scam is taken for class spam" in str(found)


def test_findings_and_winners_allow_for_the_number_of_classes():
    """All 30 scores are noise but the first, which is reversed."""
    rng, names = np.random.default_rng(0), list(map(str, range(30)))
    kind = rng.integers(30, size=1500)
    scores = {e: {m: rng.normal(size=1500) for m in ("old", "new")} for e in names}
    scores["0"]["new"] -= 2 * (kind == 0)
    found = evaluate_classes(kind, scores, confidence_level=0.8).to_dict()
    alone = {
        name
        for name, each in found["classes"].items()
        if ("reversed-score", "critical") in [(e["code"], e["severity"]) for e in each["findings"]]
    }
    assert alone > {"0"}
    assert [e["class"] for e in found["findings"] if e["severity"] == "critical"] == ["0"]
    by_auc = [e for e in found["comparisons"] if e["class"] and e["measure"] == "auc"]
    assert sum(each["p_value_unadjusted"] < 0.2 for each in by_auc) > 3
    assert [(e["class"], e["verdict"]) for e in by_auc if e["verdict"] != "cannot_tell"] == [
        ("0", "worse")
    ]


def test_identical_models_are_equivalent():
    same = {kind: {"a": column, "b": column} for kind, column in NEW.items()}
    assert evaluate_classes("kind", same, data=posts()).compare("b", "a").verdict == "equivalent"


def test_a_recalibrated_model_is_equivalent_given_enough_events():
    rng = np.random.default_rng(0)
    for rows, verdict in ((90, "cannot_tell"), (3000, "equivalent")):
        kind = np.arange(rows) % 3
        scores = {each: rng.normal(size=rows) + (kind == each) for each in (1, 2)}
        models = {each: {"a": own, "b": own / 2} for each, own in scores.items()}
        assert evaluate_classes(kind, models).compare("b", "a").verdict == verdict


def test_a_second_look_keeps_a_guaranteed_threshold():
    view = evaluate_classes("kind", NEW, data=posts(), guarantee_recall=0.6)["spam"]._view
    usual, strict = (
        view.dataset.planner.answer(choose(e, "new_spam")) for e in (view, view.among(30))
    )
    assert view.among(30).level > 0.998
    assert strict.threshold == usual.threshold

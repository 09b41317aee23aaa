import re
from ast import literal_eval

import polars as pl
import pytest

from scorecheck import InputError, evaluate

LABELS, SCORES = ["bad", "good", "bad", "good", "unsure"], [0.9, 0.7, 0.6, 0.2, 0.5]


def test_a_third_label_is_refused_with_the_ways_out():
    with pytest.raises(InputError, match=r"'unsure' first.*--others drop.*--others negative"):
        evaluate(LABELS, SCORES, positive="bad")


def test_the_report_says_what_became_of_it(run, tmp_path):
    lines = (f"{label},{score}\n" for label, score in zip(LABELS, SCORES, strict=True))
    (tmp_path / "a.csv").write_text("y,s\n" + "".join(lines))
    for others, rows, auc, said in (
        ("drop", 4, 3 / 4, "A non-event is 'good', which leaves out 1 row labeled 'unsure'."),
        ("negative", 5, 5 / 6, "counts as a non-event: 'good', 'unsure'."),
    ):
        found = evaluate(LABELS, SCORES, positive="bad", others=others).to_dict()
        assert (found["data"]["rows"], found["data"]["dropped"]) == (rows, 0)
        assert found["scores"]["score"]["ranking"]["auc"]["value"] == pytest.approx(auc)
        named = ("--label", "y", "--score", "s", "--positive", "bad")
        assert said in " ".join(run("report", "a.csv", *named, "--others", others)[1].split())


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        ([1, 0, 9, 9], {}),
        (["Bad", "good", "?", "?"], {"positive": "bad"}),
    ],
)
def test_the_nonevent_is_the_usual_opposite(labels, options):
    found = evaluate(labels, [2, 1, 3, None], others="drop", batch_rows=1, **options)
    assert found.auc().value == 1


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["a", "b", "c"], {"others": "drop", "positive": "a"}, "any of 'b' and 'c'"),
        ([1, 0, -1, 0], {"others": "drop"}, r"label IN \(1, 0\)"),
        (["a", "b", "c"], {"others": "negative", "positive": "d"}, "'d' is not in"),
        ([1, 2, 3], {"others": "negative"}, "Say which one is the event"),
        (range(60), {"others": "drop"}, "50 or more distinct labels"),
        ([1, 0, 2, None], {"others": "drop"}, "--unlabeled"),
    ],
)
def test_an_event_or_nonevent_in_doubt_is_refused(labels, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(list(labels), range(len(labels)), **options)


def test_one_code_among_many():
    assert evaluate(range(80), range(80), positive=79, others="negative").auc().value == 1


@pytest.mark.parametrize("kind", ["frame", "csv"])
@pytest.mark.parametrize(
    ("event", "nonevents", "third", "options"),
    [
        ("Pathogenic", ["Benign", "BENIGN"], "Unknown", {}),
        ("0117", ["117", "117"], "unsure", {"where": "s > 0"}),
        ("O'Neil", ["fine", None], "?", {"unlabeled": "negative"}),
    ],
)
def test_the_refusal_to_guess_gives_the_condition_to_use(
    tmp_path, kind, event, nonevents, third, options
):
    data = pl.DataFrame({"the kind": [event, event, *nonevents, *[third] * 3]})
    data = data.with_columns(s=pl.Series([4, 2, 3, 1, 9, 9, 9]))
    if kind == "csv":
        data.write_csv(data := tmp_path / "a.csv")
    options = {"data": data, "positive": event, "others": "drop", **options}
    with pytest.raises(InputError, match="cannot tell which label") as refusal:
        evaluate("the kind", "s", **options)
    options["where"] = literal_eval(re.search(r"\(where=(.*)\)\.$", str(refusal.value))[1])
    assert evaluate("the kind", "s", **options).auc().value == 3 / 4

"""Values are matched by one rule, in every role and from every source. The data is simulated."""

from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from scorecheck import InputError, evaluate, evaluate_classes


@pytest.fixture(params=["frame", "csv", "parquet"])
def stored(request, tmp_path):
    def store(frame, name="a"):
        if request.param == "frame":
            return frame
        path = tmp_path / f"{name}.{request.param}"
        getattr(frame, f"write_{request.param}")(path)
        return path

    return store


def loans(*grades):
    rng = np.random.default_rng(0)
    at = rng.integers(len(grades), size=300)
    p = (at + 1) / 10
    return pl.DataFrame({"y": (rng.random(300) < p) * 1, "p": p, "g": pl.Series(grades).gather(at)})


def psi(evaluation, kind):
    return evaluation._summary[kind]["psi"]["p"]["value"]


@pytest.mark.parametrize("codes", [("0117", "117"), ("1.10", "1.1"), ("250.00", "250.0")])
def test_distinct_codes_are_distinct_labels_classes_groups_and_clusters(stored, codes):
    frame = loans("x", *codes)
    data, wanted = stored(frame), [roc_auc_score(frame["g"] == e, frame["p"]) for e in codes]
    classes = evaluate_classes("g", dict.fromkeys(codes, "p"), data=data)
    for code, auc in zip(codes, wanted, strict=True):
        alone = evaluate("g", "p", data=data, positive=code, others="negative")
        assert [alone.auc().value, classes[code].auc().value] == pytest.approx([auc, auc])
    grouped = evaluate("y", "p", data=data, by="g", cluster="g")
    assert len(grouped.groups()) == grouped._summary["data"]["clusters"]["count"] == 3


@pytest.mark.parametrize("batch_rows", [7, 1000])
def test_a_whole_number_in_two_spellings_is_refused_within_one_table(stored, batch_rows):
    frame = loans("V58", "250", "250.0").sort("g")
    for data in (stored(frame), {e.name: e.to_list() for e in frame}):
        with pytest.raises(InputError, match=r"'g' holds both '250' and '250\.0'"):
            evaluate("g", "p", data=data, positive="250", others="negative", batch_rows=batch_rows)
        with pytest.raises(InputError, match=r"'g' holds both '250' and '250\.0'"):
            evaluate("y", "p", data=data, by="g", batch_rows=batch_rows)
        kept = evaluate("y", "p", data=data, by="g", where="g <> '250.0'").groups()
        assert kept["250"].to_dict()["data"]["rows"] == sum(frame["g"] == "250")


def test_the_labels_0_and_1_may_be_spelled_both_ways(stored):
    frame = loans("0", "0.0", "1", "1.0")
    wanted = roc_auc_score(frame["g"].cast(float), frame["p"])
    assert evaluate("g", "p", data=stored(frame)).auc().value == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("now", "before"),
    [
        ((1, 2), (1.0, 2.0)),
        (("1.0", "2.0"), (1, 2)),
        ((0.5, 1.0), ("0.50", "1.00")),
        (("caf\u00e9", "tea"), ("cafe\u0301", "tea")),
        ((False, True), ("False", "True")),
    ],
)
def test_a_grade_is_the_same_in_a_reference(stored, now, before):
    data, reference = stored(loans(*now)), stored(loans(*before), "b")
    assert psi(evaluate("y", "p", data=data, grade="g", reference=reference), "reference") == 0


def test_a_saved_result_may_spell_its_grades_otherwise():
    saved = evaluate("y", "g", data=loans(1, 2), grade_order="1,2").to_dict()
    saved["options"]["grade_order"] = ["1.0", "2.0"]
    saved["scores"]["g"]["score_bands"]["by_grade"]["grades"] = ["1.0", "2.0"]
    found = evaluate("y", "g", data=loans(1.0, 2.0), grade_order=[1, 2], previous=saved).to_dict()
    assert found["previous"]["psi"]["g"]["value"] == 0
    assert "not-comparable" not in [each["code"] for each in found["findings"]]


def test_the_files_of_a_pattern_share_their_groups_folds_and_clusters(tmp_path):
    loans(1, 2).write_csv(tmp_path / "a.csv")
    loans(1.0, 2.0).write_csv(tmp_path / "b.csv")
    found = evaluate("y", "p", data=tmp_path / "*.csv", by="g", cluster="g").to_dict()
    assert (list(found["groups"]["g"]), found["data"]["clusters"]["count"]) == (["1", "2"], 2)
    assert evaluate("y", "p", data=tmp_path / "*.csv", fold="g").to_dict()["folds"]["count"] == 2


@pytest.mark.parametrize("given", ["1", "1.0"])
def test_options_name_a_value_in_any_spelling(stored, given):
    options = {"grade": "g", "grade_order": f"2,{given}", "baseline_group": f"g={given}"}
    found = evaluate("y", "p", data=stored(loans(2.0, 1.0)), by="g", threshold=0.15, **options)
    assert found.grades()["grade"].to_list()[:2] == ["2", "1"]
    assert set(found.gaps()["baseline"]) == {"1"}
    assert found.groups()[given].to_dict()["data"]["rows"] == sum(loans(2, 1)["g"] == 1)
    found.require(f"groups.g.{given}.rows > 100")


def test_a_crossed_baseline_is_named_part_by_part():
    options = {"by": ["g", "y"], "cross": True, "baseline_group": "g & y=2.0 & 0"}
    gaps = evaluate("y", "p", data=loans(1.0, 2.0), threshold=0.15, **options).gaps()
    assert set(gaps.filter(column="g & y")["baseline"]) == {"2 & 0"}


def test_decimals_are_numbers():
    data = loans(Decimal("0.50"), Decimal("1.00"))
    options = {"grade": "g", "grade_order": "0.50,1.00", "baseline_group": "g=0.5"}
    found = evaluate("y", "p", data=data, by="g", threshold=0.15, **options)
    assert found.grades()["rows"].to_list()[:2] == [sum(data["p"] == e) for e in (0.1, 0.2)]


@pytest.mark.parametrize("option", ["by", "grade"])
def test_names_that_differ_in_letter_case_draw_a_finding(option):
    def said(*names):
        found = evaluate("y", "p", data=loans(*names), **{option: "g"}).findings
        return [(e.severity, e.message) for e in found if e.code == "similar-names"]

    ((severity, message),) = said("South", "SOUTH", "North")
    assert severity == "warning"
    assert all(each in message for each in ("'South'", "'SOUTH'", "letter case"))
    assert said("0.5", "0.50")[0][0] == "note"
    assert not said("caf\u00e9", "cafe\u0301", "tea")


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["default", "prepaid"], {"competing": "prepayed"}, "Did you mean 'prepaid'"),
        (["default", "prepaid", "live"], {"competing": "prepayed"}, "Did you mean 'prepaid'"),
        (["defualt", "prepaid"], {"competing": "prepaid"}, "Did you mean 'defualt'"),
        (["bad", "prepaid"], {"competing": "prepaid"}, "'default' is not in"),
        (["defaults", "defaults"], {}, "Did you mean 'defaults'"),
        (["bad", None], {"unlabeled": "negative"}, "'default' is not in"),
    ],
)
def test_a_label_that_an_option_names_must_occur(labels, options, message):
    if "competing" in options:
        options = options | {"follow_up": range(1, len(labels) + 1), "horizon": 1}
    with pytest.raises(InputError, match=message):
        evaluate(labels, range(len(labels)), positive="default", **options)


@pytest.mark.parametrize(("label", "positive"), [(0, 1), (-1, 1), ("not fraud", "fraud")])
def test_a_week_may_have_no_events(label, positive):
    assert evaluate([label] * 2, [0.1, 0.2], positive=positive).to_dict()["data"]["events"] == 0


def test_a_reference_need_not_hold_a_competing_label():
    data = loans("live", "default", "prepaid").with_columns(months=pl.int_range(300) % 20 + 1)
    options = {"positive": "default", "competing": "prepaid", "follow_up": "months", "horizon": 9}
    earlier = data.filter(g="default").vstack(data.filter(g="live"))
    assert psi(evaluate("g", "p", data=data, reference=earlier, **options), "reference") > 0
    with pytest.raises(InputError, match="Did you mean 'prepayed'"):
        evaluate(
            "g",
            "p",
            data=data,
            reference=loans("default", "prepayed").with_columns(data["months"]),
            **options,
        )


@pytest.mark.parametrize("labels", [("spam", "abuse"), ("spam", "fine", "rude")])
def test_a_class_without_rows_is_refused_if_a_label_could_be_its_own(labels):
    with pytest.raises(InputError, match="The class 'abuze' is not in 'g'"):
        evaluate_classes("g", {"spam": "p", "abuze": "p"}, data=loans(*labels))


def test_a_slice_keeps_a_code_apart_from_its_number(stored):
    rng = np.random.default_rng(0)
    code = rng.choice(["0117", "117", "250"], 3000)
    y = rng.random(3000) < np.where(code == "0117", 0.5, 0.1)
    data = stored(pl.DataFrame({"y": y, "p": np.full(3000, 0.1), "code": code}))
    assert sum(code == "0117") in evaluate("y", "p", data=data, slices="code").slices()["rows"]

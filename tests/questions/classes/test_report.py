"""The command, the gates and the outputs of a report on classes."""

import json
import shlex
from html import unescape
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from moderation import BOTH, KINDS, NEW, posts
from report.test_shapes import misfits

from scorecheck import GateFailed, InputError, evaluate_classes
from scorecheck.questions.classes.shape import ClassSummary

FLAGS = [word for kind, column in NEW.items() for word in ("--class", f"{kind}={column}")]


@pytest.fixture(scope="module")
def both():
    return evaluate_classes("kind", BOTH, data=posts(), threshold=0.15, by="site")


def test_the_command_opens_with_the_weakest_class(run):
    posts().write_csv("posts.csv")
    status, out, _ = run("report", "posts.csv", "--label", "kind", *FLAGS, "--json", "r.json")
    found = json.loads(Path("r.json").read_text())
    aucs = {k: e["scores"][NEW[k]]["ranking"]["auc"]["value"] for k, e in found["classes"].items()}
    assert status == 0
    assert sorted(KINDS, key=out.index) == sorted(KINDS, key=aucs.get)
    assert found["macro"]["auc"]["value"] == pytest.approx(np.mean(list(aucs.values())))
    assert "Youden's" not in out
    assert (
        "raise another's alerts"
        in run("report", "posts.csv", "--label", "kind", *FLAGS, "--youden")[1]
    )


def test_flags_and_a_config_name_several_models(run, both):
    posts().write_csv("posts.csv")
    table = "".join(f'{kind} = ["old_{kind}", "new_{kind}"]\n' for kind in KINDS)
    Path("c.toml").write_text(f'label = "kind"\nmodel = ["old", "new"]\n[class]\n{table}')
    gate = ("--require", "macro.comparison.auc.verdict == worse")
    status, out, err = run("report", "posts.csv", "--config", "c.toml", "--brief", *gate)
    assert (status, err.count("of new is better")) == (1, 1)
    assert "Use new. It ranks better than old on average" in out
    assert len(out.splitlines()) <= 40


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([*FLAGS, "--score", "days"], "but not both"),
        (["--class", "spam"], "as spam=p_spam"),
        ([*FLAGS, "--model", "a", "--model", "b"], "--model must name each"),
        (["--score", "days", "--model", "a"], "--model names the models of --class"),
    ],
)
def test_flags_that_make_no_sense(run, flags, words):
    posts().write_csv("posts.csv")
    status, _, err = run("report", "posts.csv", "--label", "kind", *flags)
    assert (status, words in err) == (2, True)


def test_the_first_screen_is_like_any_other_and_its_commands_run(run):
    posts().head(1500).write_csv("posts.csv")
    run("report", "posts.csv", "--label", "kind", *FLAGS, "--json", "r.json")
    answers = json.loads(Path("r.json").read_text())["answers"]
    assert [each["topic"] for each in answers] == ["model", "calibration", "policy", "confusion"]
    commands = [each["next_step"]["command"] for each in answers[1:3]]
    assert [run(*shlex.split(each)[1:], "--brief")[0] for each in commands] == [0, 0]


def test_gates(both):
    both.require("macro.new.auc.low >= 0.8", "auc > 0.6", "classes.*.new.recall > 0.3")
    for kind in ("micro", "weighted"):
        low = getattr(both, kind)("auc", "new").low
        both.require(f"{kind}.new.auc.low >= {low}", f"{kind}.average_precision > 0.1")
        with pytest.raises(GateFailed, match=kind):
            both.require(f"{kind}.new.auc.low > {low}")
    with pytest.raises(GateFailed) as failed:
        both.require("macro.auc >= 0.85", "classes.spam.new.auc > 0.99", "events >= 70")
    named = ["macro.auc of old", "in spam, auc of new", "in scam, events"]
    assert [each.split(": ")[1].split(" is ")[0] for each in failed.value.failures] == named
    for mistyped in ("classes.sparn.auc > 0", "classes.spam.acu > 0", "macro.acu > 0", "acu > 0"):
        with pytest.raises(InputError, match="Did you mean"):
            both.require(mistyped)


def test_the_outputs(both, tmp_path):
    assert json.loads(json.dumps(both.to_dict(), allow_nan=False)) == both.to_dict()
    assert misfits(both._summary, ClassSummary) == []
    metrics = both.to_metrics()
    assert metrics["macro.new.auc.low"] == both.macro("auc", "new").low
    assert metrics["classes.spam.old.auc"] == both["spam"].auc("old").value
    assert metrics["micro.old.auc"] == both.micro("auc", "old").value
    both.save_tables(tmp_path)
    cells = pl.read_csv(tmp_path / "confusion.csv").filter(score="new", highest="spam")
    assert cells["count"].to_list() == both.confusion("new")["spam"].to_list()
    measures = pl.read_csv(tmp_path / "measures.csv", infer_schema=False)
    rows = measures.filter(measure="ranking.auc", score="new", group="1")
    assert rows["class"].to_list() == list(KINDS)
    assert [e.name for e in both.save_figures(tmp_path)] == [
        "classes-forest.png",
        "classes-confusion-new.png",
        "classes-confusion-old.png",
        "classes-mistakes-new.png",
    ]
    notebook = unescape(both._repr_html_())
    assert all(each.headline in notebook for each in both.answers)


def test_a_hundred_classes_fit_a_small_page():
    rng = np.random.default_rng(0)
    kind, names = rng.integers(100, size=2000), [f"<b>{n}" for n in range(100)]
    scores = {name: rng.normal(2 * (kind // 2 == n // 2)) for n, name in enumerate(names)}
    found = evaluate_classes(np.array(names)[kind], scores)
    page = found.to_html()
    assert len(page.encode()) < 200_000
    assert all(f"&lt;b&gt;{n}<" in page for n in range(100))
    assert "<b>1" not in page
    order = ['<p class="headline">', "<h2>What should worry me?", "Classes, weakest first"]
    assert sorted(order, key=page.index) == order
    assert len(str(found).splitlines()) < 60

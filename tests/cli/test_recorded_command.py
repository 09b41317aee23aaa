"""The command on the page repeats the run."""

import html
import json
import random
import re
import subprocess
from dataclasses import fields
from pathlib import Path
from typing import Literal, get_args, get_origin

import numpy as np
import polars as pl
import pytest

from scorecheck import InputError, evaluate, evaluate_classes
from scorecheck.cli import report
from scorecheck.options import Options, make_options
from scorecheck.options.command import Command, flags_of

TEXTS = ["a", "two  spaces", "-x", "--help", "it's", 'a "b"', "a,b", "a=b", "$HOME `x` \\", "é <i>"]
TEXTS += [
    "none",
    "null",
    "[1]",
    '{"a": 1}',
    "1",
    "true",
    "two\nlines",
    "a\tb",
    "no\xa0break",
    "a\r\nb",
]
NUMBERS = [0, 1, 2, 30, 0.1 + 0.2, 0.75, 1.5, 1e-7, -3, np.float64(0.6), np.int64(40)]
# Values for the options whose text has a form of its own.
FORMED = {
    "positive": TEXTS,
    "threshold": [2**60 + 1, [-1, 0.1 + 0.2, -np.inf]],
    "bands": [7, (0, 0.02, 1), (0, 1)],
    "decision_range": [(0.05, 0.3)],
    "cut": [{"a": [-1, 2.5]}, {"a=b": 3}],
    "baseline_group": [{each: "x, y"} for each in TEXTS],
    "ignore": ["drift", ["drift", "too-good"]],
    "about": [{"title": each, "a b": "x=y"} for each in TEXTS[:10]],
    **dict.fromkeys(("require", "warn"), ("auc >= 0.7", ["slope.low < 1", "brier <= 1e-2"])),
    "time_zone": ["Asia/Tokyo"],
    "split": ["2025-07-01", "2025-07-01T09:30+02:00"],
    "as_of": ["2025-12-31"],
    "separator": ["tab", "space", "-", "\x01"],
    "on": ["a", ["-x", "a,b"], "a=b"],
    **dict.fromkeys(("join", "reference", "previous"), ("a b.csv", "-x.csv", Path("it's.csv"))),
}


def drawn(field, draw):
    kinds = [field.type, *get_args(field.type)]
    if field.name in FORMED:
        return draw.choice(FORMED[field.name])
    if choices := [e for kind in kinds if get_origin(kind) is Literal for e in get_args(kind)]:
        return draw.choice(choices)
    if bool in kinds:
        return True
    values = NUMBERS if {int, float} & set(kinds) else TEXTS
    return draw.sample(values, draw.randint(1, 3)) if field.default == () else draw.choice(values)


def valid_options(draw, covered):
    """Grown one at a time, each with those that its refusal asks for."""
    given, every = {}, {each.name: each for each in fields(Options)}
    wanted = [name for name in every if name not in covered] or list(every)
    for name in draw.choices(wanted, k=30) + draw.sample(list(every), 40):
        more, names = {}, [name]
        while names and len(more) < 4:
            more[name] = drawn(every[name := draw.choice(names)], draw)
            try:
                make_options(given | more)
            except InputError as error:
                names = [e for e in re.findall(r"\((\w+)=", str(error)) if e not in given | more]
            else:
                given, names = given | more, []
    return make_options(given)


def as_a_shell_reads(command):
    script = 'scorecheck() { printf "%s\\0" "$@"; }; ' + command
    said = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    return said.decode().split("\0")[:-1]


def test_any_options_come_back_from_their_command(run, monkeypatch):
    parsed, covered = [], set()
    monkeypatch.setattr(report, "_run", lambda settings, _: parsed.append(settings))
    for seed in range(20):
        options = valid_options(draw := random.Random(seed), covered)
        columns = {"label": draw.choice(TEXTS), "score": draw.sample(TEXTS, 2)}
        command = Command.of("report", flags_of("d.csv", columns, options))
        assert run(*as_a_shell_reads(command)) == (0, "", ""), command
        settings = parsed.pop()
        assert {name: settings.pop(name) for name in ("file", *columns)} == {
            "file": "d.csv"
        } | columns
        assert make_options(settings).changed() == options.changed(), command
        covered |= options.changed().keys()
    assert {each.name for each in fields(Options)} - covered == set()


@pytest.fixture
def rows(run):
    draw = np.random.default_rng(0)
    p = draw.random(200).round(3)
    y = (draw.random(200) < p).astype(int)
    frame = pl.DataFrame({"y": y, "not y": 1 - y, "p": p, "q": 1 - p, "-age": np.arange(200)})
    grade = pl.Series("grade", np.where(p < 0.5, "A, safe", "B"))
    frame.with_columns(grade, desk=pl.Series(["a  b", "a b", "c", "c"] * 50)).write_csv("-d.csv")


def command_on(page):
    return html.unescape(re.search(r'<td class="words command">(.*?)</td>', page, re.DOTALL)[1])


@pytest.mark.usefixtures("unrendered_charts")
def test_a_run_from_a_config_is_repeated_without_it(run, rows):
    Path("r.toml").write_text('''
        file = "-d.csv"
        label = "y"
        score = "p"
        where = """desk <> 'a  b' -- not that one
            AND p > 0"""
        cut = {-age = [50, 100.5]}
        by = "desk"
        baseline_group = {desk = "a b"}
        grade = "grade"
        grade_order = ["A, safe", "B"]
        threshold = [-1, 0.5]
        require = "auc > 0.5"
        html = "r.html"
        json = "r.json"
    ''')
    assert run("report", "--config", "r.toml")[0] == 0
    first = json.loads(Path("r.json").read_text())
    for each in ("r.toml", "r.json"):
        Path(each).unlink()
    assert run(*as_a_shell_reads(command_on(Path("r.html").read_text())))[0] == 0
    assert json.loads(Path("r.json").read_text()) == first
    assert first["data"]["rows"] == 150


@pytest.mark.parametrize(
    "make",
    [
        lambda: evaluate("y", ["p", "q"], data=Path("-d.csv"), reverse="q", margin=0.02),
        lambda: evaluate_classes(
            "y", {1: {"a": "p", "b": "q"}, 0: {"a": "q", "b": "p"}}, data="-d.csv"
        ),
        lambda: evaluate_classes(None, {"y": "p", "not y": "q"}, data="-d.csv", threshold=0.5),
    ],
)
@pytest.mark.usefixtures("unrendered_charts")
def test_a_run_from_python_is_repeated(run, rows, make):
    evaluation = make()
    status, out, _ = run(*as_a_shell_reads(command_on(evaluation.to_html())), "--json", "-")
    assert (status, json.loads(out)) == (0, evaluation.to_dict())


def test_a_table_in_memory_has_no_command(rows):
    assert evaluate("y", "p", data=pl.read_csv("-d.csv"))._flags is None
    assert evaluate("y", "p", data="-d.csv", reference=pl.read_csv("-d.csv"))._flags is None


@pytest.mark.usefixtures("unrendered_charts")
def test_the_page_has_the_fingerprints_of_earlier_samples(rows):
    frame = pl.read_csv("-d.csv")
    reference, previous = (evaluate("y", "p", data=e).to_dict() for e in (frame[:90], frame[90:]))
    page = evaluate("y", "p", data=frame, reference=frame[:90], previous=previous).to_html()
    for name, each in (("reference", reference), ("previous result", previous)):
        assert re.search(f"Fingerprint of the {name}<.*>{each['data']['fingerprint']}<", page)

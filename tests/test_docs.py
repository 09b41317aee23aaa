"""Every example in the README, the docs and the docstrings runs."""

import doctest
import importlib
import inspect
import re
import shlex
from dataclasses import fields
from functools import cache
from pathlib import Path

import pytest
from promises import reference

import scorecheck
from scorecheck.options import Options
from scorecheck.questions.catalogue import KEYS
from scorecheck.simulation import surveillance

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EVIDENCE = sorted((ROOT / "docs" / "evidence").glob("*.md"))
SOURCE = ROOT / "src"
WITH_EXAMPLES = [
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(SOURCE.rglob("*.py"))
    if ">>> " in path.read_text()
]


@cache
def trades():
    return surveillance().write_csv()


@pytest.mark.usefixtures("unrendered_charts")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples(page, run):
    """Python blocks run, or with prompts must print what they show. A TOML block is saved under the
    name in its first line. A command must succeed, unless it says that a gate fails, and print any
    lines shown after it."""
    if "trades.csv" in page.read_text():
        Path("trades.csv").write_text(trades())
    names = {}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language == "python" and block.startswith(">>>"):
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
        elif language == "python":
            exec(block, names)
        elif language == "toml":
            Path(block.splitlines()[0].removeprefix("# ")).write_text(block)
        elif language == "console":
            for command in re.findall(
                r"^\$ scorecheck (.*(?:\n[^$\n].*|\n(?=\n))*)", block.replace("\\\n", ""), re.M
            ):
                line, *shown = command.splitlines()
                status, out, err = run(*shlex.split(line, comments=True))
                assert status == int(line.endswith("# exits with 1")), err
                printed = " ".join((out + err).split())
                assert [
                    each for each in shown if " ".join(each.split()).strip(".") not in printed
                ] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES + EVIDENCE, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_page_is_listed_and_every_study_has_written_its_tables():
    for index, pages in ((PAGES[0], PAGES[1:]), (ROOT / "docs/evidence/README.md", EVIDENCE)):
        unlisted = [e for e in pages if f"({e.relative_to(index.parent)})" not in index.read_text()]
        assert set(unlisted) <= {index}
    empty = [each.name for each in EVIDENCE if re.search(r"-->\n[^|]*<!-- end", each.read_text())]
    assert empty == []


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_docstrings(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(importlib.import_module(module))
    assert attempted > 0
    assert failed == 0


def test_the_reference_names_everything_public():
    text = reference.PAGE.read_text()
    methods = [name for name, _ in inspect.getmembers(scorecheck.Evaluation) if name[0] != "_"]
    flags = ["--" + each.name.replace("_", "-") for each in fields(Options)]
    codes = {
        code
        for path in (SOURCE / "scorecheck" / "report").glob("*/findings.py")
        for code in re.findall(r'Finding\(\s*"([a-z-]+)"', path.read_text())
    }
    assert len(codes) > 15
    wanted = [*scorecheck.__all__, *methods, *flags, *codes]
    assert [name for name in wanted if not re.search(rf"`{name}\b", text)] == []


def test_no_other_page_lists_json_keys():
    """Plain words, and the names of options, methods and measures, mean more than a key."""
    shared = {*(each.name for each in fields(Options)), *dir(scorecheck.Evaluation), *KEYS}
    shared |= {"p_value", "adjusted_p_value"}  # also columns of frames
    keys = {key for key in reference.listed_keys() if "_" in key} - shared
    found = {
        (page.name, word)
        for page in PAGES
        if page.name not in ("reference.md", "architecture.md")
        for word in re.findall(r"`(\w+)`", page.read_text())
        if word in keys
    }
    assert found == set()


@pytest.mark.parametrize("command", ["report", "demo", "recalibrate", "apply", "plan", "worklist"])
def test_the_reference_has_every_flag(command, run):
    def flags(text):
        return set(re.findall(r"--(?:no-)?([a-z][a-z-]+)", text))

    offered = flags(run(command, "--help-all")[1])
    assert len(offered) > 3
    assert offered <= flags(reference.PAGE.read_text())

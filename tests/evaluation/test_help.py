"""Each public name says what it takes and what it gives."""

import inspect
import re
from dataclasses import fields

import pytest

import scorecheck
from scorecheck import Calibrator, ClassEvaluations, Estimate, Evaluation, Policy, metrics
from scorecheck.core.result import Result
from scorecheck.evaluation.planning import SampleSize
from scorecheck.options import OPTIONS
from scorecheck.report.finding import Finding
from scorecheck.simulation import surveillance

OWNERS = scorecheck, metrics, Evaluation, ClassEvaluations, Calibrator, Policy, Estimate, Result
PUBLIC = {"surveillance": surveillance} | {
    f"{owner.__name__}.{name}": member
    for owner in OWNERS
    for name in getattr(owner, "__all__", dir(owner))
    if name[0] != "_" and (member := getattr(owner, name, None)) is not None
}
FUNCTIONS = {
    name: each
    for name, each in PUBLIC.items()
    if inspect.isroutine(each) and each.__module__.startswith("scorecheck") and each != Result.keys
}


def subclasses(kind):
    return [each for child in kind.__subclasses__() for each in (child, *subclasses(child))]


RETURNED = {inspect.signature(each).return_annotation for each in FUNCTIONS.values()}
RESULTS = [Estimate, Finding, SampleSize, *sorted(RETURNED & set(subclasses(Result)), key=str)]


def described(owner, heading):
    """The names in a section that have words under them."""
    section = (inspect.getdoc(owner) or "").partition(f"{heading}\n{'-' * len(heading)}\n")[2]
    entries = re.findall(r"^(\S.*)\n    \S", section.partition("\n\n")[0], re.MULTILINE)
    return [name.lstrip("*") for each in entries for name in each.split(", ")]


def test_every_public_name_has_help():
    assert len(FUNCTIONS) > 90
    assert len(RESULTS) > 12
    own = {name: e for name, e in PUBLIC.items() if callable(e) or isinstance(e, property)}
    bare = {name for name, each in own.items() if not inspect.getdoc(each)}
    assert bare <= {"Result.keys"}  # as of any mapping


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_describes_its_parameters_and_its_result(name):
    function = FUNCTIONS[name]
    doc, parameters = inspect.getdoc(function), set(inspect.signature(function).parameters)
    options = set(re.findall(r"^  (\w+): \S", doc, re.MULTILINE)) & set(OPTIONS)
    assert sorted([*described(function, "Parameters"), *options]) == sorted(parameters - {"self"})
    assert re.search(r"^Returns\n-------\n\S", doc, re.MULTILINE)


@pytest.mark.parametrize("kind", RESULTS, ids=lambda kind: kind.__name__)
def test_a_result_describes_its_attributes(kind):
    found = {name for each in kind.__mro__ for name in described(each, "Attributes")}
    assert found == {each.name for each in fields(kind)}

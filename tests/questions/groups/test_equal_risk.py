"""A gap in the alerts is a warning only where the groups' event rates do not explain it."""

import numpy as np
import pytest
from scipy.special import expit
from statsmodels.stats.contingency_tables import StratifiedTable

from scorecheck import evaluate
from scorecheck.questions.groups.equal_risk import _at_equal_scores
from scorecheck.report.groups.words import section


def channels(riskier=1.2, overrated=0.0, blind=False, size=40_000):
    """The log odds on the web are ``riskier``, and its scores are ``overrated`` beyond that."""
    rng = np.random.default_rng(0)
    web = rng.random(size) < 0.4
    odds = rng.normal(-4, 1.3, size) + riskier * web
    event = rng.random(size) < expit(odds)
    if blind:
        odds[web] = rng.permutation(odds[web])
    return {
        "y": event,
        "p": expit(odds + overrated * web),
        "channel": np.where(web, "web", "branch"),
        "w": rng.choice([10.0, 30.0], size),
        "c": rng.integers(200, size=size),
    }


def gap_of(rows, **options):
    evaluation = evaluate("y", "p", data=rows, by="channel", youden=True, **options)
    (found,) = (each for each in evaluation.findings if each.code == "group-gap")
    return evaluation, found


DESIGNS = [{}, {"weight": "w"}, {"cluster": "c"}, {"top": 2000}]


@pytest.mark.parametrize("options", DESIGNS, ids=str)
def test_true_probabilities_with_other_event_rates_draw_a_note(options):
    evaluation, found = gap_of(channels(), **options)
    assert found.severity == "note"
    assert evaluation.gaps().filter("found")["explained"].all()
    assert "No fault is shown" in section(evaluation._summary).answers[0].headline


@pytest.mark.parametrize("options", DESIGNS, ids=str)
def test_higher_scores_at_equal_risk_draw_a_warning(options):
    assert gap_of(channels(riskier=0, overrated=0.7), **options)[1].severity == "warning"


@pytest.mark.parametrize("fault", [{"overrated": 0.7}, {"blind": True}], ids=str)
def test_other_event_rates_do_not_excuse_a_fault(fault):
    evaluation, found = gap_of(channels(**fault))
    assert found.severity == "warning"
    assert section(evaluation._summary).answers[0].state == "no"


def test_a_score_that_is_no_probability_is_judged_alike():
    for rows, severity in ((channels(), "note"), (channels(0, 0.7), "warning")):
        assert gap_of(rows | {"p": 100 * np.log(rows["p"])})[1].severity == severity


def test_equal_event_rates_explain_nothing_though_the_probabilities_are_true():
    rows = channels(riskier=0)
    web = rows["channel"] == "web"
    rows["p"][web] = rows["p"][web].mean()
    assert gap_of(rows, threshold=0.06)[1].severity == "warning"


def test_precision_that_only_follows_the_event_rate_draws_a_note():
    rng = np.random.default_rng(0)
    web = rng.random(20_000) < 0.4
    event = rng.random(len(web)) < np.where(web, 0.09, 0.03)
    rows = {"y": event, "p": rng.normal(size=len(web)) + 1.5 * event, "channel": web}
    assert gap_of(rows, threshold=1)[1].severity == "note"


def test_the_test_at_equal_scores_is_mantel_and_haenszels():
    cells = np.array([[[30, 970], [20, 980]], [[60, 440], [40, 460]], [[50, 150], [35, 165]]])
    score, group, quiet = (each.ravel() for each in np.indices(cells.shape))
    evaluation = evaluate(quiet == 0, score, count=cells.ravel(), by=group)
    (column,) = evaluation._view.options.groupings
    plan = _at_equal_scores(evaluation._view, column, "0", "1", evaluation._view.scores[0])
    wanted = StratifiedTable(list(cells)).test_null_odds(correction=False).pvalue
    assert evaluation._answer(plan) == pytest.approx(3 * wanted, rel=0.03)

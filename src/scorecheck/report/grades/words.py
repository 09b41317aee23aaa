"""What the report says of rating grades: its section."""

import math
from collections.abc import Iterator

from scorecheck.core.wording import capital, count, decimal, number, p_is, p_value, percent
from scorecheck.questions.grades.shape import Grade, Grades, Light
from scorecheck.questions.shape import Summary
from scorecheck.report.calibration.tables import observed_rate
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table, Tone, Toned
from scorecheck.report.grades.answer import QUESTION, answer, lights
from scorecheck.report.grades.lights import lights_note
from scorecheck.report.thresholds.rule import ratings

_MOST_SHOWN = 50
_TONES: dict[Light, Tone] = {"green": "good", "amber": "doubtful", "red": "bad"}
_URGENT = "those with the smallest p-values, or else the first"


def section(summary: Summary) -> Section | None:
    graded = {name: found for name, each in summary.scores.items() if (found := each.grades)}
    if not graded:
        return None
    blocks = [block for name, each in graded.items() for block in _blocks(summary, name, each)]
    answers = [answer(summary, name, each) for name, each in graded.items()]
    return Section("Rating grades", blocks, QUESTION, answers)


def _blocks(summary: Summary, score: str, grades: Grades) -> Iterator[Block]:
    predicts = not math.isnan(grades.total.predicted)
    yield Chart(
        "grades.rates",
        f"Event rate by grade: {score}",
        "Each grade's observed rate with its interval, on a logarithmic axis. A hollow point at "
        "the bottom has no events." + (" A bar is the predicted rate." if predicts else ""),
        [score],
        wide=len(grades.table) > 12,
    )
    yield _rates(summary, score, grades)
    if predicts:
        yield _tests(summary, score, grades)
    yield Paragraph(" ".join(_in_all(summary, grades)), score=score)


def _table(
    title: str, score: str, grades: Grades, columns: dict[str, list[str]], note: str
) -> Table:
    names = [*(str(each.grade) for each in grades.table), "All grades"]
    p_values = [each.adjusted_p_value for each in grades.table]
    urgency = [*(2 if math.isnan(each) else each for each in p_values), -1]
    rows = list(zip(names, *columns.values(), strict=True))
    table = Table(
        title, ["Grade", *columns], rows, note, urgency=urgency, urgent=_URGENT, score=score
    )
    return table.cut(_MOST_SHOWN)


def _rates(summary: Summary, score: str, grades: Grades) -> Table:
    every, columns, note = [*grades.table, grades.total], {}, "The safest grade is first."
    if ratings(summary, score):
        columns["Score"] = [*(str(place) for place in range(1, len(every))), ""]
        note += " Thresholds and charts give a grade by its score."
    columns[capital(summary.terms.rows)] = [count(each.rows) for each in every]
    if not math.isnan(grades.total.value):
        columns["Exposure"] = [count(each.value) for each in every]
    columns["Events"] = [count(each.events) for each in every]
    if not math.isnan(grades.total.predicted):
        columns["Predicted"] = [percent(e.predicted) if e.rows else "" for e in every]
    columns["Observed"] = [observed_rate(each.observed) for each in every]
    return _table(f"Grades of {grades.column}: {score}", score, grades, columns, note)


def _tests(summary: Summary, score: str, grades: Grades) -> Table:
    every, rho = [*grades.table, grades.total], summary.options.default_correlation
    columns = {
        "Jeffreys p": [_p(each.jeffreys_p_value) for each in every],
        "Binomial p": [_p(each.binomial_p_value) for each in every],
    }
    light, exact = "Jeffreys'", "the binomial"
    if rho is not None:
        columns["Vasicek p"] = [_p(each.vasicek_p_value) for each in every]
        light, exact = f"Vasicek's (correlation {rho:g})", "that"
    columns["Light"] = list(map(_light, every))
    columns["Adjusted p"] = [_p(each.adjusted_p_value) for each in every]
    note = (
        "A small p-value means that the predicted rate is too low. "
        f"{lights_note(grades, light)} "
        f"The adjusted p is {exact} test, allowing for the number of grades."
    )
    return _table(f"Tests by grade: {score}", score, grades, columns, note)


def _light(grade: Grade) -> str:
    return Toned(grade.light, _TONES[grade.light]) if grade.light else ""


def _p(value: float) -> str:
    return "" if math.isnan(value) else p_value(value)


def _in_all(summary: Summary, grades: Grades) -> Iterator[str]:
    yield from lights(grades)
    untested = [each for each in grades.table if each.rows and not each.is_tested]
    for reason in dict.fromkeys(each.reason for each in untested):
        names = [str(each.grade) for each in untested if each.reason == reason]
        which = f"Grade {names[0]} is" if len(names) == 1 else f"{len(names):,} grades are"
        yield f"{which} not tested: {reason}."
    test, rows = grades.chi_square, summary.terms.rows
    if not math.isnan(test.statistic):
        caveats = [test.reason] if test.reason else []
        if summary.options.default_correlation:
            caveats.append("it takes defaults as uncorrelated")
        yield (
            f"Chi-square over the grades, for errors in either direction: "
            f"{number(test.statistic)} on {count(test.df)} degrees of freedom, "
            f"{p_is(test.p_value)}" + (f" ({'; '.join(caveats)})" if caveats else "") + "."
        )
    elif not math.isnan(grades.total.predicted):
        yield f"There is no chi-square: {test.reason}."
    largest = max(grades.table, key=lambda each: each.share_of_rows)
    by_value = grades.herfindahl_by_value
    yield (
        f"The largest grade, {largest.grade}, holds {percent(largest.share_of_rows)} of the "
        f"{rows}. Herfindahl's index is {decimal(grades.herfindahl)} by {rows}"
        + ("" if math.isnan(by_value) else f" and {decimal(by_value)} by exposure")
        + f"; equal grades would give {decimal(1 / len(grades.table))}."
    )

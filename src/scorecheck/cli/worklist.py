"""``scorecheck worklist``."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from scorecheck.cli.flags import INPUT, Destination, More, several, with_options
from scorecheck.cli.outputs import check_files, safe_for, say, write_json
from scorecheck.cli.report import settings_of, take_needed
from scorecheck.cli.selection import selection_of
from scorecheck.core.wording import plural
from scorecheck.errors import InputError
from scorecheck.options import INPUTS, OPTIONS, Options, make_options
from scorecheck.options.command import Command
from scorecheck.options.filing import FILING

if TYPE_CHECKING:
    import polars as pl

    from scorecheck.evaluation import Evaluation


@with_options(*(each for each in OPTIONS if each not in FILING))
def worklist(
    file: Annotated[str | None, Parameter(group=INPUT, allow_leading_hyphen=True)] = None,
    /,
    *more: More,
    label: Annotated[str | None, Parameter(group=INPUT)] = None,
    score: Annotated[list[str] | None, Parameter(group=INPUT)] = None,
    config: Annotated[str | None, Parameter(group=INPUT)] = None,
    budget: Annotated[int | None, Parameter(group=INPUT)] = None,
    output: Destination = None,
    outcomes: Annotated[str | None, Parameter(group=INPUT)] = None,
    json: Destination = None,
    **options: Any,
) -> None:
    """Sample the unverified alerts on which scores disagree; compare them once outcomes are in.

    It takes a report's options and config, so that it sees the same rows and queues. With
    --current, today's rules are set against one score. Costs bring the saving too.

    ```
    scorecheck worklist a.csv --label fraud --score old --score new --top 200 \\
        --budget 150 --output work.csv
    scorecheck worklist a.csv --label fraud --score old --score new --top 200 \\
        --outcomes work.csv
    scorecheck worklist --config review.toml --budget 150 --output work.csv
    ```

    Parameters
    ----------
    file
        The rows, in any format that a report reads. A row without a label is unverified.
    label
        Column of outcomes.
    score
        Column of scores. Give two or more, of which the first is the baseline, or else --current.
    config
        A report's TOML file. Its outputs and gates are left to the report.
    budget
        The number of rows that can be investigated.
    output
        The worklist to write: .csv, .tsv, .jsonl, .parquet or .arrow.
    outcomes
        The worklist, with 1 or 0 in worklist_outcome. Give the same data and options as before.
    json
        With --outcomes, a file for the comparisons, or - for standard output.
    """
    drawing = budget is not None and output and outcomes is None and json is None
    if not (drawing or (outcomes is not None and budget is None and output is None)):
        raise InputError(
            "Give --budget and --output to draw a worklist, or else --outcomes, with --json if "
            "wanted, to judge one that has come back."
        )
    typed = {"file": several(file, more), "label": label, "score": score} | options
    settings = settings_of(typed, config)
    files, label, score = take_needed(settings, "worklist")
    if len(score) < 2 and not settings.get("current"):
        raise InputError(
            "A worklist holds the rows on which scores disagree; give --score twice, or today's "
            "rules in --current."
        )
    from scorecheck.evaluation import evaluate
    from scorecheck.sources import fetched, files_of

    # A config's outputs and gates are the report's own.
    shared = {k: v for k, v in settings.items() if k in OPTIONS and k not in FILING}
    options = {"unlabeled": "negative"} | shared
    inputs = files_of(files, outcomes, config, *map(options.get, INPUTS))
    check_files(inputs, output=(output, "rows"), json=(json, "JSON"))
    if output:
        _keep_outcomes(output, options.get("encoding"))
    data = fetched(files, make_options(options))
    evaluation = evaluate(label, score, data=data, **options)
    check_files(evaluation._inputs, output=(output, "rows"), json=(json, "JSON"))  # of a query
    if budget is not None and output:
        _write(evaluation.worklist(budget), data, label, output, options)
        again = typed | {"config": config, "outcomes": output}
        command = Command.of("worklist", {k: v for k, v in again.items() if v is not None})
        say(f"Put 1 or 0 in every worklist_outcome, and then run: {command}")
    else:
        _judge(evaluation, outcomes, score, json)
    for sentence in selection_of(evaluation):
        say(sentence)


def _keep_outcomes(output: str, encoding: str | None) -> None:
    """A worklist that is being filled in may hold weeks of work."""
    from scorecheck.evaluation.worklist_file import has_outcomes

    if Path(output).is_file() and has_outcomes(output, encoding):
        raise InputError(
            f"{output} is a worklist that already holds outcomes, so it is left as it is. Judge it "
            "with --outcomes, or choose another --output."
        )


def _write(drawn: "pl.DataFrame", file: str, label: str, output: str, options: Any) -> None:
    from scorecheck.evaluation.worklist_file import PROBABILITY, ROW
    from scorecheck.sources.files import write_frames

    checked = make_options(options)
    rows = _rows_at(drawn[ROW], file, label, checked)
    if taken := set(drawn.columns) & set(rows.columns):
        raise InputError(f"The data already has a column {min(taken)!r}. Rename or remove it.")
    rows = drawn.hstack(rows)
    write_frames([safe_for(output, rows)], output, like=file, options=checked)
    who = "the score and today's rules" if checked.current else "the scores"
    among = "a random sample of the unverified alerts"
    if (drawn[PROBABILITY] == 1).all():
        among = "every unverified alert"
    say(f"Wrote {plural(len(rows), 'row')} to {output}: {among} on which {who} disagree.")


def _rows_at(positions: "pl.Series", file: str, label: str, options: Options) -> "pl.DataFrame":
    """These rows of the file with all their columns, in one more reading."""
    import polars as pl

    from scorecheck.reduce.batch import Field
    from scorecheck.sources import read_frames

    parts, start = [], 0
    unfiltered = replace(
        options,
        where=None,
        current=(),
        date_format=options.time and options.date_format,
        time_zone=options.time_zone if options.join else None,
    )
    for _, frame in read_frames(file, [Field(label, "label")], unfiltered)[0]:
        here = positions.filter(positions.is_between(start, start + len(frame), closed="left"))
        parts.append(frame[here - start])
        start += len(frame)
    return pl.concat(parts, how="diagonal_relaxed")


def _judge(evaluation: "Evaluation", outcomes: Any, scores: list[str], json: str | None) -> None:
    from scorecheck.core.plain import plain
    from scorecheck.evaluation.worklist_file import read_returned
    from scorecheck.measures.verdict import adjust
    from scorecheck.report.terminal import print_sections
    from scorecheck.report.verification.worklist import worklist_section
    from scorecheck.version import SCHEMA

    options, compare = evaluation._view.options, partial(evaluation.compare_with_worklist, outcomes)
    pairs = [(None, None)] if options.current else [(each, scores[0]) for each in scores[1:]]
    comparisons = adjust([compare(*each) for each in pairs])
    savings = adjust([compare(*each, measure="saving") for each in pairs if options.has_costs])
    if json:
        write_json(
            {"schema": SCHEMA, "comparisons": plain(comparisons), "savings": plain(savings)}, json
        )
    if json != "-":
        drawn = read_returned(outcomes, options.encoding).probability
        events = evaluation._answer(evaluation._view.totals()).events.rows
        section = worklist_section(comparisons, savings, events, complete=bool((drawn == 1).all()))
        print_sections([section])

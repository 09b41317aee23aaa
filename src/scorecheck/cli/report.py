"""``scorecheck report``."""

import inspect
import sys
from dataclasses import fields
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from scorecheck.cli.classes import take_classes
from scorecheck.cli.config import read_config
from scorecheck.cli.first_run import likely_columns
from scorecheck.cli.flags import (
    INPUT,
    OUTPUT,
    Destination,
    More,
    Switch,
    several,
    with_options,
)
from scorecheck.cli.outputs import Outputs, say
from scorecheck.errors import InputError
from scorecheck.options import INPUTS, OPTIONS, TOPICS
from scorecheck.options.command import report_command
from scorecheck.options.idle import idle_options
from scorecheck.system.output import local_path

GATE_FAILED = 1


@with_options(*TOPICS)
def report(
    file: Annotated[str | None, Parameter(group=INPUT, allow_leading_hyphen=True)] = None,
    /,
    *more: More,
    label: Annotated[str | None, Parameter(group=INPUT)] = None,
    score: Annotated[list[str] | None, Parameter(group=INPUT)] = None,
    class_: Annotated[list[str] | None, Parameter(name="--class", group=INPUT)] = None,
    model: Annotated[list[str] | None, Parameter(group=INPUT)] = None,
    config: Annotated[str | None, Parameter(group=INPUT)] = None,
    json: Destination = None,
    html: Destination = None,
    docx: Destination = None,
    markdown: Destination = None,
    figures: Destination = None,
    figure_format: Annotated[Literal["png", "svg", "pdf"] | None, Parameter(group=OUTPUT)] = None,
    tables: Destination = None,
    errors: Destination = None,
    save_policy: Destination = None,
    brief: Switch = None,
    full: Switch = None,
    **options: Any,
) -> int:
    """Judge the ranking, probabilities and thresholds of the scores in a file.

    ```
    scorecheck report a.csv --label fraud --score old --score new --html a.html
    scorecheck report a.csv --label fraud --score new --cost-fp 20 --cost-fn 900
    scorecheck report a.csv --label fraud --score new --time day --every month
    scorecheck report --config review.toml --require "auc.low >= 0.75"
    ```

    Parameters
    ----------
    file
        One or more CSV, Parquet, Arrow, JSON, Excel, npz, SAS, Stata or SPSS files, a glob, a
        folder, or - for standard input.
    label
        Column of outcomes.
    score
        Column of scores. Repeatable; the first is the baseline of comparisons.
    class_
        In place of --score, a class and its column of scores, as spam=p_spam. Repeatable; repeat a
        class for each model. Without --label, the class names its own 0/1 column.
    model
        The name of each model of --class, in order. Repeatable; the first is the baseline.
    config
        A TOML file that holds any of these options. A flag overrides it.
    json
        File for every result. With - the JSON, and nothing else, goes to standard output.
    html
        File for the report as one offline page.
    docx
        File for the report in Word, with a cover and lines to sign.
    markdown
        File for a summary that fits in a pull request, or - for standard output.
    figures
        Folder for each chart.
    figure_format
        Default: png.
    tables
        Folder for each table as CSV, or a .xlsx file for them all.
    errors
        File for the worst misses and false alarms, named by --id: .csv, .jsonl or .parquet.
    save_policy
        File for the policy in force, as JSON, which scorecheck apply and --policy read.
    brief
        Print one screen. This is the default on a terminal.
    full
        Print every table. This is the default where the output is piped or redirected.
    """
    file = several(file, more)
    flags = {"file": file, "label": label, "score": score}
    flags |= {"class": class_, "model": model}
    flags |= (
        vars(
            Outputs(
                json,
                html,
                figures,
                figure_format,
                tables,
                brief,
                full,
                errors,
                save_policy,
                docx,
                markdown,
            )
        )
        | options
    )
    return _run(settings_of(flags, config), flags | {"config": config})


def settings_of(flags: dict[str, Any], config: str | None) -> dict[str, Any]:
    """The flags that were typed, over a report's config file."""
    settings = {name: value for name, value in flags.items() if value is not None}
    for name in settings.keys() & OPTIONS:
        if read := OPTIONS[name].from_flag:
            settings[name] = read(settings[name])
    known = [
        name.removesuffix("_")
        for name in inspect.signature(report).parameters
        if name not in ("config", "more")
    ]
    stored = {} if config is None else read_config(config, known)
    if settings.get("brief") or settings.get("full"):  # either flag overrides both keys
        stored |= {"brief": None, "full": None}
    if "about" in stored and "about" in settings:  # a flag overrides its own line of the cover
        entries = (
            e for each in (stored, settings) for e in OPTIONS["about"].checked(each["about"])
        )
        settings["about"] = [*{e.partition("=")[0].casefold(): e for e in entries}.values()]
    return stored | settings


def take_needed(settings: dict[str, Any], command: str) -> tuple[Any, str, list[str]]:
    """Take out the file, the label and the scores."""
    needed = {"file": "a file", "label": "--label COLUMN", "score": "--score COLUMN"}
    if "policy" in settings:
        settings.setdefault("score", [])
    if absent := " and ".join(words for name, words in needed.items() if name not in settings):
        error = InputError(f"A {command} needs {absent}. See scorecheck {command} --help.")
        for line in likely_columns(settings, sys.argv[1:]) if "file" in settings else ():
            error.add_note(line)
        raise error
    return settings.pop("file"), settings.pop("label"), settings.pop("score")


def _refuse_idle(settings: dict[str, Any], typed: dict[str, Any], summary: Any = None) -> list[str]:
    """A config may serve other runs too, so its idle keys are only named, and returned."""
    idle = idle_options(settings, summary)
    for name, need in idle.items():
        words = f"--{name.replace('_', '-')} changes nothing here. It needs {need}."
        if typed.get(name) is not None:
            raise InputError(words)
        say(f"The config's {words}")
    return list(idle)


def _why_no_migration(summary: Any) -> str | None:
    report = next(iter(summary.classes.values())) if hasattr(summary, "classes") else summary
    return report.reference.migration_reason if report.reference else None


def _run(settings: dict[str, Any], typed: dict[str, Any]) -> int:
    given = dict(settings)
    if classes := "class" in settings:
        settings |= {"score": take_classes(settings), "label": settings.get("label")}
    elif "model" in settings:
        raise InputError("--model names the models of --class. A score is named by its column.")
    file, label, scores = take_needed(settings, "report")
    inputs = [local_path(typed["config"])] if typed["config"] else []
    outputs = Outputs(**{each.name: settings.pop(each.name, None) for each in fields(Outputs)})
    if outputs.errors and "id" not in settings:
        raise InputError("Give --errors FILE and --id COLUMN together: the ids name the errors.")
    for name in _refuse_idle(given, typed):
        del settings[name], given[name]

    from scorecheck import evaluate, evaluate_classes
    from scorecheck.sources import files_of

    outputs.check([*inputs, *files_of(file, *map(settings.get, INPUTS))])
    evaluation = (evaluate_classes if classes else evaluate)(label, scores, data=file, **settings)
    outputs.prepare(evaluation)
    summary = evaluation._summary
    _refuse_idle(given, typed, summary)
    if "id" in settings and not outputs.errors and (why := _why_no_migration(summary)):
        raise InputError(f"--id gives no migration between grades here, because {why}.")
    own = {name: value or None for name, value in vars(outputs).items()}
    flags = evaluation._flags and {**evaluation._flags, **own}
    outputs.write(evaluation, report_command(flags, summary), inputs=inputs)
    for gate in summary.gates:
        for failure in gate.failures:
            say(f"{'Failed' if gate.level == 'require' else 'Warning'}: {failure}")
    return GATE_FAILED if summary.passed is False else 0

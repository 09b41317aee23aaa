"""``scorecheck recalibrate``."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter

from scorecheck.cli.flags import INPUT, Destination, More, several, with_options
from scorecheck.cli.outputs import check_files, write_json
from scorecheck.cli.selection import selection_of
from scorecheck.core.address import shown
from scorecheck.errors import InputError
from scorecheck.options.calibration import OF_RECALIBRATE
from scorecheck.options.data import MeaningOptions
from scorecheck.options.reading import ReadingOptions
from scorecheck.options.selection import SelectionOptions
from scorecheck.system.output import local_path

if TYPE_CHECKING:
    from scorecheck.evaluation.calibration import Recalibration
    from scorecheck.evaluation.calibrator import Calibrator

_Name = Annotated[str | None, Parameter(group=INPUT)]
_Method = Literal["odds-shift", "logistic", "beta", "isotonic"]
_READY = Parameter(group=Group("Or is the correction already known?", sort_key=2))


@with_options(MeaningOptions, SelectionOptions, *OF_RECALIBRATE, ReadingOptions)
def recalibrate(
    file: Annotated[str | None, Parameter(group=INPUT, allow_leading_hyphen=True)] = None,
    /,
    *more: More,
    label: _Name = None,
    score: Annotated[list[str] | None, Parameter(group=INPUT)] = None,
    method: Annotated[_Method | None, Parameter(group=INPUT)] = None,
    test: _Name = None,
    output: Destination = None,
    json: Destination = None,
    nonevents_kept: Annotated[float | None, _READY] = None,
    old_prevalence: Annotated[float | None, _READY] = None,
    new_prevalence: Annotated[float | None, _READY] = None,
    calibrator: Annotated[str | None, _READY] = None,
    **options: Any,
) -> None:
    """Repair a score's probabilities, show the gain on held-out rows, and save the repair.

    ```
    scorecheck recalibrate a.csv --label fraud --score model --output fix.json
    scorecheck recalibrate a.csv --label fraud --score model --test b.csv
    scorecheck recalibrate --nonevents-kept 0.1 --output fix.json
    ```

    Parameters
    ----------
    file
        The rows to fit to. With a known correction, the rows to judge it on, if any.
    label
        Column of outcomes.
    score
        Column of scores.
    method
        The form of the repair. Default: logistic.
    test
        A second file, with the same columns, on which to measure the gain. Default: cross-fit.
    output
        File for the calibrator, which scorecheck apply reads.
    json
        File for the before and after, or - for standard output.
    nonevents_kept
        The model was trained on every event and this share of the non-events.
    old_prevalence
        The event rate at which the model is calibrated.
    new_prevalence
        The event rate at which it will be used.
    calibrator
        A saved calibrator, to judge on the file.
    """
    from scorecheck.sources import files_of

    files = several(file, more)
    inputs = files_of(files or None, test or None, options.get("join"))
    inputs += [local_path(calibrator)] if calibrator else []
    check_files(inputs, output=(output, "JSON"), json=(json, "JSON"))
    known = _known(calibrator, nonevents_kept, old_prevalence, new_prevalence, options)
    if known and (method or test):
        raise InputError("--method and --test are for a fit; a known correction needs neither.")
    if "seed" in options and (known or test):
        raise InputError("--seed changes nothing here: it deals the folds of a cross-fit.")
    found = None
    if file and label and score and len(score) == 1:
        how = known or method or "logistic"
        found = _judged(files, test, label, score[0], how, options, inputs)
        check_files(inputs, output=(output, "JSON"), json=(json, "JSON"))
        known = found.calibrator
    elif (
        not known
        or file
        or label
        or score
        or options.keys() - ({"scale"} if calibrator is None else set())
    ):
        raise InputError(
            "Give a file, --label COLUMN and one --score COLUMN. See scorecheck recalibrate --help."
        )
    if output:
        known.save(output)
    judged_on = file and _named(test or files)
    _show(known, found, score[0] if score else None, judged_on, output, json)


def _known(
    saved: str | None,
    kept: float | None,
    old: float | None,
    new: float | None,
    options: dict[str, Any],
) -> "Calibrator | None":
    """The calibrator that needs no fit, if one was asked for."""
    from scorecheck.evaluation.calibrator import Calibrator

    if (old is None) != (new is None):
        raise InputError("--old-prevalence and --new-prevalence are given together.")
    if sum(each is not None for each in (saved, kept, old)) > 1:
        raise InputError("Give only one of --calibrator, --nonevents-kept and --old-prevalence.")
    if kept is not None:
        return Calibrator.for_downsampling(kept, scale=options.get("scale"))
    if old is not None and new is not None:
        return Calibrator.for_prevalence(old, new, scale=options.get("scale"))
    return None if saved is None else Calibrator.load(saved)


def _judged(
    file: str | list[str],
    test: str | None,
    label: str,
    score: str,
    method: "_Method | Calibrator",
    options: dict[str, Any],
    inputs: list[Path],
) -> "Recalibration":
    """Adds to ``inputs`` the files that a query read."""
    from dataclasses import replace

    from scorecheck.evaluation import evaluate

    def judge(data: str | list[str], how: "_Method | Calibrator") -> "Recalibration":
        evaluation = evaluate(label, score, data=data, **options)
        inputs.extend(evaluation._inputs)
        which = f"In {_named(data)}: " if test else ""
        chosen = [which + each for each in selection_of(evaluation)]
        judged = evaluation.recalibrate(how)
        return replace(judged, notes=(*chosen, *judged.notes))

    found = judge(file, method)
    if test is None:
        return found
    tested = judge(test, found.calibrator)
    return replace(tested, notes=tuple(dict.fromkeys(found.notes + tested.notes)))


def _named(data: str | list[str]) -> str:
    return ", ".join(map(shown, [data] if isinstance(data, str) else data))


def _show(
    calibrator: "Calibrator",
    found: "Recalibration | None",
    score: str | None,
    judged_on: str | None,
    output: str | None,
    json: str | None,
) -> None:
    from scorecheck.questions.recalibration import shape
    from scorecheck.report.recalibration.words import sections
    from scorecheck.report.terminal import print_sections
    from scorecheck.report.text import printable

    stated = shape.Calibrator(*(getattr(calibrator, e.name) for e in fields(shape.Calibrator)))
    judged = {key: e for key, e in vars(found).items() if key != "calibrator"} if found else {}
    result = shape.Repair(1, score, stated, judged_on, **judged)
    if json:
        write_json(result.to_dict(), json)
    if json != "-":
        print_sections(sections(result))
        print(
            f"\nCalibrator: {printable(output)}" if output else "\nTo save it, add --output FILE."
        )

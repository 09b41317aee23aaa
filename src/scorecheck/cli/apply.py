"""``scorecheck apply``."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from scorecheck.cli.flags import INPUT, OUTPUT, File, More, several, with_options
from scorecheck.cli.outputs import check_files, say
from scorecheck.cli.selection import selection_in
from scorecheck.core.wording import plural
from scorecheck.errors import InputError, spell_option
from scorecheck.options import FOR_NEW_ROWS, Options, make_options
from scorecheck.system.output import local_path

if TYPE_CHECKING:
    import polars as pl

    from scorecheck.questions.recalibration.maps import Map
    from scorecheck.reduce.batch import Batch, Field


@with_options(*FOR_NEW_ROWS)
def apply(
    saved: Annotated[str, Parameter(group=INPUT)],
    file: File,
    /,
    *more: More,
    output: Annotated[str, Parameter(group=OUTPUT, allow_leading_hyphen=True)],
    score: Annotated[str | None, Parameter(group=INPUT)] = None,
    column: Annotated[str | None, Parameter(group=OUTPUT)] = None,
    **options: Any,
) -> None:
    """Add a policy's alerts or recalibrated probabilities to a file, keeping every row and column.

    ```
    scorecheck apply policy.json today.csv --output alerts.csv
    scorecheck apply fix.json today.csv --output scored.csv
    ```

    Parameters
    ----------
    saved
        A policy from --save-policy, or a calibrator from scorecheck recalibrate.
    file
        The new rows, in any format that a report reads. They need no labels.
    output
        The file to write: .csv, .tsv or .jsonl (each also with .gz), .parquet or .arrow.
    score
        Column of scores. Default: the one that the policy or calibrator was made for.
    column
        Name of the new column. Default: flagged, or the score's name with _calibrated.
    """
    from scorecheck.questions.policies.stored import POLICY
    from scorecheck.questions.recalibration.stored import CALIBRATOR
    from scorecheck.sources import files_of
    from scorecheck.system.stored import format_of

    files = several(file, more)
    inputs = [local_path(saved), *files_of(files, options.get("join"))]
    check_files(inputs, output=(output, "rows"))
    add = _flag if format_of(saved, CALIBRATOR, POLICY) is POLICY else _recalibrate
    add(saved, files, output, score, column, options)


def _flag(
    path: str, files: Any, output: str, score: str | None, column: str | None, options: Any
) -> None:
    import polars as pl

    from scorecheck.evaluation.new_rows import NewRows
    from scorecheck.evaluation.policy import Policy

    policy, counts = Policy.load(path), Counter[str]()
    if score and not policy.score:
        raise InputError("This policy uses no score, so leave out --score.")
    rows = NewRows(replace(policy, score=score or policy.score), files, options)

    def flags(batch: "Batch") -> "pl.Series":
        flagged, left_out = rows.flagged(batch)
        counts.update(flagged=int(flagged.sum()), missing=int(left_out.sum()))
        return pl.Series(flagged).cast(pl.Int8).set(pl.Series(left_out), None)

    _write(rows.data, rows.fields, rows.options, output, column or "flagged", flags)
    say(f"The policy flags {counts['flagged']:,} of them.")
    if counts["missing"]:
        say(f"The column is empty in {plural(counts['missing'], 'row')} with a missing value.")
    if rows.tie:
        say(rows.tie)


def _recalibrate(
    path: str, files: Any, output: str, score: str | None, column: str | None, options: Any
) -> None:
    from scorecheck.evaluation.calibrator import Calibrator
    from scorecheck.reduce.batch import Field
    from scorecheck.sources import fetched

    loaded, checked = Calibrator.load(path), make_options(options)
    for name in checked.changed().keys() & {"date_format", "missing", "memory_limit"}:
        raise InputError(f"{spell_option(name)} is for a policy, and this is a calibrator.")
    if not (score := score or loaded._score):
        raise InputError("This calibrator was not fitted to a column. Name one with --score.")
    field, counts = (
        Field(score, "percent" if loaded.scale == "percent" else "number"),
        Counter[str](),
    )
    add = partial(_probabilities, loaded._map, field, counts)
    _write(fetched(files, checked), [field], checked, output, column or f"{score}_calibrated", add)
    if counts["missing"]:
        say(f"It is empty in {plural(counts['missing'], 'row')} without a score.")
    like_probabilities = counts["rows"] > counts["missing"] and not counts["outside"]
    if loaded.scale in ("percent", "logit") and like_probabilities:
        say(
            f"Check the scale: the calibrator read {score!r} as {loaded.scale} scores, but they "
            "all lie from 0 to 1, as probabilities do."
        )


def _write(
    data: Any,
    fields: Sequence["Field"],
    options: Options,
    output: str,
    name: str,
    add: Callable[["Batch"], "pl.Series"],
) -> None:
    from scorecheck.reduce.zones import check_zone_is_used
    from scorecheck.sources import read_frames
    from scorecheck.sources.files import write_frames

    given, selected = read_frames(data, fields, options, output)
    if not options.time:
        check_zone_is_used(selected.zones if selected else frozenset(), options)
    rows = 0

    def frames() -> Iterator["pl.DataFrame"]:
        nonlocal rows
        for batch, frame in given:
            if name in frame.columns:
                raise InputError(
                    f"There is already a column {name!r}. Choose another with --column."
                )
            rows += len(frame)
            yield frame.hstack([add(batch).alias(name)])

    write_frames(frames(), output, like=data, options=options)
    say(f"Wrote {plural(rows, 'row')} to {output}, with the new column {name!r}.")
    for sentence in selection_in(selected, options):
        say(sentence)


def _probabilities(
    calibrator: "Map", field: "Field", counts: Counter[str], batch: "Batch"
) -> "pl.Series":
    import numpy as np
    import polars as pl

    given = batch.columns[field]
    scores = given.values.astype(np.float64)
    if given.missing is not None:
        scores[given.missing] = np.nan
    if (bad := calibrator.reading.out_of_range(scores)).any():
        row = int(bad.argmax())
        raise InputError(
            f"{field.name!r} holds {scores[row]:g} at {batch.place(row, field)}, but the "
            f"calibrator takes scores from 0 to {calibrator.reading.top}. Nothing was written."
        )
    added = pl.Series(calibrator.predict(scores), nan_to_null=True)
    outside = int(np.count_nonzero((scores < 0) | (scores > 1)))
    counts.update(rows=len(scores), missing=added.null_count(), outside=outside)
    return added

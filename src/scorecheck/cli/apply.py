"""``scorecheck apply``."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from scorecheck.cli.flags import INPUT, OUTPUT, File, More, several, with_options
from scorecheck.cli.outputs import check_files, say
from scorecheck.cli.selection import selection_in
from scorecheck.core.wording import plural
from scorecheck.errors import InputError, spell_option
from scorecheck.options import make_options
from scorecheck.options.selection import SelectionOptions
from scorecheck.system.output import local_path

if TYPE_CHECKING:
    import polars as pl

    from scorecheck.questions.recalibration.maps import Map
    from scorecheck.reduce.batch import Batch, Field


@with_options(
    SelectionOptions,
    "sheet",
    "encoding",
    "separator",
    "no_header",
    "time_zone",
    "batch_rows",
    "threads",
)
def apply(
    calibrator: Annotated[str, Parameter(group=INPUT)],
    file: File,
    /,
    *more: More,
    output: Annotated[str, Parameter(group=OUTPUT, allow_leading_hyphen=True)],
    score: Annotated[str | None, Parameter(group=INPUT)] = None,
    column: Annotated[str | None, Parameter(group=OUTPUT)] = None,
    **options: Any,
) -> None:
    """Add a column of recalibrated probabilities to a file, keeping every row and column.

    ```
    scorecheck apply fix.json today.csv --output scored.csv
    ```

    Parameters
    ----------
    calibrator
        A file that scorecheck recalibrate saved.
    file
        The rows to score, in any format that a report reads. They need no labels.
    output
        The file to write: .csv, .tsv or .jsonl (each also with .gz), .parquet or .arrow.
    score
        Column of scores. Default: the one that the calibrator was fitted to.
    column
        Name of the new column. Default: the score's name with _calibrated.
    """
    from scorecheck.evaluation.calibrator import Calibrator
    from scorecheck.reduce.batch import Field
    from scorecheck.reduce.zones import check_zone_is_used
    from scorecheck.sources import fetched, files_of, read_frames
    from scorecheck.sources.files import write_frames

    files = several(file, more)
    inputs = [local_path(calibrator), *files_of(files, options.get("join"))]
    check_files(inputs, output=(output, "rows"))
    loaded, checked = Calibrator.load(calibrator), make_options(options)
    if not (score := score or loaded._score):
        raise InputError("This calibrator was not fitted to a column. Name one with --score.")
    field = Field(score, "percent" if loaded.scale == "percent" else "number")
    column, counts = column or f"{score}_calibrated", Counter[str]()
    try:
        data = fetched(files, checked)
        given, selected = read_frames(data, [field], checked, output)
        check_zone_is_used(selected.zones if selected else frozenset(), checked)
        frames = _with_column(given, loaded._map, field, column, counts)
        write_frames(frames, output, like=data, options=checked)
    except InputError as error:  # the reader advises a flag, but here the calibrator sets the scale
        flag = f"add {spell_option('scale', 'percent')}"
        way_out = "use a calibrator from scorecheck recalibrate --scale percent"
        raise InputError(str(error).replace(flag, way_out)) from error
    say(f"Wrote {plural(counts['rows'], 'row')} to {output}, with the new column {column!r}.")
    for sentence in selection_in(selected, checked):
        say(sentence)
    if counts["missing"]:
        say(f"It is empty in {plural(counts['missing'], 'row')} without a score.")
    like_probabilities = counts["rows"] > counts["missing"] and not counts["outside"]
    if loaded.scale in ("percent", "logit") and like_probabilities:
        say(
            f"Check the scale: the calibrator read {score!r} as {loaded.scale} scores, but they "
            "all lie from 0 to 1, as probabilities do."
        )


def _with_column(
    frames: Iterable[tuple["Batch", "pl.DataFrame"]],
    calibrator: "Map",
    field: "Field",
    name: str,
    counts: Counter[str],
) -> Iterator["pl.DataFrame"]:
    import numpy as np
    import polars as pl

    for batch, frame in frames:
        if name in frame.columns:
            raise InputError(f"There is already a column {name!r}. Choose another with --column.")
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
        added = pl.Series(name, calibrator.predict(scores), nan_to_null=True)
        outside = int(np.count_nonzero((scores < 0) | (scores > 1)))
        counts.update(rows=len(frame), missing=added.null_count(), outside=outside)
        yield frame.hstack([added])

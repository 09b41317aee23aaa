"""Files as a source: text, Parquet, Arrow, workbooks, and what statistical packages save."""

from collections.abc import Iterator, Sequence
from itertools import chain

import polars as pl

from scorecheck.options import Options
from scorecheck.reduce.batch import Batch, Field
from scorecheck.sources.files.formats import format_by_name, open_table
from scorecheck.sources.files.names import header_name
from scorecheck.sources.files.objects import holds_objects, object_columns, object_schema
from scorecheck.sources.files.paths import Data, find_files, input_paths
from scorecheck.sources.files.source import FileSource, _refusing_unreadable
from scorecheck.sources.files.writing import write_frames

__all__ = ["first_rows", "frames_of", "input_paths", "read_frames", "write_frames"]


def read_frames(
    data: Data, fields: Sequence[Field], options: Options, output: str = ""
) -> Iterator[tuple[Batch, pl.DataFrame]]:
    """Each typed batch beside the same rows with every column as stored (in a CSV, as text).

    From JSON Lines to an ``output`` of JSON Lines, the frames hold each object's own text, and are
    only for adding columns and passing to ``write_frames``.
    """
    return frames_of(FileSource(data, fields, options), output)


def first_rows(data: Data, options: Options) -> pl.DataFrame:
    """Every column of the first piece of the first file, as stored."""
    with _refusing_unreadable():
        table = open_table(find_files(data)[0], [], options)
        wholes = (load().whole for load in table.pieces(whole=True))
        frame = next((each for each in wholes if each is not None), pl.DataFrame())
    if holds_objects(frame):
        return object_columns(frame, object_schema([frame]))
    return frame.select(each for each in frame if header_name(each.name) and each.name[0] != "\0")


def frames_of(source: FileSource, output: str) -> Iterator[tuple[Batch, pl.DataFrame]]:
    frames = source.frames()
    given = chain([first := next(frames)], frames)
    if not holds_objects(first[1]) or format_by_name(output) == "JSON Lines":
        return given
    schema = object_schema(frame for _, frame in given)
    return ((batch, object_columns(frame, schema)) for batch, frame in source.frames())

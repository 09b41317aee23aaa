"""Which of two tables each option about files is for."""

from dataclasses import replace
from typing import Any

from scorecheck.options import Options
from scorecheck.sources.databases import database_kind
from scorecheck.sources.files.formats import FORMATS_OF_OPTION, format_of
from scorecheck.sources.files.paths import find_files
from scorecheck.sources.tables import is_path


def share_reading_options(options: Options, data: Any, joined: Any) -> tuple[Options, Options]:
    """An option goes to each table that it fits. If it fits neither, the input refuses it."""
    given = [name for name in FORMATS_OF_OPTION if getattr(options, name) not in (None, False)]
    if not given:
        return options, options
    kinds = [format_of(find_files(each)[0]) if is_path(each) else None for each in (data, joined)]
    ours: dict[str, Any] = {}
    theirs: dict[str, Any] = {}
    for name in given:
        fits_ours, fits_theirs = (kind in FORMATS_OF_OPTION[name] for kind in kinds)
        if not fits_theirs or (fits_ours and name != "encoding"):
            theirs[name] = getattr(Options, name)
        elif not fits_ours:
            ours[name] = getattr(Options, name)
    return replace(options, **ours), replace(options, **theirs)


def fitted_to(data: Any, options: Options) -> Options:
    """For a second sample, which may be stored otherwise: without the options that do not fit."""
    is_database = bool(database_kind(data))
    given = [name for name in FORMATS_OF_OPTION if getattr(options, name) not in (None, False)]
    kind = format_of(find_files(data)[0]) if given and is_path(data) and not is_database else None
    unfit = [name for name in given if kind not in FORMATS_OF_OPTION[name]]
    if not is_database:
        unfit.append("query")
    return replace(options, **{name: getattr(Options, name) for name in unfit})

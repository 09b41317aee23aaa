"""Help for a first run: the few flags that it needs, and a guess at a file's columns."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from scorecheck.core.address import shown_command
from scorecheck.core.wording import with_commas
from scorecheck.options.checks import as_tuple
from scorecheck.options.reading import ReadingOptions

if TYPE_CHECKING:
    import polars as pl

SHORT_HELP = """\
Usage: scorecheck report FILE --label COLUMN --score COLUMN [OPTIONS]

Judge the ranking, probabilities and thresholds of the scores in a file.

  scorecheck report alerts.csv --label fraud --score model --html report.html
  scorecheck report alerts.csv     lists the likely columns

What is to be judged?
  FILE                CSV, Parquet, Excel or JSON, among others
  --label COLUMN      The outcomes
  --score COLUMN      The scores. Repeat it to compare; the first is the baseline
  --positive LABEL    The label of an event, unless that is 1 or true

Where should the threshold be?
  --cost-fp X         What a false alarm costs,
  --cost-fn X         and what a miss costs
  --top N --per day   Or how many alerts can be worked
  --threshold X       Or the threshold that is in use

What do the rows stand for?
  --cluster COLUMN    Ties related rows together, such as a customer's
  --weight COLUMN     Sampling weights
  --by COLUMN         Judges each group too
  --time COLUMN       Dates; with --every month, judges each period

Where should the results go?
  --html FILE         One offline page
  --json FILE         Every result
  --full              Every table, on a terminal too

scorecheck report --help lists the flags of the main jobs, and --help-all every flag."""

_ROWS_SEEN, _MOST_LISTED = 100_000, 6
_LABEL_WORDS = re.compile(r"^y$|label|target|outcome|true|truth|actual|event|class|fraud|default")
_SCORE_WORDS = re.compile(r"^p$|^p_|^pd$|score|prob|pred|risk|logit|model")


def likely_columns(settings: Mapping[str, Any], typed: Sequence[str]) -> list[str]:
    """Lines that list a file's likely labels and scores, and a command that names them."""
    if settings["file"] == "-" or "query" in settings:  # a guess is not worth using either up
        return []
    frame = _first_rows(settings)
    given_label, given_scores = settings.get("label"), as_tuple(settings.get("score"))
    columns = [each for each in frame if each.name not in (given_label, *given_scores)]
    labels, scores = _likely(columns, _as_label), _likely(columns, _as_score)
    lines, flags = [], []
    if given_label is None:
        lines.append(_listing("Likely labels", labels))
        flags += ["--label", labels[0] if labels else "LABEL"]
        if labels and "positive" not in settings and (rarer := _rarer_word(frame[labels[0]])):
            flags += ["--positive", rarer]
    if not given_scores:
        lines.append(_listing("Likely scores", scores))
        flags += ["--score", scores[0] if scores else "SCORE"]
    if "LABEL" in flags or "SCORE" in flags:
        lines.append(_listing("All columns", frame.columns, 30))
    pairs = zip(flags[::2], flags[1::2], strict=True)
    words = [w for k, v in pairs for w in ([f"{k}={v}"] if v.startswith("-") else [k, v])]
    return [*lines, "To start:", f"  {shown_command(shlex.join(['scorecheck', *typed, *words]))}"]


def _first_rows(settings: Mapping[str, Any]) -> "pl.DataFrame":
    from scorecheck.options import make_options
    from scorecheck.sources.files import first_rows

    reading = {each.name: settings.get(each.name) for each in fields(ReadingOptions)}
    return first_rows(settings["file"], make_options(reading)).head(_ROWS_SEEN)


def _likely(columns: Sequence["pl.Series"], fit: Callable[["pl.Series"], float]) -> list[str]:
    fits = {each.name: fit(_as_text(each)) for each in columns if not each.dtype.is_nested()}
    return sorted((name for name in fits if fits[name]), key=lambda name: -fits[name])


def _as_text(column: "pl.Series") -> "pl.Series":
    text = column.cast(str, strict=False).str.strip_chars().str.to_lowercase().drop_nulls()
    return text.filter(~text.is_in(["", "na", "nan"]))


def _as_label(text: "pl.Series") -> float:
    """Two values at most; better if so named, zeros and ones, full, and with one value rare."""
    if not 0 < text.n_unique() <= 2:
        return 0
    named = bool(_LABEL_WORDS.search(text.name.lower())) and "pred" not in text.name.lower()
    commonest = text.unique_counts().sort()[-1] / len(text)
    if commonest == 1:
        return float(named)
    return float(1 + 4 * named + 2 * _is_plain(text) + commonest + len(text) / _ROWS_SEEN)


def _as_score(text: "pl.Series") -> float:
    """Numbers of several values; better if so named, from 0 to 1, and not whole."""
    numbers = text.str.replace(",", ".").str.strip_suffix("%").cast(float, strict=False)
    if numbers.null_count() or numbers.n_unique() <= 2:
        return 0
    named, whole = bool(_SCORE_WORDS.search(text.name.lower())), (numbers % 1 == 0).all()
    if whole and not named and numbers.n_unique() == len(numbers):
        return 0  # an id
    return 1 + 3 * named + 4 * numbers.is_between(0, 1).all() + (not whole)


def _is_plain(text: "pl.Series") -> bool:
    return text.is_in(["0", "1", "-1", "0.0", "1.0", "true", "false"]).all()


def _rarer_word(label: "pl.Series") -> str | None:
    """The likely event, where the labels do not say which it is."""
    if _is_plain(_as_text(label)):
        return None
    counts = label.cast(str).str.strip_chars().drop_nulls().rename("").value_counts(sort=True)
    return str([each for each in counts[""] if each not in ("", "NA")][-1])


def _listing(title: str, names: Sequence[str], most: int = _MOST_LISTED) -> str:
    return f"{title}: {with_commas(names, most) or 'none'}"

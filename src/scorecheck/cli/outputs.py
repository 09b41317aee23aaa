"""Where a report goes."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from scorecheck.core.wording import plural
from scorecheck.errors import InputError
from scorecheck.options.checks import check_choice
from scorecheck.system.output import (
    check_apart,
    check_destination,
    check_ending,
    is_workbook,
    local_path,
    whole_file,
)

if TYPE_CHECKING:
    import polars as pl

    from scorecheck import ClassEvaluations, Evaluation, Policy

_ONLY_PRINTED = "only --json and --markdown go to standard output"
_NUMBER = r"^[+-]?[0-9]*[.,]?[0-9]+([eE][+-]?[0-9]+)?$"


def write_json(document: Any, path: str, inputs: Sequence[Path] = ()) -> None:
    """Strict JSON, to a file or for "-" to standard output."""
    pieces = chain(json.JSONEncoder(indent=1, allow_nan=False).iterencode(document), "\n")
    # In blocks, since all the pieces of a report on many parts take more memory than it does.
    blocks = iter(lambda: "".join(islice(pieces, 1 << 16)), "")
    if path == "-":
        for each in blocks:
            sys.stdout.write(each)
        return
    with whole_file(path, inputs) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(blocks)


def check_files(
    inputs: Sequence[Path], **outputs: tuple[str | None, str]
) -> list[tuple[str, Path]]:
    """Refuse before the work what could not be written, or would replace an input or another
    output. Each flag has its path, if it was given, and its format; "rows" go by the name."""
    paths = []
    for key, (path, _) in outputs.items():
        name = key.replace("_", "-")
        if path == "-" and name not in ("json", "markdown"):
            raise InputError(f"--{name} needs a path; {_ONLY_PRINTED}.")
        if path is not None and path != "-":
            paths.append((f"--{name}", check_destination(path, inputs)))
    check_apart(paths)
    for path, kind in outputs.values():
        if path and kind == "rows":
            from scorecheck.sources.files.writing import format_to_write

            format_to_write(path)
        elif path:
            check_ending(path, kind)
    return paths


def safe_for(path: str, rows: "pl.DataFrame") -> "pl.DataFrame":
    """A CSV's cells are read as text, but a negative number is no formula and stays a number."""
    import polars as pl

    from scorecheck.report.tables import spreadsheet_safe
    from scorecheck.sources.files.formats import format_by_name

    if format_by_name(path) not in ("CSV", None):
        return rows
    columns = [
        safe.zip_with(~given.alias("").str.contains(_NUMBER).fill_null(False), given)
        if given.dtype == pl.String
        else safe
        for given, safe in zip(rows, spreadsheet_safe(rows), strict=True)
    ]
    return pl.DataFrame(columns)


def say(words: str) -> None:
    """A line beside the results, kept out of standard output."""
    from scorecheck.report.text import printable

    sys.stdout.flush()
    print(printable(words), file=sys.stderr)


def _policy_to_save(evaluation: "Evaluation | ClassEvaluations") -> "Policy":
    from scorecheck import Evaluation

    if not isinstance(evaluation, Evaluation):
        raise InputError("--save-policy saves the policy for one event. Judge that class alone.")
    if (policy := evaluation.policy()) is None:
        why = evaluation._summary.policy_reason
        raise InputError(
            f"There is no policy to save: {why}."
            if why
            else "--save-policy needs costs, a limit, one --threshold, --top or --current."
        )
    if policy.kind == "by_group":
        raise InputError(
            "--save-policy saves no thresholds by group, since the law may protect that column. "
            "In Python, policy.save() does."
        )
    return policy


@dataclass(frozen=True)
class Outputs:
    json: str | None = None
    html: str | None = None
    figures: str | None = None
    figure_format: Literal["png", "svg", "pdf"] | None = None
    tables: str | None = None
    brief: bool | None = None
    full: bool | None = None
    errors: str | None = None
    save_policy: str | None = None
    docx: str | None = None
    markdown: str | None = None

    @property
    def printed(self) -> list[str]:
        """The flags that take standard output for themselves."""
        return [f"--{name}" for name in ("json", "markdown") if getattr(self, name) == "-"]

    @property
    def _workbook(self) -> str | None:
        return self.tables if self.tables and is_workbook(self.tables) else None

    def check(self, inputs: Sequence[Path], tables: Sequence[str] = ()) -> None:
        """Refuse before the work. The names of the ``tables`` are known only after it."""
        check_choice("figure_format", self.figure_format, ("png", "svg", "pdf"))
        if any(each not in (None, True, False) for each in (self.brief, self.full)):
            raise InputError("brief and full must be true or false.")
        if self.brief and self.full:
            raise InputError("Choose one of --brief and --full.")
        if len(self.printed) > 1:
            raise InputError("Only one of --json and --markdown can go to standard output.")
        if (self.brief or self.full) and self.printed:
            raise InputError(
                f"{self.printed[0]} - prints nothing else, so leave out --brief and --full."
            )
        if self.figure_format and not self.figures:
            raise InputError("--figure-format needs --figures.")
        paths = check_files(
            inputs,
            json=(self.json, "JSON"),
            html=(self.html, "HTML"),
            errors=(self.errors, "rows"),
            save_policy=(self.save_policy, "JSON"),
            docx=(self.docx, "a Word file"),
            markdown=(self.markdown, "Markdown"),
            tables=(self._workbook, "a workbook"),
        )
        for flag, given in (("--figures", self.figures), ("--tables", self.tables)):
            if given in ("-", ""):
                raise InputError(f"{flag} needs a path; {_ONLY_PRINTED}.")
            if given is None or (flag == "--tables" and self._workbook):
                continue
            folder = local_path(given, is_new=True)
            if blocking := [e for e in (folder, *folder.parents) if e.exists() and not e.is_dir()]:
                raise InputError(f"{str(blocking[0])!r} is a file; name a folder to write in.")
            check_ending(folder, "a folder")
            inside = []
            if flag == "--tables" and tables and folder.exists():
                from scorecheck.report.tables import table_paths

                inside = [check_destination(each, inputs) for each in table_paths(tables, folder)]
            check_apart([*paths, *((flag, each) for each in (folder, *folder.parents, *inside))])

    def prepare(self, evaluation: "Evaluation | ClassEvaluations") -> None:
        """Before the summary is made, so that all that is written shares its readings."""
        if self.json or self.tables:
            evaluation._backlog.want_all()

    def write(
        self,
        evaluation: "Evaluation | ClassEvaluations",
        command: str | None,
        note: str | None = None,
        inputs: Sequence[Path] = (),
    ) -> None:
        """``inputs`` are those that the evaluation does not know of."""
        from scorecheck.report.tables import summary_tables
        from scorecheck.report.terminal import print_report, print_screen

        self.prepare(evaluation)
        in_folder = self.tables and not self._workbook
        could_clash = in_folder and local_path(str(self.tables), is_new=True).exists()
        tables = list(summary_tables(evaluation._summary)) if could_clash else []
        self.check([*inputs, *evaluation._inputs], tables)  # only now is it known what a query read
        written = []
        if self.save_policy:
            _policy_to_save(evaluation).save(self.save_policy)
            written.append(f"Policy: {self.save_policy}")
        if self.errors:
            from scorecheck.sources.files import write_frames

            worst, unlisted = evaluation._errors()
            write_frames([safe_for(self.errors, worst)], self.errors)
            if unlisted:
                say(unlisted)
            written.append(f"The {plural(len(worst), 'worst error')}: {self.errors}")
        if self.html:
            evaluation.to_html(self.html, command=command, note=note)
            written.append(f"Page: {self.html}")
        if self.docx:
            evaluation.to_docx(self.docx, command=command, note=note)
            written.append(f"Word file: {self.docx}")
        if self.figures:
            paths = evaluation.save_figures(self.figures, self.figure_format or "png")
            written.append(f"{len(paths)} figures: {self.figures}")
        if self.tables:
            paths = evaluation.save_tables(self.tables)
            what = f"{len(paths)} tables" if in_folder else "Workbook"
            written.append(f"{what}: {self.tables}")
        if self.markdown == "-":  # with entities for the letters that the stream cannot hold
            text, encoding = evaluation.to_markdown(note=note), sys.stdout.encoding or "utf-8"
            sys.stdout.write(text.encode(encoding, "xmlcharrefreplace").decode(encoding))
        elif self.markdown:
            evaluation.to_markdown(self.markdown, note=note)
            written.append(f"Markdown: {self.markdown}")
        if self.json:
            write_json(evaluation.to_dict(), self.json)
            written.append(f"JSON: {self.json}")
        if not self.printed:
            brief = self.brief or (not self.full and sys.stdout.isatty())
            more = ["--full prints every table", "--html FILE writes a page"][: 2 - bool(self.html)]
            written += [f"More: {', and '.join(more)}."] if brief else []
            show = print_screen if brief else print_report
            show(evaluation._summary, note=note, closing=written)

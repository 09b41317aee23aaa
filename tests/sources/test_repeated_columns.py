"""A join, or frames put side by side, leaves a column twice."""

import json

import pandas as pd
import pyarrow as pa
import pytest

from scorecheck import InputError, evaluate

NAMES = ["s", "y", "s"]


def json_lines(frame, path):
    rows = (zip(NAMES, row, strict=True) for row in frame.to_numpy().tolist())
    pairs = (",".join(f'"{name}":{json.dumps(value)}' for name, value in row) for row in rows)
    path.write_text("".join(f"{{{each}}}\n" for each in pairs))


def arrow(frame):
    return pa.table([frame.iloc[:, at] for at in range(3)], names=NAMES)


FORMS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False) or path,
    "xlsx": lambda frame, path: frame.to_excel(path, index=False) or path,
    "jsonl": lambda frame, path: json_lines(frame, path) or path,
    "pandas": lambda frame, _: frame,
    "arrow table": lambda frame, _: arrow(frame),
}


@pytest.mark.parametrize("where", [None, "s > 0"])
@pytest.mark.parametrize("form", FORMS)
def test_equal_copies_are_one_column_and_others_are_refused(form, where, tmp_path):
    frame = pd.DataFrame([[0.9, 1, 0.9], [0.7, 0, 0.7], [0.6, 1, 0.6], [0.2, 0, 0.2]], None, NAMES)
    path = tmp_path / f"a.{form}"
    assert evaluate("y", "s", data=FORMS[form](frame, path), where=where).auc().value == 0.75
    frame.iloc[3, 2] = 0.3
    with pytest.raises(InputError, match="'s' more than once"):
        evaluate("y", "s", data=FORMS[form](frame, path), where=where).auc()

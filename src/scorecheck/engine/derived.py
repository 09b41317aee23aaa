"""A small table that a question has made, as rows for other questions."""

from collections.abc import Mapping

from scorecheck.core.arrays import Array
from scorecheck.engine.dataset import Dataset
from scorecheck.engine.view import View
from scorecheck.reduce.layout import Layout
from scorecheck.sources import open_source


def view_of_table(table: Mapping[str, Array], layout: Layout) -> View:
    source = open_source(table, layout.fields, layout.options)
    return View(Dataset(source, layout), layout.options)

"""The forms in which Python code may hand rows to a model."""

import math
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
import polars as pl

from onrecord.data.reading.table import Table, from_frame, from_rows
from onrecord.errors import InputError, listed
from onrecord.shipping.predictor import Inputs
from onrecord.wording import counted

NAME = "X"


def table_of(rows: Any, inputs: Inputs) -> Table:
    """From a frame, or from texts, tuples of texts or dictionaries in any ordered collection."""
    if isinstance(rows, pl.LazyFrame) or hasattr(rows, "columns"):
        return from_frame(rows, NAME, inputs.columns)
    records = (record_of(row, inputs) for row in values_of(rows))
    return from_rows(records, NAME, inputs.columns)


def values_of(given: Any) -> list[Any]:
    """The items of a list, an array or a series, as plain values. A missing one is None."""
    if isinstance(given, np.ndarray):
        given = given.tolist()
    elif isinstance(given, pl.Series):
        given = given.to_list()
    elif hasattr(given, "notna"):
        given = given.astype(object).where(given.notna(), None)
    if isinstance(given, str | bytes):
        raise InputError(f"{NAME} is one string. Give a list of them, as in predict([text]).")
    is_ordered = isinstance(given, Iterable) and not isinstance(given, Mapping | Set)
    if not is_ordered or hasattr(given, "toarray"):
        raise InputError(
            f"{NAME} is a {type(given).__name__}. Give the texts in a list, an array, a series "
            "or a frame."
        )
    return list(given)


def record_of(row: Any, inputs: Inputs) -> Mapping[Any, Any]:
    if isinstance(row, Mapping):
        return row
    cells = list(row) if isinstance(row, list | tuple | np.ndarray) else [row]
    if inputs.tokens == "ids" and len(inputs.text) == 1:
        cells = [cells]  # the row's items are its tokens
    if len(cells) != len(inputs.text):
        raise InputError(
            f"The model reads {listed(inputs.text)}, so each row of {NAME} needs "
            f"{counted(len(inputs.text), 'text')}, and one has {counted(len(cells), 'value')}."
        )
    return dict(zip(inputs.text, map(none_if_missing, cells), strict=True))


def none_if_missing(cell: Any) -> Any:
    """NaN, which is how pandas spells a missing text, is not the word "nan"."""
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def text_names(table: Table, inputs: Inputs) -> list[str]:
    """The columns that the model was trained on. A lone column needs no particular name."""
    if len(table.columns) == len(inputs.text) == 1:
        return table.columns
    if missing := [name for name in inputs.text if table.find(name) is None]:
        raise InputError(
            f"The model reads {listed(missing)}, and the columns of {NAME} are "
            f"{listed(table.columns) or 'none'}. Rename them, or give the texts alone."
        )
    return [table.column(name, "the text") for name in inputs.text]

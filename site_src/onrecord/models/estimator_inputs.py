"""The forms in which a user's estimator may take its rows and labels."""

from dataclasses import dataclass
from importlib.util import find_spec
from textwrap import shorten
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.utils import get_tags
lazy import pandas  # type: ignore[import-untyped]
lazy from sklearn.compose import ColumnTransformer

from onrecord.data.dataset import Dataset
from onrecord.data.labels import INTEGER
from onrecord.errors import InputError
from onrecord.models import estimator_parts as parts
from onrecord.stats.labelling import label_keys
from onrecord.text.sequences import RawColumns
from onrecord.text.terms import Terms

MAY_READ_TEXT = ("Vectorizer", "FunctionTransformer")
DENSE_TERMS = 2_000
MISSING = ["NA", "N/A", "NaN", "nan", "null"]


@dataclass(frozen=True)
class Matrix:
    is_dense: bool
    title = "TF-IDF features"

    def __call__(self, inputs: sparse.csr_array) -> Any:
        return inputs.toarray() if self.is_dense else inputs


@dataclass(frozen=True)
class TextList:
    columns: tuple[str, ...]
    title = "a list of texts"

    def __call__(self, inputs: pl.DataFrame) -> list[str]:
        texts = [inputs[name] for name in self.columns]
        return pl.select(pl.concat_str(texts, separator="\n")).to_series().to_list()


@dataclass(frozen=True)
class PolarsFrame:
    types: dict[str, pl.DataType]  # of the columns that are not strings
    title = "a Polars frame"

    def __call__(self, inputs: pl.DataFrame) -> Any:
        typed = (parsed(c, self.types[c.name]) for c in inputs if c.name in self.types)
        return inputs.with_columns(typed)


class PandasFrame(PolarsFrame):
    title = "a pandas frame"

    def __call__(self, inputs: pl.DataFrame) -> Any:
        return pandas.DataFrame({c.name: c.to_numpy() for c in super().__call__(inputs)})


Form = Matrix | TextList | PolarsFrame


def inputs_for(
    estimator: Any, reads: str | None, dataset: Dataset
) -> tuple[Terms | RawColumns, tuple[Form, ...]]:
    """Its features, and the forms in which to offer them, the likeliest first."""
    selectors = [p for p in parts.components(estimator) if isinstance(p, ColumnTransformer)]
    if reads == "tfidf" or (reads is None and not selectors and wants_numbers(estimator)):
        has_tags = hasattr(estimator, "__sklearn_tags__")
        if has_tags and get_tags(estimator).input_tags.sparse:
            return Terms(orders=(1, 2)), (Matrix(is_dense=False),)
        return Terms(orders=(1, 2), limit=DENSE_TERMS), (Matrix(is_dense=True),)
    texts = TextList(tuple(dataset.texts.columns.columns))
    if reads == "text":
        return RawColumns(), (texts,)
    named = {
        column
        for selector in selectors
        for *_, columns in selector.transformers
        for column in np.ravel(columns).astype(str)
    }
    others = [c for c in dataset.texts.others if c.name in named or not restates_label(c, dataset)]
    block, types = RawColumns(tuple(c.name for c in others)), types_of(pl.DataFrame(others))
    forms: list[Form] = [] if reads == "columns" or selectors else [texts]
    forms.append(PolarsFrame(types))
    if find_spec("pandas"):
        forms.append(PandasFrame(types))
    return block, tuple(forms)


def wants_numbers(estimator: Any) -> bool:
    """A stock classifier with no step that could read text is given TF-IDF features."""
    return all(
        parts.is_stock(type(part)) and not type(part).__name__.endswith(MAY_READ_TEXT)
        for part in parts.components(estimator)
    )


def restates_label(column: pl.Series, dataset: Dataset) -> bool:
    """Whether it has one value for each class, as a label's number or name does.

    Of several labels, that goes for each set of them, and for the yes and no of any one.
    """
    truth, values = dataset.truth, column.n_unique()
    answers = [truth]
    if dataset.target.is_multilabel:
        answers = [label_keys(truth), *(truth.T if values == 2 else [])]
    return any(
        pl.DataFrame({"value": column, "label": one}).n_unique() == values == len(np.unique(one))
        for one in answers
    )


def types_of(columns: pl.DataFrame) -> dict[str, pl.DataType]:
    """Taken from all rows at once, so that a column has one type in every fold."""
    types = {column.name: parsed(column).dtype for column in columns}
    return {name: kind for name, kind in types.items() if kind != pl.String}


def parsed(column: pl.Series, kind: pl.DataType | None = None) -> pl.Series:
    """Strings as numbers, booleans or dates, as Polars reads a CSV file. A blank is missing."""
    cells = column.str.strip_chars().replace("", None).to_frame("cell").with_row_index()
    try:
        read = pl.read_csv(
            cells.write_csv().encode(),
            schema_overrides=None if kind is None else {"cell": kind},
            infer_schema_length=None,
            null_values=MISSING,
            try_parse_dates=True,
        )
    except pl.exceptions.ComputeError as error:
        if kind is None:
            return column  # it only looked like numbers or dates
        raise InputError(
            f"The model was trained with {kind} values in the column {column.name!r}: "
            f"{shorten(str(error).splitlines()[0], 200)}"
        ) from error
    return read["cell"].alias(column.name)


def natural_labels(labels: list[str]) -> list[Any]:
    """As the user's own code would hold them: integers, booleans or strings."""
    if all(INTEGER.fullmatch(label) and str(int(label)) == label for label in labels):
        return [int(label) for label in labels]
    if {label.lower() for label in labels} == {"true", "false"}:
        return [label.lower() == "true" for label in labels]
    return labels


def encoded_labels(labels: list[Any]) -> list[int]:
    """Numbered from 0 in sorted order, as by scikit-learn's LabelEncoder."""
    return list(np.unique(labels, return_inverse=True)[1].tolist())

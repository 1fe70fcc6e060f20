"""Declaring a user's estimator: what it reads, and whether it has been fitted elsewhere."""

from importlib.util import find_spec
from typing import Any, Literal

import numpy as np
import polars as pl
from sklearn.compose import ColumnTransformer
from sklearn.utils import get_tags

from onrecord.data.dataset import Dataset
from onrecord.errors import InputError
from onrecord.models import estimator_parts as parts
from onrecord.models.estimator_fitting import TRIAL_ROWS, UserEstimator, clone_of, guarded
from onrecord.models.estimator_inputs import (
    Form,
    Matrix,
    PandasFrame,
    PolarsFrame,
    TextList,
    types_of,
)
from onrecord.models.spec import ModelSpec
from onrecord.study.settings import Section
from onrecord.text.sequences import RawColumns
from onrecord.text.terms import Terms

MAY_READ_TEXT = ("Vectorizer", "FunctionTransformer")
DENSE_TERMS = 2_000


class EstimatorOptions(Section):
    input: Literal["text", "columns", "tfidf"] | None = None
    never_trained_on_this_data: bool = False


def estimator_spec(
    name: str, estimator: Any, options: EstimatorOptions, dataset: Dataset
) -> ModelSpec:
    if isinstance(estimator, type) or (callable(estimator) and not hasattr(estimator, "fit")):
        estimator = guarded(name, estimator)
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise InputError(f"The estimator {name} needs the methods fit and predict.")
    block, forms = inputs_for(estimator, options.input, dataset)

    # What is fitted on each fold is a clone, so only what a clone remembers can leak.
    fresh = guarded(name, clone_of, estimator)
    fitted = guarded(name, fitted_step, fresh)
    answers = isinstance(block, RawColumns) and answers_unfitted(fresh, block, forms, dataset)
    if (fitted or (answers and parts.holds_data(fresh))) and not options.never_trained_on_this_data:
        cause = f"holds a fitted {fitted}" if fitted else "tells texts apart before it is fitted"
        raise InputError(
            f"The estimator {name} {cause}, so it may have been trained on the test rows. Give "
            "an unfitted one or, if it never saw this data, declare "
            f"`never_trained_on_this_data = true` under [models.{name}]."
        )
    is_pretrained = bool(fitted) or answers
    steps = [step for _, step in getattr(estimator, "steps", [("", estimator)])]
    kinds = " then ".join(type(step).__name__ for step in steps)
    features = ", on TF-IDF word n-grams" if isinstance(block, Terms) else ""
    return ModelSpec(
        title=name,
        about=f"The study's own {kinds}{features}.",
        features=(block,),
        learn=UserEstimator(name, estimator, forms, is_pretrained),
        balances=(),
        decides_itself=True,
        fitted_here=not is_pretrained,
        cost=5,
    )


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
    """Whether it has one value for each class, as a label's number or name does."""
    pairs = pl.DataFrame({"value": column, "label": dataset.truth})
    return pairs.n_unique() == column.n_unique() == len(dataset.target.classes)


def fitted_step(estimator: Any) -> str | None:
    fitted = filter(parts.is_fitted, parts.estimators_within(estimator))
    return next((type(part).__name__ for part in fitted), None)


def answers_unfitted(
    estimator: Any, block: RawColumns, forms: tuple[Form, ...], dataset: Dataset
) -> bool:
    by_class = (np.flatnonzero(dataset.truth == k) for k in range(len(dataset.target.classes)))
    inputs = block.select(dataset.texts, np.concatenate([rows[:TRIAL_ROWS] for rows in by_class]))
    for form in forms:
        try:
            return len(np.unique(estimator.predict(form(inputs)))) > 1
        except Exception:  # an unfitted estimator may fail in any way
            continue
    return False

"""A user's scikit-learn estimator, evaluated as it is."""

from dataclasses import dataclass
from textwrap import shorten
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.utils import get_tags

from onrecord.arrays import Floats, Ints
from onrecord.corpus.labels import INTEGER
from onrecord.errors import InputError
from onrecord.features.encoder import Block
from onrecord.features.sequences import RawTexts
from onrecord.features.terms import Terms
from onrecord.models.declaration import Declaration, Lesson
from onrecord.models.linear import two_sided

Input = Literal["text", "columns", "tfidf"]

NUMERIC_LIBRARIES = {"sklearn", "imblearn", "xgboost", "lightgbm", "catboost"}
MAY_READ_TEXT = ("Vectorizer", "FunctionTransformer")
DENSE_TERMS = 2_000


def declare_estimator(name: str, estimator: Any, reads: Input | None) -> Declaration:
    if isinstance(estimator, type) or (callable(estimator) and not hasattr(estimator, "fit")):
        estimator = guarded(name, estimator)
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise InputError(f"The estimator {name} needs the methods fit and predict.")
    picks_columns = any(isinstance(part, ColumnTransformer) for part in components(estimator))
    reads = reads or (
        "columns" if picks_columns else "tfidf" if wants_numbers(estimator) else "text"
    )
    is_dense = reads == "tfidf" and not (
        hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.sparse
    )
    terms = Terms(orders=(1, 2), limit=DENSE_TERMS) if is_dense else Terms(orders=(1, 2))
    block: Block = terms if reads == "tfidf" else RawTexts(as_columns=reads == "columns")
    steps = [step for _, step in getattr(estimator, "steps", [("", estimator)])]
    kinds = " then ".join(type(step).__name__ for step in steps)
    return Declaration(
        title=name,
        about=f"The study's own {kinds}" + (", on TF-IDF word n-grams." if block is terms else "."),
        features=(block,),
        learn=Recipe(name, estimator, is_dense),
        balances=(),
        decides_itself=True,
        cost=5,
    )


def components(estimator: Any) -> list[Any]:
    inner = estimator.get_params().values() if hasattr(estimator, "get_params") else []
    return [estimator, *(part for part in inner if hasattr(part, "fit"))]


def wants_numbers(estimator: Any) -> bool:
    """A stock classifier with no step that could read text is given TF-IDF features."""
    return all(
        type(part).__module__.partition(".")[0] in NUMERIC_LIBRARIES
        and not type(part).__name__.endswith(MAY_READ_TEXT)
        for part in components(estimator)
    )


def guarded(name: str, method: Any, *arguments: Any) -> Any:
    try:
        return method(*arguments)
    except Exception as error:
        step = getattr(method, "__name__", "a call")
        raise InputError(
            f"The estimator {name} raised {type(error).__name__} in {step}: "
            f"{shorten(str(error), 400)}"
        ) from error


@dataclass(frozen=True)
class Recipe:
    name: str
    estimator: Any
    is_dense: bool

    def __call__(self, lesson: Lesson) -> "FittedEstimator":
        estimator = guarded(self.name, lambda: clone(self.estimator, safe=False))
        for part in components(estimator):
            if getattr(part, "random_state", 0) is None:
                part.random_state = lesson.seed
        labels = np.array(lesson.labels)
        if all(INTEGER.fullmatch(label) and str(int(label)) == label for label in lesson.labels):
            labels = labels.astype(int)
        fitted = FittedEstimator(self.name, estimator, labels.tolist(), self.is_dense)
        fitted.call("fit", lesson.inputs, labels[lesson.truth])
        return fitted


@dataclass(frozen=True)
class FittedEstimator:
    name: str
    estimator: Any
    known: list[Any]
    is_dense: bool

    def call(self, method: str, inputs: Any, *arguments: Any) -> Any:
        inputs = inputs.toarray() if self.is_dense and sparse.issparse(inputs) else inputs
        return guarded(self.name, getattr(self.estimator, method), inputs, *arguments)

    @property
    def parameters(self) -> int | None:
        sizes = [np.size(p.coef_) for p in components(self.estimator) if hasattr(p, "coef_")]
        return int(sum(sizes)) or None

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    def places(self, labels: Any) -> Ints:
        place_of = {label: place for place, label in enumerate(self.known)}
        try:
            return np.array([place_of[label] for label in np.asarray(labels).tolist()])
        except (KeyError, TypeError) as error:
            raise InputError(
                f"The estimator {self.name} predicted {error}, which is not one of the classes."
            ) from error

    def labels(self, inputs: Any) -> Ints:
        return self.places(self.call("predict", inputs))

    def scores(self, inputs: Any) -> Floats:
        if self.gives_probabilities:
            scores = np.log(np.clip(self.call("predict_proba", inputs), 1e-300, None, dtype=float))
        elif hasattr(self.estimator, "decision_function"):
            scores = two_sided(np.asarray(self.call("decision_function", inputs), dtype=float))
        else:
            return np.eye(len(self.known))[self.labels(inputs)]
        if scores.shape[1:] != (len(self.known),) or not np.isfinite(scores).all():
            raise InputError(f"The estimator {self.name} must give a finite score for each class.")
        theirs = getattr(self.estimator, "classes_", sorted(self.known))
        return np.asarray(scores[:, np.argsort(self.places(theirs))])

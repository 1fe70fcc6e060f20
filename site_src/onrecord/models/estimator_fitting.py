"""Fitting and scoring a user's estimator, which is evaluated as it is."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import StackingClassifier

from onrecord.arrays import Floats, Ints
from onrecord.errors import InputError
from onrecord.models.estimator_inputs import Form, encoded_labels, natural_labels
from onrecord.models.estimator_parts import components, estimators_within, is_fitted, state_of
from onrecord.models.linear import two_sided
from onrecord.models.spec import TrainingSet

TRIAL_ROWS = 10


def guarded(name: str, method: Any, *arguments: Any) -> Any:
    try:
        return method(*arguments)
    except Exception as error:
        step = getattr(method, "__name__", "a call")
        raise InputError(
            f"The estimator {name} raised {type(error).__name__} in {step}: "
            f"{shorten(str(error), 400)}"
        ) from error


def clone_of(estimator: Any) -> Any:
    return clone(estimator, safe=False)


@dataclass(frozen=True)
class UserEstimator:
    name: str
    estimator: Any
    forms: tuple[Form, ...]
    is_pretrained: bool

    def __call__(self, training: TrainingSet) -> FittedEstimator:
        """No estimator says which form of rows and labels it takes, so each is offered in turn."""
        failures: dict[str, InputError] = {}
        for form in self.forms:
            for labels in self.labellings(training.labels):
                try:
                    return self.fit(training, form, labels)
                except InputError as error:
                    failures.setdefault(form.title, error)
        lines = [f"{error} (given {title})" for title, error in failures.items()]
        raise InputError("\n".join(lines)) from failures[self.forms[0].title]

    def labellings(self, classes: list[str]) -> Iterator[list[Any]]:
        """The labels themselves, then their numbers, which XGBoost demands."""
        yield (labels := natural_labels(classes))
        # Numbers that the user chose, in weights or in an earlier fit, may mean other classes.
        weights = (getattr(part, "class_weight", None) for part in components(self.estimator))
        names_classes = self.is_pretrained or any(isinstance(w, dict) for w in weights)
        if encoded_labels(labels) != labels and not names_classes:
            yield encoded_labels(labels)

    def fit(self, training: TrainingSet, form: Form, labels: list[Any]) -> FittedEstimator:
        estimator = guarded(self.name, clone_of, self.estimator)
        for part in components(estimator):
            if getattr(part, "random_state", 0) is None and not is_fitted(part):
                part.random_state = training.seed
        guarded(self.name, estimator.fit, form(training.inputs), np.array(labels)[training.truth])
        fitted = FittedEstimator(self.name, estimator, form, labels)
        if self.is_pretrained:
            # Its `fit` may do nothing, and then only `predict` can object to the form.
            fitted.labels(training.inputs[:TRIAL_ROWS])
        return fitted


@dataclass(frozen=True)
class FittedEstimator:
    name: str
    estimator: Any
    form: Form
    known: list[Any]  # the classes, as it was given them

    def call(self, method: Any, inputs: Any) -> Any:
        return guarded(self.name, method, self.form(inputs))

    @property
    def parameters(self) -> int | None:
        sizes = [np.size(p.coef_) for p in components(self.estimator) if hasattr(p, "coef_")]
        return int(sum(sizes)) or None

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    @property
    def gives_scores(self) -> bool:
        return self.gives_probabilities or hasattr(self.estimator, "decision_function")

    def places(self, labels: Any) -> Ints:
        # One that was fitted elsewhere may know the class 1 as "1".
        place_of = {label: place for place, label in enumerate(self.known)}
        place_of |= {str(label): place for label, place in place_of.items()}
        try:
            return np.array([place_of[label] for label in np.asarray(labels).tolist()])
        except (KeyError, TypeError) as error:
            raise InputError(
                f"The estimator {self.name} predicted {error}, which is not one of the classes."
            ) from error

    def labels(self, inputs: Any) -> Ints:
        return self.places(self.call(self.estimator.predict, inputs))

    def scores(self, inputs: Any) -> Floats:
        if self.gives_probabilities:
            chances = self.call(self.estimator.predict_proba, inputs)
            scores = np.log(np.clip(chances, 1e-300, None, dtype=float))
        elif self.gives_scores:
            margins = self.call(scoring_by_class(self.estimator).decision_function, inputs)
            scores = two_sided(np.asarray(margins, dtype=float))
        else:
            return np.zeros((inputs.shape[0], len(self.known)))  # its `Rule` reports none
        if scores.shape[1:] != (len(self.known),) or not np.isfinite(scores).all():
            raise InputError(f"The estimator {self.name} must give a finite score for each class.")
        theirs = getattr(self.estimator, "classes_", sorted(self.known))
        return np.asarray(scores[:, np.argsort(self.places(theirs))])


def scoring_by_class(estimator: Any) -> Any:
    """A copy, if need be, whose decision function has a column for each class, not each pair."""
    if pairwise_parts(estimator):
        estimator = deepcopy(estimator)
        for part in pairwise_parts(estimator):
            part.decision_function_shape = "ovr"
    return estimator


def pairwise_parts(estimator: Any) -> list[Any]:
    parts = list(estimators_within(estimator))
    # A stack's last step was fitted on the columns of those below it, so theirs must stay.
    stacks = [state_of(p).get("estimators_") for p in parts if isinstance(p, StackingClassifier)]
    below = {id(part) for part in estimators_within(stacks)}
    on_top = (part for part in parts if id(part) not in below)
    return [part for part in on_top if state_of(part).get("decision_function_shape") == "ovo"]

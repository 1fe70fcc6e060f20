"""The labels and scores of a user's fitted estimator, which is evaluated as it is."""

from copy import deepcopy
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

import numpy as np
from sklearn.ensemble import StackingClassifier

from onrecord.arrays import Floats, Ints
from onrecord.errors import InputError
from onrecord.models.estimator_inputs import Form
from onrecord.models.estimator_parts import components, estimators_within, state_of
from onrecord.models.linear import two_sided


def guarded(name: str, method: Any, *arguments: Any) -> Any:
    try:
        return method(*arguments)
    except Exception as error:
        step = getattr(method, "__name__", "a call")
        raise InputError(
            f"The estimator {name} raised {type(error).__name__} in {step}: "
            f"{shorten(str(error), 400)}"
        ) from error


def log_of(chances: Any) -> Floats:
    return np.asarray(np.log(np.clip(chances, 1e-300, None, dtype=float)))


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
            scores = log_of(self.call(self.estimator.predict_proba, inputs))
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

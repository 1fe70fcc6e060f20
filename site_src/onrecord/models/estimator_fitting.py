"""Fitting a user's estimator, on whichever form of rows and labels it takes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from onrecord.arrays import Ints
from onrecord.errors import InputError
from onrecord.models.estimator_answers import FittedEstimator, guarded
from onrecord.models.estimator_inputs import Form, encoded_labels, natural_labels
from onrecord.models.estimator_labels import FittedLabels, FittedOnMatrix
from onrecord.models.estimator_parts import components, is_fitted
from onrecord.models.guessing import log_odds
from onrecord.models.spec import Classifier, TrainingSet
from onrecord.stats.labelling import is_multilabel, varies

TRIAL_ROWS = 10


def clone_of(estimator: Any) -> Any:
    return clone(estimator, safe=False)


@dataclass(frozen=True)
class UserEstimator:
    name: str
    estimator: Any
    forms: tuple[Form, ...]
    is_pretrained: bool

    def __call__(self, training: TrainingSet) -> Classifier:
        """No estimator says which form of rows and labels it takes, so each is offered in turn."""
        failures: dict[str, InputError] = {}
        for form in self.forms:
            for given, attempt in self.attempts(training, form):
                try:
                    return attempt()
                except InputError as error:
                    failures.setdefault(form.title + given, error)
        lines = [f"{error} (given {title})" for title, error in failures.items()]
        raise InputError("\n".join(lines)) from next(iter(failures.values()))

    def attempts(
        self, training: TrainingSet, form: Form
    ) -> Iterator[tuple[str, Callable[[], Classifier]]]:
        """Each way to give it the labels, after the words for it in an error."""
        if not is_multilabel(training.truth):
            for labels in self.labellings(training.labels):
                yield "", partial(self.fit, training, form, labels)
            return
        every = np.argsort(natural_labels(training.labels))  # as MultiLabelBinarizer orders them
        varying = every[[varies(training.truth[:, label]) for label in every]]
        matrix = ", and a matrix of labels"
        yield matrix, partial(self.fit_on_matrix, training, form, every)
        if self.is_pretrained:
            return  # its clones would give every label the same answer
        if 1 < len(varying) < len(every):
            yield matrix, partial(self.fit_on_matrix, training, form, varying)
        yield ", and one label at a time", partial(self.fit_each_label, training, form, varying)

    def fit_on_matrix(self, training: TrainingSet, form: Form, places: Ints) -> FittedLabels:
        estimator = self.fitted_clone(training, form, training.truth[:, places].astype(np.int64))
        known = [training.labels[place] for place in places]
        fitted = FittedOnMatrix(self.name, estimator, form, known)
        fitted.labels(training.inputs[:TRIAL_ROWS])  # some accept a matrix and learn nothing of it
        return FittedLabels([(fitted, places)], log_odds(training.truth))

    def fit_each_label(self, training: TrainingSet, form: Form, places: Ints) -> FittedLabels:
        fits = [
            (self.fit(replace(training, truth=training.truth[:, k]), form, [0, 1]), np.array([k]))
            for k in places
        ]
        return FittedLabels(fits, log_odds(training.truth))

    def labellings(self, classes: list[str]) -> Iterator[list[Any]]:
        """The labels themselves, then their numbers, which XGBoost demands."""
        yield (labels := natural_labels(classes))
        # Numbers that the user chose, in weights or in an earlier fit, may mean other classes.
        weights = (getattr(part, "class_weight", None) for part in components(self.estimator))
        names_classes = self.is_pretrained or any(isinstance(w, dict) for w in weights)
        if encoded_labels(labels) != labels and not names_classes:
            yield encoded_labels(labels)

    def fitted_clone(self, training: TrainingSet, form: Form, truth: Any) -> Any:
        estimator = guarded(self.name, clone_of, self.estimator)
        for part in components(estimator):
            if getattr(part, "random_state", 0) is None and not is_fitted(part):
                part.random_state = training.seed
        guarded(self.name, estimator.fit, form(training.inputs), truth)
        return estimator

    def fit(self, training: TrainingSet, form: Form, labels: list[Any]) -> FittedEstimator:
        estimator = self.fitted_clone(training, form, np.array(labels)[training.truth])
        fitted = FittedEstimator(self.name, estimator, form, labels)
        if self.is_pretrained:
            # Its `fit` may do nothing, and then only `predict` can object to the form.
            fitted.labels(training.inputs[:TRIAL_ROWS])
        return fitted

"""A user's estimator on several labels: given the whole matrix, or fitted for each label."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.errors import InputError
from onrecord.models.estimator_answers import FittedEstimator, log_of


@dataclass(frozen=True)
class FittedOnMatrix(FittedEstimator):
    """It answers with a column for each of `known`, as scikit-learn's multi-label models do."""

    def labels(self, inputs: Any) -> Ints:
        answers = self.call(self.estimator.predict, inputs)
        answers = answers.toarray() if hasattr(answers, "toarray") else answers
        is_rows = isinstance(answers, list) and all(
            isinstance(a, list | tuple | set) for a in answers
        )
        if is_rows and all(isinstance(label, str) for row in answers for label in row):
            names = [self.places(list(row)) for row in answers]
            return np.array([np.isin(range(len(self.known)), row) for row in names], dtype=np.int8)
        matrix = np.asarray(answers, dtype=object if is_rows else None)
        if matrix.shape != (inputs.shape[0], len(self.known)) or not np.isin(matrix, (0, 1)).all():
            raise InputError(f"The estimator {self.name} must predict a 0 or 1 for each label.")
        return matrix.astype(np.int8)

    def scores(self, inputs: Any) -> Floats:
        """Log-odds, or margins."""
        shape = (inputs.shape[0], len(self.known))
        if self.gives_probabilities:
            chances = self.chances(self.call(self.estimator.predict_proba, inputs), shape)
            scores = log_of(chances) - log_of(1 - chances)
        elif self.gives_scores:
            scores = np.asarray(self.call(self.estimator.decision_function, inputs), dtype=float)
        else:
            return np.zeros(shape)
        if scores.shape != shape or not np.isfinite(scores).all():
            raise InputError(f"The estimator {self.name} must give a finite score for each label.")
        return scores

    def chances(self, given: Any, shape: tuple[int, int]) -> Floats:
        """From one array, or from a list with each label's probabilities of no and yes."""
        given = given.toarray() if hasattr(given, "toarray") else given
        if not (isinstance(given, list) and len(given) == shape[1] and np.ndim(given[0]) == 2):
            return np.asarray(given, dtype=float)
        seen = getattr(self.estimator, "classes_", [(0, 1)] * len(given))
        # A label that no training row had has no column for yes.
        yeses = [np.asarray(p)[:, np.equal(own, 1)] for p, own in zip(given, seen, strict=True)]
        return np.column_stack([yes.sum(axis=1) for yes in yeses])


@dataclass(frozen=True)
class FittedLabels:
    """The fits that answer for some labels each. A label that none saw vary keeps its prior."""

    fits: list[tuple[FittedEstimator, Ints]]
    prior: Floats  # each label's log-odds in the training rows

    @property
    def parameters(self) -> int | None:
        return sum(fitted.parameters or 0 for fitted, _ in self.fits) or None

    @property
    def gives_probabilities(self) -> bool:
        return all(fitted.gives_probabilities for fitted, _ in self.fits)

    @property
    def gives_scores(self) -> bool:
        return all(fitted.gives_scores for fitted, _ in self.fits)

    def labels(self, inputs: Any) -> Ints:
        labels = np.tile(self.prior > 0, (inputs.shape[0], 1)).astype(np.int8)
        for fitted, places in self.fits:
            labels[:, places] = fitted.labels(inputs).reshape(len(labels), -1)
        return labels

    def scores(self, inputs: Any) -> Floats:
        scores = np.tile(self.prior, (inputs.shape[0], 1))
        for fitted, places in self.fits:
            own = fitted.scores(inputs)
            scores[:, places] = own if isinstance(fitted, FittedOnMatrix) else np.diff(own, axis=1)
        return scores


def is_fitted_by_label(classifier: object) -> bool:
    fits = users_fits(classifier) if isinstance(classifier, FittedLabels) else []
    return any(not isinstance(fitted, FittedOnMatrix) for fitted in fits)


def users_fits(classifier: object) -> list[FittedEstimator]:
    """Empty for a built-in model."""
    if isinstance(classifier, FittedLabels):
        return [fitted for fitted, _ in classifier.fits]
    return [classifier] if isinstance(classifier, FittedEstimator) else []

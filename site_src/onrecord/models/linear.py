"""Linear classifiers. All are rounded and pruned before use, so what is scored is what ships."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.svm import LinearSVC
lazy from sklearn.naive_bayes import MultinomialNB

from onrecord.arrays import Floats, Ints
from onrecord.models.spec import TrainingSet
from onrecord.text.store import document_frequency

MAX_WEIGHTS = 600_000  # with many classes, the smallest weights beyond this many become zero
STEPS = 9_999


@dataclass(frozen=True)
class Linear:
    """With two classes there is one column of weights, in favour of the second."""

    steps: Ints  # [features, columns]; each weight is a whole number of steps
    step: float
    bias: Floats

    @classmethod
    def of(cls, coefficients: Floats, bias: Floats | float) -> Linear:
        """`coefficients` is [columns, features], or just [features] for two classes."""
        step = float(np.abs(coefficients).max(initial=0)) / STEPS or 1.0
        steps = np.round(np.atleast_2d(coefficients).T / step).astype(np.int16, order="C")
        if steps.shape[1] > 1 and steps.size > MAX_WEIGHTS:
            sizes = np.abs(steps)
            steps[sizes <= np.partition(sizes, -MAX_WEIGHTS - 1, axis=None)[-MAX_WEIGHTS - 1]] = 0
        return cls(steps, step, np.atleast_1d(bias))

    @property
    def parameters(self) -> int:
        return int(np.count_nonzero(self.steps)) + len(self.bias)

    def scores(self, inputs: sparse.csr_array) -> Floats:
        return two_sided(inputs @ (self.steps * self.step) + self.bias)


def two_sided(scores: Floats) -> Floats:
    """A binary margin as a score for each class."""
    scores = scores.reshape(len(scores), -1)
    return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores


def solve(estimator: Any, training: TrainingSet) -> Linear:
    estimator.fit(training.inputs, training.truth, sample_weight=training.weights)
    return Linear.of(estimator.coef_, estimator.intercept_)


def logistic(training: TrainingSet, C: float, max_iter: int) -> Linear:
    return solve(LogisticRegression(C=C, max_iter=max_iter), training)


def hinge_by_descent(training: TrainingSet, alpha: float, max_iter: int) -> Linear:
    # The default schedule starts with huge steps, and takes ten times as long to settle lower.
    descent = SGDClassifier("hinge", penalty="l1", alpha=alpha, learning_rate="adaptive", eta0=0.01)
    return solve(descent.set_params(max_iter=max_iter, random_state=training.seed), training)


def support_vectors(training: TrainingSet, C: float, max_iter: int) -> LinearSVC:
    # The dual solver's scores have settled long before scikit-learn's default tolerance is met.
    return LinearSVC(C=C, dual=True, tol=0.1, max_iter=max_iter, random_state=training.seed)


def svm(training: TrainingSet, C: float, max_iter: int) -> Linear:
    return solve(support_vectors(training, C, max_iter), training)


def naive_bayes(training: TrainingSet, alpha: float) -> Linear:
    model = MultinomialNB(alpha=alpha).fit(training.inputs, training.truth)
    likelihood, prior = model.feature_log_prob_, model.class_log_prior_
    if len(prior) == 2:
        return Linear.of(np.diff(likelihood, axis=0), np.diff(prior))
    return Linear.of(likelihood - np.median(likelihood, axis=0), prior)


def nbsvm(training: TrainingSet, C: float, beta: float, power: float, max_iter: int) -> Linear:
    """Wang and Manning (2012): an SVM on features scaled by each class's log-count ratio.

    Their `power` is 1. TF-IDF favours rare terms already, so it often does better with less.
    """
    inputs, classes = training.inputs, len(training.labels)
    everywhere = document_frequency(inputs)
    coefficients, biases = [], []
    for label in range(classes) if classes > 2 else [1]:
        is_member = training.truth == label
        inside = document_frequency(inputs[np.flatnonzero(is_member)]) + 1.0
        outside = everywhere - inside + 2
        ratio = np.log(inside / inside.sum()) - np.log(outside / outside.sum())
        ratio = np.sign(ratio) * np.abs(ratio) ** power
        values = ratio[inputs.indices]
        values *= inputs.data
        scaled = sparse.csr_array((values, inputs.indices, inputs.indptr), inputs.shape)
        machine = support_vectors(training, C, max_iter).fit(scaled, is_member, training.weights)
        weights = machine.coef_[0]
        coefficients.append(ratio * (beta * weights + (1 - beta) * np.abs(weights).mean()))
        biases.append(beta * machine.intercept_[0])
    return Linear.of(np.array(coefficients), np.array(biases))


def mean(models: list[Linear]) -> Linear:
    weights = sum(model.steps * model.step for model in models) / len(models)
    return Linear.of(np.transpose(weights), np.mean([model.bias for model in models], axis=0))


LINEAR_LEARNERS = (logistic, hinge_by_descent, svm, naive_bayes, nbsvm)

"""Nearest neighbours, a kernel SVM and a small dense network."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from onrecord.arrays import Floats, Ints
from onrecord.models.linear import two_sided
from onrecord.models.spec import TrainingSet
from onrecord.models.stopping import best_epoch

BATCH_ROWS = 2_000
DENSE_COLUMNS = 512


def similarities(inputs: sparse.csr_array, kept: sparse.csr_array) -> Iterator[Floats]:
    """Dot products in batches. The commonest terms would fill a sparse product, so go dense."""
    by_use = np.argsort(-np.bincount(kept.indices, minlength=kept.shape[1]), kind="stable")
    common, rare = by_use[:DENSE_COLUMNS], by_use[DENSE_COLUMNS:]
    kept_common, kept_rare = kept[:, common].toarray().T, kept[:, rare].T.tocsr()
    for start in range(0, inputs.shape[0], BATCH_ROWS):
        batch = inputs[start : start + BATCH_ROWS]
        yield batch[:, common].toarray() @ kept_common + (batch[:, rare] @ kept_rare).toarray()


@dataclass(frozen=True)
class Neighbours:
    kept: sparse.csr_array
    truth: Ints
    k: int

    @property
    def parameters(self) -> int:
        return int(self.kept.nnz)

    def scores(self, inputs: sparse.csr_array) -> Floats:
        votes = []
        for cosine in similarities(inputs, self.kept):
            nearest = np.argpartition(-cosine.round(12), self.k - 1, axis=1)[:, : self.k]
            tally = np.zeros((len(cosine), self.truth.max() + 1))
            rows = np.arange(len(cosine))[:, None]
            np.add.at(tally, (rows, self.truth[nearest]), cosine[rows, nearest])
            votes.append(tally)
        return np.asarray(np.log(np.vstack(votes) + 0.05))


def nearest_neighbours(training: TrainingSet, k: int) -> Neighbours:
    return Neighbours(training.inputs, training.truth, min(k, len(training.truth)))


def radial_kernel(
    inputs: sparse.csr_array, kept: sparse.csr_array, gamma: float
) -> Iterator[Floats]:
    """TF-IDF rows have unit length, so their squared distance is 2 - 2 cos."""
    return (np.exp(2 * gamma * (cosine - 1)) for cosine in similarities(inputs, kept))


@dataclass(frozen=True)
class KernelMachine:
    kept: sparse.csr_array
    machine: Any
    gamma: float

    @property
    def parameters(self) -> int:
        return int(self.kept[self.machine.support_].nnz + self.machine.dual_coef_.size)

    def scores(self, inputs: sparse.csr_array) -> Floats:
        batches = radial_kernel(inputs, self.kept, self.gamma)
        return np.vstack([two_sided(self.machine.decision_function(batch)) for batch in batches])


def kernel_svm(training: TrainingSet, C: float, gamma: float) -> KernelMachine:
    kernel = np.vstack(list(radial_kernel(training.inputs, training.inputs, gamma)))
    machine = SVC(C=C, kernel="precomputed").fit(kernel, training.truth, training.weights)
    return KernelMachine(training.inputs, machine, gamma)


@dataclass(frozen=True)
class Dense:
    weights: list[Floats]
    biases: list[Floats]
    epochs: int

    @property
    def parameters(self) -> int:
        return sum(array.size for array in self.weights + self.biases)

    def scores(self, inputs: sparse.csr_array) -> Floats:
        hidden = np.maximum(inputs @ self.weights[0] + self.biases[0], 0)
        return two_sided(hidden @ self.weights[1] + self.biases[1])


def dense(training: TrainingSet, hidden: int, alpha: float, epochs: int) -> Dense:
    batch = min(len(training.truth), max(32, len(training.truth) // 100))
    draws = np.random.RandomState(training.seed)
    network = MLPClassifier((hidden,), alpha=alpha, batch_size=batch, random_state=draws)
    inputs, classes = training.inputs.astype(np.float32), np.arange(len(training.labels))

    def epoch(number: int) -> Dense:
        network.partial_fit(inputs, training.truth, sample_weight=training.weights, classes=classes)
        return Dense(deepcopy(network.coefs_), deepcopy(network.intercepts_), number)

    return best_epoch(epoch, training, epochs)

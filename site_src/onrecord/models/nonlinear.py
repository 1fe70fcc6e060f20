"""Nearest neighbours, a kernel SVM and a small dense network."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from scipy import sparse
from sklearn.svm import SVC
lazy from sklearn.neural_network import MLPClassifier

from onrecord.arrays import Floats, Ints, offsets_of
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
    """A machine for each pair of classes, in arrays laid out as in scikit-learn's SVC."""

    kept: sparse.csr_array  # the support vectors, class after class
    kept_per_class: Ints
    coefficients: Floats  # [the other classes, support vectors]
    intercepts: Floats  # for each pair
    gamma: float

    @property
    def parameters(self) -> int:
        return int(self.kept.nnz + self.coefficients.size)

    def scores(self, inputs: sparse.csr_array) -> Floats:
        return np.vstack(list(map(self.vote, radial_kernel(inputs, self.kept, self.gamma))))

    def vote(self, kernel: Floats) -> Floats:
        classes = len(self.kept_per_class)
        if classes == 2:
            return two_sided(kernel @ self.coefficients[0] + self.intercepts)
        by_class = [
            self.coefficients[:, start:end] @ kernel[:, start:end].T
            for start, end in pairwise(offsets_of(self.kept_per_class))
        ]
        wins, margins = np.zeros((2, classes, len(kernel)))
        pairs = combinations(range(classes), 2)
        for (first, second), intercept in zip(pairs, self.intercepts, strict=True):
            margin = by_class[first][second - 1] + by_class[second][first] + intercept
            wins[first] += margin >= 0
            wins[second] += margin < 0
            margins[first] += margin
            margins[second] -= margin
        # Squeezed to under a third of a win, the margins only break ties.
        return np.transpose(wins + margins / (3 * (np.abs(margins) + 1)))


def kernel_svm(training: TrainingSet, C: float, gamma: float) -> KernelMachine:
    kernel = np.vstack(list(radial_kernel(training.inputs, training.inputs, gamma)))
    machine = SVC(C=C, kernel="precomputed").fit(kernel, training.truth, training.weights)
    kept = training.inputs[machine.support_]
    return KernelMachine(kept, machine.n_support_, machine.dual_coef_, machine.intercept_, gamma)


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

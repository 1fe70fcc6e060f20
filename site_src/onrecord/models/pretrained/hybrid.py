"""A linear SVM on terms and an encoder's vectors, with the balance between the two as an option."""

import numpy as np
from scipy import sparse

from onrecord.models.linear import Linear, support_vectors
from onrecord.models.spec import TrainingSet


def hybrid_svm(training: TrainingSet, C: float, term_weight: float, max_iter: int) -> Linear:
    """The terms come first. Their scaling goes into the weights, so scoring needs none."""
    inputs = training.inputs
    scale = np.where(np.arange(inputs.shape[1]) < training.term_columns, term_weight, 1.0)
    values = scale[inputs.indices]
    values *= inputs.data
    scaled = sparse.csr_array((values, inputs.indices, inputs.indptr), inputs.shape)
    machine = support_vectors(training, C, max_iter).fit(scaled, training.truth, training.weights)
    return Linear.of(machine.coef_ * scale, machine.intercept_)

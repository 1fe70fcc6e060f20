"""Several labels, learnt one at a time by a linear model of yes or no."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from onrecord.models.guessing import log_odds
from onrecord.models.linear import Linear
from onrecord.models.spec import Classifier, TrainingSet
from onrecord.stats.labelling import varies


def one_vs_rest(learn: Callable[[TrainingSet], Classifier], training: TrainingSet) -> Linear:
    """A label that all the rows have, or none, gets no weights."""
    weights = np.zeros((len(training.labels), training.inputs.shape[1]), dtype=np.float32)
    biases = log_odds(training.truth)
    for label, truth in enumerate(training.truth.T):
        if varies(truth):
            found = learn(replace(training, truth=truth.astype(np.intp), labels=["no", "yes"]))
            assert isinstance(found, Linear)
            weights[label], biases[label] = found.steps[:, 0] * found.step, found.bias[0]
    return Linear.of(weights, biases)

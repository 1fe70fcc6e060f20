"""Early stopping on validation rows."""

import warnings
from collections import deque
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from onrecord.models.calibration import Calibration
from onrecord.models.spec import Classifier, TrainingSet
from onrecord.stats.labelling import is_multilabel

PATIENCE = 2
LEAST_GAIN = 0.005  # a share of the loss


def best_epoch[C: Classifier](
    train_epoch: Callable[[int], C], training: TrainingSet, epochs: int
) -> C:
    """Judged after calibration: raw loss rises with overconfidence while the ranking improves.

    With no rows to stop on, the last epoch stands.
    """
    networks = map(train_epoch, range(1, epochs + 1))
    if training.stop_on is None:
        return deque(networks, maxlen=1).pop()
    inputs, truth = training.stop_on
    best, lowest, waited = None, np.inf, 0
    for network in networks:
        scores = network.scores(inputs)
        chances = Calibration.fit(scores, truth).probabilities(scores)
        if is_multilabel(truth):
            chances = np.where(truth == 1, chances, 1 - chances)
        else:
            chances = chances[np.arange(len(truth)), truth]
        loss = -float(np.log(chances.clip(1e-12)).mean()) if len(truth) else 0.0
        waited = 0 if loss < lowest * (1 - LEAST_GAIN) else waited + 1
        if best is None or loss < lowest:
            best, lowest = network, loss
        if waited == PATIENCE:
            return best
    warnings.warn("Still improving at the last epoch.", ConvergenceWarning, stacklevel=1)
    assert best is not None
    return best

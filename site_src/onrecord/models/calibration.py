"""From scores to probabilities: one slope, and an offset for each class."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from onrecord.arrays import Floats, Ints
from onrecord.models.spec import ABSENT

LEAST_SLOPE = 1e-3  # a score that is worse than useless is flattened, never flipped


@dataclass(frozen=True)
class Calibration:
    slope: float
    offsets: Floats

    @classmethod
    def none(cls, classes: int) -> Calibration:
        """For scores that are log-probabilities already."""
        return cls(1.0, np.zeros(classes))

    @classmethod
    def fit(cls, scores: Floats, truth: Ints) -> Calibration:
        """Platt's method when there are two classes, with his softened targets."""
        classes = scores.shape[1]
        teachable = scores[np.arange(len(truth)), truth] > ABSENT
        scores, truth = scores[teachable], truth[teachable]
        if len(np.unique(truth)) < 2:
            return cls.none(classes)
        present = scores > ABSENT
        centred = np.where(present, scores - scores.mean(axis=1, where=present, keepdims=True), 0)
        spread = float(centred.std()) or 1.0
        centred /= spread
        doubt = 2 / classes / (np.bincount(truth)[truth] + 2)
        targets = present * (doubt / (present.sum(axis=1) - 1).clip(1))[:, None]
        targets[np.arange(len(truth)), truth] = 1 - doubt
        shrinkage = 0.01 if classes == 2 else 2.0  # many offsets would each rest on a few rows

        def loss(values: Floats) -> tuple[float, Floats]:
            offsets = values[1:]
            logs = log_softmax(np.where(present, values[0] * centred + offsets, ABSENT), axis=1)
            error = np.exp(logs) - targets
            slopes = [[np.sum(error * centred)], error.sum(axis=0) + 2 * shrinkage * offsets]
            total = shrinkage * offsets @ offsets - np.sum(targets * logs)
            return total / len(truth), np.concatenate(slopes) / len(truth)

        bounds = [(LEAST_SLOPE, None)] + [(None, None)] * classes
        found = minimize(loss, np.eye(classes + 1)[0], jac=True, bounds=bounds).x
        return cls(float(found[0]) / spread, found[1:])

    def probabilities(self, scores: Floats) -> Floats:
        logits = np.where(scores > ABSENT, self.slope * scores + self.offsets, -np.inf)
        return np.asarray(softmax(logits, axis=1))

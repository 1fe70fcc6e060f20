"""From scores to probabilities: one slope, and an offset for each class."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, log_softmax, logit, softmax

from onrecord.arrays import Floats, Ints
from onrecord.models.link import fit_link
from onrecord.models.spec import ABSENT
from onrecord.stats.labelling import is_multilabel, label_counts

LEAST_SLOPE = 1e-3  # a score that is worse than useless is flattened, never flipped


@dataclass(frozen=True)
class Calibration:
    slope: float
    offsets: Floats
    is_multilabel: bool = False  # each label's probability then owes nothing to the others'
    link: Floats | None = None  # of several labels, as `fit_link` gives it

    @classmethod
    def none(cls, classes: int, is_multilabel: bool = False) -> Calibration:
        """For scores that are log-probabilities already or, of several labels, log-odds."""
        return cls(1.0, np.zeros(classes), is_multilabel)

    @classmethod
    def fit(cls, scores: Floats, truth: Ints) -> Calibration:
        """Platt's method when there are two classes, with his softened targets."""
        if is_multilabel(truth):
            return cls.fit_labels(scores, truth)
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

    @classmethod
    def fit_labels(cls, scores: Floats, truth: Ints) -> Calibration:
        """Platt's method for each label. They share the slope, which a rare one could not show."""
        rows, counts = len(truth), label_counts(truth)
        targets = np.where(truth == 1, (counts + 1) / (counts + 2), 1 / (rows - counts + 2))
        means = scores.mean(axis=0)
        spread = float((scores - means).std()) or 1.0
        centred, prior = (scores - means) / spread, targets.mean(axis=0)
        # In these units the loss curves about equally in every direction, so few steps are needed.
        curvature = rows * prior * (1 - prior)
        units = 1 / np.sqrt(np.r_[curvature.sum(), curvature])

        def loss(scaled: Floats) -> tuple[float, Floats]:
            values = scaled * units
            logits = values[0] * centred + values[1:]
            error = expit(logits) - targets
            slopes = np.r_[np.vdot(error, centred), error.sum(axis=0)]
            return float(-log_expit(-logits).sum() - np.vdot(targets, logits)), slopes * units

        bounds = [(LEAST_SLOPE / units[0], None)] + [(None, None)] * len(counts)
        start = np.r_[1, logit(prior)] / units
        found = minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-6}).x * units
        slope = float(found[0]) / spread
        link = fit_link(found[0] * centred + found[1:], targets)
        return cls(slope, found[1:] - slope * means, True, link)

    def probabilities(self, scores: Floats) -> Floats:
        if self.is_multilabel:
            log_odds = self.slope * scores + self.offsets
            return expit(log_odds if self.link is None else np.interp(log_odds, *self.link))
        logits = np.where(scores > ABSENT, self.slope * scores + self.offsets, -np.inf)
        return np.asarray(softmax(logits, axis=1))

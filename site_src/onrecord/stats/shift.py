"""Whether a model does worse on one set of rows than on another, at the same mix of classes."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from onrecord.arrays import Floats, Ints, Mask
from onrecord.stats.values import Z95

LEAST_CLASS_ROWS = 3  # on each side, for a class to be compared
LEAST_GROUPS = 10


class Marked(NamedTuple):
    """Rows, and whether the model labelled each rightly."""

    truth: Ints
    groups: Ints
    is_right: Mask

    def among(self, rows: Mask) -> Marked:
        return Marked(self.truth[rows], self.groups[rows], self.is_right[rows])


class Fall(NamedTuple):
    metric: str
    before: float
    after: float
    error: float
    p: float  # one-sided

    @property
    def size(self) -> float:
        return self.before - self.after

    @property
    def high(self) -> float:
        return self.size + Z95 * self.error


def falls(before: Marked, after: Marked) -> list[Fall]:
    """In accuracy at the second set's class mix, and in balanced accuracy. None with too few rows.

    Both are means of the classes' recalls, which a change in the mix of classes leaves alone.
    """
    classes = max(before.truth.max(initial=0), after.truth.max(initial=0)) + 1
    sizes = [np.bincount(side.truth, minlength=classes) for side in (before, after)]
    is_shared = np.minimum(*sizes) >= LEAST_CLASS_ROWS
    before, after = (side.among(is_shared[side.truth]) for side in (before, after))
    if min(len(np.unique(side.groups)) for side in (before, after)) < LEAST_GROUPS:
        return []
    weights = {"accuracy": sizes[1] * is_shared, "balanced_accuracy": is_shared.astype(int)}
    return [fall(metric, own / own.sum(), before, after) for metric, own in weights.items()]


def fall(metric: str, class_weights: Floats, before: Marked, after: Marked) -> Fall:
    truth = np.concatenate([before.truth, after.truth])
    is_right = np.concatenate([before.is_right, after.is_right])
    # With no fall, a class has one recall on both sides. Half a row keeps it off 0 and 1.
    recalls = (np.bincount(truth, is_right) + 0.5) / (np.bincount(truth) + 1)
    scores, variances, freedoms = [], [], []
    for side in (before, after):
        rows = np.bincount(side.truth)[side.truth]
        weights, usual = class_weights[side.truth] / rows, recalls[side.truth]
        groups = np.unique(side.groups, return_inverse=True)[1]
        own_recall = np.bincount(side.truth, side.is_right)[side.truth] / rows
        residuals = weights * (side.is_right - own_recall)
        # Rows of a group go wrong together, and then count for fewer.
        clustered = np.sum(np.bincount(groups, residuals) ** 2)
        inflation = max(1, clustered / max(np.sum(residuals**2), 1e-30))
        scores.append(float(weights @ side.is_right))
        variances.append(inflation * np.sum(weights**2 * usual * (1 - usual)))
        freedoms.append(1 / np.sum(np.bincount(groups, weights) ** 2) - 1)
    error = float(np.sqrt(sum(variances)))
    p = float(stdtr(max(min(freedoms), 1), (scores[1] - scores[0]) / error))
    return Fall(metric, scores[0], scores[1], error, p)

"""The data behind the plots."""

import numpy as np
lazy from scipy import sparse

from onrecord.arrays import Floats, Ints, Mask
from onrecord.stats.labelling import is_multilabel
from onrecord.stats.values import NO_ANSWER

POINTS = 200
RELIABILITY_BINS = 10


def roc(is_positive: Mask, scores: Floats) -> tuple[Floats, Floats]:
    """False and true positive rates from (0, 0) to (1, 1); empty without both classes."""
    if is_positive.all() or not is_positive.any():
        return np.empty(0), np.empty(0)
    hits, alarms = _flagged(is_positive, scores)
    return _thin(np.r_[0, alarms / alarms[-1]], np.r_[0, hits / hits[-1]])


def precision_recall(is_positive: Mask, scores: Floats) -> tuple[Floats, Floats]:
    """Recall, rising from 0 to 1, and precision; empty without positives."""
    if not is_positive.any():
        return np.empty(0), np.empty(0)
    hits, alarms = _flagged(is_positive, scores)
    precision = hits / (hits + alarms)
    # Starting at precision 1 would credit a constant score with a slope that it has not earned.
    return _thin(np.r_[0, hits / hits[-1]], np.r_[precision[0], precision])


def reliability(happened: Mask, probability: Floats) -> tuple[Floats, Floats, Ints]:
    """Mean probability, observed share and rows, for each tenth of the scale that holds rows."""
    bins = np.clip((probability * RELIABILITY_BINS).astype(int), 0, RELIABILITY_BINS - 1)
    _, bins, rows = np.unique(bins, return_inverse=True, return_counts=True)
    return np.bincount(bins, probability) / rows, np.bincount(bins, happened) / rows, rows


def confusion(truth: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts, with a row for each true class and a column for each predicted one.

    Rows with no answer are in no column. Of several labels, one is taken for another in a row that
    misses the first and is wrongly given the second.
    """
    if is_multilabel(truth):
        has, given = truth == 1, predicted == 1
        return together(has & ~given, given & ~has) + np.diag(np.sum(has & given, axis=0))
    cells = truth.astype(np.intp) * classes + predicted.astype(np.intp)
    counts = np.bincount(cells[predicted != NO_ANSWER], minlength=classes**2)
    return counts.reshape(classes, classes)


def together(one: Mask, other: Mask) -> Ints:
    """For each column of one and each of the other, the rows that have both."""
    return np.asarray((sparse.csr_array(one, dtype=np.int64).T @ sparse.csr_array(other)).toarray())


def accuracy_by_share(is_right: Mask, confidence: Floats) -> tuple[Floats, Floats]:
    """The share of rows answered, the most confident first, and the accuracy on those."""
    right, wrong = _flagged(is_right, confidence)
    return (right + wrong) / len(is_right), right / (right + wrong)


def _flagged(is_positive: Mask, scores: Floats) -> tuple[Floats, Floats]:
    """Positives and negatives at or above each distinct score, from the highest down."""
    _, level = np.unique(-scores, return_inverse=True)
    hits, alarms = np.bincount(level, is_positive), np.bincount(level, ~is_positive)
    return np.cumsum(hits, dtype=float), np.cumsum(alarms, dtype=float)


def _thin(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Points evenly spaced along the curve, so that steep stretches keep their detail."""
    if len(x) <= POINTS:
        return x, y
    travelled = np.r_[0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y)))]
    after = np.searchsorted(travelled, np.linspace(0, travelled[-1], POINTS))
    # Tied scores make long straight segments, which need both of their ends.
    jumps = np.flatnonzero(np.diff(travelled) > travelled[-1] / POINTS)
    kept = np.unique(np.r_[after, jumps, len(x) - 1])
    return x[kept], y[kept]

"""Metrics of predicted labels."""

import numpy as np

from onrecord.stats.influence import Measured, Undefined, mean_over
from onrecord.stats.values import Floats, Ints


def accuracy(truth: Ints, predicted: Ints) -> Measured:
    return mean_over(np.ones(len(truth), dtype=bool), truth == predicted)


def precision(truth: Ints, predicted: Ints, label: int) -> Measured:
    return mean_over(predicted == label, truth == label, "the label is never predicted")


def recall(truth: Ints, predicted: Ints, label: int) -> Measured:
    return mean_over(truth == label, predicted == label, "no rows have this label")


def false_positive_rate(truth: Ints, predicted: Ints, positive: int) -> Measured:
    return mean_over(truth != positive, predicted == positive, "no negative rows")


def f1(truth: Ints, predicted: Ints, label: int) -> Measured:
    mentions = (truth == label).astype(float) + (predicted == label)
    total = mentions.sum()
    if total == 0:
        raise Undefined("the label neither occurs nor is predicted")
    hits = mentions == 2
    value = float(2 * np.count_nonzero(hits) / total)
    shares = mentions / total
    return Measured(value, (hits - value) * shares, shares)


def balanced_accuracy(truth: Ints, predicted: Ints) -> Measured:
    actual, _, hits = _margins(truth, predicted)
    recalls = hits / np.maximum(actual, 1)
    present = np.count_nonzero(actual)
    shares = 1 / (present * actual[truth])
    influence = ((truth == predicted) - recalls[truth]) * shares
    return Measured(float(recalls.sum() / present), influence, shares)


def macro_f1(truth: Ints, predicted: Ints) -> Measured:
    actual, called, hits = _margins(truth, predicted)
    present = np.count_nonzero(actual + called)
    mentions = np.maximum(actual + called, 1)
    scores = 2 * hits / mentions
    # A row counts once towards its true class and once towards its predicted one.
    share = 1 / (present * mentions)
    right = truth == predicted
    influence = (right - scores[truth]) * share[truth]
    influence += (right - scores[predicted]) * share[predicted]
    return Measured(float(scores.sum() / present), influence, share[truth] + share[predicted])


def mcc(truth: Ints, predicted: Ints) -> Measured:
    """The correlation between the one-hot truth and the one-hot prediction."""
    actual, called, hits = _margins(truth, predicted)
    n = len(truth)
    shares = macro_f1(truth, predicted).shares
    covariance = n * hits.sum() - actual @ called
    actual_spread, called_spread = n**2 - actual @ actual, n**2 - called @ called
    if called_spread == 0:
        return Measured(0.0, np.zeros(n), shares, (-1.0, 1.0))
    scale = np.sqrt(actual_spread * called_spread)
    value = float(np.clip(covariance / scale, -1, 1))
    by_covariance = hits.sum() + n * (truth == predicted) - called[truth] - actual[predicted]
    by_spread = (n - actual[truth]) / actual_spread + (n - called[predicted]) / called_spread
    return Measured(value, by_covariance / scale - value * by_spread, shares, (-1.0, 1.0))


def _margins(truth: Ints, predicted: Ints) -> tuple[Floats, Floats, Floats]:
    """Per class: the rows that have it, the rows called so, and the rows that are both."""
    classes = int(max(truth.max(), predicted.max())) + 1
    actual, called, hits = (
        np.bincount(labels, minlength=classes).astype(float)
        for labels in (truth, predicted, truth[truth == predicted])
    )
    if np.count_nonzero(actual) < 2:
        raise Undefined("all rows have the same label")
    return actual, called, hits

"""A threshold for each of several labels, chosen on validation rows."""

import numpy as np

from onrecord.arrays import Floats, Ints, Mask

TRUSTED_ROWS = 30  # with this many validation rows, a label's own evidence counts for half


def label_thresholds(metric: str, truth: Ints, probabilities: Floats) -> tuple[float, ...]:
    has_label = truth == 1
    if metric == "accuracy":  # to get every label right, give each its likelier answer
        return (0.5,) * truth.shape[1]
    if metric == "balanced_accuracy":
        return tuple(probabilities.mean(axis=0).tolist())
    if metric == "micro_f1":
        return (best_for_f1(has_label.ravel(), probabilities.ravel()),) * truth.shape[1]
    return tuple(map(best_for_f1, has_label.T, probabilities.T, strict=True))


def best_for_f1(has_label: Mask, probability: Floats) -> float:
    """The F1 of a few rows is noise, so a rare label goes by what its probabilities expect."""
    order = np.argsort(-probability, kind="stable")
    descending, trust = probability[order], has_label.sum() / (has_label.sum() + TRUSTED_ROWS)
    hits = np.cumsum(trust * has_label[order] + (1 - trust) * descending)
    scores = 2 * hits / (np.arange(1, len(hits) + 1) + hits[-1])
    below = np.append(descending[1:], 0)
    scores[below == descending] = -1  # no threshold parts equal probabilities
    last = scores.argmax()
    return float(max((descending[last] + below[last]) / 2, np.nextafter(below[last], 1)))

"""Recall at a low false positive rate, where the threshold is as uncertain as the recall."""

import math

import numpy as np
from scipy.special import betaincinv

from onrecord.stats.influence import Measured, Undefined, mean_over
from onrecord.stats.intervals import Grouping, effective_rows
from onrecord.stats.proportions import wilson_limits
from onrecord.stats.values import Bools, Estimate, Floats

RATE = 0.01


def recall(is_positive: Bools, scores: Floats) -> Measured:
    """The best recall that flags at most 1% of these negatives, its threshold taken as given."""
    return mean_over(is_positive, scores > _cut(is_positive, scores), "no positive rows")


def estimate(is_positive: Bools, scores: Floats, grouping: Grouping) -> Estimate:
    """The recall's own uncertainty and the threshold's, added in quadrature on each side."""
    found = recall(is_positive, scores)
    value = found.value
    low, high = wilson_limits(value, effective_rows(found, grouping))

    alarms = mean_over(~is_positive, scores >= _cut(is_positive, scores))
    negatives = effective_rows(alarms, grouping)
    rates = betaincinv(RATE * negatives + 1, (1 - RATE) * negatives, [0.025, 0.975])
    strict, lenient = _recall_at(rates, is_positive, scores)
    return Estimate(
        value,
        max(value - math.hypot(value - low, max(value - strict, 0)), 0.0),
        min(value + math.hypot(high - value, max(lenient - value, 0)), 1.0),
        int(np.count_nonzero(is_positive)),
        "Wilson interval widened for the threshold",
    )


def _cut(is_positive: Bools, scores: Floats) -> float:
    """The highest score among the negatives that must stay unflagged."""
    negatives = scores[~is_positive]
    if len(negatives) == 0:
        raise Undefined("no negative rows")
    return float(np.sort(negatives)[-1 - int(RATE * len(negatives))])


def _recall_at(rates: Floats, is_positive: Bools, scores: Floats) -> list[float]:
    """The ROC curve at these rates, drawn straight from one negative to the next."""
    positives, negatives = np.sort(-scores[is_positive]), np.sort(-scores[~is_positive])
    recalls = np.searchsorted(positives, negatives) / len(positives)
    steps = np.linspace(0, 1, len(negatives) + 1)
    return [float(found) for found in np.interp(rates, steps, np.r_[0, recalls])]

"""Recall at a low false positive rate, where the threshold is as uncertain as the recall."""

import math

import numpy as np
from scipy.special import bdtr

from onrecord.stats.groups import Grouping
from onrecord.stats.influence import Measured, Undefined, mean_over
from onrecord.stats.intervals import effective_rows
from onrecord.stats.proportions import wilson_limits
from onrecord.stats.values import Bools, Estimate, Floats

RATE = 0.01
# It takes about this many false alarms to see whether they bunch in groups.
FEWEST_ALARMS = 10


def recall(is_positive: Bools, scores: Floats) -> Measured:
    """The best recall that flags at most 1% of these negatives, its threshold taken as given."""
    return mean_over(is_positive, scores > _cut(is_positive, scores), "no positive rows")


def estimate(is_positive: Bools, scores: Floats, grouping: Grouping) -> Estimate:
    """The recall's own uncertainty and the threshold's, added in quadrature on each side."""
    found = recall(is_positive, scores)
    value = found.value
    low, high = wilson_limits(value, effective_rows(found, grouping))

    negatives = np.sort(scores[~is_positive])
    highest = min(max(int(RATE * len(negatives)), FEWEST_ALARMS), len(negatives))
    alarms = mean_over(~is_positive, scores >= negatives[-highest])
    rates = _plausible_rates(round(effective_rows(alarms, grouping)))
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


def _plausible_rates(negatives: int) -> Floats:
    """The central 95% of the shares of a sample's negatives that the true threshold flags."""
    flagged = np.arange(negatives + 1)
    fewer = np.r_[0, bdtr(flagged[:-1], negatives, RATE)]
    return np.interp([0.025, 0.975], fewer, flagged / negatives)


def _recall_at(rates: Floats, is_positive: Bools, scores: Floats) -> list[float]:
    """The ROC curve at these rates, drawn straight from one negative to the next."""
    positives, negatives = np.sort(-scores[is_positive]), np.sort(-scores[~is_positive])
    recalls = np.searchsorted(positives, negatives) / len(positives)
    steps = np.linspace(0, 1, len(negatives) + 1)
    return [float(found) for found in np.interp(rates, steps, np.r_[0, recalls])]

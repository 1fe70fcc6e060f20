"""A rising curve that corrects log-odds, fitted to all the labels at once.

An SVM's score grows about in step with a label's probability, so a logistic function that suits
the many unlikely labels is far too sure of the few likely ones.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from onrecord.arrays import Floats

KNOTS = np.array([-40.0, -6, -4, -3, -2, -1, 0, 1, 2, 4, 40])
LEAST_SLOPE = 0.05  # so that a higher score is always more probable
STIFFNESS = 1.0  # with few rows, the curve stays near the straight line
BINS_PER_UNIT = 20


def fit_link(log_odds: Floats, targets: Floats) -> Floats:
    """Two rows: the knots, and the corrected log-odds at each. Straight lines join them."""
    bins = np.rint((log_odds.ravel().clip(KNOTS[0], KNOTS[-1]) - KNOTS[0]) * BINS_PER_UNIT)
    cells, hits = np.bincount(bins.astype(int)), np.bincount(bins.astype(int), targets.ravel())
    inputs = stretches(KNOTS[0] + np.arange(len(cells)) / BINS_PER_UNIT)
    straight = np.r_[np.ones(len(KNOTS) - 1), 0]

    def loss(slopes: Floats) -> tuple[float, Floats]:
        corrected, bend = inputs @ slopes, slopes - straight
        total = STIFFNESS * bend @ bend - cells @ log_expit(-corrected) - hits @ corrected
        return total, inputs.T @ (cells * expit(corrected) - hits) + 2 * STIFFNESS * bend

    bounds = [(LEAST_SLOPE, None)] * (len(KNOTS) - 1) + [(None, None)]
    slopes = minimize(loss, straight, jac=True, bounds=bounds).x
    return np.array([KNOTS, stretches(KNOTS) @ slopes])


def stretches(log_odds: Floats) -> Floats:
    """How much of the way from 0 to each value lies between each two knots; and a constant."""
    low, high = KNOTS[:-1], KNOTS[1:]
    covered = log_odds[:, None].clip(low, high) - np.clip(0, low, high)
    return np.column_stack([covered, np.ones(len(log_odds))])

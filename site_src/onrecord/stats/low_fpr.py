"""Recall at a low false positive rate, where the threshold is as uncertain as the recall."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import betainc

from onrecord.arrays import Floats, Mask
from onrecord.stats.groups import Grouping
from onrecord.stats.influence import mean_over
from onrecord.stats.intervals import effective_rows
from onrecord.stats.ranking import LOW_FPR, recall_at_low_fpr
from onrecord.stats.values import Estimate

# It takes about this many false alarms to see whether they bunch in groups.
FEWEST_ALARMS = 10


def estimate(is_positive: Mask, scores: Floats, grouping: Grouping) -> Estimate:
    """Jeffreys' distribution of the recall, mixed over the places where the threshold may lie.

    This is a Bayesian bootstrap that sets the threshold anew in each draw, worked out exactly.
    """
    found = recall_at_low_fpr(is_positive, scores)
    positives, negatives = np.sort(scores[is_positive]), np.sort(scores[~is_positive])[::-1]
    cut = negatives[max(int(LOW_FPR * len(negatives)), FEWEST_ALARMS) - 1]
    alarms = mean_over(~is_positive, scores >= cut)
    independent = min(effective_rows(alarms, grouping), len(negatives))
    chances = _cut_chances(len(negatives), independent)
    likely = chances > 1e-9
    missed = np.searchsorted(positives, negatives[likely], side="right") / len(positives)
    rows = effective_rows(found, grouping)
    hits, misses = rows * (1 - missed) + 0.5, rows * missed + 0.5

    def limit(tail: float) -> float:
        return float(brentq(lambda x: chances[likely] @ betainc(hits, misses, x) - tail, 0, 1))

    # Negatives that are mostly copies of each other set no upper bound on the threshold.
    low = limit(0.025) if independent >= 1 / LOW_FPR else 0.0
    low, high = min(low, found.value), max(limit(0.975), found.value)
    method = "Jeffreys interval, allowing for the threshold"
    return Estimate(found.value, low, high, len(positives), method)


def _cut_chances(negatives: int, independent: float) -> Floats:
    """For each negative from the highest down, the chance that the 1% mark falls on it."""
    rank = np.arange(1, negatives)
    # The negatives down to a rank come in clumps, but in none larger than their own number.
    clump = np.minimum(negatives / independent, rank)
    passed = 1 - betainc(rank / clump, (negatives - rank) / clump, LOW_FPR)
    return np.diff(np.maximum.accumulate(passed), prepend=0, append=1)

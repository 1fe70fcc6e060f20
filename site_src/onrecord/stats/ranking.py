"""Metrics of scores, for one class against the rest."""

import math

import numpy as np

from onrecord.arrays import Floats, Ints, Mask
from onrecord.stats.influence import Measured, Undefined, mean_over

LOW_FPR = 0.01
# With fewer, the true threshold lies above every negative in more than 5% of samples.
FEWEST_NEGATIVES = 299

# As a share of a leap. Newcombe expects a rare error to be a near miss, but a mislabelled row is
# out of order with nearly all of the other class.
LEAST_STEP = 2 / 3


def auc(is_positive: Mask, scores: Floats, folds: Ints | None = None) -> Measured:
    """The chance that a positive outscores a negative of its fold. The variance is DeLong's.

    A fold rich in one class leaves its model fewer of that class to learn from, and so gets lower
    scores for it. Pairs across folds would rank a model that learnt nothing below chance.
    """
    _require_both(is_positive)
    in_order, rivals = _pairs(is_positive, scores, folds)
    if not (pairs := float(rivals[is_positive].sum())):
        raise Undefined("no fold holds rows both in and outside a class")
    value = float(in_order[is_positive].sum() / pairs)
    influence, leap = (in_order - value * rivals) / pairs, float(rivals.max() / pairs)
    step = _auc_step(value, is_positive[rivals > 0], leap)
    return Measured(value, influence, rivals / (2 * pairs), step, leap, by_class=True)


def average_precision(is_positive: Mask, scores: Floats) -> Measured:
    _require_both(is_positive)
    level, positives, negatives = _tally(is_positive, -scores)
    total = positives.sum()
    flagged = np.cumsum(positives + negatives)
    precision = np.cumsum(positives) / flagged
    value = float(positives @ precision / total)
    # A row also moves the precision of every positive ranked level with it or after it.
    gain = np.cumsum((positives * (1 - precision) / flagged)[::-1])[::-1]
    loss = np.cumsum((positives * precision / flagged)[::-1])[::-1]
    influence = np.where(is_positive, (precision - value + gain)[level], -loss[level]) / total
    # Each positive counts towards its own precision. Putting the next row in its place shows
    # how much that flatters.
    next_is_negative = np.append((negatives / (positives + negatives))[1:], 1 - precision[-1])
    bias = float(np.sum(positives * next_is_negative / flagged) / total)
    # A negative that is ranked first lowers the precision of every positive.
    leap = float(np.sum(1 / np.arange(1, total + 1)) / total)
    return Measured(value, influence, is_positive / total, float(1 / total), leap, bias=bias)


def auc_at_fixed_length(
    is_positive: Mask, scores: Floats, lengths: Ints, folds: Ints | None = None
) -> Measured:
    """AUC among rows of similar length, averaged over the minority class's lengths."""
    _require_both(is_positive)
    minority = is_positive if is_positive.mean() <= 0.5 else ~is_positive
    bins = _length_bins(lengths, minority)
    influence, shares = np.zeros(len(scores)), np.zeros(len(scores))
    bin_auc, compared = np.zeros(len(scores)), np.zeros(len(scores), dtype=bool)
    for number in np.intersect1d(bins[minority], bins[~minority]):
        rows = np.flatnonzero(bins == number)
        try:
            within = auc(is_positive[rows], scores[rows], None if folds is None else folds[rows])
        except Undefined:
            continue
        weight = np.count_nonzero(minority[rows])
        # Bins are small, so deviations from a bin's own mean need Bessel's correction.
        peers = _class_sizes(is_positive[rows])
        influence[rows] = weight * within.influence * np.sqrt(peers / np.maximum(peers - 1, 1))
        shares[rows] = weight * within.shares
        bin_auc[rows], compared[rows] = within.value, minority[rows]
    total = int(np.count_nonzero(compared))
    if total == 0:
        where = "" if folds is None else " in any fold"
        raise Undefined(f"the classes do not overlap in length{where}")
    value = float(bin_auc[compared].mean())
    # A minority row also adds to the weight of its bin.
    influence += compared * (bin_auc - value)
    step = _auc_step(value, is_positive[shares > 0], leap=1 / total)
    return Measured(value, influence / total, shares / total, step, 1 / total, by_class=True)


def recall_at_low_fpr(is_positive: Mask, scores: Floats) -> Measured:
    """The best recall that flags at most 1% of these negatives, its threshold taken as given."""
    negatives = np.sort(scores[~is_positive])
    if len(negatives) < FEWEST_NEGATIVES:
        raise Undefined(f"a 1% threshold needs {FEWEST_NEGATIVES} negative rows")
    cut = negatives[-1 - int(LOW_FPR * len(negatives))]
    return mean_over(is_positive, scores > cut, "no positive rows")


def _auc_step(value: float, is_positive: Mask, leap: float) -> float:
    """Newcombe's variance for an AUC of this size, as a share of one coin flip's, or more."""
    rows, positives = len(is_positive), int(np.count_nonzero(is_positive))
    overlap = (1 - value) / (2 - value) + value / (1 + value)
    newcombe = (1 + (rows / 2 - 1) * overlap) / (positives * (rows - positives))
    return max(newcombe, LEAST_STEP * leap)


def _length_bins(lengths: Ints, minority: Mask) -> Ints:
    count = min(max(math.isqrt(int(np.count_nonzero(minority))), 10), 20)
    edges = np.quantile(lengths[minority], np.arange(1, count) / count, method="inverted_cdf")
    return np.searchsorted(np.unique(edges), lengths)


def _pairs(is_positive: Mask, scores: Floats, folds: Ints | None) -> tuple[Floats, Floats]:
    """For each row, how many rivals it is rightly ordered with (ties halve), and how many it has.

    Its rivals are the rows of the other class in its fold.
    """
    if folds is None:
        return _in_order(is_positive, scores), len(scores) - _class_sizes(is_positive)
    # Rank by fold and then by score, and take back the pairs that their folds alone put in order.
    ranks = folds * float(len(scores)) + np.unique(scores, return_inverse=True)[1]
    positives, negatives = np.bincount(folds, is_positive), np.bincount(folds, ~is_positive)
    earlier, later = np.cumsum(negatives) - negatives, positives.sum() - np.cumsum(positives)
    across_folds = np.where(is_positive, earlier[folds], later[folds])
    rivals = np.where(is_positive, negatives[folds], positives[folds])
    return _in_order(is_positive, ranks) - across_folds, rivals


def _in_order(is_positive: Mask, scores: Floats) -> Floats:
    level, positives, negatives = _tally(is_positive, scores)
    negatives_below = np.cumsum(negatives) - negatives / 2
    positives_above = positives.sum() - (np.cumsum(positives) - positives / 2)
    return np.where(is_positive, negatives_below[level], positives_above[level])


def _tally(is_positive: Mask, scores: Floats) -> tuple[Ints, Ints, Ints]:
    """Each row's rank among the distinct scores, and the positives and negatives at each rank."""
    distinct, level = np.unique(scores, return_inverse=True)
    positives = np.bincount(level[is_positive], minlength=len(distinct))
    return level, positives, np.bincount(level) - positives


def _class_sizes(is_positive: Mask) -> Floats:
    positives = float(np.count_nonzero(is_positive))
    return np.where(is_positive, positives, len(is_positive) - positives)


def _require_both(is_positive: Mask) -> None:
    if is_positive.all() or not is_positive.any():
        raise Undefined("all rows have the same label")

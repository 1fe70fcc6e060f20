"""The variance of a metric when rows come in groups."""

from dataclasses import dataclass

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.stats.labelling import strata
from onrecord.stats.values import Sample

# Folds share training rows, so their errors go together more than their own spread shows.
FOLDS_INFLATION = 1.5


@dataclass(frozen=True)
class Spread:
    variance: float
    freedom: float  # Degrees of freedom: how well the variance itself is known.
    groups: float  # How many equal groups would weigh as the real ones do (Kish).
    group_size: float  # Their size in rows.
    ungrouped_variance: float

    def clump(self, step: float) -> float:
        """How many rows go wrong together: a whole group, until the errors seen say otherwise."""
        # Even a few lone errors rule out whole groups, so that guess fades as errors turn up.
        guess = step**4 / (self.ungrouped_variance + step**2)
        seen = (self.variance + guess * self.group_size) / (self.ungrouped_variance + guess)
        return min(max(seen, 1.0), self.group_size)


class Grouping:
    """Which rows of a sample belong together."""

    def __init__(self, sample: Sample) -> None:
        self._truth = strata(sample.truth)
        self._group = _first_alike(sample.groups)
        self._group_and_class = _first_alike(self._group * (sample.classes + 1) + self._truth)
        self.independent = np.array_equal(self._group, np.arange(len(self._group)))
        self._folds = sample.folds
        self.inflation = FOLDS_INFLATION if sample.cross_validated else 1.0

    def spread(self, influence: Floats, shares: Floats, by_class: bool) -> Spread:
        """The sum of squared group influences, corrected for small samples."""
        group_shares = np.bincount(self._group, shares)[self._group]
        leverage = self._share_of_class(shares) if by_class else group_shares
        weight = shares * group_shares
        groups = 1 / float(weight.sum())
        # A group pulls the mean towards itself, which hides part of its deviation. One that is
        # alone in its class hides all of it, so the other groups have to speak for it.
        visible = leverage < 1 - 1e-9
        deviations = np.bincount(
            self._group, influence / np.sqrt(np.where(visible, 1 - leverage, 1))
        )
        heard = groups * float(np.sum(weight * visible))
        return Spread(
            variance=float(np.square(deviations).sum()) / heard if heard else 0.0,
            freedom=groups**2 * float(np.sum(weight * (1 - leverage))),
            groups=groups,
            group_size=1 / (groups * float(np.square(shares).sum())),
            ungrouped_variance=float(np.square(influence).sum()),
        )

    def fold_disagreement(self, influence: Floats, shares: Floats) -> float:
        """How many times more the folds differ than their groups explain, and at least 1."""
        if self._folds is None:
            return 1.0
        count = len(np.unique(self._folds[shares > 0]))
        explained = self.spread(influence, shares, by_class=False).variance
        if count < 2 or explained < 1e-18:
            return 1.0
        between = np.square(np.bincount(self._folds, influence)).sum() * count / (count - 1)
        return max(float(between) / explained, 1.0)

    def _share_of_class(self, shares: Floats) -> Floats:
        """For each row, how much of its class its group makes up."""
        own = np.bincount(self._group_and_class, shares)[self._group_and_class]
        whole = np.bincount(self._truth, shares)[self._truth]
        return own / np.where(whole > 0, whole, 1.0)


def _first_alike(ids: Ints) -> Ints:
    """Each id replaced by the first row that has it, so not even rounding depends on the ids."""
    _, first_row, number = np.unique(ids, return_index=True, return_inverse=True)
    return first_row[number]

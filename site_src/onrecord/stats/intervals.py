"""One interval for every metric, and one for every paired difference."""

import math

import numpy as np
from scipy.special import stdtr, stdtrit

from onrecord.stats.influence import Measured
from onrecord.stats.proportions import wilson_limits
from onrecord.stats.values import Z95, Difference, Estimate, Floats, Ints

# A sample without errors shows no variance. This many imagined errors stand in for unseen ones.
IMAGINED_ERRORS = 1.0
# Below this many effective groups, nothing can be learnt about how groups differ.
FEWEST_GROUPS = 1.5


class Grouping:
    """Which rows belong together."""

    def __init__(self, groups: Ints) -> None:
        _, first_row, number = np.unique(groups, return_index=True, return_inverse=True)
        # Naming a group by its first row makes even the rounding independent of the ids.
        self._leader = first_row[number]
        self.independent = len(first_row) == len(groups)

    def sum_of_squares(self, per_row: Floats) -> float:
        totals = per_row if self.independent else np.bincount(self._leader, weights=per_row)
        return float(np.square(totals).sum())

    def effective_groups(self, shares: Floats) -> float:
        """How many equal groups would weigh as these unequal ones do (Kish)."""
        return 1 / self.sum_of_squares(shares)


def effective_rows(measured: Measured, grouping: Grouping) -> float:
    """How many independent coin flips would pin a proportion down as well as this metric is."""
    floor, ceiling = measured.bounds
    share = (measured.value - floor) / (ceiling - floor)
    rows = 1 / float(np.square(measured.shares).sum())
    groups = grouping.effective_groups(measured.shares)
    if groups < FEWEST_GROUPS:
        return groups
    variance = grouping.sum_of_squares(measured.influence) / (ceiling - floor) ** 2
    imagined = IMAGINED_ERRORS / rows
    flips = (share * (1 - share) + imagined) / (variance + imagined / groups)
    doubt = (float(stdtrit(groups - 1, 0.975)) / Z95) ** 2 * groups / (groups - 1)
    return max(flips / doubt, groups)


def interval(measured: Measured, grouping: Grouping, n: int, method: str) -> Estimate:
    """Wilson's interval on the effective number of rows."""
    floor, ceiling = measured.bounds
    span = ceiling - floor
    share = (measured.value - floor) / span
    low, high = wilson_limits(share, effective_rows(measured, grouping))
    value = measured.value
    return Estimate(
        value, min(floor + span * low, value), max(floor + span * high, value), n, method
    )


def paired(a: Measured, b: Measured, grouping: Grouping) -> Difference:
    """A t interval and test on the difference between the two influences."""
    value, n = a.value - b.value, len(a.shares)
    span = a.bounds[1] - a.bounds[0]
    method = "paired t-test" if grouping.independent else "paired t-test over groups"
    shares = (a.shares + b.shares) / 2
    groups = grouping.effective_groups(shares)
    if groups < FEWEST_GROUPS:
        return Difference(value, -span, span, -span, span, 1.0, n, method)
    variance = grouping.sum_of_squares(a.influence - b.influence) * groups / (groups - 1)
    imagined = IMAGINED_ERRORS * float(np.square(shares).sum()) / groups
    error = math.sqrt(variance + imagined * span**2)
    low, high, low90, high90 = np.clip(
        value + error * stdtrit(groups - 1, [0.025, 0.975, 0.05, 0.95]), -span, span
    ).tolist()
    p = 2 * float(stdtr(groups - 1, -abs(value) / error))
    return Difference(value, low, high, low90, high90, p, n, method)

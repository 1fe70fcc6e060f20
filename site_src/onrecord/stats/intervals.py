"""One interval for every metric, and one for every paired difference."""

import math

import numpy as np
from scipy.special import stdtr, stdtrit

from onrecord.stats.groups import Grouping
from onrecord.stats.influence import Measured
from onrecord.stats.proportions import wilson_limits
from onrecord.stats.values import Z95, Difference, Estimate

# An outcome too rare to have turned up adds nothing to the measured variance. This many
# imagined rows, arriving in clumps like the real errors, stand in for it.
IMAGINED_ROWS = 1.5
IMAGINED_DISAGREEMENTS = 1.0
# With fewer degrees of freedom than this, nothing was learnt about how groups differ.
LEAST_FREEDOM = 0.5


def effective_rows(measured: Measured, grouping: Grouping) -> float:
    """How many independent coin flips would pin a proportion down as well as this metric is."""
    spread = grouping.spread(measured.influence, measured.shares, measured.by_class)
    share = (measured.value - measured.floor) / measured.span
    step = measured.step / measured.span
    # At worst each group is a single flip. For a proportion of ungrouped rows that is exact.
    leap = max(measured.leap / measured.span, step)
    fewest = min(spread.groups, 1 / (leap * spread.group_size))
    if spread.freedom < LEAST_FREEDOM:
        return fewest / grouping.inflation
    # Student's t allows for error in the measured variance. The imagined part has none.
    seen = spread.variance * (float(stdtrit(spread.freedom, 0.975)) / Z95 / measured.span) ** 2
    imagined = IMAGINED_ROWS * step**2 * spread.clump(measured.step)
    rows = (share * (1 - share) + IMAGINED_ROWS * step) / (seen + imagined)
    return max(rows, fewest) / grouping.inflation


def interval(
    measured: Measured, grouping: Grouping, n: int, method: str, widening: float = 1.0
) -> Estimate:
    """Wilson's interval on the effective number of rows, stretched by the expected bias."""
    value, floor, span = measured.value, measured.floor, measured.span
    rows = effective_rows(measured, grouping) / widening
    centres = sorted(min(max((v - floor) / span, 0.0), 1.0) for v in (value, value - measured.bias))
    low, high = wilson_limits(centres[0], rows)[0], wilson_limits(centres[1], rows)[1]
    return Estimate(
        value, min(floor + span * low, value), max(floor + span * high, value), n, method
    )


def paired(a: Measured, b: Measured, grouping: Grouping) -> Difference:
    """A t interval and test on the difference between the two influences."""
    value, span, n = a.value - b.value, a.span, len(a.shares)
    method = "paired t-test" if grouping.independent else "paired t-test over groups"
    spread = grouping.spread(a.influence - b.influence, (a.shares + b.shares) / 2, a.by_class)
    if spread.freedom < LEAST_FREEDOM:
        return Difference(value, -span, span, -span, span, 1.0, n, method)
    step = math.sqrt((a.step**2 + b.step**2) / 2)
    imagined = IMAGINED_DISAGREEMENTS * step**2 * spread.clump(step)
    error = math.sqrt(grouping.inflation * (spread.variance + imagined) + (a.bias - b.bias) ** 2)
    low, high, low90, high90 = np.clip(
        value + error * stdtrit(spread.freedom, [0.025, 0.975, 0.05, 0.95]), -span, span
    ).tolist()
    p = 2 * float(stdtr(spread.freedom, -abs(value) / error))
    return Difference(value, low, high, low90, high90, p, n, method)

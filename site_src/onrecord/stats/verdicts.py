"""What a verdict needs besides a paired difference."""

import math
from collections.abc import Sequence

from onrecord.stats.values import Z90, Z95, Difference, Estimate


def holm(p: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    adjusted = [1.0] * len(p)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p)), key=p.__getitem__)):
        highest = max(highest, (len(p) - rank) * float(p[index]))
        adjusted[index] = min(highest, 1.0)
    return adjusted


def unpaired(a: Estimate, b: Estimate) -> Difference:
    """a - b for disjoint rows, by Newcombe's rule: the facing arms add in quadrature."""
    n = a.n + b.n
    if a.value is None or b.value is None:
        return Difference.undefined(a.method if a.value is None else b.method, n)
    if a.low is None or a.high is None or b.low is None or b.high is None:
        return Difference.undefined("a figure has no interval", n)
    value = a.value - b.value
    down = math.hypot(a.value - a.low, b.high - b.value)
    up = math.hypot(a.high - a.value, b.value - b.low)
    # The arm that points at zero gives the p-value, so that test and interval agree.
    error = (down if value > 0 else up) / Z95
    p = math.erfc(abs(value) / error / math.sqrt(2)) if error > 0 else 1.0
    shrink = Z90 / Z95
    limits95, limits90 = (value - down, value + up), (value - shrink * down, value + shrink * up)
    return Difference(value, *limits95, *limits90, p, n, "unpaired, from the two intervals")

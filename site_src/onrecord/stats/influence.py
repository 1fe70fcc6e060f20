"""A metric together with how each row moves it: all that an interval needs to know."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from onrecord.stats.values import Bools, Floats


class Undefined(Exception):
    """The metric has no value on these rows. The message is the reason, as a short phrase."""


@dataclass(frozen=True)
class Measured:
    """A metric's value, taken apart by row."""

    value: float
    # The derivative of the value by each row's weight. Its squares sum to the variance.
    influence: Floats
    # How much each row counts, right or wrong. The shares sum to 1.
    shares: Floats
    bounds: tuple[float, float] = (0.0, 1.0)


def mean_over(rows: Bools, outcome: Floats | Bools, reason: str = "no rows") -> Measured:
    """The mean outcome among the chosen rows; undefined, for this reason, without any."""
    count = np.count_nonzero(rows)
    if count == 0:
        raise Undefined(reason)
    value = float(np.sum(outcome * rows) / count)
    shares = rows / count
    return Measured(value, (outcome - value) * shares, shares)


def macro_average(parts: Sequence[Measured]) -> Measured:
    return Measured(
        float(np.mean([part.value for part in parts])),
        np.mean([part.influence for part in parts], axis=0),
        np.mean([part.shares for part in parts], axis=0),
    )

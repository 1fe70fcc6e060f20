"""What goes into the statistics and what comes out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Self

import numpy as np

from onrecord.arrays import Floats, Ints, Mask

Z95 = NormalDist().inv_cdf(0.975)
Z90 = NormalDist().inv_cdf(0.95)
_Z_POWER = NormalDist().inv_cdf(0.8)


@dataclass(frozen=True)
class Sample:
    """Labelled rows. Rows of one group may be related; groups are independent of each other."""

    truth: Ints
    groups: Ints
    classes: int
    positive: int | None  # Set when there are two classes.
    lengths: Ints
    folds: Ints | None = None  # the fold that tested each row, where there are several

    @property
    def cross_validated(self) -> bool:
        """Whether the rows that test one model also trained the others."""
        return self.folds is not None


@dataclass(frozen=True)
class Output:
    """What one model said about the rows of a sample."""

    predicted: Ints | None  # None for scores that come with no threshold.
    scores: Floats | None  # One column a class; a higher score favours that class.
    probabilistic: bool

    def __getitem__(self, places: Ints | Mask) -> "Output":
        scores = None if self.scores is None else self.scores[places]
        predicted = None if self.predicted is None else self.predicted[places]
        return Output(predicted, scores, self.probabilistic)

    @classmethod
    def stacked(cls, parts: Sequence["Output"]) -> "Output":
        """End to end. Labels or scores that some part lacks are lacking in the whole."""

        def joined(arrays: list[Any]) -> Any:
            return None if any(array is None for array in arrays) else np.concatenate(arrays)

        predicted, scores = joined([p.predicted for p in parts]), joined([p.scores for p in parts])
        return cls(predicted, scores, all(part.probabilistic for part in parts))


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval. Where it is undefined, `method` gives the reason."""

    value: float | None
    low: float | None
    high: float | None
    n: int
    method: str

    @classmethod
    def undefined(cls, reason: str, n: int = 0) -> Self:
        return cls(None, None, None, n, reason)


@dataclass(frozen=True)
class Difference:
    """a - b, with its 95% and 90% intervals and an unadjusted two-sided p-value."""

    value: float | None
    low: float | None
    high: float | None
    low90: float | None
    high90: float | None
    p: float | None
    n: int
    method: str

    @classmethod
    def undefined(cls, reason: str, n: int = 0) -> Self:
        return cls(None, None, None, None, None, None, n, reason)

    def rows_to_settle(self, pairs: int = 1) -> int | None:
        """Test rows in all that would show a difference of this size four times in five.

        It must pass the strictest step of Holm's correction over this many pairs. None when no
        difference was seen, when nothing is known of its error, or when the rows at hand suffice.
        """
        if self.value is None or self.low is None or self.high is None:
            return None
        if abs(self.value) < 1e-12 or self.low == -self.high:
            return None
        error = (self.high - self.low) / (2 * Z95)
        z_needed = NormalDist().inv_cdf(1 - 0.025 / max(pairs, 1))
        rows = math.ceil(self.n * ((z_needed + _Z_POWER) * error / self.value) ** 2)
        if rows <= self.n:
            return None
        # The observed difference is itself noisy, so a third digit would be false precision.
        step: int = 10 ** max(len(str(rows)) - 2, 0)
        return math.ceil(rows / step) * step

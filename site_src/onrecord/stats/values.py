"""What goes into the statistics and what comes out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, Self

import numpy as np

from onrecord.arrays import Floats, Ints, Mask

Z95 = NormalDist().inv_cdf(0.975)
Z90 = NormalDist().inv_cdf(0.95)
_Z_POWER = NormalDist().inv_cdf(0.8)
NO_ANSWER = -1  # in place of a predicted label; it is never right


@dataclass(frozen=True)
class Sample:
    """Labelled rows. Rows of one group may be related; groups are independent of each other."""

    truth: Ints  # `labelling` describes its two forms
    groups: Ints
    classes: int
    positive: int | None  # Set when there are two classes.
    lengths: Ints
    folds: Ints | None = None  # the fold that tested each row, where there are several

    @property
    def cross_validated(self) -> bool:
        """Whether the rows that test one model also trained the others."""
        return self.folds is not None

    def of_label(self, label: int) -> Sample:
        """Of several labels, one as a question of yes or no."""
        return replace(self, truth=self.truth[:, label].astype(np.intp), classes=2, positive=1)


@dataclass(frozen=True)
class Output:
    """What one model said about the rows of a sample."""

    predicted: Ints | None  # None for scores that come with no threshold.
    scores: Floats | None  # One column a class; a higher score favours that class.
    probabilistic: bool
    confidence: Floats | None = None  # In each label, where no class's probability gives it.
    other_runs: tuple[Output, ...] = ()  # Of the same system. A metric is the mean over runs.

    @classmethod
    def of_runs(cls, runs: Sequence[Output]) -> Output:
        return replace(runs[0], other_runs=tuple(runs[1:]))

    @property
    def runs(self) -> list[Output]:
        return [replace(self, other_runs=()), *self.other_runs]

    @property
    def label_confidence(self) -> Floats | None:
        """Its probability for each label that it gave, unless it states a confidence."""
        labels, confidence = self.predicted, self.confidence
        if labels is not None and confidence is None and self.scores is not None:
            if labels.ndim == 1:
                confidence = self.scores[np.arange(len(labels)), labels]
            elif self.probabilistic:  # that every one of its decisions is right
                confidence = np.where(labels == 1, self.scores, 1 - self.scores).prod(axis=1)
        if labels is None or confidence is None:
            return None
        first = labels if labels.ndim == 1 else labels[:, 0]
        return np.where(first == NO_ANSWER, -np.inf, confidence.astype(np.float64))

    def of_label(self, label: int) -> Output:
        """Of several labels, one as a question of yes or no."""
        predicted = None if self.predicted is None else self.predicted[:, label].astype(np.intp)
        scores = None
        if self.scores is not None:
            own = self.scores[:, label]
            scores = np.column_stack([1 - own if self.probabilistic else -own, own])
        other_runs = tuple(run.of_label(label) for run in self.other_runs)
        return Output(predicted, scores, self.probabilistic, None, other_runs)

    def __getitem__(self, places: Ints | Mask) -> Output:
        def taken(array: Any) -> Any:
            return None if array is None else array[places]

        return Output(
            taken(self.predicted),
            taken(self.scores),
            self.probabilistic,
            taken(self.confidence),
            tuple(run[places] for run in self.other_runs),
        )

    @classmethod
    def stacked(cls, parts: Sequence[Output]) -> Output:
        """End to end. Labels or scores that some part lacks are lacking in the whole."""

        def joined(arrays: list[Any]) -> Any:
            return None if any(array is None for array in arrays) else np.concatenate(arrays)

        predicted, scores = joined([p.predicted for p in parts]), joined([p.scores for p in parts])
        probabilistic = all(part.probabilistic for part in parts)
        confidence = joined([part.confidence for part in parts])
        other_runs = zip(*(part.other_runs for part in parts), strict=True)
        return cls(
            predicted, scores, probabilistic, confidence, tuple(map(cls.stacked, other_runs))
        )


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

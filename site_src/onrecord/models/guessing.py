"""Classifiers that read nothing."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.models.spec import TrainingSet


@dataclass(frozen=True)
class Guess:
    shares: Floats
    seed: int | None  # with a seed, labels are drawn at random; without, the commonest is given

    @property
    def parameters(self) -> int:
        return len(self.shares)

    def scores(self, inputs: Any) -> Floats:
        return np.tile(np.log(self.shares), (inputs.shape[0], 1))

    def labels(self, inputs: Any) -> Ints:
        if self.seed is None:
            return np.full(inputs.shape[0], self.shares.argmax())
        draw = np.random.default_rng([self.seed, len(self.shares)])
        return draw.choice(len(self.shares), inputs.shape[0], p=self.shares)


def commonest(training: TrainingSet) -> Guess:
    return Guess(np.bincount(training.truth) / len(training.truth), None)


def at_random(training: TrainingSet) -> Guess:
    return Guess(commonest(training).shares, training.seed)

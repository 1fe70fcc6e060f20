"""Classifiers that read nothing."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.models.spec import TrainingSet
from onrecord.stats.labelling import is_multilabel, label_counts, label_keys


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


@dataclass(frozen=True)
class LabelsGuess(Guess):
    """Of several labels. At random, each is drawn on its own."""

    commonest: Ints  # the set of labels that most rows have

    def scores(self, inputs: Any) -> Floats:
        return np.tile(np.log(self.shares / (1 - self.shares)), (inputs.shape[0], 1))

    def labels(self, inputs: Any) -> Ints:
        if self.seed is None:
            return np.tile(self.commonest, (inputs.shape[0], 1))
        draw = np.random.default_rng([self.seed, len(self.shares)])
        return (draw.random((inputs.shape[0], len(self.shares))) < self.shares).astype(np.int8)


def label_shares(truth: Ints) -> Floats:
    """Half a row keeps each off 0 and 1."""
    return (label_counts(truth) + 0.5) / (len(truth) + 1)


def log_odds(truth: Ints) -> Floats:
    shares = label_shares(truth)
    return np.log(shares / (1 - shares))


def commonest(training: TrainingSet) -> Guess:
    truth = training.truth
    if not is_multilabel(truth):
        return Guess(np.bincount(truth) / len(truth), None)
    _, first, counts = np.unique(label_keys(truth), return_index=True, return_counts=True)
    return LabelsGuess(label_shares(truth), None, truth[first[counts.argmax()]].copy())


def at_random(training: TrainingSet) -> Guess:
    return replace(commonest(training), seed=training.seed)

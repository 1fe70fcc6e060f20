"""A split is a list of folds. A holdout has one, and each has validation folds of its own."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from onrecord.arrays import Ints, Mask
from onrecord.data.dataset import Dataset
from onrecord.splits.stratified import FOLDS, assign_folds


@dataclass(frozen=True)
class Fold:
    train: Ints
    test: Ints
    dropped: Ints  # meant for training, but too close to a test row
    validation: tuple[Fold, ...] = ()  # within `train`; if one must do, it is the first

    @classmethod
    def holding_out(cls, dataset: Dataset, is_test: Mask) -> Fold:
        is_related = np.isin(dataset.groups, dataset.groups[is_test])
        is_close = is_related | dataset.duplicates.copies_of(is_test)
        train, test, dropped = map(np.flatnonzero, (~is_close, is_test, is_close & ~is_test))
        return cls(train, test, dropped)

    def validated_by(self, numbers: Ints) -> Fold:
        """`numbers` gives each training row's validation fold."""
        train, none = self.train, self.train[:0]
        folds = (Fold(train[numbers != n], train[numbers == n], none) for n in np.unique(numbers))
        return replace(self, validation=tuple(folds))


@dataclass(frozen=True)
class Split:
    method: str
    origin: str  # completes "The test set is"
    folds: list[Fold]
    final: Fold  # of the model that ships; in a holdout, the one fold
    notes: list[str] = field(default_factory=list)

    @classmethod
    def holdout(cls, dataset: Dataset, is_test: Mask, origin: str, seed: int) -> Split:
        fold = Fold.holding_out(dataset, is_test)
        fold = fold.validated_by(stratified(dataset, fold.train, seed + 1))
        return cls("holdout", origin, [fold], fold)

    @property
    def train(self) -> Ints:
        return self.final.train

    @cached_property
    def key(self) -> tuple[str, ...]:
        """Equal for two splits of one dataset that test the same rows in the same folds."""
        return tuple(hashlib.sha256(fold.test.tobytes()).hexdigest() for fold in self.folds)

    @cached_property
    def test(self) -> Ints:
        return np.sort(np.concatenate([fold.test for fold in self.folds]))


def stratified(dataset: Dataset, rows: Ints, seed: int, folds: int = FOLDS) -> Ints:
    """A fold number for each of the rows, with groups whole and classes and domains even."""
    strata = dataset.target.strata(dataset.truth[rows], dataset.texts.domains[rows])
    return assign_folds(dataset.groups[rows], strata, dataset.content[rows], seed, folds)

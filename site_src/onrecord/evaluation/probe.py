"""The probe: one untuned model, fitted on a stated sample of rows, behind every diagnostic."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.evaluation.setup import Setup
from onrecord.models.fitting import fit, sample, score_rows
from onrecord.models.presets import PROBE
from onrecord.models.spec import ABSENT, ModelSpec
from onrecord.results import Predictions
from onrecord.splits.split import Fold
from onrecord.splits.stratified import assign_folds
from onrecord.stats.labelling import varies
from onrecord.stats.values import Output
from onrecord.target import Target

SAMPLE_ROWS, SAMPLE_TOKENS, SAMPLE_CELLS = 20_000, 2_000_000, 400_000  # cells are rows by classes
OUT_OF_FOLD_TURNS = 3


def for_ranking(scores: Floats) -> Floats:
    """A fit to two classes scores the first as 0 in every row, which would rank nothing."""
    present = np.flatnonzero((scores > ABSENT).any(axis=0))
    if len(present) != 2:
        return scores
    opposed = scores.copy()
    opposed[:, present] -= scores[:, present[::-1]]
    return opposed


def untuned_labels(scores: Floats, target: Target) -> Ints:
    return (scores > 0).astype(np.int8) if target.is_multilabel else scores.argmax(axis=1)


@dataclass(frozen=True)
class Probe:
    setup: Setup
    spec: ModelSpec = PROBE

    @cached_property
    def train(self) -> Ints:
        return self.sampled(self.setup.split.train)

    def sampled(self, rows: Ints) -> Ints:
        dataset = self.setup.dataset
        by_tokens = SAMPLE_TOKENS / max(dataset.texts.tokens.lengths.mean(), 1)
        most = min(SAMPLE_ROWS, by_tokens, SAMPLE_CELLS / len(dataset.target.classes))
        return sample(rows, dataset.truth, max(int(most), 500))

    def scores(self, train: Ints, *asked: Ints) -> list[Floats]:
        task = self.setup.task
        if not len(train):
            return [np.zeros((len(rows), len(task.classes))) for rows in asked]
        fits = fit(task, self.spec, train)
        return [score_rows(fits, task.store, rows)[0][0] for rows in asked]

    def predictions(self, rows: Ints, scores: Floats, fold: int = 0) -> Predictions:
        ranking = scores if self.setup.dataset.target.is_multilabel else for_ranking(scores)
        output = Output(untuned_labels(scores, self.setup.dataset.target), ranking, False)
        return self.setup.predictions(rows, output, fold)

    def in_each_fold(
        self,
        title: str,
        family: str,
        train: Callable[[Ints], Ints] = np.asarray,
        test: Callable[[Fold], Ints] | None = None,
    ) -> Predictions:
        """`train` picks from a fold's sampled training rows, and `test` from the fold."""
        parts = []
        for number, fold in enumerate(self.setup.split.folds):
            if len(rows := test(fold) if test else self.sampled(fold.test)):
                (scores,) = self.scores(train(self.sampled(fold.train)), rows)
                parts.append(self.predictions(rows, scores, number))
        return replace(Predictions.pooled(parts), title=title, family=family)

    def can_learn_from(self, rows: Ints) -> bool:
        return varies(self.setup.task.truth[rows])

    def can_learn_in_each_fold(self, train: Callable[[Ints], Ints]) -> bool:
        folds = self.setup.split.folds
        return all(self.can_learn_from(train(self.sampled(fold.train))) for fold in folds)

    def folds(self, rows: Ints, groups: Ints, count: int) -> Ints:
        dataset, seed = self.setup.dataset, self.setup.task.seed
        return assign_folds(groups, dataset.strata[rows], dataset.content[rows], seed, count)

    def out_of_fold(self, groups: Ints) -> Floats:
        """Scores for the sample, each from a model that saw nothing of that row's group."""
        folds = self.folds(self.train, groups, OUT_OF_FOLD_TURNS)
        scores = np.zeros((len(self.train), len(self.setup.task.classes)))
        for is_held_out in (folds == number for number in np.unique(folds)):
            (scores[is_held_out],) = self.scores(self.train[~is_held_out], self.train[is_held_out])
        return scores

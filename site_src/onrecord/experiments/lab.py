"""The bench that diagnostics share: one untuned model, on a stated sample of rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.corpus.corpus import Corpus
from onrecord.corpus.folds import deal
from onrecord.models.declaration import ABSENT, Declaration
from onrecord.models.fitting import Task, fit, judge_rows, sample
from onrecord.models.presets import PROBE
from onrecord.results import Run
from onrecord.stats.values import Output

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


@dataclass(frozen=True)
class Lab:
    corpus: Corpus
    task: Task

    @cached_property
    def train(self) -> Ints:
        return self.sampled(self.corpus.train)

    @cached_property
    def test(self) -> Ints:
        return self.sampled(self.corpus.test)

    def sampled(self, rows: Ints) -> Ints:
        by_tokens = SAMPLE_TOKENS / max(self.corpus.texts.tokens.lengths.mean(), 1)
        most = min(SAMPLE_ROWS, by_tokens, SAMPLE_CELLS / len(self.corpus.classes))
        return sample(rows, self.corpus.truth, max(int(most), 500))

    def with_truth(self, truth: Ints) -> "Lab":
        return Lab(self.corpus, replace(self.task, truth=truth))

    def scores(self, train: Ints, *asked: Ints, model: Declaration = PROBE) -> list[Floats]:
        fits = fit(self.task, model, train)
        return [judge_rows(fits, self.task.store, rows)[0][0] for rows in asked]

    def run(
        self, title: str, family: str, rows: Ints, scores: Floats, by_scope: bool = False
    ) -> Run:
        output = Output(scores.argmax(axis=1), for_ranking(scores), False)
        return Run(title, family, rows, self.task.truth[rows], output, by_scope)

    def can_learn_from(self, rows: Ints) -> bool:
        return len(np.unique(self.task.truth[rows])) > 1

    def folds(self, rows: Ints, groups: Ints, turns: int) -> Ints:
        return deal(groups, self.task.truth[rows], self.corpus.content[rows], self.task.seed, turns)

    def out_of_fold(self, groups: Ints) -> Floats:
        """Scores for the sample, each from a model that saw nothing of that row's group."""
        folds = self.folds(self.train, groups, OUT_OF_FOLD_TURNS)
        scores = np.zeros((len(self.train), len(self.corpus.classes)))
        for turn in np.unique(folds):
            held = folds == turn
            if not held.all():
                scores[held] = self.scores(self.train[~held], self.train[held])[0]
        return scores

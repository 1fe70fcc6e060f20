"""What every experiment of a study has in common."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from onrecord.arrays import Ints
from onrecord.data.dataset import Dataset
from onrecord.models.fitting import Task
from onrecord.results import Predictions
from onrecord.splits.split import Split
from onrecord.stats.values import Output
from onrecord.text.store import FeatureStore


@dataclass(frozen=True)
class Setup:
    dataset: Dataset
    split: Split
    task: Task

    @classmethod
    def of(cls, dataset: Dataset, split: Split, seed: int, cache: Path | None = None) -> Setup:
        classes = dataset.target.classes
        store = FeatureStore(dataset.texts, dataset.groups, split.train, cache, classes)
        return cls(dataset, split, Task(store, dataset.truth, classes, seed))

    def predictions(self, rows: Ints, output: Output, fold: int = 0) -> Predictions:
        folds = np.full(len(rows), fold, dtype=np.int16)
        return Predictions(self.dataset.rows.keys[rows], folds, self.task.truth[rows], output)

    def without_texts(self) -> Setup:
        """Workers need only tokens and counts, which joblib shares without copying."""
        texts = replace(self.dataset.texts, columns=self.dataset.texts.columns.clear())
        task = replace(self.task, store=replace(self.task.store, texts=texts))
        return Setup(replace(self.dataset, texts=texts), self.split, task)

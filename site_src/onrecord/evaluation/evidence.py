"""All that an analysis or a check may look at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from onrecord.arrays import Floats, Ints, Mask
from onrecord.data.dataset import Dataset
from onrecord.evaluation.diagnostics import Diagnostics
from onrecord.evaluation.probe import untuned_labels
from onrecord.models.calibration import Calibration
from onrecord.results import Figure, Finding, Predictions, Results
from onrecord.splits.split import Split
from onrecord.stats.values import Output
from onrecord.study.settings import Settings
from onrecord.text.store import FeatureStore

NEEDS_TRAINING = Finding("not-applicable", "This needs training rows, and the study has none.")
NEEDS_LABELS = Finding("not-applicable", "This needs labels, and the model gives only scores.")


@dataclass(frozen=True)
class Evidence:
    settings: Settings
    dataset: Dataset
    split: Split
    store: FeatureStore
    results: Results
    diagnostics: Diagnostics | None  # None in a study with no training rows
    validation: dict[str, Predictions]  # by model, for those that were trained here

    @property
    def subject(self) -> Predictions:
        return self.results.predictions[self.results.subject]

    def figure(self, metric: str, scope: str = "") -> Figure:
        """One of the subject's figures."""
        return self.results.figures[f"{self.results.subject}{scope}.{metric}"]

    def overlapping(self, by_group: bool) -> Mask:
        """Which test rows had a copy, or also a group, among the rows meant for training."""
        dataset, found = self.dataset, np.zeros(len(self.dataset), dtype=bool)
        for fold in self.split.folds:
            is_other = dataset.mask(fold.train, fold.dropped)
            is_close = dataset.duplicates.copies_of(is_other)
            if by_group:
                is_close |= np.isin(dataset.groups, dataset.groups[is_other])
            found[fold.test] = is_close[fold.test]
        return found[self.split.test]

    @cached_property
    def out_of_fold(self) -> tuple[Ints, Floats]:
        """The sampled training rows, and the probe's calibrated probabilities for them."""
        assert self.diagnostics is not None
        rows, scores = self.diagnostics.rows, self.diagnostics.out_of_fold
        return rows, Calibration.fit(scores, self.dataset.truth[rows]).probabilities(scores)

    @property
    def probe_on_training_rows(self) -> Predictions:
        """Its labels for the sampled training rows, each from a fit without that row's group."""
        assert self.diagnostics is not None
        rows = self.diagnostics.rows
        labels = untuned_labels(self.diagnostics.out_of_fold, self.dataset.target)
        keys, truth = self.dataset.rows.keys[rows], self.dataset.truth[rows]
        return Predictions(keys, np.zeros_like(rows), truth, Output(labels, None, False))

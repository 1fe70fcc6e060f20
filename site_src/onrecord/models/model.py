"""A finished model: fitted, calibrated and with its rule set. It needs no dataset."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.models.calibration import Calibration
from onrecord.models.fitting import Fit, score_rows
from onrecord.models.nonlinear import KernelMachine, Neighbours
from onrecord.models.pretrained.fine_tuned import FineTuned
from onrecord.models.spec import Classifier
from onrecord.stats.values import Output
from onrecord.target import Rule, Target
from onrecord.text.store import FeatureStore
from onrecord.text.texts import NO_DOMAIN


@dataclass(frozen=True)
class Pipeline:
    """Features, a classifier, and the steps from its scores to probabilities and labels."""

    fit: Fit
    options: dict[str, Any]
    calibration: Calibration | None  # None if the classifier gives no scores
    rule: Rule | None  # None if the classifier's own labels stand

    def output(self, scores: Floats, own_labels: Ints) -> Output:
        if self.calibration is None:
            return Output(own_labels, None, False)
        probabilities = self.calibration.probabilities(scores)
        labels = self.rule.decide(probabilities) if self.rule else own_labels
        return Output(labels, probabilities, True)

    def predict(self, store: FeatureStore, rows: Ints) -> Output:
        return self.output(*score_rows([self.fit], store, rows)[0])


@dataclass(frozen=True)
class Model:
    target: Target
    pipelines: dict[int, Pipeline]  # by domain; that of NO_DOMAIN serves any without its own

    @property
    def is_per_domain(self) -> bool:
        return list(self.pipelines) != [NO_DOMAIN]

    @property
    def classifiers(self) -> list[Classifier]:
        return [pipeline.fit.classifier for pipeline in self.pipelines.values()]

    @property
    def keeps_training_rows(self) -> bool:
        """Whole, or as a large network does, which can be made to give some of them away."""
        keeping = Neighbours | KernelMachine | FineTuned
        return any(isinstance(one, keeping) for one in self.classifiers)

    def predict(self, store: FeatureStore, rows: Ints) -> Output:
        served_by = serving(store.texts.domains[rows], list(self.pipelines))
        places = {key: np.flatnonzero(served_by == key) for key in np.unique(served_by).tolist()}
        outputs = [self.pipelines[key].predict(store, rows[own]) for key, own in places.items()]
        return Output.stacked(outputs)[np.argsort(np.concatenate(list(places.values())))]


def serving(domains: Ints, with_pipelines: list[int]) -> Ints:
    return np.where(np.isin(domains, with_pipelines), domains, NO_DOMAIN)

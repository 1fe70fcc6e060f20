"""What is to be predicted, and how scores become labels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.stats.labelling import strata
from onrecord.stats.metrics import METRICS, MULTILABEL_METRICS, Metric


@dataclass(frozen=True)
class Target:
    classes: list[str]  # labels are stored as positions in this list
    positive: int | None  # the class to detect, when there are two
    is_multilabel: bool = False  # a row then has any number of the classes, which are its labels

    @property
    def task(self) -> Literal["binary", "multiclass", "multilabel"]:
        if self.is_multilabel:
            return "multilabel"
        return "multiclass" if self.positive is None else "binary"

    @property
    def noun(self) -> str:
        return "label" if self.is_multilabel else "class"

    @property
    def nouns(self) -> str:
        return "labels" if self.is_multilabel else "classes"

    @property
    def metrics(self) -> dict[str, Metric]:
        """Each with the title and the meaning that it has for this task."""
        return MULTILABEL_METRICS if self.is_multilabel else METRICS

    @property
    def positive_label(self) -> str | None:
        return None if self.positive is None else self.classes[self.positive]

    @property
    def negative_label(self) -> str | None:
        return None if self.positive is None else self.classes[1 - self.positive]

    def strata(self, truth: Ints, domains: Ints) -> Ints:
        """What every fold should hold an even share of."""
        return strata(truth) * (domains.max(initial=0) + 2) + domains + 1


@dataclass(frozen=True)
class Rule:
    """The top class wins or, with two classes, the `flagged` one does from a threshold up.

    Of several labels, each is given from its own threshold up.
    """

    flagged: int | None = None
    threshold: float | None = None
    label_thresholds: tuple[float, ...] | None = None

    def decide(self, scores: Floats) -> Ints:
        if self.label_thresholds is not None:
            return (scores >= np.array(self.label_thresholds)).astype(np.int8)
        if self.flagged is None or self.threshold is None:
            return scores.argmax(axis=1)
        return np.where(scores[:, self.flagged] >= self.threshold, self.flagged, 1 - self.flagged)

"""What a model is before it is fitted: features, a classifier and options."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from onrecord.arrays import Floats, Ints
from onrecord.text.embeddings import PretrainedBlock
from onrecord.text.encoder import Block

ABSENT = -1e6  # the score of a class that the training rows lacked


@dataclass(frozen=True)
class TrainingSet:
    """What a classifier learns from. `truth` numbers the classes present from 0, without gaps.

    With several labels to a row, it has a column for every label, present or not.
    """

    inputs: Any
    truth: Ints
    weights: Floats | None
    labels: list[str]
    seed: int
    stop_on: tuple[Any, Ints] | None = None  # validation rows, for stopping early
    words: list[str] = field(default_factory=list)  # the vocabulary of a sequence model
    term_columns: int = 0  # how many of the inputs' first columns are terms
    frozen_vectors: Floats | None = None  # what a fine-tune's encoder makes of the rows at first


class Classifier(Protocol):
    @property
    def parameters(self) -> int | None: ...

    def scores(self, inputs: Any) -> Floats:
        """[rows, classes present or labels], on a scale like that of log-odds."""


@dataclass(frozen=True)
class ModelSpec:
    title: str
    about: str
    features: tuple[Block, ...]
    learn: Callable[..., Classifier]  # called with a TrainingSet and the options
    options: Mapping[str, Any] = field(default_factory=dict)
    tuned: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)  # simplest value first
    balance: str = "none"
    balances: tuple[str, ...] = ("weights", "oversample", "smote", "none")
    per_domain: bool = False
    max_rows: int | None = None  # it cannot scale, so it trains on a sample
    learns_labels_together: bool = False  # otherwise several labels are learnt one at a time
    stops_early: bool = False  # validation rows choose how many epochs it trains for
    decides_itself: bool = False  # its own labels and probabilities stand, uncalibrated
    fitted_here: bool = True  # if not, it came with something learnt from rows we cannot see
    cost: int = 1  # its rank in simplicity, which breaks ties the same way on every machine

    @property
    def pretrained(self) -> PretrainedBlock | None:
        """The block through which a pretrained encoder reads the texts."""
        return next((block for block in self.features if isinstance(block, PretrainedBlock)), None)

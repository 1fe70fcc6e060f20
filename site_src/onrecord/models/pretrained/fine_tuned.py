"""A fine-tuned encoder under a linear layer. PyTorch loads only when one is trained or run."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from onrecord.arrays import Floats
from onrecord.models.spec import TrainingSet
from onrecord.text.pretrained.encoder import SentenceEncoder
from onrecord.text.pretrained.vectors import encoded
lazy from onrecord.models.pretrained import loop


@dataclass(frozen=True)
class FineTuned:
    encoder: SentenceEncoder  # it holds all its files, and no longer needs the one it started from
    kernel: Floats
    bias: Floats
    epochs: int

    @property
    def parameters(self) -> int:
        return self.encoder.checkpoint.parameters + self.kernel.size + self.bias.size

    def scores(self, inputs: pl.DataFrame) -> Floats:
        if inputs.is_empty():
            return np.zeros((0, len(self.bias)))
        vectors = encoded(self.encoder, inputs.rows(), None).vectors
        return vectors.astype(np.float64) @ self.kernel + self.bias


def fine_tune(training: TrainingSet, **options: Any) -> FineTuned:
    return loop.train(training, **options)

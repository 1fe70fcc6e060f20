"""A LeNet-style network over token counts folded into a square, commonest token first."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from scipy import sparse

from onrecord.arrays import Floats, Ints
from onrecord.models.neural.loop import BATCH, Network, Weights, apply, drop, layer, train
from onrecord.models.spec import TrainingSet

KERNEL, CHANNELS, HIDDEN = 5, (6, 16), (120, 84)


@dataclass(frozen=True)
class Folded:
    side: int
    dropout: float

    def batches(self, inputs: sparse.csr_array, order: Ints) -> Iterator[tuple[Ints, Floats]]:
        for start in range(0, len(order), BATCH):
            rows = order[start : start + BATCH]
            counts = inputs[rows].astype(np.float32).log1p()
            counts.resize(BATCH, self.side**2)
            yield rows, counts.toarray().reshape(BATCH, self.side, self.side, 1)

    def logits(self, weights: Weights, batch: Any, dropout_key: Any) -> Any:
        for filters in weights["convolutions"]:
            layout = ("NHWC", "HWIO", "NHWC")
            # A stride of two does LeNet's subsampling at a quarter of the cost.
            found = jax.lax.conv_general_dilated(
                batch, filters["kernel"], (2, 2), "SAME", dimension_numbers=layout
            )
            batch = jax.nn.relu(found + filters["bias"])
        values = drop(jnp.reshape(batch, (len(batch), -1)), self.dropout, dropout_key)
        for hidden in weights["hidden"]:
            values = jax.nn.relu(apply(hidden, values))
        return apply(weights["output"], values)


def learn(training: TrainingSet, dropout: float, epochs: int, learning_rate: float) -> Network:
    draws = np.random.default_rng(training.seed)
    side = math.ceil(math.sqrt(training.inputs.shape[1]))
    flattened = math.ceil(side / 4) ** 2 * CHANNELS[1]
    weights = {
        "convolutions": [
            layer(draws, KERNEL, KERNEL, 1, CHANNELS[0]),
            layer(draws, KERNEL, KERNEL, *CHANNELS),
        ],
        "hidden": [layer(draws, flattened, HIDDEN[0]), layer(draws, *HIDDEN)],
        "output": layer(draws, HIDDEN[1], len(training.labels)),
    }
    return train(Folded(side, dropout), weights, training, epochs, learning_rate)

"""Kim's (2014) network: embed, convolve at several widths, pool over the text, drop out, decide."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from onrecord.arrays import Ints
from onrecord.features.sequences import FIRST_WORD, PADDING
from onrecord.models.declaration import Lesson
from onrecord.models.neural.training import BATCH, Network, Weights, apply, drop, layer, train
from onrecord.models.neural.vectors import read_vectors

NARROWEST_BATCH = 32
BATCH_TOKENS = 2048  # a larger batch no longer fits in the processor's cache


@dataclass(frozen=True)
class Kim:
    pooling: str
    dropout: float
    frozen: bool

    def widths(self, inputs: Ints) -> Ints:
        lengths = np.count_nonzero(inputs, axis=1).clip(NARROWEST_BATCH)
        return np.asarray(2 ** np.ceil(np.log2(lengths)).astype(int))

    def batch_rows(self, width: int) -> int:
        return min(BATCH, max(8, BATCH_TOKENS // width))

    def batch(self, inputs: Ints, rows: Ints, width: int) -> Ints:
        tokens = inputs[rows, :width]
        return np.pad(tokens, ((0, 0), (0, width - tokens.shape[1])))

    def logits(self, weights: Weights, batch: Any, dropout_key: Any) -> Any:
        table = jax.lax.stop_gradient(weights["vectors"]) if self.frozen else weights["vectors"]
        is_token = batch != PADDING
        embedded = table[batch] * is_token[..., None]
        pooled = [self.pool(filters, embedded, is_token.sum(1)) for filters in weights["filters"]]
        return apply(weights["output"], drop(jnp.hstack(pooled), self.dropout, dropout_key))

    def pool(self, filters: Weights, embedded: Any, lengths: Any) -> Any:
        """Over the windows that touch the text, so that padding never changes a score."""
        width, _, count = filters["kernel"].shape
        places = embedded.shape[1] + width - 1
        padded = jnp.pad(embedded, ((0, 0), (width - 1, width - 1), (0, 0)))
        windows = jnp.concatenate([padded[:, i : i + places] for i in range(width)], axis=2)
        found = windows @ filters["kernel"].reshape(-1, count)
        touches = (jnp.arange(places) < lengths[:, None] + width - 1)[..., None]
        if self.pooling == "mean":
            active = jax.nn.relu(found + filters["bias"]) * touches
            return active.sum(1) / touches.sum(1).clip(1)
        return jax.nn.relu(jnp.where(touches, found, -1e9).max(1) + filters["bias"])


def learn(
    lesson: Lesson,
    widths: list[int],
    filters: int,
    dimensions: int,
    pooling: str,
    dropout: float,
    vectors: str | None,
    frozen: bool,
    epochs: int,
    learning_rate: float,
) -> Network:
    draws = np.random.default_rng(lesson.seed)
    known = read_vectors(Path(vectors), lesson.words) if vectors else {}
    spread = float(np.std(list(known.values()))) if known else 0.05
    dimensions = len(next(iter(known.values()))) if known else dimensions
    table = draws.normal(0, spread, (FIRST_WORD + len(lesson.words), dimensions))
    for place, vector in known.items():
        table[FIRST_WORD + place] = vector
    weights = {
        "vectors": table.astype(np.float32),
        "filters": [layer(draws, width, dimensions, filters) for width in widths],
        "output": layer(draws, filters * len(widths), len(lesson.labels)),
    }
    return train(Kim(pooling, dropout, frozen), weights, lesson, epochs, learning_rate)

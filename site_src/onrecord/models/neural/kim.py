"""Kim's (2014) network: embed, convolve at several widths, pool over the text, drop out, decide."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from onrecord.arrays import Ints, offsets_of, owners, spans
from onrecord.errors import InputError
from onrecord.models.neural.loop import BATCH, Network, Weights, apply, drop, layer, train
from onrecord.models.neural.vectors import read_vectors
from onrecord.models.spec import TrainingSet
from onrecord.text.sequences import FIRST_WORD, PADDING

STREAM = 4096  # tokens in a batch, at most; past this, memory is mapped afresh at every step
CHUNK = 8  # each text starts at a multiple of this


class Stream(NamedTuple):
    """Texts end to end, with a gap after each. Padding each to the longest would waste far more."""

    tokens: Ints
    past_end: Ints  # for each place, how far it lies beyond the end of its text
    owners: Ints  # for each chunk, its text


@dataclass(frozen=True)
class Kim:
    pooling: str
    dropout: float
    frozen: bool
    widest: int

    def batches(self, inputs: Ints, order: Ints) -> Iterator[tuple[Ints, Stream]]:
        lengths = np.count_nonzero(inputs, axis=1)[order]
        rooms = -(-(lengths + self.widest - 1).clip(1) // CHUNK) * CHUNK
        usual = min(STREAM, BATCH * int(rooms.sum() // max(len(rooms), 1)))
        size, ends, start = rooms.max(initial=usual), offsets_of(rooms), 0
        while start < len(order):
            stop = min(start + BATCH, int(np.searchsorted(ends, ends[start] + size, "right")) - 1)
            rows, room, length = (values[start:stop] for values in (order, rooms, lengths))
            owner, place = owners(room), spans(np.zeros_like(room), room)
            stream = np.full((3, size), [[PADDING], [self.widest], [BATCH]], dtype=np.int32)
            stream[1:, : len(owner)] = place - length[owner], owner
            real = np.flatnonzero(place < length[owner])
            stream[0, real] = inputs[rows[owner[real]], place[real]]
            yield rows, Stream(stream[0], stream[1], stream[2, ::CHUNK])
            start = stop

    def logits(self, weights: Weights, batch: Stream, dropout_key: Any) -> Any:
        table = jax.lax.stop_gradient(weights["vectors"]) if self.frozen else weights["vectors"]
        embedded = table[batch.tokens] * (batch.tokens != PADDING)[:, None]
        pooled = [self.pool(filters, embedded, batch) for filters in weights["filters"]]
        return apply(weights["output"], drop(jnp.hstack(pooled), self.dropout, dropout_key))

    def pool(self, filters: Weights, embedded: Any, batch: Stream) -> Any:
        """Over the windows that touch a text, so that gaps and neighbours never change a score."""
        width, _, count = filters["kernel"].shape
        padded = jnp.pad(embedded, ((width - 1, 0), (0, 0)))
        windows = jnp.hstack([padded[shift : shift + len(embedded)] for shift in range(width)])
        found = (windows @ filters["kernel"].reshape(-1, count)).reshape(-1, CHUNK, count)
        touches = (batch.past_end < width - 1).reshape(-1, CHUNK, 1)
        if self.pooling == "mean":
            active = jax.nn.relu(found + filters["bias"]) * touches
            total, windows = (
                jax.ops.segment_sum(v.sum(1), batch.owners, BATCH) for v in (active, touches)
            )
            return total / windows.clip(1)
        found = jnp.where(touches, found, -1e9)
        # Masking has a cheaper gradient than `max`, which counts ties.
        is_peak = found.argmax(1, keepdims=True) == jnp.arange(CHUNK)[:, None]
        peaks = jax.ops.segment_max(jnp.where(is_peak, found, 0).sum(1), batch.owners, BATCH)
        return jax.nn.relu(peaks + filters["bias"])


def learn(
    training: TrainingSet,
    widths: list[int],
    filters: int,
    dimensions: int | None,
    pooling: str,
    dropout: float,
    vectors: str | None,
    frozen: bool,
    epochs: int,
    learning_rate: float,
) -> Network:
    draws = np.random.default_rng(training.seed)
    known = read_vectors(Path(vectors), training.words) if vectors else {}
    spread = float(np.std(list(known.values()))) if known else 0.05
    if known:
        found = len(next(iter(known.values())))
        if dimensions not in (None, found):
            raise InputError(f"{vectors} has {found} dimensions, but `dimensions` is {dimensions}.")
        dimensions = found
    assert dimensions is not None
    table = draws.normal(0, spread, (FIRST_WORD + len(training.words), dimensions))
    for place, vector in known.items():
        table[FIRST_WORD + place] = vector
    weights = {
        "vectors": table.astype(np.float32),
        "filters": [layer(draws, width, dimensions, filters) for width in widths],
        "output": layer(draws, filters * len(widths), len(training.labels)),
    }
    return train(
        Kim(pooling, dropout, frozen, max(widths)), weights, training, epochs, learning_rate
    )

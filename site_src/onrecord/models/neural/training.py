"""The training loop that both networks share."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import jax
import jax.numpy as jnp
import numpy as np
import optax

from onrecord.arrays import Floats, Ints
from onrecord.models.declaration import Lesson
from onrecord.models.stopping import best_epoch

Weights = dict[str, Any]

BATCH = 64
LEAST_STEPS = 50  # an epoch passes over a small corpus until it has taken this many steps


class Architecture(Protocol):
    """Hashable, since JAX compiles once for each architecture and width."""

    def widths(self, inputs: Any) -> Ints:
        """How wide a batch each row needs. Rows of one width are batched together."""

    def batch_rows(self, width: int) -> int: ...

    def batch(self, inputs: Any, rows: Ints, width: int) -> Any: ...

    def logits(self, weights: Weights, batch: Any, dropout_key: Any) -> Any: ...


def batches(
    architecture: Architecture, widths: Ints, order: Ints
) -> Iterator[tuple[Ints, int, int]]:
    """Rows, filled up to one shape; how many of them are real; and their width."""
    for width in np.unique(widths).tolist():
        rows, size = order[widths[order] == width], architecture.batch_rows(width)
        for start in range(0, len(rows), size):
            real = rows[start : start + size]
            yield np.resize(real, size), len(real), width


@partial(jax.jit, static_argnums=0)
def infer(architecture: Architecture, weights: Weights, batch: Any) -> Any:
    return architecture.logits(weights, batch, None)


@dataclass(frozen=True)
class Network:
    architecture: Architecture
    weights: Weights

    @property
    def parameters(self) -> int:
        return sum(array.size for array in jax.tree.leaves(self.weights))

    def scores(self, inputs: Any) -> Floats:
        widths, weights = self.architecture.widths(inputs), jax.device_put(self.weights)
        scores = np.zeros((len(widths), len(self.weights["output"]["bias"])))
        for rows, real, width in batches(self.architecture, widths, np.arange(len(widths))):
            logits = infer(self.architecture, weights, self.architecture.batch(inputs, rows, width))
            scores[rows[:real]] = np.asarray(logits)[:real]
        return scores


def layer(draws: np.random.Generator, *shape: int) -> Weights:
    spread = np.sqrt(1 / np.prod(shape[:-1]))
    kernel = draws.normal(0, spread, shape).astype(np.float32)
    return {"kernel": kernel, "bias": np.zeros(shape[-1], np.float32)}


def apply(weights: Weights, values: Any) -> Any:
    return values @ weights["kernel"] + weights["bias"]


def drop(values: Any, rate: float, key: Any) -> Any:
    if key is None or not rate:
        return values
    return jnp.where(jax.random.bernoulli(key, 1 - rate, values.shape), values / (1 - rate), 0)


@partial(jax.jit, static_argnums=(0, 1), donate_argnums=(2, 3))
def step(
    architecture: Architecture,
    learning_rate: float,
    weights: Weights,
    state: Any,
    batch: Any,
    truth: Any,
    shares: Any,
    noise: Any,
) -> tuple[Weights, Any]:
    def loss(weights: Weights) -> Any:
        logits = architecture.logits(weights, batch, jax.random.key(noise))
        return shares @ optax.softmax_cross_entropy_with_integer_labels(logits, truth)

    changes, state = optax.adam(learning_rate).update(jax.grad(loss)(weights), state)
    return optax.apply_updates(weights, changes), state


def train(
    architecture: Architecture, weights: Weights, lesson: Lesson, epochs: int, learning_rate: float
) -> Network:
    draws = np.random.default_rng(lesson.seed)
    state = optax.adam(learning_rate).init(weights)
    widths = architecture.widths(lesson.inputs)
    importance = np.ones(len(widths)) if lesson.weights is None else lesson.weights

    def epoch() -> Network:
        nonlocal weights, state
        plan: list[tuple[Ints, int, int]] = []
        while len(plan) < LEAST_STEPS:
            plan += batches(architecture, widths, draws.permutation(len(widths)))
        for turn in draws.permutation(len(plan)):
            rows, real, width = plan[turn]
            shares = (importance[rows] * (np.arange(len(rows)) < real) / BATCH).astype(np.float32)
            batch, noise = architecture.batch(lesson.inputs, rows, width), draws.integers(2**31)
            weights, state = step(
                architecture,
                learning_rate,
                weights,
                state,
                batch,
                lesson.truth[rows],
                shares,
                noise,
            )
        return Network(architecture, jax.tree.map(np.array, weights))

    weights = jax.tree.map(jnp.array, weights)
    return best_epoch(epoch, lesson, epochs)

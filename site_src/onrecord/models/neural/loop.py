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
from onrecord.models.spec import TrainingSet
from onrecord.models.stopping import best_epoch

Weights = dict[str, Any]

BATCH = 64
LEAST_STEPS = 50  # an epoch passes over a small corpus until it has taken this many steps


class Architecture(Protocol):
    """Hashable, since JAX compiles once for each architecture."""

    def batches(self, inputs: Any, order: Ints) -> Iterator[tuple[Ints, Any]]:
        """Up to BATCH rows at a time, and their inputs, always in one shape."""

    def logits(self, weights: Weights, batch: Any, dropout_key: Any) -> Any:
        """[BATCH, classes]; rows past the real ones are ignored."""


@partial(jax.jit, static_argnums=0)
def infer(architecture: Architecture, weights: Weights, batch: Any) -> Any:
    return architecture.logits(weights, batch, None)


@dataclass(frozen=True)
class Network:
    architecture: Architecture
    weights: Weights
    epochs: int

    @property
    def parameters(self) -> int:
        return sum(array.size for array in jax.tree.leaves(self.weights))

    def scores(self, inputs: Any) -> Floats:
        weights, order = jax.device_put(self.weights), np.arange(inputs.shape[0])
        found = [
            np.asarray(infer(self.architecture, weights, batch))[: len(rows)]
            for rows, batch in self.architecture.batches(inputs, order)
        ]
        return np.vstack([np.zeros((0, len(weights["output"]["bias"]))), *found])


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
    architecture: Architecture,
    weights: Weights,
    training: TrainingSet,
    epochs: int,
    learning_rate: float,
) -> Network:
    draws = np.random.default_rng(training.seed)
    state = optax.adam(learning_rate).init(weights)
    importance = np.ones(len(training.truth)) if training.weights is None else training.weights

    def epoch(number: int) -> Network:
        nonlocal weights, state
        steps = 0
        while steps < LEAST_STEPS:
            for rows, batch in architecture.batches(
                training.inputs, draws.permutation(len(importance))
            ):
                truth, shares = np.zeros(BATCH, np.int32), np.zeros(BATCH, np.float32)
                truth[: len(rows)], shares[: len(rows)] = (
                    training.truth[rows],
                    importance[rows] / BATCH,
                )
                noise, steps = draws.integers(2**31), steps + 1
                weights, state = step(
                    architecture, learning_rate, weights, state, batch, truth, shares, noise
                )
        return Network(architecture, jax.tree.map(np.array, weights), number)

    weights = jax.tree.map(jnp.array, weights)
    return best_epoch(epoch, training, epochs)

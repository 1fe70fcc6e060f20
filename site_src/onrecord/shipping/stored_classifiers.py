"""Classifiers as a model file holds them. `StoredClassifier` lists all that a file may name."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from onrecord.models import neural
from onrecord.models.guessing import Guess, LabelsGuess
from onrecord.models.linear import Linear
from onrecord.models.nonlinear import Dense, KernelMachine, Neighbours
from onrecord.models.pretrained.fine_tuned import FineTuned
from onrecord.models.spec import Classifier
from onrecord.shipping.stored import (
    ClassNumber,
    FloatTensor,
    FloatVector,
    IntMatrix,
    IntVector,
    Stored,
    StoredLayer,
    StoredRows,
)
from onrecord.shipping.stored_encoder import StoredEncoder
lazy from onrecord.models.neural.folded import Folded
lazy from onrecord.models.neural.kim import Kim
lazy from onrecord.models.neural.loop import Network


class StoredGuess(Stored):
    kind: Literal["guess"] = "guess"
    shares: FloatVector
    seed: NonNegativeInt | None

    @classmethod
    def of(cls, guess: Guess) -> Self:
        return cls(shares=guess.shares, seed=guess.seed)

    def restored(self) -> Guess:
        return Guess(self.shares, self.seed)


class StoredLabelsGuess(Stored):
    kind: Literal["labels_guess"] = "labels_guess"
    shares: FloatVector
    seed: NonNegativeInt | None
    commonest: IntVector

    @classmethod
    def of(cls, guess: LabelsGuess) -> Self:
        return cls(shares=guess.shares, seed=guess.seed, commonest=guess.commonest)

    def restored(self) -> LabelsGuess:
        return LabelsGuess(self.shares, self.seed, self.commonest)


class StoredLinear(Stored):
    kind: Literal["linear"] = "linear"
    steps: IntMatrix
    step: float
    bias: FloatVector

    @classmethod
    def of(cls, linear: Linear) -> Self:
        return cls(steps=linear.steps, step=linear.step, bias=linear.bias)

    def restored(self) -> Linear:
        return Linear(self.steps, self.step, self.bias)


class StoredNeighbours(Stored):
    kind: Literal["neighbours"] = "neighbours"
    rows: StoredRows
    labels: list[ClassNumber]
    k: PositiveInt

    @classmethod
    def of(cls, model: Neighbours) -> Self:
        return cls(rows=StoredRows.of(model.kept), labels=model.truth.tolist(), k=model.k)

    def restored(self) -> Neighbours:
        return Neighbours(self.rows.restored(), np.array(self.labels), self.k)


class StoredKernelSvm(Stored):
    kind: Literal["kernel_svm"] = "kernel_svm"
    rows: StoredRows
    rows_per_class: list[NonNegativeInt]
    coefficients: FloatTensor
    intercepts: FloatVector
    gamma: float

    @classmethod
    def of(cls, machine: KernelMachine) -> Self:
        return cls(
            rows=StoredRows.of(machine.kept),
            rows_per_class=machine.kept_per_class.tolist(),
            coefficients=machine.coefficients,
            intercepts=machine.intercepts,
            gamma=machine.gamma,
        )

    def restored(self) -> KernelMachine:
        kept, per_class = self.rows.restored(), np.array(self.rows_per_class)
        return KernelMachine(kept, per_class, self.coefficients, self.intercepts, self.gamma)


class StoredDense(Stored):
    kind: Literal["dense"] = "dense"
    layers: list[StoredLayer] = Field(min_length=2, max_length=2)
    epochs: int

    @classmethod
    def of(cls, dense: Dense) -> Self:
        pairs = zip(dense.weights, dense.biases, strict=True)
        layers = [StoredLayer(kernel=kernel, bias=bias) for kernel, bias in pairs]
        return cls(layers=layers, epochs=dense.epochs)

    def restored(self) -> Dense:
        layers = self.layers
        return Dense([one.kernel for one in layers], [one.bias for one in layers], self.epochs)


class StoredSequenceCnn(Stored):
    kind: Literal["sequence_cnn"] = "sequence_cnn"
    pooling: str = Field(pattern="^(max|mean)$")
    vectors: FloatTensor
    filters: list[StoredLayer]
    output: StoredLayer
    epochs: int

    @classmethod
    def of(cls, network: Network, architecture: Kim) -> Self:
        weights = network.weights
        return cls(
            pooling=architecture.pooling,
            vectors=weights["vectors"],
            filters=[StoredLayer.of(layer) for layer in weights["filters"]],
            output=StoredLayer.of(weights["output"]),
            epochs=network.epochs,
        )

    def restored(self) -> Network:
        neural.check_installed("cnn")
        weights = {
            "vectors": self.vectors,
            "filters": [layer.restored() for layer in self.filters],
            "output": self.output.restored(),
        }
        widest = max(len(layer.kernel) for layer in self.filters)
        architecture = Kim(self.pooling, dropout=0, frozen=False, widest=widest)
        return Network(architecture, weights, self.epochs)


class StoredFoldedCnn(Stored):
    kind: Literal["folded_cnn"] = "folded_cnn"
    side: int = Field(ge=1, le=1_000)
    convolutions: list[StoredLayer]
    hidden: list[StoredLayer]
    output: StoredLayer
    epochs: int

    @classmethod
    def of(cls, network: Network, architecture: Folded) -> Self:
        weights = network.weights
        return cls(
            side=architecture.side,
            convolutions=[StoredLayer.of(layer) for layer in weights["convolutions"]],
            hidden=[StoredLayer.of(layer) for layer in weights["hidden"]],
            output=StoredLayer.of(weights["output"]),
            epochs=network.epochs,
        )

    def restored(self) -> Network:
        neural.check_installed("folded_cnn")
        weights = {
            "convolutions": [layer.restored() for layer in self.convolutions],
            "hidden": [layer.restored() for layer in self.hidden],
            "output": self.output.restored(),
        }
        return Network(Folded(self.side, dropout=0), weights, self.epochs)


class StoredFineTune(Stored):
    kind: Literal["fine_tune"] = "fine_tune"
    encoder: StoredEncoder
    output: StoredLayer
    epochs: int

    @classmethod
    def of(cls, model: FineTuned) -> Self:
        output = StoredLayer(kernel=model.kernel, bias=model.bias)
        return cls(encoder=StoredEncoder.of(model.encoder), output=output, epochs=model.epochs)

    def restored(self) -> FineTuned:
        return FineTuned(self.encoder.restored(), self.output.kernel, self.output.bias, self.epochs)


StoredClassifier = Annotated[
    StoredGuess
    | StoredLabelsGuess
    | StoredLinear
    | StoredNeighbours
    | StoredKernelSvm
    | StoredDense
    | StoredSequenceCnn
    | StoredFoldedCnn
    | StoredFineTune,
    Field(discriminator="kind"),
]


def stored_classifier(classifier: Classifier) -> StoredClassifier:
    match classifier:
        case LabelsGuess():
            return StoredLabelsGuess.of(classifier)
        case Guess():
            return StoredGuess.of(classifier)
        case Linear():
            return StoredLinear.of(classifier)
        case Neighbours():
            return StoredNeighbours.of(classifier)
        case KernelMachine():
            return StoredKernelSvm.of(classifier)
        case Dense():
            return StoredDense.of(classifier)
        case FineTuned():
            return StoredFineTune.of(classifier)
    # Only a network is left, so JAX is there to be imported.
    match classifier:
        case Network(architecture=Kim() as kim):
            return StoredSequenceCnn.of(classifier, kim)
        case Network(architecture=Folded() as folded):
            return StoredFoldedCnn.of(classifier, folded)
    raise TypeError(f"{type(classifier).__name__} has no stored form.")

"""Two image networks, at small scale, on word counts folded into a square."""

from collections.abc import Callable
from copy import deepcopy
from itertools import pairwise, starmap
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from torch import nn

SIDE, CHANNELS, BATCH, PATIENCE = 32, (16, 32, 64), 64, 3


def convolution(
    inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1
) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs))


class ResidualBlock(nn.Module):
    """The basic block of ResNet (He et al., 2016), which here halves the image."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.shortcut = convolution(inputs, outputs, 1, 2)
        self.branch = nn.Sequential(
            convolution(inputs, outputs, 3, 2), nn.ReLU(), convolution(outputs, outputs, 3)
        )

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return torch.relu(self.shortcut(images) + self.branch(images))


class ShuffleUnit(nn.Module):
    """The unit of ShuffleNet (Zhang et al., 2018) that halves the image, with two groups."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        narrow = outputs // 4
        self.shortcut = nn.AvgPool2d(3, 2, 1)
        self.branch = nn.Sequential(
            convolution(inputs, narrow, 1, groups=2),
            nn.ReLU(),
            nn.ChannelShuffle(2),
            convolution(narrow, narrow, 3, 2, groups=narrow),
            convolution(narrow, outputs - inputs, 1, groups=2),
        )

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return torch.relu(torch.cat([self.shortcut(images), self.branch(images)], dim=1))


class ImageNetwork(ClassifierMixin, BaseEstimator):
    """It stops early, on a tenth of the rows that it is given."""

    def __init__(
        self, block: Callable[[int, int], nn.Module], epochs: int = 15, random_state: Any = None
    ) -> None:
        self.block, self.epochs, self.random_state = block, epochs, random_state

    def untrained(self) -> nn.Module:
        """The usual mean over the image would forget which word a pixel is, so it is flattened."""
        return nn.Sequential(
            convolution(1, CHANNELS[0], 3, 2),
            nn.ReLU(),
            *starmap(self.block, pairwise(CHANNELS)),
            nn.Flatten(),
            nn.Dropout(0.5),
            nn.Linear(CHANNELS[-1] * (SIDE >> len(CHANNELS)) ** 2, len(self.classes_)),
        )

    def fit(self, counts: Any, labels: Any) -> Self:
        torch.manual_seed(self.random_state)
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        images, truth, network = folded(counts), torch.tensor(numbers), self.untrained()
        train, held_out = train_test_split(
            torch.arange(len(truth)),
            test_size=0.1,
            stratify=numbers,
            random_state=self.random_state,
        )
        optimiser, losses = torch.optim.AdamW(network.parameters(), 0.002), []
        for epoch in range(self.epochs):
            network.train()
            for rows in train[torch.randperm(len(train))].split(BATCH):
                optimiser.zero_grad()
                nn.functional.cross_entropy(network(images[rows]), truth[rows]).backward()
                optimiser.step()
            with torch.no_grad():
                logits = network.eval()(images[held_out])
            losses.append(nn.functional.cross_entropy(logits, truth[held_out]).item())
            if np.argmin(losses) == epoch:
                self.network_ = deepcopy(network)
            elif np.argmin(losses) == epoch - PATIENCE:
                break
        return self

    def predict_proba(self, counts: Any) -> np.ndarray:
        with torch.no_grad():
            return self.network_(folded(counts)).double().softmax(dim=1).numpy()

    def predict(self, counts: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(counts).argmax(axis=1)]


def folded(counts: Any) -> torch.Tensor:
    pixels = np.pad(counts.toarray(), ((0, 0), (0, SIDE**2 - counts.shape[1])))
    return torch.tensor(pixels, dtype=torch.float32).reshape(-1, 1, SIDE, SIDE)


def on_counts(classifier: BaseEstimator) -> Pipeline:
    words = CountVectorizer(max_features=SIDE**2)
    return make_pipeline(words, FunctionTransformer(np.log1p), classifier)


def resnet() -> Pipeline:
    return on_counts(ImageNetwork(ResidualBlock))


def shufflenet() -> Pipeline:
    return on_counts(ImageNetwork(ShuffleUnit))


def unfolded() -> Pipeline:
    """The control: the very same numbers, with no image."""
    return on_counts(LogisticRegression(max_iter=1000))

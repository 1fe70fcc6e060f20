"""Blocks that read texts through a pretrained sentence encoder."""

from dataclasses import dataclass

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.text.pretrained.encoder import Encoded, SentenceEncoder
from onrecord.text.sequences import RawColumns
from onrecord.text.store import FeatureStore


@dataclass(frozen=True)
class Embeddings:
    """A frozen encoder's vector for each text column."""

    encoder: SentenceEncoder | None = None  # in a preset, it is yet to be chosen

    def encoded(self, store: FeatureStore) -> list[Encoded]:
        assert self.encoder is not None
        return [store.encoded(self.encoder, (name,)) for name in store.texts.columns.columns]

    def class_names(self, store: FeatureStore) -> Floats | None:
        """A vector for each class's name. None for several texts, of which a name is no example."""
        assert self.encoder is not None
        return store.encoded_classes(self.encoder) if store.texts.columns.width == 1 else None

    def fit(self, store: FeatureStore, rows: Ints, truth: Ints) -> Embeddings:
        return self

    def transform(self, store: FeatureStore, rows: Ints) -> Floats:
        parts = [column.vectors[rows] for column in self.encoded(store)]
        if len(parts) == 2:  # a linear model cannot compare two texts by itself
            parts.append(np.abs(parts[0] - parts[1]))
        return np.hstack(parts, dtype=np.float64)


@dataclass(frozen=True)
class WholeRows:
    """For a fine-tune, which reads a row's texts together, and starts from their frozen vector."""

    encoder: SentenceEncoder | None = None

    def encoded(self, store: FeatureStore) -> list[Encoded]:
        assert self.encoder is not None
        return [store.encoded(self.encoder, tuple(store.texts.columns.columns))]

    def fit(self, store: FeatureStore, rows: Ints, truth: Ints) -> RawColumns:
        return RawColumns()


PretrainedBlock = Embeddings | WholeRows

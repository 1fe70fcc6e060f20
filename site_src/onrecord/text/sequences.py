"""Blocks for models that read a text in order: as token numbers, or as the text itself."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from onrecord.arrays import Ints, owners, spans
from onrecord.text.counts import positions
from onrecord.text.store import FeatureStore
from onrecord.text.terms import FittedTerms, Terms
from onrecord.text.texts import Texts

PADDING, UNKNOWN, FIRST_WORD = 0, 1, 2


@dataclass(frozen=True)
class Sequences:
    limit: int = 20_000
    max_tokens: int = 512

    def fit(self, store: FeatureStore, rows: Ints, truth: Ints) -> FittedSequences:
        words = Terms(weighting="count", limit=self.limit).fit(store, rows, truth)
        return FittedSequences(words, self.max_tokens)


@dataclass(frozen=True)
class FittedSequences:
    words: FittedTerms
    max_tokens: int

    def transform(self, store: FeatureStore, rows: Ints) -> Ints:
        """[rows, positions] of token numbers, padded on the right."""
        tokens = store.texts.tokens
        numbers = positions(tokens.keys, self.words.keys[0]) + FIRST_WORD  # an absent -1 is UNKNOWN
        lengths = tokens.lengths[rows].clip(max=self.max_tokens)
        padded = np.full((len(rows), lengths.max(initial=1)), PADDING, dtype=np.int32)
        places = (owners(lengths), spans(np.zeros_like(lengths), lengths))
        padded[places] = numbers[tokens.ids[spans(tokens.offsets[rows], lengths)]]
        return padded


@dataclass(frozen=True)
class RawColumns:
    """The text columns as they were read, and these others beside them."""

    others: tuple[str, ...] = ()

    def fit(self, store: FeatureStore, rows: Ints, truth: Ints) -> RawColumns:
        return self

    def transform(self, store: FeatureStore, rows: Ints) -> pl.DataFrame:
        return self.select(store.texts, rows)

    def select(self, texts: Texts, rows: Ints) -> pl.DataFrame:
        # New rows may lack a column, which matters only if the estimator asks for it.
        present = [name for name in self.others if name in texts.others.columns]
        return texts.columns[rows].with_columns(texts.others[name][rows] for name in present)

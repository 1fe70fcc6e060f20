"""Counts, measures and vectors of a set of texts, made once and shared by every model."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import sparse

from onrecord.arrays import Floats, Ints, Keys, Mask, block_edges
from onrecord.text import counts
from onrecord.text.counts import Counts
from onrecord.text.measures import MEASURES
from onrecord.text.passages import Repeats, find_repeats
from onrecord.text.pretrained import vectors
from onrecord.text.pretrained.encoder import Encoded, SentenceEncoder
from onrecord.text.texts import Texts

MIN_GROUPS = 3  # a term that fewer training groups hold could point to one person's text
VOCABULARY_TOKENS = 12_000_000  # terms are drawn from this many training tokens at most


@dataclass
class FeatureStore:
    """With no `training` rows, these are new texts, and only a model's own terms are counted."""

    texts: Texts
    groups: Ints | None = None
    training: Ints | None = None
    cache_folder: Path | None = None  # where an encoder's vectors outlast this build
    classes: list[str] = field(default_factory=list)
    counted: dict[tuple[str, int], Counts] = field(default_factory=dict)
    vetted: dict[tuple[str, int], Mask] = field(default_factory=dict)
    measured: dict[str, dict[str, Floats]] = field(default_factory=dict)
    embedded: dict[tuple[SentenceEncoder, tuple[str, ...]], Encoded] = field(default_factory=dict)
    named: dict[SentenceEncoder, Floats] = field(default_factory=dict)

    def counts(self, unit: str, order: int) -> Counts:
        if (unit, order) not in self.counted:
            self.counted[unit, order] = self.count(unit, order)
        return self.counted[unit, order]

    def count(self, unit: str, order: int) -> Counts:
        tokens = self.texts.tokens
        if unit == "characters":
            return counts.count_characters(tokens, order)
        if unit == "pair":
            return counts.count_pair(tokens, order)
        frequent = counts.frequent_ngrams(tokens.take(self.vocabulary_rows), order, MIN_GROUPS)
        return counts.count_words(tokens, order, frequent)

    @property
    def vocabulary_rows(self) -> Ints:
        assert self.training is not None
        return self.for_vocabulary(self.training)

    def for_vocabulary(self, rows: Ints) -> Ints:
        """Rows come in hash order, so the first are a random sample."""
        return rows[: block_edges(self.texts.tokens.lengths[rows], VOCABULARY_TOKENS)[1]]

    def select(self, unit: str, order: int, keys: Keys, rows: Ints) -> sparse.csr_array:
        """The counts of these terms in these rows."""
        if self.training is None and unit == "words":
            return counts.count_words(self.texts.tokens.take(rows), order, keys).matrix
        known = self.counts(unit, order)
        columns = counts.positions(keys, known.keys)
        matrix = known.matrix[rows]
        matrix.resize(len(rows), len(known.keys) + 1)  # an empty last column for absent terms
        return matrix[:, columns]

    def measures(self, family: str) -> dict[str, Floats]:
        if family not in self.measured:
            self.measured[family] = MEASURES[family](self.texts)
        return self.measured[family]

    def encoded(self, encoder: SentenceEncoder, columns: tuple[str, ...]) -> Encoded:
        """A vector for each row, from these text columns read together."""
        if (encoder, columns) not in self.embedded:
            rows = self.texts.columns[list(columns)].rows()
            self.embedded[encoder, columns] = vectors.encoded(encoder, rows, self.cache_folder)
        return self.embedded[encoder, columns]

    def encoded_classes(self, encoder: SentenceEncoder) -> Floats:
        if encoder not in self.named:
            names = [(name.replace("_", " "),) for name in self.classes]
            self.named[encoder] = vectors.encoded(encoder, names, self.cache_folder).vectors
        return self.named[encoder]

    def is_widespread(
        self, matrix: sparse.csr_array, rows: Ints, unit: str = "words", order: int = 1
    ) -> Mask:
        """Which terms may be published, given the counts of all such terms in these rows."""
        return (self.groups_holding(matrix, rows) >= MIN_GROUPS) & self.is_publishable(unit, order)

    def is_publishable(self, unit: str, order: int) -> Mask:
        """Which terms enough training groups hold, when a shared passage counts only once."""
        if (unit, order) not in self.vetted:
            self.vetted[unit, order] = self.vet(unit, order)
        return self.vetted[unit, order]

    def vet(self, unit: str, order: int) -> Mask:
        if unit == "pair":  # each of its terms names one word
            words = self.counts("words", 1).keys[self.is_publishable("words", 1)]
            return counts.positions(self.texts.tokens.keys, words) >= 0
        known, rows, repeats = self.counts(unit, order), self.vocabulary_rows, self.repeats
        if unit == "characters":
            by_repeat = counts.count_characters(repeats.tokens, order).matrix
        else:
            by_repeat = counts.count_words(repeats.tokens, order, known.keys).matrix
        repeated = membership(repeats.rows, len(rows)).astype(np.int32) @ by_repeat
        return self.groups_holding(known.matrix[rows] > repeated, rows) >= MIN_GROUPS

    @cached_property
    def repeats(self) -> Repeats:
        assert self.groups is not None
        rows = self.vocabulary_rows
        return find_repeats(self.texts.tokens.take(rows), self.groups[rows])

    def groups_holding(self, matrix: sparse.csr_array, rows: Ints) -> Ints:
        """How many groups hold each term, given the counts in these rows."""
        assert self.groups is not None
        _, group, sizes = np.unique(self.groups[rows], return_inverse=True, return_counts=True)
        related = np.flatnonzero(sizes[group] > 1)
        members = membership(group[related], len(sizes))
        theirs = matrix[related].astype(bool)
        return (
            document_frequency(matrix)
            - document_frequency(theirs)
            + document_frequency(members @ theirs)
        )


def membership(owners: Ints, count: int) -> sparse.csr_array:
    """[owners, items]: multiplying by it gathers the items' rows under their owners."""
    cells = (owners, np.arange(len(owners)))
    return sparse.csr_array((np.ones(len(owners), bool), cells), (count, len(owners)))


def document_frequency(matrix: sparse.csr_array) -> Ints:
    """How many rows hold each column."""
    found = np.zeros(matrix.shape[1], dtype=np.int64)
    np.add.at(found, matrix.indices, 1)
    return found

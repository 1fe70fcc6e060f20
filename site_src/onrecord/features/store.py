"""Counts and measures of a set of texts, made once and shared by every model."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from onrecord.arrays import Floats, Ints, Keys, Mask, block_edges
from onrecord.corpus.corpus import Texts
from onrecord.features import counts
from onrecord.features.counts import Counts
from onrecord.features.measures import MEASURES

MIN_GROUPS = 3  # a term that fewer training groups hold could point to one person's text
VOCABULARY_TOKENS = 12_000_000  # terms are drawn from this many training tokens at most


@dataclass
class Store:
    """With no `training` rows, these are new texts, and only a model's own terms are counted."""

    texts: Texts
    groups: Ints | None = None
    training: Ints | None = None
    counted: dict[tuple[str, int], Counts] = field(default_factory=dict)
    measured: dict[str, dict[str, Floats]] = field(default_factory=dict)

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
        assert self.training is not None
        sample = self.for_vocabulary(self.training)
        frequent = counts.frequent_ngrams(tokens.take(sample), order, MIN_GROUPS)
        return counts.count_words(tokens, order, frequent)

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

    def is_widespread(self, matrix: sparse.csr_array, rows: Ints) -> Mask:
        """Which terms enough groups hold, given the counts in these rows."""
        assert self.groups is not None
        _, group, sizes = np.unique(self.groups[rows], return_inverse=True, return_counts=True)
        related = np.flatnonzero(sizes[group] > 1)
        members = sparse.csr_array(
            (np.ones(len(related), bool), (group[related], np.arange(len(related)))),
            (len(sizes), len(related)),
        )
        theirs = matrix[related].astype(bool)
        return holders(matrix) - holders(theirs) + holders(members @ theirs) >= MIN_GROUPS


def holders(matrix: sparse.csr_array) -> Ints:
    """How many rows hold each column."""
    found = np.zeros(matrix.shape[1], dtype=np.int64)
    np.add.at(found, matrix.indices, 1)
    return found

"""A block of term features: which terms a model keeps, and how it weighs their counts."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.preprocessing import normalize

from onrecord.arrays import Floats, Ints, Keys
from onrecord.stats.labelling import has_label, labels_present
from onrecord.text.counts import positions
from onrecord.text.store import FeatureStore, document_frequency

IDF_STEPS = 1000  # kept as whole thousandths, so the browser has exactly the same values


@dataclass(frozen=True)
class Terms:
    unit: Literal["words", "characters", "pair"] = "words"
    orders: tuple[int, ...] = (1,)
    weighting: Literal["count", "presence", "tfidf"] = "tfidf"
    limit: int = 100_000
    by_association: bool = False  # past the limit, keep the most telling, not the commonest

    def fit(self, store: FeatureStore, rows: Ints, truth: Ints) -> FittedTerms:
        rows = store.for_vocabulary(rows)
        truth, keys, frequencies, ranks_by = truth[: len(rows)], [], [], []
        for order in self.orders:
            counts = store.counts(self.unit, order)
            matrix = counts.matrix[rows]
            frequency = document_frequency(matrix)
            common = np.flatnonzero(store.is_widespread(matrix, rows, self.unit, order))
            keys.append(counts.keys[common])
            frequencies.append(frequency[common])
            ranks_by.append(
                chi_square(matrix, frequency, truth)[common]
                if self.by_association
                else frequencies[-1]
            )
        ranking = np.lexsort((np.concatenate(keys), -np.concatenate(ranks_by)))[: self.limit]
        block = np.repeat(np.arange(len(keys)), [len(k) for k in keys])
        kept = ranking[np.argsort(block[ranking], kind="stable")]
        idf = 1 + np.log((1 + len(rows)) / (1 + np.concatenate(frequencies)[kept]))
        return FittedTerms(
            self,
            [np.concatenate(keys)[kept[block[kept] == i]] for i in range(len(keys))],
            np.round(idf * IDF_STEPS).astype(np.uint16) if self.weighting == "tfidf" else None,
        )


@dataclass(frozen=True)
class FittedTerms:
    terms: Terms
    keys: list[Keys]  # for each order
    idf: Ints | None

    def counts(self, store: FeatureStore, rows: Ints) -> sparse.csr_array:
        by_order = zip(self.terms.orders, self.keys, strict=True)
        parts = [store.select(self.terms.unit, order, keys, rows) for order, keys in by_order]
        return sparse.hstack(parts, format="csr")

    def transform(self, store: FeatureStore, rows: Ints) -> sparse.csr_array:
        matrix = self.counts(store, rows)
        if self.terms.weighting == "presence":
            matrix.data = np.ones(matrix.nnz)
        elif self.idf is None:
            matrix.data = matrix.data.astype(np.float64)
        else:
            matrix.data = np.log(matrix.data, dtype=np.float64)
            matrix.data += 1
            matrix.data *= self.idf[matrix.indices]
            matrix = normalize(matrix, copy=False) if matrix.nnz else matrix
        return matrix

    def names(self, store: FeatureStore) -> pl.Series:
        spelt = []
        for order, keys in zip(self.terms.orders, self.keys, strict=True):
            counts = store.counts(self.terms.unit, order)
            spelt.append(counts.spell(positions(keys, counts.keys)).alias("term"))
        return pl.concat(spelt)

    def export(self, store: FeatureStore) -> dict[str, Any]:
        return {
            "unit": self.terms.unit,
            "orders": self.terms.orders,
            "weighting": self.terms.weighting,
            "names": self.names(store).to_list(),
            "idf": None if self.idf is None else self.idf.tolist(),
        }


def chi_square(matrix: sparse.csr_array, frequency: Ints, truth: Ints) -> Floats:
    """Of each term's presence against the class, given how many rows hold it."""
    statistic = np.zeros(matrix.shape[1])
    for label in labels_present(truth):
        rows = np.flatnonzero(has_label(truth, label))
        expected = frequency.clip(1) * len(rows) / len(truth)
        statistic += (document_frequency(matrix[rows]) - expected) ** 2 / expected
    return statistic

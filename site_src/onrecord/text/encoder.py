"""A model's feature blocks, fitted and set side by side."""

from dataclasses import dataclass
from typing import Any

from scipy import sparse

from onrecord.arrays import Ints
from onrecord.text.embeddings import Embeddings, PretrainedBlock
from onrecord.text.sequences import FittedSequences, RawColumns, Sequences
from onrecord.text.splines import Splines
from onrecord.text.store import FeatureStore
from onrecord.text.terms import FittedTerms, Terms

Block = Terms | Splines | Sequences | RawColumns | PretrainedBlock


def count_ahead(block: Block, store: FeatureStore) -> None:
    """Do the shared work now, so that it is done once and counts towards no model's time."""
    if isinstance(block, Terms):
        for order in block.orders:
            store.counts(block.unit, order)
            store.is_publishable(block.unit, order)
    elif isinstance(block, Splines):
        store.measures(block.family)
    elif isinstance(block, PretrainedBlock):
        block.encoded(store)
        if isinstance(block, Embeddings):
            block.class_names(store)


@dataclass(frozen=True)
class Encoder:
    blocks: list[Any]

    @classmethod
    def fit(
        cls, blocks: tuple[Block, ...], store: FeatureStore, rows: Ints, truth: Ints
    ) -> Encoder:
        return cls([block.fit(store, rows, truth) for block in blocks])

    @property
    def lacks_terms(self) -> bool:
        """Whether it is meant to count terms, and none survived the vocabulary's limits."""
        blocks = [b.words if isinstance(b, FittedSequences) else b for b in self.blocks]
        kept = [len(keys) for b in blocks if isinstance(b, FittedTerms) for keys in b.keys]
        return bool(kept) and not any(kept)

    @property
    def term_columns(self) -> int:
        return sum(len(keys) for b in self.blocks if isinstance(b, FittedTerms) for keys in b.keys)

    def transform(self, store: FeatureStore, rows: Ints) -> Any:
        parts = [block.transform(store, rows) for block in self.blocks]
        if not parts:
            return sparse.csr_array((len(rows), 0))
        if len(parts) == 1:
            return parts[0]
        return sparse.hstack([sparse.csr_array(part) for part in parts], format="csr")

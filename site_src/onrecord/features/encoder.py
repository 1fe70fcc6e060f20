"""A model's feature blocks, fitted and set side by side."""

from dataclasses import dataclass
from typing import Any

from scipy import sparse

from onrecord.arrays import Ints
from onrecord.features.curves import Curves
from onrecord.features.sequences import RawTexts, Sequences
from onrecord.features.store import Store
from onrecord.features.terms import Terms

Block = Terms | Curves | Sequences | RawTexts


def count_ahead(block: Block, store: Store) -> None:
    """Do the shared work now, so that it is done once and counts towards no model's time."""
    if isinstance(block, Terms):
        for order in block.orders:
            store.counts(block.unit, order)
    elif isinstance(block, Curves):
        store.measures(block.family)


@dataclass(frozen=True)
class Encoder:
    blocks: list[Any]

    @classmethod
    def fit(cls, blocks: tuple[Block, ...], store: Store, rows: Ints, truth: Ints) -> "Encoder":
        return cls([block.fit(store, rows, truth) for block in blocks])

    def transform(self, store: Store, rows: Ints) -> Any:
        parts = [block.transform(store, rows) for block in self.blocks]
        if not parts:
            return sparse.csr_array((len(rows), 0))
        return parts[0] if len(parts) == 1 else sparse.hstack(parts, format="csr")

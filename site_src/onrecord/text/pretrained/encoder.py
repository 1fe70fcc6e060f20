"""Everything that decides a text's vector, and the vectors themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from onrecord.arrays import Floats, Ints, Mask
from onrecord.text.pretrained.checkpoint import Checkpoint

Row = tuple[str, ...]  # a text, or several that are read together


@dataclass(frozen=True)
class SentenceEncoder:
    checkpoint: Checkpoint
    max_tokens: int  # of its own, which are pieces of words; a longer text loses its end


class Encoded(NamedTuple):
    vectors: Floats  # of unit length
    is_cut: Mask
    seconds: Floats  # each text's share of the work, kept so that a cache hides no cost

    def take(self, places: Ints) -> Encoded:
        return Encoded(self.vectors[places], self.is_cut[places], self.seconds[places])

    @classmethod
    def stacked(cls, parts: Sequence[Encoded]) -> Encoded:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

"""Array types, and the few operations on arrays that NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Instants = NDArray[np.datetime64]  # in UTC, to the microsecond
Mask = NDArray[np.bool_]
Keys = NDArray[np.uint64]


def offsets_of(lengths: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges [start, start + length), end to end."""
    offsets = offsets_of(lengths)
    ranges = np.repeat(starts - offsets[:-1], lengths)
    ranges += np.arange(offsets[-1])
    return ranges


def owners(lengths: Ints) -> Ints:
    """For items laid end to end, the row that each belongs to."""
    return np.repeat(np.arange(len(lengths)), lengths)


def block_edges(sizes: Ints, budget: int) -> list[int]:
    """Where to cut a run of items into blocks of about `budget`; there is always one block."""
    block = offsets_of(sizes)[:-1] // budget
    return [0, *(np.flatnonzero(np.diff(block)) + 1).tolist(), len(sizes)]


def runs(ordered: NDArray[Any]) -> tuple[Ints, Ints]:
    """The start and the length of each run of equal values."""
    is_start = np.ones(len(ordered), dtype=bool)
    is_start[1:] = ordered[1:] != ordered[:-1]
    starts = np.flatnonzero(is_start)
    return starts, np.diff(starts, append=len(ordered))


def commonest_confusions(counts: Ints, most: int) -> list[tuple[int, int]]:
    """The row and column of the largest counts off a confusion matrix's diagonal."""
    errors = counts - np.diag(counts.diagonal())
    cells = np.argsort(-errors, axis=None, kind="stable")[: min(most, np.count_nonzero(errors))]
    return [divmod(int(cell), len(counts)) for cell in cells]


def mix(keys: Keys, salt: int = 0) -> Keys:
    """Scramble 64-bit keys, one to one."""
    mixed = keys ^ np.uint64(salt * 0x9E3779B97F4A7C15 % 2**64)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> np.uint64(29)
    mixed *= np.uint64(0x94D049BB133111EB)
    return mixed

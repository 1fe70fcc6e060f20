"""Rows that are not independent: copies of one text, and rows that share a `group`."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from onrecord.arrays import Ints

GIANT_SHARE = 0.1  # half of a fold


def merge_groups(*groupings: Ints) -> Ints:
    """Rows that share a group in any of the groupings end up in one."""
    count = len(groupings[0])
    firsts = []
    for grouping in groupings:
        _, first, inverse = np.unique(grouping, return_index=True, return_inverse=True)
        firsts.append(first[inverse])
    rows = np.tile(np.arange(count), len(groupings))
    links = sparse.coo_array((np.ones(len(rows)), (rows, np.concatenate(firsts))), (count, count))
    return np.asarray(connected_components(links, directed=False)[1])


def value_numbers(column: pl.Series) -> Ints:
    """A number from 1 for each value, and 0 for a blank."""
    values = column.str.strip_chars().replace("", None)
    return values.rank("dense").cast(pl.Int64).fill_null(0).to_numpy()


def form_groups(copies: Ints, column: pl.Series | None, notes: list[str]) -> Ints:
    if column is None:
        return copies
    numbers = value_numbers(column)
    named = np.where(numbers > 0, numbers, -1 - copies)  # a blank joins nobody
    merged, largest_named = merge_groups(copies, named), np.unique_counts(named).counts.max()
    if np.bincount(merged).max() <= max(2 * int(largest_named), GIANT_SHARE * len(merged)):
        return merged
    notes.append(
        "Shared texts would chain many groups into one, so groups were not merged; "
        "training copies of test rows are dropped instead."
    )
    return merge_groups(named)

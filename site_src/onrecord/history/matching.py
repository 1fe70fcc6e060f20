"""Which rows of two datasets are the same rows, going by hashes of their texts."""

import numpy as np

from onrecord.arrays import Ints, Keys, Mask, mix, runs, spans
from onrecord.results import RowHashes

NEW = -1


def match(old: RowHashes, new: RowHashes, labels: tuple[Keys, Keys] | None = None) -> Ints:
    """For each new row, its old row or NEW. Copies of a text pair off by label where they can.

    A row that has gone and one that has come are one row, edited, if they alone share an end.
    """
    same, is_free = np.full(len(new.text), NEW), np.ones(len(old.text), dtype=bool)

    def pair_off(old_keys: Keys, new_keys: Keys, olds: Mask, news: Mask) -> None:
        old_rows, new_rows = np.flatnonzero(olds), np.flatnonzero(news)
        sides = numbered(old_keys[old_rows]), numbered(new_keys[new_rows])
        _, in_old, in_new = np.intersect1d(*sides, return_indices=True)
        same[new_rows[in_new]], is_free[old_rows[in_old]] = old_rows[in_old], False

    if labels:
        old_keys, new_keys = (
            mix(side.text) + own for side, own in zip((old, new), labels, strict=True)
        )
        pair_off(old_keys, new_keys, is_free, same == NEW)
    pair_off(old.text, new.text, is_free, same == NEW)
    for old_end, new_end in ((old.opening, new.opening), (old.ending, new.ending)):
        if is_free.any() and NEW in same:
            olds = is_free & is_distinctive(old_end, old.text)
            pair_off(old_end, new_end, olds, (same == NEW) & is_distinctive(new_end, new.text))
    return same


def numbered(keys: Keys) -> Keys:
    """Keys that tell the first, second and later copies of a key apart."""
    order, copy = np.argsort(keys, kind="stable"), np.zeros(len(keys), dtype=np.uint64)
    _, copies = runs(keys[order])
    copy[order] = spans(np.zeros_like(copies), copies)
    return mix(keys) + copy


def is_distinctive(ends: Keys, texts: Keys) -> Mask:
    _, one_of_each = np.unique(texts, return_index=True)
    distinct, counts = np.unique(ends[one_of_each], return_counts=True)
    return np.isin(ends, distinct[counts == 1])

"""Assigning whole groups to folds, evenly by stratum."""

import numpy as np
from scipy import sparse

from onrecord.arrays import Ints, Keys, mix, runs

FOLDS = 5


def assign_folds(groups: Ints, strata: Ints, content: Keys, seed: int, folds: int = FOLDS) -> Ints:
    """Each row's fold. The order comes from content and seed, never from row order."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    _, strata, totals = np.unique(strata, return_inverse=True, return_counts=True)
    shuffle_key = np.full(len(sizes), 2**64 - 1, dtype=np.uint64)
    np.minimum.at(shuffle_key, groups, content)
    shuffle_key = mix(mix(shuffle_key, seed + 1))
    held = sparse.csr_array((np.ones(len(groups)), (groups, strata)), (len(sizes), len(totals)))
    fold_of = np.zeros(len(sizes), dtype=np.int64)
    filled = np.zeros((folds, len(totals)))

    # Large groups go first, each to the fold that has least of what the group holds.
    for group in np.lexsort((shuffle_key, -np.log2(sizes).astype(int)))[: np.sum(sizes > 1)]:
        entries = slice(held.indptr[group], held.indptr[group + 1])
        columns, rows = held.indices[entries], held.data[entries]
        fold_of[group] = (filled[:, columns] @ (rows / totals[columns] ** 2)).argmin()
        filled[fold_of[group], columns] += rows

    # Single rows then level each stratum, taking the emptiest places in turn.
    singles = np.flatnonzero(sizes == 1)
    singles = singles[np.lexsort((shuffle_key[singles], held.indices[held.indptr[singles]]))]
    stratum_of = held.indices[held.indptr[singles]]
    for start, count in zip(*runs(stratum_of), strict=True):
        stratum = stratum_of[start]
        tie_break = filled.sum(axis=1) / (len(groups) + 1)
        places = filled[:, stratum] + tie_break + np.arange(count)[:, None]
        chosen = np.argsort(places.ravel(), kind="stable")[:count] % folds
        fold_of[singles[start : start + count]] = chosen
        filled[:, stratum] += np.bincount(chosen, minlength=folds)
    return np.random.default_rng(seed).permutation(folds)[fold_of[groups]]

"""Dealing whole groups into folds, evenly by stratum."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from onrecord.arrays import Ints, Keys, mix, runs

FOLDS = 5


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


def deal(groups: Ints, strata: Ints, content: Keys, seed: int, folds: int = FOLDS) -> Ints:
    """Each row's fold. The order of dealing comes from content and seed, never from row order."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    _, strata, totals = np.unique(strata, return_inverse=True, return_counts=True)
    luck = np.full(len(sizes), 2**64 - 1, dtype=np.uint64)
    np.minimum.at(luck, groups, content)
    luck = mix(mix(luck, seed + 1))
    held = sparse.csr_array((np.ones(len(groups)), (groups, strata)), (len(sizes), len(totals)))
    fold_of = np.zeros(len(sizes), dtype=np.int64)
    filled = np.zeros((folds, len(totals)))

    # Large groups go first, each to the fold that has least of what the group holds.
    for group in np.lexsort((luck, -np.log2(sizes).astype(int)))[: np.sum(sizes > 1)]:
        entries = slice(held.indptr[group], held.indptr[group + 1])
        columns, rows = held.indices[entries], held.data[entries]
        fold_of[group] = (filled[:, columns] @ (rows / totals[columns] ** 2)).argmin()
        filled[fold_of[group], columns] += rows

    # Single rows then level each stratum, taking the emptiest places in turn.
    singles = np.flatnonzero(sizes == 1)
    singles = singles[np.lexsort((luck[singles], held.indices[held.indptr[singles]]))]
    stratum_of = held.indices[held.indptr[singles]]
    for start, count in zip(*runs(stratum_of), strict=True):
        stratum = stratum_of[start]
        tie_break = filled.sum(axis=1) / (len(groups) + 1)
        places = filled[:, stratum] + tie_break + np.arange(count)[:, None]
        chosen = np.argsort(places.ravel(), kind="stable")[:count] % folds
        fold_of[singles[start : start + count]] = chosen
        filled[:, stratum] += np.bincount(chosen, minlength=folds)
    return np.random.default_rng(seed).permutation(folds)[fold_of[groups]]

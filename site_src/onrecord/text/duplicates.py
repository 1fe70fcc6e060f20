"""Exact and near duplicates, in time linear in the corpus.

Rows with too many shingles of their own to have a near duplicate are ruled out first. MinHash
proposes pairs among the rest, and each pair is then measured exactly.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from onrecord.arrays import Ints, Keys, Mask, block_edges, mix, offsets_of, owners, runs, spans
from onrecord.text.tokens import BLOCK_TOKENS, Tokens

SHINGLE = 3
JACCARD = 0.8
BANDS, BAND_SIZE = 16, 4  # a pair at the threshold shares a band with probability 0.9998
NEIGHBOURS = 24  # a row is paired with this many others in its bucket, however full that is
SEEN_BITS = 30


@dataclass(frozen=True)
class Duplicates:
    original: Ints  # for each row, the first row with the same tokens
    near: Ints  # [pairs, 2] of originals that nearly match, in order

    def clusters(self) -> Ints:
        """Each row's leader. Members all match their leader, so clusters cannot chain."""
        leader = np.arange(len(self.original))
        for first, second in self.near.tolist():
            if leader[first] == first and leader[second] == second:
                leader[second] = first
        return leader[self.original]

    def copies_of(self, rows: Mask) -> Mask:
        """Which rows equal or nearly match one of `rows`."""
        given = np.zeros(len(rows), dtype=bool)
        given[self.original[rows]] = True
        matched = given.copy()
        for this, other in (self.near.T, self.near.T[::-1]):
            matched[this[given[other]]] = True
        return matched[self.original]


def find_duplicates(tokens: Tokens) -> Duplicates:
    sequences = np.concatenate([sequence_keys(block) for block in tokens.blocks()])
    _, first, inverse = np.unique(sequences, return_index=True, return_inverse=True)
    original = first[inverse]
    is_original = original == np.arange(len(original))
    rows = np.flatnonzero(is_original & (tokens.lengths >= SHINGLE) & may_have_a_match(tokens))
    suspects = tokens.take(rows)
    pairs = propose_pairs(np.hstack([signatures(block) for block in suspects.blocks()]))
    edges = block_edges(suspects.lengths[pairs].sum(axis=1), 8 * BLOCK_TOKENS)
    similarity = np.concatenate([jaccard(suspects, pairs[a:b]) for a, b in pairwise(edges)])
    return Duplicates(original, rows[pairs[similarity >= JACCARD]])


def sequence_keys(tokens: Tokens) -> Keys:
    """A hash of each row: the sum of its tokens' keys, each times a factor for its place."""
    factors = mix(np.arange(1, tokens.lengths.max(initial=0) + 1, dtype=np.uint64)) | np.uint64(1)
    terms = tokens.keys[tokens.ids]
    terms *= factors[spans(np.zeros_like(tokens.lengths), tokens.lengths)]
    totals = np.zeros(len(terms) + 1, dtype=np.uint64)
    np.cumsum(terms, out=totals[1:])
    return np.diff(totals[tokens.offsets])


def may_have_a_match(tokens: Tokens) -> Mask:
    """A shingle that occurs once in the corpus counts against every match of its row."""
    bits = min(SEEN_BITS, len(tokens.ids).bit_length() + 2)
    times_seen = np.zeros(2**bits, dtype=np.int8)  # 0, 1, or more
    blocks = []
    for block in tokens.blocks():
        keys, counts = block.ngrams(SHINGLE)
        blocks.append(((keys >> np.uint64(64 - bits)).astype(np.int32), counts))
        slots = np.sort(blocks[-1][0])
        times_seen[slots] = np.minimum(times_seen[slots] + 1, 2)
        times_seen[slots[1:][slots[1:] == slots[:-1]]] = 2
    enough = []
    for slots, counts in blocks:
        shared = np.diff(offsets_of(times_seen[slots] >> 1)[offsets_of(counts)])
        enough.append(shared >= JACCARD * counts - 1e-9)
    return np.concatenate(enough)


def signatures(tokens: Tokens) -> Ints:
    """[hashes, rows]: the least value of each hash over each row's shingles."""
    keys, counts = tokens.ngrams(SHINGLE)
    shingles, starts = (mix(keys) >> np.uint64(32)).astype(np.uint32), offsets_of(counts)[:-1]
    odd = np.random.default_rng(0).integers(2**32, size=BANDS * BAND_SIZE, dtype=np.uint32) | 1
    return np.array([np.minimum.reduceat(shingles * factor, starts) for factor in odd])


def propose_pairs(minima: Ints) -> Ints:
    count = minima.shape[1]
    sketches = np.ascontiguousarray(minima.T).astype(np.uint8)
    found = np.zeros(0, dtype=np.int64)
    for band in range(BANDS):
        bucket = np.zeros(count, dtype=np.uint64)
        for values in minima[band * BAND_SIZE : (band + 1) * BAND_SIZE]:
            bucket = mix(bucket + values)
        order = np.lexsort((minima[band * BAND_SIZE - 1], bucket))
        starts, sizes = runs(bucket[order])
        later = np.repeat(starts + sizes, sizes) - np.arange(count) - 1
        # Every row also meets its bucket's first row, so that a large cluster finds one leader.
        meetings = [(np.repeat(np.minimum.reduceat(order, starts), sizes), order)]
        for step in range(1, min(NEIGHBOURS + 1, int(sizes.max(initial=0)))):
            places = np.flatnonzero(later >= step)
            meetings.append((order[places], order[places + step]))
        codes = [found]
        for one, other in meetings:
            agreement = (sketches[one] == sketches[other]).mean(axis=1)
            close = (agreement >= JACCARD - 0.2) & (one != other)
            codes.append((np.minimum(one, other) * count + np.maximum(one, other))[close])
        found = np.sort(np.concatenate(codes))
        found = found[runs(found)[0]]
    return np.column_stack(np.divmod(found, max(count, 1)))


def jaccard(tokens: Tokens, pairs: Ints) -> np.ndarray:
    rows, places = np.unique(pairs, return_inverse=True)
    keys, counts = tokens.take(rows).ngrams(SHINGLE)
    distinct, columns = np.unique(keys, return_inverse=True)
    shape = (len(rows), len(distinct))
    held = sparse.csr_array((np.ones(len(keys), dtype=bool), (owners(counts), columns)), shape)
    one, other = (held[side] for side in places.reshape(-1, 2).T)
    shared = np.diff(one.multiply(other).indptr)
    return np.asarray(shared / (np.diff(one.indptr) + np.diff(other.indptr) - shared))

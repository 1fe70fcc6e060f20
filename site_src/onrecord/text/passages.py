"""Passages that several rows share, such as a signature or a quoted message.

However many rows repeat a passage, one person wrote it. Its terms would spell it out, so only its
first occurrence counts towards the groups that a term needs.
"""

from dataclasses import dataclass

import numpy as np

from onrecord.arrays import Ints, Mask, offsets_of, owners, runs, spans
from onrecord.text.tokens import Tokens

PASSAGE_TOKENS = 4  # a repeated run of this many tokens, or more, is a passage
BOILERPLATE_GROUPS = 100  # a run that so many groups hold is a stock phrase, and nobody's own


@dataclass(frozen=True)
class Repeats:
    """Every occurrence of a passage but the first."""

    tokens: Tokens  # with each repeat as a row of its own
    rows: Ints  # the row that each repeat is in


def find_repeats(tokens: Tokens, groups: Ints) -> Repeats:
    is_repeated = np.zeros(len(tokens.ids), dtype=bool)
    starts = repeated_runs(tokens, groups)
    for shift in range(PASSAGE_TOKENS):
        is_repeated[starts + shift] = True
    places = np.flatnonzero(is_repeated)
    rows = rows_at(places, tokens)
    # Within one repeat, both the place and the count so far rise by one, in the same row.
    firsts, lengths = runs(places - np.arange(len(places)) + rows)
    repeats = Tokens(tokens.ids[places], offsets_of(lengths), 1, tokens.vocabulary, tokens.keys)
    return Repeats(repeats, rows[firsts])


def repeated_runs(tokens: Tokens, groups: Ints) -> Ints:
    """Where each run of tokens starts that has occurred before, unless it is boilerplate."""
    # With a run's place in the low bits of its key, one sort brings its occurrences into order.
    place_bits = np.uint64(len(tokens.ids).bit_length())
    entries = np.concatenate([block.ngrams(PASSAGE_TOKENS)[0] for block in tokens.blocks()])
    per_row = np.maximum(tokens.lengths - PASSAGE_TOKENS + 1, 0)
    entries <<= place_bits
    entries |= spans(tokens.offsets[:-1], per_row).view(np.uint64)
    entries.sort()
    keys = entries >> place_bits
    again = np.flatnonzero(keys[1:] == keys[:-1]) + 1
    places = (entries[again] - (keys[again] << place_bits)).astype(np.int64)
    _, times = runs(keys[again])
    return places[~is_boilerplate(places, times, tokens, groups)]


def is_boilerplate(places: Ints, times: Ints, tokens: Tokens, groups: Ints) -> Mask:
    """For the places where each run is repeated, given run after run, `times` for each."""
    run = owners(times)
    frequent = np.flatnonzero(times[run] >= BOILERPLATE_GROUPS)
    width = int(groups.max(initial=0)) + 1
    pairs = np.sort(run[frequent] * width + groups[rows_at(places[frequent], tokens)])
    holding = np.bincount(pairs[runs(pairs)[0]] // width, minlength=len(times))
    return holding[run] >= BOILERPLATE_GROUPS


def rows_at(places: Ints, tokens: Tokens) -> Ints:
    return np.searchsorted(tokens.offsets, places, side="right") - 1

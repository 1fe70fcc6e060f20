"""Counting terms: word n-grams, character n-grams, and the words that two texts share or not."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from onrecord.arrays import Ints, Keys, mix, offsets_of, runs, spans
from onrecord.glossary import IN_BOTH, IN_ONE
from onrecord.text.tokens import PLACEHOLDERS, Tokens, string_keys

MAX_CANDIDATES = 500_000  # of each order; no model keeps nearly so many
FEW_KEYS = 10_000  # below this, starting a join takes longer than a whole binary search


@dataclass(frozen=True)
class Counts:
    matrix: sparse.csr_array  # a row for each row of the corpus, a column for each term
    keys: Keys
    spell: Callable[[Ints], pl.Series]  # the terms in these columns


def positions(keys: Keys, among: Keys) -> Ints:
    """Where each key is in `among`, or -1."""
    if len(among) and len(among) + len(keys) < FEW_KEYS:
        order = np.argsort(among).astype(np.int32)
        places = order[np.searchsorted(among, keys, sorter=order).clip(max=len(among) - 1)]
        return np.where(among[places] == keys, places, -1)
    table = pl.LazyFrame({"key": among, "place": np.arange(len(among), dtype=np.int32)})
    found = pl.LazyFrame({"key": keys}).join(table, on="key", how="left", maintain_order="left")
    return found.select(pl.col("place").fill_null(-1)).collect().to_series().to_numpy()


def tally(columns: Ints, per_row: Ints, width: int) -> sparse.csr_array:
    """Count column numbers, given row after row. Sorting them once beats SciPy's merging."""
    cells = np.repeat(np.arange(len(per_row), dtype=np.int64) << 32, per_row)
    cells += columns
    cells = cells[columns >= 0]
    cells.sort()
    starts, times = runs(cells)
    cells = cells[starts]
    row_starts = np.searchsorted(cells, np.arange(len(per_row) + 1) << 32).astype(np.int32)
    parts = (times.clip(max=2**15 - 1).astype(np.int16), cells.astype(np.int32), row_starts)
    return sparse.csr_array(parts, shape=(len(per_row), width))


def frequent_ngrams(tokens: Tokens, order: int, least: int) -> Keys:
    keys = np.concatenate([block.ngrams(order)[0] for block in tokens.blocks()])
    keys.sort()
    again = keys[least - 1 :]
    repeated = again[again == keys[: len(again)]]
    starts, times = runs(repeated)
    return repeated[starts[np.sort(np.argsort(-times, kind="stable")[:MAX_CANDIDATES])]]


def count_words(tokens: Tokens, order: int, keys: Keys) -> Counts:
    blocks, spellings = [], np.zeros((len(keys) + 1, order), dtype=np.int32)
    by_token = positions(tokens.keys, keys) if order == 1 else None
    for block in tokens.blocks():
        grams, per_row = block.ngrams(order)
        columns = positions(grams, keys) if by_token is None else by_token[block.ids]
        blocks.append(tally(columns, per_row, len(keys)))
        example = np.full(len(keys) + 1, -1)  # the spare last place takes the unknown n-grams
        example[columns] = spans(block.offsets[:-1], per_row)
        seen = np.flatnonzero(example >= 0)
        spellings[seen] = block.ids[example[seen, None] + np.arange(order)]

    def spell(columns: Ints) -> pl.Series:
        words = {str(i): tokens.vocabulary[ids] for i, ids in enumerate(spellings[columns].T)}
        return pl.DataFrame(words).select(pl.concat_str(pl.all(), separator=" ")).to_series()

    return Counts(sparse.vstack(blocks, format="csr"), keys, spell)


def count_tokens(tokens: Tokens) -> sparse.csr_array:
    width = len(tokens.vocabulary)
    return sparse.vstack([tally(b.ids, b.lengths, width) for b in tokens.blocks()], format="csr")


def count_characters(tokens: Tokens, order: int) -> Counts:
    """Within each token, padded with spaces: one product of word counts with a spelling table."""
    padded = " " + tokens.vocabulary + " "
    per_word = np.maximum(padded.str.len_chars().to_numpy().astype(np.int64) - order + 1, 0)
    per_word[tokens.vocabulary.is_in(list(PLACEHOLDERS.values())).to_numpy()] = 0
    starts = pl.Series(spans(np.zeros_like(per_word), per_word))
    grams = padded[np.repeat(np.arange(len(padded)), per_word)].str.slice(starts, order)
    distinct = grams.unique().sort()
    columns = grams.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int32)
    row_starts = offsets_of(per_word).astype(np.int32)
    parts = (np.ones(len(columns), np.int32), columns, row_starts)
    table = sparse.csr_array(parts, shape=(len(padded), len(distinct)))
    matrix = count_tokens(tokens) @ table
    matrix.sort_indices()
    return Counts(matrix, string_keys(distinct), distinct.gather)


def count_pair(tokens: Tokens, texts_with_it: int) -> Counts:
    """The tokens that occur in exactly one, or in both, of a row's two texts."""
    present = (count_tokens(tokens.separately()) > 0).astype(np.int16)
    matrix = (present[::2] + present[1::2] == texts_with_it).astype(np.int16)
    prefix = IN_BOTH if texts_with_it == 2 else IN_ONE
    return Counts(matrix, mix(tokens.keys, texts_with_it), (prefix + tokens.vocabulary).gather)

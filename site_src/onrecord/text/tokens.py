"""The one tokeniser. The browser is handed these same patterns and follows the same steps:

1. Normalise to NFKC and lower-case, with one form of sigma and of the apostrophe.
2. Replace e-mail addresses and long numbers with placeholders.
3. A token is one character of a script without spaces, a word, or any other single symbol.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import polars as pl

from onrecord.arrays import Ints, Keys, block_edges, mix, offsets_of, spans

SCRIPTS = ("Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar")
UNSPACED = "[" + "".join(rf"\p{{Script={script}}}" for script in SCRIPTS) + "]"
LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]"
WORD = rf"{LETTER}[{LETTER}\p{{M}}]*"
MAILBOX = rf"[{LETTER}\p{{M}}_%+\-]+"

# Each placeholder is a noncharacter, which no real text holds, and so a one-symbol token.
PLACEHOLDERS = {"\ufdd0": "<email>", "\ufdd1": "<number>"}
RULES: dict[str, dict[str, Any]] = {
    "words": {
        "replace": [
            ["ς", "σ"],
            ["’", "'"],
            [rf"{MAILBOX}(?:[.']{MAILBOX})*@{MAILBOX}(?:\.{MAILBOX})+", "\ufdd0"],
            [r"\p{Nd}(?:[\p{White_Space}\p{Pd}\(\).,\/_]{0,3}\p{Nd}){6,}", "\ufdd1"],
        ],
        "token": rf"{WORD}(?:'{WORD})*|[^\p{{White_Space}}\p{{Cc}}\p{{Cf}}]\p{{M}}*",
    },
    "ids": {"replace": [], "token": "[0-9]+"},
}

BLOCK_TOKENS = 1_000_000  # work on this many at a time, to bound memory


@dataclass(frozen=True)
class Tokens:
    """The tokens of every row, end to end, as positions in `vocabulary`."""

    ids: Ints
    bounds: Ints  # where each text starts; a row has one text for each text column
    texts_per_row: int
    vocabulary: pl.Series
    keys: Keys  # a hash of each entry of the vocabulary, the same in every corpus

    @property
    def offsets(self) -> Ints:
        return self.bounds[:: self.texts_per_row]

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    def take(self, rows: Ints) -> Tokens:
        texts = (rows[:, None] * self.texts_per_row + np.arange(self.texts_per_row)).ravel()
        starts, lengths = self.bounds[texts], self.bounds[texts + 1] - self.bounds[texts]
        blocks = pairwise(block_edges(lengths, BLOCK_TOKENS))
        ids = np.concatenate([self.ids[spans(starts[a:b], lengths[a:b])] for a, b in blocks])
        return Tokens(ids, offsets_of(lengths), self.texts_per_row, self.vocabulary, self.keys)

    def separately(self) -> Tokens:
        """The same tokens with each text as a row of its own."""
        return Tokens(self.ids, self.bounds, 1, self.vocabulary, self.keys)

    def blocks(self) -> Iterator[Tokens]:
        for first, last in pairwise(block_edges(self.lengths, BLOCK_TOKENS)):
            bounds = self.bounds[first * self.texts_per_row : last * self.texts_per_row + 1]
            ids = self.ids[bounds[0] : bounds[-1]]
            yield Tokens(ids, bounds - bounds[0], self.texts_per_row, self.vocabulary, self.keys)

    def ngrams(self, order: int) -> tuple[Keys, Ints]:
        """The key of every n-gram, row after row, and how many each row has."""
        single = self.keys[self.ids]
        keys = single.copy() if order > 1 else single
        inside = np.ones(len(keys), dtype=bool)
        for shift in range(1, order):
            keys[:-shift] = mix(keys[:-shift]) + single[shift:]
            inside[self.offsets[1:][self.lengths >= shift] - shift] = False
        return keys[inside] if order > 1 else keys, np.maximum(self.lengths - order + 1, 0)


def string_keys(strings: pl.Series) -> Keys:
    digests = b"".join([blake2b(s.encode(), digest_size=8).digest() for s in strings.to_list()])
    return np.frombuffer(digests, dtype="<u8")


def normalised(column: pl.Series, form: Literal["NFC", "NFKC"]) -> pl.Series:
    """ASCII is already normal, and normalising is slow."""
    others = (column.str.len_bytes() != column.str.len_chars()).arg_true()
    if not len(others):
        return column
    return column.clone().scatter(others, column[others].str.normalize(form))


def token_lists(texts: pl.Series, kind: str) -> pl.LazyFrame:
    text = pl.first().str.to_lowercase()
    for pattern, replacement in RULES[kind]["replace"]:
        text = text.str.replace_all(pattern, replacement)
    tokens = text.str.extract_all(RULES[kind]["token"])
    return normalised(texts, "NFKC").to_frame().lazy().select(tokens)


def tokenise(texts: pl.DataFrame, kind: str) -> Tokens:
    by_row = np.arange(texts.height * texts.width).reshape(texts.width, -1).T.ravel()
    flat = pl.concat([column.alias("text") for column in texts]).gather(by_row)
    categories = pl.Categories.random()
    edges = block_edges(flat.str.len_bytes().to_numpy(), 2 * BLOCK_TOKENS)
    coded = pl.collect_all(
        token_lists(flat[start:end], kind).cast(pl.List(pl.Categorical(categories)))
        for start, end in pairwise(edges)
    )
    lengths = pl.concat(coded, rechunk=False).to_series().list.len().to_numpy()
    vocabulary = categories.to_series().fill_null("").str.replace_many(PLACEHOLDERS)
    # Threads number the categories in any order. Sorting by key makes every later sum repeatable.
    keys, first, place = np.unique(string_keys(vocabulary), return_index=True, return_inverse=True)
    codes = (block.to_series().explode().drop_nulls().to_physical().to_numpy() for block in coded)
    ids = np.concatenate([place.astype(np.int32)[block] for block in codes])
    return Tokens(ids, offsets_of(lengths), texts.width, vocabulary[first], keys)

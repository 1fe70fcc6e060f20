"""Numbers that describe a text without naming its words."""

import numpy as np
import polars as pl
from scipy import sparse

from onrecord.arrays import Floats
from onrecord.text import counts
from onrecord.text.texts import Texts

SURFACE_MARKS = {
    "line breaks": r"\n",
    "runs of spaces": r"[ \t]{2,}",
    "capitals": r"\p{Lu}",
    "digits": r"\p{Nd}",
    "sentence ends": r"[.。।]",
    "commas": r"[,、，،]",
    "question and exclamation marks": r"[!?！？؟]",
    "other punctuation": r"[[\p{P}\p{S}]--[.。।,、，،!?！？؟]]",
    "typographic quotes and dashes": r"[‘’“”–—…]",
}


def length(texts: Texts) -> dict[str, Floats]:
    return {"length": np.log1p(texts.tokens.lengths)}


def surface(texts: Texts) -> dict[str, Floats]:
    text = pl.concat_str(pl.all(), separator=" ")
    characters = text.str.len_chars().clip(1)
    table = texts.columns.select(
        *((text.str.count_matches(p) / characters).alias(n) for n, p in SURFACE_MARKS.items()),
        characters.log().alias("characters"),
        text.str.tail(1).str.contains(r"\p{P}").alias("closing punctuation"),
    )
    return length(texts) | {column.name: column.cast(pl.Float64).to_numpy() for column in table}


def overlap(texts: Texts) -> dict[str, Floats]:
    """How much of each of a row's two texts is in the other. Swapping them changes nothing."""
    tokens = texts.tokens.separately()
    found: dict[str, Floats] = {}
    for order in (1, 2, 3, 4):
        grams, per_text = tokens.ngrams(order)
        distinct, columns = np.unique(grams, return_inverse=True)
        found |= shared_shares(f"{order}-word runs", counts.tally(columns, per_text, len(distinct)))
    found |= shared_shares("3-letter runs", counts.count_characters(tokens, 3).matrix)
    numbers = np.flatnonzero(tokens.vocabulary.str.contains("^[0-9]").to_numpy())
    unmatched = counts.count_pair(texts.tokens, 1).matrix[:, numbers].sum(axis=1)
    first, second = np.log1p(tokens.lengths).reshape(-1, 2).T
    found |= {"unmatched numbers": unmatched.astype(float), "length gap": np.abs(first - second)}
    return found | length(texts)


def shared_shares(name: str, matrix: sparse.csr_array) -> dict[str, Floats]:
    present = (matrix > 0).astype(np.int32)
    shared = present[::2].multiply(present[1::2]).sum(axis=1)
    sizes = present.sum(axis=1).clip(1).reshape(-1, 2)
    return {
        f"shared {name}, of the shorter": shared / sizes.min(axis=1),
        f"shared {name}, of the longer": shared / sizes.max(axis=1),
    }


MEASURES = {"length": length, "surface": surface, "overlap": overlap}

"""Which encoder suits the texts, when the study names none."""

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from onrecord.arrays import Ints
from onrecord.text.counts import count_tokens
from onrecord.text.tokens import Tokens

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Pinned, so that a study gives the same figures whenever it is built.
REVISIONS = {
    ENGLISH: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}

# Words of one or two letters, and these, are common in other languages too.
FOREIGN_TOO = {"also", "any", "are", "for", "had", "her", "mill", "per", "via", "was", "con", "des"}
ENGLISH_WORDS = [word for word in ENGLISH_STOP_WORDS - FOREIGN_TOO if len(word) > 2]
SAMPLE_ROWS = 2_000
TELLING_WORDS = 8  # a shorter text may well be English and hold none of them
WORD_SHARE, TEXT_SHARE = 0.05, 0.85


def default_encoder(tokens: Tokens, rows: Ints) -> str:
    """The multilingual one unless the texts are clearly English, since it reads English too."""
    counts = count_tokens(tokens.take(rows[:SAMPLE_ROWS])).astype(np.int32)
    words = counts @ tokens.vocabulary.str.contains(r"^\p{L}").to_numpy()
    english = counts @ tokens.vocabulary.is_in(ENGLISH_WORDS).to_numpy()
    telling = words >= min(TELLING_WORDS, np.median(words))
    is_english = english[telling] > WORD_SHARE * words[telling]
    return ENGLISH if is_english.mean() >= TEXT_SHARE else MULTILINGUAL

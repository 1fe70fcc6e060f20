import random
from itertools import combinations

import numpy as np
import polars as pl
import pytest

from corpora import WORDS
from onrecord.text.duplicates import find_duplicates
from onrecord.text.tokens import tokenise


def search(texts):
    return find_duplicates(tokenise(pl.DataFrame({"text": texts}), "words"))


def brute_force(texts):
    shingles = [set(zip(w, w[1:], w[2:], strict=False)) for w in map(str.split, texts)]
    pairs = combinations(enumerate(shingles), 2)
    return {(i, j) for (i, a), (j, b) in pairs if len(a & b) >= 0.8 * len(a | b)}


@pytest.mark.parametrize("length", [12, 60, 300])
def test_it_finds_what_brute_force_finds_and_nothing_else(length):
    draw, texts = random.Random(length), []
    for copies in [*[3] * 60, 30]:
        original = draw.choices(WORDS, k=length)
        for _ in range(copies):
            copy = list(original)
            for _ in range(draw.randint(0, 1 + length // 40)):
                copy[draw.randrange(length)] = draw.choice(WORDS)
            texts.append(" ".join([*copy, draw.choice(WORDS)]))
    texts = list(dict.fromkeys(texts))
    found, expected = set(map(tuple, search(texts).near.tolist())), brute_force(texts)
    assert len(expected) > 100
    assert found <= expected
    assert len(found) >= 0.95 * len(expected)


def test_a_chain_of_small_edits_is_not_one_group():
    texts = [" ".join(WORDS[start : start + 40]) for start in range(200)]
    leaders = search(texts).clusters()
    assert 1 < np.bincount(leaders).max() <= 5


def test_short_and_templated_texts_stay_apart_unless_equal():
    texts = [
        *(f"please send the {word} to me" for word in WORDS[:300]),
        "ok",
        "no",
        "ok then",
        "OK ",
    ]
    leaders = search(texts).clusters()
    assert len(set(leaders)) == len(texts) - 1
    assert leaders[-1] == leaders[-4]

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from corpora import rows
from onrecord.text import tokens as tokens_module
from onrecord.text.counts import count_characters, count_words, frequent_ngrams
from onrecord.text.tokens import tokenise


def tokens_of(texts, kind="words"):
    return tokenise(pl.DataFrame({"text": texts}, {"text": pl.String}), kind)


def words(text, kind="words"):
    tokens = tokens_of([text], kind)
    return tokens.vocabulary[tokens.ids].to_list()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don’t, A 7!", ["i", "don't", ",", "a", "7", "!"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("今日はOKです", ["今", "日", "は", "ok", "で", "す"]),
        ("Ｆｕｌｌ cafe\u0301", ["full", "café"]),
        ("ΟΔΟΣ οδος", ["οδοσ", "οδοσ"]),
        ("write to Jo.O'Neil+x@mail.example.org.", ["write", "to", "<email>", "."]),
        ("call (555) 123 - 4567 by 2020", ["call", "(", "<number>", "by", "2020"]),
        ("", []),
    ],
)
def test_the_rule(text, expected):
    assert words(text) == expected


def test_token_ids_keep_single_digits_and_are_no_phone_number():
    assert words("[0, 7, 4999 12 345 6]", "ids") == ["0", "7", "4999", "12", "345", "6"]


@given(st.lists(st.text(max_size=30), min_size=1, max_size=6))
def test_a_text_has_the_same_tokens_in_any_company(texts):
    together = tokens_of(texts)
    for row, text in enumerate(texts):
        alone = tokens_of([text])
        assert np.array_equal(
            together.keys[together.take(np.array([row])).ids], alone.keys[alone.ids]
        )


def assert_same_counts(counts, vectoriser, texts):
    expected = vectoriser.fit_transform(texts)
    names = counts.spell(np.arange(len(counts.keys))).to_list()
    assert sorted(names) == list(vectoriser.get_feature_names_out())
    assert (counts.matrix != expected[:, [vectoriser.vocabulary_[name] for name in names]]).nnz == 0


@pytest.mark.parametrize("order", [1, 2, 3])
def test_counts_equal_scikit_learns_across_blocks(order, monkeypatch):
    monkeypatch.setattr(tokens_module, "BLOCK_TOKENS", 300)
    texts = ["", "one", "one two", *(row["text"] for row in rows(100)), "a a a a a"]
    tokens = tokens_of(texts)
    counts = count_words(tokens, order, frequent_ngrams(tokens, order, least=1))
    assert_same_counts(
        counts, CountVectorizer(token_pattern=r"\w+", ngram_range=(order, order)), texts
    )


def test_character_counts_equal_scikit_learns():
    texts = [row["text"] for row in rows(40)]
    by_character = CountVectorizer(analyzer="char_wb", ngram_range=(3, 3))
    assert_same_counts(count_characters(tokens_of(texts), 3), by_character, texts)

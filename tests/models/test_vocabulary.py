"""The options that limit a model's terms, and a model that is left with none."""

import json

import numpy as np
import pytest

from corpora import evaluation, rows
from onrecord.errors import InputError
from onrecord.text import counts


def terms_by_block(preset, **options):
    card = evaluation(rows(200), models={preset: options}).evaluated(preset).card
    return [block["names"] for block in json.loads(card.weights_json)[0]["blocks"]]


@pytest.mark.parametrize("most", [1, 50, 51])
@pytest.mark.parametrize("preset", ["wordchar_svm", "nbsvm"])
def test_max_features_limits_all_blocks_together(preset, most):
    assert sum(map(len, terms_by_block(preset, max_features=most))) == most


def test_ngrams_limits_words_and_leaves_characters():
    words, characters = terms_by_block("wordchar_svm", ngrams=1)
    assert {len(term.split()) for term in words} == {1}
    assert {len(term) for term in characters} == {3, 4}


@pytest.mark.parametrize(
    ("preset", "option"), [("length", "max_features"), ("tfidf_svm", "max_tokens")]
)
def test_an_option_that_would_do_nothing_is_refused(preset, option):
    with pytest.raises(InputError, match=f"no option '{option}'"):
        evaluation(rows(200), models={preset: {option: 2}}).evaluated(preset)


@pytest.mark.parametrize("preset", ["tfidf_svm", "knn", "cnn"])
def test_a_model_with_no_terms_is_called_a_majority_guess(preset):
    records = [
        {"text": f"a{n} b{n} c{n}", "label": "spam" if n % 3 == 0 else "ham"} for n in range(150)
    ]
    evaluated = evaluation(records, models={preset: {}}, metric="balanced_accuracy").evaluated(
        preset
    )
    assert not evaluated.predictions.output.predicted.any()
    assert evaluated.card.title.endswith("(only a majority guess)")
    assert evaluated.card.about == "Always gives the commonest label."
    assert "only a majority guess" in evaluated.card.notes[0]


def test_a_model_with_terms_is_not():
    card = evaluation(rows(200)).evaluated("tfidf_svm").card
    assert (card.title, card.notes) == ("TF-IDF SVM", [])


@pytest.mark.parametrize("known", [0, 50, counts.FEW_KEYS])
def test_keys_are_found_among_few_or_many(known):
    drawn = np.random.default_rng(0).integers(2**64, size=known + 30, dtype=np.uint64)
    among, asked = drawn[:known], np.r_[drawn[::-3], drawn[:5]]
    place_of = {key: place for place, key in enumerate(among.tolist())}
    assert counts.positions(asked, among).tolist() == [place_of.get(k, -1) for k in asked.tolist()]

"""The defaults on a corpus too small for its telling words to be kept."""

import random

from corpora import COMMON, evaluation, rows, topic


def inflected(count):
    """One word gives the label away by its stem, but each ending is too rare to be kept."""
    draw, records = random.Random(0), []
    for place in range(count):
        label = draw.randrange(3)
        telling = draw.choice(topic(label)) + "".join(draw.choices("cjhqvwxyz", k=3))
        words = [*draw.choices(COMMON[:20], k=8), telling]
        records.append({"id": place, "text": " ".join(words), "label": f"topic {label}"})
    return records


def test_the_defaults_learn_from_stems_where_whole_words_are_too_rare():
    results = evaluation(inflected(400), models=[]).results()
    assert results.best == "char_nbsvm"
    assert results.figures["char_nbsvm.accuracy"].low > results.figures["tfidf_svm.accuracy"].high


def test_a_larger_corpus_does_not_pay_for_the_character_model():
    assert "char_nbsvm" not in evaluation(rows(2_500), models=[]).specs

"""A passage that several rows share cannot be read back from anything that is published."""

import json
import random

import polars as pl
import pytest

import onrecord
from corpora import evaluation, files_in, rows

# No letter, character or id of a planted passage occurs anywhere else in its corpus.
SECRET_LETTERS = [chr(point) for point in range(0xAC00, 0xD7A4)]
FOOTER = "despatched through bulkmailer, unsubscribe anytime"
SCRIPTS = {
    "words": (str, " ", lambda draw: "".join(draw.choices(SECRET_LETTERS, k=7))),
    "unspaced": (
        lambda word: chr(0x4E00 + code(word)),
        "",
        lambda d: chr(d.randint(0x9000, 0x9F00)),
    ),
    "ids": (lambda word: str(code(word)), " ", lambda draw: str(draw.randint(70_000, 99_999))),
}


def code(word):
    return int(word, 36) % 4999


def planted(seed, script, columns=("text",)):
    """Rows that share five passages, each at any place in a text, and the passages' tokens."""
    draw, (spell, gap, secret) = random.Random(seed), SCRIPTS[script]
    sources = [rows(300, seed=seed + number) for number in range(len(columns))]
    texts = [[[spell(word) for word in row["text"].split()] for row in part] for part in sources]
    secrets, unused = [], draw.sample(range(300), 300)
    for document_frequency in (3, 4, 7, 20, 60):
        passage = [secret(draw) for _ in range(draw.choice([4, 5, 12]))]
        secrets += passage
        for _ in range(document_frequency):
            words = draw.choice(texts)[unused.pop()]
            place = draw.choice([0, len(words), draw.randrange(len(words))])
            words[place:place] = passage
        # A name that one more row mentions still has only two holders.
        draw.choice(texts)[unused.pop()].append(passage[1])
    cells = {name: map(gap.join, part) for name, part in zip(columns, texts, strict=True)}
    labels = [row["label"] for row in sources[0]]
    return pl.DataFrame({name: list(v) for name, v in cells.items()} | {"label": labels}), secrets


def published_terms(frame, models, **data):
    study = evaluation(frame, models=models, data=data)
    members = [json.loads(study.evaluated(name).card.weights_json)[0] for name in models]
    return [term for member in members for block in member["blocks"] for term in block["names"]]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.parametrize("columns", [("text",), ("first", "second")], ids=["one", "two"])
def test_no_term_holds_any_of_a_shared_passage(columns, script, seed):
    frame, secrets = planted(seed, script, columns)
    models = {"nbsvm": {"ngrams": 5, "C": 0.1}, "wordchar_svm": {"C": 1}}
    if len(columns) == 2:
        models["pair_logreg"] = {"C": 1}
    tokens = "ids" if script == "ids" else "words"
    terms = published_terms(frame, models, text=list(columns), tokens=tokens)
    assert len(terms) > 300
    assert not {token for term in terms for token in term.split()} & set(secrets)
    assert not set("".join(terms)) & set(SECRET_LETTERS)


def test_no_file_of_the_site_holds_any_of_a_shared_passage(tmp_path):
    frame, secrets = planted(7, "words")
    onrecord.report(frame, out=tmp_path / "site", models=["wordchar_nbsvm", "nbsvm"])
    everything = b"\n".join(files_in(tmp_path / "site").values()).decode(errors="replace")
    assert frame["text"][0].split()[5] in everything
    spellings = [*secrets, *(json.dumps(secret).strip('"') for secret in secrets)]
    assert [spelling for spelling in spellings if spelling in everything] == []


def test_a_word_that_three_groups_chose_for_themselves_is_kept():
    records = [row | {"split": "test" if n < 50 else "train"} for n, row in enumerate(rows(200))]
    for row in records[50:53]:
        row["text"] += " quixotic zeal"
    terms = published_terms(records, {"tfidf_svm": {"C": 1}})
    assert {"quixotic", "zeal", "quixotic zeal"} <= set(terms)


def with_footer(records):
    for row in records:
        if row["label"] == "spam":
            row["text"] += f" {FOOTER}"
    return records


def test_boilerplate_that_very_many_groups_hold_is_caught_and_named():
    finding = evaluation(with_footer(rows(400))).results().checks["giveaway-tokens"]
    assert finding.status == "fail"
    assert any(word in finding.message for word in FOOTER.split())


def test_boilerplate_that_a_few_dozen_groups_hold_is_caught_but_not_named():
    finding = evaluation(with_footer(rows(400, shares=[5, 1]))).results().checks["giveaway-tokens"]
    assert finding.status == "fail"
    assert not any(word in finding.message for word in FOOTER.split())

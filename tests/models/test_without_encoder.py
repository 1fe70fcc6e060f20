"""What concerns pretrained models and needs neither the extra nor the network."""

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from corpora import evaluation, rows, write_csv
from onrecord.cli import terminal
from onrecord.errors import InputError
from onrecord.models.pretrained.choice import ENGLISH, MULTILINGUAL, default_encoder
from onrecord.models.pretrained.hybrid import hybrid_svm
from onrecord.models.spec import TrainingSet
from onrecord.text.pretrained import hub
from onrecord.text.tokens import tokenise

IN_ENGLISH = "The parcel that you sent has not come, and nobody will tell me where it is."
IN_FRENCH = "Le colis que vous avez envoyé n'est pas arrivé, et on ne me dit pas où il est."


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([IN_ENGLISH] * 9 + ["Thanks!", "Wrong size"] * 4, ENGLISH),
        ([IN_FRENCH], MULTILINGUAL),
        (
            ["Das Paket war also nicht da, was mich sehr wundert, denn es war bezahlt."],
            MULTILINGUAL,
        ),
        (["荷物がまだ届いていません。"], MULTILINGUAL),
        ([IN_ENGLISH] * 7 + [IN_FRENCH] * 3, MULTILINGUAL),
        (["12 34", "?!"], MULTILINGUAL),
    ],
)
def test_the_encoder_suits_the_language(texts, expected):
    tokens = tokenise(pl.DataFrame({"text": texts}), "words")
    assert default_encoder(tokens, np.arange(len(texts))) == expected


def test_the_hybrid_is_an_svm_on_scaled_terms():
    draws = np.random.default_rng(0)
    inputs, truth = draws.normal(size=(90, 7)), np.arange(90) % 3
    training = TrainingSet(sparse.csr_array(inputs), truth, None, list("abc"), 0, term_columns=4)
    scaled = inputs * [0.2, 0.2, 0.2, 0.2, 1, 1, 1]
    theirs = LinearSVC(C=0.05, dual=True, tol=0.1, random_state=0).fit(scaled, truth)
    ours = hybrid_svm(training, C=0.05, term_weight=0.2, max_iter=1000)
    np.testing.assert_allclose(ours.scores(inputs), theirs.decision_function(scaled), atol=1e-3)


def test_a_missing_extra_is_named(run, tmp_path, monkeypatch):
    monkeypatch.setattr("onrecord.text.pretrained.find_spec", lambda name: None)
    hub.snapshot.cache_clear()
    result = run("report", write_csv(tmp_path / "data.csv", rows(60)), "--pretrained")
    assert result.exit_code == 2
    assert 'pip install ".[pretrained]"' in result.stderr


@pytest.mark.parametrize(
    ("models", "complaint"),
    [
        ({"hybrid": {"revision": "main"}}, "`revision` goes with an `encoder`"),
        ({"hybrid": {"revision": "main", "encoder": "."}}, "`revision` goes with an `encoder`"),
        ({"logreg": {"encoder": ENGLISH}}, "no option 'encoder'"),
        ({"embedding": {"ngrams": 2}}, "no option 'ngrams'"),
    ],
)
def test_options_that_mean_nothing_are_refused(models, complaint, tmp_path):
    with pytest.raises(InputError, match=complaint):
        evaluation(rows(60), tmp_path, models=models).results()


def test_token_ids_are_refused():
    records = [{"text": [n, n + 1, 7], "label": n % 2} for n in range(60)]
    with pytest.raises(InputError, match="these texts are token ids"):
        evaluation(records, models=["embedding"]).results()


def test_the_flag_is_suggested_only_for_small_data(run, tmp_path, monkeypatch):
    data = write_csv(tmp_path / "data.csv", rows(300))
    options = ("--models", "logreg", "--holdout")
    assert run("init", data, *options, "--dir", "small").stdout.count("--pretrained") == 1
    monkeypatch.setattr(terminal, "FEW_ROWS", 200)
    assert "--pretrained" not in run("init", data, *options, "--dir", "large").stdout

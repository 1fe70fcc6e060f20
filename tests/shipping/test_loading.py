"""Opening model files: those of format 1, which must never be written again, and bad ones."""

import io
import json
import pickle
import random
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted

import onrecord
from corpora import evaluation, rows
from onrecord.fitted import predictor_of
from onrecord.models import neural

pytestmark = pytest.mark.usefixtures("no_pictures")

STORED = Path(__file__).parent / "format-1"
EXPECTED = {
    folder: json.loads((STORED / folder / "answers.json").read_text(encoding="utf-8"))
    for folder in (".", "multilabel")
}
MODEL = "onrecord-model.json"
TEXTS = [row["text"] for row in rows(6, seed=4)]


@pytest.mark.parametrize(
    ("folder", "name"), [(key, name) for key in EXPECTED for name in EXPECTED[key]["answers"]]
)
def test_a_file_of_format_1_gives_the_answers_it_gave_when_written(folder, name):
    model = onrecord.load(STORED / folder / f"{name}.model")
    given, expected = EXPECTED[folder]["rows"], EXPECTED[folder]["answers"][name]
    assert model.predict(given).tolist() == expected["labels"]
    probabilities = model.predict_proba(given)
    np.testing.assert_allclose(probabilities, expected["probabilities"], atol=1e-5)
    assert model.card["name"] == name


def test_loading_and_predicting_import_no_site_code():
    code = (
        "import onrecord, sys;onrecord.load(sys.argv[1]).predict([('a', 'b')]);print(*sys.modules)"
    )
    command = [sys.executable, "-c", code, STORED / "logreg.model"]
    imported = set(subprocess.check_output(command, text=True).split())
    ours = {f"onrecord.{name}" for name in ("site", "records", "templates", "evaluator", "cli")}
    assert "onrecord.shipping" in imported
    assert not imported & {"matplotlib", "jinja2", "markdown_it", "jax", *ours}


def test_a_network_says_what_to_install(monkeypatch):
    monkeypatch.setattr(neural, "find_spec", lambda name: None)
    with pytest.raises(onrecord.InputError, match="needs the extra `neural`"):
        onrecord.load(STORED / "cnn.model")


def fitted_on(labels):
    evaluator = evaluation(rows(150, labels), models={"wordchar_svm": {"C": 1}})
    return onrecord.TextClassifier(predictor_of(evaluator, "wordchar_svm"), {})


@pytest.fixture(scope="module")
def model():
    return fitted_on(("ham", "spam"))


@pytest.mark.parametrize(
    "form",
    [
        tuple,
        iter,
        np.array,
        pd.Series,
        pl.Series,
        lambda texts: np.array(texts, dtype=object)[:, None],
        lambda texts: pd.Series(texts, index=range(9, 3, -1), dtype="category"),
        lambda texts: pd.DataFrame(texts),
        lambda texts: pd.DataFrame({"id": range(6), "Text": texts}),
        lambda texts: pl.DataFrame({"body": texts}),
        lambda texts: pl.LazyFrame({"note": ["a b c"] * 6, "text": texts}),
    ],
)
def test_texts_come_in_any_form(model, form):
    assert np.array_equal(model.predict_proba(form(TEXTS)), model.predict_proba(TEXTS))


def test_no_rows_give_no_answers_and_a_missing_text_is_an_empty_one(model):
    for nothing in ([], np.array([]), pd.DataFrame({"text": []}), pl.Series([], dtype=pl.String)):
        assert model.predict(nothing).shape == (0,)
        assert model.predict_proba(nothing).shape == (0, 2)
    for missing in ([None], [np.nan], pd.Series([pd.NA], dtype="string"), pl.Series([None])):
        assert np.array_equal(model.predict_proba(missing), model.predict_proba([""]))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("one text", "is one string"),
        (None, "is a NoneType"),
        ({"a", "b"}, "is a set"),
        ({"text": TEXTS}, "is a dict"),
        (np.ones((3, 4)), "needs 1 text, and one has 4 values"),
        (pl.DataFrame({"a": TEXTS, "b": TEXTS}), "The model reads 'text'"),
    ],
)
def test_what_is_not_rows_of_text_is_refused(model, given, message):
    with pytest.raises(onrecord.InputError, match=message):
        model.predict(given)


@pytest.mark.parametrize("labels", [("apple", "Banana"), (10, 2, -1), (True, False)])
def test_scikit_learns_scorers_take_the_labels_as_the_user_has_them(labels):
    model, new = fitted_on(labels), pl.DataFrame(rows(150, labels, seed=1))
    texts, truth = new["text"].to_list(), new["label"].to_numpy()
    assert model.classes_.tolist() == sorted(labels)
    assert model.score(texts, truth) > 0.6
    assert metrics.get_scorer("roc_auc_ovr")(model, texts, truth) > 0.7
    assert metrics.get_scorer("neg_log_loss")(model, texts, truth) > -np.log(len(labels))


def test_it_can_be_copied_and_frozen_but_not_fitted(model):
    new = pl.DataFrame(rows(60, seed=1))
    texts, truth = new["text"].to_list(), new["label"].to_list()
    assert is_classifier(model)
    check_is_fitted(model)
    for copy in (clone(model), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(copy.predict_proba(TEXTS), model.predict_proba(TEXTS))
    assert (
        CalibratedClassifierCV(FrozenEstimator(model)).fit(texts, truth).score(texts, truth) > 0.6
    )
    with pytest.raises(onrecord.InputError, match="fitted already"):
        model.fit(texts, truth)


def repacked(name, change):
    with zipfile.ZipFile(STORED / f"{name}.model") as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for member, contents in change(members).items():
            archive.writestr(member, contents)
    return packed.getvalue()


def edited(name, old, new):
    return repacked(name, lambda members: members | {MODEL: members[MODEL].replace(old, new)})


def with_array(name, number, array):
    np.save(stored := io.BytesIO(), array)
    return repacked(name, lambda members: members | {f"arrays/{number}.npy": stored.getvalue()})


BAD_FILES = {
    "empty": (lambda: b"", "not a model file"),
    "a pickle": (lambda: pickle.dumps({"format": 1}), "not a model file"),
    "another zip": (lambda: repacked("logreg", lambda _: {"a.csv": b"a"}), "not a model file"),
    "cut short": (lambda: (STORED / "logreg.model").read_bytes()[:-50], "damaged or truncated"),
    "newer": (lambda: edited("logreg", b'"format": 1', b'"format": 2'), "format 2, from a newer"),
    "unknown kind": (lambda: edited("logreg", b'"linear"', b'"os.system"'), "damaged"),
    "pickled array": (lambda: with_array("logreg", 1, np.array([{}])), "allow_pickle"),
    "wrong shape": (lambda: with_array("logreg", 1, np.ones((3, 3), int)), "damaged"),
    "stray column": (lambda: edited("knn", b'"width": 40', b'"width": 2'), "damaged"),
    "huge": (lambda: with_array("logreg", 1, np.zeros(10**7, "i1")), "unpacks to more than"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_bad_file_is_a_plain_error(run, tmp_path, case):
    contents, message = BAD_FILES[case]
    (tmp_path / "bad.model").write_bytes(contents())
    (tmp_path / "new.csv").write_text("text,reply\na b,c d\n")
    result = run("predict", "new.csv", "--model", "bad.model")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "bad.model" in result.stderr
    assert message in result.stderr


def test_a_changed_byte_never_changes_an_answer(tmp_path):
    draw, whole, refused = random.Random(0), (STORED / "logreg.model").read_bytes(), 0
    expected = onrecord.load(STORED / "logreg.model").predict_proba(EXPECTED["."]["rows"])
    for _ in range(100):
        damaged = bytearray(whole)
        damaged[draw.randrange(len(whole))] ^= 1 << draw.randrange(8)
        (tmp_path / "m").write_bytes(damaged)
        try:
            model = onrecord.load(tmp_path / "m")
        except onrecord.InputError:
            refused += 1
        else:
            assert np.array_equal(model.predict_proba(EXPECTED["."]["rows"]), expected)
    assert refused > 80

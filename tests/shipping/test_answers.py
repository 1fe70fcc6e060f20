"""A model file gives the study's answers, and holds no more than the public site."""

import json
import random
import zipfile

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

import onrecord
from corpora import COMMON, WORDS, evaluation, rows
from onrecord.fitted import predictor_of
from onrecord.models import nonlinear
from onrecord.models.presets import PRESETS
from onrecord.models.spec import TrainingSet
from onrecord.text.tokens import string_keys

PLAIN = [name for name, spec in PRESETS.items() if not spec.pretrained]  # the rest need the extra
THREE = ("apple", "Banana", "cherry")  # the study and NumPy sort these differently
QUICK = {"epochs": 1, "filters": 4, "dimensions": 4, "widths": [2, 3]}


def pairs(records):
    others = rows(len(records), seed=5)
    return [row | {"reply": other["text"]} for row, other in zip(records, others, strict=True)]


def quickly(preset):
    spec = PRESETS[preset]
    untuned = {option: values[-1] for option, values in spec.tuned.items()}
    return untuned | {option: QUICK[option] for option in QUICK if option in spec.options}


def shipped(evaluator, name, path):
    fitted = onrecord.TextClassifier(predictor_of(evaluator, name), {"name": name, "title": name})
    fitted.save(path, include_training_rows=True)
    return onrecord.load(path)


def held_out_rows(evaluator):
    texts = evaluator.setup.dataset.texts
    return pl.DataFrame([*texts.columns, *texts.others])[evaluator.setup.split.test]


def assert_same_answers(evaluator, name, model, given):
    output, classes = evaluator.evaluated(name).predictions.output, evaluator.setup.task.classes
    assert model.predict(given).tolist() == [classes[label] for label in output.predicted]
    columns = [classes.index(label) for label in model.classes_]
    np.testing.assert_allclose(
        model.predict_proba(given), output.scores[:, columns], atol=1e-12, rtol=0
    )


@pytest.fixture(scope="module")
def every_preset():
    models = {preset: quickly(preset) for preset in PLAIN}
    return evaluation(pairs(rows(150, THREE)), data={"text": ["text", "reply"]}, models=models)


@pytest.mark.parametrize("preset", PLAIN)
def test_every_preset_gives_the_answers_that_were_scored(every_preset, preset, tmp_path):
    model, held_out = shipped(every_preset, preset, tmp_path / "m"), held_out_rows(every_preset)
    assert_same_answers(every_preset, preset, model, held_out)
    assert_same_answers(every_preset, preset, model, held_out["text", "reply"].rows())
    assert model.predict_proba([("", None)]).sum() == pytest.approx(1)


@pytest.mark.parametrize("preset", ["wordchar_nbsvm", "kernel_svm"])
def test_two_classes_keep_their_threshold(preset, tmp_path):
    evaluator = evaluation(rows(200, shares=[4, 1], signal=0.15), models=[preset])
    model, texts = shipped(evaluator, preset, tmp_path / "m"), held_out_rows(evaluator)["text"]
    assert_same_answers(evaluator, preset, model, texts)
    assert (model.predict(texts) != model.classes_[model.predict_proba(texts).argmax(1)]).any()


def test_token_ids_come_as_strings_or_as_lists(tmp_path):
    def numbered(text):
        return " ".join(str(WORDS.index(word)) for word in text.split())

    evaluator = evaluation([row | {"text": numbered(row["text"])} for row in rows(150)])
    model, texts = shipped(evaluator, "tfidf_svm", tmp_path / "m"), held_out_rows(evaluator)["text"]
    lists = [list(map(int, text.split())) for text in texts]
    for given in (texts, lists, list(map(np.array, lists)), pl.Series(lists)):
        assert_same_answers(evaluator, "tfidf_svm", model, given)


def test_a_model_for_each_domain(tmp_path):
    records = [row | {"source": ["web", "mail"][n % 2]} for n, row in enumerate(rows(240))]
    for row in [row for row in records if row["label"] == "ham"][:12]:
        row["source"] = "fax"  # of one class, so the pooled model serves it
    models = {"each": {"preset": "tfidf_svm", "per_domain": True}}
    evaluator = evaluation(records, data={"domain": "source"}, models=models)
    model, held_out = shipped(evaluator, "each", tmp_path / "m"), held_out_rows(evaluator)
    assert set(held_out["source"]) == {"web", "mail", "fax"}
    assert_same_answers(evaluator, "each", model, held_out)
    assert_same_answers(evaluator, "each", model, held_out.to_dicts())
    web = held_out.filter(source="web")
    assert np.array_equal(model.predict_proba(web["text"], domain="web"), model.predict_proba(web))
    with pytest.raises(onrecord.InputError, match="Give `domain` a column, or one of"):
        model.predict(web["text"])
    with pytest.raises(onrecord.InputError, match="'moon' is not one of the domains"):
        model.predict(web["text"], domain="moon")


@pytest.mark.parametrize("classes", [2, 5])
def test_the_kernel_svm_scores_as_scikit_learn_does(classes):
    draws = np.random.default_rng(0)
    inputs, truth = normalize(draws.random((120, 12)) ** 4), draws.integers(classes, size=90)
    training = TrainingSet(sparse.csr_array(inputs[:90]), truth, None, [], 0)
    ours = nonlinear.kernel_svm(training, C=10, gamma=0.5).scores(sparse.csr_array(inputs[90:]))
    # Where the solver stops turns on the last bits of its kernel, so both are given the same.
    kernel = next(nonlinear.radial_kernel(training.inputs, training.inputs, gamma=0.5))
    machine = SVC(C=10, kernel="precomputed").fit(kernel, truth)
    theirs = machine.decision_function(rbf_kernel(inputs[90:], inputs[:90], gamma=0.5))
    assert (ours[:, 1] if classes == 2 else ours) == pytest.approx(theirs, abs=1e-10)


def test_no_planted_secret_leaves_in_a_model_file(tmp_path):
    draw, records = random.Random(0), rows(160)
    for place, row in enumerate(records):
        row |= {"id": f"qxid{place}", "thread": f"qxthread{place // 4}", "remark": "qxremark"}
        row["source"] = draw.choice(["web", "mail"])
    for row in records[:4]:
        row["text"] += " qxgroupword"  # in four rows, but one group
    for row in records[10:50:20]:
        row["text"] += " qxrareword"
    records[60]["source"], records[70]["label"] = "qxstraydomain", "qxstraylabel"
    vectors = tmp_path / "qxfolder" / "vectors.txt"
    vectors.parent.mkdir()
    vectors.write_text("".join(f"{word} 0.1 0.{n} 0.3 0.4\n" for n, word in enumerate(COMMON)))
    models = {
        "each": {"preset": "logreg", "per_domain": True},
        "cnn": QUICK | {"vectors": str(vectors)},
    }
    options = {"domain": "source", "group": "thread", "holdout": True, "examples": True}
    report = onrecord.report(pl.DataFrame(records), out=tmp_path / "site", models=models, **options)

    def key(word):
        return string_keys(pl.Series([word])).tobytes()

    for name in [*models, "surface"]:
        report.model(name).save(path := tmp_path / f"{name}.model")
        with zipfile.ZipFile(path) as archive:
            documents = archive.read("onrecord-model.json") + archive.read("card.json")
            assert all(n.endswith((".json", ".npy")) for n in archive.namelist())
        assert b"qx" not in documents
        assert json.dumps(str(tmp_path))[1:-1].encode() not in documents
        contents = path.read_bytes()
        assert key("qxgroupword") not in contents
        assert key("qxrareword") not in contents
        assert not any(row["text"][:30].encode() in contents for row in records)
        assert name == "surface" or any(key(word) in contents for word in COMMON)
    assert onrecord.load(tmp_path / "cnn.model").card["settings"]["vectors"] == "vectors.txt"

"""`export`, `predict --model FILE` and `report.model`, as a user meets them."""

import shutil

import joblib
import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline

import onrecord
from corpora import files_in, results_of, rows, write_csv, write_study
from onrecord.evaluation import evaluated
from onrecord.evaluator import Evaluator

pytestmark = pytest.mark.usefixtures("no_pictures")

NEW = [row | {"id": f"new-{row['id']}"} for row in rows(30, seed=9)]
TEXTS = [row["text"] for row in NEW]
HOLDOUT = {"method": "holdout"}


def forbid_training(monkeypatch):
    monkeypatch.setattr(evaluated, "Trainer", None)


@pytest.mark.parametrize("options", [(), ("--model", "best"), ("--model", "each")])
def test_the_file_answers_as_the_study_did_once_the_study_is_gone(run, study, tmp_path, options):
    write_csv(tmp_path / "new.csv", [row | {"source": "web"} for row in NEW])
    expected = run("predict", "new.csv", "--study", study, *options).stdout
    assert run("export", study, *options, "--out", "models/one.model").exit_code == 0
    shutil.rmtree(study)
    assert run("predict", "new.csv", "--model", "models/one.model").stdout == expected
    written, model = pl.read_csv(expected.encode()), onrecord.load("models/one.model")
    assert model.predict(TEXTS, domain="web").tolist() == written["label"].to_list()
    assert model.predict_proba(TEXTS, domain="web")[:, 1].tolist() == list(written["probability"])


def test_an_identifier_is_a_name_and_the_message_says_how_to_mean_the_file(run, study, tmp_path):
    write_csv(tmp_path / "new.csv", NEW)
    assert "--model ./mine" in run("export", study, "--out", "mine").stdout
    assert "--model ./mine" in run("predict", "new.csv", "--model", "mine").stderr
    assert run("predict", "new.csv", "--model", "./mine").exit_code == 0
    assert "gone.model does not exist" in run("predict", "new.csv", "--model", "gone.model").stderr
    assert "Did you mean logreg?" in run("export", study, "--model", "logrig", "--out", "m").stderr


@pytest.mark.parametrize(
    "name", ["data.csv", "onrecord.toml", "decisions", "decisions/DR-003-new.md", "split.csv"]
)
def test_export_never_writes_where_the_study_reads(run, study, name):
    before = files_in(study)
    assert run("export", study, "--out", study / name).exit_code == 2
    assert files_in(study) == before


def test_a_failed_write_leaves_the_earlier_model(run, study, tmp_path, monkeypatch):
    run("export", study, "--out", "out/m")
    before = files_in(tmp_path / "out")

    def fill_disk(*arguments):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("zipfile.ZipFile.writestr", fill_disk)
        assert "No space left" in run("export", study, "--model", "logreg", "--out", "out/m").stderr
    assert files_in(tmp_path / "out") == before
    run("export", study, "--model", "logreg", "--out", "out/m")
    assert onrecord.load("out/m").card["name"] == "logreg"


def test_training_rows_need_the_flag_and_training_again_gives_the_same_bytes(run, tmp_path):
    models = {"knn": {"k": 5}, "kernel_svm": {"C": 1}}
    study = write_study(tmp_path / "study", rows(100), models=models, split=HOLDOUT)
    for name in models:
        export = ("export", study, "--model", name, "--out", f"{name}.model")
        assert "--include-training-rows" in run(*export).stderr
        assert not (tmp_path / f"{name}.model").exists()
        assert run(*export, "--include-training-rows").exit_code == 0
        assert onrecord.load(f"{name}.model").card["keeps_training_rows"]
    shutil.rmtree(study / ".onrecord")
    run("export", study, "--model", "knn", "--out", "again.model", "--include-training-rows")
    assert (tmp_path / "again.model").read_bytes() == (tmp_path / "knn.model").read_bytes()


def test_the_card_has_the_sites_figures(built_study, run):
    run("export", built_study, "--out", "m")
    card, figures = onrecord.load("m").card, results_of(built_study / "site")["figures"]
    assert {"macro_f1", "auc", "label.spam.recall"} <= card["figures"].keys()
    assert card["figures"] == {id: figures[f"tfidf_svm.{id}"] for id in card["figures"]}
    assert card["trained_on"]["rows"] == figures["data.train_rows"]["value"]
    assert sum(card["trained_on"]["labels"].values()) == card["trained_on"]["rows"]
    assert card["settings"]["threshold"] == figures["tfidf_svm.threshold"]["value"]
    assert not card["keeps_training_rows"]


def test_under_folds_the_card_of_best_is_that_of_choosing_and_names_failed_checks(run, tmp_path):
    models = {"logreg": {"C": 1}, "naive_bayes": {"alpha": 1}, "tfidf_svm": {"C": 1}}
    settings = {"models": models, "split": {"folds": 5}, "checks": {"require": ["no-signal"]}}
    study = write_study(tmp_path / "study", rows(100, signal=0), **settings)
    report, result = onrecord.build(study), run("export", study, "--out", "m")
    assert result.exit_code == 1
    assert "fail: no-signal" in result.stdout
    assert "judged its subject" in result.stdout
    card, own = onrecord.load("m").card, report.model(report.best).card
    assert (card["name"], card["trained_on"]["rows"]) == (report.best, 100)
    assert card["figures"]["auc"]["value"] == report["best.auc"].value
    assert own["figures"]["auc"]["value"] == report[f"{report.best}.auc"].value
    assert own["figures"]["auc"] != card["figures"]["auc"]
    assert "choosing a model" in card["figures_about"]
    assert "flatter" in own["figures_about"]
    public = results_of(study / "site")["checks"]
    assert card["failed_checks"] == {n: c for n, c in public.items() if c["status"] == "fail"}


def test_a_report_keeps_its_models_and_hands_back_your_own(tmp_path, monkeypatch):
    records, tested = rows(120), pl.DataFrame(NEW)
    models = {"mine": make_pipeline(CountVectorizer(), MultinomialNB()), "bare": MultinomialNB()}
    report = onrecord.report(
        pl.DataFrame(records),
        test=tested,
        models=models | {"svm": "tfidf_svm"},
        predictions={"theirs": tested["id", "label"]},
        out=tmp_path / "site",
    )
    forbid_training(monkeypatch)
    for name in ("mine", "bare", "svm", "best", "subject", "majority"):
        joblib.dump(report.model(name), tmp_path / "dumped")
        score = joblib.load(tmp_path / "dumped").score(TEXTS, tested["label"])
        assert score == pytest.approx(report[f"{name}.accuracy"].value)
    assert isinstance(report.model("mine"), Pipeline)
    assert not hasattr(models["mine"], "classes_")
    assert report.model("bare").estimators_[0].class_count_.sum() == 120
    with pytest.raises(onrecord.InputError, match="theirs is a file of predictions"):
        report.model("theirs")


def test_export_says_how_to_get_your_own_estimator(run, tmp_path):
    models = {"mine": {"estimator": "sklearn.naive_bayes:MultinomialNB"}, "logreg": {"C": 1}}
    study = write_study(tmp_path / "study", rows(100), models=models, split=HOLDOUT)
    result = run("export", study, "--out", "m")
    assert result.exit_code == 2
    assert '.model("mine")' in result.stderr
    assert not (tmp_path / "m").exists()


def test_a_cached_build_reads_its_models_only_when_asked(run, study, tmp_path, monkeypatch):
    forbid_training(monkeypatch)
    with monkeypatch.context() as patch:
        patch.setattr(Evaluator, "__post_init__", None)
        report = onrecord.build("study")
    monkeypatch.chdir(study / "decisions")
    report.model().save(tmp_path / "saved")
    run("export", study, "--out", tmp_path / "exported")
    assert (tmp_path / "saved").read_bytes() == (tmp_path / "exported").read_bytes()
    loaded = onrecord.load(tmp_path / "saved")
    assert loaded.card == report.model("subject").card
    assert np.array_equal(loaded.predict_proba(TEXTS), report.model().predict_proba(TEXTS))
    write_csv(study / "data.csv", NEW)
    with pytest.raises(onrecord.InputError, match="changed since this report"):
        report.model()

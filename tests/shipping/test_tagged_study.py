"""A study with several labels, from `init` to the files and models that leave it."""

import csv
import io
import shlex
import shutil
import tomllib

import numpy as np
import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer
from typer.testing import CliRunner

import onrecord
from corpora import contents, dataset_of, read_csv, tagged_rows, write_csv
from onrecord.cli.app import app
from onrecord.data.label_cells import split_cell
from onrecord.evaluator import Evaluator
from onrecord.fitted import predictor_of
from onrecord.shipping.classifier import TextClassifier
from onrecord.site.reproducing import reproducing_command
from onrecord.study.reports import report_study
from onrecord.study.study import Study

LABELS = ["bills", "Zoo, park", "in|out"]
ROWS = tagged_rows(500, LABELS)
LABELS_OF = {row["id"]: row["label"] for row in ROWS}


def command(*words):
    done = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagged")
    cells = (";".join(str(LABELS.index(name)) for name in row["label"]) for row in ROWS)
    write_csv(folder / "data.csv", [r | {"label": c} for r, c in zip(ROWS, cells, strict=True)])
    (folder / "names.txt").write_text("\n".join(LABELS))
    options = ["--label-names", folder / "names.txt", "--models", "logreg", "--holdout"]
    command("init", folder / "data.csv", *options, "--dir", folder)
    with (folder / "onrecord.toml").open("a") as settings:
        settings.write("\n[experiments]\ntarget_accuracy = 0.65\n")
    command("split", folder)
    command("export", folder, "--out", folder / "a.model")
    return folder


def predict(folder, *options):
    return command("predict", folder / "split/test.csv", "--model", folder / "a.model", *options)


def test_init_writes_down_the_reading(folder):
    data = tomllib.loads((folder / "onrecord.toml").read_text())["data"]
    assert (data["label_separator"], data["label_names"]) == (";", "names.txt")


def test_the_reproducing_command_repeats_the_label_and_names_no_folder(folder):
    options = {"label": ["a", "b"], "label_names": folder / "names.txt"}
    study = report_study(folder / "data.csv", None, (), None, "macro_f1", None, False, **options)
    words = shlex.split(
        reproducing_command(study, study.settings.data.model_dump(exclude_defaults=True))
    )
    assert words[2:9] == ["data.csv", "--label", "a", "--label", "b", "--label-names", "names.txt"]


def test_the_cache_sees_the_names(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "names.txt").write_text("a\nb\nc")
    assert Evaluator.of(Study.open(copy), print).setup.dataset.target.classes == ["a", "b", "c"]


def test_the_training_file_reads_back(folder):
    train = read_csv(folder / "split/train.csv")
    assert all(set(split_cell(row["label"], "|")) == set(LABELS_OF[row["id"]]) for row in train)
    assert len(contents(again := dataset_of(folder / "split/train.csv"))) == len(train)
    assert set(again.target.classes) == set(LABELS)
    assert "label" not in read_csv(folder / "split/test.csv")[0]


def test_the_loaded_model_gives_the_studys_figures_by_scikit_learns_conventions(folder):
    model, test = onrecord.load(folder / "a.model"), read_csv(folder / "split/test.csv")
    binarizer, texts = MultiLabelBinarizer(), [row["text"] for row in test]
    truth = binarizer.fit_transform(LABELS_OF[row["id"]] for row in test)
    assert (
        model.classes_.tolist() == binarizer.classes_.tolist()
        and model.card["task"] == "multilabel"
    )
    scorers = {
        "accuracy": "accuracy",
        "micro_f1": "f1_micro",
        "macro_f1": "f1_macro",
        "auc": "roc_auc",
    }
    for ours, theirs in scorers.items():
        value = model.card["figures"][ours]["value"]
        assert metrics.get_scorer(theirs)(model, texts, truth) == pytest.approx(value)
    assert model.predict([]).shape == model.predict_proba([]).shape == (0, 3)
    own = TextClassifier(predictor_of(Evaluator.of(Study.open(folder), print), "logreg"), {})
    assert np.array_equal(own.predict_proba(texts), model.predict_proba(texts))

    said, unsure = table(predict(folder)), model.predict(texts, abstain=True)
    names = binarizer.inverse_transform(model.predict(texts))
    assert [set(split_cell(row["label"], "|")) for row in said] == list(map(set, names))
    chances = [[float(row[f"p_{label}"]) for label in model.classes_] for row in said]
    assert np.allclose(chances, model.predict_proba(texts))
    abstained = [row["abstained"] == "true" for row in table(predict(folder, "--abstain"))]
    assert abstained == [row[0] is None for row in unsure] and 0 < sum(abstained) < len(texts)


def test_what_predict_writes_is_read_back(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "all.csv").write_text(predict(folder))
    (copy / "sure.csv").write_text(predict(folder, "--abstain"))
    with (copy / "onrecord.toml").open("a") as settings:
        settings.write('[models.back]\npredictions = "all.csv"\n')
        settings.write('[models.sure]\npredictions = "sure.csv"\n')
    results = Evaluator.of(Study.open(copy), print).results()
    figures = {id: one.value for id, one in results.figures.items()}
    for metric in ("accuracy", "macro_f1", "auc", "brier"):
        assert figures[f"back.{metric}"] == pytest.approx(figures[f"logreg.{metric}"])
    assert 1 - figures["sure.no_answer"] == pytest.approx(figures["logreg.confident.share"])


def test_a_submission_holds_labels_or_probabilities(folder, run):
    said = table(predict(folder))
    joined = table(predict(folder, "--submission", "Id,Tags", "--label-separator", "space"))
    assert [split_cell(r["Tags"], " ") for r in joined] == [
        split_cell(r["label"], "|") for r in said
    ]
    scored = table(predict(folder, "--submission", "Id,in|out,Bills"))
    assert [row["Bills"] for row in scored] == [row["p_bills"] for row in said]
    options = ["--model", folder / "a.model", "--submission", "Id,Tags", "--abstain"]
    assert "not both" in run("predict", folder / "split/test.csv", *options).stderr


@pytest.mark.parametrize("name", ["majority", "length", "surface"])
def test_a_baseline_can_be_exported_too(folder, name, tmp_path):
    command("export", folder, "--model", name, "--out", tmp_path / "b.model")
    model, test = onrecord.load(tmp_path / "b.model"), read_csv(folder / "split/test.csv")
    truth = MultiLabelBinarizer().fit_transform(LABELS_OF[row["id"]] for row in test)
    score = model.score([row["text"] for row in test], truth)
    assert score == pytest.approx(model.card["figures"]["accuracy"]["value"])

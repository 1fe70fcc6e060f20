"""Cross-validation: who is tested by whom, what chooses it, and what the pages say of it."""

import random
import tomllib

import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import onrecord
from corpora import evaluation, read_csv, results_of, rows, write_csv, write_study
from onrecord.errors import InputError
from onrecord.evaluator import Evaluator
from onrecord.study.study import Study

pytestmark = pytest.mark.usefixtures("no_pictures")

FOLDS = {"method": "folds"}
RIVALS = ["tfidf_svm", "nbsvm", "naive_bayes"]


def with_authors(records):
    draw = random.Random(0)
    return [row | {"author": f"a{draw.randrange(90)}"} for row in records]


def fold_of_each_id(study):
    setup = Evaluator.of(Study.open(study), print).setup
    return {
        id: number
        for number, fold in enumerate(setup.split.folds, 1)
        for id in setup.dataset.ids[fold.test]
    }


@pytest.mark.parametrize("count", [2, 5, 10])
def test_every_row_is_tested_once_and_no_group_straddles_any_fold(count):
    records = with_authors(rows(300, shares=[3, 1]))
    setup = evaluation(records, data={"group": "author"}, split={"folds": count}).setup
    groups, split = setup.dataset.groups, setup.split
    assert (len(split.folds), split.test.tolist()) == (count, list(range(300)))
    assert len(split.final.train) == 300
    for outer in split.folds:
        assert len(outer.train) + len(outer.test) == 300
        assert abs(setup.dataset.truth[outer.test].mean() - setup.dataset.truth.mean()) < 0.06
        assert sorted(np.concatenate([v.test for v in outer.validation])) == outer.train.tolist()
        for fold in (outer, *outer.validation):
            assert not set(groups[fold.train]) & {*groups[fold.test], *groups[outer.test]}


def test_an_estimator_gets_the_answers_of_scikit_learns_cross_validation():
    estimator = make_pipeline(CountVectorizer(), MultinomialNB())
    study = evaluation(rows(200), models={"mine": {"estimator": estimator}}, split=FOLDS)
    results, dataset = study.results(), study.setup.dataset
    folds = [(fold.train, fold.test) for fold in study.setup.split.folds]
    texts = dataset.texts.columns.to_series().to_numpy()
    expected = cross_val_predict(estimator, texts, dataset.truth, cv=folds)
    assert results.predictions["mine"].output.predicted.tolist() == expected.tolist()
    assert results.figures["mine.macro_f1"].value == pytest.approx(
        f1_score(dataset.truth, expected, average="macro")
    )


def test_a_folds_labels_change_neither_its_answers_nor_its_choice_of_model(run, tmp_path):
    records = rows(200, signal=0.15)
    study = write_study(tmp_path / "study", records, models=RIVALS)
    assert run("split", study, "--folds").exit_code == 0
    fold_of = fold_of_each_id(study)

    def first_folds_answers():
        results = Evaluator.of(Study.open(study), print).results()
        found = (results.predictions[name] for name in (*RIVALS, results.best_scored))
        return [one[one.folds == 0].output for one in found]

    before = first_folds_answers()
    other = {"ham": "spam", "spam": "ham"}
    flipped = [r | {"label": other[r["label"]]} if fold_of[r["id"]] == 1 else r for r in records]
    settings = (study / "onrecord.toml").read_text().replace("[data]", '[data]\npositive = "spam"')
    write_csv(study / "data.csv", flipped)
    (study / "onrecord.toml").write_text(settings)
    for old, new in zip(before, first_folds_answers(), strict=True):
        assert np.array_equal(old.predicted, new.predicted)
        assert np.allclose(old.scores, new.scores)


@pytest.fixture(scope="module")
def close_race(tmp_path_factory):
    """Models so alike that the folds choose differently."""
    out = tmp_path_factory.mktemp("race") / "site"
    return onrecord.report(pl.DataFrame(rows(300, signal=0.15)), out=out, models=RIVALS)


def test_best_is_scored_as_a_procedure_and_named_as_the_model_that_ships(close_race):
    results, shipped = results_of(close_race.site.parent), close_race.best
    assert results["models"]["best"]["kind"] == "selection"
    assert results["best"] == results["subject"] == close_race.subject == shipped
    assert shipped in RIVALS
    assert close_race["best.auc"] == close_race["subject.auc"] != close_race[f"{shipped}.auc"]
    assert close_race["best.train_rows"].value == close_race["data.test_rows"].value == 300
    assert close_race["best.threshold"].value == close_race[f"{shipped}.threshold"].value
    assert "t-test" in close_race["best.accuracy - majority.accuracy"].method


def test_the_pages_describe_folds_and_no_single_test_set(close_race):
    def page(path):
        return " ".join((close_race.site.parent / path / "index.html").read_text("utf-8").split())

    assert "texts held out in turn" in page(".")
    assert "has a score of its own" in page(".")
    assert "to train on and" not in page("data")
    assert "played no part in any training" not in page("evaluation")
    assert "as it was evaluated" not in page("detector")
    assert "as evaluated" not in page("weights")
    assert "No row is left to test it on" in page("methods")


@pytest.mark.parametrize(
    ("count", "options", "split", "tested"),
    [
        (100, [], {"method": "folds", "folds": 5}, 100),
        (100, ["--folds", 3], {"method": "folds", "folds": 3}, 100),
        (100, ["--holdout"], {"method": "holdout"}, 20),
        (100, ["--test", "test.csv"], {"method": "holdout"}, 30),
        (2000, [], {"method": "holdout"}, 400),
    ],
)
def test_init_chooses_folds_for_few_rows_and_writes_that_down(
    run, tmp_path, count, options, split, tested
):
    write_csv(tmp_path / "data.csv", rows(count))
    write_csv(tmp_path / "test.csv", [row | {"id": f"t{row['id']}"} for row in rows(30, seed=1)])
    told = run("init", "data.csv", "--models", "naive_bayes", *options).stdout
    assert ("chose cross-validation" in told) == (count == 100 and not options)
    assert tomllib.loads((tmp_path / "onrecord.toml").read_text())["split"] == split
    assert len(fold_of_each_id(tmp_path)) == tested


def test_a_study_with_no_split_settings_keeps_its_holdout(tmp_path):
    assert len(fold_of_each_id(write_study(tmp_path, rows(100)))) == 20


def test_predictions_for_some_rows_outrank_folds(tmp_path):
    records = rows(100)
    write_csv(tmp_path / "theirs.csv", [{"id": r["id"], "label": r["label"]} for r in records[:30]])
    models = {"theirs": {"predictions": "theirs.csv"}, "tfidf_svm": {}}
    study = write_study(tmp_path, records, models=models, split=FOLDS)
    assert set(fold_of_each_id(study)) == {row["id"] for row in records[:30]}
    assert "Folds were not used" in " ".join(
        Evaluator.of(Study.open(study), print).setup.split.notes
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "split.folds"),
        ({"folds": 5, "holdout": True}, "only one of"),
        ({"folds": 5, "test": pl.DataFrame(rows(30, seed=1)).drop("id")}, "a test set or folds"),
    ],
)
def test_options_that_contradict_folds_are_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        onrecord.report(pl.DataFrame(rows(60)).drop("id"), out=tmp_path / "site", **options)


def test_split_freezes_a_holdout_unless_asked_for_folds(run, tmp_path):
    study = write_study(tmp_path, rows(100), split=FOLDS)
    assert "in place of its folds" in run("split").stdout
    assert len(fold_of_each_id(study)) == 20
    assert "has one test set" in run("split", "--folds").stderr


def test_frozen_folds_keep_old_rows_in_place_and_new_rows_with_their_groups(run, tmp_path):
    records = with_authors(rows(260))
    study = write_study(tmp_path, records[:200], data={"group": "author"})
    assert run("split", "--folds").exit_code == 0
    frozen = {row["id"]: int(row["fold"]) for row in read_csv(study / "split.csv")}
    assert {r["id"] for r in read_csv(study / "split/test-2.csv")} == {
        id for id, fold in frozen.items() if fold == 2
    }
    fold_of = fold_of_each_id(write_study(tmp_path, records, data={"group": "author"}, seed=7))
    assert frozen.items() < fold_of.items()
    assert len({(r["author"], fold_of[r["id"]]) for r in records}) == len(
        {r["author"] for r in records}
    )


def test_out_of_fold_predictions_from_elsewhere_pair_with_ours(run, tmp_path):
    records = rows(100)
    study = write_study(tmp_path, records)
    assert run("split", "--folds").exit_code == 0
    write_csv(study / "theirs.csv", [{"id": r["id"], "label": r["label"]} for r in records])
    models = {"theirs": {"predictions": "theirs.csv"}, "tfidf_svm": {}}
    report = onrecord.build(write_study(study, records, models=models))
    gap = report["theirs.accuracy - tfidf_svm.accuracy"]
    assert (gap.n, gap.value) == (100, pytest.approx(1 - report["tfidf_svm.accuracy"].value))


def test_predictions_for_every_row_are_refused_unless_the_folds_were_frozen(tmp_path):
    records = rows(100)
    write_csv(tmp_path / "theirs.csv", [{"id": r["id"], "label": r["label"]} for r in records])
    models = {"theirs": {"predictions": "theirs.csv"}, "tfidf_svm": {}}
    with pytest.raises(InputError, match="may have been trained on them"):
        onrecord.build(write_study(tmp_path, records, models=models, split=FOLDS))
    models["theirs"]["never_trained_on_this_data"] = True
    report = onrecord.build(write_study(tmp_path, records, models=models, split=FOLDS))
    assert report["theirs.accuracy"].n == 100


def test_a_random_guess_draws_afresh_in_each_fold():
    guesses = evaluation(rows(200), split=FOLDS).evaluated("chance").by_fold
    assert len({fold.output.predicted[:30].tobytes() for fold in guesses}) == 5

"""Several labels per text, from the split to the checks and a diff."""

import random
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
import tomli_w
from sklearn.metrics import f1_score

import onrecord
from corpora import evaluation, tagged_rows
from onrecord.errors import InputError
from onrecord.models.calibration import Calibration

ROWS = tagged_rows(700)


@pytest.mark.parametrize("method", ["holdout", "folds"])
def test_every_label_is_spread_evenly_and_groups_stay_whole(method):
    labels = [f"label {n}" for n in range(12)]
    records = [row | {"thread": n // 2} for n, row in enumerate(tagged_rows(1500, labels))]
    setup = evaluation(records, split={"method": method}, data={"group": "thread"}).setup
    truth, groups = setup.dataset.truth, setup.dataset.groups
    for fold in setup.split.folds:
        assert truth[fold.test].sum(axis=0) / truth.sum(axis=0) == pytest.approx(
            [0.2] * 12, abs=0.05
        )
        assert not set(groups[fold.train]) & set(groups[fold.test])


def test_the_test_labels_move_no_threshold():
    def thresholds(records):
        supplied = [
            row | {"split": "test" if n < 150 else "train"} for n, row in enumerate(records)
        ]
        model = evaluation(supplied).evaluated("tfidf_svm").model
        return next(iter(model.pipelines.values())).rule.label_thresholds

    spoilt = [row | {"label": other["label"]} for row, other in pairwise(ROWS[:151])]
    assert thresholds(ROWS) == thresholds(spoilt + ROWS[150:])


def test_a_time_split_with_drift_abstention_and_a_cascade():
    later = tagged_rows(400, ("bugs", "login", "refund", "bills"), seed=1)  # the words change sides
    dated = [
        row | {"id": str(n), "sent": f"2026-{1 + n // 200:02}-{1 + n % 200 // 8:02}"}
        for n, row in enumerate(tagged_rows(1600) + later)
    ]
    models = {"tfidf_svm": {}, "naive_bayes": {}, "both": {"cascade": ["naive_bayes", "tfidf_svm"]}}
    settings = {"data": {"time": "sent"}, "split": {"method": "time"}, "models": models}
    results = evaluation(dated, experiments={"target_accuracy": 0.6}, **settings).results()
    assert results.checks["time-shift"].status == "fail"
    assert 0 < results.figures["both.deferred"].value < 1
    assert 0 < results.figures["tfidf_svm.confident.share"].value <= 1


def test_on_shuffled_labels_nothing_is_found():
    labels = random.Random(0).sample([row["label"] for row in ROWS], len(ROWS))
    results = evaluation(
        [row | {"label": own} for row, own in zip(ROWS, labels, strict=True)]
    ).results()
    assert results.checks["no-signal"].status == "fail"
    assert results.verdicts["tfidf_svm", "length"].direction <= 0


def test_the_checks_pass_a_sound_study_and_find_a_leaked_tag():
    leaky = [row | {"text": row["text"] + " zzbills" * ("bills" in row["label"])} for row in ROWS]
    sound, leaked = (evaluation(records).results() for records in (ROWS, leaky))
    assert [name for name, found in sound.checks.items() if found.status == "fail"] == []
    assert "“zzbills” marks “bills”" in leaked.checks["giveaway-tokens"].message
    assert leaked.checks["giveaway-tokens"].status == "fail"
    given = sound.predictions["tfidf_svm"]
    expected = f1_score(given.truth, given.output.predicted, average="macro")
    assert sound.figures["tfidf_svm.macro_f1"].value == pytest.approx(expected)
    assert sound.verdicts["tfidf_svm", "chance"].direction == 1
    drawn = sound.predictions["chance"].output.predicted.mean(axis=0)
    assert drawn == pytest.approx(np.mean(sound.rows.truth, axis=0), abs=0.12)


def test_wrong_labels_are_disputed_far_more_than_right_ones():
    spoilt = [row | {"label": other["label"]} for row, other in pairwise(ROWS[:101])]
    issues = evaluation(spoilt + ROWS[100:]).results().label_issues
    wrong = {row["id"] for row, old in zip(spoilt, ROWS, strict=False) if row != old}
    caught = sum(issue.id in wrong for issue in issues)
    assert caught / len(wrong) > 3 * (len(issues) - caught) / (len(ROWS) - len(wrong)) > 0


def test_scores_in_step_with_the_probability_are_calibrated_at_the_top_too():
    draws = np.random.default_rng(0)
    chance = 0.9 * draws.beta(0.15, 2.5, (20_000, 6))
    truth = (draws.random(chance.shape) < chance).astype(np.int8)
    found = Calibration.fit(2 * chance - 1, truth).probabilities(2 * chance - 1)
    assert np.abs(found - chance)[chance > 0.4].mean() < 0.04
    assert np.all(np.diff(found[np.argsort(chance[:, 0]), 0]) >= 0)


def test_a_model_for_one_label_is_refused_by_name():
    with pytest.raises(InputError, match="knn gives one label"):
        evaluation(ROWS, models=["knn"]).results()


def test_a_diff_follows_a_renamed_label_and_rescoring_runs_the_old_model(tmp_path, run):
    settings = {"data": {"files": "rows.parquet"}, "models": {"naive_bayes": {}}}
    (tmp_path / "onrecord.toml").write_text(tomli_w.dumps(settings))
    pl.DataFrame(ROWS[:400]).write_parquet(tmp_path / "rows.parquet")
    assert run("snapshot", "v1").exit_code == 0
    renamed = [
        row | {"label": [name.replace("bills", "payments") for name in row["label"]]}
        for row in ROWS
    ]
    renamed[0]["label"] = [] if renamed[0]["label"] else ["bugs"]
    pl.DataFrame(renamed).write_parquet(tmp_path / "rows.parquet")
    said = run("diff", "--fail-if-worse", "0.01").stdout
    assert "300 added, 0 removed and 1 relabelled" in said
    assert "“bills” is now “payments”" in said
    report = onrecord.build(tmp_path)
    assert report["rescored.v1.test_rows"].value == report["data.test_rows"].value
    assert report["rescored.v1.auc"].low > 0.7

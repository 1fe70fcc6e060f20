"""Figures under folds: chance reads as chance, and all rows tested give narrower intervals."""

import random

import numpy as np
import pytest

from corpora import evaluation, rows
from onrecord.evaluation.diagnostics import diagnose

FOLDS = {"method": "folds"}


def width(figure):
    return figure.high - figure.low


def test_on_random_labels_best_scores_like_chance():
    """A model chosen and scored on the same rows would lead every rival, in every corpus."""
    scores, leads, rivals = [], [], ["tfidf_svm", "nbsvm", "naive_bayes"]
    for seed in range(2):
        study = evaluation(rows(300, signal=0, seed=seed), models=rivals, split=FOLDS)
        results = study.results()
        best = results.best_scored
        for metric, chance in (("balanced_accuracy", 0.5), ("auc", 0.5), ("mcc", 0)):
            figure = results.figures[f"{best}.{metric}"]
            assert figure.low < chance < figure.high
        scores.append(results.figures[f"{best}.macro_f1"].value)
        leads.append(all(scores[-1] >= results.figures[f"{n}.macro_f1"].value for n in rivals))
    assert np.mean(scores) == pytest.approx(0.5, abs=0.05)
    assert not all(leads)


@pytest.fixture(scope="module")
def both_ways():
    """The figures of 400 rows, under folds and under a holdout."""
    records, splits = rows(400, signal=0.15), (FOLDS, {"method": "holdout"})
    return [evaluation(records, split=split).results().figures for split in splits]


def test_at_400_rows_intervals_are_at_most_seven_tenths_as_wide_as_a_holdouts(both_ways):
    folds, holdout = both_ways
    for name in ("tfidf_svm.accuracy", "tfidf_svm.macro_f1", "tfidf_svm.auc"):
        assert width(folds[name]) / width(holdout[name]) <= 0.7
        assert "widened for folds" in folds[name].method


def test_too_few_negatives_for_a_cap_are_said_to_be_one_folds(both_ways):
    folds, holdout = (figures["tfidf_svm.capped.threshold"].method for figures in both_ways)
    assert folds.endswith("in one of the folds") and "fold" not in holdout


def in_threads(records):
    """Each thread has one label, so folds that keep threads whole differ in their class mix."""
    draw = random.Random(0)
    return [row | {"thread": f"{row['label']}-{draw.randrange(7)}"} for row in records]


@pytest.mark.parametrize(
    ("records", "settings"),
    [
        (rows(30), {"split": {"folds": 20}}),
        (in_threads(rows(120)), {"split": FOLDS, "data": {"group": "thread"}}),
    ],
)
def test_the_baselines_guess_alike_in_every_fold(records, settings):
    study = evaluation(records, **settings)
    for name in ("chance", "majority"):
        found = study.evaluated(name).predictions
        assert len(np.unique(found.output.scores, axis=0)) == 1
    assert np.sum(found.output.predicted == found.truth) == np.bincount(found.truth).max()


def test_an_experiment_is_dropped_if_some_fold_leaves_it_one_class_to_learn_from():
    records = rows(90)
    ham, spam = ([row for row in records if row["label"] == label] for label in ("ham", "spam"))
    # The only spam by mail, and so the only spam outside the web, is a test row in one fold.
    by_mail = {row["id"] for row in ham[:20] + spam[:1]}
    sources = ["mail" if row["id"] in by_mail else "web" for row in records]
    records = [row | {"source": s, "kind": s} for row, s in zip(records, sources, strict=True)]
    data = {"domain": "source", "slices": ["kind"]}
    names = diagnose(evaluation(records, data=data, split=FOLDS).setup).predictions.keys()
    assert {"transfer.web", "unseen.kind.mail", "length.refitted.domain.web"} <= names
    assert not {"transfer.mail", "unseen.kind.web", "length.refitted.domain.mail"} & names

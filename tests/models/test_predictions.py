"""What the labels and scores in a file of predictions are taken to mean."""

import numpy as np
import pytest
from scipy.special import logit
from sklearn import metrics

from corpora import evaluation, rows, write_csv
from onrecord.errors import InputError
from onrecord.evaluation.outside import evaluate_file

ROWS = rows(200, shares=[1, 2])  # ham is the rarer class, so it is taken as the positive one
TRUTH = np.array([row["label"] for row in ROWS])
P_SPAM = np.random.default_rng(0).normal(np.where(TRUTH == "spam", 0.7, 0.3), 0.2).clip(0.01, 0.99)
SAID = np.where(P_SPAM >= 0.5, "spam", "ham")
CODES = np.where(SAID == "spam", "LABEL_1", "LABEL_0")
SURE = np.maximum(P_SPAM, 1 - P_SPAM)
ONE_UNSURE = np.where(SURE.min() == SURE, 0.49, SURE)
RAW = 9 - 7 * P_SPAM
AUC = metrics.roc_auc_score(TRUTH == "spam", P_SPAM)
ACCURACY = metrics.accuracy_score(TRUTH, SAID)


def study_of(folder, columns, records=ROWS, positive=None, **options):
    lines = [
        {"id": row["id"]} | {name: cells[n] for name, cells in columns.items()}
        for n, row in enumerate(records)
    ]
    write_csv(folder / "theirs.csv", lines)
    models = {"theirs": {"predictions": "theirs.csv"} | options}
    return evaluation(records, folder, models=models, data={"positive": positive})


def entered(*arguments, **options):
    study = study_of(*arguments, **options)
    return evaluate_file(study.study, "theirs", study.setup, print), study.setup.dataset.truth


@pytest.mark.parametrize("positive", [None, "ham", "spam"])
@pytest.mark.parametrize(
    ("columns", "options", "told"),
    [
        ({"label": SAID, "score": P_SPAM}, {}, "score for “spam”, as its labels show"),
        ({"label": SAID, "score": 1 - P_SPAM}, {}, "score for “ham”, as its labels show"),
        ({"label": SAID, "score": RAW}, {}, "score for “ham”, as its labels show"),
        ({"label": SAID, "probability": SURE}, {}, "confidence in each row's label"),
        ({"label": SAID, "score": ONE_UNSURE}, {}, "confidence in each row's label"),
        ({"label": SAID, "confidence": 100 * SURE}, {}, "confidence in each row's label"),
        ({"label": SAID, "score": np.log(SURE)}, {}, "log-probability of each row's label"),
        ({"label": SAID, "score": logit(SURE)}, {"score_is_confidence": True}, "declares"),
        ({"score": P_SPAM}, {"score_for": "spam"}, "score for “spam”, as the study declares"),
        ({"score": RAW}, {"score_for": "ham", "threshold": 5.5}, "“ham” if that class scores 5.5"),
        ({"p_ham": np.log(1 - P_SPAM), "p_spam": np.log(P_SPAM)}, {}, "log-probabilities"),
        ({"logit_ham": RAW, "logit_spam": RAW + logit(P_SPAM)}, {}, "difference"),
        (
            {"label": TRUTH, "sentiment": CODES, "sureness": SURE},
            {
                "label_column": "sentiment",
                "score_column": "sureness",
                "labels": {"LABEL_0": "ham", "LABEL_1": "spam"},
            },
            "confidence",
        ),
    ],
)
def test_a_score_is_read_for_the_right_class_and_says_so(
    tmp_path, positive, columns, options, told
):
    evaluated, truth = entered(tmp_path, columns, positive=positive, **options)
    scores, predicted = evaluated.predictions.output.scores, evaluated.predictions.output.predicted
    for label in (0, 1):
        assert metrics.roc_auc_score(truth == label, scores[:, label]) == pytest.approx(
            AUC, abs=1e-3
        )
    assert metrics.accuracy_score(truth, predicted) == ACCURACY
    assert told in " ".join(evaluated.card.notes)


NEARLY_TRUTH = np.where(np.arange(200) < 2, np.where(TRUTH == "ham", "spam", "ham"), TRUTH)
TEXTS = [row["text"] for row in ROWS]


@pytest.mark.parametrize(
    ("columns", "question"),
    [
        ({"score": P_SPAM}, "runs backwards.*--positive.*score_for"),
        ({"score": -RAW}, "runs backwards"),
        ({"label": SAID, "score": 0.5 + P_SPAM / 2}, "could be the score for 'spam' or the conf"),
        ({"label": SAID, "score": logit(SURE)}, "do not follow.*score_is_confidence"),
        ({"label": TRUTH, "sentiment": CODES, "score": SURE}, "truth.*'sentiment'.*label_column"),
        ({"label": NEARLY_TRUTH, "sentiment": CODES}, "truth in 99%.*'sentiment'"),
        ({"label": TRUTH, "p_spam": P_SPAM}, "matches the truth.*its scores"),
        ({"pred": SAID, "prediction": CODES}, "label_column"),
        ({"label": SAID, "text": TEXTS[::-1]}, "this text under another id"),
    ],
)
def test_two_readings_are_a_question(tmp_path, columns, question):
    with pytest.raises(InputError, match=question):
        entered(tmp_path, columns)


def test_a_perfect_system_is_believed(tmp_path):
    columns = {"label": TRUTH, "score": SURE, "model": ["v2"] * 200, "text": TEXTS}
    evaluated, truth = entered(tmp_path, columns)
    assert np.array_equal(evaluated.predictions.output.predicted, truth)


def test_scores_with_no_threshold_give_ranking_figures_only(tmp_path):
    results = study_of(tmp_path, {"score": RAW}).results()
    assert results.figures["theirs.auc"].value == pytest.approx(AUC)
    for metric in ("accuracy", "macro_f1", "mcc", "recall", "brier", "false_positives"):
        assert results.figures[f"theirs.{metric}"].value is None
    assert "theirs.threshold" not in results.figures
    assert results.checks["no-signal"].status == "pass"


def test_a_declared_class_is_obeyed_and_its_score_called_backwards(tmp_path):
    results = study_of(tmp_path, {"score": RAW}, positive="spam").results()
    assert results.figures["theirs.auc"].value == pytest.approx(1 - AUC)
    assert "scores run backwards" in results.checks["no-signal"].message
    assert "score_for" in results.checks["no-signal"].remedy


def test_a_confidence_among_three_classes_invents_no_scores(tmp_path):
    records = rows(200, labels="abc")
    said = ["a" if n % 5 == 0 else row["label"] for n, row in enumerate(records)]
    evaluated, _ = entered(tmp_path, {"label": said, "score": SURE}, records)
    assert evaluated.predictions.output.scores is None
    assert "“score” was read as the confidence" in evaluated.card.notes[0]

"""The figures for several labels, against scikit-learn's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from onrecord.stats.curves import confusion
from onrecord.stats.label_thresholds import best_for_f1, label_thresholds
from onrecord.stats.metrics import measure, point
from onrecord.stats.values import NO_ANSWER, Output, Sample


def drawn(seed, rows, labels):
    draws = np.random.default_rng(seed)
    truth = (draws.random((rows, labels)) < np.geomspace(0.5, 0.04, labels)).astype(np.int8)
    truth[0, 0], truth[1, 0] = 1, 0
    scores = (0.3 * truth + 0.7 * draws.random((rows, labels))).round(1)
    sample = Sample(truth, np.arange(rows), labels, None, np.ones(rows, dtype=int))
    return sample, Output((scores > 0.6).astype(np.int8), scores, True)


@given(st.integers(0, 999), st.integers(8, 60), st.integers(2, 7))
def test_point_values_are_scikit_learns(seed, rows, labels):
    sample, output = drawn(seed, rows, labels)
    truth, predicted, scores = sample.truth, output.predicted, output.scores
    mixed = [k for k in range(labels) if 0 < truth[:, k].sum() < rows]
    expected = {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "micro_f1": metrics.f1_score(truth, predicted, average="micro"),
        "macro_f1": metrics.f1_score(truth, predicted, average="macro", zero_division=0),
        "auc": np.mean([metrics.roc_auc_score(truth[:, k], scores[:, k]) for k in mixed]),
        "brier": metrics.mean_squared_error(truth, scores),
    }
    assert {name: point(name, sample, output) for name in expected} == pytest.approx(expected)
    own = truth[:, 0], predicted[:, 0]
    assert point("recall", sample, output, 0) == pytest.approx(metrics.recall_score(*own))
    assert point("f1", sample, output, 0) == pytest.approx(metrics.f1_score(*own))
    assert point("average_precision", sample, output, 0) == pytest.approx(
        metrics.average_precision_score(truth[:, 0], scores[:, 0])
    )


def test_a_rows_influence_on_macro_f1_is_what_leaving_it_out_changes():
    sample, output = drawn(0, 50, 4)
    whole = measure("macro_f1", sample, output)
    kept = (np.delete(np.arange(50), row) for row in range(50))
    without = np.array(
        [metrics.f1_score(sample.truth[k], output.predicted[k], average="macro") for k in kept]
    )
    assert whole.influence == pytest.approx(without.mean() - without)


def test_no_answer_is_wrong_even_for_a_row_with_no_label():
    truth = np.array([[0, 0], [1, 0]], dtype=np.int8)
    output = Output(np.array([[NO_ANSWER] * 2, [1, 0]], dtype=np.int8), None, False)
    sample = Sample(truth, np.arange(2), 2, None, np.ones(2, dtype=int))
    assert (point("accuracy", sample, output), point("no_answer", sample, output)) == (0.5, 0.5)


def test_a_label_is_taken_for_another_only_where_it_is_missed():
    truth = np.array([[1, 0, 0], [1, 0, 0], [1, 1, 0]], dtype=np.int8)
    predicted = np.array([[0, 1, 0], [1, 1, 0], [0, 1, 1]], dtype=np.int8)
    assert confusion(truth, predicted, 3).tolist() == [[1, 1, 1], [0, 1, 0], [0, 0, 0]]


def test_a_rare_labels_threshold_does_better_on_new_rows_than_one_fitted_to_its_few():
    def rows(draws, count):
        evidence = draws.normal(size=count)
        chance = 1 / (1 + np.exp(6.5 - 2 * evidence))
        return draws.random(count) < chance, chance

    draws = np.random.default_rng(0)
    (truth, chance), ours, fitted = rows(draws, 100_000), [], []

    def f1(threshold):
        return (
            2 * np.sum(truth & (chance >= threshold)) / (truth.sum() + np.sum(chance >= threshold))
        )

    for _ in range(30):
        few, theirs = rows(draws, 600)  # about five have the label
        if few.any():
            precision, recall, cuts = metrics.precision_recall_curve(few, theirs)
            fitted.append(
                f1(cuts[np.argmax((precision * recall / (precision + recall + 1e-9))[:-1])])
            )
            ours.append(f1(best_for_f1(few, theirs)))
    assert np.mean(ours) > np.mean(fitted)
    assert np.std(ours) < np.std(fitted)


def test_equal_probabilities_are_not_parted():
    truth = np.array([[1, 0], [0, 0], [0, 1], [0, 0]], dtype=np.int8)
    assert all(0 < one < 0.25 for one in label_thresholds("macro_f1", truth, np.full((4, 2), 0.25)))

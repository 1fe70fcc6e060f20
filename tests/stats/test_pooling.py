"""Figures of rows that different folds' models answered."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import matthews_corrcoef, roc_auc_score

from onrecord.stats.scoring import estimate
from onrecord.stats.values import Output, Sample


def uneven_folds(count=5, rows=600):
    """Folds whose share of positives runs from a fifth to four fifths."""
    rng, folds = np.random.default_rng(0), np.arange(rows) % count
    truth = (rng.random(rows) < np.linspace(0.2, 0.8, count)[folds]).astype(int)
    return Sample(truth, np.arange(rows), 2, 1, rng.poisson(30, rows), folds=folds)


def output_of(scores):
    return Output((scores > scores.mean()).astype(int), np.column_stack([-scores, scores]), False)


def learnt_nothing(sample):
    """Each fold is given the share of positives in the others."""
    return output_of(np.array([sample.truth[sample.folds != n].mean() for n in sample.folds]))


def test_auc_is_the_mean_of_the_folds_own_weighted_by_their_pairs():
    sample = uneven_folds()
    truth, folds = sample.truth, sample.folds
    scores = (truth + folds + np.random.default_rng(1).normal(size=len(truth))).round(1)
    each = [roc_auc_score(truth[folds == n], scores[folds == n]) for n in range(5)]
    pairs = [np.prod(np.bincount(truth[folds == n])) for n in range(5)]
    found = estimate("auc", sample, output_of(scores))
    assert found.value == pytest.approx(np.average(each, weights=pairs))
    assert "within folds" in found.method


@pytest.mark.parametrize("metric", ["auc", "auc_at_fixed_length"])
def test_a_model_that_learnt_nothing_has_an_auc_of_a_half(metric):
    sample = uneven_folds()
    output = learnt_nothing(sample)
    assert roc_auc_score(sample.truth, output.scores[:, 1]) < 0.35
    assert estimate(metric, sample, output).value == pytest.approx(0.5)


def test_labels_are_shown_to_run_backwards_only_if_they_do_so_within_folds():
    sample = uneven_folds()
    output = learnt_nothing(sample)
    found = estimate("mcc", sample, output)
    assert found.value == pytest.approx(matthews_corrcoef(sample.truth, output.predicted))
    assert found.value < -0.2 and found.high > 0
    assert estimate("mcc", sample, output_of(-1.0 * sample.truth)).high < -0.5
    assert estimate("mcc", sample, output_of(1.0 * sample.truth)).low > 0.9


@pytest.mark.parametrize(("metric", "label"), [("recall", 1), ("false_positive_rate", None)])
def test_a_class_is_less_certain_when_the_folds_lean_different_ways(metric, label):
    rows = np.arange(1000)
    sample = Sample(rows % 2, rows, 2, 1, rows, folds=rows // 200)
    place_in_fold = rows % 200 // 2

    def width(flagged_in_each_fold):
        is_flagged = place_in_fold < np.array(flagged_in_each_fold)[sample.folds]
        found = estimate(metric, sample, output_of(1.0 * is_flagged), label)
        assert found.value == 0.5
        return found.high - found.low

    assert width([50] * 5) == pytest.approx(2 * 1.96 * np.sqrt(1.5 * 0.25 / 500), rel=0.02)
    uneven = [30, 40, 50, 60, 70]
    by_folds = np.var(uneven, ddof=1) / 100**2 / 5
    assert width(uneven) == pytest.approx(2 * 1.96 * np.sqrt(1.5 * by_folds), rel=0.07)


@pytest.mark.parametrize("metric", ["auc", "auc_at_fixed_length"])
def test_folds_of_one_row_have_no_auc(metric):
    sample = replace(uneven_folds(), folds=np.arange(600))
    found = estimate(metric, sample, output_of(1.0 * sample.truth))
    assert found.value is None and "fold" in found.method

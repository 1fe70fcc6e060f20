import subprocess
import sys

import numpy as np
import pytest
from sklearn import metrics as sk

from onrecord.stats.curves import confusion, precision_recall, reliability, roc


def draw(n):
    rng = np.random.default_rng(0)
    is_positive = rng.random(n) < 0.3
    return is_positive, rng.normal(is_positive)


def test_short_curves_match_scikit_learn():
    is_positive, scores = draw(100)
    scores = scores.round(1)
    fpr, tpr, _ = sk.roc_curve(is_positive, scores, drop_intermediate=False)
    np.testing.assert_allclose(roc(is_positive, scores), (fpr, tpr))
    precision, recall, _ = sk.precision_recall_curve(is_positive, scores)
    found = np.array(precision_recall(is_positive, scores))
    np.testing.assert_allclose(found[:, 1:], (recall[-2::-1], precision[-2::-1]))


@pytest.mark.parametrize("tied_below", [-np.inf, 0.5])
def test_thinning_keeps_the_ends_and_the_area(tied_below):
    is_positive, scores = draw(20_000)
    scores = np.maximum(scores, tied_below)
    fpr, tpr = roc(is_positive, scores)
    assert len(fpr) <= 210
    assert (fpr[0], tpr[0], fpr[-1], tpr[-1]) == (0, 0, 1, 1)
    assert np.trapezoid(tpr, fpr) == pytest.approx(sk.roc_auc_score(is_positive, scores), abs=2e-4)


def test_a_curve_without_positives_is_empty():
    for curve in (roc, precision_recall):
        assert np.size(curve(np.array([False]), np.array([0.3]))) == 0


def test_reliability_leaves_out_empty_bins():
    found = reliability(np.array([False, True, True, True]), np.array([0.0, 0.04, 0.96, 1.0]))
    np.testing.assert_allclose(found, ([0.02, 0.98], [0.5, 1], [2, 2]))


def test_confusion_has_true_classes_as_rows_even_for_narrow_integers():
    matrix = confusion(np.int8([76, 76, 0]), np.int8([1, 1, 0]), 77)
    assert (matrix[76, 1], matrix[0, 0], matrix.sum()) == (2, 1, 3)


def test_plotting_data_needs_no_scipy():
    code = "import sys, onrecord.stats.curves; sys.exit('scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

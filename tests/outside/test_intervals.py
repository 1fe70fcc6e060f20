"""Intervals still cover when some rows have no answer, and when runs are averaged."""

import numpy as np
import pytest
from sklearn import metrics

from onrecord.stats.scoring import Scorer
from onrecord.stats.values import NO_ANSWER, Output, Sample

CLASSES, TRIALS = [0, 1, 2], 300


def simulated(draw, rows, runs):
    """Some rows are hard in every run, and the rest is each run's own luck."""
    truth, ease = draw.choice(CLASSES, rows, p=[0.6, 0.3, 0.1]), draw.beta(2, 0.5, rows)
    otherwise = draw.choice([*CLASSES, NO_ANSWER, NO_ANSWER], (runs, rows))
    return truth, np.where(draw.random((runs, rows)) < ease, truth, otherwise)


@pytest.mark.parametrize("runs", [1, 5])
def test_coverage(runs):
    draw = np.random.default_rng(0)
    truth, (said,) = simulated(draw, 200_000, 1)
    expected = {
        "accuracy": metrics.accuracy_score(truth, said),
        "macro_f1": metrics.f1_score(truth, said, labels=CLASSES, average="macro"),
        "mcc": metrics.matthews_corrcoef(truth, said),
    }
    covered = dict.fromkeys(expected, 0)
    for _ in range(TRIALS):
        truth, said = simulated(draw, 200, runs)
        scorer = Scorer(Sample(truth, np.arange(200), len(CLASSES), None, np.ones(200, dtype=int)))
        output = Output.of_runs([Output(labels, None, False) for labels in said])
        for metric, value in expected.items():
            found = scorer.estimate(metric, output)
            covered[metric] += found.low <= value <= found.high
    assert all(0.92 <= count / TRIALS < 0.995 for count in covered.values()), covered

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.stats import binom, norm

from onrecord.stats.metrics import point
from onrecord.stats.operating import (
    best_threshold,
    capped_threshold,
    negatives_needed,
    precision_at_prevalence,
)
from onrecord.stats.values import Output, Sample


def decided(truth, predicted):
    rows = np.arange(len(truth))
    sample = Sample(np.asarray(truth, dtype=int), rows, 2, 1, rows)
    return sample, Output(np.asarray(predicted, dtype=int), None, False)


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "macro_f1", "mcc"])
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.booleans(), st.floats(0, 1)), min_size=2, max_size=15))
def test_no_threshold_beats_the_best(metric, rows):
    truth, probability = map(np.array, zip(*rows, strict=True))
    assume(0 < truth.mean() < 1)

    def quality(threshold):
        return point(metric, *decided(truth, probability >= threshold))

    found = quality(best_threshold(metric, truth, probability))
    assert found == pytest.approx(max(map(quality, [*probability, 2])))


def test_the_best_threshold_lies_midway_and_ties_go_towards_a_half():
    truth = np.array([False, True, False, True])
    assert best_threshold("accuracy", truth, np.array([0.1, 0.2, 0.5, 0.7])) == pytest.approx(0.6)
    assert best_threshold("accuracy", truth, np.array([0.3, 0.5, 0.8, 0.9])) == pytest.approx(0.4)
    assert best_threshold("mcc", np.array([True]), np.array([0.1])) == 0.5


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_best_threshold_separates_adjacent_floats(dtype):
    probability = np.array([0.75, np.nextafter(dtype(0.75), dtype(1))], dtype=dtype)
    threshold = best_threshold("mcc", np.array([False, True]), probability)
    assert (probability >= threshold).tolist() == [False, True]


def test_a_cap_of_one_percent_needs_299_independent_negatives():
    scores = np.linspace(0, 1, 299, dtype=np.float32)
    assert negatives_needed(0.01) == 299
    assert not np.any(scores >= capped_threshold(scores, np.arange(299), 0.01))
    assert capped_threshold(scores[1:], np.arange(298), 0.01) is None
    assert capped_threshold(scores, np.arange(299) // 2, 0.01) is None
    assert capped_threshold(scores[:0], np.arange(0), 0.01) is None


def test_the_cap_lets_through_as_many_negatives_as_it_safely_can():
    scores = np.random.default_rng(0).normal(size=2000)
    flagged = np.sum(scores >= capped_threshold(scores, np.arange(2000), 0.01))
    assert binom.cdf(flagged, 2000, 0.01) <= 0.05 < binom.cdf(flagged + 1, 2000, 0.01)


def test_the_cap_holds_when_negatives_come_as_copies():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(100), 10)
    thresholds = [capped_threshold(rng.normal(size=100)[groups], groups, 0.05) for _ in range(1000)]
    assert 0.02 < np.mean(norm.sf(thresholds) > 0.05) <= 0.05


def test_precision_at_the_samples_own_prevalence_is_its_precision():
    sample, output = decided([1] * 20 + [0] * 80, [1] * 15 + [0] * 75 + [1] * 10)
    found = precision_at_prevalence(sample, output, 0.2)
    assert found.low < found.value == pytest.approx(15 / 25)


def test_no_false_positive_in_200_still_allows_poor_precision():
    truth = [1] * 200 + [0] * 200
    found = precision_at_prevalence(*decided(truth, truth), 0.01)
    assert (found.value, found.high) == (1, 1)
    assert 0.3 < found.low < 0.4


@pytest.mark.parametrize(("truth", "predicted"), [([1], [1]), ([0], [1]), ([0, 1], [0, 0])])
def test_precision_at_a_prevalence_needs_both_classes_and_an_alarm(truth, predicted):
    assert precision_at_prevalence(*decided(truth, predicted), 0.01).value is None


def test_impossible_arguments_are_named():
    with pytest.raises(ValueError, match="rate must"):
        negatives_needed(0)
    with pytest.raises(ValueError, match="prevalence must"):
        precision_at_prevalence(*decided([0, 1], [0, 1]), 1)
    with pytest.raises(ValueError, match="got 'auc'"):
        best_threshold("auc", np.array([False, True]), np.array([0.1, 0.9]))

"""Where the limits fall when there are few errors, or few rows to place a threshold."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pytest

from onrecord.stats.metrics import point
from onrecord.stats.proportions import wilson
from onrecord.stats.scoring import estimate
from onrecord.stats.values import Output, Sample

LOW_FPR = "recall_at_1pct_fpr"


def scored(positives, negatives, copies=1):
    """Rows with these scores, each repeated to make a group. Scores above 0 are called positive."""
    scores = np.repeat(np.r_[positives, negatives], copies)
    truth = np.repeat([1, 0], [len(positives) * copies, len(negatives) * copies])
    rows = np.arange(len(scores))
    output = Output((scores > 0).astype(int), np.c_[-scores, scores], False)
    return Sample(truth, rows // copies, 2, 1, rows), output


def test_a_perfect_auc_allows_for_mislabelled_positives_that_did_not_turn_up():
    # With 3% of positives mislabelled, one sample of 90 in 15 holds none, and the AUC is 0.985.
    low = estimate("auc", *scored(np.ones(90), -np.ones(900))).low
    assert wilson(90, 90).low < low < 0.985


@pytest.mark.parametrize("metric", ["auc", "auc_at_fixed_length"])
def test_auc_is_covered_when_a_few_positives_look_like_negatives(metric):
    rng, share, covered = np.random.default_rng(0), 0.016, []
    true = (1 - share) * NormalDist().cdf(5 / np.sqrt(2)) + share / 2
    for _ in range(400):
        positives = rng.normal(5 * (rng.random(150) > share))
        sample, output = scored(positives, rng.normal(size=850))
        found = estimate(metric, replace(sample, lengths=rng.integers(5, 50, 1000)), output)
        covered.append(found.low <= true <= found.high)
    assert np.mean(covered) >= 0.92


def test_an_auc_of_all_or_nothing_positives_is_no_surer_than_their_proportion():
    found = estimate("auc", *scored(np.repeat([1.0, -1.0], [80, 20]), np.zeros(1000)))
    plain = wilson(80, 100)
    assert (found.low, found.high) == pytest.approx((plain.low, plain.high), abs=0.002)


def test_groups_count_as_one_row_until_lone_errors_turn_up():
    sample, output = scored(np.ones(40), -np.ones(40), copies=20)
    assert estimate("recall", sample, output, 1).low == pytest.approx(wilson(40, 40).low)
    output.predicted[:120:20] = 0
    assert estimate("recall", sample, output, 1).low == pytest.approx(
        wilson(794, 800).low, abs=1e-3
    )


def test_a_one_percent_threshold_needs_299_negatives():
    enough, too_few = (scored(np.ones(50), -np.arange(n)) for n in (299, 298))
    assert point(LOW_FPR, *enough) == 1
    assert point(LOW_FPR, *too_few) is None
    assert estimate(LOW_FPR, *too_few).method == "a 1% threshold needs 299 negative rows"


def test_copies_of_a_few_negatives_give_no_lower_limit():
    rng = np.random.default_rng(0)
    drawn = rng.normal(4, size=100), rng.normal(size=30)
    assert estimate(LOW_FPR, *scored(*drawn, copies=10)).low == 0


def test_recall_at_one_percent_matches_a_bootstrap_that_moves_the_threshold():
    rng = np.random.default_rng(0)
    positives, negatives = rng.normal(2.5, size=1000), -np.sort(-rng.normal(size=1000))
    flagged = np.cumsum(rng.dirichlet(np.ones(1000), 4000), axis=1)
    cuts = negatives[np.argmax(flagged > 0.01, axis=1)]
    recalls = np.sum(rng.dirichlet(np.ones(1000), 4000) * (positives > cuts[:, None]), axis=1)
    found = estimate(LOW_FPR, *scored(positives, negatives))
    assert [found.low, found.high] == pytest.approx(np.quantile(recalls, [0.025, 0.975]), abs=0.01)

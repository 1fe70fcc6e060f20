"""Where the limits fall when there are few errors, or few rows to place a threshold."""

import numpy as np
import pytest

from onrecord.stats.metrics import estimate, point
from onrecord.stats.proportions import wilson
from onrecord.stats.values import Z95, Output, Sample

LOW_FPR = "recall_at_1pct_fpr"


def scored(positives, negatives, copies=1):
    """Rows with these scores, each repeated to make a group. Scores above 0 are called positive."""
    scores = np.repeat(np.r_[positives, negatives], copies)
    truth = np.repeat([1, 0], [len(positives) * copies, len(negatives) * copies])
    rows = np.arange(len(scores))
    output = Output((scores > 0).astype(int), np.c_[-scores, scores], False)
    return Sample(truth, rows // copies, 2, 1, rows), output


def test_a_perfect_auc_gets_about_newcombes_limit():
    m, n = 149, 966
    low = estimate("auc", *scored(np.ones(m), -np.ones(n))).low
    overlap = (1 - low) / (2 - low) + low / (1 + low)
    variance = low * (1 - low) * (1 + ((m + n) / 2 - 1) * overlap) / (m * n)
    assert (1 - low) / np.sqrt(variance) == pytest.approx(Z95, rel=0.02)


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

import pytest

from onrecord.stats.proportions import paired_proportions, wilson
from onrecord.stats.values import Difference, Estimate
from onrecord.stats.verdicts import holm, unpaired


def test_holm_of_nothing():
    assert holm([]) == []


def test_unpaired_is_close_to_the_textbook_interval_for_large_samples():
    found = unpaired(wilson(6000, 10_000), wilson(2900, 5000))
    error = (0.6 * 0.4 / 10_000 + 0.58 * 0.42 / 5000) ** 0.5
    expected = [0.02 + z * error for z in (-1.96, -1.645, 1.645, 1.96)]
    assert [found.low, found.low90, found.high90, found.high] == pytest.approx(expected, abs=1e-4)
    assert found.n == 15_000


def test_unpaired_test_and_interval_agree():
    for k in range(31):
        found = unpaired(wilson(k, 30), wilson(27, 50))
        assert (found.p < 0.05) == (not found.low <= 0 <= found.high)


def test_unpaired_passes_on_the_reason_for_an_undefined_figure():
    found = unpaired(wilson(1, 2), Estimate.undefined("no negative rows"))
    assert (found.value, found.method) == (None, "no negative rows")


def test_unpaired_gives_no_verdict_at_zero_variance():
    assert unpaired(Estimate(1, 1, 1, 5, ""), Estimate(0, 0, 0, 5, "")).p == 1


def test_rows_to_settle_would_settle_a_difference_of_the_same_size():
    unsettled = paired_proportions(12, 8, 200)
    times = round(unsettled.rows_to_settle() / 200)
    assert unsettled.p > 0.05
    assert 0.001 < paired_proportions(12 * times, 8 * times, 200 * times).p < 0.01


def test_rows_to_settle_allow_for_the_correction_that_left_a_pair_inconclusive():
    unsettled = paired_proportions(24, 9, 231)
    assert unsettled.p < 0.05 < 28 * unsettled.p
    times = unsettled.rows_to_settle(pairs=28) / 231
    again = paired_proportions(round(24 * times), round(9 * times), round(231 * times))
    assert 0.0005 < 28 * again.p < 0.01


def test_rows_to_settle_is_none_when_more_rows_are_not_the_answer():
    assert paired_proportions(8, 8, 200).rows_to_settle() is None
    assert paired_proportions(60, 8, 200).rows_to_settle() is None
    assert Difference.undefined("no rows").rows_to_settle() is None

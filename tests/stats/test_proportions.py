import math

import pytest
from scipy.optimize import minimize_scalar
from scipy.special import xlogy

from onrecord.stats.proportions import tango, wilson
from onrecord.stats.values import Z95


def test_wilson_without_trials_is_undefined():
    assert wilson(0, 0).value is None


@pytest.mark.parametrize(("only_a", "only_b", "n"), [(15, 5, 100), (6, 0, 40), (0, 0, 30)])
def test_tangos_limits_are_where_the_score_test_starts_to_reject(only_a, only_b, n):
    def score(gap):
        def misfit(b):
            agree = n - only_a - only_b
            return -(xlogy(only_a, b + gap) + xlogy(only_b, b) + xlogy(agree, 1 - 2 * b - gap))

        bounds = (max(0, -gap), (1 - gap) / 2)
        b = minimize_scalar(misfit, bounds=bounds, options={"xatol": 1e-12}).x
        return (only_a - only_b - n * gap) / math.sqrt(n * (2 * b + gap - gap**2))

    assert [score(limit) for limit in tango(only_a, only_b, n)] == pytest.approx([Z95, -Z95])

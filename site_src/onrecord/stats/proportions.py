"""Proportions of independent rows, alone and in pairs."""

import math

from scipy.special import bdtr

from onrecord.stats.values import Z90, Z95, Difference, Estimate


def wilson(k: int, n: int) -> Estimate:
    """k successes in n independent trials."""
    if n == 0:
        return Estimate.undefined("no rows")
    share = float(k / n)
    return Estimate(share, *wilson_limits(share, n), int(n), "Wilson interval")


def wilson_limits(share: float, n: float) -> tuple[float, float]:
    """The proportions from which `share` lies within 1.96 of their own standard errors."""
    pull = Z95**2 / n
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return float(centre - margin if share > 0 else 0), float(centre + margin if share < 1 else 1)


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact two-sided p-value, from the rows that just one of two models gets right."""
    if only_a == only_b:
        return 1.0
    return min(1.0, 2 * float(bdtr(min(only_a, only_b), only_a + only_b, 0.5)))


def tango(only_a: int, only_b: int, n: int, z: float = Z95) -> tuple[float, float]:
    """Tango's score interval for the difference between two accuracies on the same n rows."""
    return -_tango_high(only_b, only_a, n, z), _tango_high(only_a, only_b, n, z)


def paired_proportions(only_a: int, only_b: int, n: int) -> Difference:
    limits95, limits90 = tango(only_a, only_b, n), tango(only_a, only_b, n, Z90)
    p, method = mcnemar(only_a, only_b), "paired exact McNemar test, Tango interval"
    return Difference((only_a - only_b) / n, *limits95, *limits90, p, n, method)


def _tango_high(only_a: int, only_b: int, n: int, z: float) -> float:
    """The largest difference that the score test accepts, by bisection."""
    accepted, rejected = (only_a - only_b) / n, 1.0
    for _ in range(60):
        gap = (accepted + rejected) / 2
        # Given the gap, the likeliest chance that only b is right solves a quadratic.
        linear = (2 * n - only_a + only_b) * gap - only_a - only_b
        discriminant = linear**2 + 8 * n * only_b * gap * (1 - gap)
        chance = (math.sqrt(max(discriminant, 0)) - linear) / (4 * n)
        if (only_a - only_b - n * gap) ** 2 <= z**2 * n * (2 * chance + gap * (1 - gap)):
            accepted = gap
        else:
            rejected = gap
    return accepted

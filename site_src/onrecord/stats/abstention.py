"""Answering only where a model is confident, so as to reach a target accuracy.

A row is answered when its confidence is at or above the threshold.
"""

import math

import numpy as np
from scipy.special import betainc

from onrecord.arrays import Ints, Mask
from onrecord.stats.groups import Grouping
from onrecord.stats.influence import mean_over
from onrecord.stats.intervals import effective_rows
from onrecord.stats.values import NO_ANSWER, Output, Sample

RISK = 0.05  # of a threshold whose true accuracy is under the target
CANDIDATES = 100
MOST_STARTS = 5


def abstaining(output: Output, threshold: float | None) -> Ints:
    """The labels, with no answer below the threshold. With none, it answers nothing."""
    confidence = output.label_confidence
    assert confidence is not None and output.predicted is not None
    least = np.inf if threshold is None else threshold
    return np.where(confidence >= least, output.predicted, NO_ANSWER)


def rows_needed(target: float, risk: float = RISK) -> int:
    """The fewest independent rows, all right, that can show an accuracy."""
    return math.ceil(math.log(risk) / math.log(target))


def confident_threshold(sample: Sample, output: Output, target: float) -> float | None:
    """The lowest threshold whose accuracy is shown to reach the target, by Learn-then-Test.

    Thresholds are tested from the highest down, and a sequence stops at its first failure, so it
    needs no correction. The highest have the fewest rows, and one early mistake would end all.
    So the risk is split between several starting points, and a sequence that reaches the next
    start hands its part on. Which thresholds are tested depends on the confidences alone.
    """
    confidence = output.label_confidence
    assert confidence is not None
    is_right, grouping = np.asarray(output.predicted == sample.truth), Grouping(sample)
    descending = np.sort(confidence[np.isfinite(confidence)])[::-1]
    starts = starting_points(len(descending), target, sample.groups)
    if not starts:
        return None
    # Closer than this, the next test often allows no more mistakes, and only adds a way to fail.
    step = math.ceil(max(len(descending) / CANDIDATES, 1.5 / (1 - target)))
    ends = [*list(starts)[1:], len(descending) + 1]
    sizes = [size for a, b in zip(starts, ends, strict=True) for size in range(a, b, step)]
    lowest, risk = None, 0.0
    for size in dict.fromkeys([*sizes, len(descending)]):
        if risk := risk + starts.get(size, 0):
            is_answered = confidence >= descending[size - 1]
            if chance_if_short(is_right, is_answered, grouping, target) <= risk:
                lowest = float(descending[size - 1])
            else:
                risk = 0.0
    return lowest


def starting_points(rows: int, target: float, groups: Ints) -> dict[int, float]:
    """How many rows each sequence starts with, fewest first, and its part of the risk."""
    # Short of twice the rows needed, a test could not survive one or two mistakes.
    fewest = 2 * rows_needed(target) * len(groups) / max(len(np.unique(groups)), 1)
    sizes = [rows >> halvings for halvings in range(MOST_STARTS, 0, -1)]
    sizes = [size for size in sizes if size >= fewest] or [min(rows, math.ceil(fewest))]
    return {size: RISK * size / sum(sizes) for size in sizes if size}


def chance_if_short(is_right: Mask, is_answered: Mask, grouping: Grouping, target: float) -> float:
    """The exact binomial chance of doing this well at the target, on the effective rows."""
    accuracy, rows = mean_over(is_answered, is_right), float(is_answered.sum())
    if not grouping.independent:
        rows = min(rows, effective_rows(accuracy, grouping))
    right = accuracy.value * rows
    return float(betainc(right, rows - right + 1, target)) if right else 1.0

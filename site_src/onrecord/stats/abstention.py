"""Answering only where a model is confident, so as to reach a target accuracy.

A row is answered when its confidence is at or above the threshold.
"""

import math
from itertools import pairwise

import numpy as np
from scipy.special import betainc

from onrecord.arrays import Ints, Mask
from onrecord.stats.labelling import agree, where_rows
from onrecord.stats.values import NO_ANSWER, Output, Sample

RISK = 0.05  # of a threshold whose true accuracy is under the target
CANDIDATES = 100
MOST_STARTS = 5
IMAGINED_WRONG_GROUPS = 1


def abstaining(output: Output, threshold: float | None) -> Ints:
    """The labels, with no answer below the threshold. With none, it answers nothing."""
    confidence = output.label_confidence
    assert confidence is not None and output.predicted is not None
    least = np.inf if threshold is None else threshold
    return where_rows(confidence >= least, output.predicted, NO_ANSWER)


def rows_needed(target: float, risk: float = RISK) -> int:
    """The fewest independent rows, all right, that can show an accuracy."""
    return math.ceil(math.log(risk) / math.log(target))


def confident_threshold(sample: Sample, output: Output, target: float) -> float | None:
    """The lowest threshold whose accuracy is shown to reach the target, by Learn-then-Test.

    Thresholds are tested from the highest down, and a sequence stops at its first failure, so it
    needs no correction. The highest have the fewest rows, and one early mistake would end all.
    So the risk is split between several starting points, and a sequence that reaches the next
    start hands its part on.
    """
    confidence = output.label_confidence
    assert confidence is not None and output.predicted is not None
    is_right = agree(output.predicted, sample.truth)
    descending = np.sort(confidence[np.isfinite(confidence)])[::-1]
    if not (rows := len(descending)):
        return None
    groups = np.unique(sample.groups, return_inverse=True)[1]
    likeness = correlation_within(groups, ~is_right)
    rows_for_one = design_effect(groups, likeness)
    # Short of twice the rows needed, a test could not survive one or two mistakes.
    starts = starting_points(rows, fewest=math.ceil(2 * rows_needed(target) * rows_for_one))
    # Closer than this, the next test often allows no more mistakes, and only adds a way to fail.
    step = math.ceil(max(rows / CANDIDATES, 1.5 * rows_for_one / (1 - target)))
    sizes = [size for start, end in pairwise([*starts, rows]) for size in range(start, end, step)]

    lowest, risk = None, 0.0
    for size in [*sizes, rows]:
        if risk := risk + starts.get(size, 0):
            is_answered = confidence >= descending[size - 1]
            if (
                chance_if_short(is_right[is_answered], groups[is_answered], likeness, target)
                <= risk
            ):
                lowest = float(descending[size - 1])
            else:
                risk = 0.0
    return lowest


def starting_points(rows: int, fewest: int) -> dict[int, float]:
    """How many rows each sequence starts with, fewest first, and its part of the risk."""
    sizes = [rows >> halvings for halvings in range(MOST_STARTS, 0, -1)]
    sizes = [size for size in sizes if size >= fewest] or [min(rows, fewest)]
    return {size: RISK * size / sum(sizes) for size in sizes}


def correlation_within(groups: Ints, is_wrong: Mask) -> float:
    """How far a group's mistakes go together: wholly, until the mistakes seen say otherwise.

    It is judged on all rows. The confident ones alone have too few mistakes to show it.
    """
    sizes, wrong, usual = np.bincount(groups), np.bincount(groups, is_wrong), is_wrong.mean()
    if sizes.max() == 1 or usual == 1:
        return 1.0
    imagined = IMAGINED_WRONG_GROUPS * np.mean((sizes * (sizes - 1))[sizes > 1])
    also_wrong = (wrong @ (wrong - 1) + imagined) / (wrong @ (sizes - 1) + imagined)
    return max(float((also_wrong - usual) / (1 - usual)), 0.0)


def design_effect(groups: Ints, correlation: float) -> float:
    """How many of these rows are worth one independent row."""
    sizes = np.bincount(groups)
    return 1 + correlation * float(sizes @ (sizes - 1)) / len(groups)


def chance_if_short(is_right: Mask, groups: Ints, correlation: float, target: float) -> float:
    """The exact binomial chance of doing this well at the target, on the effective rows."""
    rows = len(is_right) / design_effect(groups, correlation)
    right = is_right.mean() * rows
    return float(betainc(right, rows - right + 1, target)) if right else 1.0

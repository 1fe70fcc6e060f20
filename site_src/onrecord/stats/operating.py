"""Choosing and judging the threshold of a binary classifier.

A row is called positive when its score is at or above the threshold.
"""

import math

import numpy as np
from scipy.special import bdtr

from onrecord.arrays import Floats, Ints, Mask
from onrecord.stats.scoring import estimate
from onrecord.stats.values import Estimate, Output, Sample

THRESHOLD_METRICS = ("accuracy", "balanced_accuracy", "macro_f1", "mcc")


def best_threshold(metric: str, truth_is_positive: Mask, probability: Floats) -> float:
    """The threshold that maximises the metric on these rows; among equals, the nearest to 0.5."""
    if truth_is_positive.all() or not truth_is_positive.any():
        return 0.5
    distinct, level = np.unique(probability, return_inverse=True)
    # Candidate i leaves the lowest i distinct values unflagged: from none of them to all.
    below, above = np.append(distinct.dtype.type(0), distinct), np.append(distinct, np.float32(1))
    candidates = (below + above) / 2
    # Between adjacent floats the midpoint can round down, which would flag the lower value too.
    candidates[1:] = np.maximum(candidates[1:], _just_above(distinct))
    fn = np.r_[0, np.cumsum(np.bincount(level, weights=truth_is_positive))]
    tn = np.r_[0, np.cumsum(np.bincount(level, weights=~truth_is_positive))]
    quality = _from_counts(metric, tp=fn[-1] - fn, fp=tn[-1] - tn, fn=fn, tn=tn)
    best = candidates[quality >= quality.max() - 1e-12]
    return float(best[np.argmin(np.abs(best - 0.5))])


def capped_threshold(
    negative_scores: Floats, negative_groups: Ints, rate: float, confidence: float = 0.95
) -> float | None:
    """The lowest threshold that keeps false positives under `rate` with this confidence.

    Each group counts once, by its highest score, so the cap holds however alike its rows are.
    None when there are fewer groups than `negatives_needed`.
    """
    descending = np.argsort(negative_scores)[::-1]
    _, first = np.unique(negative_groups[descending], return_index=True)
    peaks = negative_scores[descending[np.sort(first)]]
    if len(peaks) < negatives_needed(rate, confidence):
        return None
    # The chance that a threshold which lets k peaks through has a true rate over the cap.
    risk = bdtr(np.arange(len(peaks)), len(peaks), rate)
    allowed = np.count_nonzero(risk[1:] <= 1 - confidence)
    return float(_just_above(peaks)[allowed])


def negatives_needed(rate: float, confidence: float = 0.95) -> int:
    """The fewest independent negatives that can support a cap."""
    for name, value in (("rate", rate), ("confidence", confidence)):
        if not 0 < value < 1:
            raise ValueError(f"{name} must lie strictly between 0 and 1; got {value!r}")
    return math.ceil(math.log1p(-confidence) / math.log1p(-rate))


def precision_at_prevalence(sample: Sample, output: Output, prevalence: float) -> Estimate:
    """The precision to expect where this share of the rows is positive."""
    if not 0 < prevalence < 1:
        raise ValueError(f"prevalence must lie strictly between 0 and 1; got {prevalence!r}")
    if sample.positive is None:
        return Estimate.undefined("there is no positive label")
    hits = estimate("recall", sample, output, sample.positive)
    alarms = estimate("false_positive_rate", sample, output)
    if hits.value is None or hits.low is None or hits.high is None:
        return Estimate.undefined(hits.method)
    if alarms.value is None or alarms.low is None or alarms.high is None:
        return Estimate.undefined(alarms.method)
    if hits.value == alarms.value == 0:
        return Estimate.undefined("the label is never predicted")
    odds = prevalence / (1 - prevalence)
    fewest_hits = _lowest_ratio(hits.value, hits.low, alarms.value, alarms.high)
    fewest_alarms = _lowest_ratio(alarms.value, alarms.low, hits.value, hits.high)
    return Estimate(
        odds * hits.value / (odds * hits.value + alarms.value),
        odds * fewest_hits / (odds * fewest_hits + 1),
        odds / (odds + fewest_alarms),
        len(sample.truth),
        "from the intervals of recall and false positive rate",
    )


def _lowest_ratio(top: float, top_low: float, bottom: float, bottom_high: float) -> float:
    """The ratio r at which Newcombe's interval for top - r * bottom just reaches zero."""
    if top_low == 0:
        return 0.0
    constant, quadratic = top_low * (2 * top - top_low), bottom_high * (2 * bottom - bottom_high)
    return constant / (top * bottom + math.sqrt((top * bottom) ** 2 - constant * quadratic))


def _just_above(scores: Floats) -> Floats:
    # In the scores' own precision: a float64 step vanishes when compared with float32 scores.
    return np.nextafter(scores, np.inf)


def _from_counts(metric: str, tp: Floats, fp: Floats, fn: Floats, tn: Floats) -> Floats:
    match metric:
        case "accuracy":
            return (tp + tn) / (tp + fp + fn + tn)
        case "balanced_accuracy":
            return (tp / (tp + fn) + tn / (tn + fp)) / 2
        case "macro_f1":
            return tp / (2 * tp + fp + fn) + tn / (2 * tn + fp + fn)
        case "mcc":
            scale: Floats = np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
            return (tp * tn - fp * fn) / np.maximum(scale, 1)
    raise ValueError(f"metric must be accuracy, balanced_accuracy, macro_f1 or mcc; got {metric!r}")

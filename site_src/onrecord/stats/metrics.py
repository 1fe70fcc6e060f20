"""Every metric by name: its value, its interval, and the difference between two models."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from onrecord.arrays import Floats, Ints, Mask
from onrecord.stats import decisions, low_fpr, ranking
from onrecord.stats.groups import Grouping
from onrecord.stats.influence import Measured, Undefined, macro_average, mean_over
from onrecord.stats.intervals import interval, paired
from onrecord.stats.proportions import paired_proportions
from onrecord.stats.values import Difference, Estimate, Output, Sample

OVERALL = ("accuracy", "balanced_accuracy", "macro_f1", "mcc", "auc", "average_precision", "brier")
PER_LABEL = ("precision", "recall", "f1")
BINARY_ONLY = ("false_positive_rate", "recall_at_1pct_fpr", "auc_at_fixed_length")

_PROPORTIONS = ("accuracy", "precision", "recall", "false_positive_rate")
MACRO = ("balanced_accuracy", "macro_f1", "auc", "average_precision")


def estimates(sample: Sample, output: Output) -> dict[tuple[str, int | None], Estimate]:
    """Every figure that applies to the sample, keyed by metric and label."""
    overall = OVERALL + BINARY_ONLY if sample.classes == 2 else OVERALL
    keys: list[tuple[str, int | None]] = [(metric, None) for metric in overall]
    keys += [(metric, label) for label in range(sample.classes) for metric in PER_LABEL]
    scorer = Scorer(sample)
    return {(metric, label): scorer.estimate(metric, output, label) for metric, label in keys}


def estimate(metric: str, sample: Sample, output: Output, label: int | None = None) -> Estimate:
    """One figure with its interval."""
    return Scorer(sample).estimate(metric, output, label)


def point(metric: str, sample: Sample, output: Output, label: int | None = None) -> float | None:
    """The value alone, or None where it is undefined."""
    try:
        return measure(metric, sample, output, label).value
    except Undefined:
        return None


def difference(
    metric: str, sample: Sample, a: Output, b: Output, label: int | None = None
) -> Difference:
    """a - b on the same rows."""
    return Scorer(sample).difference(metric, a, b, label)


class Scorer:
    """Figures on one sample, without repeating the work that they share."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._grouping = Grouping(sample)
        self._last: tuple[str, int | None, Output, Measured] | None = None

    def estimate(self, metric: str, output: Output, label: int | None = None) -> Estimate:
        try:
            measured = self._measure(metric, output, label)
        except Undefined as reason:
            return Estimate.undefined(str(reason))
        if metric == "recall_at_1pct_fpr":
            return low_fpr.estimate(*_binary(self.sample, output), self._grouping)
        has_denominator = metric in _PROPORTIONS
        n = int(np.count_nonzero(measured.shares)) if has_denominator else len(measured.shares)
        if not self._grouping.independent:
            method = "Wilson interval on effective rows, allowing for groups"
        else:
            method = "Wilson interval" if has_denominator else "Wilson interval on effective rows"
        return interval(measured, self._grouping, n, method + self._lacking(metric))

    def difference(self, metric: str, a: Output, b: Output, label: int | None = None) -> Difference:
        truth = self.sample.truth
        n = len(truth)
        if metric == "recall_at_1pct_fpr":
            return Difference.undefined("no paired test allows for the two thresholds", n)
        try:
            first, second = self._measure(metric, a, label), measure(metric, self.sample, b, label)
        except Undefined as reason:
            return Difference.undefined(str(reason), n)
        if metric == "accuracy" and self._grouping.independent:
            a_right, b_right = a.predicted == truth, b.predicted == truth
            only_a, only_b = int(np.sum(a_right > b_right)), int(np.sum(b_right > a_right))
            return paired_proportions(only_a, only_b, n)
        found = paired(first, second, self._grouping)
        return replace(found, method=found.method + self._lacking(metric))

    def _lacking(self, metric: str) -> str:
        """What to add to the method of a mean over classes, if some class has no row here."""
        if metric not in MACRO:
            return ""
        classes = self.sample.classes
        absent = classes - np.count_nonzero(np.bincount(self.sample.truth))
        return f"; these rows lack {absent} of the {classes} classes" if absent else ""

    def _measure(self, metric: str, output: Output, label: int | None) -> Measured:
        """Remembers the last answer, as one model is usually set against several in turn."""
        last = self._last
        if last is None or last[:2] != (metric, label) or last[2] is not output:
            last = self._last = metric, label, output, measure(metric, self.sample, output, label)
        return last[3]


def measure(metric: str, sample: Sample, output: Output, label: int | None = None) -> Measured:
    """The metric taken apart by row. Raises `Undefined` where it has no value."""
    truth = sample.truth
    if len(truth) == 0:
        raise Undefined("no rows")
    match metric, label:
        case "accuracy", None:
            return decisions.accuracy(truth, _labels(output))
        case "balanced_accuracy", None:
            return decisions.balanced_accuracy(truth, _labels(output))
        case "macro_f1", None:
            return decisions.macro_f1(truth, _labels(output))
        case "mcc", None:
            return decisions.mcc(truth, _labels(output))
        case "precision", int() | np.integer():
            return decisions.precision(truth, _labels(output), label)
        case "recall", int() | np.integer():
            return decisions.recall(truth, _labels(output), label)
        case "f1", int() | np.integer():
            return decisions.f1(truth, _labels(output), label)
        case "false_positive_rate", None:
            return decisions.false_positive_rate(truth, _labels(output), _positive(sample))
        case "auc", None:
            return _one_against_rest(ranking.auc, sample, output)
        case "average_precision", None:
            return _one_against_rest(ranking.average_precision, sample, output)
        case "auc_at_fixed_length", None:
            return ranking.auc_at_fixed_length(*_binary(sample, output), sample.lengths)
        case "recall_at_1pct_fpr", None:
            return low_fpr.recall(*_binary(sample, output))
        case "brier", None:
            return _brier(sample, output)
    raise ValueError(
        f"metric must be one of {', '.join(OVERALL + BINARY_ONLY)} without a label, or one of "
        f"{', '.join(PER_LABEL)} with a label; got {metric!r} with label {label!r}"
    )


def _one_against_rest(
    metric: Callable[[Mask, Floats], Measured], sample: Sample, output: Output
) -> Measured:
    if sample.classes == 2:
        return metric(*_binary(sample, output))
    scores = _scores(output)
    return macro_average([metric(sample.truth == k, scores[:, k]) for k in np.unique(sample.truth)])


def _brier(sample: Sample, output: Output) -> Measured:
    scores = _scores(output)
    if not output.probabilistic:
        raise Undefined("the scores are not probabilities")
    squared = np.square(scores - np.eye(sample.classes)[sample.truth])
    binary = sample.classes == 2
    losses = squared[:, _positive(sample)] if binary else squared.sum(axis=1)
    mean = mean_over(np.ones(len(losses), dtype=bool), losses)
    return replace(mean, span=1.0 if binary else 2.0)


def _binary(sample: Sample, output: Output) -> tuple[Mask, Floats]:
    positive = _positive(sample)
    return sample.truth == positive, _scores(output)[:, positive]


def _positive(sample: Sample) -> int:
    if sample.positive is None:
        raise Undefined("there is no positive label")
    return sample.positive


def _labels(output: Output) -> Ints:
    if output.predicted is None:
        raise Undefined("the model gives scores but no threshold, so no labels")
    return output.predicted


def _scores(output: Output) -> Floats:
    if output.scores is None:
        raise Undefined("the model gives no scores")
    return output.scores

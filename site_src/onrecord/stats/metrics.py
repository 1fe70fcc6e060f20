"""Every metric: its name, its meaning and how it is measured. To add one, add a line."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from onrecord.arrays import Floats, Ints, Mask
from onrecord.stats import decisions, ranking
from onrecord.stats.influence import Measured, Undefined, macro_average, mean_of_runs, mean_over
from onrecord.stats.label_means import mean_over_labels
from onrecord.stats.labelling import is_multilabel
from onrecord.stats.values import Output, Sample

Measure = Callable[..., Measured]  # takes a Sample, an Output and, if it is per label, the label


@dataclass(frozen=True)
class Metric:
    title: str
    meaning: str
    measure: Measure
    per_label: bool = False
    binary_only: bool = False
    lower_is_better: bool = False
    is_proportion: bool = False  # of some rows, which are then its `n`
    is_class_mean: bool = False
    is_about_answering: bool = False  # says nothing of a model that labels every row
    ranks_within_folds: bool = False
    # With several labels to a row, where `measure` and `meaning` will not do.
    measure_multilabel: Measure | None = None
    meaning_multilabel: str = ""
    title_multilabel: str = ""

    @property
    def can_lead(self) -> bool:
        """Whether a study may tune for it and lead with it."""
        return not (self.per_label or self.binary_only or self.is_about_answering)

    @property
    def is_of_one_class(self) -> bool:
        return self.per_label or (self.binary_only and self.is_proportion)

    def rank(self, value: float | None) -> float:
        """The value, turned so that higher is better and undefined is worst."""
        if value is None:
            return -math.inf
        return -value if self.lower_is_better else value


def of_labels(function: Measure) -> Measure:
    """For a function of the true labels, the predicted ones, and any label that it is about."""
    return lambda sample, output, *label: function(sample.truth, labels_of(output), *label)


def one_against_rest(function: Measure, sample: Sample, output: Output) -> Measured:
    """For a function of which rows are positive, and their scores."""
    if sample.classes == 2:
        return function(*binary_scores(sample, output))
    scores, present = scores_of(output), np.unique(sample.truth)
    return macro_average(function(sample.truth == k, scores[:, k]) for k in present)


def auc(sample: Sample, output: Output) -> Measured:
    return one_against_rest(partial(ranking.auc, folds=sample.folds), sample, output)


def average_precision(sample: Sample, output: Output) -> Measured:
    return one_against_rest(ranking.average_precision, sample, output)


def mcc(sample: Sample, output: Output) -> Measured:
    return decisions.mcc(sample.truth, labels_of(output), sample.folds)


def brier(sample: Sample, output: Output) -> Measured:
    scores = scores_of(output)
    if not output.probabilistic:
        raise Undefined("the scores are not probabilities")
    if is_multilabel(sample.truth):
        losses = np.square(scores - sample.truth).mean(axis=1)
        mean = mean_over(np.ones(len(losses), dtype=bool), losses)
        return replace(mean, step=mean.step / sample.classes)  # one more label that is wrong
    squared = np.square(scores - np.eye(sample.classes)[sample.truth])
    is_binary = sample.classes == 2
    losses = squared[:, positive_of(sample)] if is_binary else squared.sum(axis=1)
    mean = mean_over(np.ones(len(losses), dtype=bool), losses)
    return replace(mean, span=1.0 if is_binary else 2.0)


def false_positive_rate(sample: Sample, output: Output) -> Measured:
    return decisions.false_positive_rate(sample.truth, labels_of(output), positive_of(sample))


def auc_at_fixed_length(sample: Sample, output: Output) -> Measured:
    return ranking.auc_at_fixed_length(*binary_scores(sample, output), sample.lengths, sample.folds)


METRICS = {
    "accuracy": Metric(
        "accuracy",
        "The share of texts given the right label.",
        of_labels(decisions.accuracy),
        is_proportion=True,
        meaning_multilabel="The share of texts given all their labels and no others.",
        title_multilabel="exact match",
    ),
    "balanced_accuracy": Metric(
        "balanced accuracy",
        "The share of each class's texts labelled rightly, averaged by class.",
        of_labels(decisions.balanced_accuracy),
        is_class_mean=True,
        measure_multilabel=partial(mean_over_labels, of_labels(decisions.balanced_accuracy)),
        meaning_multilabel=(
            "For each label, the mean of the shares judged rightly among texts with it and "
            "without it, averaged by label: 0.5 is chance."
        ),
    ),
    "macro_f1": Metric(
        "macro-F1",
        "A score from 0 to 1 that counts misses and false alarms, and weighs a rare class as much "
        "as a common one.",
        of_labels(decisions.macro_f1),
        is_class_mean=True,
        measure_multilabel=of_labels(decisions.macro_f1_of_labels),
        meaning_multilabel=(
            "A score from 0 to 1 that counts missed labels and wrong ones, and weighs a rare label "
            "as much as a common one."
        ),
    ),
    "micro_f1": Metric(
        "micro-F1",
        "A score from 0 to 1 that counts missed labels and wrong ones all together, so common "
        "labels weigh most. With one label to a text, it equals accuracy.",
        of_labels(decisions.micro_f1),
        meaning_multilabel=(
            "A score from 0 to 1 that counts missed labels and wrong ones all together, so common "
            "labels weigh most."
        ),
    ),
    "mcc": Metric(
        "MCC",
        "Correlation between predicted and true labels: 0 is chance, 1 is perfect.",
        mcc,
        measure_multilabel=partial(mean_over_labels, mcc),
        meaning_multilabel=(
            "Correlation between having a label and being given it, averaged by label: 0 is "
            "chance, 1 is perfect."
        ),
    ),
    "auc": Metric(
        "AUC",
        "How often a text of a class is ranked above a text outside it: 0.5 is chance, 1 is "
        "perfect.",
        auc,
        is_class_mean=True,
        measure_multilabel=partial(mean_over_labels, auc),
        meaning_multilabel=(
            "How often a text with a label is ranked above one without it, averaged by label: "
            "0.5 is chance, 1 is perfect."
        ),
        ranks_within_folds=True,
    ),
    "average_precision": Metric(
        "average precision",
        "Precision averaged over every level of recall. Chance equals the share of the class.",
        average_precision,
        is_class_mean=True,
        measure_multilabel=partial(mean_over_labels, average_precision),
        meaning_multilabel=(
            "Precision averaged over every level of recall. Chance equals the share of the label."
        ),
    ),
    "brier": Metric(
        "Brier score",
        "The mean squared error of the probabilities. Lower is better.",
        brier,
        lower_is_better=True,
    ),
    "precision": Metric(
        "precision",
        "Of the texts given a label, the share that deserve it.",
        of_labels(decisions.precision),
        per_label=True,
        is_proportion=True,
    ),
    "recall": Metric(
        "recall",
        "Of the texts that deserve a label, the share given it.",
        of_labels(decisions.recall),
        per_label=True,
        is_proportion=True,
    ),
    "f1": Metric(
        "F1", "The harmonic mean of precision and recall.", of_labels(decisions.f1), per_label=True
    ),
    "false_positive_rate": Metric(
        "false-positive rate",
        "The share of the other class's texts that are wrongly flagged.",
        false_positive_rate,
        binary_only=True,
        lower_is_better=True,
        is_proportion=True,
    ),
    "recall_at_1pct_fpr": Metric(
        "recall at 1% false positives",
        "The share of positive texts caught when at most one in a hundred others is flagged.",
        partial(one_against_rest, ranking.recall_at_low_fpr),
        binary_only=True,
    ),
    "auc_at_fixed_length": Metric(
        "AUC at fixed length",
        "AUC among texts of about the same length, so length helps little.",
        auc_at_fixed_length,
        ranks_within_folds=True,
        binary_only=True,
    ),
    "no_answer": Metric(
        "no answer",
        "The share of texts whose answer is missing or names no single class. They count as wrong.",
        of_labels(decisions.no_answer),
        meaning_multilabel="The share of texts with no usable answer. They count as wrong.",
        lower_is_better=True,
        is_proportion=True,
        is_about_answering=True,
    ),
    "answered": Metric(
        "share answered",
        "The share of texts that a model labels when it may abstain.",
        of_labels(decisions.answered),
        is_proportion=True,
        is_about_answering=True,
    ),
    "accuracy_when_answered": Metric(
        "accuracy when it answers",
        "Of the texts that a model labels when it may abstain, the share labelled rightly.",
        of_labels(decisions.accuracy_when_answered),
        title_multilabel="exact match when it answers",
        is_proportion=True,
        is_about_answering=True,
    ),
}
MULTILABEL_METRICS = {
    name: replace(
        metric,
        title=metric.title_multilabel or metric.title,
        meaning=metric.meaning_multilabel or metric.meaning,
    )
    for name, metric in METRICS.items()
}


def measure(metric: str, sample: Sample, output: Output, label: int | None = None) -> Measured:
    """The metric taken apart by row. Raises `Undefined` where it has no value."""
    if is_multilabel(sample.truth) and label is not None:
        own = 1 if METRICS[metric].per_label else None
        return measure(metric, sample.of_label(label), output.of_label(label), own)
    if metric not in METRICS or METRICS[metric].per_label == (label is None):
        raise ValueError(f"there is no metric {metric!r} with label {label!r}")
    if len(sample.truth) == 0:
        raise Undefined("no rows")
    if METRICS[metric].binary_only:
        positive_of(sample)
    labels, function = [] if label is None else [label], METRICS[metric].measure
    if is_multilabel(sample.truth):
        function = METRICS[metric].measure_multilabel or function
    measured, reasons = [], []
    for run in output.runs:  # a run that never gives a label has no precision for it to average
        try:
            measured.append(function(sample, run, *labels))
        except Undefined as reason:
            reasons.append(reason)
    if not measured:
        raise reasons[0]
    return mean_of_runs(measured)


def point(metric: str, sample: Sample, output: Output, label: int | None = None) -> float | None:
    """The value alone, or None where it is undefined."""
    try:
        return measure(metric, sample, output, label).value
    except Undefined:
        return None


def binary_scores(sample: Sample, output: Output) -> tuple[Mask, Floats]:
    positive = positive_of(sample)
    return sample.truth == positive, scores_of(output)[:, positive]


def positive_of(sample: Sample) -> int:
    if sample.positive is None:
        raise Undefined("there is no positive label")
    return sample.positive


def labels_of(output: Output) -> Ints:
    if output.predicted is None:
        raise Undefined("the model gives scores but no threshold, so no labels")
    return output.predicted


def scores_of(output: Output) -> Floats:
    if output.scores is None:
        raise Undefined("the model gives no scores")
    return output.scores

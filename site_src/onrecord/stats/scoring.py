"""Any metric with its interval, and the difference between two models."""

from dataclasses import replace

import numpy as np

from onrecord.stats import low_fpr
from onrecord.stats.groups import Grouping
from onrecord.stats.influence import Measured, Undefined
from onrecord.stats.intervals import interval, paired
from onrecord.stats.labelling import agree, is_multilabel, labels_present
from onrecord.stats.metrics import METRICS, binary_scores, labels_of, measure
from onrecord.stats.proportions import paired_proportions
from onrecord.stats.values import Difference, Estimate, Output, Sample


def estimates(sample: Sample, output: Output) -> dict[tuple[str, int | None], Estimate]:
    """Every figure that applies to the sample, keyed by metric and label."""
    usual = [name for name, metric in METRICS.items() if not metric.is_about_answering]
    overall = [name for name in usual if not METRICS[name].per_label]
    per_label = [name for name in usual if METRICS[name].per_label]
    is_binary = sample.positive is not None
    keys: list[tuple[str, int | None]] = [
        (name, None) for name in overall if is_binary or not METRICS[name].binary_only
    ]
    per_label += ["average_precision"] if is_multilabel(sample.truth) else []
    keys += [(name, label) for label in range(sample.classes) for name in per_label]
    scorer = Scorer(sample)
    return {(metric, label): scorer.estimate(metric, output, label) for metric, label in keys}


def estimate(metric: str, sample: Sample, output: Output, label: int | None = None) -> Estimate:
    """One figure with its interval."""
    return Scorer(sample).estimate(metric, output, label)


def difference(
    metric: str, sample: Sample, a: Output, b: Output, label: int | None = None
) -> Difference:
    """a - b on the same rows."""
    return Scorer(sample).difference(metric, a, b, label)


def _averaged(runs: list[Estimate], of_runs: str) -> Estimate:
    """The mean of the runs' limits, which is as wide as if the runs erred together."""
    if runs[0].value is None:
        return runs[0]
    limits = np.array([(run.value, run.low, run.high) for run in runs])
    value, low, high = limits.mean(axis=0).tolist()
    return Estimate(value, low, high, runs[0].n, runs[0].method + of_runs)


class Scorer:
    """Figures on one sample, without repeating the work that they share."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._grouping = Grouping(sample)
        self._asked: tuple[str, int | None] | None = None
        self._measured: list[tuple[Output, Measured]] = []

    def estimate(self, metric: str, output: Output, label: int | None = None) -> Estimate:
        try:
            measured = self._measure(metric, output, label)
        except Undefined as reason:
            return Estimate.undefined(str(reason))
        runs = output.runs
        of_runs = f", for the mean of {len(runs)} runs" if len(runs) > 1 else ""
        if metric == "recall_at_1pct_fpr":
            each = [low_fpr.estimate(*binary_scores(self.sample, r), self._grouping) for r in runs]
            return _averaged(each, of_runs)
        has_denominator = METRICS[metric].is_proportion
        n = int(np.count_nonzero(measured.shares)) if has_denominator else len(measured.shares)
        if not self._grouping.independent:
            method = "Wilson interval on effective rows, allowing for groups"
        else:
            method = "Wilson interval" if has_denominator else "Wilson interval on effective rows"
        widening = 1.0
        if METRICS[metric].is_of_one_class:
            # Each fold's model leans its own way, which trades one class against the others.
            widening = self._grouping.fold_disagreement(measured.influence, measured.shares)
        method += of_runs + self._caveats(metric)
        return interval(measured, self._grouping, n, method, widening)

    def difference(self, metric: str, a: Output, b: Output, label: int | None = None) -> Difference:
        truth = self.sample.truth
        n = len(truth)
        if metric == "recall_at_1pct_fpr":
            return Difference.undefined("no paired test allows for the two thresholds", n)
        try:
            first, second = self._measure(metric, a, label), self._measure(metric, b, label)
        except Undefined as reason:
            return Difference.undefined(str(reason), n)
        is_one_trial = not (self.sample.cross_validated or a.other_runs or b.other_runs)
        if metric == "accuracy" and self._grouping.independent and is_one_trial:
            a_right, b_right = (agree(labels_of(one), truth) for one in (a, b))
            only_a, only_b = int(np.sum(a_right > b_right)), int(np.sum(b_right > a_right))
            return paired_proportions(only_a, only_b, n)
        found = paired(first, second, self._grouping)
        return replace(found, method=found.method + self._caveats(metric))

    def _caveats(self, metric: str) -> str:
        if not self.sample.cross_validated:
            return self._lacking(metric)
        ranked = "; rows are ranked within folds" if METRICS[metric].ranks_within_folds else ""
        return f", widened for folds{ranked}{self._lacking(metric)}"

    def _lacking(self, metric: str) -> str:
        """What to add to the method of a mean over classes, if some class has no row here."""
        if not METRICS[metric].is_class_mean:
            return ""
        classes = self.sample.classes
        absent = classes - len(labels_present(self.sample.truth))
        noun = "labels" if is_multilabel(self.sample.truth) else "classes"
        return f"; these rows lack {absent} of the {classes} {noun}" if absent else ""

    def _measure(self, metric: str, output: Output, label: int | None) -> Measured:
        """Remembers its answers for one metric, as each model is set against several in turn."""
        if self._asked != (metric, label):
            self._asked, self._measured = (metric, label), []
        for known, measured in self._measured:
            if known is output:
                return measured
        self._measured.append((output, measure(metric, self.sample, output, label)))
        return self._measured[-1][1]

"""A metric of two classes, averaged over several labels."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from onrecord.stats.influence import Measured, Undefined, macro_average
from onrecord.stats.labelling import label_counts
from onrecord.stats.values import Output, Sample

LEAST_SEEN = 0.25  # of the variance; the rest cannot be guessed from less


def mean_over_labels(
    function: Callable[[Sample, Output], Measured], sample: Sample, output: Output
) -> Measured:
    """Over the labels that some rows have and some lack.

    A label that only one group has shows none of its variance, so the others speak for it.
    """
    counts, group_counts, reasons = label_counts(sample.truth), [], []

    def by_label() -> Iterator[Measured]:
        for label in np.flatnonzero((counts > 0) & (counts < len(sample.truth))).tolist():
            try:
                measured = function(sample.of_label(label), output.of_label(label))
            except Undefined as reason:
                reasons.append(reason)
                continue
            rows = np.flatnonzero(sample.truth[:, label])
            _, group, sizes = np.unique(
                sample.groups[rows], return_inverse=True, return_counts=True
            )
            if len(sizes) > 1:  # a group pulls the label's score towards itself
                measured.influence[rows] /= np.sqrt(1 - sizes[group] / len(rows))
            group_counts.append(len(sizes))
            yield measured
        if reasons and not group_counts:
            raise reasons[0]

    mean = macro_average(by_label())
    groups = np.array(group_counts)
    seen = max(float(np.average(groups > 1, weights=1 / groups)), LEAST_SEEN)
    return replace(mean, influence=mean.influence / np.sqrt(seen), by_class=False)

"""Rows' labels, true or predicted, in either of their two forms.

With one label to a row they are a vector of classes. With several they are a matrix, with a column
of 0 and 1 for each label, in which a row that got no answer is `NO_ANSWER` throughout.
"""

import numpy as np

from onrecord.arrays import Ints, Keys, Mask, mix
from onrecord.stats.values import NO_ANSWER


def is_multilabel(labels: Ints) -> bool:
    return labels.ndim == 2


def has_label(labels: Ints, label: int) -> Mask:
    return np.asarray(labels[:, label] == 1 if is_multilabel(labels) else labels == label)


def label_counts(labels: Ints, classes: int = 0) -> Ints:
    """How many rows have each label."""
    if is_multilabel(labels):
        return np.asarray(np.sum(labels == 1, axis=0))
    return np.bincount(labels[labels != NO_ANSWER], minlength=classes)


def labels_present(labels: Ints) -> Ints:
    return np.flatnonzero(label_counts(labels))


def agree(one: Ints, other: Ints) -> Mask:
    """Row by row, whether all their labels are the same."""
    return np.asarray((one == other).all(axis=1) if is_multilabel(one) else one == other)


def is_answered(predicted: Ints) -> Mask:
    return np.asarray((predicted[:, 0] if is_multilabel(predicted) else predicted) != NO_ANSWER)


def where_rows(chosen: Mask, labels: Ints, others: Ints | int) -> Ints:
    return np.where(chosen[:, None] if is_multilabel(labels) else chosen, labels, others)


def strata(labels: Ints) -> Ints:
    """One class for each row: its own or, of several, its rarest. Rows with none are one more."""
    if not is_multilabel(labels):
        return labels
    rarest_first = np.argsort(label_counts(labels), kind="stable")
    held = labels[:, rarest_first] == 1
    return np.where(held.any(axis=1), rarest_first[held.argmax(axis=1)], labels.shape[1])


def label_keys(labels: Ints) -> Keys:
    """Equal for rows that have the same labels."""
    if not is_multilabel(labels):
        return labels.astype(np.uint64)
    keys, (rows, columns) = np.zeros(len(labels), dtype=np.uint64), np.nonzero(labels == 1)
    np.add.at(keys, rows, mix(columns.astype(np.uint64), salt=1))
    return keys


def varies(labels: Ints) -> bool:
    """Whether the rows differ in their labels, so that there is something to learn."""
    return bool(np.any(labels != labels[:1]))


def names_of(row: Ints, classes: list[str]) -> tuple[str, ...]:
    """The labels of one row."""
    places = np.flatnonzero(row == 1) if np.ndim(row) else [row] * int(row != NO_ANSWER)
    return tuple(classes[place] for place in places)

"""Metrics of predicted labels."""

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.stats.influence import Measured, Undefined, mean_over, typical_step
from onrecord.stats.labelling import agree, is_answered, is_multilabel
from onrecord.stats.values import NO_ANSWER


def accuracy(truth: Ints, predicted: Ints) -> Measured:
    return mean_over(np.ones(len(truth), dtype=bool), agree(truth, predicted))


def no_answer(truth: Ints, predicted: Ints) -> Measured:
    return mean_over(np.ones(len(truth), dtype=bool), ~is_answered(predicted))


def answered(truth: Ints, predicted: Ints) -> Measured:
    return mean_over(np.ones(len(truth), dtype=bool), is_answered(predicted))


def accuracy_when_answered(truth: Ints, predicted: Ints) -> Measured:
    return mean_over(is_answered(predicted), agree(truth, predicted), "no row is answered")


def precision(truth: Ints, predicted: Ints, label: int) -> Measured:
    _require_label(truth, label)
    return mean_over(predicted == label, truth == label, "the label is never predicted")


def recall(truth: Ints, predicted: Ints, label: int) -> Measured:
    _require_label(truth, label)
    return mean_over(truth == label, predicted == label)


def false_positive_rate(truth: Ints, predicted: Ints, positive: int) -> Measured:
    return mean_over(truth != positive, predicted == positive, "no negative rows")


def f1(truth: Ints, predicted: Ints, label: int) -> Measured:
    _require_label(truth, label)
    mentions = (truth == label).astype(float) + (predicted == label)
    total = mentions.sum()
    hits = mentions == 2
    value = float(2 * np.count_nonzero(hits) / total)
    shares = mentions / total
    return Measured(value, (hits - value) * shares, shares, step=float(2 / total))


def micro_f1(truth: Ints, predicted: Ints) -> Measured:
    if is_multilabel(truth):
        hits = np.sum((truth == 1) & (predicted == 1), axis=1)
        mentions = np.sum(truth == 1, axis=1) + np.sum(predicted == 1, axis=1)
    else:
        hits, mentions = truth == predicted, 1 + is_answered(predicted)
    if not (total := float(mentions.sum())):
        raise Undefined("no row has a label, or is given one")
    value, shares = 2 * float(hits.sum()) / total, mentions / total
    step = float(mentions @ shares) / total  # a row that goes wrong takes its labels with it
    return Measured(value, (2 * hits - value * mentions) / total, shares, step)


def macro_f1_of_labels(truth: Ints, predicted: Ints) -> Measured:
    """Over several labels. Rare ones bend F1 too much for a derivative, so rows are left out."""
    rows, labels = truth.shape
    is_hit, is_error = (truth == 1) & (predicted == 1), (truth == 1) != (predicted == 1)
    hits, errors = is_hit.sum(axis=0), is_error.sum(axis=0)
    if not (is_tested := np.any(truth == 1, axis=0)).any():
        raise Undefined("no row has a label")

    def scores(hits: Ints, errors: Ints) -> Floats:
        return np.asarray(2 * hits / np.maximum(2 * hits + errors, 1))

    def by_row(for_hit: Floats, for_error: Floats) -> Floats:
        totals = np.zeros(rows)
        for cells, amounts in ((is_hit, for_hit), (is_error, for_error)):
            row, label = np.nonzero(cells)
            totals += np.bincount(row, amounts[label], rows)
        return totals

    each, mentions = scores(hits, errors), 2 * hits + errors
    without = scores((hits - 1).clip(0), errors), scores(hits, (errors - 1).clip(0))
    influence = by_row(each - without[0], each - without[1]) / labels
    share = 1 / (np.count_nonzero(mentions) * mentions.clip(1))
    value = float(each.mean())
    # A label that no row here happens to have scores 0, however good the model.
    bias = value - float(each[is_tested].mean()) - float(influence.sum())
    step = typical_step(2 / (labels * mentions[mentions > 0]))
    return Measured(value, influence - influence.mean(), by_row(2 * share, share), step, bias=bias)


def balanced_accuracy(truth: Ints, predicted: Ints) -> Measured:
    actual, _, hits = _margins(truth, predicted)
    recalls = hits / np.maximum(actual, 1)
    present = np.count_nonzero(actual)
    shares = 1 / (present * actual[truth])
    influence = ((truth == predicted) - recalls[truth]) * shares
    step = typical_step(1 / (present * actual[actual > 0]))
    return Measured(float(recalls.sum() / present), influence, shares, step, by_class=True)


def macro_f1(truth: Ints, predicted: Ints) -> Measured:
    actual, called, hits = _margins(truth, predicted)
    called[NO_ANSWER] = 0  # It costs the true class its recall, and is no class itself.
    present = np.count_nonzero(actual + called)
    mentions = np.maximum(actual + called, 1)
    scores = 2 * hits / mentions
    # A row counts once towards its true class and once towards its predicted one.
    share = 1 / (present * mentions)
    share[NO_ANSWER] = 0
    right = truth == predicted
    influence = (right - scores[truth]) * share[truth]
    influence += (right - scores[predicted]) * share[predicted]
    value = float(scores.sum() / present)
    return Measured(
        value,
        influence,
        shares=share[truth] + share[predicted],
        step=typical_step(2 * share[actual + called > 0]),
        by_class=True,
        # A class that is predicted but happens to be absent scores 0, however good the model.
        bias=value - float(scores[actual > 0].mean()),
    )


def mcc(truth: Ints, predicted: Ints, folds: Ints | None = None) -> Measured:
    """The correlation between the one-hot truth and the one-hot prediction."""
    actual, called, hits = _margins(truth, predicted)
    n = len(truth)
    shares = macro_f1(truth, predicted).shares
    covariance = n * hits.sum() - actual @ called
    actual_spread, called_spread = n**2 - actual @ actual, n**2 - called @ called
    # A constant prediction is given the spread of one dissenting row. Its covariance is 0.
    called_spread = np.maximum(called_spread, 2 * (n - 1))
    scale = np.sqrt(actual_spread * called_spread)
    value = float(np.clip(covariance / scale, -1, 1))
    by_covariance = hits.sum() + n * (truth == predicted) - called[truth] - actual[predicted]
    by_spread = (n - actual[truth]) / actual_spread + (n - called[predicted]) / called_spread
    influence = by_covariance / scale - value * by_spread
    # The largest step: a row of the rarest class, mistaken for the commonest, comes right.
    imbalance = np.ptp(actual[actual > 0])
    leap = float((n + imbalance) / scale)
    # That row also spreads the predictions out, which takes back more the better the model is.
    step = leap - float(max(value, 0) ** 2 * imbalance / scale)
    # A fold rich in one class is answered by a model that saw less of it, and so says it less.
    between_folds = (
        0 if folds is None else n * _lucky_hits(truth, predicted, folds) - actual @ called
    )
    bias = float(min(between_folds, 0) / scale)
    return Measured(value, influence, shares, step, leap, bias=bias, floor=-1.0, span=2.0)


def _lucky_hits(truth: Ints, predicted: Ints, folds: Ints) -> float:
    """How many rows would be right, on average, if each fold's answers were shuffled."""
    called = np.zeros((folds.max() + 1, max(truth.max(), predicted.max()) + 2))
    np.add.at(called, (folds, predicted), 1)
    return float(np.sum(called[folds, truth] / np.bincount(folds)[folds]))


def _require_label(truth: Ints, label: int) -> None:
    # Without the label in the truth, precision and F1 would be 0 for any model that predicts it.
    if label not in truth:
        raise Undefined("no rows have this label")


def _margins(truth: Ints, predicted: Ints) -> tuple[Floats, Floats, Floats]:
    """Per class: the rows that have it, the rows called so, and the rows that are both.

    One more place at the end, which `NO_ANSWER` indexes, counts the rows that were given no label.
    """
    places = int(max(truth.max(), predicted.max())) + 2
    predicted = np.where(predicted == NO_ANSWER, places - 1, predicted.astype(np.intp))
    actual, called, hits = (
        np.bincount(labels, minlength=places).astype(float)
        for labels in (truth, predicted, truth[truth == predicted])
    )
    if np.count_nonzero(actual) < 2:
        raise Undefined("all rows have the same label")
    return actual, called, hits

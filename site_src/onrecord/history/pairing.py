"""Earlier results set against later ones: the same rows, the same classes, and old answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from onrecord.arrays import Ints, Mask
from onrecord.comparing import Comparer, check_comparable, overlapping, unpaired_verdict
from onrecord.history.matching import NEW, match
from onrecord.results import UNTESTED, Figure, Predictions, Results, Verdict
from onrecord.stats.labelling import (
    agree,
    has_label,
    is_answered,
    is_multilabel,
    label_counts,
    label_keys,
    where_rows,
)
from onrecord.stats.values import NO_ANSWER, Output
lazy from onrecord.stats.scoring import difference


@dataclass(frozen=True)
class Pairing:
    old: Results
    new: Results

    @cached_property
    def named_alike(self) -> Ints:
        """For each old class, the new one of the same name."""
        places = {name: place for place, name in enumerate(self.new.target.classes)}
        return np.array([places.get(name, NO_ANSWER) for name in self.old.target.classes])

    @cached_property
    def old_rows(self) -> Ints:
        """For each new row, its old row or NEW."""
        old, new = self.old.rows, self.new.rows
        labels = self.carried(old.truth, self.named_alike), new.truth
        return match(old.hashes, new.hashes, (label_keys(labels[0]), label_keys(labels[1])))

    @cached_property
    def is_known(self) -> Mask:
        return self.old_rows != NEW

    @cached_property
    def classes(self) -> Ints:
        """For each old class, the new one. One that has gone is followed by most of its rows."""
        classes, count = self.named_alike.copy(), len(self.new.target.classes)
        before = self.old.rows.truth[self.old_rows[self.is_known]]
        after, kept = self.new.rows.truth[self.is_known], self.carried(before, self.named_alike)
        for gone in np.flatnonzero(classes == NO_ANSWER).tolist():
            rows = has_label(before, gone)
            gained = label_counts(after[rows], count) - label_counts(kept[rows], count)
            if 2 * gained.max() > np.sum(has_label(self.old.rows.truth, gone)):
                classes[gone] = gained.argmax()
        return classes

    def carried(self, labels: Ints, classes: Ints) -> Ints:
        """Old labels as new ones. Where a row must have just one, any other answer is wrong."""
        target = self.new.target
        if not (is_multilabel(labels) or target.is_multilabel):
            return np.where(labels == NO_ANSWER, NO_ANSWER, classes[labels])
        held = np.zeros((len(labels), len(target.classes)), dtype=np.int8)
        for old in np.flatnonzero(classes != NO_ANSWER).tolist():
            held[:, classes[old]] |= has_label(labels, old)
        if target.is_multilabel:
            return where_rows(is_answered(labels), held, NO_ANSWER)
        return np.where(held.sum(axis=1) == 1, held.argmax(axis=1), NO_ANSWER)

    @cached_property
    def has_same_classes(self) -> bool:
        """Whatever their names."""
        old, new = self.old.target, self.new.target
        is_one_to_one = sorted(self.classes.tolist()) == list(range(len(new.classes)))
        return is_one_to_one and old.is_multilabel == new.is_multilabel

    @cached_property
    def is_relabelled(self) -> Mask:
        before = self.old.rows.truth[self.old_rows]
        differs = ~agree(self.carried(before, self.classes), self.new.rows.truth)
        for gone in np.flatnonzero(self.classes == NO_ANSWER).tolist():
            differs |= has_label(before, gone)
        return self.is_known & differs

    @cached_property
    def old_folds(self) -> Ints:
        """For each new row, the old fold that tested it."""
        return np.where(self.is_known, self.old.tested_in[self.old_rows], UNTESTED)

    @cached_property
    def was_trained(self) -> Mask:
        return self.is_known & self.old.is_trained[self.old_rows]

    @cached_property
    def is_answered(self) -> Mask:
        """The rows with an old answer, from a model that saw nothing of their present group."""
        groups, trained = self.new.rows.groups, self.was_trained
        folds = np.unique(np.stack([groups[trained], self.old_folds[trained]]), axis=1)
        in_own_fold = [
            (self.old_folds == fold) & ~np.isin(groups, folds[0, folds[1] != fold])
            for fold in range(self.old.split.folds)
        ]
        return np.any(in_own_fold, axis=0)

    @cached_property
    def is_recognised(self) -> bool:
        """If most training rows cannot be found, a row that looks new may be one, rewritten."""
        return bool(2 * self.was_trained.sum() >= self.old.is_trained.sum())

    @cached_property
    def is_unseen(self) -> Mask:
        """The rows of which the old model that ships saw no copy, and nothing of their group."""
        old, new = self.old, self.new.rows
        is_seen = self.was_trained | np.isin(new.hashes.text, old.rows.hashes.text[old.is_trained])
        return ~np.isin(new.groups, new.groups[is_seen]) & (self.is_known | self.is_recognised)

    @cached_property
    def test_rows(self) -> Ints:
        return np.flatnonzero(self.new.tested_in != UNTESTED)

    def translated(self, output: Output) -> Output:
        """In the new classes."""
        predicted, scores = output.predicted, None
        if predicted is not None:
            predicted = self.carried(predicted, self.classes)
        if output.scores is not None and self.has_same_classes:
            scores = output.scores[:, np.argsort(self.classes)]
        probabilistic = output.probabilistic and scores is not None
        other_runs = tuple(map(self.translated, output.other_runs))
        return Output(predicted, scores, probabilistic, output.confidence, other_runs)

    def answers(self, predictions: Predictions, rows: Ints) -> Predictions:
        """Old predictions for these new rows, which they must cover."""
        places = np.searchsorted(self.old.rows.locate(predictions.keys), self.old_rows[rows])
        return self.predictions(rows, predictions.output[places])

    def predictions(self, rows: Ints, old_output: Output) -> Predictions:
        new = self.new.rows
        folds = self.new.tested_in[rows]
        return Predictions(new.keys[rows], folds, new.truth[rows], self.translated(old_output))

    def compare(self, a: Figure, b: Figure) -> Verdict:
        """A figure of `old` minus one of `new`. They pair only on the same rows and labels."""
        if not (a.key and b.key):
            return Comparer(self.new, {}).compare(a, b)
        check_comparable(a, b)
        then = self.old.scoped(a.key.model, a.key.scope)
        now = self.new.scoped(b.key.model, b.key.scope)
        old_rows, rows = self.old.rows.locate(then.keys), self.new.rows.locate(now.keys)
        is_shared = np.isin(self.old_rows[rows], old_rows)
        if not is_shared.any():
            return unpaired_verdict(a, b)
        label = None if a.key.label is None else self.classes[a.key.label]
        is_same_test = is_shared.all() and len(rows) == len(old_rows) and self.has_same_classes
        if not is_same_test or self.is_relabelled[rows].any() or label != b.key.label:
            raise overlapping(" To compare a snapshot's subject with later models, cite rescored.")
        outputs = self.answers(then, rows).output, now.output
        found = difference(b.key.metric, self.new.sample(now), *outputs, b.key.label)
        return Verdict(found, found.p, 1)

"""The one primitive: fit this model on these rows, then score those."""

import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.class_weight import compute_sample_weight

from onrecord.arrays import Floats, Ints
from onrecord.features.encoder import Encoder
from onrecord.features.sequences import FittedSequences
from onrecord.features.store import Store
from onrecord.models import guessing
from onrecord.models.declaration import ABSENT, Classifier, Declaration, Lesson

SCORING_ROWS = 20_000


@dataclass(frozen=True)
class Task:
    """What every fit of a study has in common."""

    store: Store
    truth: Ints
    classes: list[str]
    seed: int


@dataclass(frozen=True)
class Fit:
    encoder: Encoder
    classifier: Classifier
    present: Ints  # the classes that the training rows held
    classes: int
    rows: int
    converged: bool
    seconds: float

    def encode(self, store: Store, rows: Ints) -> Iterator[Any]:
        for start in range(0, len(rows), SCORING_ROWS):
            yield self.encoder.transform(store, rows[start : start + SCORING_ROWS])

    def judge(self, inputs: Any) -> tuple[Floats, Ints]:
        """A score for every class, and the label that the classifier itself would give."""
        found = self.classifier.scores(inputs)
        scores = np.full((len(found), self.classes), ABSENT)
        scores[:, self.present] = found
        own_rule = getattr(self.classifier, "labels", None)
        return scores, self.present[own_rule(inputs) if own_rule else found.argmax(axis=1)]


def judge_rows(fits: Sequence[Fit], store: Store, rows: Ints) -> list[tuple[Floats, Ints]]:
    """For fits that share an encoder, which then runs once."""
    batches = [[fit.judge(inputs) for fit in fits] for inputs in fits[0].encode(store, rows)]
    return [
        (np.vstack([scores for scores, _ in parts]), np.concatenate([own for _, own in parts]))
        for parts in zip(*batches, strict=True)
    ]


def fit(
    task: Task,
    model: Declaration,
    rows: Ints,
    candidates: Sequence[Mapping[str, Any]] = ({},),
    stop_rows: Ints | None = None,
) -> list[Fit]:
    """One fit for each candidate set of options, all on the same features."""
    started = time.perf_counter()
    rows = sample(rows, task.truth, model.max_rows)
    present, truth = np.unique(task.truth[rows], return_inverse=True)
    encoder = Encoder.fit(model.features, task.store, rows, truth)
    inputs = encoder.transform(task.store, rows)
    lesson = Lesson(inputs, truth, None, [task.classes[label] for label in present], task.seed)
    if stop_rows is not None:
        stop_rows = stop_rows[np.isin(task.truth[stop_rows], present)]
        stop_truth = np.searchsorted(present, task.truth[stop_rows])
        lesson = replace(lesson, stop_on=(encoder.transform(task.store, stop_rows), stop_truth))
    for block in encoder.blocks:
        if isinstance(block, FittedSequences):
            lesson = replace(lesson, words=block.words.names(task.store).to_list())
    has_features = not model.features or getattr(inputs, "shape", (1, 1))[1] > 0
    can_learn = len(present) > 1 and has_features
    lesson = rebalanced(lesson, model.balance) if can_learn else lesson
    preparation = time.perf_counter() - started

    fits = []
    for options in candidates:
        started = time.perf_counter()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            classifier = (
                model.learn(lesson, **model.options, **options)
                if can_learn
                else guessing.commonest(lesson)
            )
        converged = not any(issubclass(w.category, ConvergenceWarning) for w in caught)
        seconds = preparation + time.perf_counter() - started
        fits.append(
            Fit(encoder, classifier, present, len(task.classes), len(rows), converged, seconds)
        )
    return fits


def sample(rows: Ints, truth: Ints, most: int | None) -> Ints:
    """About `most` rows at the same class mix. Rows come in hash order, so the first are random."""
    if most is None or len(rows) <= most:
        return rows
    by_class = [rows[truth[rows] == label] for label in np.unique(truth[rows])]
    kept = [members[: max(5, len(members) * most // len(rows))] for members in by_class]
    return np.sort(np.concatenate(kept))


def oversampled(truth: Ints, seed: int) -> Ints:
    """Positions in `truth`, repeated until every class is as common as the commonest."""
    from imblearn.over_sampling import RandomOverSampler

    places = np.arange(len(truth))[:, None]
    return np.asarray(RandomOverSampler(random_state=seed).fit_resample(places, truth)[0][:, 0])


def rebalanced(lesson: Lesson, balance: str) -> Lesson:
    if balance == "none":
        return lesson
    if balance == "weights":
        return replace(lesson, weights=compute_sample_weight("balanced", lesson.truth))
    neighbours = min(5, np.bincount(lesson.truth).min() - 1)
    if balance == "smote" and neighbours:
        from imblearn.over_sampling import SMOTE

        smote = SMOTE(k_neighbors=int(neighbours), random_state=lesson.seed)
        inputs, truth = smote.fit_resample(lesson.inputs, lesson.truth)
        return replace(lesson, inputs=inputs, truth=truth)
    places = oversampled(lesson.truth, lesson.seed)
    return replace(lesson, inputs=lesson.inputs[places], truth=lesson.truth[places])

"""The one primitive: fit this model on these rows, then score those."""

import math
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.class_weight import compute_sample_weight
lazy from imblearn.over_sampling import SMOTE, RandomOverSampler

from onrecord.arrays import Floats, Ints
from onrecord.models import guessing
from onrecord.models.linear import LINEAR_LEARNERS, mean
from onrecord.models.one_vs_rest import one_vs_rest
from onrecord.models.pretrained.additions import with_additions
from onrecord.models.spec import ABSENT, Classifier, ModelSpec, TrainingSet
from onrecord.stats.labelling import is_multilabel, strata
from onrecord.text.encoder import Encoder
from onrecord.text.sequences import FittedSequences, Sequences
from onrecord.text.store import FeatureStore
from onrecord.text.terms import Terms

SCORING_ROWS = 20_000
SHARD_TOKENS = 15_000_000


@dataclass(frozen=True)
class Task:
    """What every fit of a study has in common."""

    store: FeatureStore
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
    shards: int
    converged: bool
    seconds: float
    is_multilabel: bool = False

    @property
    def epochs(self) -> int | None:
        """None unless it is a network that had something to learn from."""
        return getattr(self.classifier, "epochs", None)

    @property
    def is_guess(self) -> bool:
        return isinstance(self.classifier, guessing.Guess)

    def encode(self, store: FeatureStore, rows: Ints) -> Iterator[Any]:
        for start in range(0, len(rows), SCORING_ROWS):
            yield self.encoder.transform(store, rows[start : start + SCORING_ROWS])

    def score(self, inputs: Any) -> tuple[Floats, Ints]:
        """A score for every class, and the label that the classifier itself would give."""
        found = self.classifier.scores(inputs)
        own_rule = getattr(self.classifier, "labels", None)
        if self.is_multilabel:
            return found, own_rule(inputs) if own_rule else (found > 0).astype(np.int8)
        scores = np.full((len(found), self.classes), ABSENT)
        scores[:, self.present] = found
        return scores, self.present[own_rule(inputs) if own_rule else found.argmax(axis=1)]


def score_rows(fits: Sequence[Fit], store: FeatureStore, rows: Ints) -> list[tuple[Floats, Ints]]:
    """For fits that share an encoder, which then runs once."""
    batches = [[fit.score(inputs) for fit in fits] for inputs in fits[0].encode(store, rows)]
    return [
        (np.vstack([scores for scores, _ in parts]), np.concatenate([own for _, own in parts]))
        for parts in zip(*batches, strict=True)
    ]


def fit(
    task: Task,
    model: ModelSpec,
    rows: Ints,
    candidates: Sequence[Mapping[str, Any]] = ({},),
    stop_rows: Ints | None = None,
) -> list[Fit]:
    """One fit for each candidate set of options, all on the same features."""
    started = time.perf_counter()
    rows = sample(rows, task.truth, model.max_rows)
    several = is_multilabel(task.truth)
    present = np.arange(len(task.classes)) if several else np.unique(task.truth[rows])
    encoder = Encoder.fit(model.features, task.store, rows, task.truth[rows])
    by_shard = []
    for shard in shards(task, model, rows):
        training = prepare(task, encoder, shard, present, stop_rows)
        if model.pretrained:
            training = with_additions(training, model.pretrained, task.store, shard, present)
        by_shard.append([learn(model, training, options) for options in candidates])
    learning = sum(timed.seconds for timed_fits in by_shard for timed in timed_fits)
    preparing = time.perf_counter() - started - learning
    return [
        Fit(
            encoder,
            timed_fits[0].classifier
            if len(timed_fits) == 1
            else mean([a.classifier for a in timed_fits]),
            present,
            len(task.classes),
            len(rows),
            len(timed_fits),
            all(timed.converged for timed in timed_fits),
            preparing + sum(timed.seconds for timed in timed_fits),
            several,
        )
        for timed_fits in zip(*by_shard, strict=True)
    ]


def shards(task: Task, model: ModelSpec, rows: Ints) -> list[Ints]:
    """Solvers copy their input, so a huge linear fit is the mean of fits on parts of the rows."""
    count = math.ceil(task.store.texts.tokens.lengths[rows].sum() / SHARD_TOKENS)
    if count < 2 or model.learn not in LINEAR_LEARNERS or not isinstance(model.features[0], Terms):
        return [rows]
    classes = by_class(rows, task.truth)
    parts = ([own[turn % len(own) :: count] for own in classes] for turn in range(count))
    return [np.sort(np.concatenate(part)) for part in parts]


def by_class(rows: Ints, truth: Ints) -> list[Ints]:
    classes = strata(truth[rows])
    return [rows[classes == label] for label in np.unique(classes)]


def prepare(
    task: Task, encoder: Encoder, rows: Ints, present: Ints, stop_rows: Ints | None
) -> TrainingSet:
    def encoded(rows: Ints) -> tuple[Any, Ints]:
        if is_multilabel(task.truth):
            return encoder.transform(task.store, rows), task.truth[rows]
        rows = rows[np.isin(task.truth[rows], present)]
        return encoder.transform(task.store, rows), np.searchsorted(present, task.truth[rows])

    sequences = [block for block in encoder.blocks if isinstance(block, FittedSequences)]
    return TrainingSet(
        *encoded(rows),
        weights=None,
        labels=[task.classes[label] for label in present],
        seed=task.seed,
        stop_on=None if stop_rows is None else encoded(stop_rows),
        words=sequences[0].words.names(task.store).to_list() if sequences else [],
        term_columns=encoder.term_columns,
    )


class TimedFit(NamedTuple):
    classifier: Any
    converged: bool
    seconds: float


def learn(model: ModelSpec, training: TrainingSet, options: Mapping[str, Any]) -> TimedFit:
    started = time.perf_counter()
    reads_sequences = any(isinstance(block, Sequences) for block in model.features)
    width = len(training.words) if reads_sequences else training.inputs.shape[1]
    lacks_features = model.features and width == 0

    def learnt(rows: TrainingSet) -> Classifier:
        return model.learn(rebalanced(rows, model.balance), **{**model.options, **options})

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        classifier: Classifier
        if lacks_features or len(training.labels) < 2:
            classifier = guessing.commonest(training)
        elif not is_multilabel(training.truth):
            classifier = learnt(training)
        elif model.learns_labels_together:
            classifier = model.learn(training, **{**model.options, **options})
        else:
            classifier = one_vs_rest(learnt, training)
    converged = not any(issubclass(warning.category, ConvergenceWarning) for warning in caught)
    return TimedFit(classifier, converged, time.perf_counter() - started)


def sample(rows: Ints, truth: Ints, most: int | None) -> Ints:
    """About `most` rows at the same class mix. Rows come in hash order, so the first are random."""
    if most is None or len(rows) <= most:
        return rows
    kept = [own[: max(5, round(len(own) * most / len(rows)))] for own in by_class(rows, truth)]
    return np.sort(np.concatenate(kept))


def oversampled(truth: Ints, seed: int) -> Ints:
    """Positions in `truth`, repeated until every class is as common as the commonest."""
    places = np.arange(len(truth))[:, None]
    return np.asarray(
        RandomOverSampler(random_state=seed).fit_resample(places, strata(truth))[0][:, 0]
    )


def rebalanced(training: TrainingSet, balance: str) -> TrainingSet:
    if balance == "none":
        return training
    if balance == "weights":
        return replace(training, weights=compute_sample_weight("balanced", training.truth))
    neighbours = min(5, int(np.bincount(training.truth).min()) - 1)
    if balance == "smote" and neighbours:
        smote = SMOTE(k_neighbors=neighbours, random_state=training.seed)
        inputs, truth = smote.fit_resample(training.inputs, training.truth)
        return replace(training, inputs=inputs, truth=truth)
    places = oversampled(training.truth, training.seed)
    return replace(training, inputs=training.inputs[places], truth=training.truth[places])

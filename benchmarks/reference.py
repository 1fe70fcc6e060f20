"""What plain scikit-learn reaches on a study's own split, with none of our models."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import cross_val_score
from sklearn.svm import LinearSVC

from onrecord.arrays import Ints
from onrecord.evaluation.setup import Setup
from onrecord.splits.split import Fold

SCORERS = {"accuracy": "accuracy", "macro_f1": "f1_macro"}
MEASURES = {"accuracy": accuracy_score, "macro_f1": partial(f1_score, average="macro")}
WORDS = {"ngram_range": (1, 2), "token_pattern": r"\w+|[^\w\s]"}
CHARACTERS = {"ngram_range": (2, 5), "analyzer": "char_wb"}


def reference_on_test(setup: Setup, metric: str) -> float:
    folds = setup.split.folds
    truth = np.concatenate([setup.dataset.truth[fold.test] for fold in folds])
    predicted = np.concatenate([reference_labels(setup, fold, metric) for fold in folds])
    return float(MEASURES[metric](truth, predicted))


def reference_labels(setup: Setup, fold: Fold, metric: str) -> Ints:
    """A TF-IDF SVM on words, or on words and characters, tuned on the fold's validation rows."""
    truth, scorer = setup.dataset.truth, SCORERS[metric]
    texts = np.array([" ".join(row) for row in setup.dataset.texts.columns.rows()], dtype=object)
    folds = [
        (np.searchsorted(fold.train, inner.train), np.searchsorted(fold.train, inner.test))
        for inner in fold.validation
    ]

    def vectorised(options: dict[str, Any]) -> tuple[Any, Any]:
        vectoriser = TfidfVectorizer(sublinear_tf=True, min_df=2, **options)
        training = vectoriser.fit_transform(texts[fold.train])
        return training, vectoriser.transform(texts[fold.test])

    def validated(candidate: tuple[Any, LinearSVC]) -> float:
        (training, _), machine = candidate
        scores = cross_val_score(machine, training, truth[fold.train], cv=folds, scoring=scorer)
        return float(np.mean(scores))

    words, characters = vectorised(WORDS), vectorised(CHARACTERS)
    both = [sparse.hstack(parts, format="csr") for parts in zip(words, characters, strict=True)]
    machines = [
        LinearSVC(C=C, class_weight=weights, dual=True, tol=0.01, random_state=0)
        for C, weights in product((0.1, 0.5, 2.5), (None, "balanced"))
    ]
    (training, test), machine = max(product((words, both), machines), key=validated)
    return machine.fit(training, truth[fold.train]).predict(test)

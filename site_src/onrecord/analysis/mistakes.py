"""The rows behind the figures: mistakes, disputed labels and samples."""

import numpy as np

from onrecord.analysis.evidence import Evidence
from onrecord.arrays import Floats, Ints, Mask
from onrecord.results import Example

SHOWN_MISTAKES = 100  # of each model but the subject, whose mistakes all go into errors.csv
SURE = 0.75


def examples(
    evidence: Evidence, rows: Ints, predicted: Ints | None, chances: Floats | None
) -> list[Example]:
    corpus, scopes = evidence.corpus, evidence.results.scopes
    ids, texts = corpus.ids[rows].to_list(), corpus.texts.columns[rows].rows()
    return [
        Example(
            ids[place],
            list(texts[place]),
            corpus.classes[corpus.truth[row]],
            None if predicted is None else corpus.classes[predicted[place]],
            None if chances is None else float(chances[place]),
            tuple(key for key, scope in scopes.items() if scope.members[row]),
        )
        for place, row in enumerate(rows)
    ]


def mistakes(evidence: Evidence, name: str) -> list[Example]:
    run = evidence.results.runs[name]
    predicted, scores = run.output.predicted, run.output.scores
    if predicted is None:
        return []
    sureness = (
        np.zeros(len(predicted)) if scores is None else scores[np.arange(len(scores)), predicted]
    )
    wrong = np.flatnonzero(predicted != run.truth)
    wrong = wrong[np.argsort(-sureness[wrong], kind="stable")]
    wrong = wrong if name == evidence.results.subject else wrong[:SHOWN_MISTAKES]
    chances = sureness[wrong] if run.output.probabilistic else None
    return examples(evidence, run.rows[wrong], predicted[wrong], chances)


def samples(evidence: Evidence) -> list[Example]:
    """Test rows to try in the detector, picked by hash and not by how the model does on them."""
    run = evidence.subject
    labels = np.unique(run.truth)[:6]
    places = np.concatenate([np.flatnonzero(run.truth == k)[: 6 // len(labels)] for k in labels])
    return examples(evidence, run.rows[places], None, None)


def is_disputed(chances: Floats, truth: Ints, labels: Ints) -> Mask:
    """Labels whose row goes to another class as surely as that class's own rows do, on average."""
    places, classes = np.arange(len(truth)), chances.shape[1]
    top, sureness = chances.argmax(axis=1), chances.max(axis=1)
    sizes = np.bincount(truth, minlength=classes)
    usual = np.bincount(truth, chances[places, truth], classes) / sizes.clip(1)
    is_sure = (top != labels) & (sureness >= np.maximum(usual[top], SURE))
    # A common class is likely before any word is read, so the words must have moved the odds.
    prior = sizes / len(truth)
    return np.asarray(is_sure & (chances[places, labels] < prior[labels] / 2))


def label_issues(evidence: Evidence) -> list[Example]:
    rows, chances = evidence.out_of_fold
    truth, top, sureness = evidence.corpus.truth[rows], chances.argmax(axis=1), chances.max(axis=1)
    disputed = is_disputed(chances, truth, truth)
    found = np.flatnonzero(disputed)[np.argsort(-sureness[disputed], kind="stable")]
    return examples(evidence, rows[found], top[found], sureness[found])

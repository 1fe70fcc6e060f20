"""The rows behind the figures: mistakes, disputed labels and samples."""

import numpy as np

from onrecord.arrays import Floats, Ints, Mask
from onrecord.evaluation.evidence import Evidence
from onrecord.results import Example
from onrecord.stats.labelling import agree, is_answered, is_multilabel, names_of, strata

SAMPLES = 6
SURE = 0.75


def examples(
    evidence: Evidence, rows: Ints, predicted: Ints | None, probabilities: Floats | None
) -> list[Example]:
    dataset, scopes = evidence.dataset, evidence.results.scopes
    ids, texts = dataset.ids[rows].to_list(), dataset.texts.columns[rows].rows()
    classes = dataset.target.classes
    answered = np.zeros(len(rows), dtype=bool) if predicted is None else is_answered(predicted)
    return [
        Example(
            ids[place],
            list(texts[place]),
            names_of(dataset.truth[row], classes),
            names_of(predicted[place], classes)
            if predicted is not None and answered[place]
            else None,
            float(probabilities[place]) if probabilities is not None and answered[place] else None,
            tuple(key for key, scope in scopes.items() if scope.members[row]),
        )
        for place, row in enumerate(rows)
    ]


def mistakes(evidence: Evidence, name: str) -> list[Example]:
    predictions = evidence.results.predictions[name]
    if (predicted := predictions.output.predicted) is None:
        return []
    if (confidence := predictions.output.label_confidence) is None:
        confidence = np.zeros(len(predicted))
    wrong = np.flatnonzero(~agree(predicted, predictions.truth))
    wrong = wrong[np.argsort(-confidence[wrong], kind="stable")]
    probabilities = confidence[wrong] if predictions.output.probabilistic else None
    return examples(evidence, evidence.split.test[wrong], predicted[wrong], probabilities)


def samples(evidence: Evidence) -> list[Example]:
    """Test rows to try in the detector, picked by hash and not by how the model does on them."""
    truth = strata(evidence.subject.truth)
    labels = np.unique(truth)[:SAMPLES]
    by_label = [evidence.split.test[truth == label][: SAMPLES // len(labels)] for label in labels]
    return examples(evidence, np.concatenate(by_label), None, None)


def is_disputed(probabilities: Floats, truth: Ints, labels: Ints) -> Mask:
    """Labels whose row goes to another class as surely as that class's own rows do, on average."""
    places, classes = np.arange(len(truth)), probabilities.shape[1]
    top, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    sizes = np.bincount(truth, minlength=classes)
    usual = np.bincount(truth, probabilities[places, truth], classes) / sizes.clip(1)
    is_sure = (top != labels) & (confidence >= np.maximum(usual[top], SURE))
    # A common class is likely before any word is read, so the words must have moved the odds.
    prior = sizes / len(truth)
    return np.asarray(is_sure & (probabilities[places, labels] < prior[labels] / 2))


def second_opinion(probabilities: Floats, truth: Ints, labels: Ints) -> tuple[Ints, Floats]:
    """The labels, changed where they are disputed; and how sure the dispute is."""
    if not is_multilabel(truth):
        disputed = is_disputed(probabilities, truth, labels)
        return np.where(disputed, probabilities.argmax(axis=1), labels), probabilities.max(axis=1)
    columns = zip(probabilities.T, truth.T.astype(np.intp), labels.T.astype(np.intp), strict=True)
    disputed = np.column_stack(
        [is_disputed(np.column_stack([1 - chance, chance]), *own) for chance, *own in columns]
    )
    # Some of a text's labels often leave no trace in its words, so that alone disputes nothing.
    disputed &= np.any(disputed & (labels == 0), axis=1, keepdims=True)
    confidence = np.max(disputed * np.maximum(probabilities, 1 - probabilities), axis=1)
    return np.where(disputed, 1 - labels, labels), confidence


def label_issues(evidence: Evidence) -> list[Example]:
    rows, probabilities = evidence.out_of_fold
    truth = evidence.dataset.truth[rows]
    opinion, confidence = second_opinion(probabilities, truth, truth)
    disputed = ~agree(opinion, truth)
    found = np.flatnonzero(disputed)[np.argsort(-confidence[disputed], kind="stable")]
    return examples(evidence, rows[found], opinion[found], confidence[found])

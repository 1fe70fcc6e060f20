"""Can the labels be trusted?"""

import numpy as np

from onrecord.arrays import Ints
from onrecord.evaluation.evidence import NEEDS_TRAINING, Evidence
from onrecord.evaluation.mistakes import second_opinion
from onrecord.results import Finding
from onrecord.stats.labelling import agree, is_multilabel
from onrecord.wording import counted, percent

NOTABLE_SHARE, TELLING_SHARE = 0.01, 0.05
MOSTLY_SURE = 0.6  # a hard task's errors are mostly unsure; wrong labels make sure ones


def conflicting_labels(evidence: Evidence) -> Finding:
    truth, original = evidence.dataset.truth, evidence.dataset.duplicates.original
    if len(np.unique(original)) == len(original):
        return Finding("not-applicable", "No text repeats, so there are no labels to compare.")
    texts = np.unique(original[~agree(truth, truth[original])])
    label = "set of labels" if evidence.dataset.target.is_multilabel else "label"
    if not len(texts):
        return Finding("pass", f"Every text that repeats keeps one {label}.")
    rows = np.isin(original, texts)
    return Finding(
        "fail" if rows.mean() >= TELLING_SHARE else "note",
        f"More than one {label} is given to {counted(len(texts), 'text')}, in "
        f"{counted(int(rows.sum()), 'row')} ({percent(rows.mean())}).",
        f"Give each text one {label}, or add the column that tells its copies apart as a --text.",
    )


def changed_at_random(truth: Ints, classes: int) -> Ints:
    draws = np.random.default_rng(0)
    if is_multilabel(truth):
        return draws.permutation(truth)
    return (truth + draws.integers(1, classes, len(truth))) % classes


def label_issues(evidence: Evidence) -> Finding:
    if evidence.diagnostics is None:
        return NEEDS_TRAINING
    rows, probabilities = evidence.out_of_fold
    disputed = len(evidence.results.label_issues)
    truth, classes = evidence.dataset.truth[rows], probabilities.shape[1]
    likeliest = (
        probabilities.round().astype(int) if is_multilabel(truth) else probabilities.argmax(axis=1)
    )
    errors = np.sum(~agree(truth, likeliest))
    facts = (
        f"A model that had not seen them confidently disputes the labels of {disputed:,} of "
        f"{len(rows):,} training rows examined ({percent(disputed / len(rows))})."
    )
    remedy = "Read label-issues.csv in the local copy. A disputed label may be wrong, or just hard."
    if disputed >= max(TELLING_SHARE * len(rows), MOSTLY_SURE * errors):
        return Finding("fail", facts, remedy)
    # The check's power: how many labels would be disputed if each were changed to another.
    changed = changed_at_random(truth, classes)
    caught = float(np.mean(~agree(second_opinion(probabilities, truth, changed)[0], changed)))
    if caught * TELLING_SHARE < NOTABLE_SHARE:
        return Finding(
            "not-applicable",
            "A simple model is too unsure of these texts to find wrong labels: it would dispute "
            f"only {percent(caught)} of labels that were changed at random.",
        )
    if disputed < NOTABLE_SHARE * len(rows):
        return Finding("pass", facts)
    return Finding("note", facts, remedy)

"""Tokens that go with the subject's commonest confusions."""

import numpy as np
from scipy.stats import hypergeom

from onrecord.arrays import Ints, commonest_confusions
from onrecord.evaluation.evidence import Evidence
from onrecord.stats.curves import confusion
from onrecord.stats.labelling import has_label
from onrecord.text.store import document_frequency

CONFUSIONS, TOKENS = 6, 10
FAR_MORE = 2  # times as common
FALSE_ALARMS = 0.01  # the chance of listing any token at all when errors fall at random


def telling_tokens(evidence: Evidence) -> dict[tuple[str, str], list[tuple[str, int]]]:
    """For each confusion, its tokens with the number of mistakes that hold them."""
    truth, predicted = evidence.subject.truth, evidence.subject.output.predicted
    if evidence.diagnostics is None or predicted is None:
        return {}
    classes, found = evidence.dataset.target.classes, {}
    pairs = commonest_confusions(confusion(truth, predicted, len(classes)), CONFUSIONS)
    for label, given in pairs:
        has, is_found = has_label(truth, label), has_label(predicted, label)
        is_taken = has_label(predicted, given) & ~has_label(truth, given)
        wrong, right = (evidence.split.test[has & own] for own in (is_taken & ~is_found, is_found))
        if tokens := commoner_tokens(evidence, wrong, right, FALSE_ALARMS / len(pairs)):
            found[classes[label], classes[given]] = tokens
    return found


def commoner_tokens(
    evidence: Evidence, wrong: Ints, right: Ints, risk: float
) -> list[tuple[str, int]]:
    """By Fisher's exact test on one row of each group, allowing for every token searched."""
    assert evidence.diagnostics is not None
    store, train = evidence.store, evidence.diagnostics.rows
    counts = store.counts("words", 1)
    rows = np.union1d(wrong, right)
    rows = rows[np.unique(evidence.dataset.groups[rows], return_index=True)[1]]
    is_wrong = np.isin(rows, wrong)
    mistakes = int(is_wrong.sum())

    in_all = document_frequency(counts.matrix[rows])
    searched = np.flatnonzero(store.is_widespread(counts.matrix[train], train) & (in_all > 0))
    in_all, in_wrong = in_all[searched], document_frequency(counts.matrix[rows[is_wrong]])[searched]
    is_far_more = in_wrong * (len(rows) - mistakes) >= FAR_MORE * (in_all - in_wrong) * mistakes
    may_be_shown = store.is_widespread(counts.matrix[wrong], wrong)[searched]
    kept = np.flatnonzero(is_far_more & may_be_shown)
    p = hypergeom.sf(in_wrong[kept] - 1, len(rows), in_all[kept], mistakes)

    order = np.lexsort((counts.keys[searched[kept]], p))[:TOKENS]
    top = searched[kept[order[p[order] * len(searched) < risk]]]
    held_by = document_frequency(counts.matrix[wrong])[top]
    return list(zip(counts.spell(top), held_by.tolist(), strict=True))

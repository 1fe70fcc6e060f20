"""Does a token or two give the label away?"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from onrecord.arrays import Floats, Ints, Mask
from onrecord.evaluation.evidence import NEEDS_TRAINING, Evidence
from onrecord.models.fitting import sample
from onrecord.results import Finding
from onrecord.stats.labelling import has_label, label_counts, labels_present
from onrecord.text.store import MIN_GROUPS, document_frequency
from onrecord.wording import decimals, joined, quoted

FEWEST_ROWS = 5  # of a class among the test rows; with fewer, chance makes or breaks a rule
DECISIVE_MCC = 0.85
TELLING_SHARE = 0.15  # of rows in the marked classes; a rare class may fairly have a keyword


class Marker(NamedTuple):
    """The tokens that best mark one class."""

    mcc: float  # on test rows
    share: float  # of the test rows that are in the class
    label: str
    columns: list[int]


def correlation(hits: Ints, flagged: Ints, is_member: Mask) -> Floats:
    """MCC of flagging some rows, against membership of a class."""
    rows, members = len(is_member), int(is_member.sum())
    spread = flagged * (rows - flagged) * float(members * (rows - members))
    return (hits * rows - flagged * members) / np.sqrt(np.maximum(spread, 1))


def token_rule(matrix: sparse.csr_array, everywhere: Ints, is_member: Mask) -> list[int]:
    """The token whose presence best marks the class, and a second if `or` then does better."""
    inside = document_frequency(matrix[is_member])
    alone = correlation(inside, everywhere, is_member)
    first = int(alone.argmax())
    has_first = matrix[:, [first]].toarray().ravel() > 0
    hits = inside[first] + inside - document_frequency(matrix[has_first & is_member])
    flagged = everywhere[first] + everywhere - document_frequency(matrix[has_first])
    together = correlation(hits, flagged, is_member)
    return [first, int(together.argmax())] if together.max() > alone[first] + 0.02 else [first]


def pick_tokens(evidence: Evidence, train: Ints) -> dict[int, list[int]]:
    """For each class. A shared passage counts like any tag, although it may not be shown."""
    assert evidence.diagnostics is not None
    store, truth = evidence.store, evidence.dataset.truth
    counts, train = store.counts("words", 1), sample(train, truth, len(evidence.diagnostics.rows))
    columns = np.flatnonzero(store.groups_holding(counts.matrix[train], train) >= MIN_GROUPS)
    columns = columns[np.argsort(counts.keys[columns])]
    matrix = counts.matrix[train][:, columns]
    everywhere = document_frequency(matrix)
    return {
        label: columns[token_rule(matrix, everywhere, has_label(truth, label)[train])].tolist()
        for label in (labels_present(truth[train]).tolist() if len(columns) else [])
    }


def find_markers(evidence: Evidence) -> list[Marker]:
    """Tokens are picked on each fold's training rows, and judged on its test rows."""
    dataset, folds, markers = evidence.dataset, evidence.split.folds, []
    picks = [pick_tokens(evidence, fold.train) for fold in folds]
    tested = [evidence.store.counts("words", 1).matrix[fold.test].tocsc() for fold in folds]
    truth = np.concatenate([dataset.truth[fold.test] for fold in folds])
    for label, columns in picks[0].items():
        by_fold = zip(tested, picks, strict=True)
        times = np.hstack([counts[:, pick.get(label, [])].sum(axis=1) for counts, pick in by_fold])
        flagged, is_member = times > 0, has_label(truth, label)
        mcc = correlation(np.array(np.sum(flagged & is_member)), flagged.sum(), is_member)
        markers.append(Marker(float(mcc), is_member.mean(), dataset.target.classes[label], columns))
    return markers


def giveaway_tokens(evidence: Evidence) -> Finding:
    if evidence.diagnostics is None:
        return NEEDS_TRAINING
    if np.sum(label_counts(evidence.subject.truth) >= FEWEST_ROWS) < 2:
        reason = f"This needs two labels with {FEWEST_ROWS} test rows each."
        return Finding("not-applicable", reason)
    if not (markers := find_markers(evidence)):
        return Finding("not-applicable", f"No token occurs in {MIN_GROUPS} training groups.")
    best, store = max(markers), evidence.store
    spelt = store.counts("words", 1).spell(np.array(best.columns))
    publishable = store.is_publishable("words", 1)[best.columns]
    tokens = [
        quoted(token) if is_publishable else "a word of a passage that many rows share"
        for token, is_publishable in zip(spelt, publishable, strict=True)
    ]
    marks = f"{joined(tokens, 'or')} marks {quoted(best.label)}"
    facts = f"{marks} with MCC {decimals(best.mcc)} on test rows"
    marked = sum(marker.share for marker in markers if marker.mcc >= DECISIVE_MCC)
    if marked >= TELLING_SHARE or (marked and evidence.dataset.target.task == "binary"):
        remedy = "If that is a tag or boilerplate, strip it from the texts and build again."
        return Finding("fail", f"A token or two nearly settle the label: {facts}.", remedy)
    return Finding("pass", f"No token or two settle much of the data; at most, {facts}.")

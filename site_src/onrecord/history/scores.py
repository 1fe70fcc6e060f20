"""Scores made small enough to commit. Their order is kept, though near neighbours may tie."""

from typing import Any

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.stats.labelling import has_label

LEVELS = 2_048
OTHER_LEVELS = 256  # for the scores of labels that a row lacks, whose exact values matter little


def stored_scores(scores: Floats, truth: Ints, positive: int | None) -> dict[str, Any]:
    """Each score as the number of a level. Of two classes, one says it all.

    The scores of rows' true labels are levels themselves, and any other goes midway between the two
    around it. What AUC and average precision depend on is then kept.
    """
    kept = scores if positive is None else scores[:, [positive]]
    if len(np.unique(kept)) > LEVELS:
        labels = range(scores.shape[1]) if positive is None else [positive]
        of_truth = np.concatenate([scores[has_label(truth, label), label] for label in labels])
        cuts = spread(kept, OTHER_LEVELS)
        cuts = np.union1d(cuts, spread(of_truth, LEVELS) if len(of_truth) else cuts)
        above = np.searchsorted(cuts, kept)
        kept = np.where(cuts[above] == kept, kept, cuts[above - 1] / 2 + cuts[above] / 2)
    levels, numbers = np.unique(kept, return_inverse=True)
    return {"levels": levels, "numbers": numbers.reshape(kept.shape).astype(np.uint16)}


def spread(values: Floats, count: int) -> Floats:
    """Values at even steps through the sorted values, and both ends."""
    ordered = np.sort(values, axis=None)
    return ordered[np.linspace(0, len(ordered) - 1, count).round().astype(int)]


def restored_scores(stored: dict[str, Any], positive: int | None, probabilistic: bool) -> Floats:
    kept = stored["levels"][stored["numbers"]]
    if positive is None:
        return kept
    other = 1 - kept if probabilistic else -kept
    return np.hstack([other, kept] if positive else [kept, other])

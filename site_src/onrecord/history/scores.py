"""Scores made small enough to commit. Their order is kept, though near neighbours may tie."""

from typing import Any

import numpy as np

from onrecord.arrays import Floats

LEVELS = 2_048
LOSING_LEVELS = 256  # with many classes, nearly every score is a loser's, and matters little


def stored_scores(scores: Floats, positive: int | None) -> dict[str, Any]:
    """Each score as the number of the nearest level. Of two classes, one says it all."""
    kept = scores if positive is None else scores[:, [positive]]
    levels = np.unique(kept)
    if len(levels) > LEVELS:
        levels = np.union1d(spread(kept.max(axis=1), LEVELS), spread(kept, LOSING_LEVELS))
    numbers = np.searchsorted(levels[:-1] / 2 + levels[1:] / 2, kept)
    exact = np.searchsorted(levels, kept).clip(max=len(levels) - 1)  # halfway may round up
    numbers = np.where(levels[exact] == kept, exact, numbers)
    return {"levels": levels, "numbers": numbers.astype(np.uint16)}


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

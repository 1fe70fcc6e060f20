"""A linear model as the browser gets it: the very numbers that were evaluated."""

from typing import Any

import numpy as np
from scipy import sparse

from onrecord.arrays import Floats, Ints
from onrecord.features.counts import positions
from onrecord.features.store import Store, holders
from onrecord.features.terms import FittedTerms
from onrecord.models.fitting import SCORING_ROWS, Fit, Task
from onrecord.models.linear import Linear
from onrecord.models.trained import Member


def term_keys(fit: Fit) -> np.ndarray:
    """A key for each term. Terms come before any other features, and blocks are kept apart."""
    blocks = [block for block in fit.encoder.blocks if isinstance(block, FittedTerms)]
    keys = [keys + np.uint64(place) for place, block in enumerate(blocks) for keys in block.keys]
    return np.concatenate([np.zeros(0, np.uint64), *keys])


def aligned_weights(whole: Fit, half: Fit) -> Floats:
    """The weights that a second fit gave to the first one's terms; zero where it had none."""
    assert isinstance(whole.classifier, Linear)
    weights = np.zeros(whole.classifier.steps.shape, dtype=np.float32)
    if isinstance(half.classifier, Linear) and np.array_equal(half.present, whole.present):
        places = positions(term_keys(whole), term_keys(half))
        shared = np.flatnonzero(places >= 0)
        weights[shared] = half.classifier.steps[places[shared]]
    return weights


def export_member(task: Task, member: Member, rows: Ints, halves: list[Floats]) -> dict[str, Any]:
    fit, linear = member.fit, member.fit.classifier
    assert isinstance(linear, Linear)
    held = np.zeros((len(fit.present), len(linear.steps)), dtype=np.int32)
    blocks = [block for block in fit.encoder.blocks if isinstance(block, FittedTerms)]
    for place, label in enumerate(fit.present if blocks else []):
        members = rows[task.truth[rows] == label]
        for part in np.array_split(members, len(members) // SCORING_ROWS + 1):
            found = np.concatenate([holders(block.counts(task.store, part)) for block in blocks])
            held[place, : len(found)] += found
    agreeing = sum((np.sign(half) == np.sign(linear.steps) for half in halves), linear.steps * 0)
    columns = []
    for column, steps in enumerate(linear.steps.T):
        kept = np.flatnonzero(steps) if len(held) > 2 else np.arange(len(steps))
        columns.append(
            {
                "gaps": np.diff(kept, prepend=0).tolist(),
                "steps": steps[kept].tolist(),
                "inside": held[column if len(held) > 2 else 1, kept].tolist(),
                "agreeing": agreeing[kept, column].tolist(),
            }
        )
    return {
        "blocks": [block.export(task.store) for block in fit.encoder.blocks],
        "present": fit.present.tolist(),
        "columns": columns,
        "holders": held.sum(axis=0).tolist(),
        "step": linear.step,
        "bias": linear.bias.tolist(),
        "slope": member.rule.calibration.slope,
        "offsets": member.rule.calibration.offsets.tolist(),
        "threshold": member.rule.threshold,
        "usualKnownShare": known_share(blocks, task.store, rows[:2000]),
    }


def known_share(blocks: list[FittedTerms], store: Store, rows: Ints) -> float | None:
    """How much of a typical text is in the vocabulary, to tell when a new one is unlike it."""
    if not blocks or blocks[0].terms.unit != "words":
        return None
    known: sparse.csr_array = store.select("words", 1, blocks[0].keys[0], rows)
    shares = known.astype(np.int32).sum(axis=1) / store.texts.tokens.lengths[rows].clip(1)
    return round(float(np.median(shares)), 3)

"""The split that a study's snapshots had. Old rows keep to it as the data grows."""

from typing import NamedTuple

import numpy as np

from onrecord.arrays import Ints, Mask
from onrecord.data.dataset import Dataset
from onrecord.history.matching import NEW, match
from onrecord.history.snapshots import Snapshots
from onrecord.results import UNTESTED
from onrecord.study.study import Study


class EarlierSplit(NamedTuple):
    is_known: Mask
    tested_in: Ints
    # Otherwise rows that are added one snapshot at a time would all be drawn for one side.
    seed: int


def earlier_split(
    dataset: Dataset, study: Study, method: str, folds: int, notes: list[str]
) -> EarlierSplit:
    """A row is where the latest snapshot that holds it had it, of those that were split alike."""
    snapshots = Snapshots.of(study)
    wanted = {"method": method, "folds": folds, "group": dataset.settings.group}
    alike = [snapshot for snapshot in snapshots if snapshot.header["split"] == wanted]
    if snapshots and not alike:
        notes.append(
            "The snapshots were split by another method, number of folds or group column, so "
            "their split was not kept."
        )
    is_known, tested_in = np.zeros(len(dataset), dtype=bool), np.full(len(dataset), UNTESTED)
    for snapshot in reversed(alike):
        if is_known.all():
            break
        old = snapshot.read_rows()
        same = match(old.rows.hashes, dataset.hashes)
        is_found = ~is_known & (same != NEW)
        tested_in[is_found] = old.tested_in[same[is_found]]
        is_known |= is_found
    return EarlierSplit(is_known, tested_in, study.settings.seed + len(alike))

"""One test set: frozen, supplied with the data, covered by predictions, or a random fifth."""

from typing import NamedTuple

import numpy as np

from onrecord.arrays import Mask
from onrecord.data.dataset import Dataset
from onrecord.data.predictions import meant_rows
from onrecord.splits.earlier import earlier_split
from onrecord.splits.frozen import FrozenSplit
from onrecord.splits.split import Split, stratified
from onrecord.study.study import SPLIT_FILE, Study
from onrecord.wording import counted


def holdout(dataset: Dataset, study: Study) -> Split:
    notes: list[str] = []
    seed, is_test = study.settings.seed, supplied_test(dataset, notes)
    if frozen := FrozenSplit.of(study, dataset):
        is_test = frozen_test(dataset, study, frozen, is_test, notes)
        origin = f"frozen in {SPLIT_FILE}"
    elif is_test is not None:
        origin = "supplied with the data"
    elif predicted := predicted_test(dataset, study):
        is_test, origin = predicted.rows, f"the rows that {predicted.model} has predictions for"
    else:
        earlier = earlier_split(dataset, study, "holdout", 1, notes)
        is_test = with_new_rows(dataset, earlier.tested_in == 0, ~earlier.is_known, earlier.seed)
        origin = "a fifth of the rows, with groups whole"
        if earlier.is_known.any():
            origin = "the rows that the snapshots tested, and a fifth of any new ones"
    split = Split.holdout(dataset, is_test, origin, seed)
    split.notes.extend(notes)
    return split


def supplied_test(dataset: Dataset, notes: list[str]) -> Mask | None:
    if (parts := dataset.parts) is None:
        return None
    held_out = "test" if "test" in parts else "dev"
    if held_out not in parts:
        notes.append("The supplied split has no labelled test rows, so it was not used.")
        return None
    if dev_rows := int((parts == "dev").sum()):
        role = "join the training rows" if held_out == "test" else "serve as the test set"
        notes.append(f"The {counted(dev_rows, 'dev row')} {role}.")
    return (parts == held_out).to_numpy()


class Predicted(NamedTuple):
    model: str
    rows: Mask


def predicted_test(dataset: Dataset, study: Study) -> Predicted | None:
    """The first file of predictions that leaves rows to train on, if any model needs them."""
    models = study.settings.models
    trains = any(model.is_trained_here for model in models.values())
    for name, model in models.items():
        if model.predictions:
            covered = meant_rows(study, name, dataset)
            if not (covered.all() and trains):
                return Predicted(name, covered)
    return None


def frozen_test(
    dataset: Dataset, study: Study, frozen: FrozenSplit, supplied: Mask | None, notes: list[str]
) -> Mask:
    parts = frozen.parts(notes).to_numpy()
    is_test, is_new = parts == "test", parts == ""
    if not is_new.any():
        return np.asarray(is_test)
    added = counted(int(is_new.sum()), "row")
    notes.append(f"{added} not in {SPLIT_FILE} joined their group's part.")
    earlier = earlier_split(dataset, study, "holdout", 1, [])
    if supplied is None:
        is_test |= is_new & (earlier.tested_in == 0)
        is_new &= ~earlier.is_known
    return with_new_rows(dataset, is_test, is_new, earlier.seed, supplied)


def with_new_rows(
    dataset: Dataset, is_test: Mask, is_new: Mask, seed: int, supplied: Mask | None = None
) -> Mask:
    """A new row joins its group's side. Of the new groups, a fifth are held out."""
    groups = dataset.groups
    is_test = is_test | (is_new & np.isin(groups, groups[is_test]))
    unrelated = np.flatnonzero(~np.isin(groups, groups[~is_new]))
    at_random = stratified(dataset, unrelated, seed) == 0
    is_test[unrelated] = at_random if supplied is None else supplied[unrelated]
    return is_test

"""The kinds of split, and the one way from a study to its dataset and split."""

from collections.abc import Callable

import numpy as np

from onrecord.data.dataset import Dataset
from onrecord.data.loading import Loader
from onrecord.errors import InputError
from onrecord.splits.holdout import holdout
from onrecord.splits.split import Split
from onrecord.study.study import Study
from onrecord.wording import counted

METHODS: dict[str, Callable[[Dataset, Study], Split]] = {"holdout": holdout}


def load_and_split(study: Study) -> tuple[Dataset, Split]:
    """A class that is left with no training rows is set aside, and the rest are split again."""
    loader = Loader(study)
    while True:
        dataset = loader.dataset()
        split = METHODS["holdout"](dataset, study)
        refuse_empty_sides(split)
        classes, trained = dataset.target.classes, set(dataset.truth[split.train].tolist())
        untrained = [label for place, label in enumerate(classes) if place not in trained]
        if not trained or not untrained:
            break
        loader.set_aside_untrained(untrained)
    if len(tested := np.unique(dataset.truth[split.test])) == 1:
        raise InputError(
            f"The test set ({split.origin}) holds only {classes[tested[0]]!r}, so it cannot show "
            "that a model tells classes apart. Give it rows of another class."
        )
    if dropped := sum(len(fold.dropped) for fold in split.folds):
        split.notes.append(
            f"Dropped {counted(dropped, 'training row')} for nearly duplicating a test row or "
            "sharing its group."
        )
    return dataset, split


def refuse_empty_sides(split: Split) -> None:
    if not len(split.test):
        raise InputError(
            f"The test set ({split.origin}) holds no row of the data. Check that the ids match."
        )
    if any(len(fold.dropped) and not len(fold.train) for fold in split.folds):
        raise InputError(
            f"Every training row duplicates a row of the test set ({split.origin}) or shares its "
            "group, so nothing is left to train on."
        )

"""Cross-validation: every row is tested once, by models that were trained without its fold."""

import numpy as np

from onrecord.arrays import Ints
from onrecord.data.dataset import Dataset
from onrecord.splits.frozen import FrozenSplit
from onrecord.splits.holdout import supplied_test
from onrecord.splits.split import Fold, Split, stratified
from onrecord.splits.stratified import FOLDS
from onrecord.study.study import SPLIT_FILE, Study
from onrecord.wording import counted

NEW = -1


def folds(dataset: Dataset, study: Study) -> Split:
    settings, rows, notes = study.settings, np.arange(len(dataset)), list[str]()
    if frozen := FrozenSplit.of(study, dataset):
        numbers, how = (
            frozen_folds(dataset, frozen, settings.seed, notes),
            f"frozen in {SPLIT_FILE}",
        )
        if settings.split.folds not in (None, frozen.listed["part"].n_unique()):
            notes.append(f"{SPLIT_FILE} sets the number of folds, whatever the settings say.")
    else:
        numbers = stratified(dataset, rows, settings.seed, settings.split.folds or FOLDS)
        how = "that keep groups whole"
    if supplied_test(dataset, []) is not None:
        notes.append("The split that came with the data gave way to folds.")
    outer = [Fold.holding_out(dataset, numbers == number) for number in np.unique(numbers)]

    def with_validation(fold: Fold) -> Fold:
        if len(outer) == FOLDS:  # the other folds validate, so folds share most of their fits
            return fold.validated_by(numbers[fold.train])
        return fold.validated_by(stratified(dataset, fold.train, settings.seed + 1))

    origin = f"every row in turn, in {len(outer)} folds {how}"
    final = with_validation(Fold(rows, rows[:0], rows[:0]))
    return Split("folds", origin, list(map(with_validation, outer)), final, notes)


def frozen_folds(dataset: Dataset, frozen: FrozenSplit, seed: int, notes: list[str]) -> Ints:
    """Old rows keep their folds. A new row joins its group's, or else is assigned afresh."""
    names = frozen.listed["part"].unique().cast(int).sort().cast(str)
    parts, groups = frozen.parts(notes), dataset.groups
    numbers = parts.replace_strict(names, range(len(names)), default=NEW).to_numpy(writable=True)
    if (is_new := numbers == NEW).any():
        notes.append(f"{counted(int(is_new.sum()), 'row')} not in {SPLIT_FILE} joined the folds.")
        of_group = np.full(groups.max() + 1, NEW)
        np.maximum.at(of_group, groups, numbers)
        numbers[is_new] = of_group[groups[is_new]]
        unrelated = np.flatnonzero(numbers == NEW)
        numbers[unrelated] = stratified(dataset, unrelated, seed, len(names))
    return numbers

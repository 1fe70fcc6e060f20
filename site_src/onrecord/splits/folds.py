"""Cross-validation: every row is tested once, by models that were trained without its fold."""

import numpy as np

from onrecord.arrays import Ints
from onrecord.data.dataset import Dataset
from onrecord.results import UNTESTED
from onrecord.splits.earlier import earlier_split
from onrecord.splits.frozen import FrozenSplit
from onrecord.splits.holdout import supplied_test
from onrecord.splits.split import Fold, Split, stratified
from onrecord.splits.stratified import FOLDS
from onrecord.study.study import SPLIT_FILE, Study
from onrecord.wording import counted


def folds(dataset: Dataset, study: Study) -> Split:
    settings, rows, notes = study.settings, np.arange(len(dataset)), list[str]()
    count, numbers = settings.split.folds or FOLDS, np.full(len(dataset), UNTESTED)
    if frozen := FrozenSplit.of(study, dataset):
        count, numbers = frozen_folds(frozen, notes)
        if settings.split.folds not in (None, count):
            notes.append(f"{SPLIT_FILE} sets the number of folds, whatever the settings say.")
    earlier = earlier_split(dataset, study, "folds", count, [] if frozen else notes)
    numbers = np.where(numbers == UNTESTED, earlier.tested_in, numbers)
    numbers = with_new_rows(dataset, numbers, count, earlier.seed)
    how = "kept from the snapshots" if earlier.is_known.any() else "that keep groups whole"
    how = f"frozen in {SPLIT_FILE}" if frozen else how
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


def frozen_folds(frozen: FrozenSplit, notes: list[str]) -> tuple[int, Ints]:
    """How many there are, and each row's."""
    names = frozen.listed["part"].unique().cast(int).sort().cast(str)
    parts = frozen.parts(notes)
    if added := int((parts == "").sum()):
        notes.append(f"{counted(added, 'row')} not in {SPLIT_FILE} joined the folds.")
    return len(names), parts.replace_strict(names, range(len(names)), default=UNTESTED).to_numpy()


def with_new_rows(dataset: Dataset, known: Ints, count: int, seed: int) -> Ints:
    """Old rows keep their folds. A new row joins its group's, or else is assigned afresh."""
    of_group = np.full(dataset.groups.max() + 1, UNTESTED)
    np.maximum.at(of_group, dataset.groups, known)
    numbers = np.where(known == UNTESTED, of_group[dataset.groups], known)
    unrelated = np.flatnonzero(numbers == UNTESTED)
    numbers[unrelated] = stratified(dataset, unrelated, seed, count)
    return numbers

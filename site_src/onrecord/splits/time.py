"""Train on the past and test on what came after. Validation looks forward too."""

from dataclasses import replace

import numpy as np

from onrecord.arrays import Instants, Ints, Mask
from onrecord.data.dataset import MIN_CLASS_GROUPS, Dataset
from onrecord.data.date_columns import last_instant_of
from onrecord.errors import InputError
from onrecord.splits.frozen import FrozenSplit
from onrecord.splits.holdout import supplied_test
from onrecord.splits.split import Fold, Split, stratified
from onrecord.splits.stratified import FOLDS
from onrecord.stats.labelling import strata
from onrecord.study.study import SPLIT_FILE, Study
from onrecord.wording import percent, quoted

TEST_SHARE = 0.2


def by_time(dataset: Dataset, study: Study) -> Split:
    settings, times, notes = study.settings, dataset.times, list[str]()
    if times is None:
        raise InputError(
            "A time split needs a column of dates. Name it with --time, or as `time` under [data]."
        )
    if study.names_test_set:
        raise InputError(
            "A time split chooses the test rows by date, so give either a test set or a time "
            "split. To split all the rows by time, give the test set as more data."
        )
    is_test, origin = later_rows(dataset, times, settings.split.test_after)
    if supplied_test(dataset, []) is not None:
        notes.append("The split that came with the data gave way to the time split.")
    if frozen := FrozenSplit.of(study, dataset):
        agrees = np.array_equal(frozen.by_id("part") == "test", is_test)
        notes.append(
            f"The dates decide the split, and {SPLIT_FILE} agrees with them."
            if agrees
            else f"{SPLIT_FILE} names other test rows, and gave way to the time split."
        )
    fold = Fold.holding_out(dataset, is_test)
    if windows := expanding_windows(dataset, times, fold.train, settings.split.folds or FOLDS):
        fold = replace(fold, validation=tuple(windows))
    else:
        fold = fold.validated_by(stratified(dataset, fold.train, settings.seed + 1))
        notes.append(
            "No date cuts the training rows into two parts that each hold two classes, so the "
            "validation rows were drawn at random from them."
        )
    return Split("time", origin, [fold], fold, notes)


def later_rows(dataset: Dataset, times: Instants, test_after: str | None) -> tuple[Mask, str]:
    """The test rows, and how to describe them without giving any row's time."""
    column = str(dataset.settings.time)
    if times.min() == times.max():
        raise InputError(f"Every row has the same time in {column!r}, so none comes later.")
    if test_after is None:
        is_test = latest(times, TEST_SHARE)
        return is_test, f"the latest {percent(is_test.mean())} of the rows, by {quoted(column)}"
    is_test = times > last_instant_of(test_after, dataset.settings)
    if is_test.all() or not is_test.any():
        first, last = np.datetime_as_string(np.array([times.min(), times.max()]), "m")
        raise InputError(
            f"{'Every' if is_test.any() else 'No'} row comes after {test_after}, so there is "
            f"nothing to {'train' if is_test.any() else 'test'} on. {column!r} runs from {first} "
            f"to {last} in UTC: choose a test_after between those."
        )
    return is_test, f"the rows whose {quoted(column)} is after {test_after}"


def latest(times: Instants, share: float) -> Mask:
    """The rows after the cut that comes nearest to this share and keeps equal times together."""
    distinct, counts = np.unique(times[~np.isnat(times)], return_counts=True)
    if len(distinct) < 2:
        return np.zeros(len(times), dtype=bool)
    share_after = 1 - np.cumsum(counts)[:-1] / counts.sum()
    return times > distinct[np.abs(share_after - share).argmin()]


def looking_forward(dataset: Dataset, earlier: Ints, later: Ints) -> Fold:
    """Tests the later rows, and trains on the earlier ones less their copies and group-mates."""
    unrelated = dataset.mask(Fold.holding_out(dataset, dataset.mask(later)).train)
    return Fold(earlier[unrelated[earlier]], later, earlier[~unrelated[earlier]])


def expanding_windows(dataset: Dataset, times: Instants, rows: Ints, count: int) -> list[Fold]:
    """Equal stretches of the rows, the latest first, each validated by a fit to all before it.

    A stretch with too little outside one class could set no threshold, so it joins the one before.
    """
    windows, own_times = [], times[rows]
    is_taken = np.zeros(len(rows), dtype=bool)
    for stretches in range(1, count + 1):
        is_later = latest(own_times, stretches / (count + 1))
        window = rows[is_later & ~is_taken]
        if has_two_classes(dataset.truth[window]):
            fold = looking_forward(dataset, rows[~is_later], window)
            if has_two_classes(dataset.truth[fold.train]):
                windows.append(fold)
                is_taken = is_later
    return windows


def has_two_classes(truth: Ints) -> bool:
    outside_commonest = len(truth) - np.bincount(strata(truth), minlength=1).max()
    return bool(outside_commonest >= MIN_CLASS_GROUPS)

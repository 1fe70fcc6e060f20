"""The kinds of split, and the one way from a study to its dataset and split."""

from collections.abc import Callable

from onrecord.data.dataset import Dataset
from onrecord.data.loading import Loader
from onrecord.errors import InputError, listed, suggestion
from onrecord.splits.folds import folds
from onrecord.splits.frozen import FrozenSplit
from onrecord.splits.holdout import holdout, predicted_test, supplied_test
from onrecord.splits.split import Split
from onrecord.splits.time import by_time
from onrecord.stats.labelling import labels_present, names_of, varies
from onrecord.study.study import Study
from onrecord.wording import counted

METHODS: dict[str, Callable[[Dataset, Study], Split]] = {
    "holdout": holdout,
    "folds": folds,
    "time": by_time,
}
FEW_ROWS = 2_000  # a fifth of fewer is too small a test set


def choose_method(dataset: Dataset, study: Study, notes: list[str]) -> str:
    settings, asked = study.settings, study.settings.split.asked_method
    if asked is not None and asked not in METHODS:
        raise InputError(f"[split]: there is no method {asked!r}. {suggestion(asked, METHODS)}")
    if asked not in (None, "holdout", "folds"):
        return asked
    if settings.split.test_after is not None:
        raise InputError(f'[split]: test_after goes with method = "time", not {asked!r}.')
    # Others may have trained on a frozen split, or made predictions for one test set.
    if frozen := FrozenSplit.of(study, dataset):
        return "folds" if frozen.has_folds else "holdout"
    if asked == "folds" and study.names_test_set:
        raise InputError("Folds test every row in turn, so give either a test set or folds.")
    if asked == "folds" and (predicted := predicted_test(dataset, study)):
        return "folds" if predicted.rows.all() else "holdout"
    has_predictions = any(model.predictions for model in settings.models.values())
    is_free = not has_predictions and supplied_test(dataset, []) is None
    if asked is None and study.is_report and is_free and len(dataset) < FEW_ROWS:
        notes.append(
            f"With fewer than {FEW_ROWS:,} rows, onrecord chose cross-validation, so that every "
            "row is tested. For a single test set, give --holdout."
        )
        return "folds"
    return asked or "holdout"


def load_and_split(study: Study) -> tuple[Dataset, Split]:
    """A class that is left with no training rows is set aside, and the rest are split again."""
    loader = Loader(study)
    while True:
        dataset, notes = loader.dataset(), list[str]()
        split = METHODS[choose_method(dataset, study, notes)](dataset, study)
        if study.settings.split.asked_method == "folds" and len(split.folds) == 1:
            notes.append(
                "Folds were not used, since another system may have trained on this split."
            )
        split.notes.extend(notes)
        refuse_empty_sides(split)
        classes, trained = dataset.target.classes, set(labels_present(dataset.truth[split.train]))
        untrained = [label for place, label in enumerate(classes) if place not in trained]
        if not trained or not untrained:
            break
        loader.set_aside_untrained(untrained)
    if not varies(tested := dataset.truth[split.test]):
        only = listed(names_of(tested[0], classes)) or "rows with no label"
        raise InputError(
            f"The test set ({split.origin}) holds only {only}, so it cannot show "
            "that a model tells classes apart. Give it rows of another class."
        )
    if dropped := int(dataset.mask(*(fold.dropped for fold in split.folds)).sum()):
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
    if len(split.folds) > 1 and not all(len(fold.train) for fold in split.folds):
        raise InputError("Some fold has no rows left to train on. Check the --group column.")
    if any(len(fold.dropped) and not len(fold.train) for fold in split.folds):
        raise InputError(
            f"Every training row duplicates a row of the test set ({split.origin}) or shares its "
            "group, so nothing is left to train on."
        )

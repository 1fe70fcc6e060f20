"""A file of predictions, with its options, matched to the test rows by id."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import polars as pl
from pydantic import Field, model_validator

from onrecord.arrays import Ints
from onrecord.data.dataset import Dataset
from onrecord.data.labels import label_key
from onrecord.data.reading.formats import Reader
from onrecord.data.reading.names import is_id
from onrecord.data.reading.table import Table
from onrecord.data.row_ids import checked_ids
from onrecord.errors import InputError, listed
from onrecord.study.settings import Label, Section
from onrecord.study.study import Study, parse_section
from onrecord.target import Target
from onrecord.wording import counted


class Options(Section):
    """The options of a model that is a file of predictions."""

    labels: dict[str, Label] = Field(default_factory=dict)
    label_column: str | None = None
    score_column: str | None = None
    score_for: Label | None = None
    score_is_confidence: bool = False
    threshold: float | None = Field(None, allow_inf_nan=False)
    never_trained_on_this_data: bool = False

    @model_validator(mode="after")
    def score_has_one_meaning(self) -> Self:
        if self.score_for is not None and self.score_is_confidence:
            raise ValueError("give only one of score_for and score_is_confidence")
        return self


@dataclass(frozen=True)
class PredictionsFile:
    table: Table  # one row for each test row, in their order
    id_column: str
    options: Options
    section: str  # where its options go, such as [models.bert]
    dataset: Dataset
    test: Ints
    classes: dict[str, int]  # each name that the file may use for a class, and the class's place
    positive_is_declared: bool
    notes: list[str] = field(default_factory=list)  # how it was read, for the terminal and the site

    @property
    def target(self) -> Target:
        return self.dataset.target

    @property
    def truth(self) -> Ints:
        return self.dataset.truth[self.test]


def read_table(study: Study, name: str) -> tuple[Table, str]:
    """The file as it stands, and its column of ids."""
    path = study.path(study.settings.models[name].predictions or "")
    if not path.is_file():
        raise InputError(f"The predictions of {name}, {path}, do not exist.")
    table = Reader(header=True).read(path)
    named = table.find("id") or next(filter(is_id, table.columns), None)
    return table, named or table.column("id", "matching its rows")


def predicted_ids(study: Study, name: str) -> pl.Series:
    return checked_ids(*read_table(study, name))


def open_predictions(study: Study, name: str, dataset: Dataset, test: Ints) -> PredictionsFile:
    model, section = study.settings.models[name], f"[models.{name}]"
    given = model.model_dump(exclude_defaults=True, exclude={"title", "predictions"})
    options = parse_section(Options, given, section)
    table, id_column = read_table(study, name)
    table.frame = table.frame[match_rows(table, id_column, dataset, test, options, section)]
    refuse_moved_texts(table, dataset, test)
    classes = {label_key(label): place for place, label in enumerate(dataset.target.classes)}
    for theirs, ours in options.labels.items():
        classes[label_key(theirs)] = class_place(ours, dataset.target, f"{section} labels")
    is_declared = study.settings.data.positive is not None
    return PredictionsFile(table, id_column, options, section, dataset, test, classes, is_declared)


def class_place(label: str, target: Target, option: str) -> int:
    keys = list(map(label_key, target.classes))
    if label_key(label) not in keys:
        raise InputError(f"{option}: {label!r} is not in {listed(target.classes)}.")
    return keys.index(label_key(label))


def match_rows(
    table: Table, id_column: str, dataset: Dataset, test: Ints, options: Options, section: str
) -> Ints:
    ids = checked_ids(table, id_column)
    known = pl.concat([dataset.ids, dataset.ids_set_aside])
    if len(unknown := (~ids.is_in(known.implode())).arg_true()):
        raise InputError(
            f"{table.place(unknown[0])}: the id {ids[unknown[0]]!r} is not in the data "
            f"({counted(len(unknown), 'unknown id')} in all). `onrecord split` writes the ids."
        )
    places = dataset.ids.replace_strict(ids, np.arange(len(ids)), default=-1).to_numpy()
    if len(missing := test[places[test] < 0]):
        raise InputError(
            f"{table.name} is missing {counted(len(missing), 'test row')}: "
            f"{listed(dataset.ids[missing], 3)}. It must cover every test row."
        )
    extra = int(np.sum(places >= 0)) - len(test)
    if extra and not options.never_trained_on_this_data:
        raise InputError(
            f"{table.name} also covers {counted(extra, 'training row')}, so its model may have "
            "been trained on the test rows too. Train it on the split that `onrecord split` "
            "writes and predict the test rows alone; or, if it never saw this data, declare "
            f"`never_trained_on_this_data = true` under {section}."
        )
    return np.asarray(places[test])


def refuse_moved_texts(table: Table, dataset: Dataset, test: Ints) -> None:
    """A text that was cleaned or cut proves nothing, but another row's text shows a wrong id."""
    for ours in dataset.texts.columns:
        if (column := table.find(ours.name)) is None:
            continue
        theirs = table.frame[column]
        is_moved = (theirs != ours[test]) & theirs.is_in(ours.implode())
        if is_moved.sum() > len(theirs) / 10:
            raise InputError(
                f"{table.place(is_moved.arg_true()[0])}: the data has this text under another id "
                f"({counted(int(is_moved.sum()), 'such row')} in all), so the ids no longer name "
                "the same rows. Predict the rows that `onrecord split` writes."
            )

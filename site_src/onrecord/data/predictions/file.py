"""A file of predictions, with its options, matched to the test rows by id."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import polars as pl
from pydantic import Field, FiniteFloat, model_validator

from onrecord.arrays import Ints, Mask
from onrecord.data.dataset import Dataset
from onrecord.data.labels import label_key
from onrecord.data.predictions.wordings import Wordings
from onrecord.data.reading.formats import Reader
from onrecord.data.reading.names import is_id
from onrecord.data.reading.table import Table
from onrecord.data.row_ids import checked_ids
from onrecord.errors import InputError, listed
from onrecord.study.settings import Label, Section
from onrecord.study.study import Study, parse_section
from onrecord.target import Target
from onrecord.wording import counted

PREDICTION_COLUMNS = ("prediction", "predicted", "predicted_label", "pred", "y_pred")
ANSWER_COLUMNS = ("response", "completion", "output", "answer")
LIST_COLUMNS = ("predictions", "predicted_labels")  # these and `labels`, for several to a text
SCORES_COLUMNS = ("scores", "probabilities", "probs", "logits")
SET_ASIDE = -2  # the place of a label that the study does not judge


class Options(Section):
    """The options of any outside system."""

    labels: dict[str, Label] = Field(default_factory=dict)
    label_column: str | None = None
    score_column: str | None = None
    score_for: Label | None = None
    score_is_confidence: bool = False
    threshold: FiniteFloat | dict[str, FiniteFloat] | None = None
    never_trained_on_this_data: bool = False
    missing: Literal["error", "wrong"] = "error"
    cost: float | str | None = None
    latency: str | None = None
    version: str | None = None

    @property
    def columns(self) -> list[str]:
        """Those to read whole if they hold objects, and any dotted paths into them."""
        named = (self.label_column, self.score_column, self.cost, self.latency)
        usual = [
            *PREDICTION_COLUMNS,
            *LIST_COLUMNS,
            "label",
            "labels",
            *ANSWER_COLUMNS,
            *SCORES_COLUMNS,
        ]
        return usual + [name for name in named if isinstance(name, str)]

    @model_validator(mode="after")
    def score_has_one_meaning(self) -> Self:
        if self.score_for is not None and self.score_is_confidence:
            raise ValueError("give only one of score_for and score_is_confidence")
        return self


@dataclass(frozen=True)
class PredictionsFile:
    table: Table  # one row for each of `test`, in that order
    id_column: str | None
    options: Options
    section: str  # where its options go, such as [models.bert]
    dataset: Dataset
    asked: Ints  # all the test rows
    test: Ints  # those of them that the table holds
    classes: dict[str, int]  # each name that the file may use for a class, and the class's place
    positive_is_declared: bool
    notes: list[str] = field(default_factory=list)  # how it was read, for the terminal and the site

    @classmethod
    def of(
        cls, study: Study, name: str, options: Options, table: Table, dataset: Dataset, test: Ints
    ) -> Self:
        section = f"[models.{name}]"
        classes = class_names(options, dataset, section)
        is_declared = study.settings.data.positive is not None
        return cls(table, None, options, section, dataset, test, test, classes, is_declared)

    def only(self, is_kept: Mask) -> Self:
        table = replace(self.table, frame=self.table.frame.filter(is_kept))
        return replace(self, table=table, test=self.test[is_kept])

    @cached_property
    def wordings(self) -> Wordings:
        return Wordings(self.classes, label_numbers(self.dataset, self.classes))

    @property
    def names(self) -> Mapping[str, int]:
        """`classes`, and their numbers in the data."""
        return self.wordings.classes

    @property
    def is_from_function(self) -> bool:
        return self.id_column is None

    @property
    def places(self) -> Ints:
        """Of its rows among those asked."""
        return np.searchsorted(self.asked, self.test)

    @property
    def target(self) -> Target:
        return self.dataset.target

    @property
    def truth(self) -> Ints:
        return self.dataset.truth[self.test]


def options_of[T: Options](study: Study, name: str, kind: type[T]) -> T:
    model = study.settings.models[name]
    given = model.model_dump(exclude_defaults=True, exclude={"title", "predictions", "function"})
    return parse_section(kind, given, f"[models.{name}]")


def read_tables(study: Study, name: str) -> Iterator[tuple[Table, str]]:
    """Each run's file as it stands, and its column of ids."""
    reader = Reader(header=True, named=options_of(study, name, Options).columns)
    for path in study.runs(name):
        if not path.is_file():
            raise InputError(f"The predictions of {name}, {path}, do not exist.")
        table = reader.read(path)
        named = table.find("id") or next(filter(is_id, table.columns), None)
        yield table, named or table.column("id", "matching its rows")


def meant_rows(study: Study, name: str, dataset: Dataset) -> Mask:
    """The rows that a system was asked about, so far as its files show."""
    ids = pl.concat([checked_ids(*found) for found in read_tables(study, name)])
    covered = dataset.ids.is_in(ids.implode()).to_numpy()
    # Otherwise the rows that it failed on would become the training rows, and never count.
    tried_all = options_of(study, name, Options).missing == "wrong" and covered.mean() > 0.5
    return covered | tried_all


def open_runs(study: Study, name: str, dataset: Dataset, test: Ints) -> list[PredictionsFile]:
    options, files = options_of(study, name, Options), []
    for table, id_column in read_tables(study, name):
        lines = match_rows(table, id_column, dataset, test, options, f"[models.{name}]")
        covered = test[lines >= 0]
        table.frame = table.frame[lines[lines >= 0]]
        refuse_moved_texts(table, dataset, covered)
        file = PredictionsFile.of(study, name, options, table, dataset, test)
        files.append(replace(file, test=covered, id_column=id_column))
    return files


def class_names(options: Options, dataset: Dataset, section: str) -> dict[str, int]:
    """It also refuses any option that names no class."""
    target, classes = dataset.target, {label_key(n): SET_ASIDE for n in dataset.labels_set_aside}
    set_aside = set(classes)
    classes |= {label_key(label): place for place, label in enumerate(target.classes)}
    for theirs, ours in options.labels.items():
        is_judged = label_key(ours) not in set_aside
        place = class_place(ours, target, f"{section} labels") if is_judged else SET_ASIDE
        classes[label_key(theirs)] = place
    if isinstance(options.threshold, dict):
        if not target.is_multilabel:
            raise InputError(f"{section}: with one label to a text, `threshold` is one number.")
        for label in options.threshold:
            if label_key(label) not in classes | label_numbers(dataset, classes):
                class_place(label, target, f"{section} threshold")
    if target.is_multilabel and options.score_for is not None:
        raise InputError(f"{section}: `score_for` needs two classes. Give a score for each label.")
    return classes


def label_numbers(dataset: Dataset, classes: Mapping[str, int]) -> dict[str, int]:
    """The place of each label number that the study named from a file."""
    keys = {number: label_key(name) for number, name in dataset.label_names.items()}
    if dataset.target.is_multilabel:
        return {number: classes.get(key, SET_ASIDE) for number, key in keys.items()}
    return {number: classes[key] for number, key in keys.items() if key in classes}


def class_place(label: str, target: Target, option: str) -> int:
    keys = list(map(label_key, target.classes))
    if label_key(label) not in keys:
        raise InputError(f"{option}: {label!r} is not in {listed(target.classes)}.")
    return keys.index(label_key(label))


def match_rows(
    table: Table, id_column: str, dataset: Dataset, test: Ints, options: Options, section: str
) -> Ints:
    """For each test row, its row in the table, or -1."""
    ids = checked_ids(table, id_column)
    known = pl.concat([dataset.ids, dataset.ids_set_aside])
    if len(unknown := (~ids.is_in(known.implode())).arg_true()):
        raise InputError(
            f"{table.place(unknown[0])}: the id {ids[unknown[0]]!r} is not in the data "
            f"({counted(len(unknown), 'unknown id')} in all). `onrecord split` writes the ids."
        )
    places = dataset.ids.replace_strict(ids, np.arange(len(ids)), default=-1).to_numpy()
    missing = test[places[test] < 0]
    if len(missing) > (len(test) / 2 if options.missing == "wrong" else 0):
        remedy = f'It must cover every test row, unless {section} says missing = "wrong".'
        if options.missing == "wrong":
            remedy = "That is most of them, so it was probably made for another split."
        raise InputError(
            f"{table.name} is missing {counted(len(missing), 'test row')}: "
            f"{listed(dataset.ids[missing], 3)}. {remedy}"
        )
    extra = int(np.sum(places >= 0)) - (len(test) - len(missing))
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

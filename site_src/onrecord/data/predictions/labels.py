"""The labels that a file of predictions gives, and telling them from a copy of the truth."""

import json
from typing import NamedTuple

import numpy as np
import polars as pl

from onrecord.arrays import Floats, Ints, Mask
from onrecord.data.labels import commonest_first, label_key
from onrecord.data.predictions.file import (
    ANSWER_COLUMNS,
    LIST_COLUMNS,
    PREDICTION_COLUMNS,
    PredictionsFile,
)
from onrecord.data.predictions.scores import find_class_columns
from onrecord.errors import InputError, listed
from onrecord.stats.values import NO_ANSWER
from onrecord.wording import counted, percent

NEARLY_ALL = 0.95  # a copy of the truth falls short of every row once some labels are corrected
GLANCE = 500  # rows that show what a column holds
OTHER_ANSWERS = 3  # values beyond the classes, such as a blank or a refusal


class Answers(NamedTuple):
    labels: Ints
    strays: pl.Series  # the answers that could not be read; they may echo texts
    worded: int  # how many were read from among other words
    unknown: pl.Series | None = None  # the items of lists that are no label


def find_label_column(file: PredictionsFile) -> str | None:
    table = file.table
    if file.options.label_column:
        return table.column(file.options.label_column, "label_column")
    usual = (*PREDICTION_COLUMNS, *(LIST_COLUMNS if file.target.is_multilabel else ()))
    named = list(filter(None, map(table.find, usual)))
    if any(not table.frame[other].equals(table.frame[named[0]]) for other in named[1:]):
        raise InputError(
            f"{table.name}: any of {listed(named)} could hold the model's labels. "
            f"Name one as `label_column` under {file.section}."
        )
    return named[0] if named else true_label_column(file) or find_answer_column(file)


def find_answer_column(file: PredictionsFile) -> str | None:
    """These names are also those of texts, true labels and explanations of a score."""
    table, data = file.table, file.dataset.settings
    ours = [*data.text, *file.dataset.texts.others.columns, *data.label_columns]
    copied = set(map(table.find, ours))
    found = [
        column for column in map(table.find, ANSWER_COLUMNS) if column and column not in copied
    ]
    naming = [column for column in found if mostly_name_classes(file, table.frame[column][:GLANCE])]
    stands_alone = file.options.score_for is not None or find_class_columns(file)
    return next(iter(naming or ([] if stands_alone else found)), None)


def mostly_name_classes(file: PredictionsFile, answers: pl.Series) -> bool:
    return bool(np.mean(classes_named(file, answers) == NO_ANSWER) <= 0.5)


def true_label_column(file: PredictionsFile) -> str | None:
    """The column, if any, whose name suits true and predicted labels alike."""
    return file.table.find("label") or (
        file.table.find("labels") if file.target.is_multilabel else None
    )


def read_labels(file: PredictionsFile) -> Answers | None:
    if not (column := find_label_column(file)):
        return None
    answers = file.table.frame[column]
    predicted = classes_named(file, answers)
    refuse_mostly_unread(file, answers, is_unread := predicted == NO_ANSWER)
    refuse_truth_beside_labels(file, column, predicted)
    worded = sum(label_key(answer) not in file.names for answer in answers.filter(~is_unread))
    return Answers(predicted, answers.filter(is_unread), worded)


def refuse_mostly_unread(file: PredictionsFile, answers: pl.Series, is_unread: Mask) -> None:
    if 2 * len(unknown := np.flatnonzero(is_unread)) > len(answers):
        strays, classes = list(commonest_first(answers[unknown])), file.target.classes
        kinds, one = (
            ("labels", "label") if file.target.is_multilabel else ("classes", "single class")
        )
        raise InputError(
            f"{file.table.place(int(unknown[0]))}: {listed(answers[unknown[:1]])} is not one of "
            f"the {kinds} {listed(classes)}. Most answers name no {one}: "
            f"{counted(len(unknown), 'row')} say {listed(strays, 6)}. Map each to a "
            f"{file.target.noun} under {file.section}, as in "
            f"labels = {{ {json.dumps(strays[0][:60])} = {json.dumps(classes[0])} }}."
        )


def classes_named(file: PredictionsFile, answers: pl.Series) -> Ints:
    places = {answer: file.wordings.read(answer) for answer in answers.unique()}
    return np.array([places[answer] for answer in answers])


def may_be_truth(file: PredictionsFile) -> bool:
    """`label` and `answer` are names for true and predicted labels alike."""
    unclear = (true_label_column(file), file.table.find("answer"))
    column = find_label_column(file)
    return not file.options.label_column and column is not None and column in unclear


def refuse_truth_beside_labels(file: PredictionsFile, column: str, labels: Ints) -> None:
    """Labels that are all right, beside worse ones, may be the truth left in by mistake."""
    accuracy = float(np.mean(labels == file.truth))
    if accuracy < NEARLY_ALL or not may_be_truth(file):
        return
    # Short of perfection, a column is a rival only if it is itself well above guessing.
    guessing = np.bincount(file.truth).max() / len(labels)
    least = 0 if accuracy == 1 else guessing + (accuracy - guessing) / 4
    rivals = [
        other.name
        for other in file.table.frame.select(file.table.columns)
        if other.name not in (column, file.id_column)
        and (labels_there := as_labels(file, other)) is not None
        and least <= best_accuracy(labels_there, file.truth) < accuracy
    ]
    if rivals:
        raise copied_truth(file, accuracy, listed(rivals))


def refuse_truth_beside_scores(file: PredictionsFile, labels: Ints, scores: Floats) -> None:
    """A model that gets every label right has scores that agree with those labels."""
    is_suspect = may_be_truth(file) and np.array_equal(labels, file.truth)
    if not is_suspect or np.array_equal(scores.argmax(axis=1), labels):
        return
    for label in np.unique(labels):
        if scores[labels == label, label].min() < scores[labels != label, label].max():
            raise copied_truth(file, 1, "its scores")


def is_from_the_data(file: PredictionsFile, column: pl.Series) -> bool:
    texts = file.dataset.texts
    ours = texts.others.get_column(column.name, default=None)
    is_copied = ours is not None and column.str.strip_chars().equals(ours[file.test])
    return is_copied or column.name in texts.columns


def as_labels(file: PredictionsFile, column: pl.Series) -> pl.Series | None:
    """The labels that another column would give, if it could be a model's answers."""
    if is_from_the_data(file, column):
        return None
    values = column.unique()
    if len(values) > len(file.target.classes) + OTHER_ANSWERS:
        is_worded = mostly_name_classes(file, column[:GLANCE])
        return pl.Series(classes_named(file, column)) if is_worded else None
    if values.str.contains(r"^[-+]?\d*\.\d*[1-9]").any():
        return None  # fractions are scores
    return column if len(values) > 1 or label_key(values[0]) in file.classes else None


def best_accuracy(column: pl.Series, truth: Ints) -> float:
    """The accuracy if each of the column's values stood for the class that it most goes with."""
    values = column.rank("dense").to_numpy()
    hits = sum(np.bincount(truth[values == value]).max() for value in np.unique(values))
    return float(hits / len(truth))


def copied_truth(file: PredictionsFile, accuracy: float, rivals: str) -> InputError:
    if (column := find_label_column(file)) is None:
        return InputError(
            f"{file.table.name}: its yes-or-no columns match the truth in every row, unlike "
            f"{rivals}, so they may hold the true labels. Remove them, or call the model's "
            "columns `pred_<label>`."
        )
    return InputError(
        f"{file.table.name}: column {column!r} matches the truth in {percent(accuracy)} of the "
        f"rows, unlike {rivals}, so it may hold the true labels and not the model's. Remove the "
        "true labels, or call the model's column `prediction`, or name it as `label_column` "
        f"under {file.section}."
    )

"""The labels that a file of predictions gives, and telling them from a copy of the truth."""

import json

import numpy as np
import polars as pl

from onrecord.arrays import Floats, Ints
from onrecord.data.labels import label_key
from onrecord.data.predictions.file import PredictionsFile
from onrecord.errors import InputError, listed
from onrecord.wording import counted, percent

PREDICTION_COLUMNS = ("prediction", "predicted", "predicted_label", "pred", "y_pred")
NEARLY_ALL = 0.95  # a copy of the truth falls short of every row once some labels are corrected
OTHER_ANSWERS = 3  # values beyond the classes, such as a blank or a refusal


def find_label_column(file: PredictionsFile) -> str | None:
    table = file.table
    if file.options.label_column:
        return table.column(file.options.label_column, "label_column")
    named = list(filter(None, map(table.find, PREDICTION_COLUMNS)))
    if any(not table.frame[other].equals(table.frame[named[0]]) for other in named[1:]):
        raise InputError(
            f"{table.name}: any of {listed(named)} could hold the model's labels. "
            f"Name one as `label_column` under {file.section}."
        )
    return named[0] if named else table.find("label")


def read_labels(file: PredictionsFile) -> Ints | None:
    if not (column := find_label_column(file)):
        return None
    labels = file.table.frame[column].to_list()
    places = {label: file.classes.get(label_key(label), -1) for label in set(labels)}
    predicted = np.array([places[label] for label in labels])
    if len(unknown := np.flatnonzero(predicted < 0)):
        strays, classes = sorted({labels[row] for row in unknown}), file.target.classes
        raise InputError(
            f"{file.table.place(int(unknown[0]))}: {labels[unknown[0]]!r} is not one of the "
            f"classes {listed(classes)}. In all, {counted(len(unknown), 'row')} say "
            f"{listed(strays)}. Map each to a class under {file.section}, as in "
            f"labels = {{ {json.dumps(strays[0][:60])} = {json.dumps(classes[0])} }}."
        )
    refuse_truth_beside_labels(file, column, predicted)
    return predicted


def may_be_truth(file: PredictionsFile) -> bool:
    """Only `label` is a name for true and predicted labels alike."""
    return not file.options.label_column and find_label_column(file) == file.table.find("label")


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
        and could_hold_labels(file, other)
        and least <= best_accuracy(other, file.truth) < accuracy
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


def could_hold_labels(file: PredictionsFile, column: pl.Series) -> bool:
    ours = file.dataset.texts.others.get_column(column.name, default=None)
    if ours is not None and column.str.strip_chars().equals(ours[file.test]):
        return False  # it came along from the data
    values = column.unique()
    if len(values) > len(file.target.classes) + OTHER_ANSWERS:
        return False
    if values.str.contains(r"^[-+]?\d*\.\d*[1-9]").any():
        return False  # fractions are scores
    return len(values) > 1 or label_key(values[0]) in file.classes


def best_accuracy(column: pl.Series, truth: Ints) -> float:
    """The accuracy if each of the column's values stood for the class that it most goes with."""
    values = column.rank("dense").to_numpy()
    hits = sum(np.bincount(truth[values == value]).max() for value in np.unique(values))
    return float(hits / len(truth))


def copied_truth(file: PredictionsFile, accuracy: float, rivals: str) -> InputError:
    column = file.table.find("label")
    return InputError(
        f"{file.table.name}: column {column!r} matches the truth in {percent(accuracy)} of the "
        f"rows, unlike {rivals}, so it may hold the true labels and not the model's. Remove the "
        "true labels, or call the model's column `prediction`, or name it as `label_column` "
        f"under {file.section}."
    )

"""From a file of predictions to what its model said about the test rows."""

from typing import NamedTuple

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.data.dataset import Dataset
from onrecord.data.predictions.file import PredictionsFile, open_predictions
from onrecord.data.predictions.labels import (
    copied_truth,
    find_label_column,
    may_be_truth,
    read_labels,
    refuse_truth_beside_labels,
    refuse_truth_beside_scores,
)
from onrecord.data.predictions.meaning import (
    Meaning,
    declared_meaning,
    meaning_from_labels,
    positive_by_default,
    scores_with,
)
from onrecord.data.predictions.scores import (
    Scores,
    find_class_columns,
    find_score_column,
    read_class_columns,
    read_numbers,
)
from onrecord.errors import InputError, listed
from onrecord.stats.values import Output
from onrecord.study.study import Study
from onrecord.target import Rule
from onrecord.wording import quoted


class FileOutput(NamedTuple):
    output: Output
    threshold: float | None  # on the positive class's score, if the labels were made by one
    notes: list[str]


def read_output(study: Study, name: str, dataset: Dataset, test: Ints) -> FileOutput:
    file = open_predictions(study, name, dataset, test)
    label_column = find_label_column(file)
    labels = read_labels(file, label_column) if label_column else None
    suspect = label_column if label_column and may_be_truth(file, label_column) else None
    if suspect and labels is not None:
        refuse_truth_beside_labels(file, suspect, labels)

    scores, scored_class = None, dataset.target.positive
    class_columns, score_column = find_class_columns(file), find_score_column(file)
    if class_columns:
        scores = read_class_columns(file, class_columns)
    elif score_column and dataset.target.positive is not None:
        numbers = read_numbers(file, score_column)
        is_declared = study.settings.data.positive is not None
        meaning = find_meaning(file, score_column, numbers, labels, is_declared, suspect)
        scores = scores_with(file, score_column, numbers, labels, meaning)
        scored_class = meaning.place
    elif score_column:
        file.notes.append(
            f"Its column {quoted(score_column)} was not used: one number cannot rank a text for "
            f"each of {len(dataset.target.classes)} classes, so figures that need scores are "
            "undefined."
        )

    if labels is not None:
        if suspect and scores:
            refuse_truth_beside_scores(file, suspect, labels, scores.by_class)
        return with_own_labels(file, labels, scores)
    if scores is None:
        lone_score = ", `score`" if dataset.target.positive is not None else ""
        raise InputError(
            f"{file.table.name} needs a column `label`{lone_score}, or `p_<label>` for each "
            f"class. It has {listed(file.table.columns)}. To use another, name it as "
            f"`label_column` or `score_column` under {file.section}."
        )
    is_top_class = len(class_columns) > 1 and not scores.probabilistic
    if scored_class is None or (is_top_class and file.options.threshold is None):
        return FileOutput(Output(Rule().decide(scores.by_class), *scores), None, file.notes)
    return cut_at_threshold(file, scores, scored_class)


def find_meaning(
    file: PredictionsFile,
    column: str,
    numbers: Floats,
    labels: Ints | None,
    positive_is_declared: bool,
    suspect: str | None,
) -> Meaning:
    """`suspect` is the column of labels, if by its name it could as well be the truth."""
    if meaning := declared_meaning(file, labels):
        return meaning
    if labels is not None:
        try:
            meaning = meaning_from_labels(file, column, numbers, labels)
        except InputError as question:
            if suspect and np.array_equal(labels, file.truth):
                raise copied_truth(file, suspect, 1, "its scores") from question
            raise
    if meaning:
        return meaning
    if positive_is_declared:
        return Meaning(file.dataset.target.positive, "the positive class")
    return positive_by_default(file, column, numbers)


def with_own_labels(file: PredictionsFile, labels: Ints, scores: Scores | None) -> FileOutput:
    if file.options.threshold is not None:
        file.notes.append("Its labels are used as given, so the declared threshold is not.")
    output = Output(labels, *scores) if scores else Output(labels, None, False)
    return FileOutput(output, None, file.notes)


def cut_at_threshold(file: PredictionsFile, scores: Scores, scored_class: int) -> FileOutput:
    threshold = file.options.threshold
    if threshold is None and not scores.probabilistic:
        file.notes.append(
            "Its scores are not probabilities and no threshold is declared, so it gives no labels "
            "and is judged on its ranking alone."
        )
        return FileOutput(Output(None, *scores), None, file.notes)
    threshold = 0.5 if threshold is None else threshold
    label = quoted(file.dataset.target.classes[scored_class])
    file.notes.append(f"A text is labelled {label} if that class scores {threshold:g} or more.")
    labels = Rule(scored_class, threshold).decide(scores.by_class)
    if scored_class != file.dataset.target.positive:
        threshold = 1 - threshold if scores.probabilistic else -threshold
    return FileOutput(Output(labels, *scores), threshold, file.notes)

"""From a file of predictions to what its model said about the test rows."""

from typing import NamedTuple

from onrecord.arrays import Ints
from onrecord.data.dataset import Dataset
from onrecord.data.predictions.file import PredictionsFile, open_predictions
from onrecord.data.predictions.labels import read_labels, refuse_truth_beside_scores
from onrecord.data.predictions.meaning import read_lone_score
from onrecord.data.predictions.scores import Scores, find_class_columns, read_class_columns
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
    labels = read_labels(file)
    scores: Scores | None
    if class_columns := find_class_columns(file):
        scores, scored_class = read_class_columns(file, class_columns), dataset.target.positive
    else:
        scores, scored_class = read_lone_score(file, labels)

    if labels is not None:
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


def with_own_labels(file: PredictionsFile, labels: Ints, scores: Scores | None) -> FileOutput:
    if scores:
        refuse_truth_beside_scores(file, labels, scores.by_class)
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

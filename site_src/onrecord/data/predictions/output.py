"""From a system's predictions to what it said about the test rows."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from onrecord.arrays import Floats, Ints
from onrecord.data.predictions.file import PredictionsFile
from onrecord.data.predictions.label_lists import read_label_lists, refuse_truth_beside_label_scores
from onrecord.data.predictions.label_scores import (
    DEFAULT_THRESHOLD,
    label_thresholds,
    read_label_scores,
    without_gaps_in_ranking,
)
from onrecord.data.predictions.labels import (
    find_label_column,
    read_labels,
    refuse_truth_beside_scores,
)
from onrecord.data.predictions.meaning import read_confidence, read_lone_score
from onrecord.data.predictions.scores import Scores, find_class_columns, read_class_columns
from onrecord.errors import InputError, listed
from onrecord.stats.labelling import is_answered, is_multilabel
from onrecord.stats.values import NO_ANSWER, Output
from onrecord.target import Rule
from onrecord.wording import counted, quoted

Threshold = float | tuple[float, ...] | None  # on the positive class's score, or on each label's


class FileOutput(NamedTuple):
    output: Output
    threshold: Threshold  # if the labels were made by one


class Runs(NamedTuple):
    output: Output
    threshold: Threshold
    notes: list[str]
    strays: pl.Series  # the answers, or items of lists, that name no class; they may echo texts


def read_runs(files: list[PredictionsFile]) -> Runs:
    outputs, read, several = [], [], files[0].target.is_multilabel
    files = list(map(without_gaps_in_ranking, files)) if several else files
    for file in files:
        labels = None
        if answers := (read_label_lists if several else read_labels)(file):
            read.append(answers)
            has_answer = is_answered(answers.labels)
            file, labels = file.only(has_answer), answers.labels[has_answer]
        output, threshold = (read_several if several else read_output)(file, labels)
        outputs.append(on_all_rows(with_margins(output), file))
    refuse_unlike_runs(files, outputs)
    notes = list(dict.fromkeys(note for file in files for note in file.notes))
    strays = [pl.Series(dtype=pl.String), *(answers.strays for answers in read)]
    worded = sum(answers.worded for answers in read)
    notes += notes_on_answers(files, worded, sum(map(len, strays)), outputs[0])
    strays += [answers.unknown for answers in read if answers.unknown is not None]
    return Runs(Output.of_runs(outputs), threshold, notes, pl.concat(strays))


def notes_on_answers(
    files: list[PredictionsFile], worded: int, strays: int, first: Output
) -> list[str]:
    asked, notes = len(files) * len(files[0].asked), []
    if len(files) > 1:
        notes.append(
            f"Its figures are means over {len(files)} runs. Counts, mistakes and curves show the "
            "first run."
        )
    missing = asked - sum(len(file.test) for file in files)
    if worded:
        notes.append(
            f"In {worded:,} of its {counted(asked, 'answer')}, the class was read from other "
            "wording than its exact name."
        )
    several = files[0].target.is_multilabel
    unread = "gave no list of labels" if several else "named no class or several, or negated one"
    faults = {unread: strays, "never came": missing}
    if found := [f"{count:,} {fault}" for fault, count in faults.items() if count]:
        notes.append(
            f"Of its {counted(asked, 'answer')}, {', and '.join(found)}. These count as wrong."
        )
    if (strays or missing) and first.scores is not None:
        score = "each label's median score" if several else "a score that favours no class"
        notes.append(f"A row with no answer has {score}.")
    return notes


def refuse_unlike_runs(files: list[PredictionsFile], outputs: list[Output]) -> None:
    def form(run: Output) -> tuple[bool, ...]:
        parts = (run.predicted, run.scores, run.confidence)
        return (*(part is None for part in parts), run.probabilistic)

    for file, output in zip(files, outputs, strict=True):
        if form(output) != form(outputs[0]):
            raise InputError(
                f"{file.table.name} and {files[0].table.name} give different kinds of labels or "
                "scores, so they are not runs of one system. Give each its own name, or narrow the "
                f"pattern under {file.section}."
            )


def with_margins(output: Output) -> Output:
    """Where scores are not probabilities, a label's confidence is its lead over the alternative."""
    scores, labels = output.scores, output.predicted
    if scores is None or labels is None or output.probabilistic or is_multilabel(labels):
        return output
    if scores.shape[1] == 2:  # the boundary need not be at zero, so the labels show where it is
        beyond = scores[:, 1] - np.quantile(scores[:, 1], np.mean(labels == 0))
        return replace(output, confidence=np.where(labels == 1, beyond, -beyond))
    is_label = labels[:, None] == np.arange(scores.shape[1])
    runner_up = scores.max(axis=1, where=~is_label, initial=-np.inf)
    return replace(output, confidence=scores[is_label] - runner_up)


def on_all_rows(output: Output, file: PredictionsFile) -> Output:
    """`output` is for the file's rows. The other test rows have no answer."""

    def filled(values: NDArray[Any], blank: Floats | float) -> NDArray[Any]:
        whole = np.full((len(file.asked), *values.shape[1:]), blank, dtype=values.dtype)
        whole[file.places] = values
        return whole

    labels, scores, confidence = output.predicted, output.scores, output.confidence
    if scores is not None:
        sums_to_one = output.probabilistic and not file.target.is_multilabel
        neutral = 1 / scores.shape[1] if sums_to_one else np.median(scores, axis=0)
        scores = filled(scores, neutral)
    return Output(
        None if labels is None else filled(labels, NO_ANSWER),
        scores,
        output.probabilistic,
        None if confidence is None else filled(confidence, float(confidence.min())),
    )


def read_output(file: PredictionsFile, labels: Ints | None) -> FileOutput:
    """Of a file whose rows all have answers."""
    dataset = file.dataset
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
        return FileOutput(Output(Rule().decide(scores.by_class), *scores), None)
    return cut_at_threshold(file, scores, scored_class)


def read_several(file: PredictionsFile, labels: Ints | None) -> FileOutput:
    """As `read_output`, where a text may have several labels."""
    scores = read_label_scores(file, find_label_column(file))
    if labels is not None:
        return with_own_labels(file, labels, scores)
    if scores is None:
        raise InputError(
            f"{file.table.name} needs a column `label` with each row's labels, or `p_<label>` for "
            f"each label. It has {listed(file.table.columns)}. To use another, name it as "
            f"`label_column` or `score_column` under {file.section}."
        )
    if (thresholds := label_thresholds(file, scores)) is None:
        return ranking_alone(file, scores)
    labels = Rule(label_thresholds=thresholds).decide(scores.by_class)
    return FileOutput(Output(labels, *scores), thresholds)


def ranking_alone(file: PredictionsFile, scores: Scores) -> FileOutput:
    file.notes.append(
        "Its scores are not probabilities and no threshold is declared, so it gives no labels "
        "and is judged on its ranking alone."
    )
    return FileOutput(Output(None, *scores), None)


def with_own_labels(file: PredictionsFile, labels: Ints, scores: Scores | None) -> FileOutput:
    if scores and is_multilabel(labels):
        refuse_truth_beside_label_scores(file, labels, scores.by_class)
    elif scores:
        refuse_truth_beside_scores(file, labels, scores.by_class)
    if file.options.threshold is not None:
        file.notes.append("Its labels are used as given, so the declared threshold is not.")
    output = (
        Output(labels, *scores) if scores else Output(labels, None, False, read_confidence(file))
    )
    return FileOutput(output, None)


def cut_at_threshold(file: PredictionsFile, scores: Scores, scored_class: int) -> FileOutput:
    threshold = file.options.threshold
    assert not isinstance(threshold, dict)
    if threshold is None and not scores.probabilistic:
        return ranking_alone(file, scores)
    threshold = DEFAULT_THRESHOLD if threshold is None else threshold
    label = quoted(file.dataset.target.classes[scored_class])
    file.notes.append(f"A text is labelled {label} if that class scores {threshold:g} or more.")
    labels = Rule(scored_class, threshold).decide(scores.by_class)
    if scored_class != file.dataset.target.positive:
        threshold = 1 - threshold if scores.probabilistic else -threshold
    return FileOutput(Output(labels, *scores), threshold)

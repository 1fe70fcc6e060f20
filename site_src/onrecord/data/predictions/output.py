"""From a system's predictions to what it said about the test rows."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from onrecord.arrays import Floats, Ints
from onrecord.data.labels import label_key
from onrecord.data.predictions.file import PredictionsFile
from onrecord.data.predictions.labels import (
    find_label_column,
    read_labels,
    refuse_truth_beside_scores,
)
from onrecord.data.predictions.meaning import read_confidence, read_lone_score
from onrecord.data.predictions.scores import Scores, find_class_columns, read_class_columns
from onrecord.errors import InputError, listed
from onrecord.stats.values import NO_ANSWER, Output
from onrecord.target import Rule
from onrecord.wording import counted, quoted


class FileOutput(NamedTuple):
    output: Output
    threshold: float | None  # on the positive class's score, if the labels were made by one


class Runs(NamedTuple):
    output: Output
    threshold: float | None
    notes: list[str]
    strays: pl.Series  # the answers that name no single class; they may echo texts


def read_runs(files: list[PredictionsFile]) -> Runs:
    outputs, strays, worded = [], [pl.Series(dtype=pl.String)], 0
    for file in files:
        if (labels := read_labels(file)) is not None:
            answers, is_answered = file.table.frame[find_label_column(file) or ""], labels >= 0
            strays.append(answers.filter(~is_answered))
            worded += sum(label_key(one) not in file.classes for one in answers.filter(is_answered))
            file, labels = file.only(is_answered), labels[is_answered]
        output, threshold = read_output(file, labels)
        outputs.append(on_all_rows(with_margins(output), file))
    refuse_unlike_runs(files, outputs)
    notes = list(dict.fromkeys(note for file in files for note in file.notes))
    all_strays = pl.concat(strays)
    notes += notes_on_answers(files, worded, len(all_strays), outputs[0])
    return Runs(Output.of_runs(outputs), threshold, notes, all_strays)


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
    faults = {"named no class or several, or negated one": strays, "never came": missing}
    if found := [f"{count:,} {fault}" for fault, count in faults.items() if count]:
        notes.append(
            f"Of its {counted(asked, 'answer')}, {', and '.join(found)}. These count as wrong."
        )
    if (strays or missing) and first.scores is not None:
        notes.append("A row with no answer has a score that favours no class.")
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
    if scores is None or labels is None or output.probabilistic:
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
        neutral = 1 / scores.shape[1] if output.probabilistic else np.median(scores, axis=0)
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


def with_own_labels(file: PredictionsFile, labels: Ints, scores: Scores | None) -> FileOutput:
    if scores:
        refuse_truth_beside_scores(file, labels, scores.by_class)
    if file.options.threshold is not None:
        file.notes.append("Its labels are used as given, so the declared threshold is not.")
    output = (
        Output(labels, *scores) if scores else Output(labels, None, False, read_confidence(file))
    )
    return FileOutput(output, None)


def cut_at_threshold(file: PredictionsFile, scores: Scores, scored_class: int) -> FileOutput:
    threshold = file.options.threshold
    if threshold is None and not scores.probabilistic:
        file.notes.append(
            "Its scores are not probabilities and no threshold is declared, so it gives no labels "
            "and is judged on its ranking alone."
        )
        return FileOutput(Output(None, *scores), None)
    threshold = 0.5 if threshold is None else threshold
    label = quoted(file.dataset.target.classes[scored_class])
    file.notes.append(f"A text is labelled {label} if that class scores {threshold:g} or more.")
    labels = Rule(scored_class, threshold).decide(scores.by_class)
    if scored_class != file.dataset.target.positive:
        threshold = 1 - threshold if scores.probabilistic else -threshold
    return FileOutput(Output(labels, *scores), threshold)

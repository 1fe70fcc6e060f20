"""What a lone score means with two classes: it is for one of them, or for the label beside it.

The evidence is the file's own labels, or the study's word. The truth only ever raises a question,
since a score turned to suit the test rows would flatter the model.
"""

import json
from typing import NamedTuple

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.data.predictions.file import PredictionsFile, class_place
from onrecord.data.predictions.labels import copied_truth, may_be_truth
from onrecord.data.predictions.scores import Scores, are_probabilities, for_one_class, read_numbers
from onrecord.errors import InputError
from onrecord.stats.ranking import auc
from onrecord.stats.scoring import estimate
from onrecord.stats.values import Output
from onrecord.wording import decimals, quoted

SCORE_COLUMNS = (
    *("score", "probability", "prob", "proba", "confidence"),
    *("logprob", "log_prob", "log_probability", "logit"),
)
USUALLY = 0.9  # of confidences are a half or more; rounding or a third label lowers a few
FOLLOWS = 0.95  # AUC of a score against the labels that were made from it, bar a few overrides


class Meaning(NamedTuple):
    place: int | None  # of the class that the score is for; None for confidence in the label
    evidence: str


def read_lone_score(file: PredictionsFile, labels: Ints | None) -> tuple[Scores | None, int | None]:
    """The scores in a column whose name gives no class, and the class that they are for."""
    if not (column := find_score_column(file)) or file.target.positive is None:
        return None, None
    numbers = read_numbers(file, column)
    meaning = find_meaning(file, column, numbers, labels)
    return scores_with(file, column, numbers, labels, meaning), meaning.place


def find_score_column(file: PredictionsFile) -> str | None:
    if file.options.score_column:
        return file.table.column(file.options.score_column, "score_column")
    return next(filter(None, map(file.table.find, SCORE_COLUMNS)), None)


def read_confidence(file: PredictionsFile) -> Floats | None:
    """Among more than two classes, a lone score can only be the confidence in the label."""
    if not (column := find_score_column(file)):
        return None
    limit = (
        f"One number cannot rank a text for each of {len(file.target.classes)} classes, so figures "
        "that need scores are undefined."
    )
    try:
        confidence = read_numbers(file, column)
    except InputError:
        if file.options.score_column or file.options.score_is_confidence:
            raise
        file.notes.append(f"Its column {quoted(column)} was not used: it is not all numbers.")
        return None
    file.notes.append(
        f"Its column {quoted(column)} was read as the confidence in each row's label. {limit}"
    )
    return confidence


def find_meaning(
    file: PredictionsFile, column: str, numbers: Floats, labels: Ints | None
) -> Meaning:
    options, section = file.options, file.section
    if options.score_is_confidence:
        if labels is None:
            raise InputError(f"{section}: `score_is_confidence` needs a column of labels.")
        return Meaning(None, "as the study declares")
    if options.score_for is not None:
        place = class_place(options.score_for, file.target, f"{section} score_for")
        return Meaning(place, "as the study declares")
    if labels is not None and (meaning := meaning_from_labels(file, column, numbers, labels)):
        return meaning
    if not file.positive_is_declared:
        refuse_backwards_score(file, column, numbers)
    return Meaning(file.target.positive, "the positive class")


def as_confidence(numbers: Floats) -> Floats | None:
    """As probabilities, whether they were written so, as logarithms or as percentages."""
    if are_probabilities(numbers):
        return numbers
    if numbers.max() <= 0:
        return np.exp(numbers)
    return numbers / 100 if numbers.min() >= 0 and 50 < numbers.max() <= 100 else None


def fits_confidence(confidence: Floats | None, labels: Ints) -> bool:
    """The likelier of two classes has a probability of a half or more, whichever it is."""
    if confidence is None or np.mean(confidence >= 0.5) < USUALLY:
        return False
    return all(np.median(confidence[labels == label]) >= 0.5 for label in np.unique(labels))


def meaning_from_labels(
    file: PredictionsFile, column: str, numbers: Floats, labels: Ints
) -> Meaning | None:
    """None where the labels show nothing."""
    confidence, shown = as_confidence(numbers), "as its labels show"
    is_confidence = fits_confidence(confidence, labels)
    if len(np.unique(labels)) == 1:
        if is_confidence:
            return Meaning(None, shown)
        is_low = are_probabilities(numbers) and numbers.max() < 0.5
        return Meaning(1 - int(labels[0]), shown) if is_low else None

    higher = int(auc(labels == 1, numbers).value > 0.5)  # the label that goes with high scores
    label = file.target.classes[higher]
    above, below = numbers[labels == higher], numbers[labels != higher]
    is_cut = above.min() >= below.max() and numbers.min() < numbers.max()
    if is_cut and confidence is not None and confidence.min() >= 0.5:
        cause = f"{column!r} could be the score for {label!r} or the confidence in each row's label"
        raise unclear(file, cause, labels, label)
    if is_confidence and not is_cut:
        return Meaning(None, shown)
    if is_cut or auc(labels == higher, numbers).value >= FOLLOWS:
        return Meaning(higher, shown)
    raise unclear(file, f"the labels do not follow from {column!r}", labels, label)


def unclear(file: PredictionsFile, cause: str, labels: Ints, label: str) -> InputError:
    if may_be_truth(file) and np.array_equal(labels, file.truth):
        return copied_truth(file, 1, "its scores")
    return InputError(
        f"{file.table.name}: {cause}, so its meaning is unclear. If it is one class's score, put "
        f"the class in the column's name, as in `p_{label}`, or declare `score_for = "
        f"{json.dumps(label)}` under {file.section}. If it is the confidence in each row's label, "
        "declare `score_is_confidence = true` there."
    )


def refuse_backwards_score(file: PredictionsFile, column: str, numbers: Floats) -> None:
    """Nobody chose the positive class, so a score that runs backwards is probably the other's."""
    assert file.target.positive is not None
    output = Output(None, *for_one_class(numbers, file.target.positive))
    found = estimate("auc", file.dataset.sample(file.test), output)
    if found.value is not None and found.high is not None and found.high < 0.5:
        ours, other = file.target.positive_label, file.target.negative_label
        raise InputError(
            f"{file.table.name}: nothing says which class {column!r} is for, and as the score for "
            f"{ours!r} it runs backwards, with AUC {decimals(found.value)}. If a higher score "
            f"means {other!r}, make that the --positive class, or declare `score_for = "
            f"{json.dumps(other)}` under {file.section}. If it means {ours!r}, say so in the "
            "same way."
        )


def scores_with(
    file: PredictionsFile, column: str, numbers: Floats, labels: Ints | None, meaning: Meaning
) -> Scores:
    opening = f"Its column {quoted(column)} was read as the"
    if meaning.place is not None:
        label = quoted(file.target.classes[meaning.place])
        file.notes.append(f"{opening} score for {label}, {meaning.evidence}.")
        return for_one_class(numbers, meaning.place)
    assert labels is not None
    confidence = as_confidence(numbers)
    what = "log-probability of" if confidence is not None and numbers.min() < 0 else "confidence in"
    file.notes.append(
        f"{opening} {what} each row's label, {meaning.evidence}, and turned into a score for "
        "each class."
    )
    if confidence is None:
        margin = numbers - numbers.min() + 1  # on any scale, surer is further from the boundary
        signed = np.where(labels == 1, margin, -margin)
        return Scores(np.column_stack([-signed, signed]), False)
    is_label = labels[:, None] == np.arange(2)
    return Scores(np.where(is_label, confidence[:, None], 1 - confidence[:, None]), True)

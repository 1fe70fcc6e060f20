"""A score for each of several labels, in columns or within one cell, and where each is cut."""

from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any

import numpy as np

from onrecord.arrays import Floats
from onrecord.data.label_cells import printed_list
from onrecord.data.label_columns import is_yes_or_no
from onrecord.data.labels import label_key
from onrecord.data.predictions.file import SCORES_COLUMNS, PredictionsFile
from onrecord.data.predictions.labels import GLANCE, find_label_column
from onrecord.data.predictions.scores import (
    Scores,
    are_probabilities,
    find_class_columns,
    numbers_by_class,
)
from onrecord.data.predictions.wordings import parsed
from onrecord.errors import InputError, listed

DEFAULT_THRESHOLD = 0.5
FRACTION = r"\.\d*[1-9]|\de-"


def columns_by_label(file: PredictionsFile, prefix: str) -> list[str]:
    """A column named for each label, in their order, or else none."""
    found = {
        file.names.get(label_key(name[len(prefix) :])): name
        for name in file.table.columns
        if name.lower().startswith(prefix) and name != file.id_column
    }
    places = range(len(file.target.classes))
    return [found[place] for place in places] if found.keys() >= set(places) else []


def read_label_scores(file: PredictionsFile, label_column: str | None) -> Scores | None:
    columns = find_class_columns(file)
    for prefix in ("pred_", ""):
        named = columns_by_label(file, prefix)
        if not columns and not all(is_yes_or_no(file.table.frame[name]) for name in named):
            columns = dict(enumerate(named))
    numbers = numbers_by_class(file, columns) if columns else scores_in_cells(file, label_column)
    return None if numbers is None else Scores(numbers, are_probabilities(numbers))


def scores_in_cells(file: PredictionsFile, label_column: str | None) -> Floats | None:
    table, named = file.table, file.options.score_column
    found = [table.column(named, "score_column")] if named else map(table.find, SCORES_COLUMNS)
    for column in filter(None, [*found, label_column]):
        if (numbers := scores_under(file, column, label_column)) is not None:
            return numbers
        if column != label_column and any(map(parsed, table.printed(column).head(5))) and not named:
            file.notes.append(f"Its column “{column}” was not used: it lacks a score for a label.")
    return None


def scores_under(file: PredictionsFile, column: str, label_column: str | None) -> Floats | None:
    """None unless every cell scores every label."""
    rows = list(takewhile(is_complete, scores_by_row(file, column, label_column)))
    return np.array(rows) if len(rows) == len(file.test) else None


def is_complete(scores: Floats) -> bool:
    return bool(np.isfinite(scores).all())


def scores_by_row(file: PredictionsFile, column: str, label_column: str | None) -> Iterator[Floats]:
    cells = file.table.printed(column)
    beside = file.table.printed(label_column) if label_column else cells
    has_fractions = bool(cells.str.contains(FRACTION).any())  # bare whole numbers are labels
    for cell, labels in zip(cells, beside, strict=True):
        scores = np.full(len(file.target.classes), np.nan)
        names = None if labels == cell else printed_list(labels)
        for name, score in pairs_in(parsed(cell) or printed_list(cell), names, has_fractions):
            if (place := file.names.get(label_key(str(name)), -1)) >= 0:
                scores[place] = as_number(score)
        yield scores


def pairs_in(value: Any, labels: list[str] | None, may_be_bare: bool) -> list[tuple[Any, Any]]:
    """Each label with its score. `labels` are those in another cell of the row, if it has one."""
    if isinstance(value, dict):
        return list(value.items())
    if not isinstance(value, list):
        return []
    if all(isinstance(item, dict) for item in value):  # as a Hugging Face pipeline answers
        return [(item.get("label"), item.get("score")) for item in value]
    if labels and len(labels) == len(value):  # as its zero-shot pipeline does
        return list(zip(labels, value, strict=True))
    return list(enumerate(value)) if may_be_bare else []


def as_number(value: Any) -> float:
    try:
        return np.nan if isinstance(value, bool) else float(value)
    except TypeError, ValueError, OverflowError:
        return np.nan


def ranks_every_label(file: PredictionsFile, column: str) -> bool:
    """Whether the column scores all the labels, or lists them in the order of their scores."""
    if scores_under(file, column, None) is not None:
        return True
    lists = (printed_list(cell) or [] for cell in file.table.printed(column).unique())
    is_every_label = all(len(found) >= len(file.target.classes) for found in lists)
    indicates = is_every_label and file.table.printed(column).str.contains(r'^[\[\]", 01.]+$').all()
    return is_every_label and not indicates and scores_in_cells(file, column) is not None


def without_gaps_in_ranking(file: PredictionsFile) -> PredictionsFile:
    """One failed row must not make a ranking of all the labels read as a list of those given."""
    if not (column := find_label_column(file)):
        return file
    glance = list(map(is_complete, islice(scores_by_row(file, column, None), GLANCE)))
    if 2 * sum(glance) > len(glance):
        return file.only(np.array(list(map(is_complete, scores_by_row(file, column, None)))))
    filled = file.only((file.table.printed(column) != "").to_numpy())
    has_gaps = len(file.test) / 2 < len(filled.test) < len(file.test)
    return filled if has_gaps and ranks_every_label(filled, column) else file


def label_thresholds(file: PredictionsFile, scores: Scores) -> tuple[float, ...] | None:
    """None for scores that are not probabilities, where none is declared."""
    declared, classes = file.options.threshold, file.target.classes
    if declared is None and not scores.probabilistic:
        return None
    if not isinstance(declared, dict):
        threshold = DEFAULT_THRESHOLD if declared is None else declared
        file.notes.append(f"A text is given each label that scores {threshold:g} or more.")
        return (threshold,) * len(classes)
    by_place = {file.names[label_key(label)]: value for label, value in declared.items()}
    missing = [label for place, label in enumerate(classes) if place not in by_place]
    if missing and not scores.probabilistic:
        raise InputError(
            f"{file.section}: the scores are not probabilities, so `threshold` needs a value for "
            f"every label. It lacks {listed(missing)}."
        )
    rest = f", or from {DEFAULT_THRESHOLD:g} where it has none" if missing else ""
    file.notes.append(f"A text is given each label from its declared threshold up{rest}.")
    return tuple(by_place.get(place, DEFAULT_THRESHOLD) for place in range(len(classes)))

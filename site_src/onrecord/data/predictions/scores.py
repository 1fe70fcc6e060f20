"""The scores in a file of predictions, as one column for each class."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from onrecord.arrays import Floats
from onrecord.data.labels import label_key
from onrecord.data.predictions.file import SET_ASIDE, PredictionsFile
from onrecord.errors import InputError, listed

CLASS_COLUMN = re.compile(r"(p|prob|proba|probability|score|logit)_(.+)", re.IGNORECASE)
ROUNDING = 0.005  # of a probability written to two places


class Scores(NamedTuple):
    by_class: Floats
    probabilistic: bool


def read_numbers(file: PredictionsFile, column: str) -> Floats:
    typed = file.table.frame[column].str.strip_chars()
    numbers = typed.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy()
    if len(bad := np.flatnonzero(~np.isfinite(numbers))):
        row = int(bad[0])
        raise InputError(f"{file.table.place(row)}: {column} is {typed[row]!r}, not a number.")
    return numbers


def find_class_columns(file: PredictionsFile) -> dict[int, str]:
    """The columns such as `p_spam`, by the place of their class."""
    found: dict[int, str] = {}
    for column in [] if file.options.score_column else file.table.columns:
        if match := CLASS_COLUMN.fullmatch(column):
            place, is_usual_name = file.names.get(label_key(match[2])), match[1].lower() == "p"
            if place is None and is_usual_name:
                raise InputError(
                    f"{file.table.name}: {column!r} names no class. Map it with `labels`, or name "
                    f"a `score_column`, under {file.section}."
                )
            if place is not None and place != SET_ASIDE and (is_usual_name or place not in found):
                found[place] = column
    return found


def are_probabilities(numbers: Floats) -> bool:
    return bool(np.all((numbers >= 0) & (numbers <= 1)))


def sum_to_one(numbers: Floats) -> bool:
    return bool(np.allclose(numbers.sum(axis=1), 1, atol=ROUNDING * numbers.shape[1] + 1e-6))


def for_one_class(numbers: Floats, place: int) -> Scores:
    """With two classes, what counts for one counts against the other."""
    probabilistic = are_probabilities(numbers)
    opposite = 1 - numbers if probabilistic else -numbers
    columns = [numbers, opposite] if place == 0 else [opposite, numbers]
    return Scores(np.column_stack(columns), probabilistic)


def numbers_by_class(file: PredictionsFile, columns: dict[int, str]) -> Floats:
    classes = file.target.classes
    if missing := [f"p_{label}" for place, label in enumerate(classes) if place not in columns]:
        raise InputError(f"{file.table.name} lacks the columns {listed(missing)}.")
    return np.column_stack([read_numbers(file, columns[place]) for place in sorted(columns)])


def read_class_columns(file: PredictionsFile, columns: dict[int, str]) -> Scores:
    classes = file.target.classes
    if len(classes) == 2 and len(columns) == 1:
        ((place, column),) = columns.items()
        return for_one_class(read_numbers(file, column), place)
    numbers = numbers_by_class(file, columns)
    if are_probabilities(numbers) and sum_to_one(numbers):
        return Scores(numbers, True)
    if numbers.max() <= 0 and sum_to_one(np.exp(numbers)):
        file.notes.append("Its scores were read as log-probabilities.")
        return Scores(np.exp(numbers), True)
    if len(classes) == 2 and file.options.threshold is None:
        # Two logits mean nothing apart: the model decides by the gap between them.
        file.notes.append("Texts are ranked by the difference between its two scores.")
        return Scores(numbers - numbers[:, ::-1], False)
    return Scores(numbers, False)

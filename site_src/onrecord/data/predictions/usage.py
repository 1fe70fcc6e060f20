"""What each answer cost, and how long it took."""

import re
from typing import NamedTuple

import numpy as np

from onrecord.arrays import Floats
from onrecord.data.predictions.file import PredictionsFile
from onrecord.data.predictions.scores import read_numbers
from onrecord.errors import InputError
from onrecord.wording import counted, quoted

MILLISECONDS = re.compile(r"(?i:(^|[\W_])(ms|millis|milliseconds))$|[a-z]Ms$")


class Amounts(NamedTuple):
    values: Floats  # a row for each run, and a column for each test row; NaN where unknown
    method: str


class Usage(NamedTuple):
    """Either is None where nothing is known of it."""

    cost: Amounts | None = None
    seconds: Amounts | None = None


def read_usage(files: list[PredictionsFile]) -> Usage:
    options, cost, seconds = files[0].options, None, None
    if isinstance(options.cost, str):
        cost = read_amounts(files, options.cost, "cost")
    if options.latency:
        seconds = read_amounts(files, options.latency, "latency")
        if MILLISECONDS.search(options.latency):
            seconds = Amounts(seconds.values / 1000, f"{seconds.method}, read as milliseconds")
    return Usage(cost, seconds)


def read_amounts(files: list[PredictionsFile], name: str, option: str) -> Amounts:
    values = np.array([amounts_in(file, name, option) for file in files])
    method = f"from its column {quoted(name)}"
    if blank := int(np.isnan(values).sum()):
        method += f", leaving out {counted(blank, 'answer')} without a value"
    return Amounts(values, method)


def amounts_in(file: PredictionsFile, name: str, option: str) -> Floats:
    column = file.table.column(name, f"{file.section} {option}")
    is_given = (file.table.frame[column].str.strip_chars() != "").to_numpy()
    if not is_given.any():
        raise InputError(f"{file.table.name}: {column!r}, the {option}, is blank in every row.")
    given = file.only(is_given)
    numbers = read_numbers(given, column)
    if len(negative := np.flatnonzero(numbers < 0)):
        raise InputError(f"{given.table.place(int(negative[0]))}: {column} is below zero.")
    amounts = np.full(len(file.asked), np.nan)
    amounts[given.places] = numbers
    return amounts

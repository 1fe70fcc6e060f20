"""The domains and slices that results are broken down by."""

import numpy as np
import polars as pl

from onrecord.arrays import Ints, Mask
from onrecord.data.dataset import MIN_CLASS_GROUPS, Dataset
from onrecord.data.labels import commonest_first, in_order
from onrecord.results import Scope, figure_id

MAX_VALUES = 30
BINS = 5


def scopes_of(dataset: Dataset, test: Ints) -> dict[str, Scope]:
    """Keyed by the part of a figure's id that names the scope, such as `.domain.written`."""
    scopes = {}
    for place, name in enumerate(dataset.domain_names):
        rows = dataset.texts.domains == place
        column = dataset.settings.domain or "domain"
        scopes[figure_id("", "domain", name)] = Scope(column, name, True, rows, rows)
    for column in dataset.settings.slices:
        if column not in dataset.texts.others.columns:
            continue
        values = slice_values(dataset.texts.others[column])
        filled = np.unique(dataset.strata[(dataset.texts.others[column] != "").to_numpy()])
        # A column filled for one class, such as the generator, is scored against all the rest.
        rest = ~np.isin(dataset.strata, filled) & (len(filled) == 1)
        for value, rows in values.items():
            key = figure_id("", "slice", column, value)
            scopes[key] = Scope(column, value, False, rows | rest, rows)
    return {key: scope for key, scope in scopes.items() if scope.members[test].any()}


def slice_values(column: pl.Series) -> dict[str, Mask]:
    """The rows with each of the commonest values, or in each range of a number with many values."""
    filled = column.filter(column != "")
    numbers = column.cast(pl.Float64, strict=False).fill_nan(None)
    if filled.n_unique() > MAX_VALUES and numbers.count() >= 0.95 * len(filled):
        return ranges(numbers.to_numpy())
    # A rarer value may be a stray cell that holds someone's words, and it has no score to show.
    common = [value for value, rows in commonest_first(filled).items() if rows >= MIN_CLASS_GROUPS]
    return {value: (column == value).to_numpy() for value in in_order(common[:MAX_VALUES])}


def ranges(numbers: np.ndarray) -> dict[str, Mask]:
    known = np.isfinite(numbers)
    edges = np.quantile(numbers[known], np.arange(1, BINS) / BINS, method="lower")
    bins = np.where(known, np.searchsorted(edges, numbers), -1)
    masks = [bins == place for place in np.unique(bins[known])]
    return {f"{numbers[rows].min():g} to {numbers[rows].max():g}": rows for rows in masks}

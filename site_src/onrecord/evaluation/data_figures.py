"""Figures about the data itself."""

import numpy as np

from onrecord.arrays import Mask
from onrecord.data.dataset import Dataset
from onrecord.evaluation.metric_figures import NamedFigures
from onrecord.results import Figure, Scope, figure_id
from onrecord.splits.split import Split
from onrecord.stats.labelling import has_label
from onrecord.wording import quoted


def count(about: str, value: float) -> Figure:
    return Figure("count", about, "counted", round(value))


def data_figures(dataset: Dataset, split: Split, scopes: dict[str, Scope]) -> NamedFigures:
    read, rows = dataset.rows_read, len(dataset.truth)
    clusters = len(np.unique(dataset.duplicates.clusters()))
    totals = {
        "rows": ("Labelled rows read", read),
        "set_aside_rows": ("Labelled rows set aside", read - rows),
        "duplicate_rows": ("Rows that repeat or nearly repeat another", rows - clusters),
        "groups": ("Groups of related rows", len(np.unique(dataset.groups))),
        "test_groups": ("Groups among the test rows", len(np.unique(dataset.groups[split.test]))),
        "folds": ("Folds, each with test rows of its own", len(split.folds)),
        "classes": (dataset.target.nouns.capitalize(), len(dataset.target.classes)),
    }
    if dataset.target.is_multilabel:
        sizes = dataset.truth.sum(axis=1)
        totals["unlabelled_rows"] = ("Rows that have none of the labels", int(np.sum(sizes == 0)))
        mean = Figure("number", "Labels to a row", "the mean", float(sizes.mean()), n=rows)
        yield "data.labels_per_row", mean
    yield from subset_figures(dataset, split, "data", "", np.ones(rows, dtype=bool))
    yield from ((f"data.{name}", count(about, int(n))) for name, (about, n) in totals.items())
    for place, label in enumerate(dataset.target.classes):
        prefix, where = figure_id("data", "label", label), f" labelled {quoted(label)}"
        yield from subset_figures(dataset, split, prefix, where, has_label(dataset.truth, place))
        about = f"A {dataset.target.noun}"
        yield f"{prefix}.name", Figure("setting", about, "as the data spells it", label)
    for key, scope in scopes.items():
        where = f" where {scope.column} is {scope.value}"
        yield from subset_figures(dataset, split, f"data{key}", where, scope.members)


def subset_figures(
    dataset: Dataset, split: Split, prefix: str, where: str, rows: Mask
) -> NamedFigures:
    yield f"{prefix}.rows", count(f"Rows{where}", int(rows.sum()))
    yield f"{prefix}.train_rows", count(f"Training rows{where}", int(rows[split.train].sum()))
    yield f"{prefix}.test_rows", count(f"Test rows{where}", int(rows[split.test].sum()))
    dropped = int(rows[split.final.dropped].sum())
    yield f"{prefix}.dropped_rows", count(f"Training rows dropped{where}", dropped)
    median = float(np.median(dataset.texts.tokens.lengths[rows]))
    yield f"{prefix}.median_length", count(f"Median length in tokens of rows{where}", median)
    if where:
        share = Figure("share", f"Share of rows{where}", "counted", float(rows.mean()), n=len(rows))
        yield f"{prefix}.share", share

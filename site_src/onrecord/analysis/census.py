"""Figures about the data itself."""

import numpy as np

from onrecord.analysis.scores import Figures
from onrecord.arrays import Mask
from onrecord.corpus.corpus import Corpus
from onrecord.results import Figure, Scope, figure_id
from onrecord.wording import quoted


def count(about: str, value: float) -> Figure:
    return Figure("count", about, "counted", round(value))


def data_figures(corpus: Corpus, scopes: dict[str, Scope]) -> Figures:
    read, rows = sum(corpus.labels_read.values()), len(corpus.truth)
    clusters = len(np.unique(corpus.duplicates.clusters()))
    totals = {
        "rows": ("Labelled rows read", read),
        "set_aside_rows": ("Labelled rows set aside", read - rows),
        "dropped_rows": (
            "Training rows dropped as too close to a test row",
            corpus.is_dropped.sum(),
        ),
        "duplicate_rows": ("Rows that repeat or nearly repeat another", rows - clusters),
        "groups": ("Groups of related rows", len(np.unique(corpus.groups))),
        "test_groups": ("Groups among the test rows", len(np.unique(corpus.groups[corpus.test]))),
        "classes": ("Classes", len(corpus.classes)),
    }
    yield from subset_figures(corpus, "data", "", np.ones(rows, dtype=bool))
    yield from ((f"data.{name}", count(about, int(n))) for name, (about, n) in totals.items())
    for place, label in enumerate(corpus.classes):
        prefix, where = figure_id("data", "label", label), f" labelled {quoted(label)}"
        yield from subset_figures(corpus, prefix, where, corpus.truth == place)
        yield f"{prefix}.name", Figure("setting", "A class", "as the data spells it", label)
    for key, scope in scopes.items():
        where = f" where {scope.column} is {scope.value}"
        yield from subset_figures(corpus, f"data{key}", where, scope.members)


def subset_figures(corpus: Corpus, prefix: str, where: str, rows: Mask) -> Figures:
    yield f"{prefix}.rows", count(f"Rows{where}", int(rows.sum()))
    yield f"{prefix}.train_rows", count(f"Training rows{where}", int(rows[corpus.train].sum()))
    yield f"{prefix}.test_rows", count(f"Test rows{where}", int(rows[corpus.test].sum()))
    dropped = int(rows[corpus.is_dropped].sum())
    yield f"{prefix}.dropped_rows", count(f"Training rows dropped{where}", dropped)
    median = float(np.median(corpus.texts.tokens.lengths[rows]))
    yield f"{prefix}.median_length", count(f"Median length in tokens of rows{where}", median)
    if where:
        share = Figure("share", f"Share of rows{where}", "counted", float(rows.mean()), n=len(rows))
        yield f"{prefix}.share", share

"""The figures of every run: overall, by label, and by domain and slice."""

from collections.abc import Iterator

import numpy as np

from onrecord.glossary import METRICS
from onrecord.results import Figure, Origin, Results, figure_id
from onrecord.stats.metrics import estimates
from onrecord.wording import quoted

Figures = Iterator[tuple[str, Figure]]


def run_figures(results: Results, name: str) -> Figures:
    scopes = [None, *results.scopes] if results.runs[name].by_scope else [None]
    for scope in scopes:
        run = results.scoped(name, scope)
        if run is None or not len(run.rows):
            continue
        prefix, where = name + (scope or ""), ""
        if scope:
            where = f", where {results.scopes[scope].column} is {results.scopes[scope].value}"
        # With many classes, the per-label figures of every slice would swamp results.json.
        by_label = len(results.data.classes) <= 10 or (scope is None and name in results.models)
        for (metric, label), estimate in estimates(results.sample(run), run.output).items():
            about = f"{run.title}: {METRICS[metric].title}"
            origin = Origin(name, scope, metric, label)
            if label is None:
                yield f"{prefix}.{metric}", Figure.of(estimate, about + where, origin)
            elif by_label:
                class_name = results.data.classes[label]
                figure = Figure.of(estimate, f"{about} for {quoted(class_name)}{where}", origin)
                yield figure_id(prefix, "label", class_name, metric), figure
                if label == results.data.positive:
                    yield f"{prefix}.{metric}", figure
        if results.data.positive is not None and scope is None:
            yield from cell_counts(results, name)


def cell_counts(results: Results, name: str) -> Figures:
    run, positive = results.runs[name], results.data.positive
    is_positive, flagged = run.truth == positive, run.output.predicted == positive
    cells = {
        "true_positives": is_positive & flagged,
        "false_negatives": is_positive & ~flagged,
        "false_positives": ~is_positive & flagged,
        "true_negatives": ~is_positive & ~flagged,
    }
    for cell, rows in cells.items():
        about = f"{run.title}: {cell.replace('_', ' ')}"
        figure = Figure("count", about, "counted", int(np.sum(rows)), n=len(rows))
        if run.output.predicted is None:
            figure = Figure("count", about, "the model gives no labels", None)
        yield f"{name}.{cell}", figure

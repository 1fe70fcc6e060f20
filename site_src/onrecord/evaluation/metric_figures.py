"""The figures of any predictions: overall, by label, and by domain and slice."""

from collections.abc import Iterator

import numpy as np

from onrecord.results import Figure, FigureKey, Results, figure_id
from onrecord.stats.metrics import point
from onrecord.stats.scoring import Scorer, estimates
from onrecord.stats.values import NO_ANSWER
from onrecord.wording import decimals, quoted

NamedFigures = Iterator[tuple[str, Figure]]


def metric_figures(results: Results, name: str) -> NamedFigures:
    scopes = [None, *results.scopes] if results.predictions[name].by_scope else [None]
    for scope in scopes:
        predictions = results.scoped(name, scope)
        if not len(predictions.keys):
            continue
        prefix, where = name + (scope or ""), ""
        if scope:
            where = f", where {results.scopes[scope].column} is {results.scopes[scope].value}"
        # With many classes, the per-label figures of every slice would swamp results.json.
        by_label = len(results.target.classes) <= 10 or (scope is None and name in results.models)
        found = estimates(results.sample(predictions), predictions.output)
        for (metric, label), estimate in found.items():
            about = f"{predictions.title}: {results.target.metrics[metric].title}"
            key = FigureKey(name, scope, metric, label)
            if label is None:
                yield f"{prefix}.{metric}", Figure.of(estimate, about + where, key)
            elif by_label:
                class_name = results.target.classes[label]
                figure = Figure.of(estimate, f"{about} for {quoted(class_name)}{where}", key)
                yield figure_id(prefix, "label", class_name, metric), figure
                if label == results.target.positive:
                    yield f"{prefix}.{metric}", figure
        if results.target.positive is not None and scope is None:
            yield from cell_counts(results, name)


def cell_counts(results: Results, name: str) -> NamedFigures:
    predictions, positive = results.predictions[name], results.target.positive
    predicted = predictions.output.predicted
    given = np.full(len(predictions.keys), NO_ANSWER) if predicted is None else predicted
    is_positive, flagged = predictions.truth == positive, given == positive
    cells = {
        "true_positives": is_positive & flagged,
        "false_negatives": is_positive & ~flagged,
        "false_positives": ~is_positive & flagged,
        "true_negatives": ~is_positive & ~flagged & (given != NO_ANSWER),
    }
    method = "counted in the first run" if predictions.output.other_runs else "counted"
    for cell, rows in cells.items():
        about = f"{predictions.title}: {cell.replace('_', ' ')}"
        figure = Figure("count", about, method, int(np.sum(rows)), n=len(rows))
        if predicted is None:
            figure = Figure("count", about, "the model gives no labels", None)
        yield f"{name}.{cell}", figure


def named_figure(results: Results, name: str, metric: str) -> Figure:
    predictions = results.predictions[name]
    found = Scorer(results.sample(predictions)).estimate(metric, predictions.output)
    about = f"{predictions.title}: {results.target.metrics[metric].title}"
    return Figure.of(found, about, FigureKey(name, None, metric, None))


def run_spread(results: Results, name: str) -> Figure:
    predictions, metric = results.predictions[name], results.metric
    title = results.target.metrics[metric].title
    about = f"{predictions.title}: standard deviation of {title} between runs"
    if not predictions.output.other_runs:
        return Figure("number", about, "there is one run", None)
    sample = results.sample(predictions)
    scores = [point(metric, sample, run) for run in predictions.output.runs]
    if len(defined := [score for score in scores if score is not None]) < len(scores):
        return Figure("number", about, results.figures[f"{name}.{metric}"].method, None)
    method = f"{len(scores)} runs, from {decimals(min(defined))} to {decimals(max(defined))}"
    return Figure("number", about, method, float(np.std(defined, ddof=1)), n=len(scores))

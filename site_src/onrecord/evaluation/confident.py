"""How much each model can answer at the target accuracy. No row sets its own threshold."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from onrecord.evaluation.evaluated import Evaluated
from onrecord.evaluation.metric_figures import NamedFigures, named_figure
from onrecord.evaluation.selection import FINAL
from onrecord.evaluation.setup import Setup
from onrecord.results import CONFIDENT, Figure, Predictions, Results
from onrecord.splits.split import stratified
from onrecord.stats.abstention import abstaining, confident_threshold, rows_needed
from onrecord.stats.values import Output
from onrecord.wording import percent


class Confident(NamedTuple):
    threshold: Figure  # of the model that ships
    predictions: Predictions  # with no answer where it is unsure


def gives_confidence(evaluated: Evaluated) -> bool:
    parts = [*evaluated.by_fold, *evaluated.validation]
    return all(part.output.label_confidence is not None for part in parts)


def threshold_from(rows: Predictions, setup: Setup, target: float) -> float | None:
    """One for all runs of a system. A row's answers in them are a group, or part of one."""
    runs = rows.output.runs
    sample = setup.dataset.sample(np.tile(setup.dataset.rows.locate(rows.keys), len(runs)))
    return confident_threshold(sample, Output.stacked(runs), target)


def confident(evaluated: Evaluated, setup: Setup, target: float) -> Confident:
    if evaluated.validation:
        source, which = evaluated.validation[FINAL], "validation rows"
        parts = list(zip(evaluated.by_fold, evaluated.validation, strict=False))
    else:  # an outside system has no validation rows, so each fifth is cut by the other four
        source, which = evaluated.predictions, "test rows"
        fifths = stratified(setup.dataset, setup.split.test, setup.task.seed + 2)
        parts = [(source[fifths == n], source[fifths != n]) for n in np.unique(fifths)]
    answers = Predictions.pooled(
        [cut(part, threshold_from(others, setup, target)) for part, others in parts]
    )
    title = f"{evaluated.card.title}, abstaining to reach {percent(target)} accuracy"
    method = f"the lowest confidence shown on {which} to reach the target, by Learn-then-Test"
    if (value := threshold_from(source, setup, target)) is None:
        method = why_none(source, which, setup, target)
    return Confident(
        Figure("setting", f"{title}: threshold", method, value, n=len(source.keys)),
        replace(answers, title=title, family=CONFIDENT, by_scope=False),
    )


def cut(predictions: Predictions, threshold: float | None) -> Predictions:
    runs = [Output(abstaining(run, threshold), None, False) for run in predictions.output.runs]
    return replace(predictions, output=Output.of_runs(runs))


def why_none(rows: Predictions, which: str, setup: Setup, target: float) -> str:
    groups = len(np.unique(setup.dataset.groups[setup.dataset.rows.locate(rows.keys)]))
    if groups < (needed := rows_needed(target)):
        return f"it takes {needed:,} independent {which} at the least, and there are {groups:,}"
    return f"no threshold is shown to reach {percent(target)} on its {len(rows.keys):,} {which}"


def add_confident(results: Results, evaluated: Evaluated, setup: Setup, target: float) -> None:
    name = f"{evaluated.card.name}.{CONFIDENT}"
    if gives_confidence(evaluated) and evaluated.card.kind != "cascade":
        threshold, results.predictions[name] = confident(evaluated, setup, target)
        results.figures[f"{name}.threshold"] = threshold
        results.figures[f"{name}.share"] = named_figure(results, name, "answered")
        results.figures[f"{name}.accuracy"] = named_figure(results, name, "accuracy_when_answered")
    else:
        results.figures.update(undefined_figures(name, evaluated))


def undefined_figures(name: str, evaluated: Evaluated) -> NamedFigures:
    reason = "the model gives no confidence in its labels"
    if evaluated.card.kind == "cascade":
        reason = "a cascade passes its unsure rows on"
    for part in ("threshold", "share", "accuracy"):
        about = f"{evaluated.card.title}, abstaining: {part}"
        yield f"{name}.{part}", Figure("setting", about, reason, None)

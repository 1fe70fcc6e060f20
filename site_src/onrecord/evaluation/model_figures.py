"""Figures about a model besides its scores: costs, settings, validation and operating points."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from onrecord.arrays import Mask
from onrecord.data.dataset import Dataset
from onrecord.evaluation.data_figures import count
from onrecord.evaluation.evaluated import Evaluated
from onrecord.evaluation.metric_figures import NamedFigures
from onrecord.glossary import COSTS, ENCODER_OPTIONS
from onrecord.models.model import Model
from onrecord.results import Figure, ModelCard, Predictions, Results, figure_id
from onrecord.stats.labelling import where_rows
from onrecord.stats.metrics import scores_of
from onrecord.stats.operating import capped_threshold, negatives_needed, precision_at_prevalence
from onrecord.stats.scoring import estimate
from onrecord.stats.values import NO_ANSWER, Output
from onrecord.study.settings import Experiments
from onrecord.target import Rule
from onrecord.text.texts import NO_DOMAIN
from onrecord.wording import percent, quoted


def model_figures(evaluated: Evaluated, classes: list[str]) -> NamedFigures:
    name, title = evaluated.card.name, evaluated.card.title
    for key, cost in COSTS.items():
        value = evaluated.costs.get(key)
        method = "not known for this model" if value is None else cost.meaning
        yield f"{name}.{key}", Figure(cost.kind, f"{title}: {cost.title}", method, value)
    threshold, method = evaluated.threshold, "as declared, or else 0.5"
    if isinstance(threshold, tuple):
        yield from threshold_figures(
            name, title, method, dict(zip(classes, threshold, strict=True))
        )
    elif threshold is not None:
        yield f"{name}.threshold", setting(title, "threshold", method, threshold)
    if encoder := evaluated.card.pretrained:
        for option in ENCODER_OPTIONS:
            method, value = "set, or chosen from the texts", getattr(encoder, option)
            yield f"{name}.settings.{option}", setting(title, option, method, value)
        about = f"{title}: rows with a text that is longer than its encoder reads"
        yield f"{name}.cut_share", Figure("share", about, "counted", encoder.cut_share)
    if evaluated.stability is not None:
        about = f"{title}: weight on which fits to two disjoint halves agree in sign"
        yield f"{name}.stability", Figure("share", about, "a half is chance", evaluated.stability)


def pipeline_figures(card: ModelCard, model: Model, dataset: Dataset) -> NamedFigures:
    for domain, pipeline in model.pipelines.items():
        where = () if domain == NO_DOMAIN else ("domain", dataset.domain_names[domain])
        prefix, title = figure_id(card.name, *where), card.title
        yield f"{prefix}.train_rows", count(f"{title}: rows fitted", pipeline.fit.rows)
        if epochs := pipeline.fit.epochs:
            about, method = f"{title}: epochs trained", "chosen on validation rows"
            yield f"{prefix}.trained_epochs", Figure("count", about, method, epochs)
        for option, value in pipeline.options.items():
            if value is not None:
                shown = Path(value).name if option == "vectors" else value  # never a whole path
                figure = setting(title, option, "set, or tuned on validation rows", shown)
                yield f"{prefix}.settings.{option}", figure
        if pipeline.rule and (threshold := pipeline.rule.threshold) is not None:
            method = "the best on validation rows, then frozen"
            yield f"{prefix}.threshold", setting(title, "threshold", method, threshold)
        if pipeline.rule and (thresholds := pipeline.rule.label_thresholds):
            method = "set on validation rows, then frozen"
            by_label = dict(zip(dataset.target.classes, thresholds, strict=True))
            yield from threshold_figures(prefix, title, method, by_label)


def threshold_figures(
    prefix: str, title: str, method: str, by_label: dict[str, float]
) -> NamedFigures:
    for label, threshold in by_label.items():
        figure = setting(title, f"threshold for {quoted(label)}", method, threshold)
        yield figure_id(prefix, "label", label, "threshold"), figure


def setting(title: str, name: str, method: str, value: Any) -> Figure:
    return Figure("setting", f"{title}: {name}", method, value)


def capped(evaluated: Evaluated, dataset: Dataset, cap: float) -> tuple[Figure, Predictions | None]:
    """The threshold that keeps false positives under the cap, and each fold cut at its own."""
    positive, rules = dataset.target.positive, []
    title = f"{evaluated.card.title}, capped at {percent(cap)} false positives"
    for validation in evaluated.validation:
        negatives = validation[validation.truth != positive]
        if negatives.output.scores is None:
            return setting(title, "threshold", "the model gives no scores", None), None
        groups = dataset.groups[dataset.rows.locate(negatives.keys)]
        threshold = capped_threshold(negatives.output.scores[:, positive], groups, cap)
        if threshold is None:
            where = " in one of the folds" if len(evaluated.by_fold) > 1 else ""
            reason = (
                f"it takes {negatives_needed(cap):,} independent negative validation rows, "
                f"and there are {len(np.unique(groups)):,}{where}"
            )
            return setting(title, "threshold", reason, None), None
        rules.append(Rule(positive, threshold))
    parts = [
        replace(part, output=Output(rule.decide(scores_of(part.output)), None, False))
        for part, rule in zip(evaluated.by_fold, rules, strict=False)
    ]
    method = "Neyman-Pearson order statistic of the validation negatives, at 95% confidence"
    figure = setting(title, "threshold", method, threshold)._replace(n=len(groups))
    return figure, replace(Predictions.pooled(parts), title=title, family="capped")


def prevalence_figure(results: Results, name: str, settings: Experiments) -> Figure:
    predictions = results.predictions[name]
    sample = results.sample(predictions)
    found = precision_at_prevalence(sample, predictions.output, settings.prevalence)
    share = percent(settings.prevalence)
    return Figure.of(found, f"{predictions.title}: precision if {share} of texts were positive")


def deferred_figure(results: Results, name: str, deferred: Mask) -> Figure:
    predictions = results.predictions[name]
    runs = [Output(where_rows(~run, predictions.truth, NO_ANSWER), None, False) for run in deferred]
    found = estimate("no_answer", results.sample(predictions), Output.of_runs(runs))
    return Figure.of(found, f"{predictions.title}: share of texts that its first model passes on")

"""From predictions to figures, verdicts and the rows behind them."""

from dataclasses import replace

from onrecord.comparing import Comparer
from onrecord.evaluation import mistakes, model_figures
from onrecord.evaluation.confident import add_confident
from onrecord.evaluation.data_figures import count, data_figures
from onrecord.evaluation.evaluated import Evaluated
from onrecord.evaluation.evidence import Evidence
from onrecord.evaluation.metric_figures import metric_figures, named_figure, run_spread
from onrecord.evaluation.periods import period_figures, periods_of
from onrecord.evaluation.selection import validation_scores
from onrecord.evaluation.setup import Setup
from onrecord.evaluation.telling_tokens import telling_tokens
from onrecord.evaluation.usage import usage_figures
from onrecord.evaluation.weakest import weakest_figures
from onrecord.results import Figure, FigureKey, Results


def analyse(evidence: Evidence, models: dict[str, Evaluated], setup: Setup) -> Results:
    dataset, results, diagnostics = evidence.dataset, evidence.results, evidence.diagnostics
    figures = results.figures
    figures.update(data_figures(dataset, evidence.split, results.scopes))
    for evaluated in models.values():
        add_model(evidence, evaluated)
    for name in results.predictions:
        figures.update(metric_figures(results, name))
    for name in results.models:
        figures.update(weakest_figures(results, name))
        figures[f"{name}.no_answer"] = named_figure(results, name, "no_answer")
        figures[f"{name}.run_spread"] = run_spread(results, name)
    results.periods.update(periods_of(dataset, evidence.split.test))
    figures.update(period_figures(results))
    if target := results.target_accuracy:
        for evaluated in models.values():
            if evaluated.card.kind != "baseline" or evaluated.card.name == results.subject:
                add_confident(results, evaluated, setup, target)
    if diagnostics:
        for name, score in validation_scores(models, dataset, results.metric).items():
            metric = results.target.metrics[results.metric]
            about = f"{models[name].card.title}: {metric.title} on validation rows"
            figure = Figure.of(score, about)._replace(kind="setting")
            figures[f"{name}.validation.{results.metric}"] = figure
        for name, rows in diagnostics.training_rows.items():
            about = f"{results.predictions[name].title}: rows fitted"
            figures[f"{name}.train_rows"] = count(about, rows)

    headline = FigureKey(results.subject, None, results.metric, None)
    shown = [
        n for n, card in results.models.items() if card.kind != "baseline" or n == results.subject
    ]
    return replace(
        results,
        verdicts=Comparer(results, {}).all_pairs(headline, frozenset(["models"])),
        mistakes={name: mistakes.mistakes(evidence, name) for name in shown},
        label_issues=mistakes.label_issues(evidence) if diagnostics else [],
        samples=mistakes.samples(evidence),
        telling_tokens=telling_tokens(evidence),
    )


def add_model(evidence: Evidence, evaluated: Evaluated) -> None:
    """Its figures other than metrics, and the predictions that derive from its own."""
    dataset, results = evidence.dataset, evidence.results
    experiments = evidence.settings.experiments
    card, name, figures = evaluated.card, evaluated.card.name, results.figures
    figures.update(model_figures.model_figures(evaluated, evidence.dataset.target.classes))
    figures.update(usage_figures(evaluated))
    if evaluated.deferred is not None:
        figures[f"{name}.deferred"] = model_figures.deferred_figure(
            results, name, evaluated.deferred
        )
    if evaluated.model and results.trained:
        figures.update(model_figures.pipeline_figures(card, evaluated.model, dataset))
    if dataset.target.task == "binary":
        at_prevalence = model_figures.prevalence_figure(results, name, experiments)
        figures[f"{name}.precision_at_prevalence"] = at_prevalence
    if dataset.target.task == "binary" and evaluated.model and card.kind != "baseline":
        threshold, capped = model_figures.capped(evaluated, dataset, experiments.false_positive_cap)
        figures[f"{name}.capped.threshold"] = threshold
        results.predictions.update({f"{name}.capped": capped} if capped else {})
    if not card.fitted_here and 0 < (is_copy := evidence.overlapping(by_group=False)).mean() < 1:
        title = f"{card.title}, without test rows that duplicate a training row"
        clean = replace(results.predictions[name][~is_copy], title=title, family="deduplicated")
        results.predictions[f"{name}.without_duplicates"] = clean

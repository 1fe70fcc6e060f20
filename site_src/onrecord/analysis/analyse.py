"""Filling in the results, once every model has answered."""

from onrecord.analysis import mistakes
from onrecord.analysis.census import count, data_figures
from onrecord.analysis.checks import run_checks
from onrecord.analysis.evidence import Evidence
from onrecord.analysis.model_facts import capped, model_figures, prevalence_figure
from onrecord.analysis.scores import run_figures
from onrecord.analysis.telling_tokens import telling_tokens
from onrecord.analysis.weakest import weakest_figures
from onrecord.comparing import Comparer
from onrecord.experiments.choosing import validation_scores
from onrecord.experiments.entrants import Entrant
from onrecord.glossary import METRICS
from onrecord.results import Figure, Origin, Run


def analyse(evidence: Evidence, entrants: dict[str, Entrant]) -> None:
    corpus, results, settings = evidence.corpus, evidence.results, evidence.settings.experiments
    figures = results.figures
    figures.update(data_figures(corpus, results.scopes))
    overlapping = corpus.duplicates.copies_of(~corpus.is_test)[corpus.test]
    for name, entrant in entrants.items():
        figures.update(model_figures(entrant, corpus))
        if corpus.positive is not None:
            figures[f"{name}.precision_at_prevalence"] = prevalence_figure(results, name, settings)
        can_be_capped = entrant.trained and entrant.card.kind != "baseline"
        if corpus.positive is not None and can_be_capped:
            figures[f"{name}.capped.threshold"], run = capped(
                entrant, corpus, settings.false_positive_cap
            )
            results.runs |= {f"{name}.capped": run} if run else {}
        if not entrant.card.fitted_here and overlapping.any() and not overlapping.all():
            run = results.runs[name].at(corpus.test[~overlapping])
            assert run is not None
            title = f"{run.title}, without test rows that duplicate a training row"
            results.runs[f"{name}.without_duplicates"] = Run(
                title, "deduplicated", run.rows, run.truth, run.output
            )
        if entrant.card.kind != "baseline" or name == results.subject:
            results.mistakes[name] = mistakes.mistakes(evidence, name)
    for name in results.runs:
        figures.update(run_figures(results, name))
    for name in results.models:
        figures.update(weakest_figures(results, name))
    if evidence.diagnostics:
        for name, score in validation_scores(entrants, corpus, results.metric).items():
            about = (
                f"{results.runs[name].title}: {METRICS[results.metric].title} on validation rows"
            )
            figures[f"{name}.validation.{results.metric}"] = Figure.of(score, about)._replace(
                kind="setting"
            )
        for name, rows in evidence.diagnostics.training_rows.items():
            figures[f"{name}.train_rows"] = count(f"{results.runs[name].title}: rows fitted", rows)
        results.label_issues = mistakes.label_issues(evidence)

    headline = Origin(results.subject, None, results.metric, None)
    results.verdicts = Comparer(results, {}).all_pairs(headline, frozenset(["models"]))
    results.samples = mistakes.samples(evidence)
    results.telling_tokens = telling_tokens(evidence)
    results.checks = run_checks(evidence)

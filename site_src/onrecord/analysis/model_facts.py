"""Figures about a model besides its scores: costs, settings, validation and operating points."""

from pathlib import Path
from typing import Any

import numpy as np

from onrecord.analysis.scores import Figures
from onrecord.corpus.corpus import Corpus
from onrecord.experiments.entrants import Entrant
from onrecord.glossary import COSTS
from onrecord.models.trained import POOLED
from onrecord.results import Figure, Kind, Results, Run, figure_id
from onrecord.stats.operating import capped_threshold, negatives_needed, precision_at_prevalence
from onrecord.stats.values import Output
from onrecord.study.settings import Experiments
from onrecord.wording import percent

COST_KINDS: dict[str, Kind] = {
    "fit_seconds": "seconds",
    "predict_seconds": "seconds",
    "parameters": "count",
    "size_bytes": "bytes",
}


def model_figures(entrant: Entrant, corpus: Corpus) -> Figures:
    name, title, trained = entrant.card.name, entrant.card.title, entrant.trained
    for cost, kind in COST_KINDS.items():
        value = entrant.costs.get(cost)
        method = "not known for this model" if value is None else COSTS[cost].meaning
        yield f"{name}.{cost}", Figure(kind, f"{title}: {COSTS[cost].title}", method, value)
    if entrant.threshold is not None:
        yield (
            f"{name}.threshold",
            Figure("setting", f"{title}: threshold", "as declared, or else 0.5", entrant.threshold),
        )
    if entrant.stability is not None:
        about = f"{title}: weight on which fits to two disjoint halves agree in sign"
        yield f"{name}.stability", Figure("share", about, "a half is chance", entrant.stability)
    if trained is None or not len(corpus.train):
        return
    for domain, member in trained.members.items():
        prefix = (
            name if domain == POOLED else figure_id(name, "domain", corpus.domain_names[domain])
        )
        yield (
            f"{prefix}.train_rows",
            Figure("count", f"{title}: rows fitted", "counted", member.fit.rows),
        )
        if epochs := member.fit.epochs:
            about, method = f"{title}: epochs trained", "chosen on validation rows"
            yield f"{prefix}.trained_epochs", Figure("count", about, method, epochs)
        for option, setting in member.options.items():
            if setting is not None:
                figure = Figure(
                    "setting",
                    f"{title}: {option}",
                    "set, or tuned on validation rows",
                    shown(option, setting),
                )
                yield f"{prefix}.settings.{option}", figure
        if member.rule.threshold is not None:
            method = "the best on validation rows, then frozen"
            yield (
                f"{prefix}.threshold",
                Figure("setting", f"{title}: threshold", method, member.rule.threshold),
            )


def shown(option: str, setting: Any) -> Any:
    return Path(setting).name if option == "vectors" else setting  # never a path of this machine


def capped(entrant: Entrant, corpus: Corpus, cap: float) -> tuple[Figure, Run | None]:
    """The threshold that holds false positives under the cap, and the test rows cut there."""
    trained, positive = entrant.trained, corpus.positive
    assert trained and positive is not None
    title = f"{entrant.card.title}, capped at {percent(cap)} false positives"
    if trained.validation.scores is None or entrant.output.scores is None:
        return Figure("setting", f"{title}: threshold", "the model gives no scores", None), None
    negative = corpus.truth[trained.validation_rows] != positive
    groups = corpus.groups[trained.validation_rows][negative]
    threshold = capped_threshold(trained.validation.scores[negative, positive], groups, cap)
    if threshold is None:
        reason = (
            f"it takes {negatives_needed(cap):,} independent negative validation rows, "
            f"and there are {len(np.unique(groups)):,}"
        )
        return Figure("setting", f"{title}: threshold", reason, None), None
    method = "Neyman-Pearson order statistic of the validation negatives, at 95% confidence"
    flagged = entrant.output.scores[:, positive] >= threshold
    output = Output(np.where(flagged, positive, 1 - positive), None, False)
    run = Run(title, "capped", corpus.test, corpus.truth[corpus.test], output)
    return Figure("setting", f"{title}: threshold", method, threshold, n=len(groups)), run


def prevalence_figure(results: Results, name: str, settings: Experiments) -> Figure:
    run = results.runs[name]
    estimate = precision_at_prevalence(results.sample(run), run.output, settings.prevalence)
    share = percent(settings.prevalence)
    return Figure.of(estimate, f"{run.title}: precision if {share} of texts were positive")

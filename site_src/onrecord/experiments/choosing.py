"""Which model is `best`, and which is the subject."""

from functools import reduce

import numpy as np

from onrecord.corpus.corpus import Corpus
from onrecord.experiments.entrants import Entrant
from onrecord.experiments.training import sample_of
from onrecord.glossary import LOWER_IS_BETTER
from onrecord.results import take
from onrecord.stats.influence import Undefined
from onrecord.stats.metrics import measure
from onrecord.stats.values import Estimate
from onrecord.study.settings import Settings


def validation_scores(
    entrants: dict[str, Entrant], corpus: Corpus, metric: str
) -> dict[str, Estimate]:
    """On the validation rows that all share, since a network has one fold and others five."""
    trained = {name: entrant.trained for name, entrant in entrants.items() if entrant.trained}
    rows = reduce(np.intersect1d, (model.validation_rows for model in trained.values()))
    sample, scores = sample_of(corpus, rows), {}
    for name, model in trained.items():
        output = take(model.validation, np.searchsorted(model.validation_rows, rows))
        try:
            value = measure(metric, sample, output).value
            scores[name] = Estimate(value, None, None, len(rows), "used to choose, so it flatters")
        except Undefined as reason:
            scores[name] = Estimate.undefined(str(reason))
    return scores


def choose_best(entrants: dict[str, Entrant], corpus: Corpus, metric: str) -> str | None:
    sign = -1 if metric in LOWER_IS_BETTER else 1
    standing = {
        name: (-np.inf if score.value is None else sign * score.value, -entrants[name].card.cost)
        for name, score in validation_scores(entrants, corpus, metric).items()
        if entrants[name].card.kind != "baseline"
    }
    return max(standing, key=standing.__getitem__, default=None)


def named_subject(settings: Settings) -> str | None:
    """The model that the study names, or else its only own one. None leaves it to `best`."""
    own = [n for n, m in settings.models.items() if m.predictions or m.estimator is not None]
    subject = settings.subject or (own[0] if len(own) == 1 else None)
    return None if subject == "best" else subject

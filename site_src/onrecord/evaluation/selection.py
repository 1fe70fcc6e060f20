"""Which model is `best`, and which is the subject."""

from collections import Counter
from dataclasses import replace
from functools import reduce

import numpy as np

from onrecord.data.dataset import Dataset
from onrecord.evaluation.evaluated import Evaluated
from onrecord.results import SELECTION, ModelCard
from onrecord.stats.influence import Undefined
from onrecord.stats.metrics import METRICS, measure
from onrecord.stats.values import Estimate
from onrecord.study.settings import Settings
from onrecord.wording import counted, joined

FINAL = -1  # among a model's validation predictions, those behind the model that ships


def validation_scores(
    models: dict[str, Evaluated], dataset: Dataset, metric: str, fold: int = FINAL
) -> dict[str, Estimate]:
    """On the validation rows that all share, since a network has one fold and others five."""
    validated = {name: one.validation[fold] for name, one in models.items() if one.validation}
    keys = reduce(np.intersect1d, (predictions.keys for predictions in validated.values()))
    sample, scores = dataset.sample(dataset.rows.locate(keys)), {}
    for name, predictions in validated.items():
        output = predictions.output[np.searchsorted(predictions.keys, keys)]
        try:
            value = measure(metric, sample, output).value
            scores[name] = Estimate(value, None, None, len(keys), "used to choose, so it flatters")
        except Undefined as reason:
            scores[name] = Estimate.undefined(str(reason))
    return scores


def choose_best(
    models: dict[str, Evaluated], dataset: Dataset, metric: str, fold: int = FINAL
) -> str | None:
    ranks = {
        name: (METRICS[metric].rank(score.value), -models[name].card.cost)
        for name, score in validation_scores(models, dataset, metric, fold).items()
        if models[name].card.kind not in ("baseline", "selection")
    }
    return max(ranks, key=ranks.__getitem__, default=None)


def selection(
    models: dict[str, Evaluated], best: str, dataset: Dataset, metric: str
) -> Evaluated | None:
    """Each fold as answered by the model that it chose. None if every fold chose `best`.

    `best` was chosen with all rows in view, so its own scores would flatter it.
    """
    shipped = models[best]
    names = [choose_best(models, dataset, metric, n) for n in range(len(shipped.by_fold))]
    if set(names) == {best}:
        return None
    chosen = [models[name] for name in names if name]
    counts = Counter(one.card.title for one in chosen).most_common()
    wins = [f"{title} in {counted(count, 'fold')}" for title, count in counts]
    about = (
        "Each fold was answered by whichever model did best on its validation rows: "
        f"{joined(wins)}. "
        f"On all rows the choice is {shipped.card.title}."
    )
    title = "Model chosen in each fold"
    fitted_here = all(one.card.fitted_here for one in chosen)
    card = ModelCard(
        SELECTION, title, about, "selection", shipped.card.cost, fitted_here=fitted_here
    )
    return replace(
        shipped,
        card=card,
        by_fold=[one.by_fold[n] for n, one in enumerate(chosen)],
        validation=[
            *(one.validation[n] for n, one in enumerate(chosen)),
            shipped.validation[FINAL],
        ],
    )


def named_subject(settings: Settings) -> str | None:
    """The model that the study names, or else its only own one. None leaves it to `best`."""
    own = [n for n, m in settings.models.items() if m.is_outside or m.estimator is not None]
    subject = settings.subject or (own[0] if len(own) == 1 else None)
    return None if subject == "best" else subject

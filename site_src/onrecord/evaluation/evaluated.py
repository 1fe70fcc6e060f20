"""The main evaluation: every model, ours or not, gives predictions for the same test rows."""

import time
from dataclasses import dataclass, field, replace

from onrecord.arrays import Mask
from onrecord.data.predictions.usage import Usage
from onrecord.evaluation.cards import card_of, costs_of
from onrecord.evaluation.encoders import with_encoder_card, with_encoder_costs
from onrecord.evaluation.setup import Setup
from onrecord.evaluation.strongest import strongest_terms
from onrecord.evaluation.training import Trainer
from onrecord.evaluation.weights import weights_of
from onrecord.models.linear import Linear
from onrecord.models.model import Model
from onrecord.models.spec import ModelSpec
from onrecord.results import ModelCard, Predictions


@dataclass(frozen=True)
class Evaluated:
    card: ModelCard
    by_fold: list[Predictions]
    model: Model | None = None  # the one that ships
    validation: list[Predictions] = field(default_factory=list)  # by fold; the last is `model`'s
    costs: dict[str, float | None] = field(default_factory=dict)
    threshold: float | tuple[float, ...] | None = None  # of an outside model's scores
    stability: float | None = None
    usage: Usage = field(default_factory=Usage)
    deferred: Mask | None = (
        None  # by run and test row, whether a cascade's first model passed it on
    )

    @property
    def predictions(self) -> Predictions:
        return replace(Predictions.pooled(self.by_fold), title=self.card.title, by_scope=True)


def evaluate_model(name: str, spec: ModelSpec, metric: str, setup: Setup) -> Evaluated:
    split, trainer = setup.split, Trainer(setup, spec, metric)
    final = trainer.train(split.final)
    by_fold, validation, predict_seconds = [], [], 0.0
    for number, fold in enumerate(split.folds):
        if not spec.features:  # a guess has only its seed, and must not repeat its draws
            reseeded = replace(setup.task, seed=setup.task.seed + number)
            trainer = Trainer(replace(setup, task=reseeded), spec, metric)
        trained = final if fold is split.final else trainer.train(fold)
        started = time.perf_counter()
        output = trained.model.predict(setup.task.store, fold.test)
        predict_seconds += time.perf_counter() - started
        by_fold.append(setup.predictions(fold.test, output, number))
        validation.append(trained.validation)

    card, stability = card_of(name, spec, final, setup), None
    is_linear = all(isinstance(p.fit.classifier, Linear) for p in final.model.pipelines.values())
    # The browser has neither the measures of `surface` nor an encoder.
    if is_linear and name != "surface" and not spec.pretrained:
        weights, stability = weights_of(spec, final.model, setup)
        strongest = strongest_terms(weights, setup.dataset.target.classes)
        card = replace(card, weights_json=weights, strongest=strongest)
    costs = costs_of(final.model) | {"predict_seconds": predict_seconds}
    if spec.pretrained:
        card = with_encoder_card(card, spec.pretrained, setup)
        costs = with_encoder_costs(costs, spec.pretrained, final.model, setup)
    return Evaluated(
        card, by_fold, final.model, [*validation, final.validation], costs, None, stability
    )

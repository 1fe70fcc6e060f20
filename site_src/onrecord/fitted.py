"""Getting a fitted model out of a study, by the name that a user gives."""

from collections.abc import Collection

import numpy as np

from onrecord.arrays import Ints
from onrecord.data.reading.table import from_frame
from onrecord.errors import InputError, suggestion
from onrecord.evaluation.confident import gives_confidence, threshold_from
from onrecord.evaluation.evaluated import Evaluated
from onrecord.evaluation.selection import FINAL, choose_best, named_subject
from onrecord.evaluator import Evaluator
from onrecord.history.snapshots import Snapshot
from onrecord.results import SELECTION, Results
from onrecord.shipping import model_file
from onrecord.shipping.card import card_of
from onrecord.shipping.classifier import TextClassifier
from onrecord.shipping.predictor import Abstention, Inputs, Predictor
from onrecord.stats.values import Output
from onrecord.study.fingerprint import results_key
from onrecord.study.settings import ModelSettings, Settings
from onrecord.study.study import Study
from onrecord.text.texts import NO_DOMAIN


def meant(name: str | None, settings: Settings, trained: Collection[str]) -> str:
    """A trained model's name, or "best". With none given, the subject if it can label rows."""
    subject = named_subject(settings)
    if name is None:
        return subject if subject and subject in trained else SELECTION
    if name == "subject":
        name = subject or SELECTION
    if name in settings.models and name not in trained:
        raise InputError(why_not_fitted(name, settings.models[name]))
    if name != SELECTION and name not in trained:
        raise InputError(f"The study has no model {name!r}. {suggestion(name, trained)}")
    return name


def why_not_fitted(name: str, model: ModelSettings) -> str:
    if model.cascade:
        return (
            f"{name} is a cascade, whose models run apart. Name its first, {model.cascade[0]}, "
            "let it abstain, and send the rows that it leaves without a label to the next."
        )
    if model.function is not None:
        return f"{name} is your own function, so call it yourself. Or name a trained model."
    return (
        f"{name} is a file of predictions, which cannot label new rows. Its model is with the "
        "system that made them. Name a trained model, such as best."
    )


def nothing_trained() -> InputError:
    return InputError(
        "The study trains no model of its own, and a file of predictions cannot label new rows."
    )


def predictor_of(evaluator: Evaluator, name: str | None) -> Predictor:
    """Trains no more than it must, and runs no check."""
    settings, specs = evaluator.study.settings, evaluator.specs
    chosen: str | None = meant(name, settings, specs)
    if chosen == SELECTION:
        candidates = evaluator.done({name: evaluator.model_job(name) for name in specs})
        chosen = choose_best(candidates, evaluator.setup.dataset, settings.metric)
    if chosen is None:
        raise nothing_trained()
    return detached(evaluator, evaluator.evaluated(chosen))


def detached(evaluator: Evaluator, evaluated: Evaluated) -> Predictor:
    setup, model, abstention = evaluator.setup, evaluated.model, None
    assert model is not None
    target = evaluator.study.settings.experiments.target_accuracy
    if target and gives_confidence(evaluated):
        abstention = Abstention(target, threshold_from(evaluated.validation[FINAL], setup, target))
    return Predictor(Inputs.of(setup.dataset, model), model, abstention)


def predictors_of(evaluator: Evaluator) -> dict[str, Predictor]:
    """Those behind the results that it has just made. They keep none of the dataset alive."""
    return {name: detached(evaluator, one) for name, one in evaluator.fitted.items()}


def classifier_of(
    study: Study, results: Results, key: str, at_hand: dict[str, Predictor], name: str | None
) -> TextClassifier:
    """The model behind these results, whose cache key is `key`, with its card."""
    unfitted = ("predictions", "function", "cascade", "selection")
    trained = [card.name for card in results.models.values() if card.kind not in unfitted]
    name = meant(name, study.settings, trained)
    if not results.trained or (name == SELECTION and results.best is None):
        raise nothing_trained()
    shipped = results.shipped(name)
    predictor = at_hand.get(shipped) or from_cache(study, key, shipped)
    return TextClassifier(predictor, card_of(results, name, predictor.model, study.settings.title))


def from_cache(study: Study, key: str, name: str) -> Predictor:
    return predictor_of(evaluator_behind(study, key), name)


def snapshot_output(study: Study, key: str, snapshot: Snapshot, rows: Ints) -> Output:
    """What a snapshot's model says of some rows of the dataset behind these results."""
    assert snapshot.model_file
    predictor, _ = model_file.read(snapshot.model_file)
    dataset, inputs = evaluator_behind(study, key).setup.dataset, predictor.inputs
    texts = dataset.texts.columns[rows]
    if (texts.width, dataset.settings.tokens or "words") != (len(inputs.text), inputs.tokens):
        raise InputError("it reads other columns of text.")
    domains = np.full(len(rows), NO_DOMAIN)
    if predictor.model.is_per_domain:
        places = {name: place for place, name in enumerate(inputs.domain_names)}
        names = [dataset.domain_names[d] for d in dataset.texts.domains[rows] if d != NO_DOMAIN]
        if not names or not places.keys() >= set(names):
            raise InputError("it was fitted for other domains.")
        domains = np.array([places[name] for name in names])
    table = from_frame(texts, "the test rows")
    return predictor.output(table, table.columns, domains)


def evaluator_behind(study: Study, key: str) -> Evaluator:
    evaluator = Evaluator.of(study, lambda step: None)
    if results_key(study, evaluator.dataset_key) != key:
        raise InputError(
            "The study's data or code has changed since this report, whose figures would not be "
            "the model's. Build it again."
        )
    return evaluator

"""What is said of a trained model, and what it costs."""

import io
import pickle
from collections.abc import Iterator

from onrecord.evaluation.setup import Setup
from onrecord.evaluation.training import Trained
from onrecord.glossary import BASELINES
from onrecord.models.estimator_fitting import UserEstimator
from onrecord.models.estimator_labels import is_fitted_by_label
from onrecord.models.model import Model
from onrecord.models.spec import ModelSpec
from onrecord.results import ModelCard, ModelKind
from onrecord.text.store import MIN_GROUPS
from onrecord.text.texts import NO_DOMAIN
from onrecord.wording import quoted

BALANCING = {
    "weights": " Classes are weighted to balance.",
    "oversample": " Rare classes are oversampled, after the split.",
    "smote": " Rare classes are filled out by SMOTE, after the split.",
    "none": "",
}
MULTILABEL_BALANCING = {
    "weights": " The texts with a label and those without it are weighted to balance.",
    "oversample": " For each label, the rarer side is oversampled, after the split.",
    "smote": " For each label, the rarer side is filled out by SMOTE, after the split.",
    "none": "",
}


def card_of(name: str, spec: ModelSpec, trained: Trained, setup: Setup) -> ModelCard:
    fits = [pipeline.fit for pipeline in trained.model.pipelines.values()]
    balancing = MULTILABEL_BALANCING if setup.dataset.target.is_multilabel else BALANCING
    title, about = spec.title, spec.about + balancing[spec.balance]
    if spec.per_domain:
        about += " One is fitted for each domain."
    if all(one.is_guess and one.encoder.lacks_terms for one in fits):
        title, about = f"{title} (only a majority guess)", "Always gives the commonest label."
    pooled = trained.model.pipelines.get(NO_DOMAIN)
    options = pooled.options if pooled and len(setup.split.train) else {}
    kind: ModelKind = "estimator" if isinstance(spec.learn, UserEstimator) else "preset"
    return ModelCard(
        name,
        title,
        about,
        "baseline" if name in BASELINES else kind,
        spec.cost,
        notes=[*trained.notes, *caveats(spec, trained.model, setup)],
        converged=all(one.converged for one in fits),
        fitted_here=spec.fitted_here,
        options=[name for name, value in options.items() if value is not None],
    )


def caveats(spec: ModelSpec, model: Model, setup: Setup) -> Iterator[str]:
    fits, available = [p.fit for p in model.pipelines.values()], len(setup.split.train)
    if not spec.fitted_here:
        yield "It came with something already learnt, so it was not wholly fitted here."
    if any(is_fitted_by_label(one.classifier) for one in fits):
        yield "It takes no matrix of labels, so a copy was fitted for each label."
    if spec.max_rows and available > spec.max_rows:
        used = max(one.rows for one in fits)
        yield f"Trained on a sample of {used:,} of the {available:,} training rows."
    if (shards := max(one.shards for one in fits)) > 1:
        yield f"Its weights are the mean of fits on {shards} parts of the training rows."
    if not all(one.converged for one in fits):
        limit = "epochs" if spec.stops_early else "max_iter"
        yield f"Its fit did not converge, so it may do better with a higher {limit}."
    for domain, one in zip(model.pipelines, fits, strict=True):
        if one.encoder.lacks_terms:
            where, result = "", "is only a majority guess" if one.is_guess else "weighs no word"
            if domain != NO_DOMAIN:
                where = f" of {quoted(setup.dataset.domain_names[domain])}"
                result += " there"
            yield (
                f"No term occurs in {MIN_GROUPS} training groups{where} outside a shared passage, "
                f"so it {result}."
            )


def costs_of(model: Model) -> dict[str, float | None]:
    fits = [pipeline.fit for pipeline in model.pipelines.values()]
    parameters = [one.classifier.parameters for one in fits]
    return {
        "fit_seconds": sum(one.seconds for one in fits),
        "parameters": None if None in parameters else sum(filter(None, parameters)),
        "size_bytes": stored_size([(one.encoder, one.classifier) for one in fits]),
    }


def stored_size(value: object) -> int | None:
    pickler = pickle.Pickler(stored := io.BytesIO(), protocol=5)
    pickler.fast = True  # no sharing of repeated objects, which would vary from process to process
    try:
        pickler.dump(value)
    except pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError:
        return None
    return stored.tell()

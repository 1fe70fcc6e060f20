"""The main evaluation: every model, ours or not, answers for the same test rows."""

import io
import json
import pickle
import time
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.corpus.corpus import Corpus
from onrecord.experiments.lab import Lab
from onrecord.experiments.training import Trainer
from onrecord.features.store import MIN_GROUPS
from onrecord.glossary import BASELINES
from onrecord.models.declaration import Declaration
from onrecord.models.estimator_fitting import Recipe
from onrecord.models.export import aligned_weights, export_member, term_keys
from onrecord.models.fitting import fit, sample
from onrecord.models.linear import Linear
from onrecord.models.trained import POOLED, Member, Trained
from onrecord.results import ModelCard
from onrecord.stats.values import Output
from onrecord.wording import quoted

BALANCING = {
    "weights": " Classes are weighted to balance.",
    "oversample": " Rare classes are oversampled, after the split.",
    "smote": " Rare classes are filled out by SMOTE, after the split.",
    "none": "",
}


@dataclass(frozen=True)
class Entrant:
    card: ModelCard
    output: Output
    trained: Trained | None = None
    costs: dict[str, float | None] = field(default_factory=dict)
    threshold: float | None = None  # of an outside model's scores
    stability: float | None = None


def enter_model(name: str, model: Declaration, metric: str, lab: Lab) -> Entrant:
    corpus, trained = lab.corpus, Trainer(lab.corpus, lab.task, metric).train(model)
    started = time.perf_counter()
    output = trained.predict(lab.task.store, corpus.test)
    predict_seconds = time.perf_counter() - started

    fits = [member.fit for member in trained.members.values()]
    parameters = [one.classifier.parameters for one in fits]
    costs = {
        "fit_seconds": sum(one.seconds for one in fits),
        "predict_seconds": predict_seconds,
        "parameters": None if None in parameters else sum(filter(None, parameters)),
        "size_bytes": stored_size([(one.encoder, one.classifier) for one in fits]),
    }
    card = card_of(name, model, trained, corpus)
    runs_in_browser = name != "surface" and all(isinstance(f.classifier, Linear) for f in fits)
    if not runs_in_browser:
        return Entrant(card, output, trained, costs)
    data, stability = browser_data(model, trained, lab)
    return Entrant(replace(card, browser_data=data), output, trained, costs, stability=stability)


def card_of(name: str, model: Declaration, trained: Trained, corpus: Corpus) -> ModelCard:
    fits = [member.fit for member in trained.members.values()]
    title, about = model.title, model.about + BALANCING[model.balance]
    if model.per_domain:
        about += " One is fitted for each domain."
    if all(one.is_guess and one.encoder.lacks_terms for one in fits):
        title, about = f"{title} (only a majority guess)", "Always gives the commonest label."
    is_estimator = isinstance(model.learn, Recipe)
    return ModelCard(
        name,
        title,
        about,
        "baseline" if name in BASELINES else "estimator" if is_estimator else "preset",
        model.cost,
        notes=trained.notes + caveats(model, trained, corpus) + missing_terms(trained, corpus),
        converged=all(one.converged for one in fits),
        fitted_here=model.fitted_here,
    )


def missing_terms(trained: Trained, corpus: Corpus) -> list[str]:
    notes = []
    for domain, member in trained.members.items():
        if member.fit.encoder.lacks_terms:
            where = "" if domain == POOLED else f" of {quoted(corpus.domain_names[domain])}"
            result = "is only a majority guess" if member.fit.is_guess else "weighs no word"
            notes.append(
                f"No term occurs in {MIN_GROUPS} training groups{where} outside a shared passage, "
                f"so it {result}{'' if domain == POOLED else ' there'}."
            )
    return notes


def stored_size(value: object) -> int | None:
    pickler = pickle.Pickler(stored := io.BytesIO(), protocol=5)
    pickler.fast = True  # no sharing of repeated objects, which would vary from process to process
    try:
        pickler.dump(value)
    except (pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError):
        return None
    return stored.tell()


def caveats(model: Declaration, trained: Trained, corpus: Corpus) -> list[str]:
    rows = max(member.fit.rows for member in trained.members.values())
    notes = []
    if not model.fitted_here:
        notes.append("It came with something already learnt, so it was not wholly fitted here.")
    if model.max_rows and len(corpus.train) > model.max_rows:
        notes.append(f"Trained on a sample of {rows:,} of the {len(corpus.train):,} training rows.")
    if (shards := max(member.fit.shards for member in trained.members.values())) > 1:
        notes.append(f"Its weights are the mean of fits on {shards} parts of the training rows.")
    if not all(member.fit.converged for member in trained.members.values()):
        limit = "epochs" if model.stops_early else "max_iter"
        notes.append(f"Its fit did not converge, so it may do better with a higher {limit}.")
    return notes


def browser_data(model: Declaration, trained: Trained, lab: Lab) -> tuple[str, float | None]:
    """The model as JSON, and how well fits on two disjoint halves of the rows agree."""
    corpus = lab.corpus
    members: list[dict[str, Any]] = []
    agreements = []
    for domain, member in trained.members.items():
        rows = corpus.train
        rows = rows if domain == POOLED else rows[corpus.texts.domains[rows] == domain]
        rows = sample(rows, corpus.truth, model.max_rows)
        halves = half_fits(model, member, lab.sampled(rows), lab)
        name = None if domain == POOLED else corpus.domain_names[domain]
        members.append({"domain": name} | export_member(lab.task, member, rows, halves))
        if len(halves) == 2 and np.count_nonzero(both := halves[0] * halves[1]):
            weight = np.abs(both)
            agreements.append(float(weight[both > 0].sum() / weight.sum()))
    stability = float(np.mean(agreements)) if agreements else None
    return json.dumps(members, ensure_ascii=False, separators=(",", ":")), stability


def half_fits(model: Declaration, member: Member, rows: Ints, lab: Lab) -> list[Floats]:
    if not len(term_keys(member.fit)):
        return []
    halves = lab.folds(rows, lab.corpus.groups[rows], 2)
    settled = replace(model, options=member.options)
    fits = [fit(lab.task, settled, rows[halves == half])[0] for half in np.unique(halves)]
    return [aligned_weights(member.fit, half) for half in fits]

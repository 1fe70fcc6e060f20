"""A linear model as the browser gets it: the very numbers that were evaluated."""

import json
from typing import Any

import numpy as np

from onrecord.arrays import Floats, Ints, owners
from onrecord.evaluation.probe import Probe
from onrecord.evaluation.setup import Setup
from onrecord.glossary import IN_BOTH, IN_ONE
from onrecord.models.fitting import SCORING_ROWS, Fit, Task, fit, sample
from onrecord.models.linear import Linear
from onrecord.models.model import Model, Pipeline
from onrecord.models.spec import ModelSpec
from onrecord.stats.labelling import has_label
from onrecord.text.counts import positions
from onrecord.text.store import FeatureStore, document_frequency
from onrecord.text.terms import FittedTerms
from onrecord.text.texts import NO_DOMAIN


def term_keys(fitted: Fit) -> np.ndarray:
    """A key for each term. Terms come before any other features, and blocks are kept apart."""
    blocks = [block for block in fitted.encoder.blocks if isinstance(block, FittedTerms)]
    keys = [keys + np.uint64(place) for place, block in enumerate(blocks) for keys in block.keys]
    return np.concatenate([np.zeros(0, np.uint64), *keys])


def aligned_weights(whole: Fit, half: Fit) -> Floats:
    """The weights that a second fit gave to the first one's terms; zero where it had none."""
    assert isinstance(whole.classifier, Linear)
    weights = np.zeros(whole.classifier.steps.shape, dtype=np.float32)
    if isinstance(half.classifier, Linear) and np.array_equal(half.present, whole.present):
        places = positions(term_keys(whole), term_keys(half))
        shared = np.flatnonzero(places >= 0)
        weights[shared] = half.classifier.steps[places[shared]]
    return weights


def weights_of(spec: ModelSpec, model: Model, setup: Setup) -> tuple[str, float | None]:
    """The model as JSON, and how well fits on two disjoint halves of the rows agree."""
    dataset, probe, described, agreements = setup.dataset, Probe(setup), [], []
    for domain, pipeline in model.pipelines.items():
        rows = setup.split.train
        rows = rows if domain == NO_DOMAIN else rows[dataset.texts.domains[rows] == domain]
        rows = sample(rows, dataset.truth, spec.max_rows)
        halves = half_fits(spec, pipeline, probe.sampled(rows), probe)
        name = None if domain == NO_DOMAIN else dataset.domain_names[domain]
        described.append({"domain": name} | describe(setup.task, pipeline, rows, halves))
        if len(halves) == 2 and np.count_nonzero(both := halves[0] * halves[1]):
            agreements.append(float(both[both > 0].sum() / np.abs(both).sum()))
    stability = float(np.mean(agreements)) if agreements else None
    return json.dumps(described, ensure_ascii=False, separators=(",", ":")), stability


def half_fits(spec: ModelSpec, pipeline: Pipeline, rows: Ints, probe: Probe) -> list[Floats]:
    if not len(term_keys(pipeline.fit)):
        return []
    halves, task = probe.folds(rows, probe.setup.dataset.groups[rows], 2), probe.setup.task
    fits = [fit(task, spec, rows[halves == n], [pipeline.options])[0] for n in np.unique(halves)]
    return [aligned_weights(pipeline.fit, half) for half in fits]


def describe(task: Task, pipeline: Pipeline, rows: Ints, halves: list[Floats]) -> dict[str, Any]:
    fitted, linear, calibration = pipeline.fit, pipeline.fit.classifier, pipeline.calibration
    assert isinstance(linear, Linear) and calibration
    blocks = [block for block in fitted.encoder.blocks if isinstance(block, FittedTerms)]

    def holding(members: Ints) -> Ints:
        """How many of these rows hold each term."""
        total = np.zeros(len(linear.steps), dtype=np.int32)
        for batch in np.array_split(members, len(members) // SCORING_ROWS + 1) if blocks else []:
            found = np.hstack([document_frequency(b.counts(task.store, batch)) for b in blocks])
            total[: len(found)] += found
        return total

    by_class = np.array([holding(rows[has_label(task.truth, n)[rows]]) for n in fitted.present])
    agreeing = sum((np.sign(half) == np.sign(linear.steps) for half in halves), linear.steps * 0)
    everywhere = holding(rows) if fitted.is_multilabel else by_class.sum(axis=0)
    columns, is_binary = [], linear.steps.shape[1] == 1
    for column, steps in enumerate(linear.steps.T):
        kept = np.arange(len(steps)) if is_binary else np.flatnonzero(steps)
        columns.append(
            {
                "gaps": np.diff(kept, prepend=0).tolist(),
                "steps": steps[kept].tolist(),
                "inside": by_class[1 if is_binary else column, kept].tolist(),
                "agreeing": agreeing[kept, column].tolist(),
            }
        )
    return {
        "blocks": [block.export(task.store) for block in fitted.encoder.blocks],
        "present": fitted.present.tolist(),
        "columns": columns,
        "documentFrequency": everywhere.tolist(),
        "step": linear.step,
        "bias": linear.bias.tolist(),
        "slope": calibration.slope,
        "offsets": calibration.offsets.tolist(),
        "link": None if calibration.link is None else calibration.link.tolist(),
        "threshold": pipeline.rule.threshold if pipeline.rule else None,
        "labelThresholds": pipeline.rule.label_thresholds if pipeline.rule else None,
        "usualKnownShare": known_share(blocks, task.store, rows[:2000]),
    }


def known_share(blocks: list[FittedTerms], store: FeatureStore, rows: Ints) -> float | None:
    """How much of a typical text is in the vocabulary, to tell when a new one is unlike it."""
    if not blocks or blocks[0].terms.unit not in ("words", "pair"):
        return None
    tokens = store.texts.tokens.take(rows)
    words = blocks[0].names(store).str.replace(f"^({IN_BOTH}|{IN_ONE})", "")
    is_known = tokens.vocabulary.is_in(words.implode()).to_numpy()[tokens.ids]
    known = np.bincount(owners(tokens.lengths), is_known, len(rows))
    return round(float(np.median(known / tokens.lengths.clip(1))), 3)

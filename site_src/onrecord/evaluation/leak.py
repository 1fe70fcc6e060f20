"""The oversampling leak, committed on purpose so that it can be measured.

Everything happens inside one fold's training rows. Its test rows give the true score.
"""

from dataclasses import dataclass, replace

import numpy as np

from onrecord.arrays import Ints
from onrecord.evaluation.probe import Probe
from onrecord.evaluation.setup import Setup
from onrecord.models.fitting import oversampled
from onrecord.models.presets import PROBE
from onrecord.results import Predictions
from onrecord.splits.stratified import FOLDS

UNWEIGHTED = replace(PROBE, balance="none")


@dataclass(frozen=True)
class Leak:
    predictions: dict[str, Predictions]
    copied_share: float  # of the leaky test rows, those with a copy in training


def measure_leak(setup: Setup) -> Leak:
    task, fold, probe = setup.task, setup.split.folds[0], Probe(setup, UNWEIGHTED)
    draws, noise = np.random.default_rng(task.seed), task.truth.copy()
    for rows in (fold.train, fold.test):
        noise[rows] = draws.permutation(noise[rows])
    on_noise = Probe(replace(setup, task=replace(task, truth=noise)), UNWEIGHTED)

    rows = probe.sampled(fold.train)
    is_held_out = np.isin(rows, fold.validation[0].test)
    train, held_out = oversample_then_split(probe, rows)
    kept = rows[np.isin(rows, fold.validation[0].train)]
    honest = kept[oversampled(task.truth[kept], task.seed)]
    found = both_scores(probe, "before", "Oversampled before the split", train, held_out)
    found |= both_scores(probe, "after", "Oversampled after the split", honest, rows[is_held_out])
    control = oversample_then_split(on_noise, rows)
    found |= both_scores(on_noise, "control", "The same on random labels", *control)
    return Leak(found, float(np.isin(held_out, train).mean()))


def oversample_then_split(probe: Probe, rows: Ints) -> tuple[Ints, Ints]:
    task = probe.setup.task
    pool = rows[oversampled(task.truth[rows], task.seed)]
    shuffled = np.random.default_rng(task.seed).permutation(pool)
    held_out, train = np.split(shuffled, [len(pool) // FOLDS])
    return train, np.sort(held_out)


def both_scores(
    probe: Probe, name: str, title: str, train: Ints, held_out: Ints
) -> dict[str, Predictions]:
    test, found = probe.setup.split.folds[0].test, {}
    apparent, true = map(
        probe.predictions, (held_out, test), probe.scores(train, held_out, test), strict=True
    )
    found["apparent"] = replace(apparent, title=f"{title}, on its own test rows", family="leak")
    found["true"] = replace(true, title=f"{title}, on untouched rows", family="leak")
    return {f"leak.{name}.{kind}": predictions for kind, predictions in found.items()}

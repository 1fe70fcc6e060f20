"""The oversampling leak, committed on purpose so that it can be measured.

Everything happens inside the training rows. The test rows stay untouched, and give the true score.
"""

from dataclasses import dataclass, replace

import numpy as np

from onrecord.corpus.folds import FOLDS
from onrecord.experiments.lab import Lab
from onrecord.models.fitting import oversampled
from onrecord.models.presets import PROBE
from onrecord.results import Run

UNWEIGHTED = replace(PROBE, balance="none")


@dataclass(frozen=True)
class Leak:
    runs: dict[str, Run]
    copied_share: float  # of the leaky test rows, those with a copy in training


def measure_leak(lab: Lab) -> Leak:
    draws = np.random.default_rng(lab.task.seed)
    noise = lab.task.truth.copy()
    for rows in (lab.corpus.train, lab.corpus.test):
        noise[rows] = draws.permutation(noise[rows])
    before, copied_share = oversample_then_split(lab, "before", "Oversampled before the split")
    control, _ = oversample_then_split(
        lab.with_truth(noise), "control", "The same on random labels"
    )

    held = lab.corpus.folds[lab.train] == 0
    train = lab.train[~held][oversampled(lab.task.truth[lab.train[~held]], lab.task.seed)]
    after = both_scores(lab, "after", "Oversampled after the split", train, lab.train[held])
    return Leak(before | after | control, copied_share)


def oversample_then_split(lab: Lab, name: str, title: str) -> tuple[dict[str, Run], float]:
    pool = lab.train[oversampled(lab.task.truth[lab.train], lab.task.seed)]
    pool = np.random.default_rng(lab.task.seed).permutation(pool)
    held, train = np.split(pool, [len(pool) // FOLDS])
    return both_scores(lab, name, title, train, np.sort(held)), float(np.isin(held, train).mean())


def both_scores(
    lab: Lab, name: str, title: str, train: np.ndarray, held: np.ndarray
) -> dict[str, Run]:
    test = lab.corpus.test
    apparent, true = lab.scores(train, held, test, model=UNWEIGHTED)
    return {
        f"leak.{name}.apparent": lab.run(f"{title}, on its own test rows", "leak", held, apparent),
        f"leak.{name}.true": lab.run(f"{title}, on untouched rows", "leak", test, true),
    }

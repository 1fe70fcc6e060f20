"""Whether a threshold keeps its target accuracy, and how much it answers.

`python -m benchmarks.abstention` simulates models whose true accuracy is known at any threshold.
`python -m benchmarks.abstention CORPORA` trains the default models on the public corpora instead.
"""

import sys
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr

from benchmarks.tables import print_header, print_row
from onrecord.stats.abstention import confident_threshold
from onrecord.stats.values import Output, Sample
from onrecord.study.settings import Experiments

RUNS, POPULATION = 1_000, 400_000
# Each model's chance of being right, by how a text's confidence ranks from 0 to 1.
MODELS = {
    "weak": lambda rank, target: expit(-1 + 5 * rank),
    "good": lambda rank, target: expit(7 * rank**0.8 - 0.5),
    "near perfect": lambda rank, target: 1 - 0.3 * (1 - rank) ** 20,
    "5% mislabelled": lambda rank, target: 0.95 * expit(9 * rank**0.6),
    "just short everywhere": lambda rank, target: np.full(len(rank), target - 0.001),
    "wrong when surest": lambda rank, target: np.where(rank > 0.97, 0.7, expit(8 * rank)),
}
FORMS = ("independent", "five levels of confidence", "groups of copies", "loose groups")
REAL = ("banking77", "TREC", "MR", "BBC", "SMS spam", "MRPC", "SIB-200 French", "BiScope Yelp")


class Outcome(NamedTuple):
    missed: float  # the share of runs whose threshold is truly short of the target
    answered: float  # the mean share of texts answered
    possible: float  # the share that knowing the truth would allow


def draw_rows(model: str, form: str, rows: int, target: float, draw: np.random.Generator):
    """Confidences, chances of being right, outcomes and groups."""
    groups = np.arange(rows)
    if "groups" in form:
        groups = np.repeat(groups, draw.geometric(0.25, rows))[:rows]
    likeness = {"groups of copies": 1, "loose groups": 0.5}.get(form, 0)

    def uniform() -> np.ndarray:
        shared, own = draw.normal(size=rows)[groups], draw.normal(size=rows)
        return ndtr(np.sqrt(likeness) * shared + np.sqrt(1 - likeness) * own)

    rank = uniform()
    chance = MODELS[model](rank, target)
    confidence = np.ceil(5 * rank) / 5 if "levels" in form else rank
    return confidence, chance, uniform() < chance, groups


def simulate(model: str, form: str, rows: int, target: float, runs: int = RUNS) -> Outcome:
    draw = np.random.default_rng(0)
    everyone, chance, _, _ = draw_rows(model, form, POPULATION, target, draw)
    order = np.argsort(-everyone)
    descending, accuracy = everyone[order], chance[order].cumsum() / np.arange(1, POPULATION + 1)

    def kept_by(threshold):
        return np.searchsorted(-descending, -threshold, side="right")

    kept = np.zeros(runs, dtype=int)
    for run in range(runs):
        confidence, _, is_right, groups = draw_rows(model, form, rows, target, draw)
        sample = Sample(np.ones(rows, dtype=int), groups, 2, 1, np.ones(rows, dtype=int))
        output = Output(is_right.astype(int), None, False, confidence)
        if (threshold := confident_threshold(sample, output, target)) is not None:
            kept[run] = kept_by(threshold)
    choices = kept_by(descending)
    possible = choices[accuracy[choices - 1] >= target].max(initial=0)
    missed = (kept > 0) & (accuracy[kept - 1] < target)
    return Outcome(missed.mean(), kept.mean() / POPULATION, possible / POPULATION)


def simulated() -> None:
    sizes, misses = (100, 400, 2_000, 10_000), []
    print_header(["Model", "Rows are", "Target", "Possible", *(f"{n:,} rows" for n in sizes)])
    for model, form, target in product(MODELS, FORMS, (0.9, 0.95, 0.99)):
        found = [simulate(model, form, rows, target) for rows in sizes]
        misses += [one.missed for one in found]
        cells = [f"{one.answered:.0%} answered, {one.missed:.1%} missed" for one in found]
        print_row([model, form, f"{target:.0%}", f"{found[0].possible:.0%}", *cells])
    print(f"\n{len(misses)} settings of {RUNS:,} runs. The target was missed in ", end="")
    print(f"{np.mean(misses):.1%} of runs on average, and {max(misses):.1%} at worst.")


def real(root: Path) -> None:
    from benchmarks.corpora import evaluation

    print_header(["Corpus", "Accuracy", "Answered at 95%", "Accuracy on those"])
    for name in REAL:
        evaluator = evaluation(name, root)
        study = evaluator.study
        asked = {"experiments": Experiments(target_accuracy=0.95)}
        evaluator.study = replace(study, settings=study.settings.model_copy(update=asked))
        results = evaluator.results()
        ids = ("accuracy", "confident.share", "confident.accuracy")
        print_row([name, *(str(results.figures[f"{results.subject}.{id}"]) for id in ids)])


if __name__ == "__main__":
    real(Path(sys.argv[1])) if sys.argv[1:] else simulated()

"""Measure the intervals and verdicts under folds, with real refits on generated texts.

Prints Markdown tables, and exits with 1 if the bar in docs/statistics.md is missed.
"""

import argparse
import sys
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.corpora import evaluator_of
from benchmarks.coverage import LEAST_COVERAGE, MEAN_COVERAGE, MOST_FALSE_VERDICTS, label_of
from benchmarks.tables import print_header, print_row
from onrecord.arrays import Ints
from onrecord.evaluation.cards import card_of
from onrecord.evaluation.evaluated import Evaluated
from onrecord.evaluation.selection import choose_best
from onrecord.evaluation.setup import Setup
from onrecord.evaluation.training import Trainer
from onrecord.models.presets import PRESETS
from onrecord.results import Predictions
from onrecord.stats.metrics import point
from onrecord.stats.scoring import Scorer
from onrecord.stats.values import Output, Sample
from onrecord.text.store import FeatureStore
from onrecord.text.texts import NO_DOMAIN, Texts
from onrecord.text.tokens import tokenise

METRICS = ["accuracy", "balanced_accuracy", "macro_f1", "mcc", "auc", "average_precision"]
METRICS += ["brier", "precision", "recall", "f1"]
PRESET, TUNED_FOR = "tfidf_svm", "macro_f1"
LENGTH, COMMON_WORDS, TOPIC_WORDS = 16, 400, 30
# The share of a text's words that come from a topic. Three in ten of those are off its own.
STRENGTHS = {"no signal": 0.0, "weak": 0.12, "good": 0.3, "near-perfect": 0.65}
SHARED_IN_GROUP, SHARED_WITH_TWIN = 0.4, 0.5
FRESH_ROWS = 20_000
MOST_WIDTH = 0.7  # against a holdout


@dataclass(frozen=True)
class Cell:
    rows: int
    classes: int
    share: float  # of class 1, whose recall is measured
    strength: str
    group_size: int = 1  # on average; a group shares its label and some of its words

    def __str__(self) -> str:
        mix = f"{self.share:.0%} positive" if self.classes == 2 else f"{self.classes} classes"
        groups = f", groups of {self.group_size}" if self.group_size > 1 else ""
        return f"{self.rows} rows, {mix}, {self.strength}{groups}"


GRID = [
    Cell(100, 2, 0.5, "weak"),
    Cell(100, 2, 0.2, "good"),
    Cell(400, 2, 0.5, "no signal"),
    Cell(400, 2, 0.5, "no signal", 10),
    Cell(400, 2, 0.05, "good"),
    Cell(400, 2, 0.2, "weak", 3),
    Cell(400, 2, 0.5, "near-perfect"),
    Cell(400, 5, 0.2, "good", 3),
    Cell(400, 20, 0.05, "near-perfect"),
    Cell(1500, 2, 0.2, "weak"),
]


def corpus(cell: Cell, rng: np.random.Generator) -> pl.DataFrame:
    """Each row has a `text` and a `twin`, alike in part, which tell its label equally well."""
    mix = np.full(cell.classes, (1 - cell.share) / (cell.classes - 1))
    mix[1] = cell.share
    sizes = rng.geometric(1 / cell.group_size, cell.rows)
    groups = np.repeat(np.arange(cell.rows), sizes)[: cell.rows]
    truth = rng.choice(cell.classes, cell.rows, p=mix)[groups]
    shape = (cell.rows, LENGTH)

    def zipf(words: int) -> Ints:
        weights = 1 / np.arange(3, words + 3)
        return rng.choice(words, shape, p=weights / weights.sum())

    def words() -> Ints:
        is_stray = rng.random(shape) < 0.3
        topics = np.where(is_stray, rng.integers(cell.classes, size=shape), truth[:, None])
        topical = COMMON_WORDS + topics * TOPIC_WORDS + zipf(TOPIC_WORDS)
        return np.where(rng.random(shape) < STRENGTHS[cell.strength], topical, zipf(COMMON_WORDS))

    def related_words() -> Ints:
        of_first_in_group = words()[np.searchsorted(groups, groups)]
        return np.where(rng.random(shape) < SHARED_IN_GROUP, of_first_in_group, words())

    common = related_words()

    def texts() -> list[str]:
        chosen = np.where(rng.random(shape) < SHARED_WITH_TWIN, common, related_words())
        return [" ".join(f"w{word}" for word in row) for row in chosen.tolist()]

    labels = [f"c{label:02}" for label in truth]
    return pl.DataFrame({"text": texts(), "twin": texts(), "label": labels, "group": groups})


def texts_of(column: pl.Series) -> Texts:
    columns = column.to_frame("text")
    return Texts(columns, tokenise(columns, "words"), np.full(len(column), NO_DOMAIN))


class Fresh(NamedTuple):
    """So many new rows that a model's score on them is its true one."""

    store: FeatureStore
    sample: Sample

    @classmethod
    def of(cls, cell: Cell) -> Fresh:
        frame = corpus(replace(cell, rows=FRESH_ROWS, group_size=1), np.random.default_rng(0))
        truth, rows = np.unique(frame["label"], return_inverse=True)[1], np.arange(FRESH_ROWS)
        sample = Sample(truth, rows, cell.classes, 1 if cell.classes == 2 else None, rows)
        return cls(FeatureStore(texts_of(frame["text"])), sample)


class Run(NamedTuple):
    """One corpus, cross-validated. The model and its twin are equally good, and so is `best`."""

    sample: Sample
    folds: Ints
    outputs: dict[str, Output]
    fresh_scores: dict[str, float | None]  # of the model of one fold


def cross_validate(preset: str, setup: Setup) -> Evaluated:
    """As a study does, but without the model that ships, which no interval needs."""
    trainer = Trainer(setup, PRESETS[preset], TUNED_FOR)
    by_fold, validation = [], []
    for number, fold in enumerate(setup.split.folds):
        trained = trainer.train(fold)
        output = trained.model.predict(setup.task.store, fold.test)
        by_fold.append(setup.predictions(fold.test, output, number))
        validation.append(trained.validation)
    card = card_of(preset, trainer.spec, trained, setup)
    return Evaluated(card, by_fold, trained.model, validation)


def run(cell: Cell, fresh: Fresh, rng: np.random.Generator) -> Run:
    frame = corpus(cell, rng)
    while frame.unique("group")["label"].value_counts()["count"].min() < 5:
        frame = corpus(cell, rng)  # too few of some class to fill the folds
    positive = "c01" if cell.classes == 2 else None
    columns = {"text": "text", "label": "label", "group": "group", "positive": positive}
    setup = evaluator_of(frame, folds=5, **columns).setup
    dataset = setup.dataset
    twins = replace(dataset, texts=texts_of(dataset.texts.others["twin"]))
    models = {
        "model": cross_validate(PRESET, setup),
        "twin": cross_validate(PRESET, Setup.of(twins, setup.split, setup.task.seed)),
    }
    chosen = [models[choose_best(models, dataset, TUNED_FOR, n)].by_fold[n] for n in range(5)]
    best = Predictions.pooled(chosen)
    outputs = {name: one.predictions.output for name, one in models.items()}
    on_fresh = models["model"].model.predict(fresh.store, np.arange(FRESH_ROWS))
    return Run(
        replace(dataset.sample(setup.split.test), folds=best.folds),
        best.folds,
        outputs | {"best": best.output},
        {metric: point(metric, fresh.sample, on_fresh, label_of(metric)) for metric in METRICS},
    )


def runs_in(cell: Cell, count: int, seed: int) -> list[Run]:
    fresh, rng = Fresh.of(cell), np.random.default_rng([seed, GRID.index(cell)])
    return [run(cell, fresh, rng) for _ in range(count)]


class Outcome(NamedTuple):
    """What became of one metric in one cell."""

    coverage: float  # over the model, its twin and `best`
    false_verdicts: float
    width_ratio: float  # against the same interval on one fold, which is a holdout
    bias: float  # of `best`


def outcome(metric: str, runs: list[Run]) -> Outcome:
    true, label = np.mean([one.fresh_scores[metric] for one in runs]), label_of(metric)
    covered, called_different, widths, holdout_widths, values = [], [], [], [], []
    for sample, folds, outputs, _ in runs:
        scorer = Scorer(sample)
        found = {n: scorer.estimate(metric, outputs[n], label) for n in ("model", "twin", "best")}
        covered += [one.low <= true <= one.high for one in found.values()]
        gap = scorer.difference(metric, outputs["model"], outputs["twin"], label)
        called_different.append(gap.p < 0.05 and not gap.low <= 0 <= gap.high)
        values.append(found["best"].value)
        rows = np.flatnonzero(folds == 0)
        holdout = Sample(
            sample.truth[rows], sample.groups[rows], sample.classes, sample.positive, rows
        )
        alone = Scorer(holdout).estimate(metric, outputs["best"][rows], label)
        if alone.value is not None:
            widths.append(found["best"].high - found["best"].low)
            holdout_widths.append(alone.high - alone.low)
    width_ratio = sum(widths) / sum(holdout_widths)
    return Outcome(np.mean(covered), np.mean(called_different), width_ratio, np.mean(values) - true)


def report(runs: dict[Cell, list[Run]]) -> list[str]:
    """Prints the tables, and gives the misses."""
    outcomes = {(cell, metric): outcome(metric, runs[cell]) for cell in runs for metric in METRICS}
    misses = []
    print_header(
        ["Metric", "Coverage (worst)", "False verdicts", "Width ratio at 400 rows (worst)"]
    )
    for metric in METRICS:
        shares = [outcomes[cell, metric].coverage for cell in runs]
        false = np.mean([outcomes[cell, metric].false_verdicts for cell in runs])
        ratios = [outcomes[cell, metric].width_ratio for cell in runs if cell.rows == 400]
        coverage = f"{np.mean(shares):.1%} ({min(shares):.1%})"
        width = f"{np.mean(ratios):.2f} ({max(ratios):.2f})"
        print_row([f"`{metric}`", coverage, f"{false:.1%}", width])
        if not MEAN_COVERAGE[0] <= np.mean(shares) <= MEAN_COVERAGE[1]:
            misses.append(f"`{metric}`: mean coverage {np.mean(shares):.1%}")
        if false > MOST_FALSE_VERDICTS:
            misses.append(f"`{metric}`: {false:.1%} false verdicts")
        if max(ratios) > MOST_WIDTH:
            misses.append(f"`{metric}`: {max(ratios):.2f} times as wide as a holdout's")
    print()
    print_header(["Cell", "Coverage (worst)", "Bias of `best`: macro-F1", "AUC"])
    for cell in runs:
        shares = [outcomes[cell, metric].coverage for metric in METRICS]
        biases = [f"{outcomes[cell, metric].bias:+.3f}" for metric in ("macro_f1", "auc")]
        print_row([str(cell), f"{np.mean(shares):.1%} ({min(shares):.1%})", *biases])
    return misses + [
        f"`{metric}`: coverage {found.coverage:.1%} at {cell}"
        for (cell, metric), found in outcomes.items()
        if found.coverage < LEAST_COVERAGE
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="corpora in each cell")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    threadpool_limits(1)
    misses = report({cell: runs_in(cell, options.runs, options.seed) for cell in GRID})
    print("\nMisses:" if misses else "\nThe bar is met.", *misses, sep="\n- ")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())

"""Measure the intervals and verdicts on simulated classifiers whose true figures are known.

Prints a Markdown table, and exits with 1 if the bar in docs/statistics.md is missed.
"""

import argparse
import functools
import itertools
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit, logit, ndtri, softmax

from onrecord.stats.metrics import METRICS, point
from onrecord.stats.operating import precision_at_prevalence
from onrecord.stats.scoring import Scorer
from onrecord.stats.values import Estimate, Output, Sample

SIZES = (100, 500, 5000)
MIXES = ((2, 0.05), (2, 0.2), (2, 0.5), (5, 0.2), (20, 0.05))
LABEL_MIXES = ((5, 0.1), (20, 0.02))
COMMONEST_LABEL = 0.3
# How far the true class's score stands out, in standard deviations, by number of classes.
SKILLS = {
    "weak": {2: 0.5, 5: 0.8, 20: 1.2},
    "good": {2: 1.4, 5: 2.2, 20: 2.8},
    "near-perfect": {2: 2.8, 5: 3.8, 20: 4.4},
}
# The correlation between the scores of two rows in one group.
GROUPINGS = {"no groups": 0.0, "copies": 0.5, "authors": 0.1}
AUTHORS = 40
# The share of rows that look like another class than the one they are labelled with.
MISLABELLED = 0.03
POPULATION_SCORES = 4_000_000
PREVALENCE = 0.01
SIMULATED = [name for name, metric in METRICS.items() if not metric.is_about_answering]
AT_PREVALENCE = "precision_at_prevalence"

MEAN_COVERAGE = (0.94, 0.98)
LEAST_COVERAGE = 0.90
MOST_FALSE_VERDICTS = 0.06
MOST_WIDTH = 1.15
MOST_AUC_WIDTH = 1.25
AUCS = ("auc", "auc_at_fixed_length")
CLOSE_CALL = 0.05  # A width ratio this near to its cap is measured again.
SUSPECT_ROWS = 40_000  # Small samples vary more, so they get more repeats.


@dataclass(frozen=True)
class Cell:
    rows: int
    classes: int
    share: float  # Of class 1, whose precision, recall and F1 are measured.
    skill: str
    grouping: str
    mislabelled: float = 0.0
    is_multilabel: bool = False  # then `share` is the rarest label's

    @property
    def metrics(self) -> tuple[str, ...]:
        if self.classes == 2:
            return (*SIMULATED, AT_PREVALENCE)
        return tuple(name for name in SIMULATED if not METRICS[name].binary_only)

    def __str__(self) -> str:
        mix = f"{self.share:.0%} positive" if self.classes == 2 else f"{self.classes} classes"
        if self.is_multilabel:
            mix = f"{self.classes} labels down to {self.share:.0%}"
        labels = f", {self.mislabelled:.0%} mislabelled" if self.mislabelled else ""
        return f"{self.rows} rows, {mix}, {self.skill}, {self.grouping}{labels}"


GRID = [
    Cell(rows, *mix, skill, grouping)
    for rows, mix, skill, grouping in itertools.product(SIZES, MIXES, SKILLS, GROUPINGS)
]
# A weaker model errs so often that a few wrong labels bring no new kind of outcome.
GRID += [replace(cell, mislabelled=MISLABELLED) for cell in GRID if cell.skill == "near-perfect"]
GRID += [
    Cell(rows, *mix, skill, grouping, is_multilabel=True)
    for rows, mix, skill, grouping in itertools.product(SIZES, LABEL_MIXES, SKILLS, GROUPINGS)
]


def simulate(cell: Cell, rng: np.random.Generator) -> tuple[Sample, Output, Output, Output]:
    """A sample, a model, an equally good twin and a weaker rival. Their errors are correlated."""
    if cell.is_multilabel:
        return simulate_labels(cell, rng)
    n, classes = cell.rows, cell.classes
    mix = np.full(classes, (1 - cell.share) / (classes - 1))
    mix[1] = cell.share
    truth, groups = rng.choice(classes, n, p=mix), np.arange(n)
    if cell.grouping == "copies":  # Three rows a group on average, sharing their label.
        groups = np.repeat(groups, rng.geometric(1 / 3, n))[:n]
        truth = truth[groups]
    elif cell.grouping == "authors":
        groups = rng.integers(AUTHORS, size=n)

    looks_like = truth
    if cell.mislabelled:
        is_wrong = rng.random(n) < cell.mislabelled
        shift = is_wrong * rng.integers(1, classes, size=n)
        # Copies of a text are mislabelled together.
        looks_like = (truth + (shift[groups] if cell.grouping == "copies" else shift)) % classes

    def noise() -> np.ndarray:
        related = GROUPINGS[cell.grouping]
        # Even groups lean towards some classes. Odd groups are easier or harder as a whole.
        lean = rng.standard_normal((groups.max() + 1, classes))
        lean = lean[groups[:, None], (np.arange(classes) - (groups % 2 * truth)[:, None]) % classes]
        return np.sqrt(related) * lean + np.sqrt(1 - related) * rng.standard_normal((n, classes))

    common = noise()

    def model(skill: float) -> Output:
        evidence = skill * np.eye(classes)[looks_like] + (common + noise()) / np.sqrt(2)
        # Half of the log prior: a model that favours the majority, but not to the point of silence.
        scores = softmax(skill * evidence + np.log(mix) / 2, axis=1)
        return Output(scores.argmax(axis=1), scores, probabilistic=True)

    lengths = rng.lognormal(4 + 0.3 * (truth == 1), 0.6).astype(int)
    sample = Sample(truth, groups, classes, 1 if classes == 2 else None, lengths)
    skill = SKILLS[cell.skill][classes]
    return sample, model(skill), model(skill), model(0.8 * skill)


def simulate_labels(cell: Cell, rng: np.random.Generator) -> tuple[Sample, Output, Output, Output]:
    """The labels go together, and so do the mistakes on one row and within one group."""
    n, shape, related = cell.rows, (cell.rows, cell.classes), GROUPINGS[cell.grouping]
    shares, groups = np.geomspace(COMMONEST_LABEL, cell.share, cell.classes), np.arange(n)

    def by_row() -> np.ndarray:
        return np.sqrt(0.2) * rng.standard_normal((n, 1)) + np.sqrt(0.8) * rng.standard_normal(
            shape
        )

    truth = (by_row() < ndtri(shares)).astype(np.int8)
    if cell.grouping == "copies":
        groups = np.repeat(groups, rng.geometric(1 / 3, n))[:n]
        truth = truth[groups]
    elif cell.grouping == "authors":
        groups = rng.integers(AUTHORS, size=n)

    def noise() -> np.ndarray:
        return np.sqrt(related) * by_row()[groups] + np.sqrt(1 - related) * by_row()

    common = noise()

    def model(skill: float) -> Output:
        evidence = skill * (truth - 0.5) + (common + noise()) / np.sqrt(2)
        scores = expit(skill * evidence + logit(shares) / 2)
        return Output((scores > 0.5).astype(np.int8), scores, probabilistic=True)

    skill = np.sqrt(2) * SKILLS[cell.skill][2]  # one score does the work of a difference of two
    sample = Sample(truth, groups, cell.classes, None, np.ones(n, dtype=int))
    return sample, model(skill), model(skill), model(0.8 * skill)


def label_of(metric: str) -> int | None:
    return 1 if metric in METRICS and METRICS[metric].per_label else None


def interval_of(metric: str, scorer: Scorer, output: Output) -> Estimate:
    if metric == AT_PREVALENCE:
        return precision_at_prevalence(scorer.sample, output, PREVALENCE)
    return scorer.estimate(metric, output, label_of(metric))


def value_of(metric: str, sample: Sample, output: Output) -> float:
    if metric == AT_PREVALENCE:
        return precision_at_prevalence(sample, output, PREVALENCE).value
    return point(metric, sample, output, label_of(metric))


def true_values(cell: Cell) -> dict[str, tuple[float, float]]:
    """The model's and the rival's figures on so many rows that their own error hardly counts."""
    return values_in(replace(cell, rows=POPULATION_SCORES // cell.classes, grouping="no groups"))


@functools.cache
def values_in(cell: Cell) -> dict[str, tuple[float, float]]:
    sample, model, _, rival = simulate(cell, np.random.default_rng(0))
    return {m: (value_of(m, sample, model), value_of(m, sample, rival)) for m in cell.metrics}


@dataclass
class Record:
    """What became of one metric in one cell. An undefined figure claims nothing and is left out."""

    covered: list[bool] = field(default_factory=list)
    gap_covered: list[bool] = field(default_factory=list)
    called_different: list[bool] = field(default_factory=list)
    zero_widths: int = 0
    width_ratio: float | None = None

    def add(self, metric: str, cell: Cell, scorer: Scorer, *outputs: Output) -> None:
        model, twin, rival = outputs
        true, rivals = true_values(cell)[metric]
        found = interval_of(metric, scorer, model)
        if found.value is not None:
            self.covered.append(found.low <= true <= found.high)
            self.zero_widths += found.low == found.high
        if metric == AT_PREVALENCE:
            return
        gap = scorer.difference(metric, model, rival, label_of(metric))
        if gap.value is not None:
            self.gap_covered.append(gap.low <= true - rivals <= gap.high)
            self.zero_widths += gap.low == gap.high
        gap = scorer.difference(metric, model, twin, label_of(metric))
        if gap.value is not None:
            self.called_different.append(gap.p < 0.05 and not gap.low <= 0 <= gap.high)


def run(cell: Cell, metrics: Sequence[str], runs: int, seed: Sequence[int]) -> dict[str, Record]:
    rng = np.random.default_rng([*seed, GRID.index(cell)])
    records = {metric: Record() for metric in metrics}
    for _ in range(runs):
        sample, *outputs = simulate(cell, rng)
        scorer = Scorer(sample)
        for metric, record in records.items():
            record.add(metric, cell, scorer, *outputs)
    return records


def width_ratios(
    cell: Cell, metrics: Sequence[str], rng: np.random.Generator, samples: int = 4, draws: int = 400
) -> dict[str, float]:
    """Mean width against the percentile bootstrap's, for the metrics that the bar names."""
    truths = true_values(cell)
    metrics = [metric for metric in metrics if 0.6 <= truths[metric][0] <= 0.95]
    if cell.rows * cell.share < 100 or not metrics:
        return {}
    ours, theirs = Counter(), Counter()
    for _ in range(samples):
        sample, model, _, _ = simulate(cell, rng)
        resamples = (resample(sample, model, rng) for _ in range(draws))
        values = np.array([[value_of(m, *drawn) for m in metrics] for drawn in resamples], float)
        for metric, drawn in zip(metrics, values.T, strict=True):
            found = interval_of(metric, Scorer(sample), model)
            if found.value is not None:
                # The default rule places the tails of a few hundred draws too far in.
                low, high = np.nanquantile(drawn, [0.025, 0.975], method="median_unbiased")
                ours[metric] += found.high - found.low
                theirs[metric] += high - low
    return {metric: ours[metric] / theirs[metric] for metric in ours}


def most_width(metric: str) -> float:
    return MOST_AUC_WIDTH if metric in AUCS else MOST_WIDTH


def settled_width_ratios(cell: Cell, metrics: Sequence[str], seed: int) -> dict[str, float]:
    """Four samples are too few to judge a close call, so those are measured afresh and longer."""
    number = GRID.index(cell)
    ratios = width_ratios(cell, metrics, np.random.default_rng([seed, 2, number]))
    close = [metric for metric, ratio in ratios.items() if ratio > most_width(metric) - CLOSE_CALL]
    rng = np.random.default_rng([seed, 3, number])
    return ratios | width_ratios(cell, close, rng, samples=SUSPECT_ROWS // cell.rows)


def resample(sample: Sample, output: Output, rng: np.random.Generator) -> tuple[Sample, Output]:
    ids, group = np.unique(sample.groups, return_inverse=True)
    times = np.bincount(rng.integers(len(ids), size=len(ids)), minlength=len(ids))
    rows = np.repeat(np.arange(len(group)), times[group])
    return (
        replace(sample, truth=sample.truth[rows], groups=group[rows], lengths=sample.lengths[rows]),
        replace(output, predicted=output.predicted[rows], scores=output.scores[rows]),
    )


def coverage(
    metric: str, outcome: str, records: dict[Cell, Record], runs: int, seed: int
) -> tuple[str, list[str]]:
    """The table's entry and the misses, for the outcome "covered" or "gap_covered"."""
    name = "coverage" if outcome == "covered" else "paired coverage"
    shares = {cell: np.mean(hits) for cell, r in records.items() if (hits := getattr(r, outcome))}
    if not shares:
        return "", []
    # Among so many cells some look bad by chance, so the worst are measured afresh and longer.
    suspect = max(min(shares.values()), LEAST_COVERAGE + 0.005)
    again = {
        cell: np.mean(getattr(run(cell, [metric], 5 * runs, [seed, 1])[metric], outcome))
        for cell, share in shares.items()
        if share <= suspect
    }
    misses = [f"{name} {s:.1%} at {cell}" for cell, s in again.items() if s < LEAST_COVERAGE]
    mean = np.mean([*shares.values()])
    if mean < MEAN_COVERAGE[0] or (mean > MEAN_COVERAGE[1] and metric != "average_precision"):
        misses.append(f"mean {name} {mean:.1%}")
    return f"{mean:.1%} ({min(again.values()):.1%})", misses


def false_verdicts(records: dict[Cell, Record]) -> tuple[str, list[str]]:
    # One cell has too few runs to tell 5% from 6%, so mixes and skills are pooled.
    pools: dict[str, list[bool]] = {}
    for cell, record in records.items():
        pools.setdefault(f"{cell.rows} rows, {cell.grouping}", []).extend(record.called_different)
    rates = {pool: np.mean(called) for pool, called in pools.items() if called}
    if not rates:
        return "", []
    misses = [f"{r:.1%} false verdicts at {p}" for p, r in rates.items() if r > MOST_FALSE_VERDICTS]
    return f"{np.mean([*rates.values()]):.1%} ({max(rates.values()):.1%})", misses


def widths(metric: str, records: dict[Cell, Record]) -> tuple[str, list[str]]:
    ratios = {cell: r.width_ratio for cell, r in records.items() if r.width_ratio is not None}
    if not ratios:
        return "", []
    wide = sum(ratio > most_width(metric) for ratio in ratios.values())
    widest = max(ratios, key=ratios.get)
    miss = f"too wide in {wide} of {len(ratios)} cells, most of all at {widest}"
    return f"{np.mean([*ratios.values()]):.2f} ({ratios[widest]:.2f})", [miss] if wide else []


def zero_widths(records: dict[Cell, Record]) -> tuple[str, list[str]]:
    count = sum(record.zero_widths for record in records.values())
    return str(count), [f"{count} intervals of zero width"] if count else []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200, help="runs in each cell")
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES, choices=SIZES)
    parser.add_argument("--metrics", nargs="+", default=GRID[0].metrics, choices=GRID[0].metrics)
    parser.add_argument("--multilabel", action="store_true", help="the cells with several labels")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    results: dict[str, dict[Cell, Record]] = {}
    for cell in GRID:
        metrics = [metric for metric in cell.metrics if metric in options.metrics]
        if cell.rows not in options.rows or cell.is_multilabel != options.multilabel or not metrics:
            continue
        print(cell, file=sys.stderr)
        ratios = settled_width_ratios(cell, metrics, options.seed)
        for metric, record in run(cell, metrics, options.runs, [options.seed, 0]).items():
            record.width_ratio = ratios.get(metric)
            results.setdefault(metric, {})[cell] = record

    print(
        "| Metric | Coverage (worst) | Paired coverage (worst) | False verdicts (worst) "
        "| Width ratio (worst) | Zero widths |\n|---|---|---|---|---|---|"
    )
    misses = []
    for metric, records in results.items():
        columns = [
            coverage(metric, "covered", records, options.runs, options.seed),
            coverage(metric, "gap_covered", records, options.runs, options.seed),
            false_verdicts(records),
            widths(metric, records),
            zero_widths(records),
        ]
        print(f"| `{metric}` |", " | ".join(entry for entry, _ in columns), "|")
        misses += [f"`{metric}`: {miss}" for _, missed in columns for miss in missed]
    print("\nMisses:" if misses else "\nThe bar is met.", *misses, sep="\n- ")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())

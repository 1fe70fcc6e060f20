"""A seeded slice of the benchmark, in cells where simpler methods fail."""

import numpy as np
import pytest

from benchmarks import coverage
from benchmarks.coverage import Cell, Record

HARD_CELLS = [
    (Cell(100, 2, 0.05, "near-perfect", "no groups"), ["auc", "macro_f1", "brier"]),
    (Cell(100, 2, 0.5, "weak", "no groups"), ["auc_at_fixed_length"]),
    (Cell(500, 2, 0.05, "weak", "no groups"), ["macro_f1", "mcc"]),
    (Cell(500, 2, 0.05, "weak", "copies"), ["accuracy", "auc", "recall_at_1pct_fpr"]),
    (Cell(100, 20, 0.05, "weak", "copies"), ["balanced_accuracy", "macro_f1"]),
    (Cell(100, 20, 0.05, "weak", "no groups"), ["average_precision"]),
    (Cell(500, 2, 0.2, "near-perfect", "no groups", coverage.MISLABELLED), ["auc", "mcc"]),
    (Cell(500, 5, 0.2, "near-perfect", "no groups", coverage.MISLABELLED), ["average_precision"]),
    (Cell(100, 20, 0.02, "good", "copies", is_multilabel=True), ["macro_f1", "micro_f1"]),
]


@pytest.fixture(autouse=True)
def smaller_population(monkeypatch):
    monkeypatch.setattr(coverage, "POPULATION_SCORES", 400_000)


@pytest.mark.parametrize(("cell", "metrics"), HARD_CELLS, ids=[str(c) for c, _ in HARD_CELLS])
def test_intervals_cover_and_equal_models_are_seldom_called_different(cell, metrics):
    for metric, record in coverage.run(cell, metrics, runs=150, seed=[0]).items():
        assert record.zero_widths == 0, metric
        assert np.mean(record.covered) >= 0.9, metric
        if metric != "recall_at_1pct_fpr":
            assert np.mean(record.gap_covered) >= 0.9, metric
            # The bar is 6%; the rest allows for the noise of 150 runs.
            assert np.mean(record.called_different) <= 0.09, metric


def test_intervals_are_about_as_wide_as_the_bootstraps():
    cell = Cell(500, 2, 0.5, "good", "copies")
    ratios = coverage.width_ratios(
        cell, cell.metrics, np.random.default_rng(0), samples=2, draws=250
    )
    assert 0.9 < np.mean([*ratios.values()]) < 1.15


def test_the_benchmark_reports_a_miss():
    record = Record(called_different=[True] + [False] * 9, zero_widths=1, width_ratio=1.2)
    records = {coverage.GRID[0]: record}
    assert len(coverage.false_verdicts(records)[1]) == 1
    assert len(coverage.zero_widths(records)[1]) == 1
    assert len(coverage.widths("accuracy", records)[1]) == 1
    assert coverage.widths("auc", records)[1] == []

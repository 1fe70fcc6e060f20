"""The arithmetic against figures computed by R, pROC, statsmodels, SciPy and scikit-learn."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm

from onrecord.stats.groups import Grouping
from onrecord.stats.metrics import measure, point
from onrecord.stats.proportions import mcnemar, wilson
from onrecord.stats.scoring import difference, estimate
from onrecord.stats.values import Z95, Output, Sample
from onrecord.stats.verdicts import holm

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())


def cases(section):
    return pytest.mark.parametrize(
        ("given", "expected"),
        [
            pytest.param(case["input"], expected, id=f"{case['id']}-{expected['tool'].split()[0]}")
            for case in REFERENCE[section]
            for expected in case["expected"]
        ],
    )


def close(expected):
    return pytest.approx(expected, abs=1e-9, rel=0)


@cases("wilson")
def test_wilson(given, expected):
    found = wilson(**given)
    assert [found.low, found.high] == close(expected["ci"])


@cases("wilson")
def test_accuracy_of_ungrouped_rows_gets_the_plain_wilson_interval(given, expected):
    rows = np.arange(given["n"])
    sample = Sample(np.ones_like(rows), rows, 2, 1, rows)
    found = estimate("accuracy", sample, Output((rows < given["k"]).astype(int), None, False))
    assert [found.low, found.high] == close(expected["ci"])


@cases("mcnemar")
def test_mcnemar(given, expected):
    assert mcnemar(given["only_a_right"], given["only_b_right"]) == close(expected["p"])


@cases("holm")
def test_holm(given, expected):
    assert holm(given["p"]) == close(expected["adjusted"])


@cases("delong")
def test_two_scored_models(given, expected):
    rows = np.arange(len(given["y"]))
    sample = Sample(np.array(given["y"]), rows, 2, 1, rows)
    a, b = (output_from(np.array(given[name], dtype=float)) for name in ("score_a", "score_b"))
    compute = {"pROC": delong, "scikit-learn": values, "statsmodels": paired_accuracy}
    found = compute[expected["tool"].split()[0]](sample, a, b)
    for name in expected.keys() - {"tool", "call", "warnings"}:
        assert found[name] == close(expected[name]), name


def output_from(scores):
    return Output((scores >= 0.5).astype(int), np.c_[-scores, scores], False)


def delong(sample, a, b):
    """pROC's plain statistics, built on our variances. What we display is more cautious."""
    a, b = measure("auc", sample, a), measure("auc", sample, b)
    var_a, var_b, var_gap = (
        Grouping(sample).spread(influence, a.shares, a.by_class).variance
        for influence in (a.influence, b.influence, a.influence - b.influence)
    )
    arms = np.array([-Z95, Z95])
    z = (a.value - b.value) / math.sqrt(var_gap) if var_gap else 0
    return {
        "auc_a": a.value,
        "auc_b": b.value,
        "var_a": var_a,
        "var_b": var_b,
        "cov": (var_a + var_b - var_gap) / 2,
        "wald_ci_a": np.clip(a.value + arms * math.sqrt(var_a), 0, 1),
        "wald_ci_b": np.clip(b.value + arms * math.sqrt(var_b), 0, 1),
        "z": z,
        "p": 2 * norm.sf(abs(z)),
        "diff_ci": a.value - b.value + arms * math.sqrt(var_gap),
    }


def values(sample, a, b):
    names = {"auc": "auc", "ap": "average_precision", "macro_f1": "macro_f1", "mcc": "mcc"}
    return {
        f"{short}_{side}": point(metric, sample, output)
        for short, metric in names.items()
        for side, output in (("a", a), ("b", b))
    }


def paired_accuracy(sample, a, b):
    found = difference("accuracy", sample, a, b)
    disagreements, lead = np.sum(a.predicted != b.predicted), found.value * found.n
    return {
        "only_a_right": (disagreements + lead) / 2,
        "only_b_right": (disagreements - lead) / 2,
        "p": found.p,
    }

"""How often `time-shift` and `test-shift` fail, on generated corpora with and without a shift.

Run `python -m benchmarks.shifts [CORPORA_OF_EACH_KIND]`. Each corpus has a column of dates that
nobody names, and its latest fifth is supplied as the test set, so it tries both checks.
"""

import sys
from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.tables import print_header, print_row
from onrecord.cache import Cache
from onrecord.checks.shifts import Comparison, falls_between, judged
from onrecord.evaluation.forward import forward_tests
from onrecord.evaluation.probe import Probe
from onrecord.evaluator import Evaluator
from onrecord.study.settings import Settings
from onrecord.study.study import Frames, Study

COMMON_WORDS, CLASS_WORDS, LENGTH = 300, 15, 14


class Kind(NamedTuple):
    rows: int
    shares: tuple[float, ...] = (1, 1)
    later_shares: tuple[float, ...] | None = None
    group_rows: int = 1
    signal: float = 0.25
    changed: float = 0.0  # of the latest fifth, the share of texts whose telling words are new


KINDS = {
    "100 rows": Kind(100),
    "400 rows": Kind(400),
    "400 rows, weak signal": Kind(400, signal=0.1),
    "10,000 rows": Kind(10_000),
    "1,000 rows in groups of 10": Kind(1_000, group_rows=10),
    "1,500 rows, 5% in one class": Kind(1_500, (19, 1)),
    "1,000 rows, 20 classes": Kind(1_000, (1,) * 20),
    "1,000 rows, mix from 4:1 to 1:4": Kind(1_000, (4, 1), (1, 4)),
    "1,000 rows, 4 classes, mix reversed": Kind(1_000, (8, 4, 2, 1), (1, 2, 4, 8)),
    "Shifted: 400 rows, 60% of later texts": Kind(400, signal=0.35, changed=0.6),
    "Shifted: 2,500 rows, 17% of later texts": Kind(2_500, changed=0.17),
}


def corpus(kind: Kind, seed: int) -> pl.DataFrame:
    draws, classes = np.random.default_rng(seed), len(kind.shares)
    groups = np.arange(kind.rows) // kind.group_rows
    is_later = np.arange(kind.rows) >= 0.8 * kind.rows
    earlier, later = (
        draws.choice(classes, kind.rows, p=np.divide(shares, sum(shares)))[groups]
        for shares in (kind.shares, kind.later_shares or kind.shares)
    )
    labels, shape = np.where(is_later, later, earlier), (kind.rows, LENGTH)
    # A group shares its label and how hard its texts are, so its rows go wrong together.
    signal = kind.signal * draws.uniform(0.5, 1.5, kind.rows)[groups]
    topics = np.where(
        draws.random(shape) < 0.85, labels[:, None], draws.integers(classes, size=shape)
    )
    topics += classes * (is_later & (draws.random(kind.rows) < kind.changed))[:, None]
    telling = COMMON_WORDS + CLASS_WORDS * topics + draws.integers(CLASS_WORDS, size=shape)
    common = draws.integers(COMMON_WORDS, size=shape)
    words = np.where(draws.random(shape) < signal[:, None], telling, common)
    minutes = np.arange(kind.rows).astype("timedelta64[m]")
    return pl.DataFrame(
        {
            "text": words,
            "label": [f"class {label}" for label in labels],
            "thread": groups,
            "sent": np.datetime64("2025-01-01", "us") + 50 * minutes,
            "split": np.where(is_later, "test", "train"),
        }
    )


def statuses(frame: pl.DataFrame) -> list[str]:
    """Of both checks, without the rest of a build."""
    settings = Settings(data={"label": "label", "group": "thread"}, models=["tfidf_svm"])
    evaluator = Evaluator(Study(None, settings, True, Frames(frame)), Cache(None), "", str)
    setup, model = evaluator.setup, evaluator.evaluated("tfidf_svm")
    over_time = [(one.earlier, one.later) for one in forward_tests(Probe(setup))]
    found = []
    for pairs in (over_time, [(model.validation[-1], model.predictions)]):
        falls = [fall for pair in pairs for fall in falls_between(setup.dataset, *pair)]
        comparisons = [Comparison(fall, "", "", "") for fall in falls]
        found.append(judged(comparisons)[0] if falls else "not-applicable")
    return found


def main(corpora: int) -> None:
    print_header(["Corpus", "`time-shift` fails", "passes", "`test-shift` fails", "passes"])
    for title, kind in KINDS.items():
        by_check = zip(*(statuses(corpus(kind, seed)) for seed in range(corpora)), strict=True)
        counts = map(Counter, by_check)
        shares = (count[status] / corpora for count in counts for status in ("fail", "pass"))
        print_row([title, *(f"{share:.0%}" for share in shares)])


if __name__ == "__main__":
    with threadpool_limits(1):
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)

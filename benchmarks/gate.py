"""How often `diff --fail-if-worse 0` fails, when nothing has really changed.

Run `python -m benchmarks.gate [STUDIES_OF_EACH_KIND]`. Each study is generated, trained, stored
as a snapshot, changed and trained again. Only the diagnostics and the site are left out.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.shifts import Kind, corpus
from benchmarks.tables import print_header, print_row
from onrecord.cache import Cache
from onrecord.evaluation.metric_figures import metric_figures
from onrecord.evaluator import Evaluator
from onrecord.history.diff import Diff
from onrecord.history.snapshots import Snapshots
from onrecord.history.writing import write_snapshot
from onrecord.rescoring import rescore
from onrecord.results import Results
from onrecord.site.diffs import gate_words
from onrecord.study.settings import Settings
from onrecord.study.study import Frames, Study

MODEL = "tfidf_svm"


class Change(NamedTuple):
    replaced: float = 0.0  # the share of rows that give way to fresh ones of the same kind
    seed: int = 0


STUDIES = {
    "400 rows, holdout": (Kind(400), "holdout"),
    "400 rows, folds": (Kind(400), "folds"),
    "1,000 rows in groups of 10, holdout": (Kind(1_000, group_rows=10), "holdout"),
    "2,000 rows, 10% in one class, holdout": (Kind(2_000, (9, 1)), "holdout"),
}
CHANGES = {
    "Another seed": Change(seed=1),
    "A fifth of the rows replaced": Change(replaced=0.2),
}


def evaluated(
    folder: Path, frame: pl.DataFrame, method: str, change: Change
) -> tuple[Study, Results]:
    settings = Settings(
        data={"text": "text", "label": "label", "group": "thread"},
        split={"method": method},
        models=[MODEL],
        seed=change.seed,
    )
    study = Study(folder, settings, frames=Frames(frame.select("text", "label", "thread"), None))
    evaluator = Evaluator(study, Cache(None), "", str)
    results = evaluator.gathered({MODEL: evaluator.evaluated(MODEL)}, MODEL)
    results.figures.update(metric_figures(results, MODEL))
    return study, results


def failures(kind: Kind, method: str, seed: int) -> list[bool]:
    """For each change, whether the gate fails it."""
    pool, failed = corpus(kind._replace(rows=2 * kind.rows), seed), []
    with TemporaryDirectory() as scratch:
        study, results = evaluated(Path(scratch), pool.head(kind.rows), method, Change())
        write_snapshot(study, "before", results, {}, None)
        snapshot = Snapshots.of(study)["before"]
        for change in CHANGES.values():
            frame = pool.slice(round(change.replaced * kind.rows), kind.rows)
            _, later = evaluated(Path(scratch), frame, method, change)
            diff = Diff(snapshot.read()[0], later, rescore(snapshot, later, None), {}, {})
            assert diff.gate is not None
            failed.append(gate_words(diff, 0)[0])
    return failed


def main(studies: int) -> None:
    print_header(["Study", *CHANGES])
    for title, (kind, method) in STUDIES.items():
        by_change = zip(*(failures(kind, method, seed) for seed in range(studies)), strict=True)
        print_row([title, *(f"{sum(failed) / studies:.1%}" for failed in by_change)])


if __name__ == "__main__":
    with threadpool_limits(1):
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)

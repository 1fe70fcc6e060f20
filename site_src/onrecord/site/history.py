"""What /history shows. Each entry is cached, so a prose edit opens no snapshot."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from onrecord.arrays import Keys
from onrecord.history.snapshots import TODAY, Snapshot
from onrecord.history.stored import SplitRows
from onrecord.records.figures import Figures
from onrecord.records.record import Record
from onrecord.results import UNTESTED, Figure, Finding, Results
from onrecord.site.diffs import DiffText, described, diff_of, name_of, subject_title
from onrecord.stats.metrics import METRICS
from onrecord.study.settings import Settings
from onrecord.wording import counted


def address_of(name: str) -> str:
    return f"history/{name if name == TODAY else f'snapshots/{name}'}/index.html"


class Entry(NamedTuple):
    """A snapshot, or today, and how it differs from the snapshot before it."""

    name: str
    date: str
    subject: str
    scores: dict[str, Figure]  # the subject's, by metric
    test_rows: int
    checks: dict[str, Finding]
    diff: DiffText | None = None
    has_new_test_set: bool = False
    rescored: dict[str, float | None] | None = None  # the earlier subject, on all these test rows

    @property
    def address(self) -> str:
        return address_of(self.name)


def entry_of(earlier: Figures | None, figures: Figures, settings: Settings) -> Entry:
    results, leading = figures.results, [n for n, metric in METRICS.items() if metric.can_lead]
    entry = Entry(
        name_of(figures),
        figures.snapshot.header["date"] if figures.snapshot else "",
        subject_title(results),
        {n: results.figures[id] for n in leading if (id := f"{results.subject}.{n}") in figures},
        len(results.predictions[results.subject].keys),
        {name: found._replace(private="") for name, found in results.checks.items()},
    )
    if earlier is None:
        return entry
    diff = diff_of(earlier, figures, settings)
    is_whole = len(diff.rescored.predictions.keys) == entry.test_rows
    return entry._replace(
        diff=described(diff, name_of(earlier), entry.name),
        has_new_test_set=not (diff.test_rows.is_same and diff.pairing.has_same_classes),
        rescored={n: change.old.value for n, change in diff.subject.items()} if is_whole else None,
    )


def tested_texts(results: Results | SplitRows) -> Keys:
    return np.sort(results.rows.hashes.text[results.tested_in != UNTESTED])


@dataclass
class History:
    figures: Figures
    settings: Settings
    records: dict[str, Record]

    def __bool__(self) -> bool:
        return bool(self.figures.snapshots)

    @property
    def metric(self) -> str:
        return self.figures.results.subject_metric

    @cached_property
    def entries(self) -> list[Entry]:
        """Oldest first, and today last."""
        figures, snapshots = self.figures, list(self.figures.snapshots)
        if not snapshots:
            return []
        last_read: dict[str, Figures] = {}

        def read(snapshot: Snapshot) -> Figures:
            """One at a time, so that memory does not grow with their number."""
            found = last_read.get(snapshot.name) or Figures.of(
                snapshot, figures.snapshots, keep=False
            )
            last_read.clear()
            return last_read.setdefault(snapshot.name, found)

        def entry(earlier: Snapshot | None, later: Snapshot | None) -> Entry:
            old = read(earlier) if earlier else None
            return entry_of(old, read(later) if later else figures, self.settings)

        figures.rescored(snapshots[-1].name)  # for results.json, whether or not the entry is cached
        today = (figures.key, self.settings.checks)
        return [
            figures.cache.get(
                ("history", earlier and earlier.key, later.key if later else today),
                partial(entry, earlier, later),
            )
            for earlier, later in zip([None, *snapshots], [*snapshots, None], strict=True)
        ]

    @cached_property
    def decisions(self) -> dict[str, list[str]]:
        """By snapshot, the records that are pinned to it."""
        pinned: dict[str, list[str]] = {}
        for name, record in self.records.items():
            if record.as_of:
                pinned.setdefault(record.as_of, []).append(name)
        return pinned

    @cached_property
    def reuse(self) -> str:
        """How worn the test rows are."""

        def count() -> tuple[int, int]:
            today, same, mostly = tested_texts(self.figures.results), 0, 0
            for snapshot in self.figures.snapshots:
                then = tested_texts(snapshot.read_rows())
                same += np.array_equal(today, then)
                mostly += bool(2 * np.isin(today, then).sum() >= len(today))
            return same, mostly - same

        same, mostly = self.figures.cache.get(("reuse", self.figures.key), count)
        total = counted(len(self.figures.snapshots), "snapshot")
        words = f"Of {total}, {same or 'none'} used the same test rows as today"
        if not mostly:
            return f"{words}."
        return f"{words}, and {mostly}{' more' if same else ''} used at least half of them."

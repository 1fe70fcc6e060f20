"""What changed between a snapshot and later results. `site.diffs` puts it into words."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from onrecord.arrays import Ints
from onrecord.history.pairing import Pairing
from onrecord.history.snapshots import Rescored
from onrecord.results import UNTESTED, Figure, Finding, Predictions, Results
from onrecord.stats.labelling import agree
from onrecord.stats.metrics import METRICS, labels_of
from onrecord.stats.scoring import Scorer
from onrecord.stats.values import NO_ANSWER, Difference, Estimate
from onrecord.stats.verdicts import holm


class RowChanges(NamedTuple):
    before: int
    after: int
    added: int
    removed: int
    relabelled: int
    edited: int

    @property
    def is_same(self) -> bool:
        return not (self.added or self.removed or self.relabelled or self.edited)


class Change(NamedTuple):
    """Two models on the same rows and labels."""

    old: Estimate
    new: Estimate
    difference: Difference  # new minus old


class Gate(NamedTuple):
    metric: str
    # The interval of how much worse the subject is. Below zero, it is better.
    least_loss: float
    most_loss: float


@dataclass(frozen=True)
class Diff:
    old: Results
    new: Results
    rescored: Rescored
    old_settings: dict[str, str]
    new_settings: dict[str, str]

    @cached_property
    def pairing(self) -> Pairing:
        return Pairing(self.old, self.new)

    @cached_property
    def rows(self) -> RowChanges:
        return self.changes_among(*(np.arange(len(r.rows.keys)) for r in (self.old, self.new)))

    @cached_property
    def test_rows(self) -> RowChanges:
        old = np.flatnonzero(self.old.tested_in != UNTESTED)
        return self.changes_among(old, self.pairing.test_rows)

    @property
    def is_same_test(self) -> bool:
        """Whether the old subject, rescored, meets just the test that it was recorded on."""
        is_whole = len(self.rescored.predictions.keys) == self.test_rows.after
        return self.test_rows.is_same and self.pairing.has_same_classes and is_whole

    def changes_among(self, old: Ints, new: Ints) -> RowChanges:
        pairing = self.pairing
        kept = new[np.isin(pairing.old_rows[new], old)]
        texts = self.old.rows.hashes.text[pairing.old_rows[kept]], self.new.rows.hashes.text[kept]
        return RowChanges(
            before=len(old),
            after=len(new),
            added=len(new) - len(kept),
            removed=len(old) - len(kept),
            relabelled=int(pairing.is_relabelled[kept].sum()),
            edited=int(np.sum(texts[0] != texts[1])),
        )

    @property
    def gone_classes(self) -> dict[str, str | None]:
        """Each with the class that most of its rows now have, if there is one."""
        classes = dict(enumerate(self.new.target.classes))
        became = zip(self.old.target.classes, self.pairing.classes.tolist(), strict=True)
        return {old: classes.get(new) for old, new in became if old != classes.get(new)}

    @property
    def new_classes(self) -> list[str]:
        followed = set(self.pairing.classes.tolist())
        return [name for place, name in enumerate(self.new.target.classes) if place not in followed]

    @property
    def settings(self) -> dict[str, tuple[str | None, str | None]]:
        old, new = self.old_settings, self.new_settings
        both = {name: (old.get(name), new.get(name)) for name in sorted(old | new)}
        return {name: pair for name, pair in both.items() if pair[0] != pair[1]}

    @property
    def checks(self) -> dict[str, tuple[Finding, Finding]]:
        both = {n: (self.old.checks.get(n), found) for n, found in self.new.checks.items()}
        return {n: (old, new) for n, (old, new) in both.items() if old and old.status != new.status}

    def recorded(self, metric: str) -> Figure | None:
        return self.old.figures.get(f"{self.old.subject}.{metric}")

    def beside(self, old: Predictions, model: str) -> Predictions:
        """A new model's predictions for the same rows."""
        new = self.new.predictions[model]
        return new[np.searchsorted(new.keys, old.keys)]

    def changes(
        self, old: Predictions, model: str, metrics: list[tuple[str, int | None]]
    ) -> list[Change]:
        scorer, new = Scorer(self.new.sample(old)), self.beside(old, model)
        return [
            Change(
                scorer.estimate(metric, old.output, label),
                scorer.estimate(metric, new.output, label),
                scorer.difference(metric, new.output, old.output, label),
            )
            for metric, label in metrics
        ]

    @cached_property
    def subject(self) -> dict[str, Change]:
        """By each metric that both subjects have, the study's own first."""
        old = self.rescored.predictions
        if not len(old.keys):
            return {}
        usual = {name: metric for name, metric in METRICS.items() if not metric.is_about_answering}
        overall = [name for name, metric in usual.items() if not metric.per_label]
        labels = old.output.predicted, self.new.predictions[self.new.subject].output.predicted
        if any(given is not None and NO_ANSWER in given for given in labels):
            overall.append("no_answer")
        elif not self.new.target.is_multilabel:
            overall.remove("micro_f1")  # it would repeat accuracy
        asked: dict[str, int | None] = dict.fromkeys([self.new.metric, *overall])
        if (positive := self.new.target.positive) is not None:
            asked |= {name: positive for name, metric in usual.items() if metric.per_label}
        found = zip(asked, self.changes(old, self.new.subject, list(asked.items())), strict=True)
        return {name: change for name, change in found if change.difference.low is not None}

    @property
    def class_metric(self) -> str:
        """A label that is given too freely costs no other label its recall, as a class does."""
        return "f1" if self.new.target.is_multilabel else "recall"

    @cached_property
    def classes(self) -> dict[str, Change]:
        """Those that are shown to have moved, allowing for how many classes there are."""
        classes, old = self.new.target.classes, self.rescored.predictions
        if not len(old.keys):
            return {}
        each: list[tuple[str, int | None]] = [(self.class_metric, n) for n in range(len(classes))]
        found = self.changes(old, self.new.subject, each)
        chances = holm([1.0 if c.difference.p is None else c.difference.p for c in found])
        return {n: c for n, c, p in zip(classes, found, chances, strict=True) if p < 0.05}

    @cached_property
    def models(self) -> dict[str, Change]:
        """The models that both have, by the study's metric, on the test rows that both have."""
        pairing, metric = self.pairing, self.new.metric
        rows = pairing.test_rows[pairing.is_answered[pairing.test_rows]]
        names = [n for n, card in self.new.models.items() if card.kind != "baseline"]
        return {
            name: self.changes(pairing.answers(old, rows), name, [(metric, None)])[0]
            for name in names
            if len(rows) and name in self.old.models and (old := self.old.predictions[name])
        }

    @cached_property
    def fixed_and_broken(self) -> tuple[int, int] | None:
        old = self.rescored.predictions
        outputs = old.output, self.beside(old, self.new.subject).output
        if not len(old.keys) or any(output.predicted is None for output in outputs):
            return None
        was_right, is_right = (agree(labels_of(output), old.truth) for output in outputs)
        return int(np.sum(is_right & ~was_right)), int(np.sum(was_right & ~is_right))

    @property
    def is_unmoved(self) -> bool:
        """Whether both subjects get the same rows right, and the same score to three places."""
        first = next(iter(self.subject.values()), None)
        gap = first.difference.value if first else None
        return self.fixed_and_broken == (0, 0) and gap is not None and round(gap, 3) == 0

    @property
    def gate(self) -> Gate | None:
        """By the study's metric or, if either subject lacks it, the first that both have."""
        for metric, change in self.subject.items():
            low, high = change.difference.low, change.difference.high
            assert low is not None
            assert high is not None
            ends = (low, high) if METRICS[metric].lower_is_better else (-high, -low)
            return Gate(metric, *ends)
        return None

"""A finished model: fitted, calibrated, and with its threshold set."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.features.store import Store
from onrecord.models.calibration import Calibration
from onrecord.models.fitting import Fit, judge_rows
from onrecord.stats.values import Output

POOLED = -1


@dataclass(frozen=True)
class Rule:
    """How scores become probabilities and labels."""

    calibration: Calibration
    positive: int | None
    threshold: float | None  # with none, the top class wins
    own_labels: bool
    has_scores: bool = True

    def apply(self, scores: Floats, own: Ints) -> Output:
        if not self.has_scores:
            return Output(own, None, False)
        probabilities = self.calibration.probabilities(scores)
        if self.own_labels:
            return Output(own, probabilities, True)
        if self.positive is None or self.threshold is None:
            return Output(probabilities.argmax(axis=1), probabilities, True)
        flagged = probabilities[:, self.positive] >= self.threshold
        return Output(np.where(flagged, self.positive, 1 - self.positive), probabilities, True)


@dataclass(frozen=True)
class Member:
    fit: Fit
    rule: Rule
    options: dict[str, Any]


@dataclass(frozen=True)
class Trained:
    members: dict[int, Member]  # by domain; the POOLED one serves any domain without its own
    validation_rows: Ints
    validation: Output
    notes: list[str]

    def predict(self, store: Store, rows: Ints) -> Output:
        owner = owners_of(store.texts.domains[rows], list(self.members))
        parts: list[tuple[Ints, Output]] = []
        for domain in np.unique(owner).tolist():
            member, places = self.members[domain], np.flatnonzero(owner == domain)
            parts.append(
                (places, member.rule.apply(*judge_rows([member.fit], store, rows[places])[0]))
            )
        return merged(parts)[1]


def owners_of(domains: Ints, with_members: list[int]) -> Ints:
    return np.where(np.isin(domains, with_members), domains, POOLED)


def merged(parts: list[tuple[Ints, Output]]) -> tuple[Ints, Output]:
    """Outputs on disjoint rows as one, in the order of the rows."""
    rows = np.concatenate([rows for rows, _ in parts])
    order = np.argsort(rows)
    predicted = np.concatenate([output.predicted for _, output in parts])
    scores = [output.scores for _, output in parts if output.scores is not None]
    if len(scores) < len(parts):
        return rows[order], Output(predicted[order], None, False)
    return rows[order], Output(predicted[order], np.vstack(scores)[order], True)

"""Does the average hide somewhere that the model fails?"""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from onrecord.arrays import Floats, Ints, Mask
from onrecord.data.scopes import ranges, slice_values
from onrecord.evaluation.evidence import NEEDS_LABELS, NEEDS_TRAINING, Evidence
from onrecord.results import Finding, Results, figure_id
from onrecord.stats.labelling import agree
from onrecord.stats.scoring import difference
from onrecord.stats.values import Difference
from onrecord.wording import counted, decimals, percent, quoted

LEAST_ROWS = 20
TELLING_EXCESS = 0.2
GROSS_EXCESS = 0.25  # a slice that could not show even this much has no power
NOTABLE_LOSS, TELLING_LOSS = 0.1, 0.5  # shares of the gain over chance


class Slice(NamedTuple):
    public: str
    private: str
    rows: Mask  # among the test rows


def slices(evidence: Evidence) -> Iterator[Slice]:
    dataset, test = evidence.dataset, evidence.split.test
    for span, rows in ranges(dataset.texts.tokens.lengths[test].astype(float)).items():
        yield Slice(f"texts of {span} tokens", "", rows)
    for scope in evidence.results.scopes.values():
        yield Slice(f"texts where {scope.column} is {quoted(scope.value)}", "", scope.members[test])
    for column in dataset.texts.others:
        if column.name not in [*dataset.settings.slices, dataset.settings.domain]:
            for value, rows in slice_values(column[test]).items():
                private = f"That value of {quoted(column.name)} is {quoted(value)}."
                yield Slice(f"texts with one value of {quoted(column.name)}", private, rows)


def class_error_rates(truth: Ints, wrong: Mask, among: Mask) -> Floats:
    """For each row, how often its class is mistaken among these rows, or failing that all rows."""
    counted_in = among | ~np.isin(truth, truth[among])
    return (np.bincount(truth, wrong & counted_in) / np.bincount(truth, counted_in).clip(1))[truth]


def chance_of_errors(errors: float, rows: float, usual_rate: float) -> float:
    """The binomial chance of this many errors or more."""
    return float(betainc(errors, rows - errors + 1, usual_rate)) if errors else 1.0


def weak_slice(evidence: Evidence) -> Finding:
    """A slice is held to the error rate of its mix of classes, so a hard class is no finding."""
    predictions = evidence.subject
    if predictions.output.predicted is None:
        return NEEDS_LABELS
    wrong = ~agree(predictions.output.predicted, predictions.truth)
    classes = evidence.dataset.strata[evidence.split.test]
    usual = class_error_rates(classes, wrong, np.ones(len(wrong), dtype=bool))
    groups = np.unique(evidence.dataset.groups[evidence.split.test], return_inverse=True)[1]
    most_rows = len(wrong) - LEAST_ROWS
    searched = [one for one in slices(evidence) if LEAST_ROWS <= one.rows.sum() <= most_rows]
    if not searched:
        reason = f"No slice has {LEAST_ROWS} test rows with as many outside it."
        return Finding("not-applicable", reason)
    weak, judged = [], 0
    for place, (_, _, rows) in enumerate(searched):
        residual = wrong[rows] - wrong[rows].mean()
        clustered = np.sum(np.bincount(groups[rows], residual) ** 2)
        inflation = max(1, clustered / max(np.sum(residual**2), 1e-9))
        errors, size = wrong[rows].sum() / inflation, rows.sum() / inflation
        usual_rate = float(usual[rows].mean())
        gross_errors = size * min(usual_rate + GROSS_EXCESS, 1)
        judged += chance_of_errors(gross_errors, size, usual_rate) * len(searched) < 0.05
        if chance_of_errors(errors, size, usual_rate) * len(searched) < 0.05:
            weak.append((wrong[rows].mean() - usual_rate, place))
    search = counted(len(searched), "slice")
    if not weak and not judged:
        return Finding("not-applicable", f"None of {search} has rows enough to show a weakness.")
    if not weak:
        facts = f"None of {search}, by length and by column, is shown to be weaker."
        if judged < len(searched):
            facts += f" Too small to tell either way: {len(searched) - judged} of them."
        return Finding("pass", facts)
    public, private, rows = searched[max(weak)[1]]
    inside = wrong[rows].mean()
    outside = float(class_error_rates(classes, wrong, ~rows)[rows].mean())
    return Finding(
        "fail" if inside - outside >= TELLING_EXCESS and inside >= 2 * outside else "note",
        f"It mislabels {percent(inside)} of the {rows.sum():,} test {public}, against "
        f"{percent(outside)} elsewhere at the same mix of labels. That allows for searching "
        f"{search}.",
        "Report that slice on its own, and train on more texts like it or keep the model away "
        "from them.",
        private,
    )


class Move(NamedTuple):
    """The probe on one domain's test rows: trained there, and trained on another domain."""

    loss: float  # the share of its gain over chance
    at_home: float
    drop: Difference
    source: str
    target: str

    @property
    def could_be_telling(self) -> bool:
        return self.drop.high is None or self.drop.high >= TELLING_LOSS * (self.at_home - 0.5)


def moves_between_domains(results: Results) -> Iterator[Move]:
    """Only into domains where the probe trained there has a gain to lose."""
    trained = {
        key: name
        for key, scope in results.scopes.items()
        if scope.is_domain and (name := figure_id("transfer", scope.value)) in results.predictions
    }
    for (target, native), (source, foreign) in permutations(trained.items(), 2):
        home, away = results.scoped(native, target), results.scoped(foreign, target)
        if len(home.keys) and results.beats_chance(native + target, "auc"):
            drop = difference("auc", results.sample(home), home.output, away.output)
            at_home = results.figures[f"{native}{target}.auc"].value
            assert drop.value is not None
            names = (quoted(results.scopes[key].value) for key in (source, target))
            yield Move(drop.value / (at_home - 0.5), at_home, drop, *names)


def domain_shift(evidence: Evidence) -> Finding:
    if evidence.diagnostics is None:
        return NEEDS_TRAINING
    if not (moves := list(moves_between_domains(evidence.results))):
        return Finding(
            "not-applicable",
            "This needs two domains whose rows differ in their labels, and a simple model that is "
            "shown to beat chance in one of them.",
        )
    notable = [move for move in moves if move.loss >= NOTABLE_LOSS]
    shown = [one for one in notable if one.drop.p is not None and one.drop.p * len(moves) < 0.05]
    worst = max(shown or moves, key=lambda move: move.loss)
    away = worst.at_home - worst.loss * (worst.at_home - 0.5)
    facts = (
        f"On {worst.target} texts, a simple model trained on {worst.source} gets AUC "
        f"{decimals(away)}, and one trained on {worst.target} gets {decimals(worst.at_home)}."
    )
    if not shown and any(move.could_be_telling for move in moves):
        return Finding("not-applicable", f"The test rows are too few to tell. {facts}")
    if not shown:
        return Finding("pass", f"No move between domains is shown to cost much. {facts}")
    remedy = (
        "Expect less in a new domain, and label some of its texts before relying on the "
        "model there."
    )
    return Finding("fail" if worst.loss >= TELLING_LOSS else "note", facts, remedy)

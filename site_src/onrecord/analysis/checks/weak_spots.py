"""Does the average hide somewhere that the model fails?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from onrecord.analysis.evidence import NEEDS_TRAINING, Evidence
from onrecord.arrays import Floats, Ints, Mask
from onrecord.corpus.scopes import ranges, slice_values
from onrecord.results import Finding, figure_id
from onrecord.stats.metrics import difference
from onrecord.wording import counted, decimals, percent, quoted

LEAST_ROWS = 20
TELLING_EXCESS = 0.2
NOTABLE_LOSS, TELLING_LOSS = 0.1, 0.5  # shares of the gain over chance


class Slice(NamedTuple):
    public: str
    private: str
    rows: Mask  # among the test rows


def slices(evidence: Evidence) -> Iterator[Slice]:
    corpus, test = evidence.corpus, evidence.corpus.test
    for span, rows in ranges(corpus.texts.tokens.lengths[test].astype(float)).items():
        yield Slice(f"texts of {span} tokens", "", rows)
    for scope in evidence.results.scopes.values():
        yield Slice(f"texts where {scope.column} is {quoted(scope.value)}", "", scope.members[test])
    for column in corpus.others:
        if column.name not in [*corpus.settings.slices, corpus.settings.domain]:
            for value, rows in slice_values(column[test]).items():
                private = f"That value of {quoted(column.name)} is {quoted(value)}."
                yield Slice(f"texts with one value of {quoted(column.name)}", private, rows)


def class_error_rates(truth: Ints, wrong: Mask, among: Mask) -> Floats:
    """For each row, how often its class is mistaken among these rows, or failing that all rows."""
    counted_in = among | ~np.isin(truth, truth[among])
    return (np.bincount(truth, wrong & counted_in) / np.bincount(truth, counted_in).clip(1))[truth]


def weak_slice(evidence: Evidence) -> Finding:
    """A slice is held to the error rate of its mix of classes, so a hard class is no finding."""
    run = evidence.subject
    wrong = run.output.predicted != run.truth
    usual = class_error_rates(run.truth, wrong, np.ones(len(wrong), dtype=bool))
    groups = np.unique(evidence.corpus.groups[run.rows], return_inverse=True)[1]
    searched = [
        s for s in slices(evidence) if LEAST_ROWS <= s.rows.sum() <= len(wrong) - LEAST_ROWS
    ]
    if not searched:
        return Finding(
            "not-applicable", f"No slice has {LEAST_ROWS} test rows with as many outside it."
        )
    weak = []
    for place, (_, _, rows) in enumerate(searched):
        residual = wrong[rows] - wrong[rows].mean()
        clustered = np.sum(np.bincount(groups[rows], residual) ** 2)
        inflation = max(1, clustered / max(np.sum(residual**2), 1e-9))
        errors, size = wrong[rows].sum() / inflation, rows.sum() / inflation
        tail = betainc(errors, size - errors + 1, usual[rows].mean()) if errors else 1.0
        if tail * len(searched) < 0.05:
            weak.append((wrong[rows].mean() - usual[rows].mean(), place))
    search = counted(len(searched), "slice")
    if not weak:
        return Finding("pass", f"None of {search}, by length and by column, is shown to be weaker.")
    public, private, rows = searched[max(weak)[1]]
    inside, outside = wrong[rows].mean(), class_error_rates(run.truth, wrong, ~rows)[rows].mean()
    return Finding(
        "fail" if inside - outside >= TELLING_EXCESS and inside >= 2 * outside else "note",
        f"It mislabels {percent(inside)} of the {rows.sum():,} test {public}, against "
        f"{percent(outside)} elsewhere at the same class mix. That allows for searching {search}.",
        (
            "Report that slice on its own, and train on more texts like it or keep the model "
            "away from them."
        ),
        private,
    )


def domain_shift(evidence: Evidence) -> Finding:
    results = evidence.results
    if evidence.diagnostics is None:
        return NEEDS_TRAINING
    trained = {
        key: name
        for key, scope in results.scopes.items()
        if scope.is_domain and (name := figure_id("transfer", scope.value)) in results.runs
    }
    moves = []
    for target, native in trained.items():
        for source, foreign in trained.items():
            home, away = results.scoped(native, target), results.scoped(foreign, target)
            if source != target and home and away and len(home.rows):
                drop = difference("auc", results.sample(home), home.output, away.output)
                at_home = results.figures[f"{native}{target}.auc"].value
                if drop.value is not None and at_home > 0.5:
                    moves.append(
                        (drop.value / (at_home - 0.5), drop.value, drop.p, at_home, source, target)
                    )
    if not moves:
        return Finding("not-applicable", "This needs two domains that each hold two classes.")
    shown = [
        m for m in moves if m[0] >= NOTABLE_LOSS and m[2] is not None and m[2] * len(moves) < 0.05
    ]
    loss, fall, _, at_home, source, target = max(shown or moves)
    source, target = (quoted(results.scopes[key].value) for key in (source, target))
    facts = (
        f"On {target} texts, a simple model trained on {source} gets AUC "
        f"{decimals(at_home - fall)}, "
        f"and one trained on {target} gets {decimals(at_home)}."
    )
    if not shown:
        return Finding("pass", f"No move between domains is shown to cost much. {facts}")
    remedy = (
        "Expect less in a new domain, and label some of its texts before relying on the "
        "model there."
    )
    return Finding("fail" if loss >= TELLING_LOSS else "note", facts, remedy)

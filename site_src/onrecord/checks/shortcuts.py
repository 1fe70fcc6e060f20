"""Could something cheaper than reading have earned the score?"""

from typing import NamedTuple

import numpy as np

from onrecord.evaluation.evidence import NEEDS_TRAINING, Evidence
from onrecord.results import Finding
from onrecord.stats.labelling import has_label, labels_present
from onrecord.stats.metrics import METRICS, point
from onrecord.stats.values import Output, Sample
from onrecord.wording import decimals, percent, quoted, upper_first

MOST_OF_THE_WAY = 0.75
CUES = {"length": "length", "surface": "formatting"}  # what each baseline sees


class Shortcut(NamedTuple):
    """How much of the subject's gain over chance a baseline gets, in one scope."""

    share: float
    scope: str
    facts: str


def metric_for(evidence: Evidence) -> str:
    return "balanced_accuracy" if evidence.subject.output.scores is None else "auc"


def chance_level(evidence: Evidence, scope: str) -> float:
    predictions = evidence.results.scoped(evidence.results.subject, scope or None)
    is_yes_or_no = metric_for(evidence) == "auc" or evidence.dataset.target.is_multilabel
    return 0.5 if is_yes_or_no else 1 / len(np.unique(predictions.truth))


def shortcuts_of(evidence: Evidence, baseline: str) -> dict[str, Shortcut]:
    """Only where the baseline clearly beats chance, allowing for the scopes searched."""
    results, found = evidence.results, {}
    metric = metric_for(evidence)
    for scope in ["", *results.scopes]:
        theirs = results.figures.get(f"{baseline}{'.refitted' if scope else ''}{scope}.{metric}")
        ours = evidence.figure(metric, scope).value
        if theirs is None or theirs.low is None or ours is None:
            continue
        chance = chance_level(evidence, scope)
        margin = (theirs.value - theirs.low) * (1.6 if scope else 1.25)
        if theirs.value - margin <= chance or ours <= chance:
            continue
        share, cue = (theirs.value - chance) / (ours - chance), CUES[baseline]
        if where := results.scopes.get(scope):
            cue = f"where {where.column} is {quoted(where.value)}, {cue}"
        facts = (
            f"{upper_first(cue)} alone gets {'all' if share >= 1 else percent(share)} of the "
            f"model's gain over chance: {METRICS[metric].title} {decimals(theirs.value)} against "
            f"{decimals(ours)}."
        )
        found[scope] = Shortcut(share, scope, facts)
    return found


def worst(found: dict[str, Shortcut]) -> Shortcut:
    """The whole test set if it has the shortcut, or else the scope that shows it most."""
    if "" in found and found[""].share >= MOST_OF_THE_WAY:
        return found[""]
    return max(found.values(), key=lambda shortcut: shortcut.share)


def nothing_shown(evidence: Evidence, baseline: str) -> Finding:
    """A pass, if these rows could have shown the shortcut."""
    metric, chance, cue = metric_for(evidence), chance_level(evidence, ""), CUES[baseline]
    ours, theirs = evidence.figure(metric), evidence.results.figures[f"{baseline}.{metric}"]
    if ours.low is None or ours.low <= chance:
        return Finding("not-applicable", "The model shows no gain over chance to account for.")
    if theirs.high is None or theirs.high - chance >= MOST_OF_THE_WAY * (ours.value - chance):
        return Finding(
            "not-applicable",
            f"The test rows are too few to tell how much {cue} accounts for: alone it has "
            f"{METRICS[metric].title} {theirs}, against {decimals(ours.value)}.",
        )
    return Finding("pass", f"{upper_first(cue)} alone is not shown to beat chance.")


def length_shortcut(evidence: Evidence) -> Finding:
    if evidence.diagnostics is None:
        return NEEDS_TRAINING
    if not (found := shortcuts_of(evidence, "length")):
        return nothing_shown(evidence, "length")
    if (shortcut := worst(found)).share < MOST_OF_THE_WAY:
        return Finding("pass", shortcut.facts)
    remedy = "Gather texts whose lengths match across labels."
    if evidence.dataset.target.positive is not None and evidence.subject.output.scores is not None:
        remedy += " Until then, quote AUC at fixed length too."
    return Finding("fail", shortcut.facts, remedy)


def format_shortcut(evidence: Evidence) -> Finding:
    if evidence.diagnostics is None:
        return NEEDS_TRAINING
    if not (found := shortcuts_of(evidence, "surface")):
        return nothing_shown(evidence, "surface")
    if (shortcut := worst(found)).share < MOST_OF_THE_WAY:
        return Finding("pass", shortcut.facts)
    by_length = {scope: one.share for scope, one in shortcuts_of(evidence, "length").items()}
    beyond_length = {
        scope: one
        for scope, one in found.items()
        if one.share >= MOST_OF_THE_WAY and one.share > by_length.get(scope, 0) + 0.1
    }
    if not beyond_length:
        return Finding("note", shortcut.facts, "Length explains it; deal with that first.")
    shortcut = worst(beyond_length)
    return Finding(
        "fail",
        f"{shortcut.facts} The strongest cue is {strongest_cue(evidence, shortcut.scope)}.",
        "Clean every text by one rule, unless the texts you will meet are formatted the same way.",
    )


def strongest_cue(evidence: Evidence, scope: str) -> str:
    assert evidence.diagnostics is not None
    rows = evidence.diagnostics.rows
    rows = rows[evidence.results.scopes[scope].scored[rows]] if scope else rows
    truth, measures = evidence.dataset.truth[rows], evidence.store.measures("surface")
    by_class = [
        Sample(has_label(truth, k).astype(int), rows, 2, 1, rows)
        for k in labels_present(truth)[:10]
    ]

    def separation(cue: str) -> float:
        output = Output(None, np.column_stack([-measures[cue][rows], measures[cue][rows]]), False)
        return max(abs((point("auc", sample, output) or 0) - 0.5) for sample in by_class)

    return max((cue for cue in measures if cue not in ("length", "characters")), key=separation)

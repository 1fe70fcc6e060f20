"""Could something cheaper than reading have earned the score?"""

from typing import NamedTuple

import numpy as np

from onrecord.arrays import Floats
from onrecord.evaluation.evidence import NEEDS_TRAINING, Evidence
from onrecord.results import Finding
from onrecord.stats.metrics import METRICS, point
from onrecord.stats.values import Output, Sample
from onrecord.wording import decimals, percent, quoted

MOST_OF_THE_WAY = 0.75


class Shortcut(NamedTuple):
    """How much of the subject's gain over chance a baseline gets, in one scope."""

    share: float
    scope: str
    metric: str
    baseline: float
    subject: float


def metric_for(evidence: Evidence) -> str:
    return "balanced_accuracy" if evidence.subject.output.scores is None else "auc"


def chance_level(evidence: Evidence, scope: str) -> float:
    predictions = evidence.results.scoped(evidence.results.subject, scope or None)
    return 0.5 if metric_for(evidence) == "auc" else 1 / len(np.unique(predictions.truth))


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
        if theirs.value - margin > chance and ours > chance:
            share = (theirs.value - chance) / (ours - chance)
            found[scope] = Shortcut(share, scope, metric, theirs.value, ours)
    return found


def worst(found: list[Shortcut]) -> Shortcut:
    """The whole test set if it has the shortcut, or else the scope that shows it most."""
    return max(
        found,
        key=lambda shortcut: (
            not shortcut.scope and shortcut.share >= MOST_OF_THE_WAY,
            shortcut.share,
        ),
    )


def described(evidence: Evidence, what: str, shortcut: Shortcut) -> str:
    scope = evidence.results.scopes.get(shortcut.scope)
    opening = (
        f"Where {scope.column} is {quoted(scope.value)}, {what}" if scope else what.capitalize()
    )
    how_far = "all" if shortcut.share >= 1 else percent(shortcut.share)
    return (
        f"{opening} alone gets {how_far} of the model's gain over chance: "
        f"{METRICS[shortcut.metric].title} {decimals(shortcut.baseline)} against "
        f"{decimals(shortcut.subject)}."
    )


def nothing_shown(evidence: Evidence, what: str, baseline: str) -> Finding:
    """A pass, if these rows could have shown the shortcut."""
    metric, chance = metric_for(evidence), chance_level(evidence, "")
    ours, theirs = evidence.figure(metric), evidence.results.figures[f"{baseline}.{metric}"]
    if ours.low is None or ours.low <= chance:
        return Finding("not-applicable", "The model shows no gain over chance to account for.")
    if theirs.high is None or theirs.high - chance >= MOST_OF_THE_WAY * (ours.value - chance):
        return Finding(
            "not-applicable",
            f"The test rows are too few to tell how much {what} accounts for: alone it has "
            f"{METRICS[metric].title} {theirs}, against {decimals(ours.value)}.",
        )
    return Finding("pass", f"{what.capitalize()} alone is not shown to beat chance.")


def length_shortcut(evidence: Evidence) -> Finding:
    if evidence.diagnostics is None:
        return NEEDS_TRAINING
    if not (found := list(shortcuts_of(evidence, "length").values())):
        return nothing_shown(evidence, "length", "length")
    facts = described(evidence, "length", shortcut := worst(found))
    if shortcut.share < MOST_OF_THE_WAY:
        return Finding("pass", facts)
    remedy = "Gather texts whose lengths match across classes."
    if evidence.dataset.target.positive is not None and evidence.subject.output.scores is not None:
        remedy += " Until then, quote AUC at fixed length too."
    return Finding("fail", facts, remedy)


def format_shortcut(evidence: Evidence) -> Finding:
    if evidence.diagnostics is None:
        return NEEDS_TRAINING
    if not (found := list(shortcuts_of(evidence, "surface").values())):
        return nothing_shown(evidence, "formatting", "surface")
    if (shortcut := worst(found)).share < MOST_OF_THE_WAY:
        return Finding("pass", described(evidence, "formatting", shortcut))
    by_length = {
        scope: shortcut.share for scope, shortcut in shortcuts_of(evidence, "length").items()
    }
    beyond_length = [
        shortcut
        for shortcut in found
        if shortcut.share >= MOST_OF_THE_WAY
        and shortcut.share > by_length.get(shortcut.scope, 0) + 0.1
    ]
    if not beyond_length:
        return Finding(
            "note",
            described(evidence, "formatting", shortcut),
            "Length explains it; deal with that first.",
        )
    shortcut = worst(beyond_length)
    return Finding(
        "fail",
        (
            f"{described(evidence, 'formatting', shortcut)} The strongest cue is "
            f"{strongest_cue(evidence, shortcut.scope)}."
        ),
        "Clean every class by one rule, unless the texts you will meet are formatted the same way.",
    )


def strongest_cue(evidence: Evidence, scope: str) -> str:
    assert evidence.diagnostics is not None
    rows = evidence.diagnostics.rows
    rows = rows[evidence.results.scopes[scope].scored[rows]] if scope else rows
    truth = evidence.dataset.truth[rows]

    def separation(values: Floats) -> float:
        output = Output(None, np.column_stack([-values[rows], values[rows]]), False)
        members = (
            Sample((truth == k).astype(int), rows, 2, 1, rows) for k in np.unique(truth)[:10]
        )
        return max(abs((point("auc", sample, output) or 0) - 0.5) for sample in members)

    cues = {
        n: v
        for n, v in evidence.store.measures("surface").items()
        if n not in ("length", "characters")
    }
    return max(cues, key=lambda name: separation(cues[name]))

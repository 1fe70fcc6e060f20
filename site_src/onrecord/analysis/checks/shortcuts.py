"""Could something cheaper than reading have earned the score?"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from onrecord.analysis.evidence import NEEDS_TRAINING, Evidence
from onrecord.arrays import Floats, Ints, Mask
from onrecord.features.store import MIN_GROUPS, holders
from onrecord.glossary import METRICS
from onrecord.results import Finding
from onrecord.stats.metrics import point
from onrecord.stats.values import Output, Sample
from onrecord.wording import decimals, joined, percent, quoted

MOST_OF_THE_WAY = 0.75
FEWEST_ROWS = 5  # of a class among the test rows; with fewer, luck makes or breaks a rule
SETTLES = 0.85  # MCC of a rule of one or two tokens
TELLING_SHARE = 0.15  # of rows in the settled classes; a rare class may fairly have a keyword


class Reach(NamedTuple):
    """How much of the subject's gain over chance a baseline gets, in one scope."""

    share: float
    scope: str
    metric: str
    baseline: float
    subject: float


def metric_for(evidence: Evidence) -> str:
    return "balanced_accuracy" if evidence.subject.output.scores is None else "auc"


def chance_level(evidence: Evidence, scope: str) -> float:
    run = evidence.results.scoped(evidence.results.subject, scope or None)
    return 0.5 if metric_for(evidence) == "auc" or run is None else 1 / len(np.unique(run.truth))


def reaches(evidence: Evidence, baseline: str) -> dict[str, Reach]:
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
            found[scope] = Reach(share, scope, metric, theirs.value, ours)
    return found


def worst(found: list[Reach]) -> Reach:
    """The whole test set if it has the shortcut, or else the scope that shows it most."""
    return max(
        found, key=lambda reach: (not reach.scope and reach.share >= MOST_OF_THE_WAY, reach.share)
    )


def described(evidence: Evidence, what: str, reach: Reach) -> str:
    scope = evidence.results.scopes.get(reach.scope)
    opening = (
        f"Where {scope.column} is {quoted(scope.value)}, {what}" if scope else what.capitalize()
    )
    how_far = "all" if reach.share >= 1 else percent(reach.share)
    return (
        f"{opening} alone gets {how_far} of the model's gain over chance: "
        f"{METRICS[reach.metric].title} {decimals(reach.baseline)} against "
        f"{decimals(reach.subject)}."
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
    if not (found := list(reaches(evidence, "length").values())):
        return nothing_shown(evidence, "length", "length")
    facts = described(evidence, "length", reach := worst(found))
    if reach.share < MOST_OF_THE_WAY:
        return Finding("pass", facts)
    remedy = "Gather texts whose lengths match across classes."
    if evidence.corpus.positive is not None and evidence.subject.output.scores is not None:
        remedy += " Until then, quote AUC at fixed length too."
    return Finding("fail", facts, remedy)


def format_shortcut(evidence: Evidence) -> Finding:
    if evidence.diagnostics is None:
        return NEEDS_TRAINING
    if not (found := list(reaches(evidence, "surface").values())):
        return nothing_shown(evidence, "formatting", "surface")
    if (reach := worst(found)).share < MOST_OF_THE_WAY:
        return Finding("pass", described(evidence, "formatting", reach))
    by_length = {scope: reach.share for scope, reach in reaches(evidence, "length").items()}
    beyond_length = [
        reach
        for reach in found
        if reach.share >= MOST_OF_THE_WAY and reach.share > by_length.get(reach.scope, 0) + 0.1
    ]
    if not beyond_length:
        return Finding(
            "note",
            described(evidence, "formatting", reach),
            "Length explains it; deal with that first.",
        )
    reach = worst(beyond_length)
    return Finding(
        "fail",
        (
            f"{described(evidence, 'formatting', reach)} The strongest cue is "
            f"{strongest_cue(evidence, reach.scope)}."
        ),
        "Clean every class by one rule, unless the texts you will meet are formatted the same way.",
    )


def strongest_cue(evidence: Evidence, scope: str) -> str:
    assert evidence.diagnostics is not None
    rows = evidence.diagnostics.rows
    rows = rows[evidence.results.scopes[scope].scored[rows]] if scope else rows
    truth = evidence.corpus.truth[rows]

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


def correlation(hits: Ints, flagged: Ints, members: int, rows: int) -> Floats:
    """MCC of flagging some rows, against membership of a class."""
    spread = flagged * (rows - flagged) * float(members * (rows - members))
    return np.asarray((hits * rows - flagged * members) / np.sqrt(np.maximum(spread, 1)))


def token_rule(matrix: sparse.csr_array, everywhere: Ints, is_member: Mask) -> list[int]:
    """The token whose presence best marks the class, and a second if `or` then does better."""
    inside, rows, members = (
        holders(matrix[np.flatnonzero(is_member)]),
        len(is_member),
        int(is_member.sum()),
    )
    alone = correlation(inside, everywhere, members, rows)
    first = int(alone.argmax())
    has_first = matrix[:, [first]].toarray().ravel() > 0
    hits = inside[first] + inside - holders(matrix[np.flatnonzero(has_first & is_member)])
    flagged = everywhere[first] + everywhere - holders(matrix[np.flatnonzero(has_first)])
    together = correlation(hits, flagged, members, rows)
    return [first, int(together.argmax())] if together.max() > alone[first] + 0.02 else [first]


def giveaway_tokens(evidence: Evidence) -> Finding:
    corpus, store = evidence.corpus, evidence.store
    if evidence.diagnostics is None:
        return NEEDS_TRAINING
    if np.sum(np.bincount(corpus.truth[corpus.test]) >= FEWEST_ROWS) < 2:
        return Finding(
            "not-applicable", f"This needs two classes with {FEWEST_ROWS} test rows each."
        )
    counts, train = store.counts("words", 1), evidence.diagnostics.rows
    # A shared passage gives the label away like any tag, although its words may not be shown.
    columns = np.flatnonzero(store.groups_holding(counts.matrix[train], train) >= MIN_GROUPS)
    may_be_shown = store.is_publishable("words", 1)
    if not len(columns):
        return Finding("not-applicable", f"No token occurs in {MIN_GROUPS} training groups.")
    columns = columns[np.argsort(counts.keys[columns])]
    matrix, test = counts.matrix[train][:, columns], counts.matrix[corpus.test].tocsc()
    everywhere, rules = holders(matrix), []
    for label in np.unique(corpus.truth[train]):
        rule = columns[token_rule(matrix, everywhere, corpus.truth[train] == label)]
        flagged, is_member = test[:, rule].sum(axis=1) > 0, corpus.truth[corpus.test] == label
        mcc = correlation(
            np.sum(flagged & is_member), flagged.sum(), int(is_member.sum()), len(flagged)
        )
        tokens = [
            quoted(token) if shown else "a word of a passage that many rows share"
            for token, shown in zip(counts.spell(rule), may_be_shown[rule], strict=True)
        ]
        rules.append((float(mcc), float(is_member.mean()), corpus.classes[label], tokens))
    highest, _, name, tokens = max(rules)
    rule_text = (
        f"{joined(tokens, 'or')} marks {quoted(name)} with MCC {decimals(highest)} on test rows"
    )
    settled = sum(share for mcc, share, *_ in rules if mcc >= SETTLES)
    if settled >= TELLING_SHARE or (settled and corpus.positive is not None):
        remedy = "If that is a tag or boilerplate, strip it from the texts and build again."
        return Finding("fail", f"A token or two nearly settle the label: {rule_text}.", remedy)
    return Finding("pass", f"No token or two settle much of the data; at most, {rule_text}.")

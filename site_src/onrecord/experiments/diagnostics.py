"""Experiments that ask about the data, not about one model. Each yields named runs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from onrecord.arrays import Floats, Ints
from onrecord.corpus.folds import FOLDS, merge_groups
from onrecord.corpus.scopes import scopes_of
from onrecord.experiments.lab import Lab
from onrecord.features.curves import Curves
from onrecord.models.fitting import sample
from onrecord.models.presets import PRESETS, PROBE
from onrecord.results import Run, Scope, figure_id

Runs = Iterator[tuple[str, Run]]

MOST_VALUES = 8  # of a domain or slice column, since each value costs a fit
MOST_COLUMNS = 6
LEARNING_SHARES = {"10%": 0.1, "25%": 0.25, "50%": 0.5}


@dataclass(frozen=True)
class Diagnostics:
    runs: dict[str, Run]
    training_rows: dict[str, int]  # for the runs of the learning curve
    rows: Ints  # the sample of training rows
    out_of_fold: Floats
    kept_apart: dict[str, tuple[Ints, Floats]]  # by column: its groups, and the scores then


def diagnose(lab: Lab) -> Diagnostics:
    scopes = scopes_of(lab.corpus)
    probe = lab.run("The probe", "probe", lab.test, lab.scores(lab.train, lab.test)[0], True)
    runs, sizes = {"probe": probe}, {"probe": len(lab.train)}
    for share, fraction in LEARNING_SHARES.items():
        rows = sample(lab.train, lab.task.truth, int(fraction * len(lab.train)))
        name, title = figure_id("learning", share), f"The probe, trained on {share} of its rows"
        runs[name] = lab.run(title, "learning", lab.test, lab.scores(rows, lab.test)[0])
        sizes[name] = len(rows)
    for experiment in (length_and_words, transfer, unseen_slices, shortcuts_within):
        runs |= dict(experiment(lab, scopes))
    kept_apart = {name: (groups, lab.out_of_fold(groups)) for name, groups in leaky_columns(lab)}
    return Diagnostics(
        runs, sizes, lab.train, lab.out_of_fold(lab.corpus.groups[lab.train]), kept_apart
    )


def length_and_words(lab: Lab, scopes: dict[str, Scope]) -> Runs:
    """What words add to length shows only in one model that has both."""
    both, test = replace(PROBE, features=(*PROBE.features, Curves("length"))), lab.corpus.test
    scores = lab.scores(lab.train, test, model=both)[0]
    yield "length_and_words", lab.run("Length and words", "probe", test, scores, True)


def transfer(lab: Lab, scopes: dict[str, Scope]) -> Runs:
    domains = [scope for scope in scopes.values() if scope.is_domain]
    largest = sorted(domains, key=lambda scope: -scope.members.sum())[:MOST_VALUES]
    for scope in largest if len(domains) > 1 else []:
        if lab.can_learn_from(rows := lab.train[scope.members[lab.train]]):
            title, scores = f"The probe, trained on {scope.value}", lab.scores(rows, lab.test)[0]
            yield (
                figure_id("transfer", scope.value),
                lab.run(title, "transfer", lab.test, scores, True),
            )


def unseen_slices(lab: Lab, scopes: dict[str, Scope]) -> Runs:
    values = Counter(scope.column for scope in scopes.values() if not scope.is_domain)
    for scope in scopes.values():
        train, test = lab.train[~scope.members[lab.train]], lab.test[scope.scored[lab.test]]
        wanted = not scope.is_domain and 1 < values[scope.column] <= MOST_VALUES
        if wanted and len(test) and lab.can_learn_from(train):
            title = f"The probe, trained without {scope.column} {scope.value} and tested on it"
            run = lab.run(title, "unseen", test, lab.scores(train, test)[0])
            yield figure_id("unseen", scope.column, scope.value), run


def shortcuts_within(lab: Lab, scopes: dict[str, Scope]) -> Runs:
    """A shortcut can run one way in one domain and the other way in the next."""
    for key, scope in scopes.items():
        train, test = (rows[scope.scored[rows]] for rows in (lab.train, lab.corpus.test))
        for name in ("length", "surface") if lab.can_learn_from(train) else ():
            model = replace(PRESETS[name], balance="weights")
            title = f"{model.title}, refitted within {scope.column} {scope.value}"
            scores = lab.scores(train, test, model=model)[0]
            yield f"{name}.refitted{key}", lab.run(title, "refitted", test, scores)


def leaky_columns(lab: Lab) -> list[tuple[str, Ints]]:
    """Columns that straddle the split and could serve as `group`, with the groups they make."""
    corpus, found = lab.corpus, []
    for column in corpus.others:
        ranks = column.replace("", None).rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
        straddles = np.isin(ranks[corpus.test], ranks[corpus.train]) & (ranks[corpus.test] > 0)
        values, truth = ranks[lab.train], corpus.truth[lab.train]
        # With few values a class, such as a generator or a finer label, it only restates the label.
        fewest = min(len(np.unique(values[truth == label])) for label in np.unique(truth))
        if straddles.mean() > 0.1 and fewest >= FOLDS and column.name != corpus.settings.domain:
            own = corpus.groups[lab.train]
            named = np.where(values > 0, values, -1 - own)
            merged = merge_groups(named, own)
            groups = merged if np.bincount(merged).max() < len(own) / 3 else named
            found.append((-label_agreement(named, truth), column.name, groups))
    return [
        (name, groups) for *_, name, groups in sorted(found, key=lambda one: one[:2])[:MOST_COLUMNS]
    ]


def label_agreement(values: Ints, truth: Ints) -> int:
    """How many more neighbours with one value share a label than chance would have it."""
    order = np.argsort(values, kind="stable")
    same_value, same_label = np.diff(values[order]) == 0, np.diff(truth[order]) == 0
    by_chance = np.sum((np.bincount(truth) / len(truth)) ** 2)
    return round(float(np.sum(same_value * (same_label - by_chance))))

"""Experiments that ask about the data, not about one model. Each yields named predictions."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from onrecord.arrays import Floats, Ints, Mask
from onrecord.data.groups import merge_groups, value_numbers
from onrecord.data.scopes import scopes_of
from onrecord.evaluation.forward import Forward, forward_tests
from onrecord.evaluation.probe import Probe
from onrecord.evaluation.setup import Setup
from onrecord.models.fitting import sample
from onrecord.models.presets import PRESETS, PROBE
from onrecord.results import LEARNING_SHARES, Predictions, Scope, figure_id
from onrecord.splits.split import Fold
from onrecord.splits.stratified import FOLDS
from onrecord.text.splines import Splines

Named = Iterator[tuple[str, Predictions]]
Scopes = dict[str, Scope]

MOST_VALUES = 8  # of a domain or slice column, since each value costs a fit
MOST_COLUMNS = 6


@dataclass(frozen=True)
class Diagnostics:
    predictions: dict[str, Predictions]
    training_rows: dict[str, int]  # behind each point of the learning curve
    rows: Ints  # the sample of training rows
    out_of_fold: Floats
    kept_apart: dict[str, tuple[Ints, Floats]]  # by column: its groups, and the scores then
    forward: list[Forward]


def diagnose(setup: Setup) -> Diagnostics:
    probe, scopes = Probe(setup), scopes_of(setup.dataset, setup.split.test)
    found = {"probe": replace(probe.in_each_fold("The probe", "probe"), by_scope=True)}
    first_fold = probe.sampled(setup.split.folds[0].train)
    sizes = {"probe": len(first_fold)}
    for share, fraction in LEARNING_SHARES.items():
        name, title = figure_id("learning", share), f"The probe, trained on {share} of its rows"
        part_of = partial(share_of, fraction, setup.task.truth)
        found[name] = probe.in_each_fold(title, "learning", part_of)
        sizes[name] = len(part_of(first_fold))
    for experiment in (length_and_words, transfer, unseen_slices, shortcuts_within):
        found |= dict(experiment(probe, scopes))
    kept_apart = {
        name: (groups, probe.out_of_fold(groups)) for name, groups in leaky_columns(probe)
    }
    out_of_fold = probe.out_of_fold(setup.dataset.groups[probe.train])
    return Diagnostics(found, sizes, probe.train, out_of_fold, kept_apart, forward_tests(probe))


def share_of(fraction: float, truth: Ints, rows: Ints) -> Ints:
    return sample(rows, truth, int(fraction * len(rows)))


def within(chosen: Mask) -> Callable[[Ints], Ints]:
    return lambda rows: rows[chosen[rows]]


def tested_within(
    chosen: Mask, pick: Callable[[Ints], Ints] = np.asarray
) -> Callable[[Fold], Ints]:
    return lambda fold: within(chosen)(pick(fold.test))


def length_and_words(probe: Probe, scopes: Scopes) -> Named:
    """What words add to length shows only in one model that has both."""
    both = replace(probe, spec=replace(PROBE, features=(*PROBE.features, Splines("length"))))
    found = both.in_each_fold("Length and words", "probe", test=lambda fold: fold.test)
    yield "length_and_words", replace(found, by_scope=True)


def transfer(probe: Probe, scopes: Scopes) -> Named:
    domains = [scope for scope in scopes.values() if scope.is_domain]
    largest = sorted(domains, key=lambda scope: -scope.members.sum())[:MOST_VALUES]
    for scope in largest if len(domains) > 1 else []:
        if probe.can_learn_in_each_fold(within(scope.members)):
            title = f"The probe, trained on {scope.value}"
            found = probe.in_each_fold(title, "transfer", within(scope.members))
            yield figure_id("transfer", scope.value), replace(found, by_scope=True)


def unseen_slices(probe: Probe, scopes: Scopes) -> Named:
    values = Counter(scope.column for scope in scopes.values() if not scope.is_domain)
    for scope in scopes.values():
        train, test = within(~scope.members), tested_within(scope.scored, probe.sampled)
        is_wanted = not scope.is_domain and 1 < values[scope.column] <= MOST_VALUES
        is_tested = any(len(test(fold)) for fold in probe.setup.split.folds)
        if is_wanted and is_tested and probe.can_learn_in_each_fold(train):
            title = f"The probe, trained without {scope.column} {scope.value} and tested on it"
            name = figure_id("unseen", scope.column, scope.value)
            yield name, probe.in_each_fold(title, "unseen", train, test)


def shortcuts_within(probe: Probe, scopes: Scopes) -> Named:
    """A shortcut can run one way in one domain and the other way in the next."""
    for key, scope in scopes.items():
        train, test = within(scope.scored), tested_within(scope.scored)
        for name in ("length", "surface") if probe.can_learn_in_each_fold(train) else ():
            baseline = replace(probe, spec=replace(PRESETS[name], balance="weights"))
            title = f"{baseline.spec.title}, refitted within {scope.column} {scope.value}"
            yield f"{name}.refitted{key}", baseline.in_each_fold(title, "refitted", train, test)


def leaky_columns(probe: Probe) -> list[tuple[str, Ints]]:
    """Columns that straddle the split and could serve as `group`, with the groups they make."""
    dataset, fold, found = probe.setup.dataset, probe.setup.split.folds[0], {}
    own_groups, truth = dataset.groups[probe.train], dataset.strata[probe.train]
    for column in dataset.texts.others:
        numbers = value_numbers(column)
        straddles = np.isin(numbers[fold.test], numbers[fold.train]) & (numbers[fold.test] > 0)
        values = numbers[probe.train]
        # With few values a class, such as a generator or a finer label, it only restates the label.
        fewest = min(len(np.unique(values[truth == label])) for label in np.unique(truth))
        if straddles.mean() > 0.1 and fewest >= FOLDS and column.name != dataset.settings.domain:
            named = np.where(values > 0, values, -1 - own_groups)
            merged = merge_groups(named, own_groups)
            is_chained = np.bincount(merged).max() >= len(merged) / 3
            found[-label_agreement(named, truth), column.name] = named if is_chained else merged
    return [(name, found[rank, name]) for rank, name in sorted(found)[:MOST_COLUMNS]]


def label_agreement(values: Ints, truth: Ints) -> int:
    """How many more neighbours with one value share a label than chance would have it."""
    order = np.argsort(values, kind="stable")
    same_value, same_label = np.diff(values[order]) == 0, np.diff(truth[order]) == 0
    by_chance = np.sum((np.bincount(truth) / len(truth)) ** 2)
    return round(float(np.sum(same_value * (same_label - by_chance))))

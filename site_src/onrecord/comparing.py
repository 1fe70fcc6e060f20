"""Differences between figures: paired on the same rows, unpaired on disjoint ones, else refused."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from onrecord.arrays import Keys
from onrecord.errors import InputError
from onrecord.results import RESCORED, Figure, FigureKey, Predictions, Results, Verdict
from onrecord.stats.labelling import has_label
from onrecord.stats.metrics import point
from onrecord.stats.values import Estimate
lazy from onrecord.stats.scoring import Scorer
lazy from onrecord.stats.verdicts import holm, unpaired

Verdicts = dict[tuple[str, str], Verdict]  # by the names of two models


def reversed_verdict(verdict: Verdict) -> Verdict:
    d = verdict.difference
    value, low, high, low90, high90 = (
        None if bound is None else -bound for bound in (d.value, d.high, d.low, d.high90, d.low90)
    )
    flipped = replace(d, value=value, low=low, high=high, low90=low90, high90=high90)
    return verdict._replace(difference=flipped)


def with_domains(verdict: Verdict, a: list[float | None], b: list[float | None]) -> Verdict:
    """Pooled rows can favour one model while most domains favour the other."""
    gaps = [x - y for x, y in zip(a, b, strict=True) if x is not None and y is not None]
    if len(gaps) < 2:
        return verdict
    against = sum(gap * verdict.direction < -1e-12 for gap in gaps)
    verdict = verdict._replace(domains=len(gaps), domains_reversed=against)
    if verdict.reversal is None:
        return verdict
    method = f"{verdict.difference.method}; pooled, though {verdict.reversal}"
    return verdict._replace(difference=replace(verdict.difference, method=method))


def check_comparable(a: Figure, b: Figure) -> None:
    if a.low is None or b.low is None:
        raise InputError("Only figures that have intervals can be tested against each other.")
    if a.key and b.key and a.key.metric != b.key.metric:
        raise InputError(f"{a.key.metric} and {b.key.metric} are different metrics.")
    if not (a.key and b.key) and "reported" not in (a.kind, b.kind):
        raise InputError("There is no test for these two figures. Compare each with a number.")


def overlapping(remedy: str = "") -> InputError:
    return InputError(
        "These figures share some rows but not all, so neither a paired nor an unpaired test "
        f"applies.{remedy}"
    )


def unpaired_verdict(a: Figure, b: Figure) -> Verdict:
    difference = unpaired(*(Estimate(f.value, f.low, f.high, f.n or 0, f.method) for f in (a, b)))
    return Verdict(difference, difference.p, 1)


@dataclass
class Comparer:
    results: Results
    families: dict[object, Verdicts]

    def compare(self, a: Figure, b: Figure) -> Verdict:
        check_comparable(a, b)
        if a.key and b.key:
            one, other = self.predictions(a.key), self.predictions(b.key)
            is_paired = len(one.keys) == len(other.keys) and one.paired_with(other)
            if is_paired and a.key.label == b.key.label:
                return self.paired(a.key, b.key)
            if verdict := self.on_shared_rows(a.key, b.key):
                return verdict
            if np.isin(self.rows_used(a.key), self.rows_used(b.key)).any():
                raise overlapping()
        return unpaired_verdict(a, b)

    def predictions(self, key: FigureKey) -> Predictions:
        return self.results.scoped(key.model, key.scope)

    def rows_used(self, key: FigureKey) -> Keys:
        found = self.predictions(key)
        if key.metric == "false_positive_rate":
            return found.keys[found.truth != self.results.target.positive]
        if key.metric == "recall" and key.label is not None:
            return found.keys[has_label(found.truth, key.label)]
        return found.keys

    def on_shared_rows(self, a: FigureKey, b: FigureKey) -> Verdict | None:
        """A snapshot's subject may have answers for only some of the test rows."""
        fewer, more = sorted((a, b), key=lambda key: len(self.predictions(key).keys))
        is_rescored = self.results.predictions[fewer.model].family.startswith(RESCORED)
        is_covered = self.predictions(more).paired_with(self.predictions(fewer))
        if not (is_rescored and is_covered and (a.scope, a.label) == (b.scope, b.label)):
            return None
        verdict = self.paired(fewer, more)
        method = f"{verdict.difference.method}, on just the rows that both have answers for"
        verdict = verdict._replace(difference=replace(verdict.difference, method=method))
        return verdict if fewer == a else reversed_verdict(verdict)

    def paired(self, a: FigureKey, b: FigureKey) -> Verdict:
        if a.model == b.model:
            raise InputError("Both sides are the same figure.")
        families = frozenset(self.results.predictions[key.model].family for key in (a, b))
        family = (families, self.predictions(a).keys.tobytes(), a.metric, a.label)
        if (a.model, b.model) not in self.families.get(family, {}):
            self.families[family] = self.all_pairs(a, families)
        return self.families[family][a.model, b.model]

    def all_pairs(self, like: FigureKey, families: frozenset[str]) -> Verdicts:
        """Holm's correction counts every pair that could have been compared, written or not.

        Pairs that hold a baseline are corrected apart, so that they cost a real comparison nothing.
        """
        reference = self.predictions(like)
        paired = {
            name: same
            for name, predictions in self.results.predictions.items()
            if predictions.family in families and (same := predictions.paired_with(reference))
        }
        scorer = Scorer(self.results.sample(reference))
        differences = {
            (a, b): scorer.difference(like.metric, paired[a].output, paired[b].output, like.label)
            for a, b in combinations(paired, 2)
        }
        tested: dict[bool, dict[tuple[str, str], float]] = {False: {}, True: {}}
        for pair, difference in differences.items():
            if difference.p is not None:
                tested[self.holds_baseline(pair)][pair] = difference.p
        adjusted = {
            pair: p
            for family in tested.values()
            for pair, p in zip(family, holm(list(family.values())), strict=True)
        }
        by_domain = {name: self.by_domain(like, one) for name, one in paired.items()}
        verdicts = {}
        for (a, b), difference in differences.items():
            pooled = Verdict(
                difference, adjusted.get((a, b)), len(tested[self.holds_baseline((a, b))])
            )
            verdicts[a, b] = with_domains(pooled, by_domain[a], by_domain[b])
            verdicts[b, a] = reversed_verdict(verdicts[a, b])
        return verdicts

    def holds_baseline(self, pair: tuple[str, str]) -> bool:
        models = self.results.models
        return any(name in models and models[name].kind == "baseline" for name in pair)

    def by_domain(self, like: FigureKey, predictions: Predictions) -> list[float | None]:
        results = self.results
        domains = (key for key, scope in results.scopes.items() if scope.is_domain)
        parts = (results.within(predictions, key) for key in domains)
        return [point(like.metric, results.sample(part), part.output, like.label) for part in parts]

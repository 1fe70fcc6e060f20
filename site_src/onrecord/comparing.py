"""Differences between figures: paired on the same rows, unpaired on disjoint ones, else refused."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from onrecord.arrays import Ints
from onrecord.errors import InputError
from onrecord.results import Figure, Origin, Results, Run, Verdict, take
from onrecord.stats.values import Difference, Estimate, Output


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


@dataclass
class Comparer:
    results: Results
    families: dict[object, dict[tuple[str, str], Verdict]]

    def compare(self, a: Figure, b: Figure) -> Verdict:
        from onrecord.stats.verdicts import unpaired

        if a.low is None or b.low is None:
            raise InputError("Only figures that have intervals can be tested against each other.")
        if a.origin and b.origin:
            if a.origin.metric != b.origin.metric:
                raise InputError(f"{a.origin.metric} and {b.origin.metric} are different metrics.")
            one, other = self.run(a.origin), self.run(b.origin)
            same_rows = np.array_equal(one.rows, other.rows) and np.array_equal(
                one.truth, other.truth
            )
            if same_rows and a.origin.label == b.origin.label:
                return self.paired(a.origin, b.origin)
            if np.isin(self.rows_used(a.origin), self.rows_used(b.origin)).any():
                raise InputError(
                    "These figures share some rows but not all, so neither a paired nor an "
                    "unpaired test applies."
                )
        elif "reported" not in (a.kind, b.kind):
            raise InputError("There is no test for these two figures. Compare each with a number.")
        difference = unpaired(
            *(Estimate(f.value, f.low, f.high, f.n or 0, f.method) for f in (a, b))
        )
        return Verdict(difference, difference.p, 1)

    def run(self, origin: Origin) -> Run:
        run = self.results.scoped(origin.run, origin.scope)
        assert run is not None
        return run

    def rows_used(self, origin: Origin) -> Ints:
        run = self.run(origin)
        if origin.metric == "false_positive_rate":
            return run.rows[run.truth != self.results.data.positive]
        return run.rows[run.truth == origin.label] if origin.metric == "recall" else run.rows

    def paired(self, a: Origin, b: Origin) -> Verdict:
        if a.run == b.run:
            raise InputError("Both sides are the same figure.")
        families = frozenset(self.results.runs[origin.run].family for origin in (a, b))
        key = (families, self.run(a).rows.tobytes(), a.metric, a.label)
        if (a.run, b.run) not in self.families.get(key, {}):
            self.families[key] = self.all_pairs(a, families)
        return self.families[key][a.run, b.run]

    def all_pairs(self, like: Origin, families: frozenset[str]) -> dict[tuple[str, str], Verdict]:
        """Holm's correction counts every pair that could have been compared, written or not."""
        from onrecord.stats.metrics import difference
        from onrecord.stats.verdicts import holm

        reference = self.run(like)
        sample, outputs = self.results.sample(reference), {}
        for name, run in self.results.runs.items():
            same = run.at(reference.rows) if run.family in families else None
            if same and np.array_equal(same.truth, reference.truth):
                outputs[name] = same.output
        differences: dict[tuple[str, str], Difference] = {
            (a, b): difference(like.metric, sample, outputs[a], outputs[b], like.label)
            for a, b in combinations(outputs, 2)
        }
        tested = {pair: d.p for pair, d in differences.items() if d.p is not None}
        adjusted = dict(zip(tested, holm(list(tested.values())), strict=True))
        by_domain = {name: self.by_domain(like, output) for name, output in outputs.items()}
        verdicts = {
            (a, b): with_domains(
                Verdict(d, adjusted.get((a, b)), len(tested)), by_domain[a], by_domain[b]
            )
            for (a, b), d in differences.items()
        }
        return verdicts | {(b, a): reversed_verdict(v) for (a, b), v in verdicts.items()}

    def by_domain(self, like: Origin, output: Output) -> list[float | None]:
        """The metric in each domain, for an output on the same rows as `like`."""
        from onrecord.stats.metrics import point

        whole, values = self.run(like), []
        for scope in self.results.scopes.values():
            if scope.is_domain and (inside := scope.scored[whole.rows]).any():
                part = replace(whole, rows=whole.rows[inside], truth=whole.truth[inside])
                sample = self.results.sample(part)
                values.append(point(like.metric, sample, take(output, inside), like.label))
        return values

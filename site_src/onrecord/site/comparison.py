"""Every model against every other, worded here so that the browser only has to show it."""

import json
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from onrecord.comparing import Comparer, Verdicts, reversed_verdict
from onrecord.records.figures import Figures
from onrecord.records.values import Cited
from onrecord.results import Figure, FigureKey, Results, Verdict, figure_id
from onrecord.site.outline import Outline
from onrecord.site.summary import Summary, advantage, verdict_words
from onrecord.stats.labelling import agree
from onrecord.wording import counted
lazy from onrecord.stats.scoring import Scorer
lazy from onrecord.stats.verdicts import holm

CLASS_METRIC = "f1"


class Part(NamedTuple):
    """A class or a slice."""

    title: str
    id: str  # what follows a model's name in the id of its score there
    scope: str | None
    label: int | None


def script_address(results: Results, name: str) -> str:
    return f"compare/{list(results.models).index(name)}.js"


def comparison_scripts(figures: Figures) -> dict[str, str]:
    """One for each model, which holds how it stands to each of the others."""

    def made() -> dict[str, str]:
        return {
            script_address(figures.results, name): (
                f"onrecord.comparisons.set({json.dumps(name)}, {json.dumps(others)});\n"
            )
            for name, others in Comparison(figures).by_model().items()
        }

    return figures.cache.get(("comparison", figures.key), made)


def gap(verdict: Verdict) -> Cited:
    found = verdict.difference
    figure = Figure("estimate", "", found.method, found.value, found.low, found.high)
    return Cited("", figure, verdict)


class Comparison:
    def __init__(self, figures: Figures) -> None:
        self.figures, self.results = figures, figures.results
        self.names, results = Summary(figures.results).ranked, figures.results
        self.overall = {m: self.all_pairs(m) for m in Outline(figures).leading_metrics}
        self.classes = [
            Part(label, figure_id("", "label", label, CLASS_METRIC), None, place)
            for place, label in enumerate(results.target.classes)
        ]
        self.slices = [
            Part(f"{scope.column}: {scope.value}", f"{key}.{results.metric}", key, None)
            for key, scope in results.scopes.items()
            if f"{results.subject}{key}.{results.metric}" in results.figures
        ]
        self.by_class = self.by_part(self.classes, CLASS_METRIC)
        self.by_slice = self.by_part(self.slices, results.metric)

    def all_pairs(self, metric: str) -> Verdicts:
        """The same verdicts as a record's claims get."""
        if metric == self.results.metric:
            return self.results.verdicts
        like = FigureKey(self.results.subject, None, metric, None)
        return Comparer(self.results, {}).all_pairs(like, frozenset(["models"]))

    def by_part(self, parts: list[Part], metric: str) -> dict[tuple[str, str], list[Verdict]]:
        """Each pair's verdicts are corrected for the number of parts."""
        results, pairs = self.results, list(combinations(self.names, 2))
        differences: dict[tuple[str, str], list[Any]] = {pair: [] for pair in pairs}
        for scope in dict.fromkeys(part.scope for part in parts):
            scoped = {name: results.scoped(name, scope) for name in self.names}
            scorer = Scorer(results.sample(scoped[results.subject]))
            for label in (part.label for part in parts if part.scope == scope):
                for a, b in pairs:
                    found = scorer.difference(metric, scoped[a].output, scoped[b].output, label)
                    differences[a, b].append(found)
        verdicts = {}
        for (a, b), each in differences.items():
            tested = [found.p for found in each if found.p is not None]
            adjusted = iter(holm(tested))
            verdicts[a, b] = [
                Verdict(found, None if found.p is None else next(adjusted), len(tested))
                for found in each
            ]
            verdicts[b, a] = list(map(reversed_verdict, verdicts[a, b]))
        return verdicts

    def by_model(self) -> dict[str, dict[str, Any]]:
        return {a: {b: self.pair(a, b) for b in self.names if b != a} for a in self.names}

    def pair(self, a: str, b: str) -> dict[str, Any]:
        metric = self.results.metric
        return {
            "findings": {name: self.finding(a, b, name) for name in self.overall},
            "alone": self.alone(a, b),
            "classes": self.table(a, b, self.classes, self.by_class[a, b], CLASS_METRIC),
            "slices": self.table(a, b, self.slices, self.by_slice[a, b], metric),
        }

    def title(self, name: str) -> str:
        return self.results.models[name].title

    def finding(self, a: str, b: str, metric: str) -> list[str]:
        """The verdict, then the figures behind it."""
        verdict, title = self.overall[metric][a, b], self.results.target.metrics[metric].title
        if verdict.difference.value is None:
            reason = verdict.difference.method
            return [f"These two cannot be compared by {title}.", f"It is undefined: {reason}."]
        first, second = self.title(a), self.title(b)
        relation = {1: "is better than", -1: "is worse than", 0: "is not shown to differ from"}
        ours, theirs = (self.figures[f"{name}.{metric}"] for name in (a, b))
        return [
            f"By {title}, {first} {relation[advantage(verdict, metric)]} {second}.",
            f"They score {ours} and {theirs}. The paired difference is {gap(verdict)}. "
            f"The verdict: {verdict_words(verdict, metric)}.",
        ]

    def alone(self, a: str, b: str) -> str:
        right = []
        for name in (a, b):
            predictions = self.results.predictions[name]
            if (predicted := predictions.output.predicted) is None:
                return f"{self.title(name)} gives scores but no labels, so it has none to count."
            right.append(agree(predicted, predictions.truth))
        ours, theirs = right
        cells = (ours & ~theirs, theirs & ~ours, ours & theirs, ~ours & ~theirs)
        only_ours, only_theirs, both, neither = (int(np.sum(rows)) for rows in cells)
        words = (
            f"Of {counted(len(ours), 'test text')}, {self.title(a)} alone gets {only_ours:,} "
            f"right, and {self.title(b)} alone gets {only_theirs:,}. Both get {both:,} right, and "
            f"both get {neither:,} wrong."
        )
        if self.results.target.is_multilabel:
            words += " A text is right only if it gets all its labels and no others."
        if any(self.results.predictions[name].output.other_runs for name in (a, b)):
            words += " These are counted in the first run."
        return words

    def table(
        self, a: str, b: str, parts: list[Part], verdicts: list[Verdict], metric: str
    ) -> dict[str, Any]:
        leads = [advantage(verdict, metric) for verdict in verdicts]
        wins, losses = leads.count(1), leads.count(-1)
        tally = (
            f"{self.title(a)} is better in {wins or 'none'} of the {len(parts)}, and "
            f"{self.title(b)} in {losses or 'none'}."
        )
        if not wins and not losses:
            tally = f"Neither is shown to be better in any of the {len(parts)}."
        return {"tally": tally, "rows": list(self.rows(a, b, parts, verdicts, metric))}

    def rows(
        self, a: str, b: str, parts: list[Part], verdicts: list[Verdict], metric: str
    ) -> Iterator[list[str]]:
        """Those with a winner first, and then the widest differences."""

        def prominence(pair: tuple[Part, Verdict]) -> tuple[bool, float]:
            return not pair[1].direction, -abs(pair[1].difference.value or 0)

        for part, verdict in sorted(zip(parts, verdicts, strict=True), key=prominence):
            scores = (self.figures[name + part.id].point for name in (a, b))
            winner = {1: self.title(a), -1: self.title(b), 0: "not shown"}
            found = gap(verdict)
            yield [
                part.title,
                *scores,
                found.point,
                found.interval,
                winner[advantage(verdict, metric)],
            ]

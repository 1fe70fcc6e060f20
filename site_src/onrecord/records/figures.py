"""Every figure that can be cited: the measured ones, the reported ones, and their differences."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from onrecord.cache import Cache
from onrecord.comparing import Comparer, Verdicts
from onrecord.errors import InputError, suggestion
from onrecord.history.pairing import Pairing
from onrecord.history.snapshots import Rescored, RunModel, Snapshot, Snapshots
from onrecord.records.values import Cited, joined_id
from onrecord.results import (
    RESCORED,
    SNAPSHOT,
    Figure,
    FigureKey,
    ModelCard,
    Results,
    Verdict,
    figure_id,
)
from onrecord.study.settings import Reported
lazy from onrecord.rescoring import rescore
lazy from onrecord.stats.proportions import wilson

FIRST_PART = re.compile(r"\w+")
PAST = re.compile(
    rf'({SNAPSHOT}|{RESCORED})(?:\.(?P<plain>\w+)|\["(?P<quoted>[^"]*)"\])\.?(?P<rest>.*)',
    re.DOTALL,
)


def reported_figure(reported: Reported) -> Figure:
    about = f"Reported by {reported.source}"
    if reported.count is None or reported.total is None:
        value = reported.value
        whole = value is not None and value.is_integer() and abs(value) > 1
        return Figure("reported", about, "as reported", round(value) if value and whole else value)
    estimate = wilson(reported.count, reported.total)
    method = f"{reported.count:,} of {reported.total:,} as reported, with a {estimate.method}"
    return Figure.of(estimate, about)._replace(kind="reported", method=method)


@dataclass
class Figures:
    """Today's or, if `snapshot` is set, that snapshot's. Either can reach the other snapshots."""

    results: Results
    reported: dict[str, Reported]
    cache: Cache
    key: str
    snapshots: Snapshots = field(default_factory=Snapshots)
    run_model: RunModel | None = None
    snapshot: Snapshot | None = None
    judged: Verdicts = field(default_factory=dict)  # by two ids; a snapshot stores these
    families: dict[object, Verdicts] = field(default_factory=dict)
    opened: dict[str, Figures] = field(default_factory=dict)  # by snapshot, shared by all

    @classmethod
    def of(cls, snapshot: Snapshot, snapshots: Snapshots, keep: bool = True) -> Figures:
        """`keep` says whether what is read belongs in the cache."""
        results, judged = snapshot.contents if keep else snapshot.read()
        return cls(results, {}, snapshot.cache, snapshot.key, snapshots, None, snapshot, judged)

    @cached_property
    def all(self) -> dict[str, Figure]:
        """With the rescored figures that have been asked for so far."""
        if not self.reported:
            return dict(self.results.figures)
        outside = self.cache.get(
            ("reported", self.key, self.reported),
            lambda: {
                figure_id("reported", n): reported_figure(r) for n, r in self.reported.items()
            },
        )
        return self.results.figures | outside

    @property
    def aliases(self) -> dict[str, str]:
        best = self.results.best_scored
        return ({"best": best} if best else {}) | {"subject": self.results.subject}

    @property
    def prefix(self) -> str:
        """What its ids start with, seen from outside."""
        return f"{figure_id(SNAPSHOT, self.snapshot.name)}." if self.snapshot else ""

    def canonical(self, id: str) -> str:
        return FIRST_PART.sub(lambda first: self.aliases.get(first[0], first[0]), id, count=1)

    def at(self, name: str) -> Figures:
        if self.snapshot and name == self.snapshot.name:
            return self
        if name not in self.opened:
            found = Figures.of(self.snapshots[name], self.snapshots)
            self.opened[name] = replace(found, opened=self.opened)
        return self.opened[name]

    def rescored(self, name: str) -> Rescored:
        """A snapshot's subject on these test rows. From then on it is among these results."""
        snapshot, model = self.snapshots[name], figure_id(RESCORED, name)

        def compute() -> Rescored:
            return rescore(snapshot, self.results, self.run_model)

        stored = self.snapshot.header["rescored"] if self.snapshot else {}
        if stored.get(name) == snapshot.header["checksum"]:
            own = {id: f for id, f in self.all.items() if id.startswith(f"{model}.")}
            return Rescored(model, self.results.predictions[model], own)
        found = self.cache.get(("rescored", self.key, snapshot.key), compute)
        self.results.predictions[model] = found.predictions
        self.all.update(found.figures)
        return found

    def located(self, id: str) -> tuple[Figures, str]:
        """The figures that hold an id, and its name there."""
        if past := PAST.fullmatch(id):
            name = past["plain"] or past["quoted"]
            if past[1] == SNAPSHOT:
                return self.at(name).located(past["rest"])
            if figure_id(RESCORED, name) not in self.results.predictions:
                self.rescored(name)
        return self, self.canonical(id)

    def has_predictions(self, id: str) -> bool:
        figures, name = self.located(id)
        return name in figures.results.predictions

    def card(self, id: str) -> ModelCard | None:
        """That of the model which ships, if the id names a model."""
        figures, name = self.located(id)
        models = figures.results.models
        return models[figures.results.shipped(name)] if name in models else None

    def __contains__(self, id: str) -> bool:
        figures, name = self.located(id)
        return name in figures.all

    def __getitem__(self, id: str) -> Cited:
        figures, name = self.located(id)
        if name not in figures.all:
            raise InputError(f"There is no figure {id}{figures.why_missing(name)}")
        figure, snapshot = figures.all[name], figures.snapshot
        if snapshot:
            key = figure.key and figure.key._replace(snapshot=snapshot.name)
            figure = figure._replace(about=f"{figure.about}, as of {snapshot.name}", key=key)
        return Cited(figures.prefix + name, figure)

    def why_missing(self, id: str) -> str:
        first, past = FIRST_PART.match(id), PAST.fullmatch(id)
        needs_training = first and first[0] in ("best", "length", "surface", "probe")
        if needs_training and not self.results.trained:
            return ": the study has no training rows."
        rows = past and self.all[figure_id(RESCORED, past["plain"] or past["quoted"], "test_rows")]
        if rows and not rows.value:
            return f". {rows.method}"
        where = f" in the snapshot {self.snapshot.name}" if self.snapshot else ""
        return f"{where}. {suggestion(id, self.all)}"

    def difference(self, a: Cited, b: Cited) -> Cited:
        id, about = joined_id(a, "-", b), f"{a.figure.about}, minus {b.figure.about}"
        if a.figure.value is None or b.figure.value is None:
            reason = (a if a.figure.value is None else b).figure.method
            return Cited(id, Figure("estimate", about, reason, None), is_compound=True)
        verdict = self.verdict(a, b)
        d = verdict.difference
        figure = Figure("estimate", about, d.method, d.value, d.low, d.high, d.n)
        return Cited(id, figure, verdict, is_compound=True)

    def verdict(self, a: Cited, b: Cited) -> Verdict:
        ids = a.id.replace(self.prefix, ""), b.id.replace(self.prefix, "")
        if ids not in self.judged:
            self.judged[ids] = self.judge(a, b)
        return self.judged[ids]

    def judge(self, a: Cited, b: Cited) -> Verdict:
        one, other = a.figure.key, b.figure.key
        first, second = (self.at(k.snapshot) if k and k.snapshot else self for k in (one, other))
        if first is second and first is not self:
            return first.verdict(a, b)
        if first is second and one and other:
            headline = FigureKey(one.model, None, self.results.metric, None, one.snapshot)
            is_headline = one == headline == other._replace(model=one.model)
            if is_headline and (known := self.results.verdicts.get((one.model, other.model))):
                return known

        def compute() -> Verdict:
            if first is second:
                return Comparer(self.results, self.families).compare(a.figure, b.figure)
            return Pairing(first.results, second.results).compare(a.figure, b.figure)

        return self.cache.get(("verdict", first.key, second.key, a.figure, b.figure), compute)

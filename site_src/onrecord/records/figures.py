"""Every figure that can be cited: the measured ones, the reported ones, and their differences."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from onrecord.cache import Cache
from onrecord.comparing import Comparer
from onrecord.errors import InputError, suggestion
from onrecord.records.values import Cited, joined_id
from onrecord.results import Figure, Results, Verdict, figure_id
from onrecord.study.settings import Reported

FIRST_PART = re.compile(r"\w+")


def reported_figure(reported: Reported) -> Figure:
    about = f"Reported by {reported.source}"
    if reported.count is None or reported.total is None:
        value = reported.value
        whole = value is not None and value.is_integer() and abs(value) > 1
        return Figure("reported", about, "as reported", round(value) if value and whole else value)
    from onrecord.stats.proportions import wilson

    estimate = wilson(reported.count, reported.total)
    method = f"{reported.count:,} of {reported.total:,} as reported, with a {estimate.method}"
    return Figure.of(estimate, about)._replace(kind="reported", method=method)


@dataclass
class Figures:
    results: Results
    reported: dict[str, Reported]
    cache: Cache
    key: str
    families: dict[object, dict[tuple[str, str], Verdict]] = field(default_factory=dict)

    @cached_property
    def all(self) -> dict[str, Figure]:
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

    def canonical(self, id: str) -> str:
        return FIRST_PART.sub(lambda first: self.aliases.get(first[0], first[0]), id, count=1)

    def __contains__(self, id: str) -> bool:
        return self.canonical(id) in self.all

    def __getitem__(self, id: str) -> Cited:
        if id not in self:
            first = FIRST_PART.match(id)
            needs_training = first and first[0] in ("best", "length", "surface", "probe")
            if needs_training and not self.results.trained:
                raise InputError(f"There is no figure {id}: the study has no training rows.")
            raise InputError(f"There is no figure {id}. {suggestion(self.canonical(id), self.all)}")
        return Cited(self.canonical(id), self.all[self.canonical(id)])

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
        one, other, results = a.figure.key, b.figure.key, self.results
        headline = (None, results.metric, None)
        if one and other and one[1:] == other[1:] == headline:
            known = results.verdicts.get((one.model, other.model))
            if known:
                return known
        return self.cache.get(
            ("verdict", self.key, a.figure, b.figure),
            lambda: Comparer(results, self.families).compare(a.figure, b.figure),
        )

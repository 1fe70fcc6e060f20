"""The home page's plot. The page lays it out, so that its words stay legible on a phone."""

from typing import NamedTuple

import numpy as np

from onrecord.records.figures import Figures
from onrecord.records.values import Cited
from onrecord.site.summary import Summary

TICK_STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5, 1.0)
MOST_STEPS = 4


class Mark(NamedTuple):
    title: str
    role: str  # "subject", "baseline" or "rival"
    score: Cited
    places: list[float]  # of the low end, the value and the high end; none if it is undefined


class Glance(NamedTuple):
    """A place is a percentage of the axis."""

    metric: str
    marks: list[Mark]
    ticks: dict[str, float]
    baseline: float | None  # the place of the best one


def ticks_around(low: float, high: float) -> list[float]:
    for step in TICK_STEPS:
        first = int(np.floor(low / step + 1e-9))
        last = max(int(np.ceil(high / step - 1e-9)), first + 1)
        if last - first <= MOST_STEPS:
            break
    return [round(step * place, 3) for place in range(first, last + 1)]


def glance(figures: Figures) -> Glance:
    results, summary = figures.results, Summary(figures.results)
    metric = results.subject_metric
    scores = {name: figures[f"{name}.{metric}"] for name in summary.ranked_by(metric)}
    spans = {
        name: [score.figure.low, score.figure.value, score.figure.high] if score.interval else []
        for name, score in scores.items()
    }
    ends = [end for span in spans.values() for end in span] or [0, 1]
    ticks = ticks_around(min(ends), max(ends))

    def place(value: float) -> float:
        return round(100 * (value - ticks[0]) / (ticks[-1] - ticks[0]), 2)

    marks = []
    for name, score in scores.items():
        card = results.models[name]
        role = "baseline" if card.kind == "baseline" else "rival"
        role = "subject" if name == results.subject else role
        marks.append(Mark(card.title, role, score, list(map(place, spans[name]))))
    baseline = next((m.places[1] for m in marks if m.role == "baseline" and m.places), None)
    return Glance(metric, marks, {f"{tick:g}": place(tick) for tick in ticks}, baseline)

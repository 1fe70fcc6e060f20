"""The home page's plot. The page lays it out, so that its words stay legible on a phone."""

from math import ceil, floor
from typing import NamedTuple

from onrecord.records.figures import Figures
from onrecord.records.values import Cited
from onrecord.results import Figure
from onrecord.site.summary import Summary

TICK_STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5, 1.0)
MOST_STEPS = 5
MARGIN, LEAST_RANGE = 0.04, 0.1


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


def ticks_within(low: float, high: float) -> list[float]:
    step = next(step for step in TICK_STEPS if high - low <= MOST_STEPS * step)
    return [round(step * n, 3) for n in range(ceil(low / step), floor(high / step) + 1)]


def span_of(figure: Figure) -> list[float]:
    if figure.low is None or figure.high is None:
        return []
    return [figure.low, figure.value, figure.high]


def glance(figures: Figures) -> Glance:
    results, summary = figures.results, Summary(figures.results)
    metric = results.subject_metric
    scores = {name: figures[f"{name}.{metric}"] for name in summary.ranked_by(metric)}
    spans = {name: span_of(score.figure) for name, score in scores.items()}
    ends = [end for span in spans.values() for end in span] or [0, 1]
    margin = MARGIN * max(max(ends) - min(ends), LEAST_RANGE)
    low, high = min(ends) - margin, max(ends) + margin

    def place(value: float) -> float:
        return round(100 * (value - low) / (high - low), 2)

    marks = []
    for name, score in scores.items():
        card = results.models[name]
        role = "baseline" if card.kind == "baseline" else "rival"
        role = "subject" if name == results.subject else role
        marks.append(Mark(card.title, role, score, list(map(place, spans[name]))))
    baseline = next((m.places[1] for m in marks if m.role == "baseline" and m.places), None)
    ticks = {f"{tick:g}": place(tick) for tick in ticks_within(low, high)}
    return Glance(metric, marks, ticks, baseline)

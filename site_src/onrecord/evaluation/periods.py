"""The test rows by period of the calendar, and each model's figures in each.

Periods are published, so their edges come from the calendar and never from a row.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from onrecord.arrays import Ints
from onrecord.data.dataset import Dataset
from onrecord.evaluation.data_figures import count
from onrecord.evaluation.metric_figures import NamedFigures
from onrecord.results import Figure, FigureKey, Period, Results, figure_id
from onrecord.stats.metrics import METRICS
from onrecord.stats.scoring import Scorer

LEAST_ROWS = 10
MOST_PERIODS = 16
LEAST_COVERED = 0.9  # of the test rows; a few stray dates should not coarsen the rest


class Unit(NamedTuple):
    title: str
    length: str  # as Polars writes it
    pattern: str  # names a period, given its start


UNITS = [
    Unit("hour", "1h", "%Y-%m-%d %Hh"),
    Unit("six hours", "6h", "%Y-%m-%d %Hh"),
    Unit("day", "1d", "%Y-%m-%d"),
    Unit("week", "1w", "%G-W%V"),
    Unit("month", "1mo", "%Y-%m"),
    Unit("quarter", "1q", "%Y-Q%q"),
    Unit("year", "1y", "%Y"),
    Unit("decade", "10y", "%Ys"),
    Unit("half century", "50y", "from %Y"),
]


def periods_of(dataset: Dataset, test: Ints) -> dict[str, Period]:
    if dataset.times is None:
        return {}
    times = pl.Series("start", dataset.times[test])
    if (unit := unit_for(times)) is None:
        return {}
    starts, periods = full_periods(times, unit)["start"], {}
    names, ends = starts.dt.strftime(unit.pattern), starts.dt.offset_by(unit.length)
    for name, start, end in zip(names, starts, ends, strict=True):
        rows = (dataset.times >= np.datetime64(start)) & (dataset.times < np.datetime64(end))
        periods[figure_id("", "period", name)] = Period(name, unit.title, start, end, rows)
    return periods


def unit_for(times: pl.Series) -> Unit | None:
    """The finest with few enough periods and enough rows in them, but no finer than the dates."""
    units = UNITS
    for place, unit in enumerate(UNITS):
        if (times.dt.truncate(unit.length) == times).all() and unit.length in ("1d", "1mo", "1y"):
            units = UNITS[place:]
    for unit in units:
        full = full_periods(times, unit)
        if len(full) <= MOST_PERIODS and full["count"].sum() >= LEAST_COVERED * len(times):
            return unit
    return None


def full_periods(times: pl.Series, unit: Unit) -> pl.DataFrame:
    sizes = times.dt.truncate(unit.length).value_counts()
    return sizes.filter(pl.col("count") >= LEAST_ROWS).sort("start")


def period_figures(results: Results) -> NamedFigures:
    metrics = [name for name, metric in METRICS.items() if metric.can_lead]
    for key, period in results.periods.items():
        tested = len(results.scoped(results.subject, key).keys)
        yield f"data{key}.test_rows", count(f"Test rows of {period.name}", tested)
        for name in results.models:
            predictions = results.scoped(name, key)
            scorer = Scorer(results.sample(predictions))
            for metric in metrics:
                about = (
                    f"{predictions.title}: {results.target.metrics[metric].title}, in {period.name}"
                )
                estimate = scorer.estimate(metric, predictions.output)
                figure = Figure.of(estimate, about, FigureKey(name, key, metric, None))
                yield f"{name}{key}.{metric}", figure

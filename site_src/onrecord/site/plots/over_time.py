"""The score in each period of the calendar."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num

from onrecord.errors import InputError
from onrecord.records.figures import Figures
from onrecord.results import Results
from onrecord.site.plots.canvas import DASHES, SERIES, short_names
from onrecord.site.tables import heading
from onrecord.stats.labelling import labels_present
from onrecord.stats.metrics import METRICS
from onrecord.wording import counted

NUDGE = 0.12  # of a period, between models, so that their intervals do not hide each other
LEAST_HEIGHT = 0.2  # of the axis; on a tighter one, noise looks like a trend


def score_over_time(
    figures: Figures, axes: Axes, names: list[str], metric: str | None
) -> tuple[str, str]:
    results = figures.results
    if not (periods := results.periods):
        raise InputError(
            "A plot over time needs `time` under [data], and periods with enough test rows."
        )
    metric = metric or default_metric(results)
    starts = date2num([period.start for period in periods.values()])
    ends = date2num([period.end for period in periods.values()])
    lines, facts = [], []
    for place, name in enumerate(names):
        scores = [figures[f"{name}{key}.{metric}"] for key in periods]
        value, low, high = np.array(
            [(s.figure.value, s.figure.low, s.figure.high) for s in scores], dtype=float
        ).T
        at = starts + (ends - starts) * (0.5 + NUDGE * (place - (len(names) - 1) / 2))
        colour, dashes = SERIES[place % len(SERIES)], DASHES[place % len(DASHES)]
        axes.vlines(at, low, high, color=colour, linewidth=1)
        lines += axes.plot(at, value, marker="o", ms=4, color=colour, ls=dashes, clip_on=False)
        by_period = (f"{p.name} {s}" for p, s in zip(periods.values(), scores, strict=True))
        facts.append(f"{results.predictions[name].title}: {'; '.join(by_period)}.")

    titles = [results.predictions[name].title for name in names]
    if len(names) > 1:
        axes.legend(lines, short_names(titles, 36), labelcolor="linecolor")
    locator = AutoDateLocator(minticks=3, maxticks=7)
    axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    bottom, top = axes.get_ylim()
    if not METRICS[metric].lower_is_better:
        top = min(top, 1.01)
        axes.set_ylim(min(bottom, top - LEAST_HEIGHT), top)
    measure = heading(metric, results.target)
    axes.set(xlim=(starts[0], ends[-1]), ylabel=measure)
    return caption(results, titles, metric), f"{measure} over time. {' '.join(facts)}"


def default_metric(results: Results) -> str:
    """A mean over classes moves when a period lacks a class, and that would look like drift."""
    metric, subject = results.subject_metric, results.predictions[results.subject]
    classes = len(labels_present(subject.truth))
    lacks_class = any(
        len(labels_present(results.within(subject, key).truth)) < classes for key in results.periods
    )
    pooled = "micro_f1" if results.target.is_multilabel else "accuracy"
    return pooled if lacks_class and subject.output.predicted is not None else metric


def caption(results: Results, titles: list[str], metric: str) -> str:
    subject, unit = results.predictions[results.subject], next(iter(results.periods.values())).unit
    whose = f" of {titles[0]}" if len(titles) == 1 else ""
    measure = heading(metric, results.target)
    words = f"{measure}{whose} on the test rows of each {unit}, with 95% intervals."
    shown = sum(len(results.within(subject, key).keys) for key in results.periods)
    if left_out := len(subject.keys) - shown:
        words += f" It leaves out {counted(left_out, 'row')} in periods with too few to score."
    return words

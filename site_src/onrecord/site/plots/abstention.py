"""Accuracy against the share of texts that a model answers."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from onrecord.arrays import Floats
from onrecord.errors import InputError
from onrecord.records.figures import Figures
from onrecord.results import CONFIDENT, Predictions
from onrecord.site.plots.canvas import DASHES, MUTED, PAPER, SERIES, short_names
from onrecord.site.tables import heading
from onrecord.stats.curves import POINTS, accuracy_by_share
from onrecord.stats.labelling import agree
from onrecord.stats.metrics import labels_of
from onrecord.wording import percent

FEWEST_ROWS = 20  # on fewer, one mistake swings the curve
LEAST_HEIGHT = 0.05
DESCRIBED_SHARES = (0.5, 0.8, 1.0)


def accuracy_against_share(figures: Figures, axes: Axes, names: list[str]) -> tuple[str, str]:
    results, lines, facts, has_points = figures.results, [], [], False
    for place, name in enumerate(names):
        predictions = results.predictions[name]
        share, accuracy = curve_of(name, predictions)
        colour, dashes = SERIES[place % len(SERIES)], DASHES[place % len(DASHES)]
        marker = "s" if len(share) == 1 else None  # equal confidences leave no choice
        lines += axes.plot(share, accuracy, color=colour, ls=dashes, marker=marker, clip_on=False)
        nearest = dict.fromkeys(np.abs(share - wanted).argmin() for wanted in DESCRIBED_SHARES)
        steps = (f"{percent(accuracy[at])} right on {percent(share[at])}" for at in nearest)
        facts.append(f"{predictions.title}: {', '.join(steps)}.")
        kept = results.figures.get(f"{name}.{CONFIDENT}.accuracy")
        if kept and kept.low is not None and kept.high is not None:
            x, has_points = results.figures[f"{name}.{CONFIDENT}.share"].value, True
            axes.plot([x, x], [kept.low, kept.high], color=colour, linewidth=1, clip_on=False)
            axes.plot(x, kept.value, "o", color=colour, mec=PAPER, ms=7, clip_on=False, zorder=3)

    measure = heading("accuracy", results.target)
    caption = f"{measure} on the test rows when a model answers only where it is most confident."
    if target := results.target_accuracy:
        axes.axhline(target, color=MUTED, linewidth=0.9)
        caption += f" The level line is the target, {percent(target)}."
    if has_points:
        caption += " A dot is where the model's threshold falls, with its 95% interval."
    titles = short_names([results.predictions[name].title for name in names], 36)
    axes.legend(lines, titles, loc="lower left", labelcolor="linecolor")
    bottom = min(axes.get_ylim()[0], 1 - LEAST_HEIGHT)
    bottom -= (1 - bottom) * 0.07 * len(names)  # room for the legend
    axes.set(xlim=(0, 1), ylim=(max(bottom, 0), 1))
    axes.set(xlabel="Share of texts answered", ylabel=f"{measure} on those texts")
    axes.locator_params(axis="y", steps=[1, 2, 5, 10])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    return caption, " ".join(facts)


def curve_of(name: str, predictions: Predictions) -> tuple[Floats, Floats]:
    output = predictions.output
    if (confidence := output.label_confidence) is None:
        raise InputError(f"{name} gives no confidence in its labels, so it has no curve.")
    is_right = agree(labels_of(output), predictions.truth)
    share, accuracy = accuracy_by_share(is_right, confidence)
    first = min(int(np.searchsorted(share, FEWEST_ROWS / len(confidence))), len(share) - 1)
    shown = np.unique(np.linspace(first, len(share) - 1, POINTS).astype(int))
    return share[shown], accuracy[shown]
